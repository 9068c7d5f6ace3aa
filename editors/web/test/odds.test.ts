// The odds, the inputs, the dice and the exports.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import type { Page } from "playwright-core";

import { dice, EXAMPLES } from "../../../bindings/js/test/common.js";
import { HOME, link, pageTest, press, retype, rows, sees, stage, visit } from "./page.js";

/** Its exact odds cost too much, and it has few values. */
const TOO_COSTLY = "big: d100000 * d100000 > 1000000000";

async function exported(page: Page, name: string): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, `Export ${name}`)]);
  return readFileSync(await download.path(), "utf8");
}

pageTest("the charts follow the typing, and keep the last good ones meanwhile", async (page) => {
  await visit(page, link("2d6"));
  await page.getByRole("textbox").press("End");
  await page.keyboard.type("+");
  await stage(page, "refused");
  await sees(page, "#results", "mean 7,");
  assert.ok(await page.getByRole("button", { name: "Export CSV" }).isDisabled());
  await page.keyboard.type("3");
  await sees(page, "#results", "mean 10,");
  await page.locator(".chart").hover();
  assert.match(await page.locator(".readout").innerText(), /^(9\n2d6\+3\n13.89%|10\n2d6\+3\n16.67%)$/);
});

pageTest("outputs can be apart, overlaid, left out or in a table, in each view", async (page) => {
  await visit(page, link("a: 2d2; b: d100"));
  await page.getByLabel("At least").check();
  await sees(page, "#results", "chance of at least");
  await page.getByLabel("Overlay").check();
  await sees(page, "#results", /a \(mean 3\)[^]*b \(mean 50.5\)/);
  await page.getByLabel("Table").check();
  await sees(page, "th", "at most");
  assert.deepEqual(await rows(page), [
    ["2", "25.00%", "100.00%", "25.00%"],
    ["3", "50.00%", "75.00%", "75.00%"],
    ["4", "25.00%", "25.00%", "100.00%"],
  ]);
  await page.getByRole("checkbox", { name: "a", exact: true }).uncheck();
  await page.getByLabel("Summary").check();
  await sees(page, "th", "median");
  assert.deepEqual(await rows(page), [["b", "50.5", "28.87", "1", "5", "25", "50", "75", "95", "100"]]);
  await page.getByRole("checkbox", { name: "b", exact: true }).uncheck();
  await sees(page, "#results", "Choose an output");
});

pageTest("a simulation is labelled, sharpens, and counts what the command does", async (page) => {
  await page.goto(link(TOO_COSTLY));
  await sees(page, "#status", "Simulating");
  const trials = async () =>
    Number(/^([\d,]+) trials, seed 1$/.exec(await page.locator("#notes").innerText())?.[1]?.replaceAll(",", ""));
  const first = await trials();
  await sees(page, "#status", "Simulated");
  const last = await trials();
  assert.ok(first < last, `${String(first)} trials, and then ${String(last)}`);
  assert.equal(await exported(page, "CSV"), dice("sim", "--seed=1", `-n${String(last)}`, "--format=csv", TOO_COSTLY));
});

pageTest("an edit drops work that would take hours, and ends its workers", async (page) => {
  await page.goto(link("input @n = 1; count(900000d1000000kh(@n), > 5); d60000 * d60000", "&set=n=1..500"));
  await press(page, "Roll");
  while (page.workers().length < 5) await page.waitForEvent("worker");
  await retype(page, "2d6");
  await stage(page, "exact");
  await sees(page, "#results", "mean 7,");
  while (page.workers().length > 4) await page.waitForTimeout(100);
});

pageTest("odds that are too deep for the browser's stack are simulated", async (page) => {
  await page.goto(link(`long: ${"d2+".repeat(20_000)}0 > 0`));
  await sees(page, "#notes", "trials, seed 1");
});

pageTest("a roll that can fail says where, and a sweep that is too large says so", async (page) => {
  await page.goto(link("d6\n1/(d2-1)"));
  await sees(page, "#odds-message", /Line 2: .*division by zero/);
  await page.goto(link("d(@n)", "&set=n=-1..3"));
  await sees(page, "#odds-message", "with n=-1:");
  await page.goto(link("@a", "&set=a=1..1000000000000"));
  await sees(page, "#odds-message", "limit of 500 settings");
});

pageTest("an input has a control, and can be swept and reset", async (page) => {
  const source = "input @ac = 15; hit: d20 + @bonus >= @ac";
  await page.goto(link(source));
  await page.getByLabel("bonus", { exact: true }).fill("4");
  await sees(page, "#results", "50.00%");
  await press(page, "Raise ac");
  await sees(page, "#notes", "ac=16, bonus=4");
  await page.getByLabel("ac", { exact: true }).fill("1.5");
  await sees(page, ".mistake", "whole number");
  await page.getByLabel("ac", { exact: true }).fill("16");
  await page.getByLabel("Sweep ac").check();
  await page.getByLabel("ac step").fill("5");
  await page.getByLabel("Table").check();
  await sees(page, "#odds[data-stage=exact] tbody", /^1170.00%1645.00%2120.00%$/);
  const swept = ["--set=ac=11..21:5", "--set=bonus=4", "--view=summary", "--format=csv"];
  const figures = (csv: string) => csv.replace(/\d+\.\d+/g, (figure) => Number(figure).toFixed(9));
  assert.equal(figures(await exported(page, "CSV")), figures(dice("odds", ...swept, source)));
  await press(page, "Reset ac");
  await sees(page, "#notes", "ac=15, bonus=4");
  assert.equal(await page.getByLabel("ac", { exact: true }).inputValue(), "15");
});

pageTest("the SVG is the command's plot", async (page) => {
  await visit(page, link("2d6; 1d12", "&layout=overlay&view=at-most"));
  const folder = mkdtempSync(join(tmpdir(), "dicevm-"));
  dice("odds", "2d6; 1d12", "--view=at-most", "--plot", join(folder, "odds.svg"));
  const expected = readFileSync(join(folder, "odds.svg"), "utf8");
  rmSync(folder, { recursive: true });
  assert.equal(await exported(page, "SVG"), expected);
});

pageTest("a roll shows each die, and is fresh each time", async (page) => {
  await visit(page, link("score: 40d6kh39"));
  const texts = [];
  for (let count = 0; count < 2; count++) {
    await page.reload();
    await press(page, "Roll");
    await page.locator(".die.dropped").waitFor();
    const kept = await page.locator(".die:not(.dropped)").allInnerTexts();
    assert.deepEqual(
      [kept.length, String(kept.map(Number).reduce((a, b) => a + b))],
      [39, await page.locator(".total").innerText()],
    );
    texts.push(await page.locator(".rolled .text").innerText());
  }
  assert.notEqual(texts[0], texts[1]);
});

pageTest(
  "every example of the gallery has exact odds, and fits the narrowest phone",
  async (page) => {
    await visit(page, HOME);
    for (const [index, { file }] of EXAMPLES.toSorted((a, b) => (a.file < b.file ? -1 : 1)).entries()) {
      await press(page, "Examples");
      const tile = page.locator("#examples .tile").nth(index);
      assert.equal((await tile.locator("strong").innerText()).toLowerCase().replaceAll(" ", "-") + ".dice", file);
      await tile.click();
      await page.locator("#odds[data-stage=exact] svg").waitFor();
      assert.equal(await page.locator("#problems li").count(), 0, file);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320, file);
    }
  },
  { viewport: { width: 320, height: 640 } },
);

pageTest("every example of the reference's first section has exact odds", async (page) => {
  await visit(page, HOME);
  await press(page, "Reference");
  const examples = page.locator("#reference dl").first().locator("button");
  const count = await examples.count();
  assert.ok(count > 0);
  for (let index = 0; index < count; index++) {
    await examples.nth(index).click();
    await stage(page, "exact");
    assert.equal(await page.locator("#problems li").count(), 0);
    await press(page, "Reference");
  }
});

pageTest("a game's roll shows the dice of its turns", async (page) => {
  await visit(page, link("var @n = 0; for @i in 1..3 do @n += 1d6 end; @n"));
  await press(page, "Roll");
  await sees(page, ".game pre", "@n += [");
  const faces = (await page.locator(".game .die").allInnerTexts()).map(Number);
  assert.deepEqual(
    [faces.length, String(faces.reduce((a, b) => a + b))],
    [3, await page.locator(".output .total").innerText()],
  );
});

pageTest("a chosen value gives way to an edited default, and a sweep goes with its input", async (page) => {
  await visit(page, link("input @ac = 15; d20 >= @ac"));
  await press(page, "Raise ac");
  await sees(page, "#notes", "ac=16");
  await retype(page, "input @ac = 5; d20 >= @ac");
  await sees(page, "#notes", "ac=5");
  await page.getByLabel("Sweep ac").check();
  await page.waitForURL(/set=ac/);
  await retype(page, "3d6");
  await page.waitForURL(/#program=3d6&v=1$/);
});

pageTest("long tables come a part at a time", async (page) => {
  const outputs = Array.from({ length: 30 }, (_, index) => `o${String(index)}: d4 + @n`).join("\n");
  await visit(page, link(outputs, "&set=n=1..500&layout=table&view=summary"));
  await sees(page, "#notes", "first 24 outputs");
  assert.ok((await page.locator("td").count()) < 5000);
  const first = page.locator(".table").first();
  while (await first.getByRole("button").isVisible()) await first.getByRole("button").click();
  assert.equal((await rows(page)).length, 500);
});
