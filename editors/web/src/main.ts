// The page: one state, and the parts that show it and change it.

import { catalog, examples } from "./built-in.js";
import { setUpDialogs } from "./dialogs.js";
import { byId, element } from "./dom.js";
import { Editor } from "./editor/editor.js";
import { compiledModule, problemOf } from "./engine/engine.js";
import type { Analysis, Input } from "./engine/protocol.js";
import { Keeper } from "./keeper.js";
import type { Opened } from "./link.js";
import { InputsPanel } from "./panels/inputs.js";
import { hideNotice, notify, warn } from "./panels/notice.js";
import { type Choices, OddsPanel } from "./panels/odds.js";
import { disableProblems, showProblems } from "./panels/problems.js";
import { clearTray, roll } from "./panels/tray.js";
import { type ChosenInputs, hasSweep, setupOf, type State, stateOf, stillChosen, type Sweep } from "./state.js";

const TITLE = document.title;
const FIRST_PROGRAM = stateOf(examples.find(({ name }) => name === "attack")?.source ?? "");

let state = FIRST_PROGRAM;
/** Those that this program had when it last had no errors. */
let lastInputs: Input[] | undefined;
/** While a dialect has been picked and not yet analysed. */
let dialectBeforePick: string | undefined;
let hasWarnedOfStorage = false;

const keeper = new Keeper(() => {
  if (!hasWarnedOfStorage) warn("This browser cannot save your program. Copy its link to keep it.");
  hasWarnedOfStorage = true;
});
const editor = new Editor(byId("editor", HTMLElement), {
  setup: () => setupOf(state),
  onEdit: (source) => {
    edit({ source });
  },
  notify,
});
const inputs = new InputsPanel(chooseInput);
const odds = new OddsPanel(showAs);
const dialects = byId("dialect", HTMLSelectElement);

/** Shows another program. */
function show(opened: Opened): void {
  state = opened.state;
  if (opened.warning !== undefined) warn(opened.warning);
  lastInputs = undefined;
  editor.open(state.source);
  inputs.clear();
  odds.clear();
  follow();
  odds.showAs(state);
}

function open(opened: State, id?: string): void {
  hideNotice();
  keeper.open(opened, id);
  show({ state: opened });
}

function edit(change: Partial<State>): void {
  state = { ...state, ...change };
  keeper.keep(state, { isEdit: true });
  follow();
}

function showAs(choices: Partial<Choices>): void {
  state = { ...state, ...choices };
  keeper.keep(state, { isEdit: false });
  odds.showAs(state);
}

function chooseInput(name: string, chosen: number | Sweep | undefined): void {
  const all = new Map(state.inputs);
  if (chosen === undefined) all.delete(name);
  else all.set(name, chosen);
  setInputs(all);
}

function setInputs(chosen: ChosenInputs): void {
  const hadSweep = hasSweep(state.inputs);
  edit({ inputs: chosen });
  // A sweep is best read as a summary, and one setting value by value.
  if (hasSweep(chosen) !== hadSweep) showAs({ view: hadSweep ? "exactly" : "summary" });
}

/** Drops the work on the program as it was, and starts on it as it is. */
function follow(): void {
  const firstLine = /[^\s/].{0,39}/u.exec(state.source)?.[0];
  document.title = firstLine === undefined ? TITLE : `${firstLine} – ${TITLE}`;
  clearTray();
  disableProblems();
  odds.find(setupOf(state));
  editor.analyse().then(showAnalysis, (error: unknown) => {
    warn(`The program could not be checked: ${problemOf(error).message}.`);
  });
}

function showAnalysis(analysis: Analysis): void {
  showProblems(analysis.diagnostics, editor);
  inputs.show(analysis.inputs, state.inputs);
  dialects.value = analysis.dialect;
  if (dialectBeforePick !== undefined && analysis.dialect !== state.dialect) {
    notify("The program’s own dialect line wins.");
    edit({ dialect: dialectBeforePick });
  }
  dialectBeforePick = undefined;
  // An error may hide an input.
  if (analysis.diagnostics.some(({ severity }) => severity === "error")) return;
  const chosen = lastInputs ? stillChosen(state.inputs, lastInputs, analysis.inputs) : state.inputs;
  lastInputs = analysis.inputs;
  if (chosen.size < state.inputs.size) setInputs(chosen);
}

async function copyLink(): Promise<void> {
  const { link } = keeper;
  if (link === undefined) {
    notify("This program is too long for a link.");
    return;
  }
  try {
    await navigator.clipboard.writeText(link);
    notify("The link is copied. It holds the program and its inputs.");
  } catch {
    notify("The browser would not copy the link. It is in the address bar.");
  }
}

dialects.append(...catalog.dialects.map(({ word, summary }) => element("option", { title: summary }, word)));
dialects.onchange = () => {
  dialectBeforePick = state.dialect;
  edit({ dialect: dialects.value });
};

const actions: Record<string, () => unknown> = {
  new: () => {
    open(stateOf(""));
    editor.focus();
  },
  share: copyLink,
  explain: editor.explain.bind(editor),
  format: editor.format.bind(editor),
  roll: () => roll(setupOf(state)),
};
for (const [id, action] of Object.entries(actions)) byId(id, HTMLButtonElement).onclick = action;
setUpDialogs(open);

addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  void roll(setupOf(state));
});
addEventListener("popstate", () => {
  hideNotice();
  show(keeper.restore(FIRST_PROGRAM));
});
show(keeper.restore(FIRST_PROGRAM));

compiledModule.catch(() => {
  warn("This browser cannot run the playground, which needs WebAssembly with SIMD.");
});
// A page that is opened from a folder has no need of a service worker, and can have none.
if (location.protocol !== "file:" && "serviceWorker" in navigator) void navigator.serviceWorker.register("offline.js");
