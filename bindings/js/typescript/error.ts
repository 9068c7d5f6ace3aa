import type { Diagnostic } from "./results.js";

/** Why some notation, a file, an option or a roll failed. Its message underlines the mistake. */
export class DiceError extends Error {
  override readonly name = "DiceError";

  /** In source order. At least one is an error. */
  readonly diagnostics: [Diagnostic, ...Diagnostic[]];

  /** @internal */
  constructor(message: string, diagnostics: [Diagnostic, ...Diagnostic[]]) {
    super(message);
    this.diagnostics = diagnostics;
  }
}
