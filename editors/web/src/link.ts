// The fragment of a link, which is also the form in which programs are saved. Every later release has
// to read it: the manual's page on the playground describes it.

import { catalog } from "./built-in.js";
import { isValid, LAYOUTS, type State, stateOf, type Sweep, VIEWS } from "./state.js";

const VERSION = "1";

/** As the command's `--set` has it: `ac=15`, `ac=10..20` or `ac=10..20:2`. */
const SETTING = /^(?<name>.+)=(?<from>-?\d+)(?:\.\.(?<to>-?\d+)(?::(?<step>\d+))?)?$/s;

export interface Opened {
  state: State;
  /** Says what could not be read, if anything. */
  warning?: string;
}

export function toFragment(state: State): string {
  const usual = stateOf(state.source);
  const fields = new URLSearchParams({ program: state.source });
  for (const key of ["dialect", "view", "layout"] as const) {
    if (state[key] !== usual[key]) fields.append(key, state[key]);
  }
  for (const [name, chosen] of state.inputs) fields.append("set", `${name}=${spell(chosen)}`);
  for (const title of state.hidden) fields.append("hide", title);
  // It comes last, so that a link which has been cut short shows it, and none ends in punctuation.
  fields.append("v", VERSION);
  return fields.toString();
}

function spell(chosen: number | Sweep): string {
  if (typeof chosen === "number") return String(chosen);
  return [chosen.from, chosen.to].join("..") + (chosen.step === 1 ? "" : `:${String(chosen.step)}`);
}

/** Undefined for a fragment that holds no program. */
export function fromFragment(fragment: string): Opened | undefined {
  const fields = new URLSearchParams(fragment);
  const source = fields.get("program");
  if (source === null) return undefined;
  const usual = stateOf(source.replace(/\r\n?/g, "\n"));
  const unread = new Set<string>();

  function choice<Key extends "dialect" | "view" | "layout">(key: Key, known: readonly State[Key][]): State[Key] {
    const wanted = fields.get(key) ?? usual[key];
    const found = known.find((name) => name === wanted);
    if (found === undefined) unread.add(`its ${key}`);
    return found ?? usual[key];
  }

  const inputs = new Map<string, number | Sweep>();
  for (const setting of fields.getAll("set")) {
    const { name, from, to, step = 1 } = SETTING.exec(setting)?.groups ?? {};
    const chosen = to === undefined ? Number(from) : { from: Number(from), to: Number(to), step: Number(step) };
    if (name !== undefined && isValid(chosen)) inputs.set(name, chosen);
    else unread.add("an input");
  }
  const dialects = catalog.dialects.map(({ word }) => word);
  const state: State = {
    source: usual.source,
    dialect: choice("dialect", dialects),
    inputs,
    view: choice("view", VIEWS),
    layout: choice("layout", LAYOUTS),
    hidden: fields.getAll("hide"),
  };
  const warning = warningFor(fields.get("v"), [...unread]);
  return warning === undefined ? { state } : { state, warning };
}

function warningFor(version: string | null, unread: string[]): string | undefined {
  if (!version) return "This link seems to have been cut short, so part of the program may be missing.";
  if (version !== VERSION) return "This link is from a later release, so some of it may not have been read.";
  if (unread.length > 0) return `Part of this link could not be read, and was left out: ${unread.join(" and ")}.`;
  return undefined;
}
