// Which documents the server sees, and which of them it formats.

import type { TextDocument } from "vscode";
import {
  DocumentFormattingRequest,
  type DocumentSelector,
  type LanguageClient,
  type StaticFeature,
} from "vscode-languageclient/node";

/** Documents that people edit. The old side of a diff, for one, would list each mistake again. */
const SCHEMES = ["file", "untitled", "vscode-notebook-cell", "vscode-vfs"];

const ROLL_IN_MARKDOWN = /(```|~~~)\s*dice\b|`\s*dice([-+]|-mod)?:/i;

export function selector(...languages: string[]): DocumentSelector {
  return languages.flatMap((language) => SCHEMES.map((scheme) => ({ language, scheme })));
}

export function mayHoldDice(document: TextDocument): boolean {
  return (
    SCHEMES.includes(document.uri.scheme) &&
    (document.languageId === "dice" ||
      (document.languageId === "markdown" && ROLL_IN_MARKDOWN.test(document.getText())))
  );
}

/**
 * Registers the formatter for `.dice` files alone. With a second formatter for Markdown, VS Code
 * would run neither on save until the user chose one.
 */
export function formatOnlyDice(client: LanguageClient): StaticFeature {
  return {
    preInitialize(capabilities) {
      // Otherwise the client registers it for every document that the server sees.
      capabilities.documentFormattingProvider = false;
    },
    initialize() {
      const registerOptions = { documentSelector: selector("dice") };
      client.getFeature(DocumentFormattingRequest.method).register({ id: "dice", registerOptions });
    },
    fillClientCapabilities: () => undefined,
    getState: () => ({ kind: "static" }),
    clear: () => undefined,
  };
}
