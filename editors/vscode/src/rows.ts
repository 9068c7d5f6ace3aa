import { languages, Range, TextEdit, type Disposable, type TextDocument } from "vscode";

/**
 * The indentation rules move a line left as soon as it reads `else`, since that usually ends an arm of an `if`.
 * This moves it back when a `:` shows it to be the last row of a table.
 */
export function indentElseRows(): Disposable {
  return languages.registerOnTypeFormattingEditProvider(
    "dice",
    {
      provideOnTypeFormattingEdits(document, { line }) {
        const own = /^(\s*)else\s*:/i.exec(document.lineAt(line).text)?.[1];
        const wanted = rowIndentation(document, line);
        if (own === undefined || wanted === undefined) return [];
        return [TextEdit.replace(new Range(line, 0, line, own.length), wanted)];
      },
    },
    ":",
  );
}

/** The indentation of the row above, if there is one. */
function rowIndentation(document: TextDocument, line: number): string | undefined {
  for (let above = line - 1; above >= 0; above--) {
    const { text } = document.lineAt(above);
    if (!/^\s*(\/\/|#|$)/.test(text)) return /^(\s*)[-\d"<>=!)].*,\s*((\/\/|#).*)?$/.exec(text)?.[1];
  }
  return undefined;
}
