// A worker that runs the module. The page starts a few, and ends any whose work is no longer wanted.

import { Editor, initSync, roll, Run } from "../build/dicevm_web.js";
import { CRASHED, type Methods, type Problem, type Reply, type Request } from "../src/engine/protocol.js";

/** A long run is cut into slices of about this length, so that the page can ask for a drawing between. */
const SLICE_MILLISECONDS = 30;

let analysed: { setup: string; editor: Editor } | undefined;
let run: Run | undefined;

function editorFor(setup: string): Editor {
  if (analysed?.setup !== setup) {
    analysed?.editor.free();
    analysed = { setup, editor: new Editor(setup) };
  }
  return analysed.editor;
}

function started(): Run {
  if (!run) throw new Error("no run has been started");
  return run;
}

/** Takes steps until one says that it was the last, or the slice is over. */
function slice(step: () => boolean): boolean {
  const end = performance.now() + SLICE_MILLISECONDS;
  while (!step()) {
    if (performance.now() > end) return false;
  }
  return true;
}

/** The module's JSON has the types of the protocol. */
function parse(json: string): never {
  return JSON.parse(json) as never;
}

const methods: Methods = {
  analyse: (setup) => parse(editorFor(setup).analysis()),
  hover: (setup, offset) => parse(editorFor(setup).hover(offset)),
  hints: (setup) => parse(editorFor(setup).hints()),
  complete: (setup, offset) => parse(editorFor(setup).completions(offset)),
  format: (setup) => parse(editorFor(setup).format()),
  roll: (setup, seed) => parse(roll(setup, seed)),
  start(setup) {
    run?.free();
    run = undefined;
    run = new Run(setup);
    return null;
  },
  calculate: () => slice(() => started().calculateStep()),
  simulate: (trials) => slice(() => started().simulateStep(trials)),
  show: (display) => parse(started().show(JSON.stringify(display))),
  csv: (display) => started().csv(JSON.stringify(display)),
  svg: (display) => started().svg(JSON.stringify(display)),
};

function toProblem(thrown: unknown): Problem {
  if (typeof thrown === "string") return parse(thrown);
  return {
    code: CRASHED,
    message: "this is too deep or too large for the browser",
    hint: String(thrown),
    line: null,
    setting: null,
  };
}

self.onmessage = ({ data }: MessageEvent<Request>) => {
  if (data instanceof WebAssembly.Module) {
    initSync({ module: data });
    return;
  }
  let reply: Reply;
  try {
    reply = { result: (methods[data.method] as (...args: unknown[]) => unknown)(...data.args) };
  } catch (thrown) {
    reply = { problem: toProblem(thrown) };
  }
  self.postMessage(reply);
};
