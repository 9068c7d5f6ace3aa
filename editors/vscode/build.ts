// Bundles the extension, and gathers the licences that have to go with the bundle.

import { readFileSync, writeFileSync } from "node:fs";

import { buildSync } from "esbuild";

import { notices, packagesOf, RULE } from "../../bindings/js/scripts/notices.js";

const { metafile } = buildSync({
  entryPoints: ["src/extension.ts"],
  outfile: "out/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});

writeFileSync("ThirdPartyNotices.txt", notices(packagesOf(Object.keys(metafile.inputs))));

const own = ["MIT", "APACHE"].map((name) => readFileSync(`../../LICENSE-${name}`, "utf8").trimEnd());
writeFileSync("LICENSE.txt", ["Use this extension under either licence, at your option.", ...own].join(RULE) + "\n");
