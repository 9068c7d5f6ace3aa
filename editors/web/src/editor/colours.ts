// The colours of tokens. Until those of an edit come, the old ones move with the text.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

import type { Analysis } from "../engine/protocol.js";

export const setColours = StateEffect.define<Analysis["colours"]>();

export const colours = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(decorations, { effects, changes }) {
    const tokens = effects.find((effect) => effect.is(setColours))?.value;
    if (!tokens) return decorations.map(changes);
    const marks = tokens.map(([range, colour]) => Decoration.mark({ class: `colour-${colour}` }).range(...range));
    return Decoration.set(marks, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});
