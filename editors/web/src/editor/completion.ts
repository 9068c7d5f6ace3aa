// Completions, as CodeMirror takes them.

import * as codemirror from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";

import type { Completion } from "../engine/protocol.js";
import { blocksElement } from "./blocks.js";

export function completions(complete: (offset: number) => Promise<Completion[]>): Extension {
  async function source(context: codemirror.CompletionContext): Promise<codemirror.CompletionResult | null> {
    // An edit drops the call, so CodeMirror must not wait for it.
    context.addEventListener("abort", () => undefined, { onDocChange: true });
    const typed = ({ replaces }: Completion) => context.state.sliceDoc(...replaces);
    let all = await complete(context.pos);
    // Unasked, a list opens only in an unfinished word. So Enter after `4d6` or `end` starts a new line.
    if (!context.explicit) {
      if (all.some((one) => typed(one) === one.text)) return null;
      all = all.filter((one) => typed(one) !== "");
    }
    const from = Math.min(context.pos, ...all.map(({ replaces }) => replaces[0]));
    return { from, filter: false, options: all.map(option) };
  }
  return codemirror.autocompletion({
    override: [source],
    icons: false,
    optionClass: ({ type = "" }) => `colour-${type}`,
  });
}

function option({ text, colour, snippet, replaces, docs }: Completion): codemirror.Completion {
  return {
    label: text,
    type: colour,
    info: () => blocksElement(docs),
    apply(view, completion) {
      if (snippet === null) view.dispatch(codemirror.insertCompletionText(view.state, text, ...replaces));
      else codemirror.snippet(template(snippet))(view, completion, ...replaces);
    },
  };
}

/**
 * A snippet in CodeMirror's syntax, which has no bare `$0` and no field inside another.
 * `@${2:x} => ${3:@$2}` becomes `@${2:x} => @${2:x}`, and `$0` becomes `${}`.
 */
function template(snippet: string): string {
  const field = (number: string) => new RegExp(`\\$\\{${number}:[^}]*}`).exec(snippet)?.[0] ?? "";
  return snippet
    .replace(/\$\{\d:([^}]*)\$(\d)}/g, (_, before: string, inner: string) => before + field(inner))
    .replace("$0", "${}");
}
