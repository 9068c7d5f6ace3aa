// All that a link holds.

import type { Input } from "./engine/protocol.js";

export const VIEWS = ["exactly", "at-least", "at-most", "summary"] as const;
export const LAYOUTS = ["charts", "overlay", "table"] as const;

/** Both ends are included. */
export interface Sweep {
  from: number;
  to: number;
  step: number;
}

/** The values that have been chosen for inputs, by name. The others have those of the source. */
export type ChosenInputs = ReadonlyMap<string, number | Sweep>;

export interface State {
  source: string;
  dialect: string;
  inputs: ChosenInputs;
  view: (typeof VIEWS)[number];
  layout: (typeof LAYOUTS)[number];
  /** The titles of the outputs that are not shown. */
  hidden: string[];
}

export function stateOf(source: string): State {
  return { source, dialect: "standard", inputs: new Map(), view: "exactly", layout: "charts", hidden: [] };
}

export function isValid(chosen: number | Sweep): boolean {
  if (typeof chosen === "number") return Number.isSafeInteger(chosen);
  const { from, to, step } = chosen;
  return [from, to, step].every(Number.isSafeInteger) && from <= to && step >= 1;
}

export function hasSweep(inputs: ChosenInputs): boolean {
  return [...inputs.values()].some((chosen) => typeof chosen !== "number");
}

/**
 * The choices that outlast an edit. A choice is dropped if its input is gone. A single value is also dropped if
 * the input's default has changed, so that editing `input @ac = 15` to `= 5` takes effect.
 */
export function stillChosen(inputs: ChosenInputs, before: Input[], after: Input[]): ChosenInputs {
  const holds = ([name, chosen]: [string, number | Sweep]) => {
    const [was, is] = [before, after].map((all) => all.find((input) => input.name === name));
    if (!is) return false;
    return typeof chosen !== "number" || is.default === null || is.default === (was ?? is).default;
  };
  return new Map([...inputs].filter(holds));
}

/** What the engine needs to read a program. */
export function setupOf({ source, dialect, inputs }: State): string {
  // Half of a surrogate pair is no text in Rust. Its stand-in has the same length, so offsets agree.
  return JSON.stringify({ source: source.replace(/\p{Surrogate}/gu, "\ufffd"), dialect, inputs: [...inputs] });
}
