import * as check from "./arguments.js";
import { Handle } from "./handle.js";
import { parse } from "./json.js";
import type * as native from "./native.js";
import type { InputOptions, OddsOptions, RunOptions, SampleOptions } from "./options.js";
import type { Diagnostic, Integer, Odds, Report, Roll } from "./results.js";
import { RollBuilder, type Replay } from "./roll.js";
import { Roller } from "./roller.js";

/** A `Uint8Array` that a `Blob` takes, in any version of TypeScript. */
type Bytes = ReturnType<Uint8Array["slice"]>;

const RUN_OPTIONS = ["seed", "inputs"] as const;

/** Compiled notation. Make one with `compile` or `load`. The `inputs` of a call hold for that call. */
export class Program {
  readonly #handle: Handle<native.Program>;

  /** @internal */
  constructor(make: () => native.Program) {
    this.#handle = new Handle(make);
    // Vue and its like put no proxy round a frozen object. Through one, private fields would be out of reach.
    Object.freeze(this);
  }

  /** The text that was compiled. */
  get source(): string {
    return this.#handle.use((program) => program.source());
  }

  /** Each input's value, by its name without the `@`. */
  get inputs(): Record<string, Integer> {
    return Object.fromEntries(parse(this.#handle.use((program) => program.inputs())) as [string, Integer][]);
  }

  /** Valid notation that may not mean what was meant. */
  get warnings(): Diagnostic[] {
    return this.#handle.use((program) => program.warnings() as Diagnostic[]);
  }

  /** Rolls once, and gives every die and the text. */
  roll(options: RunOptions = {}): Roll {
    check.checkOptions(options, RUN_OPTIONS);
    const [inputs, seed] = [check.inputs(options), check.seed(options.seed)];
    const builder = new RollBuilder(seed, this.#replayWith(inputs));
    this.#handle.use((program) => {
      program.roll(inputs, seed, builder);
    });
    return builder.roll;
  }

  /** Rolls these faces, in draw order. They have to be possible, and exactly enough. */
  replay(faces: readonly Integer[], options: InputOptions = {}): Roll {
    check.checkOptions(options, ["inputs"]);
    return this.#replayWith(check.inputs(options))(faces);
  }

  /** For rolling in a loop. */
  roller(options: RunOptions = {}): Roller {
    check.checkOptions(options, RUN_OPTIONS);
    const [inputs, seed] = [check.inputs(options), check.seed(options.seed)];
    const start = () => this.#handle.use((program) => program.roller(inputs, seed));
    return new Roller(start, seed, this.#replayWith(inputs));
  }

  /**
   * One output of so many trials. A boolean is 0 or 1, and a text is an error. With a `given`, trials go
   * on until that many are kept. One seed gives the same trials for every output.
   */
  sample(count: number, options: SampleOptions = {}): Float64Array {
    check.checkOptions(options, [...RUN_OPTIONS, "output"]);
    const [inputs, seed] = [check.inputs(options), check.seed(options.seed)];
    const output = options.output === undefined ? undefined : check.text("`output`", options.output);
    const samples = new Float64Array(check.sampleCount(count));
    this.#handle.use((program) => {
      program.sample(inputs, seed, output, samples);
    });
    return samples;
  }

  /** Runs so many trials, or with a `given` so many attempts, and counts each output's values. */
  simulate(trials: Integer, options: RunOptions = {}): Report {
    check.checkOptions(options, RUN_OPTIONS);
    const [inputs, seed, count] = [check.inputs(options), check.seed(options.seed), check.trials(trials)];
    return parse(this.#handle.use((program) => program.simulate(inputs, seed, count))) as Report;
  }

  /** The exact odds of each output. What would cost too much is an error with the code `too-costly`. */
  odds(options?: OddsOptions & { exact?: false | undefined }): Odds;
  odds(options: OddsOptions & { exact: true }): Odds<string>;
  odds(options: OddsOptions): Odds<number | string>;
  odds(options: OddsOptions = {}): Odds<number | string> {
    check.checkOptions(options, ["exact", "inputs"]);
    const [inputs, exact] = [check.inputs(options), check.flag("`exact`", options.exact ?? false)];
    return parse(this.#handle.use((program) => program.odds(inputs, exact))) as Odds<number | string>;
  }

  /** The bytes of a `.dicec` file, which `load` and the command line open. */
  toBytes(): Bytes {
    return this.#handle.use((program) => program.toBytes() as Bytes);
  }

  #replayWith(inputs: string | undefined): Replay {
    return (faces) => {
      const checked = check.faces(faces);
      return parse(this.#handle.use((program) => program.replay(inputs, checked))) as Roll;
    };
  }
}
