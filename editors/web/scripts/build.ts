// Builds the page into `dist`. All that it needs is in one script, so it can start a worker with no
// network, and opens from a plain folder too.

import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { type BuildOptions, buildSync } from "esbuild";

import { notices, packagesOf } from "../../../bindings/js/scripts/notices.js";
import { buildModule } from "../../../bindings/js/scripts/wasm.js";
import { examples } from "./gallery.js";

const BUNDLE = { bundle: true, minify: true, target: "es2022", metafile: true } satisfies BuildOptions;

const crates = buildModule("dicevm-web");
const module = readFileSync("build/dicevm_web_bg.wasm");
writeFileSync("build/module.gz", gzipSync(module, { level: 9 }));

const engine = await import("../build/dicevm_web.js");
engine.initSync({ module });
const worker = buildSync({ ...BUNDLE, entryPoints: ["workers/engine.ts"], write: false });

rmSync("dist", { recursive: true, force: true });
cpSync("static", "dist", { recursive: true });
const { metafile } = buildSync({
  ...BUNDLE,
  entryPoints: { main: "src/main.ts", style: "styles/index.css", offline: "workers/offline.ts" },
  outdir: "dist",
  loader: { ".gz": "base64" },
  define: {
    WORKER_SOURCE: JSON.stringify(worker.outputFiles[0]?.text),
    CATALOG: engine.catalog(),
    EXAMPLES: JSON.stringify(examples()),
  },
});
writeFileSync("dist/ThirdPartyNotices.txt", notices([...crates, ...packagesOf(Object.keys(metafile.inputs))]));
