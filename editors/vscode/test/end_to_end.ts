// Drives the packaged extension in code-server, through Chromium. Both have to be on PATH, and
// code-server with its own Node.js ahead of any other:
//   DICE=/path/to/dice npm run test:editor

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium, type Page } from "playwright-core";

import { launchOptions } from "../../../bindings/js/test/chromium.js";

const TIMEOUT_MS = 90_000;
const scratch = mkdtempSync(join(tmpdir(), "dice-"));
const [folder, extensions] = [join(scratch, "project"), join(scratch, "extensions")];
const env = { ...process.env, EXTENSIONS_GALLERY: "{}", XDG_CONFIG_HOME: scratch, XDG_DATA_HOME: scratch };
const options = ["--user-data-dir", scratch, "--extensions-dir", extensions, "--disable-telemetry"];

function write(path: string, contents: string | object): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof contents === "string" ? contents : JSON.stringify(contents));
}

function setUp(): void {
  write(join(scratch, "Machine/settings.json"), { "dice.serverPath": process.env.DICE });
  write(join(scratch, "User/settings.json"), {
    "chat.disableAIFeatures": true,
    "editor.formatOnSave": true,
    "files.autoSave": "off",
    // A tooltip would cover what is clicked next.
    "workbench.hover.delay": 1e7,
    "editor.hover.enabled": "off",
    "workbench.editor.enablePreview": false,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": false,
    "remote.autoForwardPorts": false,
  });
  // The user's own formatter for Markdown, which signs what it formats.
  const formatter = join(extensions, "test.formatter-1.0.0");
  write(join(formatter, "package.json"), {
    publisher: "test",
    name: "formatter",
    version: "1.0.0",
    engines: { vscode: "^1.91.0" },
    main: "main.js",
    activationEvents: ["*"],
  });
  write(
    join(formatter, "main.js"),
    `const { languages, Position, TextEdit } = require("vscode");
     exports.activate = () => languages.registerDocumentFormattingEditProvider("markdown", {
       provideDocumentFormattingEdits: () => [TextEdit.insert(new Position(0, 0), "Formatted. ")],
     });`,
  );
  execFileSync("code-server", [...options, "--install-extension", "dicevm.vsix"], { env });

  write(join(folder, ".vscode/settings.json"), {});
  write(join(folder, "notes.md"), "Roll `dice: d0`.\n");
  write(join(folder, "tidy.dice"), "3d8>12\n1+1\n");
  write(join(folder, "game.dice"), "var @gold = 0\n");
  write(join(folder, "broken.dice"), "d6+\n");
  const git = (...words: string[]) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test", ...words], { cwd: folder });
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--quiet", "--message", "Start");
  write(join(folder, "broken.dice"), "d8+\n");
}

async function waitUntil(what: string, condition: () => boolean): Promise<void> {
  const deadline = Date.now() + TIMEOUT_MS;
  while (!condition()) {
    assert(Date.now() < deadline, `timed out waiting for ${what}`);
    await sleep(100);
  }
}

async function check(page: Page): Promise<void> {
  const read = (name: string) => readFileSync(join(folder, name), "utf8");
  const shown = (text: string | RegExp) => page.locator(".view-line:visible", { hasText: text }).first();
  const showView = async (name: string) => {
    await page.getByRole("tab", { name }).click();
    await page.mouse.move(0, 0);
  };
  const open = async (name: string, text: string) => {
    await page.locator(".explorer-folders-view").getByRole("treeitem", { name }).click();
    await shown(text).click();
  };

  await page.getByRole("treeitem", { name: "notes.md" }).waitFor();
  await showView("Source Control");
  await page.locator(".scm-view .monaco-list-row", { hasText: "broken.dice" }).click();
  await page.waitForSelector(".monaco-diff-editor .modified .squiggly-error");
  // The old side opened with the new one, so its diagnostics would be here by now.
  await sleep(2000);
  assert.match((await page.locator("#status\\.problems").getAttribute("aria-label")) ?? "", /Errors: 1\b/);
  console.log("ok: a mistake in a diff is listed once");

  await showView("Explorer");
  await open("notes.md", "Roll");
  await page.locator("#status\\.problems[aria-label*='Errors: 2']").waitFor();
  await page.keyboard.press("Control+s");
  await waitUntil("the user's formatter", () => read("notes.md").startsWith("Formatted. "));
  console.log("ok: Markdown keeps its own formatter");

  await open("tidy.dice", "1+1");
  await shown(/mean\s0/).waitFor();
  await page.keyboard.press("Control+s");
  await waitUntil("our formatter", () => read("tidy.dice") === "3d8>12\n1 + 1\n");
  console.log("ok: a .dice file is formatted on save");

  write(join(folder, ".vscode/settings.json"), { "dice.dialect": "rollem" });
  await shown(/59\.38%\strue/).waitFor();
  console.log("ok: hints follow the dialect");

  await page.keyboard.press("Control+End");
  await page.keyboard.type("4d6k", { delay: 100 });
  await page.locator(".suggest-widget .monaco-list-row", { hasText: "kl" }).first().click();
  await shown("4d6kl").waitFor();
  console.log("ok: a modifier is completed");

  await open("game.dice", "@gold");
  await page.keyboard.press("Control+End");
  // VS Code closes the table's bracket and the quotes.
  const game = [
    ["while @gold < 9 do\n", "  if d6 > 4 do\n", "    @gold += 1\n", "  else if d6 > 4 do\n", "    @gold -= 1\n"],
    ["  else\n", "    @gold += table(d6,\n", "      1..3: 0,\n", "      else:", " 2,"],
  ].flat();
  for (const piece of game) {
    await page.keyboard.type(piece.replace(/^ {2,}/, ""), { delay: 50 });
    if (piece.endsWith(":")) await shown(/^\s{6}else:/).waitFor();
  }
  await page.keyboard.press("Control+End");
  await page.keyboard.type('\nend\nend\nend: "done', { delay: 50 });
  // Saved without formatting, which would hide a wrong indentation.
  await page.keyboard.press("F1");
  await page.keyboard.type("File: Save without Formatting");
  await page.locator(".quick-input-list .monaco-list-row", { hasText: "Save without Formatting" }).first().click();
  await waitUntil("the game to be saved", () => read("game.dice").includes("done"));
  assert.equal(read("game.dice"), `var @gold = 0\n${game.join("")}\n    )\n  end\nend\nend: "done"`);
  console.log("ok: a game is indented as it is typed");
}

async function main(): Promise<void> {
  setUp();
  const browser = await chromium.launch(launchOptions());
  const flags = ["--bind-addr=127.0.0.1:0", "--auth=none", "--disable-update-check", "--disable-proxy"];
  // In a process group of its own, so that its helpers can be ended with it.
  const server = spawn("code-server", [...options, ...flags, "--disable-workspace-trust"], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    let address = "";
    createInterface(server.stdout).on("line", (line) => (address ||= /http:\/\/127\S+/.exec(line)?.[0] ?? ""));
    await waitUntil("code-server", () => address !== "");
    const page = await browser.newPage();
    page.setDefaultTimeout(TIMEOUT_MS);
    await page.goto(`${address}?folder=${folder}`);
    await check(page).finally(() => page.screenshot({ path: "out/end_to_end.png" }));
  } finally {
    await browser.close();
    if (server.pid !== undefined) process.kill(-server.pid, "SIGKILL");
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}

main().catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});
