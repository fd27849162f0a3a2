// Keeps a page with data-live="SECONDS" up to date. It changes only what differs, so that
// the focus, a selection and what has been typed all stay.
(() => {
  "use strict";
  const page = document.getElementById("page");
  const all = (selector) => [...page.querySelectorAll(selector)];
  const atEnd = (pre) => pre.scrollHeight - pre.scrollTop - pre.clientHeight < 2;
  const toEnd = (pre) => { pre.scrollTop = pre.scrollHeight; };
  all("pre[data-growing]").forEach(toEnd);
  if (!page.dataset.live) return;

  // A node is updated only from one with the same key, so a row or a button never turns into another.
  // A form's fields hide its properties of the same name, such as id, matches and remove, so those are avoided.
  function keyOf(node) {
    if (!(node instanceof Element)) return node.nodeName;
    const named = /^(LI|TR)$/.test(node.nodeName) ? node.querySelector("input[name=id], a[href], form[action]") ?? node : node;
    const isChoice = /^(BUTTON|OPTION)$/.test(named.nodeName) || /^(checkbox|radio)$/.test(named.getAttribute("type"));
    const names = ["id", "name", "href", "action", "formaction", ...(isChoice ? ["value"] : [])];
    return [node.nodeName, node.getAttribute("id"), node.classList[0], ...names.map((name) => named.getAttribute(name))].join("\n");
  }

  const edited = new WeakSet();
  page.addEventListener("input", ({ target }) => { if (target.form) edited.add(target.form); });

  function update(node, fresh) {
    if (!(node instanceof Element)) {
      if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
      return;
    }
    // A form in use keeps the revision that it started from, and every form keeps its id.
    if (/^(INPUT|SELECT|TEXTAREA)$/.test(node.nodeName) && node.name !== "csrf" && (edited.has(node.form) || node.name === "form-id")) return;
    const readers = ["open", "data-settling"];
    for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
      if (readers.includes(name) || node.getAttribute(name) === fresh.getAttribute(name)) continue;
      if (fresh.hasAttribute(name)) node.setAttribute(name, fresh.getAttribute(name));
      else node.removeAttribute(name);
    }
    const spare = new Map();
    for (const child of node.childNodes) spare.set(keyOf(child), [...(spare.get(keyOf(child)) ?? []), child]);
    const pairs = [...fresh.childNodes].map((child) => [spare.get(keyOf(child))?.shift(), child]);
    for (const child of [...spare.values()].flat()) node.removeChild(child);
    pairs.forEach(([kept, child], i) => {
      if (kept) update(kept, child);
      if (node.childNodes[i] !== (kept ?? child)) node.insertBefore(kept ?? child, node.childNodes[i] ?? null);
    });
  }

  const controls = () => all("button, a, input[type=checkbox]");
  const placeOf = (control) => control.getBoundingClientRect();

  function show(fresh) {
    const places = new Map(controls().map((control) => [control, placeOf(control)]));
    const [focused, pointedAt] = [document.activeElement, controls().find((control) => control.matches(":hover"))];
    // Output that is growing stays at its end, unless the reader has scrolled back.
    const scrolledBack = all("pre[data-growing]").filter((pre) => !atEnd(pre));
    update(page, fresh);
    all("pre[data-growing]").filter((pre) => !scrolledBack.includes(pre)).forEach(toEnd);
    if (focused !== document.activeElement) focused.focus({ preventScroll: true });
    if (pointedAt?.isConnected) scrollBy(0, placeOf(pointedAt).top - places.get(pointedAt).top);
    for (const control of controls()) {
      const [before, now] = [places.get(control), placeOf(control)];
      if (!before || Math.hypot(now.x - before.x, now.y - before.y) > 8) control.dispatchEvent(new Event("rouse-moved"));
    }
  }

  // A refresh waits for a hand that is on its way, though not for one that never rests.
  const rest = 1000, longestWait = 5000;
  let movedAt = -rest;
  for (const type of ["pointermove", "pointerdown", "touchmove", "wheel"]) {
    addEventListener(type, () => { movedAt = performance.now(); }, { passive: true, capture: true });
  }
  async function stillness() {
    const began = performance.now();
    while (performance.now() - movedAt < rest && performance.now() - began < longestWait) await new Promise((wake) => setTimeout(wake, 100));
  }

  async function fetchPage() {
    const answer = await fetch(location.href, { headers: { "Rouse-Refresh": "1" }, redirect: "error", signal: AbortSignal.timeout(20_000) });
    if (!answer.ok) throw new Error(answer.statusText);
    return new DOMParser().parseFromString(await answer.text(), "text/html");
  }

  let timer, busy = false;
  async function refresh() {
    if (busy || document.hidden) return;
    busy = true;
    clearTimeout(timer);
    try {
      const fresh = await fetchPage();
      await stillness();
      document.title = fresh.title;
      document.getElementById("as-of").textContent = fresh.getElementById("as-of").textContent;
      show(fresh.getElementById("page"));
      document.getElementById("stale").hidden = true;
    } catch {
      document.getElementById("stale").hidden = false;
    }
    busy = false;
    plan();
  }

  // A page is quicker while a script runs, so each refresh says how soon the next is.
  function plan() {
    if (page.dataset.live) timer = setTimeout(refresh, 1000 * page.dataset.live);
  }
  plan();
  document.addEventListener("visibilitychange", refresh);
})();
