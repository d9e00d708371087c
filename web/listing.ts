// Code for the back row: read-only, as large as fits, and folded no further than it must be.

import { cppLanguage } from "@codemirror/lang-cpp";
import { highlightCode } from "@lezer/highlight";
import { CUDA_WORDS, codeColours } from "./highlighting.ts";

type Tree = ReturnType<typeof cppLanguage.parser.parse>;

/** A line of the source. Numbers count from 1. */
interface Line {
  number: number;
  text: string;
  pieces: [text: string, classes: string][];
}

/** Which lines are kept: all that say something, or only the calls that are stepped through. */
type Fold = "whole" | "calls";

/** From the best way to show the code to the last resort, which scrolls. The classes are in style/presentation.css. */
const ATTEMPTS: [Fold, string][] = [
  ["whole", "large"],
  ["whole", ""],
  ["whole", "tight"],
  ["whole", "tight columns"],
  ["calls", "large"],
  ["calls", ""],
  ["calls", "tight"],
];
/** More lines than this fit no screen, so it is not tried. */
const MOST_LINES = 120;
const SAYS_NOTHING = /^\s*(#\s*include\b.*)?$/;
const ONLY_CLOSES = /^\s*\}[\s});]*$/;
/** Nothing can be written after a line that ends in these. */
const ENDS_THE_LINE = /\/\/|^\s*#/;

export function createListing(parent: HTMLElement) {
  return new Listing(parent);
}

class Listing {
  private kept: Record<Fold, Line[]> = { whole: [], calls: [] };
  private lit = { current: [] as number[], selected: [] as number[] };
  private readonly page = document.createElement("div");

  constructor(private readonly parent: HTMLElement) {
    parent.append(this.page);
    new ResizeObserver(() => {
      this.fit();
    }).observe(parent, { box: "border-box" });
  }

  /** `called` are the lines on which the host makes the calls that are stepped through. */
  show(text: string, called: Uint32Array) {
    const source = text.replaceAll("\r", "");
    const tree = cppLanguage.parser.parse(source);
    const whole = highlighted(source, tree).filter((line) => !SAYS_NOTHING.test(line.text));
    const needed = statementsAt(source, tree, called);
    this.kept = { whole, calls: needed.size ? whole.filter((line) => needed.has(line.number)) : whole };
    this.fit();
  }

  light(current: Uint32Array, selected: Uint32Array) {
    this.lit = { current: [...current], selected: [...selected] };
    this.follow();
  }

  private fit() {
    const { page, parent } = this;
    for (const attempt of ATTEMPTS) {
      const [fold, style] = attempt;
      if (this.kept[fold].length > MOST_LINES && attempt !== ATTEMPTS.at(-1)) continue;
      page.className = style;
      page.replaceChildren(...rows(this.kept[fold], this.kept.whole, style.includes("tight")));
      if (page.scrollHeight <= parent.clientHeight) break;
    }
    this.follow();
  }

  private follow() {
    const { current, selected } = this.lit;
    const all = [...this.page.querySelectorAll<HTMLElement>("[data-line]")];
    for (const row of all) {
      row.classList.toggle("line-current", current.includes(Number(row.dataset.line)));
      row.classList.toggle("line-selected", selected.includes(Number(row.dataset.line)));
    }
    const wanted = all.find((row) => Number(row.dataset.line) === (current[0] ?? selected[0]));
    if (wanted) this.parent.scrollTop = wanted.offsetTop - this.parent.clientHeight / 2;
  }
}

function highlighted(source: string, tree: Tree) {
  const lines = source.split("\n").map((text, index): Line => ({ number: index + 1, text, pieces: [] }));
  let index = 0;
  const put = (text: string, classes: string) => {
    const words = classes ? [text] : text.split(new RegExp(`(${CUDA_WORDS.source})`));
    words.forEach((word, at) => lines[index]?.pieces.push([word, at % 2 ? "code-cuda" : classes]));
  };
  highlightCode(source, tree, codeColours, put, () => index++);
  return lines;
}

/** The lines of the statements at these lines, and the first and last of each block around them. */
function statementsAt(source: string, tree: Tree, called: Uint32Array) {
  const starts = [0, ...[...source.matchAll(/\n/g)].map((match) => match.index + 1)];
  const lineAt = (offset: number) => starts.findLastIndex((start) => start <= offset) + 1;
  const needed = new Set<number>();
  const keep = (from: number, to: number) => {
    for (let line = lineAt(from), last = lineAt(to); line <= last; line++) needed.add(line);
  };
  for (const line of called) {
    const start = starts[line - 1] ?? 0;
    let node = tree.resolveInner(start + source.slice(start).search(/\S/), 1);
    let statement: typeof node | undefined;
    for (; node.parent; node = node.parent) {
      if (!statement && node.parent.name === "CompoundStatement") statement = node;
      if (node.name !== "CompoundStatement") continue;
      keep(node.parent.name === "CompoundStatement" ? node.from : node.parent.from, node.from);
      keep(node.to - 1, node.to - 1);
    }
    needed.add(line);
    if (statement && !statement.getChild("CompoundStatement")) keep(statement.from, statement.to - 1);
  }
  return needed;
}

/** A row after a fold is marked. In a `tight` listing, closing braces go to the end of the line before. */
function rows(kept: Line[], whole: Line[], tight: boolean) {
  const places = new Map(whole.map((line, index) => [line, index]));
  const made: HTMLElement[] = [];
  let before: Line | undefined;
  for (const line of kept) {
    const followsFold = places.get(line) !== (before ? (places.get(before) ?? 0) + 1 : 0);
    if (tight && before && ONLY_CLOSES.test(line.text) && !ENDS_THE_LINE.test(before.text)) {
      made.at(-1)?.append(` ${line.text.trim()}`);
    } else {
      made.push(row(line, followsFold));
    }
    before = line;
  }
  return made;
}

function row(line: Line, followsFold: boolean) {
  const element = document.createElement("p");
  element.dataset.line = String(line.number);
  element.classList.toggle("after-fold", followsFold);
  element.style.setProperty("--indent", String(line.text.replaceAll("\t", "    ").search(/\S/)));
  for (const [text, className] of line.pieces) {
    const textContent = element.textContent ? text : text.trimStart();
    element.append(Object.assign(document.createElement("span"), { className, textContent }));
  }
  return element;
}
