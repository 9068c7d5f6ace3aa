import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** The first place where `dice` runs. A configured path is the only place tried. */
export async function locateServer(configured: string): Promise<string | undefined> {
  // An editor started from the desktop often lacks the PATH that the shell has.
  const installed = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "bin", "dice");
  const candidates = configured ? [configured.replace(/^~(?=[/\\])/, homedir)] : ["dice", installed];
  for (const command of candidates) {
    if (await runs(command)) return command;
  }
  return undefined;
}

async function runs(command: string): Promise<boolean> {
  try {
    await promisify(execFile)(command, ["--version"], { timeout: 10_000 });
    return true;
  } catch {
    return false;
  }
}
