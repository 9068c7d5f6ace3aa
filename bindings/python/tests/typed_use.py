"""Ordinary uses of the package, which have to pass mypy. Nothing runs this file."""

from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction

import numpy as np
from distributed import Client

import dicevm


def use(program: dicevm.Program, pool: ProcessPoolExecutor, client: Client) -> list[float]:
    exact: Fraction = program.odds(exact=True)[0].at_least(3)
    report = program.simulate(1e9, seed=np.int64(1), inputs={"ac": 15}, executor=pool)
    return [
        dicevm.roll("d20").total + 1,
        exact.numerator,
        program.odds()["damage"].pmf[0],
        round(report[0].margin_of_error, 4),
        report[0].counts[3],
        program.sample(10, progress=lambda done, total: print(done / total)).mean(),
        program.sweep(ac=range(5))[0].given,
        program.sweep({"ac": [1, 2]}, trials=10, executor=client)[0].trials,
    ]
