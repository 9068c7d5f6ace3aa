// Bad rolls, bad arguments and passed limits.

import assert from "node:assert/strict";
import { test } from "node:test";

import { compile, DiceError, load, roll } from "dicevm";

import { codeOf, thrownBy } from "./thrown.js";

test("places are in UTF-16 units", () => {
  const source = 'd6\r\n"😀😀"; 4d6 kh3';
  const [{ line, column, end_column, fixes }] = thrownBy(() => compile(source)).diagnostics;
  const text = source.split("\n")[line - 1] ?? "";
  assert.equal(text.slice(column - 1, end_column - 1), "kh");
  assert.deepEqual(
    fixes[0]?.edits.map((edit) => text.slice(edit.column - 1, edit.end_column - 1)),
    [" "],
  );
});

test("the module goes on working after any error", () => {
  const failing: [string, string][] = [
    ["1/(d1-1)", "division-by-zero"],
    ["1000001d6", "limit"],
    ["4294967297d6", "limit"],
    ["1000000d1!", "limit"],
    ["(".repeat(100_000), "limit"],
    ["d6 ".padEnd(5 << 20), "limit"],
    ["given d1 > 1; d6", "never-given"],
  ];
  for (const [source, code] of failing)
    assert.equal(
      codeOf(() => roll(source)),
      code,
      source.slice(0, 20),
    );
  const roller = compile("6/(d2-1)").roller({ seed: 1 });
  const outcomes = Array.from({ length: 50 }, () => {
    try {
      return roller.total();
    } catch (error) {
      return (error as Error).name;
    }
  });
  assert.deepEqual(new Set(outcomes), new Set([6, "DiceError"]));
});

test("an error's stack shows its caller", () => {
  assert.match(thrownBy(() => roll("4d6 kh3")).stack ?? "", /errors\.test\.ts/);
});

test("dice that would fill the heap are an error, though their total is not", () => {
  const [outcome] = roll("2#1000000d1").outputs;
  assert.deepEqual([outcome.total, codeOf(() => outcome.terms)], [[1e6, 1e6], "limit"]);
});

test("the deepest nesting fits the stack", () => {
  const shapes = [
    ["(", ")"],
    ["abs(", ")"],
    ["{", "}"],
    ["if d2 > 0 then ", " else 0"],
    ["do ", " end"],
    ["-(1+", ")"],
    ["(", ")d1"],
  ];
  for (const [open = "", close = ""] of shapes) {
    const nested = (depth: number) => compile(`${open.repeat(depth)}d2${close.repeat(depth)}`);
    let depth = 257;
    while (!succeeds(() => nested(depth))) depth--;
    assert.ok(depth >= 50 && depth < 257, open);
    const program = nested(depth);
    assert.notEqual(JSON.stringify(program.roll()), "");
    assert.equal(program.simulate(10).trials, 10);
    assert.ok(program.odds().outputs[0].pmf.length > 0);
  }
});

test("running out of the engine's stack is an error, and programs and rollers outlive it", () => {
  const program = compile("5d100");
  const [roller, twin] = [program.roller({ seed: 7 }), program.roller({ seed: 7 })];
  const expected = [twin.roll(), twin.roll(), twin.roll()];
  // The odds of a long sum take a level of recursion for each term.
  const tooDeep = compile("d2+".repeat(50_000) + "1");
  const rolled = expected.map(() => {
    const next = roller.roll();
    assert.match(thrownBy(() => tooDeep.odds()).message, /^\[limit\].*too deep/);
    return next;
  });
  assert.deepEqual(rolled, expected);
  assert.equal(tooDeep.roll().faces.length, 50_000);
});

function succeeds(call: () => unknown): boolean {
  try {
    call();
    return true;
  } catch (error) {
    if (error instanceof DiceError) return false;
    throw error;
  }
}

test("a wrong value is a DiceError, and a wrong type a TypeError", () => {
  const program = compile('d6; t: "a"');
  const wrongValues = [
    ...[-1, 1.5, NaN, 2 ** 53, 2n ** 64n].map((seed) => () => program.roll({ seed })),
    ...[0, 0.5, Infinity].map((trials) => () => program.simulate(trials)),
    () => program.sample(-1),
    () => program.sample(1, { output: "t" }),
    () => program.sample(1, { output: "other" }),
    () => roll("d6", { sead: 7 } as never),
    () => compile("d6", { seed: 7 } as never),
    () => roll("@a", { inputs: { a: 0.5 } }),
    () => roll("@a", { inputs: { "\ud800": 1 } }),
    () => roll("d6", { limits: { nesting: 257 } }),
    () => roll("d6", { limits: { other: 1 } as never }),
  ];
  for (const call of wrongValues) assert.equal(codeOf(call), "bad-setting", call.toString());
  assert.equal(
    codeOf(() => load(new Uint8Array(9))),
    "bad-file",
  );
  assert.equal(
    codeOf(() => program.replay([7])),
    "bad-faces",
  );
  const wrongTypes = [
    () => roll(6 as never),
    () => roll("d6", 7 as never),
    () => roll("d6", { seed: "7" as never }),
    () => roll("@a", { inputs: new Map([["a", 1]]) as never }),
    () => roll("@a", { inputs: { a: "1" as never } }),
    () => compile("a: d6", { only: "a" as never }),
    () => load("d6" as never),
    () => program.odds({ exact: 1 as never }),
  ];
  for (const call of wrongTypes) assert.throws(call, TypeError, call.toString());
});
