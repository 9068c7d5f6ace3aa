// Builds the package into `dist`: one file that holds the module, and the types.

import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";

import * as zstd from "@bokuweb/zstd-wasm";
import { buildSync } from "esbuild";

import { notices, packagesOf } from "./notices.js";
import { buildModule } from "./wasm.js";

const HIGHEST_LEVEL = 22;

const crates = buildModule("dicevm-js", ["--experimental-reset-state-function"]);

// Base64 hides a module's patterns from a server's compression, so it is compressed before it is bundled.
await zstd.init();
writeFileSync("build/module.zst", zstd.compress(readFileSync("build/dicevm_js_bg.wasm"), HIGHEST_LEVEL));

rmSync("dist", { recursive: true, force: true });
const { metafile } = buildSync({
  entryPoints: ["typescript/index.ts"],
  outfile: "dist/index.js",
  bundle: true,
  format: "esm",
  target: "es2022",
  loader: { ".zst": "binary" },
  metafile: true,
});
writeFileSync("dist/ThirdPartyNotices.txt", notices([...crates, ...packagesOf(Object.keys(metafile.inputs))]));
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "typescript"], { stdio: "inherit" });
