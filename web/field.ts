// An editor for a few lines of code in a form. It keeps its own undo history, and hands its text over
// whenever the user pauses or leaves.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { cudaCode } from "./highlighting.ts";

const PAUSE_MILLISECONDS = 700;

export function createField(parent: HTMLElement, label: string, commit: (text: string) => void) {
  const view = new EditorView({ parent });
  let given = { text: "", readOnly: false };
  let isSet = false;
  let pause: ReturnType<typeof setTimeout> | undefined;
  const handOver = () => {
    clearTimeout(pause);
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
    EditorView.updateListener.of(({ docChanged }) => {
      if (!docChanged) return;
      clearTimeout(pause);
      pause = setTimeout(handOver, PAUSE_MILLISECONDS);
    }),
  ];
  addEventListener("pagehide", handOver);
  return {
    set(text: string, readOnly: boolean) {
      if (isSet && text === given.text && readOnly === given.readOnly) return;
      isSet = true;
      view.setState(EditorState.create({ doc: text, extensions: [extensions, EditorState.readOnly.of(readOnly)] }));
      given = { text: view.state.doc.toString(), readOnly };
    },
    destroy() {
      removeEventListener("pagehide", handOver);
      clearTimeout(pause);
      given.text = view.state.doc.toString();
      view.destroy();
    },
  };
}
