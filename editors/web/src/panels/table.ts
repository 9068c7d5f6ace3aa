// A table from the engine.

import { element } from "../dom.js";
import type { Table } from "../engine/protocol.js";

export function tableElement({ title, notes, columns }: Table): HTMLElement {
  const headings = columns.map(({ heading, bars }) =>
    element("th", { scope: "col", className: classOf(bars) }, heading),
  );
  const rows = (columns[0]?.cells ?? []).map((_, row) => {
    const cells = columns.map(({ cells, bars }, column) => {
      const cell = column === 0 ? element("th", { scope: "row" }) : element("td", { className: classOf(bars) });
      cell.textContent = cells[row] ?? "";
      if (bars.length > 0) cell.style.setProperty("--bar", String(bars[row]));
      return cell;
    });
    return element("tr", {}, ...cells);
  });
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows),
  );
  return element(
    "section",
    { className: "table" },
    element("h3", {}, title),
    ...notes.map((note) => element("p", { className: "faint" }, note)),
    // It takes the focus, so that the keyboard can scroll it.
    element("div", { className: "scroller", tabIndex: 0, role: "region", ariaLabel: title }, table),
  );
}

function classOf(bars: number[]): string {
  return bars.length > 0 ? "bar" : "";
}
