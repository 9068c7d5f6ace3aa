import { Handle } from "./handle.js";
import * as native from "./native.js";
import type { Roll, Total } from "./results.js";
import { RollBuilder, type Replay } from "./roll.js";

const STATE_BYTES = 32;

/**
 * Rolls a program again and again. Make one with `Program.roller`.
 *
 * Totals and whole rolls take the same faces from the generator, so they can be mixed freely.
 */
export class Roller {
  readonly #handle: Handle<native.Roller>;
  readonly #seed: bigint;
  readonly #replay: Replay;

  /** @internal */
  constructor(start: () => native.Roller, seed: bigint, replay: Replay) {
    // The generator's state is all that a roller needs to go on after the module has given it up.
    let [address, state]: [number, Uint8Array?] = [0];
    const resume = () => {
      const roller = start();
      if (state) roller.resume(state);
      address = roller.stateAddress();
      return roller;
    };
    this.#handle = new Handle(resume, () => {
      state = native.readMemory(address, STATE_BYTES);
    });
    this.#seed = seed;
    this.#replay = replay;
    // This keeps proxies away from the private fields, as in `Program`.
    Object.freeze(this);
  }

  /** Rolls, and gives every die and the text. */
  roll(): Roll {
    const builder = new RollBuilder(this.#seed, this.#replay);
    this.#handle.use((roller) => {
      roller.roll(builder);
    });
    return builder.roll;
  }

  /** Rolls, and gives only the first output. This is many times as fast as `roll`. */
  total(): Total {
    return this.#handle.use(rollTotal);
  }

  /** Rolls, and gives every output, in source order. */
  totals(): Total[] {
    return this.#handle.use((roller) => roller.totals() as Total[]);
  }
}

function rollTotal(roller: native.Roller): Total {
  const number = roller.rollNumber();
  return Number.isNaN(number) ? (roller.takeOtherTotal() as Total) : number;
}
