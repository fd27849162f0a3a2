// A press must do what the person meant. The second of a double click does nothing, and
// neither does one on a button that has only just come under the finger.
(() => {
  "use strict";
  const reactionTime = 700, sameSpot = 48, sendingLasts = 10_000;
  const root = document.documentElement;

  // live.js marks the buttons that a refresh has moved.
  function settle(element) {
    const mark = (element.dataset.settling = performance.now());
    setTimeout(() => { if (element.dataset.settling === String(mark)) delete element.dataset.settling; }, reactionTime);
  }
  addEventListener("rouse-moved", ({ target }) => settle(target), true);

  // A quick server has sent the next page before the second tap, with another button on the spot.
  const last = JSON.parse(sessionStorage.getItem("press"));
  if (last && Date.now() - last.at < reactionTime) settle(root);

  addEventListener("click", (event) => {
    const button = event.target.closest("button, a, input[type=checkbox]");
    const repeated = "settling" in root.dataset && Math.hypot(event.clientX - last.x, event.clientY - last.y) < sameSpot;
    if (button && event.detail > 0 && (repeated || "settling" in button.dataset)) {
      event.preventDefault();
    } else if (button?.type === "submit") {
      sessionStorage.setItem("press", JSON.stringify({ at: Date.now(), x: event.clientX, y: event.clientY }));
    }
  }, true);

  addEventListener("submit", (event) => {
    if ("sending" in root.dataset) event.preventDefault();
    if (event.defaultPrevented) return;
    root.dataset.sending = "";
    // The answer may be a download, or never come. The server handles a form once, however often it is sent.
    setTimeout(() => delete root.dataset.sending, sendingLasts);
  });

  // A page that the Back button brings out of memory starts afresh.
  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    delete root.dataset.sending;
    const id = crypto.randomUUID();
    for (const field of document.getElementsByName("form-id")) field.value = id;
  });
})();
