// The tables from the engine.

import { button, element } from "../dom.js";
import type { Table } from "../engine/protocol.js";

/** Laying out more than this at once would stall the page. The other rows come when they are asked for. */
const MAX_CELLS_AT_ONCE = 4000;

export function tableElements(tables: Table[]): HTMLElement[] {
  return tables.map((table) => tableElement(table, MAX_CELLS_AT_ONCE / tables.length));
}

function tableElement({ title, notes, columns }: Table, firstCells: number): HTMLElement {
  const headings = columns.map(({ heading, bars }) =>
    element("th", { scope: "col", className: classOf(bars) }, heading),
  );
  const body = element("tbody");
  const more = button("more", addRows.bind(null, MAX_CELLS_AT_ONCE), "Show more rows");

  function addRows(cells: number): void {
    const allRows = columns[0]?.cells.length ?? 0;
    const end = Math.min(allRows, body.childElementCount + Math.ceil(cells / columns.length));
    for (let row = body.childElementCount; row < end; row++) body.append(rowElement(columns, row));
    more.hidden = end === allRows;
  }

  addRows(firstCells);
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body);
  return element(
    "section",
    { className: "table" },
    element("h3", {}, title),
    ...notes.map((note) => element("p", { className: "faint" }, note)),
    // It takes the focus, so that the keyboard can scroll it.
    element("div", { className: "scroller", tabIndex: 0, role: "region", ariaLabel: title }, table),
    more,
  );
}

function rowElement(columns: Table["columns"], row: number): HTMLElement {
  const cells = columns.map(({ cells, bars }, column) => {
    const cell = column === 0 ? element("th", { scope: "row" }) : element("td", { className: classOf(bars) });
    cell.textContent = cells[row] ?? "";
    if (bars.length > 0) cell.style.setProperty("--bar", String(bars[row]));
    return cell;
  });
  return element("tr", {}, ...cells);
}

function classOf(bars: number[]): string {
  return bars.length > 0 ? "bar" : "";
}
