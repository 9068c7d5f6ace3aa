import assert from "node:assert/strict";
import { posix, win32 } from "node:path";
import { test } from "node:test";

import { candidates } from "../src/locate";

void test("on Windows, nothing is looked for in the working directory", () => {
  const env = { PATH: String.raw`.;;bin;C:bin;"C:\Program Files\dice";D:\tools` };
  const find = (configured: string) => candidates(configured, env, String.raw`C:\Users\a`, win32);
  assert.deepEqual(find(""), [
    String.raw`C:\Program Files\dice\dice`,
    String.raw`D:\tools\dice`,
    String.raw`C:\Users\a\.cargo\bin\dice`,
  ]);
  assert.deepEqual(find("d.exe"), [String.raw`C:\Program Files\dice\d.exe`, String.raw`D:\tools\d.exe`]);
  assert.deepEqual(find(String.raw`.\dice.exe`), []);
});

void test("elsewhere, neither", () => {
  const find = (configured: string) => candidates(configured, { PATH: ":.:/bin", CARGO_HOME: "c" }, "/$&", posix);
  assert.deepEqual(find(""), ["/bin/dice"]);
  assert.deepEqual(find("./dice"), []);
  assert.deepEqual(find("~/dice"), ["/$&/dice"]);
  assert.deepEqual(find("/opt/dice"), ["/opt/dice"]);
});
