// The odds: how they were found, the ways to show them, and the exports.

import { byId, capitalised, element, prose } from "../dom.js";
import { type Engine, problemOf } from "../engine/engine.js";
import { OddsFinder, type Progress } from "../engine/odds-finder.js";
import type { Display, Problem, Shown } from "../engine/protocol.js";
import type { State } from "../state.js";
import { chartElement } from "./chart.js";
import { problemElement } from "./problem.js";
import { tableElements } from "./table.js";

const STATUSES: Record<Progress["stage"], string> = {
  working: "Working",
  refused: "Paused",
  failed: "Failed",
  exact: "Exact",
  sharpening: "Simulating",
  simulated: "Simulated",
};

const EXPORTS = { csv: "text/csv", svg: "image/svg+xml" };
const RESIZE_DELAY_MILLISECONDS = 60;

/** How the odds are shown. */
export type Choices = Pick<State, "view" | "layout" | "hidden">;

export class OddsPanel {
  readonly #card = byId("odds", HTMLElement);
  readonly #controls = byId("odds-controls", HTMLFormElement);
  readonly #outputs = byId("outputs", HTMLFieldSetElement);
  readonly #exports = byId("exports", HTMLFieldSetElement);
  readonly #status = byId("status", HTMLElement);
  readonly #notes = byId("notes", HTMLElement);
  readonly #message = byId("odds-message", HTMLElement);
  readonly #results = byId("results", HTMLElement);
  readonly #finder = new OddsFinder(this.#onProgress.bind(this));
  #choices: Choices = { view: "exactly", layout: "charts", hidden: [] };
  #progress: Progress = { stage: "working" };
  #drawnWidth = 0;

  constructor(choose: (choices: Choices) => void) {
    this.#controls.onchange = () => {
      choose(this.#readControls());
    };
    for (const format of ["csv", "svg"] as const) {
      byId(`export-${format}`, HTMLButtonElement).onclick = () => void this.#export(format);
    }
    let timer: number | undefined;
    new ResizeObserver(() => {
      clearTimeout(timer);
      const isResized = this.#results.clientWidth !== this.#drawnWidth;
      if (isResized) timer = setTimeout(() => void this.#draw(), RESIZE_DELAY_MILLISECONDS);
    }).observe(this.#results);
  }

  /** Takes away the results of another program. Those of an earlier edit stay until there are new ones. */
  clear(): void {
    for (const part of [this.#results, this.#notes, this.#outputs]) part.replaceChildren();
  }

  find(setup: string): void {
    this.#finder.start(setup);
  }

  showAs({ view, layout, hidden }: Choices): void {
    this.#choices = { view, layout, hidden };
    for (const key of ["view", "layout"] as const) {
      (this.#controls.elements.namedItem(key) as RadioNodeList).value = this.#choices[key];
    }
    void this.#draw();
  }

  #readControls(): Choices {
    const { view, layout } = Object.fromEntries(new FormData(this.#controls));
    // After a failure there are no boxes, and what was hidden stays so.
    const boxes = this.#boxes();
    const hidden =
      boxes.length > 0 ? boxes.filter((box) => !box.checked).map((box) => box.value) : this.#choices.hidden;
    return { view, layout, hidden } as Choices;
  }

  #boxes(): HTMLInputElement[] {
    return [...this.#outputs.querySelectorAll("input")];
  }

  /** The one that holds results of the latest program, if there are any. */
  get #engine(): Engine | undefined {
    return "engine" in this.#progress ? this.#progress.engine : undefined;
  }

  get #display(): Display {
    return { ...this.#choices, width: this.#results.clientWidth };
  }

  #onProgress(progress: Progress): void {
    this.#progress = progress;
    // With results, the status waits for their drawing, so that it never vouches for an older one.
    if ("engine" in progress) void this.#draw();
    else this.#showStage(progress.stage);
    if ("problem" in progress) this.#showProblem(progress.problem);
  }

  #showStage(stage: Progress["stage"]): void {
    this.#card.dataset["stage"] = stage;
    if (this.#status.textContent !== STATUSES[stage]) this.#status.textContent = STATUSES[stage];
    this.#exports.disabled = this.#engine === undefined;
  }

  #showProblem(problem: Problem): void {
    // The editor explains mistakes in the source, and they come and go with every key.
    const isInSource = this.#progress.stage === "refused" && problem.code !== "limit";
    this.#message.replaceChildren(isInSource ? "" : problemElement(problem));
    const awaited = problem.code === "nothing-to-roll" ? "an output, such as 2d6" : "no errors";
    if (isInSource) this.#notes.textContent = `The odds will follow once the program has ${awaited}.`;
    else this.clear();
  }

  async #draw(): Promise<void> {
    const [progress, display] = [this.#progress, this.#display];
    if (!("engine" in progress)) return;
    this.#drawnWidth = display.width;
    try {
      this.#show(await progress.engine.call("show", display));
      this.#showStage(progress.stage);
    } catch (error) {
      this.#showStage("failed");
      this.#showProblem(problemOf(error));
    }
  }

  #show({ outputs, notes, picture, tables = [] }: Shown): void {
    this.#showOutputs(outputs);
    this.#message.replaceChildren();
    this.#notes.replaceChildren(...prose(notes.map(capitalised).join(". ")));
    if (outputs.length > 1 && outputs.every((title) => this.#choices.hidden.includes(title))) {
      this.#results.replaceChildren(element("p", { className: "empty" }, "Choose an output to see its odds."));
    } else {
      this.#results.replaceChildren(...(picture ? [chartElement(picture)] : tableElements(tables)));
    }
  }

  /** The boxes are kept while the outputs stay the same, so that none loses the focus. */
  #showOutputs(titles: string[]): void {
    const offered = titles.length > 1 ? titles : [];
    if (String(this.#boxes().map((box) => box.value)) !== String(offered)) {
      const chip = (value: string) =>
        element(
          "label",
          { className: "chip", title: value },
          element("input", { type: "checkbox", value }),
          element("span", {}, value),
        );
      this.#outputs.replaceChildren(...offered.map(chip));
    }
    for (const box of this.#boxes()) box.checked = !this.#choices.hidden.includes(box.value);
  }

  async #export(format: keyof typeof EXPORTS): Promise<void> {
    try {
      const bytes = await this.#engine?.call(format, this.#display);
      if (!bytes) return;
      const href = URL.createObjectURL(new Blob([new Uint8Array(bytes)], { type: EXPORTS[format] }));
      element("a", { href, download: `odds.${format}` }).click();
      URL.revokeObjectURL(href);
    } catch (error) {
      this.#message.replaceChildren(problemElement(problemOf(error)));
    }
  }
}
