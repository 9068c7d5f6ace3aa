// The examples of the repository, as the page's gallery.

import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

import type { Example } from "../src/built-in.js";

const FOLDER = "../../examples";

/** An example's first line is a comment that says what it is. */
export function examples(): Example[] {
  const files = readdirSync(FOLDER).filter((file) => file.endsWith(".dice"));
  return files.sort().map((file) => {
    const source = readFileSync(join(FOLDER, file), "utf8").replaceAll("\r\n", "\n");
    const summary = /^\/\/ (.*)/.exec(source)?.[1];
    if (summary === undefined) throw new Error(`${file} does not start with a comment`);
    return { name: basename(file, ".dice").replaceAll("-", " "), summary, source };
  });
}
