// Finds the odds of the latest program.
//
// One worker calculates them exactly. If that takes a while, or is refused, a second one simulates, in
// rounds of more and more trials. Whichever has the best results so far draws them.

import { Engine, problemOf } from "./engine.js";
import { CRASHED, type Problem } from "./protocol.js";

/** A pause in typing. */
const START_DELAY_MILLISECONDS = 100;
/** Exact odds that come sooner than this are not preceded by a simulation. */
const SIMULATION_DELAY_MILLISECONDS = 200;
/** Rounds that follow each other faster than this would only flicker. */
const MIN_MILLISECONDS_BETWEEN_DRAWINGS = 120;
/** A round that takes this long is the last, so that an idle page does not keep a processor busy. */
const LONG_ROUND_MILLISECONDS = 3000;

/** The trials of each round: 10, 30, 100 and so on, to 100,000,000. */
const ROUNDS = [1, 2, 3, 4, 5, 6, 7].flatMap((power) => [10 ** power, 3 * 10 ** power]).concat(1e8);

export type Progress =
  | { stage: "working" }
  /** The source has errors, or the sweep is too large. */
  | { stage: "refused" | "failed"; problem: Problem }
  | { stage: "exact" | "sharpening" | "simulated"; engine: Engine };

export class OddsFinder {
  readonly #calculator = new Engine();
  readonly #simulator = new Engine();
  readonly #report: (progress: Progress) => void;
  #timer: number | undefined;

  constructor(report: (progress: Progress) => void) {
    this.#report = report;
  }

  /** Drops all work on earlier programs. */
  start(setup: string): void {
    this.#calculator.drop();
    this.#stopSimulating();
    this.#report({ stage: "working" });
    this.#timer = setTimeout(() => void this.#find(setup), START_DELAY_MILLISECONDS);
  }

  #stopSimulating(): void {
    clearTimeout(this.#timer);
    this.#simulator.drop();
  }

  async #find(setup: string): Promise<void> {
    const engine = this.#calculator;
    try {
      await engine.call("start", setup);
    } catch (error) {
      this.#report({ stage: "refused", problem: problemOf(error) });
      return;
    }
    this.#timer = setTimeout(() => void this.#simulate(setup), SIMULATION_DELAY_MILLISECONDS);
    try {
      while (!(await engine.call("calculate")));
      this.#stopSimulating();
      this.#report({ stage: "exact", engine });
    } catch (error) {
      const problem = problemOf(error);
      // Exact odds need far more stack and memory than a simulation does.
      if (problem.code === "too-costly" || problem.code === CRASHED) return;
      this.#stopSimulating();
      this.#report({ stage: "failed", problem });
    }
  }

  async #simulate(setup: string): Promise<void> {
    const engine = this.#simulator;
    let drawnAt = performance.now();
    try {
      await engine.call("start", setup);
      for (const trials of ROUNDS) {
        const start = performance.now();
        while (!(await engine.call("simulate", trials)));
        const now = performance.now();
        if (trials === ROUNDS.at(-1) || now - start > LONG_ROUND_MILLISECONDS) break;
        if (now - drawnAt > MIN_MILLISECONDS_BETWEEN_DRAWINGS) {
          drawnAt = now;
          this.#report({ stage: "sharpening", engine });
        }
      }
      this.#report({ stage: "simulated", engine });
    } catch (error) {
      this.#report({ stage: "failed", problem: problemOf(error) });
    }
  }
}
