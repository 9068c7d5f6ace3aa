// Gathers the licences that have to go with a bundle. The editors' builds use this too.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const RULE = `\n\n${"-".repeat(80)}\n\n`;

/** Someone else's npm package or crate. */
export interface Bundled {
  name: string;
  version: string;
  /** An SPDX expression. */
  license: string;
  folder: string;
}

/** The npm packages that some files belong to. */
export function packagesOf(files: string[]): Bundled[] {
  const folders = files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  return [...new Set(folders)].sort().map((folder) => {
    const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Omit<Bundled, "folder">;
    return { ...manifest, folder };
  });
}

/** Each licence text once, under the names of all that it covers. */
export function notices(bundled: Bundled[]): string {
  const namesByText = new Map<string, string[]>();
  for (const { name, version, license, folder } of bundled) {
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|thirdpartynotices)/i.test(file));
    const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
    for (const text of texts.length > 0 ? texts : [`Licensed under ${license}.`]) {
      namesByText.set(text, [...(namesByText.get(text) ?? []), `${name} ${version}`]);
    }
  }
  const sections = [...namesByText].map(([text, names]) => `${names.join("\n")}\n\n${text}`);
  return ["This bundles other people's packages, under these licences.", ...sections].join(RULE) + "\n";
}
