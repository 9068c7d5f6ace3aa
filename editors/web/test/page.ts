// Opens the built page in Chromium. Whatever a test does, the page must log no error and ask no other host.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { type BrowserContextOptions, chromium, type Page } from "playwright-core";

import { launchOptions, serve } from "../../../bindings/js/test/chromium.js";

const browser = await chromium.launch(launchOptions());
const served = await serve("dist");

after(async () => {
  served.stop();
  await browser.close();
});

export const HOME = served.url;

export function link(program: string, rest = ""): string {
  return `${HOME}#program=${encodeURIComponent(program)}${rest}&v=1`;
}

/** Each test has a browser profile of its own. */
export function pageTest(name: string, body: (page: Page) => Promise<void>, options: BrowserContextOptions = {}): void {
  void test(name, async () => {
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
    context.setDefaultTimeout(60_000);
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("request", (request) => {
      const isOwnFile = /^(blob:|data:|file:|http:\/\/127\.0\.0\.1:\d+\/[\w.]*(#|$))/.test(request.url());
      if (!isOwnFile || request.method() !== "GET") faults.push(request.url());
    });
    try {
      await body(await context.newPage());
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}

export async function stage(page: Page, name: string): Promise<void> {
  await page.locator(`#odds[data-stage=${name}]`).waitFor();
}

/** Opens an address, and waits for exact odds. */
export async function visit(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await stage(page, "exact");
}

/** Waits until the element holds the text. */
export async function sees(page: Page, selector: string, hasText: string | RegExp): Promise<void> {
  await page.locator(selector, { hasText }).first().waitFor();
}

export async function source(page: Page): Promise<string> {
  return (await page.locator(".cm-line").allTextContents()).join("\n");
}

/** Waits until the editor holds just this text. */
export async function hasSource(page: Page, text: string): Promise<void> {
  await page.waitForFunction(
    (text) => [...document.querySelectorAll(".cm-line")].map((line) => line.textContent).join("\n") === text,
    text,
  );
}

export async function retype(page: Page, text: string): Promise<void> {
  await page.getByRole("textbox", { name: "Program" }).click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

export async function press(page: Page, name: string | RegExp): Promise<void> {
  await page.getByRole("button", { name, exact: true }).click();
}

/** The rows of the first table, without its headings. */
export async function rows(page: Page): Promise<string[][]> {
  const lines = await page.locator("tbody").first().locator("tr").allInnerTexts();
  return lines.map((line) => line.split("\t"));
}
