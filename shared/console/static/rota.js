// A schedule's calendar follows its form. The server works it out, as it does for the button.
(() => {
  "use strict";
  const form = () => document.querySelector("form[data-previews]");
  if (!form()) return;
  const pause = 250;
  const part = (page, name) => page.getElementById("preview-" + name);

  function typed() {
    const values = new URLSearchParams(new FormData(form()));
    // It saves nothing, so the server need not remember that it was sent.
    values.delete("form-id");
    values.set("rows", "show");
    return values;
  }

  let timer, asking, shown = String(typed());
  async function preview() {
    const body = typed();
    if (String(body) === shown) return;
    shown = String(body);
    asking?.abort();
    const { signal } = (asking = new AbortController());
    let drawn = false;
    try {
      const answer = await fetch(form().getAttribute("action"), { method: "POST", body, signal, redirect: "error" });
      const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
      part(document, "notes").replaceChildren(...part(fresh, "notes").childNodes);
      drawn = part(fresh, "weeks").hasChildNodes();
      if (drawn) part(document, "weeks").replaceChildren(...part(fresh, "weeks").childNodes);
    } catch {
      if (signal.aborted) return;
      shown = "";
      part(document, "notes").replaceChildren(Object.assign(document.createElement("p"), {
        className: "notice warn", textContent: "The calendar could not follow the form. Press Show the calendar to try again.",
      }));
    }
    // A date that is half typed leaves the last calendar in place, in grey.
    part(document, "weeks").classList.toggle("outdated", !drawn);
  }

  function plan() {
    clearTimeout(timer);
    timer = setTimeout(preview, pause);
  }
  document.addEventListener("input", plan);
  // Rotations and people are also added, moved and removed with no typing.
  new MutationObserver((changes) => {
    if (changes.some(({ target }) => !target.closest("#preview"))) plan();
  }).observe(document.getElementById("page"), { childList: true, subtree: true });
})();
