// The content of a hover, or of a completion's docs.

import { element, prose } from "../dom.js";
import type { Block } from "../engine/protocol.js";

export function blocksElement(blocks: Block[]): HTMLElement {
  return element("div", { className: "blocks" }, ...blocks.map(blockElement));
}

function blockElement({ kind, text }: Block): HTMLElement {
  switch (kind) {
    case "words":
      return element("p", {}, text);
    case "docs":
      return element("p", {}, ...prose(text));
    case "notation":
    case "figure":
      return element("pre", { className: kind }, text);
  }
}
