// The editors' language, colours and lit lines, as classes that style/code.css fills in.

import { cpp } from "@codemirror/lang-cpp";
import { bracketMatching, HighlightStyle, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { tags } from "@lezer/highlight";

export const CUDA_WORDS = /\b(?:cuda[A-Z]\w*|__\w+__|__syncthreads|threadIdx|blockIdx|blockDim|gridDim)\b|<<<|>>>/g;

const cudaWords = new MatchDecorator({
  regexp: CUDA_WORDS,
  decoration: Decoration.mark({ class: "code-cuda" }),
});

export const codeColours = HighlightStyle.define([
  { tag: [tags.keyword, tags.processingInstruction], class: "code-keyword" },
  { tag: tags.standard(tags.typeName), class: "code-type" },
  { tag: [tags.string, tags.character], class: "code-string" },
  { tag: [tags.number, tags.bool, tags.null], class: "code-number" },
  { tag: tags.comment, class: "code-comment" },
]);

export const cudaCode = [
  cpp(),
  bracketMatching(),
  indentOnInput(),
  indentUnit.of("    "),
  syntaxHighlighting(codeColours),
  ViewPlugin.define(
    (view) => ({
      marks: cudaWords.createDeco(view),
      update(update: ViewUpdate) {
        this.marks = cudaWords.updateDeco(update, this.marks);
      },
    }),
    { decorations: (plugin) => plugin.marks },
  ),
];

export const lightLines = StateEffect.define<{ hovered: number[]; selected: number[]; current: number[] }>();

export const litLines = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, changes, newDoc }) {
    const lit = effects.find((effect) => effect.is(lightLines))?.value;
    if (!lit) return marks.map(changes);
    const mark = (lines: number[], name: string) =>
      lines
        .filter((line) => line >= 1 && line <= newDoc.lines)
        .map((line) => Decoration.line({ class: name }).range(newDoc.line(line).from));
    const lines = [mark(lit.hovered, "line-hovered"), mark(lit.selected, "line-selected"), mark(lit.current, "line-current")];
    return Decoration.set(lines.flat(), true);
  },
  provide: (field) => EditorView.decorations.from(field),
});
