// Progressive enhancement for the editors. Each works without it.
(() => {
  "use strict";
  document.querySelector(".field [aria-invalid=true]")?.focus();

  const source = document.querySelector(".source textarea");
  if (!source) return;
  const gutter = source.previousElementSibling;

  source.addEventListener("input", () => {
    source.rows = Math.max(source.rows, source.value.split("\n").length + 2);
    for (let line = gutter.childElementCount + 1; line <= source.rows; line++) {
      gutter.appendChild(document.createElement("span")).textContent = line;
    }
  });

  for (const link of document.querySelectorAll("a[data-line]")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const lines = source.value.split("\n").slice(0, link.dataset.line);
      const caret = lines.join("\n").length - Math.max(0, lines.at(-1).length - (link.dataset.column - 1));
      source.focus({ preventScroll: true });
      source.setSelectionRange(caret, caret);
      document.querySelector(link.hash)?.scrollIntoView({ block: "center" });
    });
  }
})();
