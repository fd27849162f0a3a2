// What every page has. Like all the scripts here, it only adds: every page and action works without it.
(() => {
  "use strict";
  const root = document.documentElement;
  root.classList.add("scripts");

  // The server shows and reads times in this zone.
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const secure = root.dataset.zoneCookie.startsWith("__Host-") ? "; Secure" : "";
  document.cookie = `${root.dataset.zoneCookie}=${zone}; Path=/; Max-Age=31536000; SameSite=Lax${secure}`;

  // A page that does not refresh shows when it has grown old.
  if (!document.querySelector("[data-live]")) setTimeout(() => document.getElementById("age")?.classList.add("old"), 60_000);

  document.addEventListener("change", ({ target }) => {
    if (!target.matches("[data-tick-all]")) return;
    for (const box of target.closest("table").querySelectorAll("input[name=id][type=checkbox]")) box.checked = target.checked;
  });

  document.addEventListener("input", ({ target }) => {
    const slots = target.closest("[data-slots]");
    if (!slots?.lastElementChild.value) return;
    slots.appendChild(slots.lastElementChild.cloneNode(true)).value = "";
  });

  document.addEventListener("click", async ({ target }) => {
    if (!target.matches("[data-copy]")) return;
    const text = target.previousElementSibling;
    getSelection().selectAllChildren(text);
    await navigator.clipboard.writeText(text.textContent);
    target.textContent = "Copied";
  });
})();
