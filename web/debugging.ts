// Breakpoints on the line numbers, and the values of variables on hovering.

import { type EditorState, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { EditorView, GutterMarker, gutterLineClass, hoverTooltip, lineNumbers } from "@codemirror/view";

/** What a name stands for: anywhere, or between two lines. An earlier one hides a later one. */
export interface Hint {
  name: string;
  text: string;
  lines: [number, number] | null;
}

export const setBreakpoints = StateEffect.define<number[]>();
export const setHints = StateEffect.define<Hint[]>();

const breakpoint = new (class extends GutterMarker {
  override elementClass = "breakpoint";
})();

const breakpoints = StateField.define({
  create: () => RangeSet.empty as RangeSet<GutterMarker>,
  update(marks, { effects, changes, newDoc }) {
    let lines = effects.find((effect) => effect.is(setBreakpoints))?.value;
    if (!lines && changes.empty) return marks;
    // A breakpoint stays with its line's text, and only counts at the start of a line.
    lines ??= positions(marks).map((at) => newDoc.lineAt(changes.mapPos(at, 1)).number);
    const starts = [...new Set(lines)].filter((line) => line <= newDoc.lines).map((line) => newDoc.line(line).from);
    return RangeSet.of(starts.map((at) => breakpoint.range(at)), true);
  },
  provide: (field) => gutterLineClass.from(field),
});

const hints = StateField.define<Hint[]>({
  create: () => [],
  update: (known, { effects }) => effects.find((effect) => effect.is(setHints))?.value ?? known,
});

function positions(marks: RangeSet<GutterMarker>) {
  const found = [];
  for (const cursor = marks.iter(); cursor.value; cursor.next()) found.push(cursor.from);
  return found;
}

function breakpointLines(state: EditorState) {
  return positions(state.field(breakpoints)).map((at) => state.doc.lineAt(at).number);
}

const values = hoverTooltip(
  ({ state }, at) => {
    const word = state.wordAt(at);
    if (!word) return null;
    const [name, line] = [state.sliceDoc(word.from, word.to), state.doc.lineAt(at)];
    const isMember = /(?<!this)(\.|->)\s*$/.test(state.sliceDoc(line.from, word.from));
    const inScope = ({ lines }: Hint) => !lines || (lines[0] <= line.number && line.number <= lines[1]);
    const hint = state.field(hints).find((it) => it.name === name && inScope(it));
    if (!hint || isMember) return null;
    const dom = Object.assign(document.createElement("pre"), { className: "value-hint", role: "tooltip", textContent: hint.text });
    return { pos: word.from, end: word.to, above: true, create: () => ({ dom }) };
  },
  { hideOn: ({ effects }) => effects.some((effect) => effect.is(setHints)) },
);

/** `report` is given all the lines that have breakpoints, when a click or an edit has changed them. */
export function debugging(report: (lines: number[]) => void) {
  const toggle = (view: EditorView, { from }: { from: number }) => {
    const [line, lines] = [view.state.doc.lineAt(from).number, breakpointLines(view.state)];
    report(lines.includes(line) ? lines.filter((other) => other !== line) : [...lines, line]);
    return true;
  };
  const moved = EditorView.updateListener.of(({ state, startState, docChanged }) => {
    if (docChanged && String(breakpointLines(state)) !== String(breakpointLines(startState))) report(breakpointLines(state));
  });
  const atCursor = EditorView.domEventHandlers({
    keydown: (event, view) => event.key === "F9" && toggle(view, view.state.selection.main),
  });
  return [lineNumbers({ domEventHandlers: { click: toggle } }), breakpoints, hints, values, moved, atCursor];
}
