// The editor features, as the page shows them.

import assert from "node:assert/strict";

import { hasSource, HOME, link, pageTest, press, retype, sees, stage, visit } from "./page.js";

pageTest("colours, underlines and fixes have their places after any characters", async (page) => {
  await page.goto(link('"é😀"; 4d6 kh3'));
  await sees(page, "#problems", "modifier has to touch");
  assert.equal(await page.locator(".cm-lintRange-error").textContent(), "kh");
  assert.equal(await page.locator(".colour-quoted").textContent(), '"é😀"');
  await page.locator("#problems .fix").click();
  await hasSource(page, '"é😀"; 4d6kh3');
  await stage(page, "exact");
  assert.equal(await page.locator("#problems li").count(), 0);
  await page.keyboard.press("ControlOrMeta+z");
  await page.locator(".cm-lintRange-error").hover();
  await page.locator(".cm-diagnosticAction").click();
  await hasSource(page, '"é😀"; 4d6kh3');
});

pageTest("a hover has the odds, by mouse and by keyboard", async (page) => {
  await visit(page, link('"😀😀😀"; 3d6; 2d4'));
  await page.locator(".colour-die").first().hover();
  await sees(page, ".cm-tooltip", "mean 10.5");
  await page.mouse.move(0, 0);
  await page.getByRole("textbox").press("End");
  await page.keyboard.press("ControlOrMeta+i");
  await sees(page, ".cm-tooltip", "mean 5,");
  await page.keyboard.press("Escape");
  await page.locator(".cm-tooltip").waitFor({ state: "detached" });
});

pageTest("an output's line ends in its odds", async (page) => {
  await visit(page, link('"😀"\nd20 > 15'));
  await page.locator(".cm-line").last().locator(".hint[data-text='25.00% true']").waitFor();
});

pageTest("completions finish a word, fill in a snippet, and leave Enter alone after a whole word", async (page) => {
  await visit(page, link("d6"));
  const accept = async (label: string) => {
    await page.getByRole("option", { name: label, exact: true }).click();
  };
  await retype(page, "let @attack = 4d6; ");
  await page.keyboard.type("@at");
  await accept("@attack");
  await page.keyboard.type("; ma");
  await accept("map(…)");
  await hasSource(page, "let @attack = 4d6; @attack; map(3d6, @x => @x)");
  await retype(page, "");
  await page.keyboard.type("4d6kh\n2d6\n3", { delay: 250 });
  await hasSource(page, "4d6kh\n2d6\n3");
});

pageTest("formatting evens out the spaces, unless there is an error", async (page) => {
  await visit(page, link("let   @a=d6\n@a  +  1"));
  await press(page, "Format");
  await hasSource(page, "let @a = d6\n@a + 1\n");
  await retype(page, "d6  +");
  await page.keyboard.press("Shift+Alt+f");
  await sees(page, "#notice", "cannot be formatted");
});

pageTest("the dialect picker changes the meaning, and a dialect line wins", async (page) => {
  await visit(page, link("3d6>4"));
  await sees(page, "#results", "mean 1,");
  await page.getByLabel("Dialect").selectOption("roll20");
  await sees(page, "#results", "mean 1.5,");
  await retype(page, "dialect d7; 3d6/7");
  await sees(page, "#results", "3d6/7");
  await page.getByLabel("Dialect").selectOption("avrae");
  await sees(page, "#notice", "dialect line wins");
  assert.equal(await page.getByLabel("Dialect").inputValue(), "d7");
});

pageTest("the keyboard alone reaches every control, and leaves the editor", async (page) => {
  await visit(page, HOME);
  const reached = [];
  for (let count = 0; count < 20; count++) {
    await page.keyboard.press("Tab");
    reached.push(
      await page.locator(":focus").evaluate((own) => own.id || (own.ariaLabel ?? own.getAttribute("value"))),
    );
  }
  const expected = `new show-examples show-saved show-reference share dialect explain format Program
    Lower_ac ac Raise_ac Sweep_ac roll export-csv export-svg exactly charts hit damage`;
  assert.deepEqual(
    reached,
    expected.split(/\s+/).map((name) => name.replace("_", " ")),
  );
  await page.keyboard.press("Space");
  await page.locator("#results", { hasNotText: "damage" }).waitFor();
  assert.equal(await page.locator(":focus").getAttribute("value"), "damage");
  await page.keyboard.press("ControlOrMeta+Enter");
  await page.locator(".die").first().waitFor();
});
