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
})();
