// Starts the WebAssembly module. Its bytes are part of the bundle, so no host has to find a file.

import { decompress } from "fzstd";

import { __wbg_reset_state, initSync, linearMemory } from "../build/dicevm_js.js";
import compressed from "../build/module.zst";

export * from "../build/dicevm_js.js";

let { memory } = initSync({ module: decompress(compressed) });

/** A copy of some of the module's memory. This runs none of its code. */
export function readMemory(address: number, length: number): Uint8Array {
  return new Uint8Array(memory.buffer, address, length).slice();
}

/** Every object of the module is lost. */
export function restart(): void {
  __wbg_reset_state();
  memory = linearMemory();
}
