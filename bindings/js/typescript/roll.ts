// Makes the object of a roll.
//
// Most callers want only a total and a text, and the dice and the tree would cost several times as much.
// So the module first gives only the faces and the lines. If `terms` or `tree` is read, the faces are
// replayed in full.

import type { Integer, Outcome, Roll, Total } from "./results.js";

export type Replay = (faces: readonly Integer[]) => Roll;

/** The keys of a roll that hold lines, in the order of `roll.rs`. */
const LISTS = ["outputs", "lets", "vars"] as const;

/** The hidden key of the function that gives an outcome in full. */
const WHOLE = Symbol("whole");

interface BriefOutcome {
  [WHOLE]: () => Outcome;
}

/** All outcomes share these accessors. With closures of its own, each would take twice as long to make. */
function lazy(key: "terms" | "tree"): PropertyDescriptor {
  return {
    enumerable: true,
    configurable: true,
    get(this: BriefOutcome) {
      return this[WHOLE]()[key];
    },
    set(this: BriefOutcome, value: unknown) {
      Object.assign(this[WHOLE](), { [key]: value });
    },
  };
}

const [TERMS, TREE] = [lazy("terms"), lazy("tree")];

/** The module calls its methods, and then `roll` is complete. */
export class RollBuilder {
  readonly roll: Roll;
  readonly #replay: Replay;
  /** A copy, since the caller may change those of the roll before it is replayed. */
  #faces: Integer[] = [];
  #whole: Roll | undefined;

  constructor(seed: bigint, replay: Replay) {
    const outputs = [] as Outcome[] as Roll["outputs"];
    this.roll = { seed: seed <= Number.MAX_SAFE_INTEGER ? Number(seed) : seed, faces: [], capped: false, outputs };
    this.#replay = replay;
  }

  start(faces: ArrayLike<Integer>, capped: boolean): void {
    // `Array.from` is many times as slow on a typed array.
    for (let index = 0; index < faces.length; index++) this.#faces.push(faces[index] as Integer);
    this.roll.faces = this.#faces.slice();
    this.roll.capped = capped;
  }

  addLine(list: 0 | 1 | 2, name: string | undefined, total: Total, text: string): void {
    const key = LISTS[list];
    const lines: Outcome[] = (this.roll[key] ??= [] as never);
    const index = lines.length;
    const whole = () => (this.#whole ??= this.#replay(this.#faces))[key]?.[index];
    const outcome = { name: name ?? null, total, text };
    Object.defineProperty(outcome, "terms", TERMS);
    Object.defineProperty(outcome, "tree", TREE);
    Object.defineProperty(outcome, WHOLE, { value: whole });
    lines.push(outcome as Outcome);
  }
}
