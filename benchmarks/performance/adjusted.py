"""An adjusted audit of a million synthetic rows, beside statsmodels' fit and marginal effects."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.performance.timing import BIASMON, Figure, cost_of, typical

ROWS = 1_000_000
CONTROLS = [f"x{at}" for at in range(10)]

# Its quickest route: arrays in place of a formula, and one fit.
_STATSMODELS = """
import sys
import pandas as pd
from statsmodels.discrete.discrete_model import Logit

rows = pd.read_parquet(sys.argv[1])
inputs = rows[sys.argv[2:]].assign(member=1.0 * (rows["race"] == "black"), one=1.0)
fit = Logit(1 - rows["approved"].to_numpy(), inputs.to_numpy()).fit(disp=0)
print(fit.conf_int(), fit.get_margeff(dummy=True).conf_int())
"""


def adjusted(folder: Path, repeats: int) -> Iterator[Figure]:
    random, path = np.random.default_rng(0), folder / "adjusted.parquet"
    member = random.random(ROWS) < 0.2
    factors = (random.normal(size=(ROWS, len(CONTROLS))) + 0.2 * member[:, None]).round(3)
    risk = factors @ np.linspace(0.1, 0.6, len(CONTROLS)) + 0.4 * member - 1.5
    pd.DataFrame(factors, columns=CONTROLS).assign(
        race=np.where(member, "black", "white"), approved=1 * (random.logistic(size=ROWS) > risk)
    ).to_parquet(path)
    flags = ["--decision", "approved", "--favorable", "1", "--facet", "race=white"]
    flags += [f"--control={name}" for name in CONTROLS]
    commands = (
        [BIASMON, "audit", str(path), *flags],
        [sys.executable, "-c", _STATSMODELS, str(path), *CONTROLS],
    )
    turns = [[cost_of(*command) for command in commands] for _ in range(repeats)]
    ours, theirs = (typical(list(own)) for own in zip(*turns, strict=True))
    for name, cost in (("adjusted audit", ours), ("statsmodels", theirs)):
        yield Figure(f"{name}: time", cost.seconds, "s")
        yield Figure(f"{name}: memory", cost.megabytes, "MB")
    yield Figure("adjusted audit / statsmodels: time", ours.seconds / theirs.seconds, "x", 1)
    yield Figure("adjusted audit / statsmodels: memory", ours.megabytes / theirs.megabytes, "x", 1)
