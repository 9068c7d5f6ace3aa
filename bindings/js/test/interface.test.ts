// What is particular to JavaScript: its numbers, its strings and its objects.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import * as dicevm from "dicevm";
import { compile, load, roll } from "dicevm";

import { read } from "./common.js";
import { codeOf, thrownBy } from "./thrown.js";

test("the package exports no more than it promises, and has the crate's version", () => {
  assert.deepEqual(Object.keys(dicevm), ["DiceError", "compile", "load", "roll"]);
  const { version } = JSON.parse(read("bindings/js/package.json")) as { version: string };
  assert.equal(compile("d6").simulate(1).release, version);
});

test("the type of dialects names them all", () => {
  const named = /type Dialect = (.*);/.exec(read("bindings/js/typescript/options.ts"))?.[1]?.match(/\w+/g) ?? [];
  const { message } = thrownBy(() => compile("d6", { dialect: "other" as never })).diagnostics[0];
  assert.ok(
    message
      .replace(/ (and|or) /, ", ")
      .replaceAll("`", "")
      .endsWith(` ${named.join(", ")}`),
    message,
  );
});

test("unseeded rolls differ, in one process and between two, and their seeds repeat them", () => {
  const rolls = Array.from({ length: 1000 }, () => roll("10d100"));
  assert.equal(new Set(rolls.map(({ seed }) => seed)).size, rolls.length);
  assert.deepEqual(roll("10d100", { seed: rolls[0]?.seed as number }), rolls[0]);
  const script = "import { roll } from 'dicevm'; console.log(roll('d6').seed)";
  const firstSeed = () => execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" });
  assert.notEqual(firstSeed(), firstSeed());
});

test("a total has its own type, by every way to roll", () => {
  const totals = {
    d1: 1,
    "d1/4": 0.25,
    "d1 > 0": true,
    '"é😀"': "é😀",
    "2#d1": [1, 1],
    "d1 - 2^53": 1 - 2 ** 53,
    "d1 + 2^62": 2n ** 62n + 1n,
  };
  for (const [source, total] of Object.entries(totals)) {
    const [program, roller] = [compile(source), compile(source).roller()];
    const replayed = program.replay(program.roll().faces);
    const all = [roller.total(), roller.totals()[0], roller.roll().outputs[0].total, replayed.outputs[0].total];
    assert.deepEqual(all, Array(4).fill(total), source);
  }
});

test("an integer past 2^53 is never rounded", () => {
  const [big, seed] = [2n ** 53n + 1n, 2n ** 64n - 1n];
  const program = compile(`d{${String(big)}} + @x`, { inputs: { x: -big } });
  const rolled = program.roll({ seed, inputs: { x: 0 } });
  assert.deepEqual([rolled.seed, rolled.faces, rolled.outputs[0].terms[0]?.dice[0]?.value], [seed, [big], big]);
  assert.deepEqual(program.inputs, { x: -big });
  assert.deepEqual(program.odds({ inputs: { x: 0 } }).outputs[0].pmf, [[big, 1]]);
  assert.equal(program.simulate(1, { seed }).seed, seed);
  assert.equal(
    codeOf(() => program.sample(1, { inputs: { x: 0 } })),
    "limit",
  );
  // A text that looks like the mark of such an integer stays a text.
  assert.equal(compile('d6 [{"":"1"}]').replay([1]).outputs[0].terms[0]?.description, '{"":"1"}');
});

test("a roll is a plain object, whatever is done to it before its dice are read", () => {
  const fresh = () => roll("let @a = 2d6; var @b = d4; @a + @b + d8", { seed: 7 });
  const expected = JSON.parse(JSON.stringify(fresh())) as dicevm.Roll;
  assert.deepEqual(structuredClone(fresh()), expected);
  assert.deepEqual({ ...fresh().outputs[0] }, expected.outputs[0]);
  assert.deepEqual(Object.freeze(fresh().outputs[0]).terms, expected.outputs[0].terms);
  assert.deepEqual(new Proxy(fresh().outputs[0], {}).tree, expected.outputs[0].tree);
  const changed = fresh();
  changed.faces.length = 0;
  changed.outputs[0].terms = [];
  assert.deepEqual([changed.outputs[0].terms, changed.vars], [[], expected.vars]);
});

test("inputs hold for one call, and may have any name", () => {
  const program = compile("input @__proto__ = 1; input @on = 0; d1 + @__proto__ + @on");
  assert.equal(program.roller({ inputs: { "@__proto__": 10, on: true } }).total(), 12);
  assert.equal(program.roll().outputs[0].total, 2);
  assert.deepEqual(Object.entries(program.inputs), [
    ["__proto__", 1],
    ["on", 0],
  ]);
  assert.deepEqual(
    [3, 4].map((str) => roll("@{str}", { dialect: "roll20", inputs: { str } }).outputs[0].total),
    [3, 4],
  );
});

test("options reach the compiler", () => {
  assert.deepEqual(
    roll("a: d1; b: 2", { only: ["b"] }).outputs.map(({ name }) => name),
    ["b"],
  );
  assert.equal(compile("d6r", { maxReroll: 1 }).replay([1, 1]).outputs[0].total, 1);
  assert.equal(compile("2d6kh1!", { order: "written" }).replay([6, 6, 1]).faces.length, 3);
  assert.equal(compile("d6!", { limits: { iterations: 1 } }).replay([6, 6]).capped, true);
});

test("bytes load from any realm, and what Vue would wrap is frozen", () => {
  const program = compile("d1 + 1", { limits: { steps: undefined } });
  const foreign = runInNewContext("new Uint8Array(bytes)", { bytes: program.toBytes() }) as Uint8Array<ArrayBuffer>;
  assert.deepEqual(
    [foreign, foreign.buffer].map((bytes) => load(bytes).roller().total()),
    [2, 2],
  );
  assert.ok(Object.isFrozen(program) && Object.isFrozen(program.roller()));
});

test("the examples in the manual give what they say", () => {
  const pages = ["README.md", "docs/javascript.md", "bindings/js/README.md"];
  const blocks = pages.flatMap((page) => [...read(page).matchAll(/^```js\n(.*?)^```/gms)].map(([, code = ""]) => code));
  assert.ok(blocks.length >= pages.length);
  for (const block of blocks) {
    const checked = block.replace(/^(\S.*); +\/\/ => (.*)$/gm, "assert.deepEqual($1, $2);");
    const imports = block.includes("import ") ? "" : 'import { compile, DiceError, roll } from "dicevm";';
    const script = `import assert from "node:assert/strict"; ${imports} ${checked}`;
    assert.ok(checked !== block, block);
    execFileSync(process.execPath, ["--input-type=module", "-e", script]);
  }
});
