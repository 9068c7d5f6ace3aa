// What the tests share: the project's cases and examples, and its command. The playground's tests use this too.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** `DICE` is the path of the command, if it has been built already. */
const [COMMAND, ...FIRST_ARGUMENTS] = process.env["DICE"] ? [process.env["DICE"]] : ["cargo", "run", "--quiet", "--"];

export const EXAMPLES = readdirSync(join(ROOT, "examples"))
  .filter((file) => file.endsWith(".dice"))
  .map((file) => ({ file, source: read(`examples/${file}`) }));

export function read(path: string): string {
  return readFileSync(join(ROOT, path), "utf8");
}

export function jsonLines(text: string): unknown[] {
  return text.split("\n").flatMap((line) => (line === "" ? [] : [JSON.parse(line) as unknown]));
}

export function runDice(...args: string[]): { status: number | null; stdout: string; stderr: string } {
  return spawnSync(COMMAND, [...FIRST_ARGUMENTS, ...args], { cwd: ROOT, encoding: "utf8", maxBuffer: 1 << 28 });
}

/** What the command prints. */
export function dice(...args: string[]): string {
  const { status, stdout, stderr } = runDice(...args);
  assert.equal(status, 0, stderr);
  return stdout;
}
