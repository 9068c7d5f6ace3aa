// The programs that this browser keeps. Each has a key of its own, so that tabs do not undo each other.

const PREFIX = "dicevm:program:";

export interface Saved {
  id: string;
  /** In milliseconds since 1970. */
  time: number;
  fragment: string;
}

export function newId(): string {
  return crypto.getRandomValues(new BigUint64Array(1)).join();
}

export function read(id: string): Saved | undefined {
  const { time, fragment } =
    /^(?<time>\d+) (?<fragment>.*)$/s.exec(localStorage.getItem(PREFIX + id) ?? "")?.groups ?? {};
  return fragment === undefined ? undefined : { id, time: Number(time), fragment };
}

/** From the newest. */
export function all(): Saved[] {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  return keys.flatMap((key) => read(key.slice(PREFIX.length)) ?? []).sort((a, b) => b.time - a.time);
}

export function write({ id, time, fragment }: Saved): void {
  localStorage.setItem(PREFIX + id, `${String(time)} ${fragment}`);
}

export function remove(id: string): void {
  localStorage.removeItem(PREFIX + id);
}
