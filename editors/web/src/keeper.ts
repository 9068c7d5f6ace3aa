// Sees to it that no program is lost.
//
// Opening anything starts a new entry in the tab's history, so Back returns to what was there. The entry
// holds only an id. Under that id, each change goes at once to the tab's own storage, for a reload, and
// to the saved programs. The address follows a moment later, since browsers limit how often it may change.

import { fromFragment, type Opened, toFragment } from "./link.js";
import * as saved from "./saved.js";
import type { State } from "./state.js";

const TAB_PREFIX = "dicevm:tab:";
const ADDRESS_DELAY_MILLISECONDS = 400;

/** Browsers refuse much longer addresses. */
const MAX_FRAGMENT_LENGTH = 1_000_000;

export class Keeper {
  readonly #onStorageFailure: () => void;
  #id = saved.newId();
  #fragment = "";
  #timer: number | undefined;

  constructor(onStorageFailure: () => void) {
    this.#onStorageFailure = onStorageFailure;
  }

  /** The link to the program, unless it is too long for one. */
  get link(): string | undefined {
    return this.#fragment.length <= MAX_FRAGMENT_LENGTH ? new URL(`#${this.#fragment}`, location.href).href : undefined;
  }

  /** What the current entry held when it was left, or else its link, or else the newest saved program. */
  restore(otherwise: State): Opened {
    clearTimeout(this.#timer);
    const id = (history.state as { id?: string } | null)?.id;
    const inTab = id && this.#withStorage(() => sessionStorage.getItem(TAB_PREFIX + id));
    const linked = fromFragment(inTab ?? location.hash.slice(1));
    const all = this.#withStorage(saved.all) ?? [];
    const opened = linked ?? fromFragment(all[0]?.fragment ?? "") ?? { state: otherwise };
    this.#fragment = toFragment(opened.state);
    this.#id = id ?? all.find(({ fragment }) => fragment === this.#fragment)?.id ?? saved.newId();
    history.replaceState({ id: this.#id }, "");
    const isNewLink = linked !== undefined && id === undefined;
    if (isNewLink) this.keep(opened.state, { isEdit: true });
    else this.#keepInTab();
    return opened;
  }

  /** Starts a new entry. `id` is that of a saved program. */
  open(state: State, id = saved.newId()): void {
    this.#updateAddress();
    [this.#id, this.#fragment] = [id, toFragment(state)];
    history.pushState({ id }, "", this.link ?? "#");
    this.#keepInTab();
  }

  /** An example joins the saved programs only once it is edited, and not when it is merely viewed. */
  keep(state: State, { isEdit }: { isEdit: boolean }): void {
    const before = this.#fragment;
    this.#fragment = toFragment(state);
    this.#withStorage(() => {
      this.#save(state, before, isEdit);
    });
    this.#keepInTab();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#updateAddress();
    }, ADDRESS_DELAY_MILLISECONDS);
  }

  /** `before` is the fragment that this tab had until now. */
  #save(state: State, before: string, isEdit: boolean): void {
    const stored = saved.read(this.#id);
    const isEmpty = state.source.trim() === "";
    // What is left after backspacing over a whole program is not worth keeping.
    const isRemnant = stored?.fragment === before && fromFragment(before)?.state.source.trim().length === 1;
    if (isEmpty && isRemnant) saved.remove(this.#id);
    // If another tab has changed it, or this one has been emptied, they are two programs from here on.
    if (stored && (isEmpty || stored.fragment !== before)) {
      this.#id = saved.newId();
      this.#updateAddress();
    }
    if (!isEmpty && (stored ?? isEdit)) saved.write({ id: this.#id, time: Date.now(), fragment: this.#fragment });
  }

  #keepInTab(): void {
    this.#withStorage(() => {
      // If there is no room for the new one, the old one must not win over the address.
      sessionStorage.removeItem(TAB_PREFIX + this.#id);
      sessionStorage.setItem(TAB_PREFIX + this.#id, this.#fragment);
    });
  }

  #updateAddress(): void {
    clearTimeout(this.#timer);
    history.replaceState({ id: this.#id }, "", this.link ?? "#");
  }

  /** Storage may be full, or turned off. */
  #withStorage<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch {
      this.#onStorageFailure();
      return undefined;
    }
  }
}
