// When the control that has the focus is removed, hidden or disabled, the focus goes to what held that
// control. Left to the browser it falls to the page, and a keyboard or a screen reader starts from the top.

export function keepFocus() {
  /** The element that has the focus, and all that hold it, from the inside out. */
  let path: HTMLElement[] = [];
  let isScheduled = false;
  addEventListener("focusin", (event) => {
    path = event.composedPath().filter((it) => it instanceof HTMLElement);
  });
  // A press on nothing in particular gives the focus up on purpose.
  addEventListener("pointerdown", (event) => {
    if (!(event.target instanceof Node && path[0]?.contains(event.target))) path = [];
  }, { capture: true });

  const recover = () => {
    isScheduled = false;
    const [lost, ...holders] = path;
    if (!lost || canHoldFocus(lost)) return;
    path = [];
    if (document.activeElement === document.body || document.activeElement === lost) holders.some(takeFocus);
  };
  new MutationObserver(() => {
    if (isScheduled || path.length === 0) return;
    isScheduled = true;
    // A frame later, so that a pane that knows a better place has its turn first.
    requestAnimationFrame(recover);
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] });
}

function canHoldFocus(element: HTMLElement) {
  return element.isConnected && !element.closest("[hidden]") && !element.matches(":disabled");
}

function takeFocus(element: HTMLElement) {
  if (element.contains(document.body) || !canHoldFocus(element)) return false;
  const isLent = !element.hasAttribute("tabindex") && element.tabIndex < 0;
  const giveBack = () => {
    if (isLent) element.removeAttribute("tabindex");
  };
  if (isLent) element.tabIndex = -1;
  element.focus({ preventScroll: true });
  const hasFocus = document.activeElement === element;
  if (hasFocus) element.addEventListener("blur", giveBack, { once: true });
  else giveBack();
  return hasFocus;
}
