import assert from "node:assert/strict";

import { DiceError } from "dicevm";

/** The error that a call throws. */
export function thrownBy(call: () => unknown): DiceError {
  try {
    call();
  } catch (error) {
    if (error instanceof DiceError) return error;
    throw error;
  }
  assert.fail(`nothing was thrown by ${call.toString()}`);
}

/** The code of the first error that a call throws. */
export function codeOf(call: () => unknown): string | undefined {
  return thrownBy(call).diagnostics.find(({ severity }) => severity === "error")?.code;
}
