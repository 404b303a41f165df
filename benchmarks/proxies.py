"""How often `proxies` flags noise, and how well it finds a planted proxy, in synthetic tables."""

import argparse
from typing import Any

import numpy as np
from scipy.stats import norm

from monitor.analysis.proxies.findings import Groups, ProxyFinding, Together, find_proxies
from monitor.analysis.proxies.importance import Attributions
from monitor.analysis.proxies.together import predict_group
from monitor.core.sample import Feature

ROWS = 2_000
_SIZES = {"large": 1_560, "middle": 400, "small": 40}
_TRUE_AUC = float(norm.cdf(1 / np.sqrt(2)))  # of two normals one SD apart


def _numbers(values: Any) -> Feature:
    return Feature(np.asarray(values, float), np.isnan(values).astype(np.intp))


def _noise(random: np.random.Generator) -> dict[str, Feature]:
    return {
        "number": _numbers(random.normal(size=ROWS)),
        "skewed": _numbers(random.lognormal(size=ROWS) * (random.random(ROWS) < 0.1)),
        "zip": _numbers(random.integers(10_000, 10_300, ROWS)),
        "word": Feature(np.full(ROWS, np.nan), random.integers(1, 6, ROWS)),
        "gaps": _numbers(np.where(random.random(ROWS) < 0.3, np.nan, random.normal(size=ROWS))),
        "serial": _numbers(random.permutation(ROWS)),
    }


def _run(
    seed: int, *, planted: bool = False, together: Together | None = None
) -> list[ProxyFinding]:
    random = np.random.default_rng([seed, planted])
    labels = random.permutation(np.repeat(list(_SIZES), list(_SIZES.values())))
    features = _noise(random)
    if planted:
        features["planted"] = _numbers(random.normal(size=ROWS) + (labels == "small"))
    groups = Groups("facet", {name: np.flatnonzero(labels == name) for name in _SIZES}, "large")
    unexplained = Attributions({}, np.ones(ROWS))
    return find_proxies([groups], features, unexplained, together or (lambda *_: "not measured"))


def _of(findings: list[ProxyFinding], feature: str | None, group: str) -> ProxyFinding:
    return next(own for own in findings if (own.feature, own.group) == (feature, group))


def _holds(finding: ProxyFinding, auc: float) -> bool:
    return (finding.low or 0) <= auc <= (finding.high or 0)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.proxies", description=__doc__)
    parser.add_argument("--runs", type=int, default=400, help="of noise; the others take fewer")
    runs = parser.parse_args().runs
    planted = [_of(_run(seed, planted=True), "planted", "small") for seed in range(runs // 2)]
    joint = (_run(seed, together=predict_group) for seed in range(runs * 3 // 20))
    for question, answers in {
        "Noise alone: anything is flagged": [
            any(own.proxy for own in _run(seed)) for seed in range(runs)
        ],
        "A feature shifted by one SD for the 2% group is flagged, ranks first and names that "
        "group": [bool(own.proxy and own.rank == 1 and own.strongest) for own in planted],
        "Its interval holds the true AUC": [_holds(own, _TRUE_AUC) for own in planted],
        "Noise alone: the joint interval for the 20% group holds 0.5": [
            _holds(_of(findings, None, "middle"), 0.5) for findings in joint
        ],
    }.items():
        print(f"| {question} | {sum(answers)} of {len(answers)} |")


if __name__ == "__main__":
    main()
