// The package gives what the command prints.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { compile, load } from "dicevm";

import { dice, EXAMPLES, jsonLines, ROOT, runDice } from "./common.js";
import { codeOf, thrownBy } from "./thrown.js";

/** In WebAssembly a size has 32 bits. Each of these has a number that would be small if it were cut to that. */
const PAST_32_BITS = [
  "4d6kh4294967297",
  "4d6dl4294967297",
  "dialect avrae; 4d6roh4294967297",
  "dialect avrae; 4d6kh4294967297kl1",
  "nth(3d6, 4294967297); highest(4d6, 4294967297)",
  "table(d2 * 4294967296 - 4294967295, 1: 5, 2: 6, else: 7)",
  "d4294967295 > 2147483648; d{1, 4294967297}",
  "deal(2, d4294967295) > 4294967295",
];

const SOURCES = [...EXAMPLES.map(({ source }) => source), "2d6/4; 3#d4; 4dF; {d6, d8 [fire]}kh1", ...PAST_32_BITS];

const folder = mkdtempSync(join(tmpdir(), "dicevm-"));
after(() => {
  rmSync(folder, { recursive: true });
});

function printed(...args: string[]): unknown[] {
  const source = args.pop() ?? "";
  return jsonLines(dice(...args, "--format=json", "--", source));
}

test("a seed rolls the same", () => {
  for (const source of SOURCES) {
    const [program, expected] = [compile(source), printed("roll", "--seed=7", "-n3", source)];
    const roller = program.roller({ seed: 7 });
    assert.deepEqual([roller.roll(), roller.roll(), roller.roll()], expected);
    assert.equal(JSON.stringify(program.roll({ seed: 7 })), JSON.stringify(expected[0]));
  }
});

test("a seed simulates the same", () => {
  for (const source of SOURCES) {
    assert.deepEqual([compile(source).simulate(40_000, { seed: 7 })], printed("sim", "--seed=7", "-n40000", source));
  }
});

test("samples are the same", () => {
  const file = join(folder, "samples.csv");
  const source = "let @a = d20; given @a > 5; hit: @a > 10; share: @a / 8; @a * 2";
  dice("sim", "--seed=7", "-n40000", "--samples", file, source);
  const [titles = [], ...rows] = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  for (const [column, output] of ["hit", "share", "@a * 2"].entries()) {
    assert.ok(titles[column]?.endsWith(output));
    const expected = Float64Array.from(rows, (row) => Number(row[column]));
    assert.deepEqual(compile(source).sample(rows.length, { seed: 7, output }), expected);
  }
});

test("exact odds are the same", () => {
  for (const source of ["4d6kh3; d20 > 5; d4/3", 'table(d6, 1: "a", else: "b")', ...PAST_32_BITS.slice(0, 2)]) {
    const pmfs = ({ outputs }: { outputs: { pmf: unknown }[] }) => outputs.map(({ pmf }) => pmf);
    const [expected] = printed("odds", "--exact", source) as [ReturnType<ReturnType<typeof compile>["odds"]>];
    const odds = compile(source).odds({ exact: true });
    assert.deepEqual([Object.keys(odds), pmfs(odds)], [Object.keys(expected), pmfs(expected)]);
  }
});

test("odds whose cost passes 32 bits are still refused", () => {
  for (const source of ["d65536 * d65536", "deal(65536, d{0:70000, 1:70000})", "65537d65536kh65536", "d4294967295"]) {
    assert.equal(
      codeOf(() => compile(source).odds()),
      "too-costly",
      source,
    );
  }
});

test("diagnostics are the same", () => {
  const { stderr } = runDice("--format=json", "4d6 kh3; flor(d6)");
  assert.deepEqual(thrownBy(() => compile("4d6 kh3; flor(d6)")).diagnostics, jsonLines(stderr));
});

test("compiled files are the same, and those of every release load", () => {
  const file = join(folder, "attack.dicec");
  dice("compile", "input @ac = 15; d20 >= @ac", "--set", "ac=3", "-o", file);
  const bytes = compile("input @ac = 15; d20 >= @ac", { inputs: { ac: 3 } }).toBytes();
  assert.deepEqual(bytes, new Uint8Array(readFileSync(file)));
  for (const fixture of ["v1", "v2"].map((name) => join(ROOT, `vm/tests/fixtures/${name}.dicec`))) {
    const expected = jsonLines(dice("-f", fixture, "--seed=7", "--format=json"));
    assert.deepEqual([load(readFileSync(fixture)).roll({ seed: 7 })], expected);
  }
});
