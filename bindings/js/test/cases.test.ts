// The cases that drive every engine, through the package.

import assert from "node:assert/strict";
import { test } from "node:test";

import { compile, type Dialect, DiceError, type Program, type Total } from "dicevm";

import { jsonLines, read } from "./common.js";
import { codeOf, thrownBy } from "./thrown.js";

const REPLAYED = [
  "rpg-dice-roller",
  "rollem",
  "d7",
  "rpgdice-engine",
  "classic",
  "typed",
  "roll20",
  "foundry",
  "avrae",
];
const TRIALS = 100_000;

interface Figures {
  mean: number;
  variance: number;
  pmf?: Record<string, number>;
}

/** Each file has only some of these. */
interface Case extends Figures {
  notation?: string;
  program: string;
  dialect?: Dialect;
  inputs?: Record<string, number>;
  faces: number[];
  total: Total;
  totals: Total[];
  text?: string;
  warns?: boolean | null;
  error?: string;
  severity: string | null;
  given?: number;
  capped?: number | boolean;
  outputs: Record<string, Figures>;
}

function cases(...names: string[]): Case[] {
  const all = names.flatMap((name) => jsonLines(read(`tests/cases/${name}.jsonl`)) as Case[]);
  assert.ok(all.length > 0);
  return all;
}

function compileCase({ notation, program, dialect, inputs }: Case): Program {
  return compile(notation ?? program, { dialect, inputs });
}

/** `JSON.parse` has rounded the largest integers of the cases. */
function rounded(total: Total): Total {
  return Array.isArray(total) ? total.map(rounded) : typeof total === "bigint" ? Number(total) : total;
}

function assertNear(actual: unknown, expected: number, margin: number, about: unknown): void {
  assert.ok(
    Math.abs(Number(actual) - expected) <= margin,
    `${String(actual)} is not ${String(expected)}: ${JSON.stringify(about)}`,
  );
}

function assertFigures(
  output: { mean: unknown; variance: unknown; pmf: [unknown, number][] },
  expected: Figures,
): void {
  for (const key of (["mean", "variance"] as const).filter((key) => key in expected)) {
    assertNear(output[key], expected[key], 1e-6 * Math.abs(expected[key]) + 1e-12, expected);
  }
  const chances = new Map(output.pmf.map(([value, chance]) => [String(value), chance]));
  for (const [value, chance] of Object.entries(expected.pmf ?? {}))
    assertNear(chances.get(value) ?? 0, chance, 1e-9, value);
}

test("each replay gives its total and its text", () => {
  for (const one of cases(...REPLAYED).filter(({ error }) => error === undefined)) {
    const [program, about] = [compileCase(one), JSON.stringify(one)];
    const { outputs, faces, lets = [] } = program.replay(one.faces);
    assert.deepEqual([rounded(outputs[0].total), faces], [one.total, one.faces], about);
    if (one.text !== undefined) assert.equal([...lets, ...outputs].map(({ text }) => text).join("\n"), one.text);
    if (typeof one.warns === "boolean") assert.equal(program.warnings.length > 0, one.warns, about);
  }
});

test("each invalid case is refused", () => {
  for (const one of [...cases("invalid"), ...cases("typed").filter(({ error }) => error !== undefined)]) {
    const { message, diagnostics } = thrownBy(() => compileCase(one).roller({ seed: 1 }).total());
    assert.ok(message.includes(`[${diagnostics[0].code}]`), message);
  }
});

test("each misreading has its severity", () => {
  for (const one of cases("misread")) {
    let severity;
    try {
      severity = compileCase(one).warnings[0]?.severity ?? null;
    } catch (error) {
      assert.ok(error instanceof DiceError);
      severity = "error";
    }
    assert.equal(severity, one.severity, one.notation);
  }
});

test("each replayed game gives its totals or its error", () => {
  for (const one of cases("games-replay")) {
    const replay = () => compileCase(one).replay(one.faces);
    if (one.error === undefined) {
      const { outputs, capped } = replay();
      assert.deepEqual([outputs.map(({ total }) => total), capped], [one.totals, one.capped], one.program);
    } else {
      const code = codeOf(replay);
      // A cause in words has no code to compare.
      if (!one.error.includes(" ")) assert.equal(code, one.error, one.program);
    }
  }
});

test("each roll has its odds", () => {
  for (const one of cases("odds")) assertFigures(compileCase(one).odds().outputs[0], one);
});

test("each program has its odds, and simulates to them", () => {
  for (const one of cases("jobs", "games")) {
    const program = compileCase(one);
    const [odds, report] = [program.odds(), program.simulate(TRIALS, { seed: 1 })];
    assertNear(odds.given ?? 1, one.given ?? 1, 1e-9, one);
    assertNear(odds.capped ?? 0, Number(one.capped ?? 0), 1e-9, one);
    for (const [title, expected] of Object.entries(one.outputs)) {
      const index = odds.outputs.findIndex((output) => output.title === title);
      const [exact, counted] = [odds.outputs[index], report.outputs[index]];
      assert.ok(exact && counted, title);
      assertFigures(exact, expected);
      const fiveErrors = (variance: number) => 5 * Math.sqrt(variance / report.trials) + 1e-9;
      if (expected.pmf === undefined) assertNear(counted.mean, expected.mean, fiveErrors(expected.variance), one);
      for (const [text, chance] of Object.entries(expected.pmf ?? {})) {
        const count = new Map(counted.counts).get(text) ?? 0;
        assertNear(count / report.trials, chance, fiveErrors(chance * (1 - chance)), one);
      }
    }
  }
});
