// The results, which have the keys of the command line's JSON.

/** A whole number. It is a `bigint` only past 2^53, where a `number` would round it. */
export type Integer = number | bigint;

/** What an output came to. A repeat such as `6#4d6` gives a list. */
export type Total = number | bigint | boolean | string | Total[];

/** One trial, in full. */
export interface Roll {
  /** Null for a replay. All the rolls of a roller share it. */
  seed: Integer | null;
  /** Every face that was drawn, in order. `Program.replay` takes them. */
  faces: Integer[];
  /** Whether a modifier or a `while` stopped at the iteration cap. */
  capped: boolean;
  /** In source order. */
  outputs: [Outcome, ...Outcome[]];
  /** The `let`s of the top level, if there are any. */
  lets?: Outcome[];
  /** The `var`s of the top level, if there are any. */
  vars?: Outcome[];
}

/** One line of a roll. */
export interface Outcome {
  /** The label, if there is one. */
  name: string | null;
  total: Total;
  /** Such as `4d6kh3+2: [1d, 2, 6, 6]+2 = 16`. It holds what the user typed, so escape it for HTML. */
  text: string;
  /** Each dice term that was rolled. It is worked out when it is first read. */
  terms: Term[];
  /** All that the text shows, unless that is too large. It is worked out when it is first read. */
  tree: TreeNode | null;
}

/** A dice term, such as `4d6kh3`, as it was rolled. */
export interface Term {
  notation: string;
  /** `fire`, for `2d6 [fire]`. */
  description: string | null;
  /** In displayed order, dropped ones included. */
  dice: Die[];
  /** The number of sides, or the list of faces of a die such as `dF`. */
  sides: number | Integer[] | null;
}

export interface Die {
  /** What it is worth, after its modifiers. */
  value: Total;
  /** Such as `dropped` and `exploded`, in the order earned. */
  flags: string[];
  /** Every face that was drawn for it. */
  history: Integer[];
}

/** A part of a roll. Its `type` says which other keys it has, and later releases may add types. */
export interface TreeNode {
  type: string;
  description?: string;
  children?: TreeNode[];
  name?: string;
  value?: Total;
  notation?: string;
  sides?: number | Integer[] | null;
  dice?: Die[];
  operator?: string;
  operators?: string[];
  flags?: string[];
  condition?: boolean;
  row?: string;
}

/** A value of an output in odds or in a report, where a boolean is 0 or 1. */
export type CountedValue = number | bigint | string;

/** What the outputs of odds and of reports have in common. The figures are null for a text. */
export interface Statistics {
  /** The label, if there is one. */
  name: string | null;
  /** The label, or else the notation. */
  title: string;
  type: "integer" | "real" | "boolean" | "text";
  mean: number | null;
  variance: number | null;
  min: number | bigint | null;
  max: number | bigint | null;
}

/** The exact odds of a program. With `exact: true`, a chance is a fraction such as `"1/216"`. */
export interface Odds<Chance extends number | string = number> {
  inputs: Record<string, Integer>;
  /** Only with a `given`: the chance that a trial is kept. */
  given?: number;
  /** Only with a `while`: the chance that one stops at the iteration cap. */
  capped?: number;
  outputs: [Distribution<Chance>, ...Distribution<Chance>[]];
}

export interface Distribution<Chance extends number | string = number> extends Statistics {
  /** Each value and its chance: numbers in ascending order, and texts in source order. */
  pmf: [CountedValue, Chance][];
  /** The chance that is left out of an endless tail. */
  truncated: number;
}

/** What a simulation counted. */
export interface Report {
  inputs: Record<string, Integer>;
  seed: Integer;
  /** How many trials were counted. */
  trials: number;
  /** Only with a `given`: how many trials were started. */
  attempts?: number;
  /** Only with a `while`: in how many counted trials one stopped at the iteration cap. */
  capped?: number;
  outputs: [Histogram, ...Histogram[]];
  /** Only if an output is a text: all the texts of the program. */
  texts?: string[];
  partial: boolean;
  format: number;
  release: string;
  program: string;
}

export interface Histogram extends Statistics {
  /** Each value and how often it came, in the order of `Distribution.pmf`. */
  counts: [CountedValue, number][];
  /** Only past a million distinct values, which are then counted in bins this wide. */
  bin_width?: number | bigint;
}

/** A part of the source. Lines and columns count from 1, and columns count UTF-16 units. */
export interface Place {
  line: number;
  column: number;
  end_line: number;
  /** Just past the end. */
  end_column: number;
}

/** An error or a warning. One that has no place is at the start of the source. */
export interface Diagnostic extends Place {
  file: string;
  severity: "error" | "warning";
  /** A stable name for the kind of problem, such as `unknown-name`. */
  code: string;
  message: string;
  hint: string | null;
  /** Alternatives, each of which removes this diagnostic. */
  fixes: Fix[];
}

export interface Fix {
  title: string;
  edits: (Place & { text: string })[];
}
