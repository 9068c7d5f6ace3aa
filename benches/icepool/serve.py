"""Times the icepool models for the benchmark: `python serve.py PATH_TO_games.jsonl`.

It checks every model against its case, and prints a JSON list of the games' names. Then it reads
a name from each line of input, solves that game, and prints the seconds that the model took.

icepool memoises in its modules and on shared dice. So this process never solves anything itself:
each check and each timing runs in a forked child, whose caches start cold and end with it.
"""

import gc
import json
import math
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from icepool import Die

from models import MODELS

Case = dict[str, Any]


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


def check(case: Case) -> bool:
    dice = MODELS[case["name"]](**case["inputs"])
    problems = [
        f"{case['name']}: {output}: {mismatch}"
        for die, (output, expected) in zip(dice, case["outputs"].items(), strict=True)
        for mismatch in mismatches(die, expected)
    ]
    for problem in problems:
        print(problem, file=sys.stderr)
    return not problems


def print_seconds(case: Case) -> bool:
    model, inputs = MODELS[case["name"]], case["inputs"]
    # A child copies each page that it first writes to. Collecting does much of that, untimed.
    gc.collect()
    start = time.perf_counter()
    model(**inputs)
    print(time.perf_counter() - start, flush=True)
    return True


def run_cold(job: Callable[[Case], bool], case: Case) -> None:
    """Runs the job in a child, and ends the server if it fails."""
    child = os.fork()
    if child == 0:
        passed = False
        try:
            passed = job(case)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0 if passed else 1)
    if os.waitpid(child, 0)[1] != 0:
        sys.exit(f"serve.py: the model of {case['name']!r} failed")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: serve.py PATH_TO_games.jsonl")
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    cases = {case["name"]: case for case in map(json.loads, lines)}

    for name in MODELS:
        if name not in cases:
            sys.exit(f"serve.py: {sys.argv[1]} has no game named {name!r}")
        run_cold(check, cases[name])
    print(json.dumps(list(MODELS)), flush=True)

    for line in sys.stdin:
        name = line.strip()
        if name not in MODELS:
            sys.exit(f"serve.py: there is no model of {name!r}")
        run_cold(print_seconds, cases[name])


if __name__ == "__main__":
    main()
