"""Group discovery beside AIF360's bias scan (MDSS), on synthetic tables with a planted pocket."""

import argparse
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from monitor.analysis.discovery.clusters import unusual_clusters
from monitor.analysis.discovery.rules import read_variable, rule_mask
from monitor.analysis.discovery.search import discover
from monitor.core.arrays import Mask

ROWS, SHARE = 20_000, 0.05
BASE_RATES = (0.05, 0.1, 0.2)
_NUMBERS = ("tenure", "age", "income", "debt")
_BINS, _RESTARTS = 10, 10  # the restarts are AIF360's default

Finder = Callable[[pd.DataFrame, Mask], tuple[float, Mask]]  # a score, and the first group


def table(random: np.random.Generator, rows: int = ROWS) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "region": random.choice(["north", "south", "east", "west"], rows),
            "channel": random.choice(["web", "branch", "broker"], rows, p=[0.5, 0.3, 0.2]),
            "branch": [f"b{code}" for code in random.integers(0, 60, rows)],
            "tenure": random.integers(0, 30, rows),
            "age": random.integers(18, 78, rows),
            "income": random.lognormal(10.8, 0.5, rows).round(),
            "debt": np.where(random.random(rows) < 0.1, np.nan, random.random(rows).round(3)),
        }
    )


def _nearest(t: pd.DataFrame) -> "pd.Series[bool]":
    distance = ((t.age - 30) / 60) ** 2 + ((t.tenure - 20) / 30) ** 2
    return distance <= distance.quantile(SHARE)


# Each holds about 5% of the rows.
POCKETS: dict[str, Callable[[pd.DataFrame], "pd.Series[bool]"]] = {
    "A value and a threshold": lambda t: (t.region == "west") & (t.tenure < 6),
    "Two thresholds": lambda t: (t.age >= 63) & (t.income < 32_200),
    "Three features": lambda t: (t.channel == "web") & (t.age < 37) & (t.debt >= 0.65),
    "A band of one number": lambda t: t.income.between(55_000, 58_800),
    "Three of 60 branches": lambda t: t.branch.isin(["b7", "b23", "b41"]),
    "A missing value and a value": lambda t: t.debt.isna() & (t.channel == "web"),
    "A disc in two numbers": _nearest,
}


def ours(frame: pd.DataFrame, errors: Mask) -> tuple[float, Mask]:
    """From text, as a source gives it. The score is 1 if anything is reported."""
    texts = {str(name): frame[name].astype("str").fillna("").tolist() for name in frame}
    columns = {name: read_variable(own) for name, own in texts.items()}
    leads = discover(columns, errors, np.arange(len(errors)), "error", unusual_clusters).leads
    return (1, rule_mask(leads[0].conditions, columns)) if leads else (0, errors & False)


def mdss(frame: pd.DataFrame, errors: Mask, penalty: float) -> tuple[float, Mask]:
    """It needs categories, so numbers are cut at deciles. It looks only for a higher rate."""
    logging.disable(logging.WARNING)  # AIF360 lists the extras that it lacks
    from aif360.detectors import bias_scan

    binned = frame.assign(**{n: pd.qcut(frame[n], _BINS, labels=False) for n in _NUMBERS})
    coded = binned.apply(lambda column: pd.factorize(column, use_na_sentinel=False)[0])
    subset, score = bias_scan(
        coded,
        pd.Series(errors.astype(int)),
        favorable_value=1,
        overpredicted=False,
        num_iters=_RESTARTS,
        penalty=penalty,
    )
    met = np.ones(len(frame), bool)
    for name, values in subset.items():
        met &= coded[name].isin(values).to_numpy()
    return float(score), met


@dataclass(frozen=True)
class Run:
    score: float
    overlap: float  # Jaccard's, of the first group with the pocket
    seconds: float


def run(find: Finder, pocket: str | None, seed: int, factor: float = 3) -> Run:
    """Seeds take the base rates in turn."""
    random = np.random.default_rng([seed, [None, *POCKETS].index(pocket)])
    frame = table(random)
    planted = POCKETS[pocket](frame).to_numpy() if pocket else np.zeros(ROWS, bool)
    rate = BASE_RATES[seed % len(BASE_RATES)]
    errors = random.random(ROWS) < np.where(planted, factor * rate, rate)
    start = time.process_time()
    score, met = find(frame, errors)
    seconds = time.process_time() - start
    return Run(score, (met & planted).sum() / max((met | planted).sum(), 1), seconds)


def summary(runs: Sequence[Run], threshold: float = 0) -> tuple[int, float]:
    """The runs that report the pocket, with an overlap of a half or more; the median overlap."""
    overlaps = [own.overlap if own.score > threshold else 0 for own in runs]
    return int(sum(overlap >= 0.5 for overlap in overlaps)), float(np.median(overlaps))


def _print_row(name: str, mine: list[list[Run]], theirs: list[list[Run]], threshold: float) -> None:
    shared = [own[: len(other)] for own, other in zip(mine, theirs, strict=True)]
    cells = []
    for by_pocket, least in ((mine, 0.0), (shared, 0.0), (theirs, threshold)):
        runs = list(chain(*by_pocket))
        found, overlap = summary(runs, least)
        cells.append(f"{f'{found}/{len(runs)}':>9}{overlap:>6.2f}")
    print(f"{name:<36}{''.join(cells)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.discovery", description=__doc__)
    parser.add_argument("--runs", type=int, default=21, help="of ours, for each pocket")
    parser.add_argument("--shared", type=int, default=6, help="of those, the ones MDSS gets too")
    parser.add_argument("--fair", type=int, default=200, help="runs of ours with no pocket")
    parser.add_argument("--penalty", type=float, default=2, help="MDSS's, for each value")
    options = parser.parse_args()
    rival = partial(mdss, penalty=options.penalty)
    fair = [run(ours, None, seed) for seed in range(options.fair)]
    print(f"Fair tables with a finding: {sum(own.score for own in fair):.0f}/{len(fair)}")
    # A fair table beats the best of 19 others one time in 20.
    threshold = max(run(rival, None, seed).score for seed in range(19))
    print(f"MDSS reports a score over {threshold:.2f}, its highest on 19 fair tables")
    print(f"{'found, and median overlap':<36}{'ours':>15}{'ours, shared':>15}{'MDSS':>15}")
    timed: list[tuple[float, float]] = []
    for factor in (3, 2):
        mine: list[list[Run]] = []
        theirs: list[list[Run]] = []
        for pocket in POCKETS:
            mine.append([run(ours, pocket, seed, factor) for seed in range(options.runs)])
            theirs.append([run(rival, pocket, seed, factor) for seed in range(options.shared)])
            _print_row(f"{factor}x {pocket}", mine[-1:], theirs[-1:], threshold)
            timed += [(a.seconds, b.seconds) for a, b in zip(mine[-1], theirs[-1], strict=False)]
        for turn, rate in enumerate(BASE_RATES):
            own, other = ([r[turn :: len(BASE_RATES)] for r in side] for side in (mine, theirs))
            _print_row(f"{factor}x All, at a base rate of {rate:.0%}", own, other, threshold)
        _print_row(f"{factor}x All", mine, theirs, threshold)
    print("Median CPU seconds: ours {:.2f}, MDSS {:.2f}".format(*np.median(timed, axis=0)))


if __name__ == "__main__":
    main()
