// Owns the module's objects, so that nobody has to free one, and none is lost if the module fails.
//
// The garbage collector cannot free them: its finalizers wait for the event loop, so a loop of a million
// calls would fill the module's memory first. Instead, the module holds only the objects that have been
// used lately. A handle knows how to make its object again, as by compiling the source once more.

import { DiceError } from "./error.js";
import { allocatedBytes, pastLimit, restart } from "./native.js";

const MAX_OBJECTS = 1000;
const MAX_BYTES = 256 * 2 ** 20;

interface NativeObject {
  free(): void;
}

export class Handle<Native extends NativeObject> {
  /** The handles that have an object, from the oldest to the newest. */
  static readonly #held = new Set<Handle<NativeObject>>();
  static #latest: Handle<NativeObject> | undefined;

  readonly #make: () => Native;
  readonly #save: (() => void) | undefined;
  #native: Native | undefined;
  /** Whether it has been used since it was made, or was last spared. */
  #isInUse = false;

  /**
   * It makes the object at once, so that an error in that is thrown here. `save` is called before the object
   * is given up, and must not call the module.
   */
  constructor(make: () => Native, save?: () => void) {
    this.#make = make;
    this.#save = save;
    this.use(() => undefined);
  }

  /** `work` must do nothing but call the module. */
  use<Result>(work: (native: Native) => Result): Result {
    try {
      return work(this.#get());
    } catch (error) {
      if (!(error instanceof DiceError)) Handle.#recover(error);
      // It is made again here, since the module's frames would crowd the caller's out of its stack trace.
      throw new DiceError(error.message, error.diagnostics);
    }
  }

  #get(): Native {
    // The latest object may have grown as it was used, so this is checked even if nothing has to be made.
    if (Handle.#latest !== this && Handle.#isFull()) this.#freeOthers();
    if (this.#native) {
      this.#isInUse = true;
    } else {
      this.#native = this.#make();
      Handle.#held.add(this);
    }
    Handle.#latest = this;
    return this.#native;
  }

  static #isFull(): boolean {
    return Handle.#held.size > MAX_OBJECTS || allocatedBytes() > MAX_BYTES;
  }

  /** Frees the oldest objects. One that is in use gets a second chance, at the end of the queue. */
  #freeOthers(): void {
    for (const handle of Handle.#held) {
      if (!Handle.#isFull()) return;
      if (handle === this) continue;
      if (handle.#isInUse) {
        handle.#isInUse = false;
        Handle.#held.delete(handle);
        Handle.#held.add(handle);
      } else {
        handle.#giveUp()?.free();
      }
    }
  }

  #giveUp(): Native | undefined {
    const native = this.#native;
    this.#save?.();
    this.#native = undefined;
    Handle.#held.delete(this);
    return native;
  }

  /**
   * The engine stops a module that runs out of stack or of memory, wherever it is. Nothing in the module can be
   * trusted after that, so it is started afresh.
   */
  static #recover(cause: unknown): never {
    for (const handle of Handle.#held) handle.#giveUp();
    restart();
    throw pastLimit(`this is too deep or too large for the JavaScript engine (${String(cause)})`);
  }
}
