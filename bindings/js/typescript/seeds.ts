// Fresh seeds, from the host's source of entropy. WebAssembly has none of its own.

/** Asking the host takes longer than a roll, so each request fills this. */
const entropy = new BigUint64Array(256);
let used = entropy.length;

/** It is below 2^53, so that a number holds it. */
export function randomSeed(): bigint {
  if (used === entropy.length) {
    crypto.getRandomValues(entropy);
    used = 0;
  }
  return BigInt.asUintN(53, entropy[used++] as bigint);
}
