// What the build puts into the page.

export interface Example {
  name: string;
  summary: string;
  source: string;
}

/** A word of the language. */
export interface Entry {
  word: string;
  /** Backticks mark notation. */
  summary: string;
  example: string;
}

declare const CATALOG: { sections: [title: string, entries: Entry[]][]; dialects: Entry[] };
declare const EXAMPLES: Example[];
declare const WORKER_SOURCE: string;

export const catalog = CATALOG;
export const examples = EXAMPLES;
export const workerSource = WORKER_SOURCE;
