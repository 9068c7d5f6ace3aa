// The page's side of a worker.

import compressed from "../../build/module.gz";
import { workerSource } from "../built-in.js";
import { CRASHED, type Methods, type Problem, type Reply } from "./protocol.js";

const script = URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));

/** It is compiled once, so a new worker starts in a moment. */
export const compiledModule = (async () => {
  const text = atob(compressed);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
})();

export class EngineError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export class Engine {
  #worker: Worker | undefined;
  /** For each call that has no reply yet, from the oldest. */
  #waiting: ((reply: Reply) => void)[] = [];

  /** It rejects with an `EngineError`. If the call is dropped, it never settles. */
  call<Method extends keyof Methods>(
    method: Method,
    ...args: Parameters<Methods[Method]>
  ): Promise<ReturnType<Methods[Method]>> {
    const worker = (this.#worker ??= this.#start());
    void compiledModule.then(() => {
      worker.postMessage({ method, args });
    });
    return new Promise((resolve, reject) => {
      this.#waiting.push((reply) => {
        if ("problem" in reply) reject(new EngineError(reply.problem));
        else resolve(reply.result as ReturnType<Methods[Method]>);
      });
    });
  }

  /** Drops the calls in progress. A worker cannot be interrupted, so one that is busy is ended. */
  drop(): void {
    if (this.#waiting.length > 0) this.#end();
  }

  #end(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#waiting = [];
  }

  #start(): Worker {
    const worker = new Worker(script);
    void compiledModule.then((module) => {
      worker.postMessage(module);
    });
    worker.onmessage = ({ data: reply }: MessageEvent<Reply>) => {
      if (worker !== this.#worker) return;
      this.#waiting.shift()?.(reply);
      if ("problem" in reply && reply.problem.code === CRASHED) this.#end();
    };
    return worker;
  }
}

/** The problem of a failed call. Anything else is a bug, and is thrown again. */
export function problemOf(error: unknown): Problem {
  if (error instanceof EngineError) return error.problem;
  throw error;
}
