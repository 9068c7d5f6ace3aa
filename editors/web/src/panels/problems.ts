// The list of errors and warnings under the editor, with a button for each fix.

import { button, byId, capitalised, element, sentence } from "../dom.js";
import type { Editor } from "../editor/editor.js";
import type { Diagnostic } from "../engine/protocol.js";

const MAX_LISTED = 10;

const list = byId("problems", HTMLUListElement);

/** After an edit, their places are wrong until the next analysis. */
export function disableProblems(): void {
  list.inert = true;
}

export function showProblems(diagnostics: Diagnostic[], editor: Editor): void {
  const items = diagnostics.slice(0, MAX_LISTED).map((diagnostic) => item(diagnostic, editor));
  if (diagnostics.length > MAX_LISTED) items.push(element("li", { className: "faint" }, "There are more."));
  list.replaceChildren(...items);
  list.inert = false;
}

function item({ range, severity, message, hint, fixes }: Diagnostic, editor: Editor): HTMLLIElement {
  const place = `${capitalised(severity)} in line ${String(editor.lineAt(range[0]))}`;
  const buttons = fixes.map(({ title, edits }) => button("fix", editor.apply.bind(editor, edits), ...sentence(title)));
  return element(
    "li",
    { className: severity },
    element("p", {}, button("place", editor.select.bind(editor, range), place), " ", ...sentence(message)),
    hint && element("p", { className: "faint" }, ...sentence(hint)),
    buttons.length > 0 && element("div", { className: "fixes" }, ...buttons),
  );
}
