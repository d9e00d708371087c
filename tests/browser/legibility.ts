// What the back row could not read: text that is too small, clipped or covered.

import type { Page } from "@playwright/test";

/** Of the screen's height. */
const LEAST_SIZE = 0.025;

/** Text on a canvas cannot be found afterwards, so the smallest that each has drawn is noted on it. */
export function watchCanvases(page: Page) {
  return page.addInitScript(() => {
    const { prototype } = CanvasRenderingContext2D;
    const fillText = Reflect.get(prototype, "fillText");
    const clearRect = Reflect.get(prototype, "clearRect");
    prototype.clearRect = function (...place) {
      delete this.canvas.dataset.smallest;
      clearRect.apply(this, place);
    };
    prototype.fillText = function (...text) {
      const size = Number(/([\d.]+)px/.exec(this.font)?.[1]);
      this.canvas.dataset.smallest = String(Math.min(size, Number(this.canvas.dataset.smallest ?? size)));
      fillText.apply(this, text);
    };
  });
}

/** Gives the page its own `illegible`. */
export function teachReading(page: Page) {
  return page.addInitScript(defineIllegible, LEAST_SIZE);
}

declare global {
  /** A line for each fault. Text may lie out of sight only within `scrolling`, which follows the step. */
  function illegible(scrolling?: string): Promise<string[]>;
}

function defineIllegible(leastSize: number) {
  globalThis.illegible = async (scrolling = ":not(*)") => {
    // Sizes are observed in one frame and acted on in the next.
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    const least = leastSize * innerHeight;
    const faults = new Set<string>();
    const seen: { text: string; box: DOMRect }[] = [];
    const isShown = (element: Element) =>
      element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && !element.closest(".visually-hidden");
    const holds = (outer: DOMRect, box: DOMRect) =>
      box.left > outer.left - 1 && box.right < outer.right + 1 && box.top > outer.top - 1 && box.bottom < outer.bottom + 1;

    const clipper = (element: Element, box: DOMRect) => {
      for (let outer: Element | null = element; outer; outer = outer.parentElement) {
        const { overflow, display } = getComputedStyle(outer);
        const clips = overflow !== "visible" && !["inline", "contents"].includes(display);
        if (clips && !holds(outer.getBoundingClientRect(), box)) return outer;
      }
      return holds(new DOMRect(0, 0, innerWidth, innerHeight), box) ? undefined : document.body;
    };
    const isCovered = (element: Element, x: number, y: number) => {
      const stack = document.elementsFromPoint(x, y);
      const above = stack.slice(0, Math.max(stack.indexOf(element), 0));
      const isPainted = (it: Element) =>
        it instanceof SVGGeometryElement || getComputedStyle(it).backgroundColor !== "rgba(0, 0, 0, 0)";
      return above.some((it) => isShown(it) && isPainted(it) && !element.contains(it));
    };

    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const [element, text] = [node.parentElement, node.textContent?.trim()];
      if (!element || !text || !isShown(element)) continue;
      const size = parseFloat(getComputedStyle(element).fontSize);
      if (size < least) faults.add(`too small: ${text}`);
      const range = document.createRange();
      range.setStart(node, node.textContent?.indexOf(text) ?? 0);
      range.setEnd(node, range.startOffset + text.length);
      for (const line of range.getClientRects()) {
        // The letters themselves, without the space above and below them.
        const box = new DOMRect(line.x, line.y + line.height / 2 - 0.38 * size, line.width, 0.76 * size);
        const clippedBy = clipper(element, box);
        if (clippedBy && !clippedBy.matches(scrolling)) faults.add(`clipped: ${text}`);
        if (clippedBy) continue;
        const across = [box.left + 2, box.x + box.width / 2, box.right - 2];
        if (across.some((x) => isCovered(element, x, box.y + box.height / 2))) faults.add(`covered: ${text}`);
        const other = seen.find(
          (it) => it.box.left < box.right - 2 && box.left < it.box.right - 2 && it.box.top < box.bottom && box.top < it.box.bottom,
        );
        if (other) faults.add(`overlapping: ${text} and ${other.text}`);
        seen.push({ text, box });
      }
    }
    for (const field of document.querySelectorAll("input:not([type=range], [type=checkbox]), select, textarea")) {
      if (isShown(field) && parseFloat(getComputedStyle(field).fontSize) < least) faults.add("too small: a field");
      const overflows = field.scrollHeight > field.clientHeight + 1 || field.scrollWidth > field.clientWidth + 1;
      if (isShown(field) && (overflows || clipper(field.parentElement ?? field, field.getBoundingClientRect()))) faults.add("clipped: a field");
    }
    for (const canvas of document.querySelectorAll("canvas")) {
      if (isShown(canvas) && Number(canvas.dataset.smallest) < least) faults.add("too small: text on the timeline");
    }
    return [...faults];
  };
}
