// The options of each call.

import type { Integer } from "./results.js";

export type Dialect = "standard" | "rollem" | "d7" | "classic" | "roll20" | "foundry" | "avrae";

export interface InputOptions {
  /** Values by name, with or without the `@`. A boolean is 1 or 0. */
  inputs?: Readonly<Record<string, Integer | boolean>> | undefined;
}

export interface RunOptions extends InputOptions {
  /** From 0 to 2^64 - 1. It gives what it gives on the command line. The default is a fresh one. */
  seed?: Integer | undefined;
}

export interface SampleOptions extends RunOptions {
  /** The label of an output, or its notation if it has none. The default is the first output. */
  output?: string | undefined;
}

export interface OddsOptions extends InputOptions {
  /** Whether to give each chance as a fraction, such as `"1/216"`. */
  exact?: boolean | undefined;
}

export interface LoadOptions extends InputOptions {
  /** The labels of the only outputs to report. The others are still rolled. */
  only?: readonly string[] | undefined;
  limits?: Limits | undefined;
}

export interface CompileOptions extends LoadOptions {
  /** A `dialect` line in the source wins over this. */
  dialect?: Dialect | undefined;
  /** The order of modifiers: `"written"`, or a list such as `"reroll,explode"`. */
  order?: string | undefined;
  /** Stops `r` after this many rerolls of a die. */
  maxReroll?: number | undefined;
}

/** Bounds on size and work. `dice`, `nesting` and those on bytes can only be lowered. */
export interface Limits {
  /** Iterations of one modifier on one die, or turns of one `while`. The default is 1000. */
  iterations?: number | undefined;
  /** Dice in one term. The default is 1,000,000. */
  dice?: number | undefined;
  /** Sides of a die. The default is 4,294,967,295. */
  sides?: number | undefined;
  /** Work in one trial. The default is 10,000,000. */
  steps?: number | undefined;
  /** Depth of brackets and calls. The default is 256. */
  nesting?: number | undefined;
  /** The default is 4 MiB. */
  source_bytes?: number | undefined;
  /** The default is 4 MiB. */
  code_bytes?: number | undefined;
  /** The default is 16 MiB. */
  file_bytes?: number | undefined;
}
