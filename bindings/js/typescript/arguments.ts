// Checks arguments, and puts them in the forms that the module takes. The module would take anything:
// it would read 1.5 as 1, and -1 as 2^64 - 1. A wrong type is a TypeError, and a wrong value a DiceError.

import { badSetting } from "./native.js";
import type { CompileOptions, InputOptions } from "./options.js";
import { randomSeed } from "./seeds.js";

/** Both ends are included. */
type Range = readonly [bigint, bigint];

const SIGNED: Range = [-(2n ** 63n), 2n ** 63n - 1n];
const UNSIGNED: Range = [0n, 2n ** 64n - 1n];
const UNSIGNED_32: Range = [0n, 2n ** 32n - 1n];
const TRIALS: Range = [1n, 2n ** 53n];

/** A typed array may be longer, but the module could not index it. */
const SAMPLES: Range = [0n, 2n ** 31n - 1n];

function wrongType(what: string, wanted: string): TypeError {
  return new TypeError(`${what} has to be ${wanted}`);
}

export function text(what: string, value: unknown): string {
  if (typeof value !== "string") throw wrongType(what, "a string");
  return value;
}

export function flag(what: string, value: unknown): boolean {
  if (typeof value !== "boolean") throw wrongType(what, "true or false");
  return value;
}

function integer(what: string, value: unknown, [min, max]: Range): bigint {
  if (typeof value !== "number" && typeof value !== "bigint") throw wrongType(what, "a number");
  if (typeof value === "number" && !Number.isSafeInteger(value)) {
    const advice = Number.isInteger(value) ? "give it as a bigint, or it may be rounded" : "give a whole number";
    throw badSetting(`${what} is ${String(value)}; ${advice}`);
  }
  if (value < min || value > max) throw badSetting(`${what} has to be from ${String(min)} to ${String(max)}`);
  return BigInt(value);
}

function list(what: string, value: unknown): unknown[] {
  if (!Array.isArray(value)) throw wrongType(what, "an array");
  return Array.from(value);
}

function record(what: string, value: unknown): object {
  // An array or a Map has no entries of the kind that is read here, and would be taken for empty.
  if (typeof value !== "object" || value === null || Symbol.iterator in value) throw wrongType(what, "an object");
  return value;
}

/** Refuses an option that is not known, so that a misspelt one is not ignored. */
export function checkOptions<Options extends object>(options: Options, known: readonly (keyof Options)[]): void {
  for (const name in record("`options`", options)) {
    if (!known.includes(name as keyof Options)) {
      throw badSetting(`there is no option \`${name}\` here; the options are ${known.join(", ")}`);
    }
  }
}

export function seed(value: unknown): bigint {
  return value === undefined ? randomSeed() : integer("`seed`", value, UNSIGNED);
}

export function trials(value: unknown): bigint {
  return integer("the number of trials", value, TRIALS);
}

export function sampleCount(value: unknown): number {
  return Number(integer("the number of samples", value, SAMPLES));
}

export function faces(value: unknown): BigInt64Array {
  return BigInt64Array.from(list("`faces`", value), (face) => integer("a face", face, SIGNED));
}

/** A copy, since the program may have to be loaded again after the caller has changed them. */
export function bytes(value: unknown): Uint8Array {
  // `instanceof` would refuse those of another frame, or of a test runner's sandbox.
  const type = Object.prototype.toString.call(value);
  if (type !== "[object Uint8Array]" && type !== "[object ArrayBuffer]") {
    throw wrongType("a compiled program", "a Uint8Array or an ArrayBuffer");
  }
  return new Uint8Array(value as ArrayBuffer).slice();
}

/** A JSON list of names and integers. `JSON.stringify` cannot write a bigint. */
function namedIntegers(entries: [string, bigint][]): string {
  return `[${entries.map(([name, value]) => `[${JSON.stringify(name)},${String(value)}]`).join()}]`;
}

/** As JSON, if there are any. */
export function inputs({ inputs }: InputOptions): string | undefined {
  if (inputs === undefined) return undefined;
  const checked = Object.entries(record("`inputs`", inputs)).map(([name, value]): [string, bigint] => [
    name,
    typeof value === "boolean" ? BigInt(value) : integer(`the input \`${name}\``, value, SIGNED),
  ]);
  return namedIntegers(checked);
}

function limits(value: unknown): string {
  const entries = Object.entries(record("`limits`", value)).filter(([, limit]) => limit !== undefined);
  return namedIntegers(entries.map(([name, limit]) => [name, integer(`the limit \`${name}\``, limit, UNSIGNED)]));
}

/** The JSON that `options.rs` reads. */
export function compileOptions(options: CompileOptions): string {
  const { dialect, order, maxReroll, only } = options;
  const members: string[] = [];
  const add = (key: string, json: string) => members.push(`"${key}":${json}`);
  if (dialect !== undefined) add("dialect", JSON.stringify(text("`dialect`", dialect)));
  if (order !== undefined) add("order", JSON.stringify(text("`order`", order)));
  if (maxReroll !== undefined) add("maxReroll", String(integer("`maxReroll`", maxReroll, UNSIGNED_32)));
  if (only !== undefined) add("only", JSON.stringify(list("`only`", only).map((label) => text("a label", label))));
  if (options.limits !== undefined) add("limits", limits(options.limits));
  const values = inputs(options);
  if (values !== undefined) add("inputs", values);
  return `{${members.join()}}`;
}
