// A row of controls for each input: a value with steppers, or a range to sweep.

import { button, byId, element } from "../dom.js";
import type { Input } from "../engine/protocol.js";
import { type ChosenInputs, isValid, type Sweep } from "../state.js";

/** A new sweep reaches this many steps to each side of the value. */
const SWEEP_REACH = 5;

/** Undefined gives the input back the value that it has in the source. */
type Choose = (chosen: number | Sweep | undefined) => void;

export class InputsPanel {
  readonly #card = byId("inputs", HTMLElement);
  readonly #list = byId("input-rows", HTMLElement);
  readonly #choose: (name: string, ...chosen: Parameters<Choose>) => void;
  #rows = new Map<string, Row>();

  constructor(choose: (name: string, ...chosen: Parameters<Choose>) => void) {
    this.#choose = choose;
  }

  /** Forgets what has been typed into the controls. */
  clear(): void {
    this.show([], new Map());
  }

  /** Rows that stay are kept as they are, so that none loses the focus. */
  show(inputs: Input[], chosen: ChosenInputs): void {
    const rows = inputs.map(({ name, default: own }): [string, Row] => {
      const row = this.#rows.get(name) ?? new Row(name, this.#choose.bind(this, name));
      row.show(chosen.get(name), own);
      return [name, row];
    });
    const elements = rows.map(([, row]) => row.element);
    const { children } = this.#list;
    if (elements.length !== children.length || elements.some((row, index) => row !== children[index])) {
      this.#list.replaceChildren(...elements);
    }
    this.#rows = new Map(rows);
    this.#card.hidden = rows.length === 0;
  }
}

class Row {
  readonly element: HTMLElement;
  readonly #choose: Choose;
  readonly #value: HTMLInputElement;
  readonly #range: Record<keyof Sweep, HTMLInputElement>;
  readonly #sweepBox: HTMLInputElement;
  readonly #reset: HTMLButtonElement;
  #default: string | null = null;
  readonly #mistake = element("p", { className: "mistake", role: "alert" });

  constructor(name: string, choose: Choose) {
    const field = (ariaLabel: string) =>
      element("input", { type: "number", ariaLabel, oninput: this.#chooseFromFields.bind(this) });
    const stepper = (sign: string, ariaLabel: string, step: number) =>
      Object.assign(button("step", this.#step.bind(this, step), sign), { ariaLabel });
    this.#choose = choose;
    this.#value = Object.assign(field(name), { placeholder: "unset" });
    this.#range = { from: field(`${name} from`), to: field(`${name} to`), step: field(`${name} step`) };
    this.#sweepBox = element("input", {
      type: "checkbox",
      ariaLabel: `Sweep ${name}`,
      onchange: this.#toggleSweep.bind(this),
    });
    this.#reset = Object.assign(button("quiet reset", this.#resetToDefault.bind(this), "Reset"), {
      ariaLabel: `Reset ${name}`,
    });
    const { from, to, step } = this.#range;
    this.element = element(
      "div",
      { className: "input-row", role: "group", ariaLabel: `Input ${name}` },
      element("code", { className: "colour-name", title: name }, `@${name}`),
      element(
        "div",
        { className: "stepper" },
        stepper("−", `Lower ${name}`, -1),
        this.#value,
        stepper("+", `Raise ${name}`, 1),
      ),
      element("div", { className: "range" }, from, "to", to, "by", step),
      element("label", { className: "chip" }, this.#sweepBox, "Sweep"),
      this.#reset,
      this.#mistake,
    );
  }

  show(chosen: number | Sweep | undefined, ownDefault: string | null): void {
    this.#default = ownDefault;
    this.#reset.disabled = chosen === undefined;
    // What is being typed may not be a valid choice yet.
    if (this.element.querySelector("input[type=number]:focus")) return;
    this.#mistake.textContent = "";
    this.#sweepBox.checked = typeof chosen === "object";
    if (typeof chosen === "object") this.#setRange(chosen);
    this.#value.value = typeof chosen === "number" ? String(chosen) : (ownDefault ?? String(chosen?.from ?? ""));
  }

  #setRange(sweep: Sweep): void {
    for (const key of ["from", "to", "step"] as const) this.#range[key].valueAsNumber = sweep[key];
  }

  #step(step: number): void {
    this.#value.valueAsNumber = (this.#value.valueAsNumber || 0) + step;
    this.#chooseFromFields();
  }

  #toggleSweep(): void {
    const middle = (this.#value.valueAsNumber ||= 0);
    // A large value takes longer steps, so that the sweep reaches about a fifth of it to each side.
    const step = Math.max(1, Math.round(Math.abs(middle) / 25));
    // A number of dice or of sides must not be swept to zero or below.
    const lowest = middle < 0 ? -Infinity : Math.min(middle, 1);
    this.#setRange({ from: Math.max(lowest, middle - SWEEP_REACH * step), to: middle + SWEEP_REACH * step, step });
    this.#chooseFromFields();
  }

  #resetToDefault(): void {
    // The button is about to be disabled, and would take the focus with it.
    this.#sweepBox.focus();
    this.#choose(undefined);
  }

  #chooseFromFields(): void {
    const { from, to, step } = this.#range;
    const sweep = { from: from.valueAsNumber, to: to.valueAsNumber, step: step.valueAsNumber };
    const chosen = this.#sweepBox.checked ? sweep : this.#value.valueAsNumber;
    const wanted = this.#sweepBox.checked ? "whole numbers, from low to high, by at least 1" : "a whole number";
    this.#mistake.textContent = isValid(chosen) ? "" : `Give ${wanted}.`;
    const isDefault = typeof chosen === "number" && String(chosen) === this.#default;
    if (isValid(chosen)) this.#choose(isDefault ? undefined : chosen);
  }
}
