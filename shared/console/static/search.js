// A search or an action that takes several requests goes on by itself.
(() => {
  "use strict";
  document.querySelector("form[data-goes-on]")?.requestSubmit();

  // live.js refreshes from the page's address, and each step of a search gives that of the next.
  const found = document.getElementById("found");
  if (!found) return;
  const follow = () => history.replaceState(history.state, "", found.dataset.address);
  follow();
  new MutationObserver(follow).observe(found, { attributeFilter: ["data-address"] });

  // A step that fails is not tried again at the pace of one that works.
  const [page, stale] = [document.getElementById("page"), document.getElementById("stale")];
  new MutationObserver(() => {
    if (!stale.hidden && page.dataset.live < 1) page.dataset.live = 5;
  }).observe(stale, { attributeFilter: ["hidden"] });

  // A refresh leaves the fields of a form in use as they are, but "All that match" means those that show when it is ticked.
  found.addEventListener("change", ({ target }) => {
    if (target.name === "all") found.elements.look.value = found.dataset.look;
  });
})();
