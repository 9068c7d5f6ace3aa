"""Times the icepool models for the benchmark: `python serve.py PATH_TO_games.jsonl [--check]`.

It prints a JSON list of the games' names. Then for each line of input, `plain NAME` or
`tuned NAME`, it solves that game and prints the seconds that the model took.

Each answer is checked against its case before its time is printed, and a wrong one ends the server.
Checking them all at the start would take most of a minute. `--check` does only that.
"""

import gc
import json
import math
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import icepool
from icepool import Die, MultisetEvaluator, Pool
from icepool.math import comb_row_cache

import plain
import tuned

Case = dict[str, Any]

RIVALS = {"plain": plain.MODELS, "tuned": plain.MODELS | tuned.MODELS}


def mismatches(die: Die[Any], expected: dict[str, Any]) -> Iterator[str]:
    if "pmf" in expected:
        pmf = {str(outcome): float(die.probability(outcome)) for outcome in die}
        for outcome in sorted(pmf.keys() | expected["pmf"].keys()):
            found, wanted = pmf.get(outcome, 0), expected["pmf"].get(outcome, 0)
            if abs(found - wanted) > 1e-9:
                yield f"the chance of {outcome} is {found}, but the case has {wanted}"
    else:
        for moment, found in ("mean", float(die.mean())), ("variance", float(die.variance())):
            if not math.isclose(found, expected[moment], rel_tol=1e-8):
                yield f"the {moment} is {found}, but the case has {expected[moment]}"


def clear_caches() -> None:
    """Forgets all that icepool 2.1.3 memoises for these models. Other versions may keep more.

    A process for each solve would need no such list, but would add its page faults to the time.
    """
    # Dice memoise their own sums, and `d` and the pools are what keep dice alive.
    icepool.d.cache_clear()
    Pool.clear_cache()  # type: ignore[no-untyped-call]
    comb_row_cache.clear()
    for shared in vars(icepool.evaluator).values():
        if isinstance(shared, MultisetEvaluator):
            vars(shared).pop("_cache", None)
    gc.collect()


def seconds_to_solve(rival: str, case: Case) -> float:
    model = RIVALS[rival][case["name"]]
    clear_caches()
    start = time.perf_counter()
    dice = model(**case["inputs"])
    seconds = time.perf_counter() - start

    problems = [
        f"serve.py: {rival} {case['name']}: {output}: {mismatch}"
        for die, (output, expected) in zip(dice, case["outputs"].items(), strict=True)
        for mismatch in mismatches(die, expected)
    ]
    if problems:
        sys.exit("\n".join(problems))
    return seconds


def serve(cases: dict[str, Case]) -> None:
    print(json.dumps(list(plain.MODELS)), flush=True)
    for line in sys.stdin:
        request = line.strip()
        rival, _, name = request.partition(" ")
        if rival not in RIVALS or name not in RIVALS[rival]:
            sys.exit(f"serve.py: {request!r} is not `plain NAME` or `tuned NAME` for a listed game")
        print(seconds_to_solve(rival, cases[name]), flush=True)


def check_all(cases: dict[str, Case]) -> None:
    for rival, models in ("plain", plain.MODELS), ("tuned", tuned.MODELS):
        for name in models:
            print(f"{seconds_to_solve(rival, cases[name]):8.4f} s  {rival} {name}", flush=True)


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--check"]):
        sys.exit("usage: serve.py PATH_TO_games.jsonl [--check]")
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    cases = {case["name"]: case for case in map(json.loads, lines)}
    for name in plain.MODELS:
        if name not in cases:
            sys.exit(f"serve.py: {sys.argv[1]} has no game named {name!r}")

    if sys.argv[2:]:
        check_all(cases)
    else:
        serve(cases)


if __name__ == "__main__":
    main()
