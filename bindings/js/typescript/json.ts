// Reads the module's JSON. `json.rs` says how it marks an integer that is too large for a number.

const START_OF_BIG_INTEGER = '{"":"';

export function parse(json: string): unknown {
  // A reviver makes parsing several times as slow, and is seldom needed.
  return JSON.parse(json, json.includes(START_OF_BIG_INTEGER) ? reviveBigInteger : undefined);
}

function reviveBigInteger(_key: string, value: unknown): unknown {
  const digits = (value as { ""?: unknown } | null)?.[""];
  return typeof digits === "string" ? BigInt(digits) : value;
}
