import { execFile } from "node:child_process";
import { homedir } from "node:os";
import nativePath, { type PlatformPath } from "node:path";
import { promisify } from "node:util";

/** The first place where `dice` runs. */
export async function locateServer(configured: string): Promise<string | undefined> {
  for (const command of candidates(configured, process.env, homedir(), nativePath)) {
    if (await runs(command)) return command;
  }
  return undefined;
}

/**
 * The places to try, in order. All are absolute: Windows looks for a bare name in the working
 * directory first, as any system does for an empty or relative entry of PATH, and that directory
 * may be a folder that the user does not trust.
 */
export function candidates(configured: string, env: NodeJS.ProcessEnv, home: string, path: PlatformPath): string[] {
  const onPath = (name: string) =>
    (env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder.replace(/^"(.*)"$/, "$1"), name));
  let places: string[];
  if (configured === "") {
    // An editor started from the desktop often lacks the PATH that the shell has.
    places = [...onPath("dice"), path.join(env.CARGO_HOME ?? path.join(home, ".cargo"), "bin", "dice")];
  } else if (configured === path.basename(configured)) {
    places = onPath(configured);
  } else {
    places = [configured.replace(/^~(?=[/\\])/, () => home)];
  }
  return places.filter((place) => path.isAbsolute(place));
}

async function runs(command: string): Promise<boolean> {
  try {
    await promisify(execFile)(command, ["--version"], { timeout: 10_000 });
    return true;
  } catch {
    return false;
  }
}
