// Why a roll or the odds failed.

import { capitalised, element, prose } from "../dom.js";
import type { Problem } from "../engine/protocol.js";

export function problemElement({ message, hint, line }: Problem): HTMLElement {
  const place = line === null ? "" : `Line ${String(line)}: `;
  return element(
    "div",
    { className: "problem", role: "alert" },
    element("p", {}, ...prose(capitalised(place + message))),
    hint && element("p", { className: "faint" }, ...prose(capitalised(hint))),
  );
}
