// Nobody frees anything, and the memory stays flat even while the event loop never gets a turn.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import { compile, load, roll } from "dicevm";

import { codeOf } from "./thrown.js";

const MEBIBYTE = 2 ** 20;

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc") as () => void;

/** The module's memory counts as external. */
function usedBytes(): number {
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

test("memory is flat over a million calls of every kind", () => {
  const program = compile("4d6kh3");
  const bytes = program.toBytes();
  function makeCalls(rounds: number): void {
    for (let round = 0; round < rounds; round++) {
      const roller = compile(`d20 + ${String(round)}`).roller();
      roller.total();
      roller.totals();
      roller.roll();
      roll("2d6");
      roll(`d6 + ${String(round)}`);
      load(bytes).roll();
      program.roller();
      if (round % 100 !== 0) continue;
      assert.equal(
        codeOf(() => roll("4d6 kh3")),
        "misplaced-modifier",
      );
      assert.ok(program.roll().outputs[0].tree && program.odds().outputs[0].mean);
      assert.equal(program.simulate(10).trials, program.sample(10).length);
    }
  }
  makeCalls(5000);
  const before = usedBytes();
  makeCalls(100_000);
  assert.ok(usedBytes() - before < 4 * MEBIBYTE, `it grew by ${String(usedBytes() - before)} bytes`);
});

test("a program and a roller go on where they were, however many have been made since", () => {
  const program = compile("input @n = 1; (@n)d100");
  const rollers = [0, 1].map(() => program.roller({ seed: 7, inputs: { n: 5 } }));
  const [idle, busy] = rollers as [(typeof rollers)[0], (typeof rollers)[0]];
  const expected = [busy.roll(), busy.roll(), busy.roll()];
  const rolled = expected.map(() => {
    for (let count = 0; count < 5000; count++) compile("d6");
    return idle.roll();
  });
  assert.deepEqual(rolled, expected);
});

test("rollers that each grow large do not add up", () => {
  const program = compile("1000000d6r1kh3sa");
  const rollers = Array.from({ length: 60 }, () => program.roller());
  const before = usedBytes();
  for (const roller of rollers) assert.equal(roller.total(), 18);
  assert.ok(usedBytes() - before < 400 * MEBIBYTE);
});
