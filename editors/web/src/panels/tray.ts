// Rolls the program, and shows its dice.

import { byId, element } from "../dom.js";
import { Engine, problemOf } from "../engine/engine.js";
import type { Dice, Die, Roll, RolledLine } from "../engine/protocol.js";
import { problemElement } from "./problem.js";

const engine = new Engine();
const tray = byId("tray", HTMLElement);

/** Drops a roll in progress, and takes away the dice of an earlier program. */
export function clearTray(): void {
  engine.drop();
  tray.replaceChildren();
  tray.ariaBusy = "false";
}

export async function roll(setup: string): Promise<void> {
  engine.drop();
  tray.ariaBusy = "true";
  const [seed = 0n] = crypto.getRandomValues(new BigUint64Array(1));
  try {
    tray.replaceChildren(...rollElements(await engine.call("roll", setup, seed)));
  } catch (error) {
    tray.replaceChildren(problemElement(problemOf(error)));
  }
  tray.ariaBusy = "false";
  tray.parentElement?.scrollIntoView({ block: "nearest" });
}

function rollElements({ lines, linesLeftOut, capped, game }: Roll): HTMLElement[] {
  const note = (text: string) => element("p", { className: "faint" }, text);
  const elements = lines.map(lineElement);
  if (linesLeftOut > 0) elements.unshift(note(`The first ${linesLeftOut.toLocaleString("en")} lines are left out.`));
  if (capped) elements.push(note("A loop or a modifier stopped at the iteration cap."));
  if (game) {
    const trace = element("pre", { tabIndex: 0, role: "region", ariaLabel: "Turn by turn" }, game.trace);
    elements.push(element("div", { className: "game" }, note("All the dice of this game"), diceElement(game), trace));
  }
  return elements;
}

function lineElement(line: RolledLine): HTMLElement {
  const { name, isOutput, total, text } = line;
  const saysMore = !text.endsWith(`: ${total} = ${total}`);
  return element(
    "div",
    { className: isOutput ? "rolled output" : "rolled" },
    element("span", { className: "name" }, name !== null && (isOutput ? name : `@${name}`)),
    diceElement(line),
    element("strong", { className: "total" }, total),
    (saysMore || name === null) && element("code", { className: "text" }, text),
  );
}

function diceElement({ dice, diceLeftOut }: Dice): HTMLElement {
  const more =
    diceLeftOut > 0 && element("span", { className: "faint" }, `and ${diceLeftOut.toLocaleString("en")} more`);
  return element("div", { className: "dice" }, ...dice.map(dieElement), more);
}

function dieElement({ value, sides, flags }: Die): HTMLElement {
  const kind = sides === null ? "die" : `d${String(sides)}`;
  const title = [`${kind} showing ${value}`, ...flags].join(", ").replaceAll("_", " ");
  const className = ["die", kind, ...flags, ...(value.length > 2 ? ["long"] : [])].join(" ");
  return element("span", { className, role: "img", title, ariaLabel: title }, value);
}
