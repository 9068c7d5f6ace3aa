// What the page and a worker say to each other. The module's side of it is in `engine/src`.

/** From and to, in UTF-16 units. */
export type Range = [from: number, to: number];

export interface Edit {
  from: number;
  to: number;
  insert: string;
}

export interface Diagnostic {
  range: Range;
  severity: "error" | "warning";
  code: string;
  message: string;
  hint: string | null;
  fixes: Fix[];
}

export interface Fix {
  title: string;
  edits: Edit[];
}

export interface Input {
  name: string;
  /** The value that the source gives it, if any. */
  default: string | null;
}

export interface Analysis {
  colours: [Range, colour: string][];
  diagnostics: Diagnostic[];
  inputs: Input[];
  /** A `dialect` line may have chosen it. */
  dialect: string;
}

/** A part of a hover. Only in `docs` do backticks mark notation. */
export interface Block {
  kind: "words" | "docs" | "notation" | "figure";
  text: string;
}

export interface Hover {
  range: Range;
  blocks: Block[];
}

/** The odds of an output in a few words. */
export type Hint = [offset: number, text: string];

export interface Completion {
  text: string;
  colour: string;
  /** What to insert in place of `text`, in the syntax of the Language Server Protocol. */
  snippet: string | null;
  replaces: Range;
  docs: Block[];
}

export interface Die {
  value: string;
  /** Null for a die with listed faces, or one of a game's turns. */
  sides: number | null;
  flags: string[];
}

export interface Dice {
  dice: Die[];
  diceLeftOut: number;
}

export interface RolledLine extends Dice {
  name: string | null;
  isOutput: boolean;
  total: string;
  text: string;
}

export interface Roll {
  lines: RolledLine[];
  linesLeftOut: number;
  capped: boolean;
  /** For a game, every die that was drawn, and each turn in words. */
  game: (Dice & { trace: string }) | null;
}

export interface Display {
  view: string;
  layout: string;
  hidden: string[];
  width: number;
}

export interface Readout {
  x: number;
  y: number;
  heading: string;
  figures: [label: string, figure: string][];
}

export interface Picture {
  svg: string;
  panels: { top: number; bottom: number; readouts: Readout[] }[];
}

export interface Table {
  title: string;
  notes: string[];
  columns: { heading: string; cells: string[]; bars: number[] }[];
}

/** It has a picture or tables, as the layout asks. */
export interface Shown {
  outputs: string[];
  notes: string[];
  picture?: Picture;
  tables?: Table[];
}

/** Why a call failed. */
export interface Problem {
  code: string;
  message: string;
  hint: string | null;
  line: number | null;
  /** Such as `ac=15`, in a sweep. */
  setting: string | null;
}

/** The code of a problem after which the module cannot be used, as when it has run out of stack. */
export const CRASHED = "crashed";

/** A `setup` is the JSON of a source, a dialect and the chosen inputs. */
export interface Methods {
  analyse(setup: string): Analysis;
  hover(setup: string, offset: number): Hover | null;
  hints(setup: string): Hint[];
  complete(setup: string, offset: number): Completion[];
  /** Null if the source has errors. */
  format(setup: string): Edit[] | null;
  roll(setup: string, seed: bigint): Roll;

  /** Starts the run that the methods below work on. */
  start(setup: string): null;
  /** Works for a moment, and says whether the exact odds are done. */
  calculate(): boolean;
  /** Works for a moment, and says whether the round with this many trials is done. */
  simulate(trials: number): boolean;
  show(display: Display): Shown;
  csv(display: Display): Uint8Array;
  svg(display: Display): Uint8Array;
}

/** A worker gets the module first, and then calls. It replies to each, in order. */
export type Request = WebAssembly.Module | { method: keyof Methods; args: unknown[] };

export type Reply = { result: unknown } | { problem: Problem };
