// The editor. It knows nothing of the notation: every feature comes from the engine.

import { acceptCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import * as lint from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import * as codemirror from "@codemirror/view";

import { capitalised, element, sentence } from "../dom.js";
import { Engine } from "../engine/engine.js";
import type { Analysis, Diagnostic, Edit, Range } from "../engine/protocol.js";
import { blocksElement } from "./blocks.js";
import { colours, setColours } from "./colours.js";
import { completions } from "./completion.js";
import { hints, setHints } from "./hints.js";

/** A pause in typing. */
const HINT_DELAY_MILLISECONDS = 300;

/** What the editor needs of the page. */
export interface Host {
  /** For the text as it is now. */
  setup(): string;
  onEdit(source: string): void;
  notify(message: string): void;
}

export class Editor {
  readonly #host: Host;
  readonly #engine = new Engine();
  /** Hints may take a while, and must not hold up a completion. */
  readonly #hintEngine = new Engine();
  #hintTimer: number | undefined;
  readonly #view: codemirror.EditorView;
  readonly #hover = codemirror.hoverTooltip((_view, offset, side) => this.#tooltip(side < 0 ? offset - 1 : offset), {
    hideOnChange: true,
  });

  constructor(parent: HTMLElement, host: Host) {
    this.#host = host;
    this.#view = new codemirror.EditorView({ parent });
  }

  /** Replaces the text, and forgets the edits that could be undone. */
  open(source: string): void {
    this.#view.setState(EditorState.create({ doc: source, extensions: this.#extensions() }));
  }

  /** Drops all work on earlier texts, and colours and underlines this one. */
  async analyse(): Promise<Analysis> {
    this.#engine.drop();
    this.#hintEngine.drop();
    clearTimeout(this.#hintTimer);
    this.#hintTimer = setTimeout(() => void this.#showHints(), HINT_DELAY_MILLISECONDS);
    const analysis = await this.#engine.call("analyse", this.#host.setup());
    const diagnostics = analysis.diagnostics.map((diagnostic) => this.#underline(diagnostic));
    this.#view.dispatch(lint.setDiagnostics(this.#view.state, diagnostics), {
      effects: setColours.of(analysis.colours),
    });
    return analysis;
  }

  async format(): Promise<void> {
    const edits = await this.#engine.call("format", this.#host.setup());
    if (edits === null) this.#host.notify("A program with errors cannot be formatted.");
    else if (edits.length === 0) this.#host.notify("It is formatted already.");
    else this.apply(edits);
  }

  /** Shows the hover at the cursor, for those who have no mouse. */
  explain(): void {
    const { head } = this.#view.state.selection.main;
    const isAtEnd = /^\s?$/.test(this.#view.state.sliceDoc(head, head + 1));
    this.focus();
    codemirror.activateHover(this.#view, head, isAtEnd ? -1 : 1, {
      tooltip: this.#hover,
      until: ({ docChanged, selection }) => docChanged || selection !== undefined,
    });
  }

  apply(edits: Edit[]): void {
    this.#view.dispatch({ changes: edits, userEvent: "input.fix" });
    this.focus();
  }

  select([anchor, head]: Range): void {
    this.#view.dispatch({ selection: { anchor, head }, scrollIntoView: true });
    this.focus();
  }

  lineAt(offset: number): number {
    return this.#view.state.doc.lineAt(offset).number;
  }

  focus(): void {
    this.#view.focus();
  }

  #extensions(): Extension {
    const { EditorView } = codemirror;
    return [
      codemirror.lineNumbers(),
      codemirror.highlightSpecialChars(),
      codemirror.placeholder("Type a roll, such as 4d6kh3"),
      codemirror.tooltips({ position: "fixed" }),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Program" }),
      history(),
      bracketMatching(),
      colours,
      hints,
      this.#hover,
      completions((offset) => this.#engine.call("complete", this.#host.setup(), offset)),
      codemirror.keymap.of([
        // The page rolls on this key, so it must not insert a line too.
        command("Mod-Enter", () => undefined),
        command("Mod-i", this.explain.bind(this)),
        command("Shift-Alt-f", this.format.bind(this)),
        { key: "Escape", run: closeHovers },
        { key: "Tab", run: acceptCompletion },
        { key: "F8", run: lint.nextDiagnostic },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) this.#host.onEdit(state.doc.toString());
      }),
    ];
  }

  async #showHints(): Promise<void> {
    const all = await this.#hintEngine.call("hints", this.#host.setup()).catch(() => []);
    this.#view.dispatch({ effects: setHints.of(all) });
  }

  async #tooltip(offset: number): Promise<codemirror.Tooltip | null> {
    const hover = await this.#engine.call("hover", this.#host.setup(), Math.max(offset, 0)).catch(() => null);
    if (!hover) return null;
    const [pos, end] = hover.range;
    return { pos, end, create: () => ({ dom: blocksElement(hover.blocks) }) };
  }

  #underline({ range: [from, to], severity, message, hint, fixes }: Diagnostic): lint.Diagnostic {
    const { doc } = this.#view.state;
    const actions = fixes.map(({ title, edits }) => ({
      name: capitalised(title.replaceAll("`", "")),
      apply: () => {
        // The underline outlasts an edit until the next analysis, and by then the fix has other places.
        if (this.#view.state.doc === doc) this.apply(edits);
      },
    }));
    const renderMessage = () => element("div", {}, ...sentence(message), hint && element("p", {}, ...sentence(hint)));
    return { from, to, severity, message, renderMessage, actions };
  }
}

/** A binding that keeps its key from all later ones. */
function command(key: string, action: () => unknown): codemirror.KeyBinding {
  const run = () => {
    action();
    return true;
  };
  return { key, run };
}

/** It returns false, so that the later bindings of its key run too. */
function closeHovers(view: codemirror.EditorView): boolean {
  view.dispatch({ effects: codemirror.closeHoverTooltips });
  return false;
}
