// The odds of each output, at the end of its line. On a phone the charts are out of sight as you type.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

import { element } from "../dom.js";
import type { Hint } from "../engine/protocol.js";

export const setHints = StateEffect.define<Hint[]>();

class HintWidget extends WidgetType {
  constructor(readonly text: string) {
    super();
  }

  override eq(other: HintWidget): boolean {
    return other.text === this.text;
  }

  override ignoreEvent(): boolean {
    return false;
  }

  toDOM(): HTMLElement {
    // The style sheet draws the text, so that it can never be taken for part of the program.
    const hint = element("span", { className: "hint", ariaHidden: "true" });
    hint.dataset["text"] = this.text;
    return hint;
  }
}

export const hints = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(decorations, { effects, docChanged, newDoc }) {
    const all = effects.find((effect) => effect.is(setHints))?.value;
    if (!all) return docChanged ? Decoration.none : decorations;
    // One inside a line would push the text about as it comes and goes.
    const atEnds = all.filter(([at]) => newDoc.sliceString(at, newDoc.lineAt(at).to).trim() === "");
    const widgets = atEnds.map(([at, text]) => Decoration.widget({ widget: new HintWidget(text), side: 1 }).range(at));
    return Decoration.set(widgets, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});
