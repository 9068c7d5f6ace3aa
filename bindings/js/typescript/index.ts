// Compile dice notation once, then roll it, simulate it or get its exact odds.

import * as check from "./arguments.js";
import * as native from "./native.js";
import type { CompileOptions, LoadOptions, RunOptions } from "./options.js";
import { Program } from "./program.js";
import type { Roll } from "./results.js";

export { DiceError } from "./error.js";
export type * from "./options.js";
export type { Program } from "./program.js";
export type * from "./results.js";
export type { Roller } from "./roller.js";

const LOAD_OPTIONS = ["inputs", "only", "limits"] as const;
const COMPILE_OPTIONS = [...LOAD_OPTIONS, "dialect", "order", "maxReroll"] as const;
const ROLL_OPTIONS = [...COMPILE_OPTIONS, "seed"] as const;

/** `roll` remembers the programs of this many sources, if they and their options are this short. */
const MAX_REMEMBERED = 256;
const MAX_REMEMBERED_LENGTH = 500;

const remembered = new Map<string, Program>();

/** Compiles a roll or a whole program. */
export function compile(source: string, options: CompileOptions = {}): Program {
  check.checkOptions(options, COMPILE_OPTIONS);
  return compileChecked(check.text("the source", source), check.compileOptions(options));
}

/** Loads the bytes of a `.dicec` file, from this release or any earlier one. */
export function load(data: Uint8Array | ArrayBuffer, options: LoadOptions = {}): Program {
  check.checkOptions(options, LOAD_OPTIONS);
  const [bytes, chosen] = [check.bytes(data), check.compileOptions(options)];
  return new Program(() => native.load(bytes, chosen));
}

/** Compiles and rolls once. To see its warnings too, use `compile`. */
export function roll(source: string, options: CompileOptions & RunOptions = {}): Roll {
  check.checkOptions(options, ROLL_OPTIONS);
  const chosen = check.compileOptions(options);
  const key = chosen + check.text("the source", source);
  let program = remembered.get(key);
  if (!program) {
    program = compileChecked(source, chosen);
    if (remembered.size === MAX_REMEMBERED) remembered.clear();
    if (key.length <= MAX_REMEMBERED_LENGTH) remembered.set(key, program);
  }
  return program.roll({ seed: options.seed });
}

function compileChecked(source: string, chosen: string): Program {
  return new Program(() => native.compile(source, chosen));
}
