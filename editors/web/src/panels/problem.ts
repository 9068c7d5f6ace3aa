// Why a roll or the odds failed.

import { element, sentence } from "../dom.js";
import type { Problem } from "../engine/protocol.js";

export function problemElement({ message, hint, line, setting }: Problem): HTMLElement {
  const places = [line === null ? "" : `line ${String(line)}`, setting === null ? "" : `with ${setting}`];
  const place = places.filter((part) => part !== "").join(", ");
  return element(
    "div",
    { className: "problem", role: "alert" },
    element("p", {}, ...sentence(place === "" ? message : `${place}: ${message}`)),
    hint && element("p", { className: "faint" }, ...sentence(hint)),
  );
}
