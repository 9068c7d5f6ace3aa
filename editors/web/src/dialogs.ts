// The dialogs from which a program can be opened: the gallery, the saved programs and the reference.

import { catalog, type Entry, examples } from "./built-in.js";
import { button, byId, capitalised, element, prose } from "./dom.js";
import { fromFragment } from "./link.js";
import * as saved from "./saved.js";
import { type State, stateOf } from "./state.js";

const MAX_PREVIEW_LENGTH = 200;

/** `id` is that of a saved program. */
type Open = (state: State, id?: string) => void;

export function setUpDialogs(open: Open): void {
  setUp("examples", open, gallery);
  setUp("saved", open, savedPrograms);
  setUp("reference", open, reference);
}

/** The content is made afresh each time that the dialog opens. */
function setUp(name: string, open: Open, content: (open: Open) => HTMLElement[]): void {
  const dialog = byId(name, HTMLDialogElement);
  const closeAndOpen: Open = (state, id) => {
    dialog.close();
    open(state, id);
  };
  byId(`show-${name}`, HTMLButtonElement).onclick = () => {
    dialog.showModal();
    byId(`${name}-content`, HTMLElement).replaceChildren(...content(closeAndOpen));
  };
  dialog.onclick = ({ target }) => {
    const isOnBackdrop = target === dialog;
    if (isOnBackdrop) dialog.close();
  };
}

function gallery(open: Open): HTMLElement[] {
  return examples.map(({ name, summary, source }) =>
    button(
      "tile",
      () => {
        open(stateOf(source));
      },
      element("strong", {}, capitalised(name)),
      element("span", {}, ...prose(summary)),
    ),
  );
}

function savedPrograms(open: Open): HTMLElement[] {
  return saved.all().flatMap((program) => {
    const state = fromFragment(program.fragment)?.state;
    if (!state) return [];
    const time = new Date(program.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const preview = element("code", {}, state.source.trim().slice(0, MAX_PREVIEW_LENGTH));
    const tile = button("tile", open.bind(null, state, program.id), preview, element("span", {}, time));
    // The row stays until the dialog is closed, so that a slip can be undone.
    const deleteOrRestore = () => {
      tile.disabled = !tile.disabled;
      if (tile.disabled) saved.remove(program.id);
      else saved.write(program);
      remover.textContent = tile.disabled ? "Undo" : "Delete";
    };
    const remover = button("quiet", deleteOrRestore, "Delete");
    return element("div", { className: "saved-row" }, tile, remover);
  });
}

function reference(open: Open): HTMLElement[] {
  const row = ({ word, summary, example }: Entry) => {
    const tryIt = button("example", open.bind(null, stateOf(example), undefined), example);
    return element("div", {}, element("dt", {}, word), element("dd", {}, ...prose(summary)), element("dd", {}, tryIt));
  };
  return catalog.sections.flatMap(([title, entries]) => [
    element("h3", {}, title),
    element("dl", {}, ...entries.map(row)),
  ]);
}
