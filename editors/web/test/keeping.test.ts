// Links, reloads and saved programs.

import assert from "node:assert/strict";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

import type { Page } from "playwright-core";

import { serve } from "../../../bindings/js/test/chromium.js";
import { hasSource, HOME, link, pageTest, press, retype, rows, sees, source, stage, visit } from "./page.js";

/** Release 0.2.0 made this, and stores it in the same form. It has to open in every later one: never change it. */
const FRAGMENT_OF_0_2_0 =
  "program=%2Fr+1d20%2B%40%7Bstr%7D%2B%40%7Bdex%7D+%5B%C3%A9%F0%9F%98%80+%26%23%25%5D%0A%2Fr+d4" +
  "&dialect=roll20&view=summary&layout=table&set=str%3D-1&set=dex%3D0..4%3A2&hide=%2Fr+d4&v=1";

async function assertIsProgramOf020(page: Page): Promise<void> {
  await hasSource(page, "/r 1d20+@{str}+@{dex} [é😀 &#%]\n/r d4");
  await stage(page, "exact");
  assert.deepEqual(
    (await rows(page)).map((row) => row.slice(0, 2).join()),
    ["0,9.5", "2,11.5", "4,13.5"],
  );
  assert.equal(await page.locator("table").count(), 1);
}

async function savedPrograms(page: Page): Promise<string[]> {
  await press(page, "Saved");
  const programs = await page.locator(".saved-row code").allTextContents();
  await page.keyboard.press("Escape");
  return programs;
}

pageTest(
  "a link of release 0.2.0 opens, and is copied as it came",
  async (page) => {
    await page.goto(`${HOME}#${FRAGMENT_OF_0_2_0}`);
    await assertIsProgramOf020(page);
    await press(page, "Copy link");
    await sees(page, "#notice", "copied");
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), `${HOME}#${FRAGMENT_OF_0_2_0}`);
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

pageTest(
  "a program that release 0.2.0 saved opens",
  async (page) => {
    await page.goto(HOME);
    await assertIsProgramOf020(page);
  },
  {
    storageState: {
      cookies: [],
      origins: [
        {
          origin: new URL(HOME).origin,
          localStorage: [{ name: "dicevm:program:7", value: `1700000000000 ${FRAGMENT_OF_0_2_0}` }],
        },
      ],
    },
  },
);

pageTest("a damaged link opens as far as it can, and says so", async (page) => {
  const damaged = [
    ["program=2d6%2", "cut short"],
    ["program=2d8&v=2", "later release"],
    ["program=2d4&dialect=other&set=a%3D5..1&set=b%3D9007199254740993&v=1", "an input and its dialect"],
  ];
  for (const [fragment = "", warning = ""] of damaged) {
    await page.goto(`${HOME}#${fragment}`);
    await sees(page, "#notice", warning);
  }
  await sees(page, "#results", "mean 5,");
});

pageTest("a reload at once, a link, an example and Back lose nothing", async (page) => {
  await visit(page, HOME);
  assert.deepEqual(await savedPrograms(page), []);
  await retype(page, "mine: 3d8 + (");
  await page.reload();
  await hasSource(page, "mine: 3d8 + (");
  await retype(page, "mine: 3d8");
  await page.goto(link("theirs: d20"));
  await hasSource(page, "theirs: d20");
  await press(page, "Examples");
  await press(page, /^Fireball/);
  assert.deepEqual(await savedPrograms(page), ["theirs: d20", "mine: 3d8"]);
  await page.goBack();
  await page.goBack();
  await hasSource(page, "mine: 3d8");
  const later = await page.context().newPage();
  await later.goto(HOME);
  await press(later, "Saved");
  await press(later, /^mine/);
  await hasSource(later, "mine: 3d8");
});

pageTest("emptying the editor keeps what it held, but not the last letter of a backspacing", async (page) => {
  await visit(page, link("precious: 3d6"));
  await retype(page, "");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("d4");
  for (const key of ["Backspace", "Backspace"]) await page.keyboard.press(key);
  assert.deepEqual(await savedPrograms(page), ["precious: 3d6"]);
});

pageTest("two tabs that edit one program each keep their own, and a deletion can be undone", async (page) => {
  const other = await page.context().newPage();
  for (const tab of [page, other]) await visit(tab, link("d6"));
  await retype(page, "d8");
  await sees(page, "#results", "mean 4.5");
  await retype(other, "d10");
  await page.reload();
  assert.deepEqual([await source(page), await savedPrograms(page)], ["d8", ["d10", "d8"]]);
  await press(page, "Saved");
  for (const row of await page.locator(".saved-row").all()) await row.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("button", { name: "Undo" }).first().click();
  await page.keyboard.press("Escape");
  assert.deepEqual(await savedPrograms(page), ["d10"]);
});

pageTest("with no storage, the page says so, and the address keeps the program", async (page) => {
  await page.addInitScript("Storage.prototype.setItem = () => { throw new Error('full'); }");
  await visit(page, HOME);
  await retype(page, "3d12");
  await sees(page, "#notice", "cannot save");
  await page.waitForURL(/program=3d12/);
  await page.reload();
  await hasSource(page, "3d12");
});

pageTest("text from a link stays text", async (page) => {
  const markup = "<img id=planted src=x onerror=alert(1)></text></svg><b id=planted>";
  const isClean = async () => {
    assert.equal(await page.locator("#planted").count(), 0);
  };
  await visit(page, link(`if d2 > 1 then "${markup}" else "b"; d6 [${markup}]`));
  await sees(page, "#results", "<img id=planted");
  await isClean();
  await page.getByLabel("Table").check();
  await press(page, "Roll");
  await page.locator(".colour-keyword").first().hover();
  for (const part of ["table", "#tray", "#outputs", ".cm-tooltip"]) await sees(page, part, "<img id=planted");
  await isClean();
  await page.goto(link(`@{${markup}} + d6`, "&dialect=roll20"));
  await press(page, "Saved");
  for (const part of ["#problems", "#inputs", "#saved"]) await sees(page, part, "<img id=planted");
  await isClean();
});

pageTest("once it has been opened, it opens and works with no server", async (page) => {
  const served = await serve("dist");
  await visit(page, served.url);
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
  served.stop();
  await page.reload();
  await retype(page, "3d4");
  await sees(page, "#results", "mean 7.5,");
});

pageTest("it works from a folder", async (page) => {
  await visit(page, pathToFileURL(resolve("dist/index.html")).href);
  await retype(page, "3d4");
  await page.reload();
  await sees(page, "#results", "mean 7.5,");
});
