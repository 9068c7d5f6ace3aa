// Bundles the extension, and gathers the licences that have to go with the bundle.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { buildSync } from "esbuild";

const RULE = `\n\n${"-".repeat(80)}\n\n`;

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

/** The name, the version and the licence of the package in a folder. */
function notice(folder: string): string {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as {
    name: string;
    version: string;
  };
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|thirdpartynotices)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, and has no licence file`);
  return [`${name} ${version}`, ...files.map((file) => readFileSync(join(folder, file), "utf8").trim())].join("\n\n");
}

const packages = Object.keys(metafile.inputs).flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
const notices = [...new Set(packages)].sort().map(notice);
writeFileSync("ThirdPartyNotices.txt", ["This extension bundles these packages.", ...notices].join(RULE) + "\n");

const own = ["MIT", "APACHE"].map((name) => readFileSync(`../../LICENSE-${name}`, "utf8").trimEnd());
writeFileSync("LICENSE.txt", ["Use this extension under either licence, at your option.", ...own].join(RULE) + "\n");
