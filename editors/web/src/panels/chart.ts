// A picture from the engine, with the figures under the pointer.

import { element } from "../dom.js";
import type { Picture, Readout } from "../engine/protocol.js";

/** Between a place and its readout, in pixels. */
const GAP = 14;

export function chartElement({ svg, panels }: Picture): HTMLElement {
  // The library has escaped every text. Were one to slip through, the page's policy would let no script run.
  const picture = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  const [marker, box] = [element("div", { className: "marker" }), element("div", { className: "readout" })];
  const chart = element("div", { className: "chart" }, picture, marker, box);

  function point(readout: Readout | undefined): void {
    marker.hidden = box.hidden = readout === undefined;
    if (!readout) return;
    const rows = readout.figures.map(([label, figure]) =>
      element("div", {}, element("span", {}, label), element("b", {}, figure)),
    );
    box.replaceChildren(element("strong", {}, readout.heading), ...rows);
    const beside = readout.x < chart.clientWidth / 2 ? readout.x + GAP : readout.x - GAP - box.offsetWidth;
    place(marker, readout.x, readout.y);
    place(
      box,
      Math.max(0, Math.min(beside, chart.clientWidth - box.offsetWidth)),
      Math.max(0, readout.y - box.offsetHeight),
    );
  }

  chart.onpointermove = chart.onpointerdown = ({ clientX, clientY }) => {
    const { left, top } = chart.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top];
    point(nearest(panels.find((panel) => panel.top <= y && y < panel.bottom)?.readouts ?? [], x, y));
  };
  chart.onpointerleave = ({ pointerType }) => {
    // A finger leaves as soon as it is lifted, which is just when the readout can be seen.
    if (pointerType !== "touch") point(undefined);
  };
  point(undefined);
  return chart;
}

/** The nearest across, and in a heat map's column the nearest up or down. */
function nearest(readouts: Readout[], x: number, y: number): Readout | undefined {
  const byDistance = (a: Readout, b: Readout) =>
    Math.abs(a.x - x) - Math.abs(b.x - x) || Math.abs(a.y - y) - Math.abs(b.y - y);
  return readouts.toSorted(byDistance)[0];
}

function place({ style }: HTMLElement, x: number, y: number): void {
  style.left = `${String(x)}px`;
  style.top = `${String(y)}px`;
}
