// The page: one state, and the parts that show it and change it.

import { catalog, examples } from "./built-in.js";
import { setUpDialogs } from "./dialogs.js";
import { byId, element } from "./dom.js";
import { Editor } from "./editor/editor.js";
import { compiledModule, problemOf } from "./engine/engine.js";
import { Keeper } from "./keeper.js";
import type { Opened } from "./link.js";
import { InputsPanel } from "./panels/inputs.js";
import { hideNotice, notify, warn } from "./panels/notice.js";
import { type Choices, OddsPanel } from "./panels/odds.js";
import { disableProblems, showProblems } from "./panels/problems.js";
import { clearTray, roll } from "./panels/tray.js";
import { hasSweep, setupOf, type State, stateOf, type Sweep } from "./state.js";

const FIRST_PROGRAM = stateOf(examples.find(({ name }) => name === "attack")?.source ?? "");

let state = FIRST_PROGRAM;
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
  const [before, after] = [state.inputs, new Map(state.inputs)];
  if (chosen === undefined) after.delete(name);
  else after.set(name, chosen);
  edit({ inputs: after });
  // A sweep is best read as a summary, and one setting value by value.
  if (hasSweep(after) !== hasSweep(before)) showAs({ view: hasSweep(after) ? "summary" : "exactly" });
}

/** Drops the work on the program as it was, and starts on it as it is. */
function follow(): void {
  clearTray();
  disableProblems();
  odds.find(setupOf(state));
  editor.analyse().then(
    (analysis) => {
      showProblems(analysis.diagnostics, editor);
      inputs.show(analysis.inputs, state.inputs);
      dialects.value = analysis.dialect;
      if (isDialectPicked && analysis.dialect !== state.dialect) notify("The program’s own dialect line wins.");
      isDialectPicked = false;
    },
    (error: unknown) => {
      warn(`The program could not be checked: ${problemOf(error).message}.`);
    },
  );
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

let isDialectPicked = false;
dialects.append(...catalog.dialects.map(({ word, summary }) => element("option", { title: summary }, word)));
dialects.onchange = () => {
  isDialectPicked = true;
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
