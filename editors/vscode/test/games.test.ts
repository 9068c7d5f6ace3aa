// PROGRAMS names the folder that editors/test/write-programs filled.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

import configuration from "../language-configuration.json";

void test("every word and operator of every program has a scope, and nothing is left open", async () => {
  await loadWASM(new Uint8Array(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm")).buffer);
  const path = "syntaxes/dice.tmLanguage.json";
  const registry = new Registry({
    onigLib: Promise.resolve({ createOnigScanner, createOnigString }),
    loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync(path, "utf8"), path)),
  });
  const grammar = await registry.loadGrammar("source.dice");
  const folder = process.env.PROGRAMS;
  assert(grammar && folder, "set PROGRAMS to a folder of programs");
  const programs = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  assert(programs.length > 0);

  // These dialects allow loose words after a roll. `chat.test.dice` has the colours of a formula.
  for (const program of programs.filter((text) => !/dialect (rollem|roll20)/.test(text))) {
    let state = INITIAL;
    for (const line of program.split("\n")) {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      state = ruleStack;
      for (const { startIndex, endIndex, scopes } of tokens) {
        if (scopes.length === 1) assert.match(line.slice(startIndex, endIndex), /^[\s(){}]*$/, line);
      }
    }
    assert.equal(state.depth, 1, program);
  }
});

void test("each indentation rule takes the lines that it should", () => {
  const rulesFor = (line: string) =>
    Object.entries(configuration.indentationRules)
      .filter(([, { pattern, flags }]) => new RegExp(pattern, flags).test(line))
      .map(([name]) => name.replace(/(Indent)?Pattern$/, ""))
      .join(" ");
  const expected = {
    increase: ['WHILE @t == "//" DO // why', "def @f = do", "x: table(max(d6, 2),", "pool(", "x: 6#{"],
    decrease: ["  End", "end) * 2", "  ),", "else if d6 > 3"],
    "increase decrease": ["  else", "else # why", "else if d6 > 3 do"],
    indentNextLine: ["outcome:", "def @f(@x) = // why"],
    "": [
      ...["end: 3", "end of turn: 3", "else: 1,", 'else "farkle"', "else if @x then 1", "if @x do @y += 1 end"],
      ...["d6 // to do", "d6 # roll:", "d6 [to do]", '"to do', "1 + @do", "table(d6, else: max(1, 2))"],
    ],
  };
  for (const [rules, lines] of Object.entries(expected)) {
    for (const line of lines) assert.equal(rulesFor(line), rules, line);
  }
});
