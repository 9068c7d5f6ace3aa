// The packed package, installed outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";

import { chromium } from "playwright-core";
import * as vite from "vite";

import { launchOptions, serve } from "./chromium.js";

/** It is a little over what has been measured, so that growth is noticed. */
const MAX_GZIPPED_BYTES = 950_000;

const USE = 'roll("4d6kh3+2", { seed: 7 }).outputs[0].total + " " + compile("2d6").simulate(1e5).trials';
const EXPECTED = "16 100000";

const project = mkdtempSync(join(tmpdir(), "dicevm-"));
const installed = join(project, "node_modules/dicevm");

function run(command: string, ...args: string[]): string {
  return execFileSync(command, args, { cwd: project, encoding: "utf8" }).trim();
}

function page(specifier: string): string {
  return `<!doctype html><script type="module">import { compile, roll } from "${specifier}"; document.title = ${USE};</script>`;
}

async function titleAt(url: string): Promise<string> {
  const browser = await chromium.launch(launchOptions());
  try {
    const tab = await browser.newPage();
    await tab.goto(url);
    await tab.waitForFunction("document.title !== ''");
    return await tab.title();
  } finally {
    await browser.close();
  }
}

async function titleOf(folder: string, file = ""): Promise<string> {
  const served = await serve(folder);
  try {
    return await titleAt(served.url + file);
  } finally {
    served.stop();
  }
}

before(() => {
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  writeFileSync(join(project, "index.html"), page("dicevm"));
  writeFileSync(join(project, "plain.html"), page("./node_modules/dicevm/dist/index.js"));
  // The package has been built already.
  const tarball = run("npm", "pack", "--silent", "--ignore-scripts", resolve("."));
  run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${tarball}`);
});

after(() => {
  rmSync(project, { recursive: true });
});

test("it has its licences, needs no other package, and has not grown", () => {
  assert.deepEqual(readdirSync(installed).sort(), [
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "README.md",
    "dist",
    "package.json",
  ]);
  assert.match(readFileSync(join(installed, "dist/ThirdPartyNotices.txt"), "utf8"), /^logos .*^fzstd /ms);
  assert.deepEqual(
    readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith(".")),
    ["dicevm"],
  );
  assert.ok(gzipSync(readFileSync(join(installed, "dist/index.js"))).length < MAX_GZIPPED_BYTES);
});

test("it works in Node.js", () => {
  const script = `import { compile, roll } from "dicevm"; console.log(${USE})`;
  assert.equal(run(process.execPath, "--input-type=module", "-e", script), EXPECTED);
});

test("it has types", () => {
  const source = `import { compile, type Roll, roll } from "dicevm";
    export const rolled: Roll = roll("d6", { dialect: "roll20" });
    export const chance: string | undefined = compile("d6").odds({ exact: true }).outputs[0].pmf[0]?.[1];
    // @ts-expect-error There is no such option.
    roll("d6", { sead: 7 });`;
  writeFileSync(join(project, "use.ts"), source);
  const tsc = resolve("node_modules/typescript/bin/tsc");
  assert.equal(run(process.execPath, tsc, "--strict", "--noEmit", "--module", "nodenext", "use.ts"), "");
});

test("it works from a plain page", async () => {
  assert.equal(await titleOf(project, "plain.html"), EXPECTED);
});

test("it works through Vite, built and in development", async () => {
  await vite.build({ root: project, logLevel: "error" });
  assert.equal(await titleOf(join(project, "dist")), EXPECTED);
  const server = await vite.createServer({ root: project, logLevel: "error", server: { host: "127.0.0.1" } });
  try {
    await server.listen();
    assert.equal(await titleAt(server.resolvedUrls?.local[0] ?? ""), EXPECTED);
  } finally {
    await server.close();
  }
});
