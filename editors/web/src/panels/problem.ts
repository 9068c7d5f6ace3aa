// Why a roll or the odds failed.

import { capitalised, element, prose } from "../dom.js";
import type { Problem } from "../engine/protocol.js";

export function problemElement({ message, hint, line, setting }: Problem): HTMLElement {
  const places = [line === null ? "" : `line ${String(line)}`, setting === null ? "" : `with ${setting}`];
  const place = places.filter((part) => part !== "").join(", ");
  return element(
    "div",
    { className: "problem", role: "alert" },
    element("p", {}, ...prose(capitalised(place === "" ? message : `${place}: ${message}`))),
    hint && element("p", { className: "faint" }, ...prose(capitalised(hint))),
  );
}
