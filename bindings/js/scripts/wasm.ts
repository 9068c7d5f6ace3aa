// Builds a crate as a WebAssembly module, with its glue. The playground's build uses this too.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

import type { Bundled } from "./notices.js";

const TARGET = "wasm32-unknown-unknown";

/** The part of `cargo metadata` that is read. */
interface Workspace {
  target_directory: string;
  packages: { name: string; version: string; license: string; manifest_path: string; source: string | null }[];
}

function run(command: string, args: string[], env: Record<string, string> = {}): void {
  execFileSync(command, args, { stdio: "inherit", env: { ...process.env, ...env } });
}

function output(command: string, args: string[]): string {
  return execFileSync(command, args, { encoding: "utf8", maxBuffer: 1 << 28, stdio: ["ignore", "pipe", "inherit"] });
}

function provideTarget(): void {
  const library = output("rustc", ["--print", "target-libdir", "--target", TARGET]).trim();
  if (!existsSync(library)) run("rustup", ["target", "add", TARGET]);
}

/** The command has to have just the version of the crate. If it is not installed, it is built in `target`. */
function provideBindgen({ packages, target_directory }: Workspace): string {
  const version = String(packages.find(({ name }) => name === "wasm-bindgen")?.version);
  const root = join(target_directory, "wasm-bindgen");
  const own = join(root, "bin", "wasm-bindgen");
  const fits = (command: string) => String(spawnSync(command, ["--version"]).stdout).split(/\s/)[1] === version;
  const installed = ["wasm-bindgen", own].find(fits);
  if (installed) return installed;
  const crate = `wasm-bindgen-cli@${version}`;
  run("cargo", ["install", crate, "--bin", "wasm-bindgen", "--locked", "--debug", "--root", root]);
  return own;
}

/** Other people's crates that are linked into a module. */
function linkedCrates(crate: string, { packages }: Workspace): Bundled[] {
  const tree = ["tree", "--locked", "--package", crate, "--target", TARGET, "--edges=normal,no-proc-macro"];
  const lines = new Set(output("cargo", [...tree, "--prefix=none"]).split(/\r?\n/));
  const linked = packages.filter(({ name, version, source }) => source !== null && lines.has(`${name} v${version}`));
  return linked.map((own) => ({ ...own, folder: dirname(own.manifest_path) }));
}

/** Leaves `NAME.js`, `NAME.d.ts` and `NAME_bg.wasm` in the folder `build`, and returns what they bundle. */
export function buildModule(crate: string, bindgenFlags: string[] = []): Bundled[] {
  provideTarget();
  const metadata = ["metadata", "--locked", "--format-version=1", `--filter-platform=${TARGET}`];
  const workspace = JSON.parse(output("cargo", metadata)) as Workspace;
  const bindgen = provideBindgen(workspace);

  // The places of panics would otherwise name the folders of whoever built the module.
  const flags = ["-Ctarget-feature=+simd128", `--remap-path-prefix=${homedir()}=~`];
  run("cargo", ["build", "--locked", "--package", crate, "--target", TARGET, "--profile", "wasm"], {
    CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f"),
  });

  const module = join(workspace.target_directory, TARGET, "wasm", `${crate.replaceAll("-", "_")}.wasm`);
  rmSync("build", { recursive: true, force: true });
  const usualFlags = ["--target=web", "--omit-default-module-path", "--remove-name-section", "--out-dir=build"];
  run(bindgen, [module, ...usualFlags, ...bindgenFlags]);
  return linkedCrates(crate, workspace);
}
