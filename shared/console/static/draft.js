// An editor's rows are added, moved and removed in place, and what was typed comes back with the
// Back button, together with the revision that it started from. The browser would bring back the text
// alone, into a page with the newest revision, and a save would then overwrite a change that was
// never seen. So its own restoring is off.
(() => {
  "use strict";
  const form = document.querySelector("form[data-draft]");
  if (!form) return;
  const key = "draft " + location.pathname + location.search;
  const isKept = ([name]) => !/^(csrf|form-id|password)/.test(name);
  const remember = () => sessionStorage.setItem(key, JSON.stringify([...new FormData(form)].filter(isKept)));

  // Sends values with a button that saves nothing, and shows the form that comes back.
  async function redraw(values, button) {
    const body = new URLSearchParams([...values, ["rows", button]]);
    body.delete("form-id");
    form.inert = true;
    try {
      const answer = await fetch(form.getAttribute("action") ?? "", { method: "POST", body });
      const drawn = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("form[data-draft]");
      if (!drawn) return false;
      const unfolded = [...form.querySelectorAll("details[open] [id]")].map(({ id }) => id);
      form.replaceChildren(...drawn.childNodes);
      if (button.startsWith("add")) for (const id of unfolded) document.getElementById(id)?.closest("details.rare")?.setAttribute("open", "");
    } catch {
      return false;
    } finally {
      form.inert = false;
    }
    form.dispatchEvent(new Event("input", { bubbles: true }));
    return true;
  }

  // Another button may now be under the finger.
  function afterRedraw(button) {
    for (const moved of form.querySelectorAll("button[name=rows]")) moved.dispatchEvent(new Event("rouse-moved"));
    const place = form.querySelector("[autofocus]");
    const blank = button.startsWith("add") && [...(place?.querySelectorAll("input:not([type=hidden]), select") ?? [])].find((field) => !field.value);
    (blank || place)?.focus();
  }

  let plainly = false;
  form.addEventListener("submit", async (event) => {
    const button = event.submitter;
    if (button?.name !== "rows" || plainly) return sessionStorage.removeItem(key);
    event.preventDefault();
    if (await redraw(new FormData(form), button.value)) return afterRedraw(button.value);
    // The answer is some other page, such as that of being signed out, which keeps what was typed.
    plainly = true;
    form.requestSubmit(button);
  });

  form.addEventListener("input", remember);

  const draft = sessionStorage.getItem(key);
  if (!draft || performance.getEntriesByType("navigation")[0].type !== "back_forward") return sessionStorage.removeItem(key);
  const values = JSON.parse(draft);
  if (form.querySelector("[data-fields]")) return redraw([...values, ["csrf", form.elements.csrf.value]], "show");
  for (const [name, value] of values) if (form.elements[name]) form.elements[name].value = value;
})();
