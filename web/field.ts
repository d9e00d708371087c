// An editor for a few lines of code in a form. As a text field does, it keeps its own undo history,
// and hands its text over when the user leaves it.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { cudaCode } from "./highlighting.ts";

export function createField(parent: HTMLElement, label: string, commit: (text: string) => void) {
  const view = new EditorView({ parent });
  let given = { text: "", readOnly: false };
  const handOver = () => {
    const text = view.state.doc.toString();
    if (text === given.text) return;
    given.text = text;
    commit(text);
  };
  const handOverOn = (key: string, isHandled: boolean) => ({ key, run: () => (handOver(), isHandled) });
  const extensions = [
    cudaCode,
    history(),
    // Escape goes on to close the form.
    keymap.of([handOverOn("Mod-Enter", true), handOverOn("Escape", false), ...defaultKeymap, ...historyKeymap]),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    EditorView.domEventObservers({ blur: handOver }),
  ];
  return {
    set(text: string, readOnly: boolean) {
      if (text === given.text && readOnly === given.readOnly && text !== "") return;
      view.setState(EditorState.create({ doc: text, extensions: [extensions, EditorState.readOnly.of(readOnly)] }));
      given = { text: view.state.doc.toString(), readOnly };
    },
    destroy() {
      given.text = view.state.doc.toString();
      view.destroy();
    },
  };
}
