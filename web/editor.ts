// The code editor. The page owns the text and its undo history; this only shows it and reports edits.

import { defaultKeymap, indentWithTab } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, type ChangeSet, EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { debugging, type Hint, setBreakpoints, setHints } from "./debugging.ts";
import { cudaCode, lightLines, litLines } from "./highlighting.ts";
import "./styles.ts";

export { createField } from "./field.ts";
export { createListing } from "./listing.ts";

type Happening = "change" | "replace" | "paste-over-generated" | "type-in-generated" | "hover" | "select" | "breakpoints";
/** Lines count from 1; 0 means none. */
type Report = (what: Happening, text: string, line: number) => void;

/** As `Diagnostic` in crates/model. */
interface Diagnostic {
  level: "error" | "warning" | "note";
  message: string;
  help: string | null;
  line: number;
  column: number;
  length: number;
}

/** Milliseconds for which changed generated code waits, so that the timeline of the same edit comes first. */
const GENERATED_DELAY = 50;

/** A text that is no longer than this is not worth a draft of its own. */
const TRIFLE = 20;

const fromPage = Annotation.define<true>();

export function create(parent: HTMLElement, report: Report) {
  // Later, because the page answers by calling back, which CodeMirror forbids during an update.
  return new Editor(parent, (...happening) => {
    queueMicrotask(() => {
      report(...happening);
    });
  });
}

class Editor {
  private readonly view: EditorView;
  private key = "";
  private text = "";
  private generated = false;
  /** While generated code waits: the newest update of each kind. */
  private waiting?: Map<string, () => void>;

  constructor(
    parent: HTMLElement,
    private readonly report: Report,
  ) {
    this.view = new EditorView({ parent });
  }

  /**
   * Shows a text from `topLine` on. While `key` stays the same it is the same file, and the cursor and
   * scrolling are kept.
   */
  show(key: string, text: string, generated: boolean, topLine: number) {
    if (key !== this.key || generated !== this.generated) {
      [this.key, this.generated, this.waiting] = [key, generated, undefined];
      // Or CodeMirror would try to keep the old place in the new text.
      this.view.scrollDOM.scrollTop = 0;
      this.view.setState(EditorState.create({ doc: text, extensions: this.extensions() }));
      this.scroll((view) => view.lineBlockAt(position(view.state.doc, topLine, 1)).top);
    } else if (text !== this.text) {
      if (generated && !this.waiting) this.wait();
      this.inTurn("text", () => {
        const change = difference(this.view.state.doc.toString(), this.view.state.toText(text).toString());
        // In the user's own file this is an undo or a redo, which should happen in sight.
        const cursor = generated ? {} : { selection: { anchor: change.from + change.insert.length }, scrollIntoView: true };
        this.view.dispatch({ changes: change, annotations: fromPage.of(true), ...cursor });
      });
    }
    this.text = text;
  }

  private wait() {
    const waiting = (this.waiting = new Map<string, () => void>());
    setTimeout(() => {
      if (this.waiting !== waiting) return;
      this.waiting = undefined;
      for (const update of waiting.values()) update();
    }, GENERATED_DELAY);
  }

  private inTurn(kind: string, update: () => void) {
    if (this.waiting) this.waiting.set(kind, update);
    else update();
  }

  underline(json: string) {
    this.inTurn("underline", () => {
      this.underlineNow(json);
    });
  }

  private underlineNow(json: string) {
    const { doc } = this.view.state;
    const marks = (JSON.parse(json) as Diagnostic[]).map(({ level, message, help, line, column, length }) => ({
      from: position(doc, line, column),
      to: position(doc, line, column + length),
      severity: level === "note" ? ("info" as const) : level,
      message: help ? `${message}\n${help}` : message,
    }));
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  /** `current` is where the host is at the playhead. */
  light(hovered: Uint32Array, selected: Uint32Array, current: Uint32Array) {
    const lines = { hovered: [...hovered], selected: [...selected], current: [...current] };
    this.inTurn("light", () => {
      this.view.dispatch({ effects: lightLines.of(lines) });
    });
  }

  setBreakpoints(lines: Uint32Array) {
    const effects = setBreakpoints.of([...lines]);
    this.inTurn("breakpoints", () => {
      this.view.dispatch({ effects });
    });
  }

  setHints(json: string) {
    this.view.dispatch({ effects: setHints.of(JSON.parse(json) as Hint[]) });
  }

  /** Scrolls to a line. With a column, also puts the cursor there. */
  reveal(line: number, column: number) {
    this.inTurn("reveal", () => {
      this.revealNow(line, column);
    });
  }

  private revealNow(line: number, column: number) {
    const { view } = this;
    const anchor = position(view.state.doc, line, column);
    if (column > 0) {
      view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
      view.focus();
      return;
    }
    this.scroll(() => {
      const { top, bottom } = view.lineBlockAt(Math.min(anchor, view.state.doc.length));
      const { scrollTop, clientHeight } = view.scrollDOM;
      return top < scrollTop || bottom > scrollTop + clientHeight ? top - clientHeight / 2 : scrollTop;
    });
  }

  /** By hand, because on a phone scrollIntoView would also scroll the page away from the timeline. */
  private scroll(read: (view: EditorView) => number) {
    this.view.requestMeasure({ read, write: (top, view) => (view.scrollDOM.scrollTop = top) });
  }

  private extensions(): Extension {
    const lineAt = (event: MouseEvent, view: EditorView) => {
      const height = event.clientY - view.documentTop;
      const block = view.lineBlockAtHeight(height);
      return height > block.bottom ? 0 : view.state.doc.lineAt(block.from).number;
    };
    return [
      debugging((lines) => {
        this.report("breakpoints", lines.join(), 0);
      }),
      cudaCode,
      litLines,
      keymap.of([...defaultKeymap, ...searchKeymap]),
      this.generated ? this.guard() : [keymap.of([indentWithTab]), label("Source code")],
      EditorView.domEventObservers({
        mousemove: (event, view) => {
          this.report("hover", "", lineAt(event, view));
        },
        mouseleave: () => {
          this.report("hover", "", 0);
        },
      }),
      // The page opens dropped files; the editor must not insert them as well.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of(({ state, startState, changes, docChanged, transactions }) => {
        if (docChanged && !transactions.some((it) => it.annotation(fromPage))) {
          this.text = state.doc.toString();
          this.report(wipesOut(changes, startState.doc) ? "replace" : "change", this.text, 0);
        } else if (transactions.some((it) => it.isUserEvent("select"))) {
          this.report("select", "", state.doc.lineAt(state.selection.main.head).number);
        }
      }),
    ];
  }

  /** Keeps generated code as it is. A program pasted over it is the page's to open. */
  private guard(): Extension {
    const filter = EditorState.transactionFilter.of((transaction) => {
      if (!transaction.docChanged || transaction.annotation(fromPage)) return transaction;
      let inserted = "";
      transaction.changes.iterChanges((_from, _to, _start, _end, text) => (inserted += text.toString()));
      const isCode = /\w[^]*[;}]/.test(inserted) && !transaction.isUserEvent("move");
      this.report(isCode ? "paste-over-generated" : "type-in-generated", inserted, 0);
      return [];
    });
    // No on-screen keyboard for a text that cannot be typed in.
    return [filter, label("Generated code, read-only"), EditorView.contentAttributes.of({ inputmode: "none" })];
  }
}

/** Whether the changes take most of a text away at one stroke, as selecting all and pasting does. */
function wipesOut(changes: ChangeSet, text: Text) {
  let longest = 0;
  changes.iterChangedRanges((from, to) => (longest = Math.max(longest, to - from)));
  return longest > TRIFLE && longest > text.length / 2;
}

function label(text: string) {
  return EditorView.contentAttributes.of({ "aria-label": text, tabindex: "0" });
}

/** Columns count characters, while the editor counts UTF-16 units. */
function position(doc: Text, line: number, column: number) {
  const { from, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  return from + Array.from(text).slice(0, Math.max(column - 1, 0)).join("").length;
}

/** The one change that turns `before` into `after`, leaving their common ends alone. */
function difference(before: string, after: string) {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}
