"""Which features stand in for a protected attribute, and whether the model leans on them."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from monitor.analysis.proxies.alone import Auc, Folds, associate, mean_auc, pair_up
from monitor.analysis.proxies.importance import AttributionGap, Attributions, gaps, importances
from monitor.core.arrays import Indexes
from monitor.core.sample import Feature
from monitor.metrics.statistics import holm

LEAST_ROWS = 20
LEAST_AUC = 0.55
ALPHA = 0.05
LEAST_SHARE = 0.05

Together = Callable[[Sequence[Feature], Folds], Auc | str]


@dataclass(frozen=True)
class Groups:
    """A facet or an intersection, in the sample."""

    facet: str
    members: Mapping[str, Indexes]
    reference: str | None
    itself: Collection[str] = ()  # features that are the facet's own column


@dataclass(frozen=True)
class ProxyFinding:
    facet: str
    group: str | None  # None: the facet as a whole
    reference: str | None
    feature: str | None = None  # None: all the features together
    rank: int | None = None
    strongest: bool | None = None  # of the facet's groups, the feature tells this one apart most
    auc: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    proxy: bool | None = None
    importance: float | None = None
    importance_share: float | None = None
    group_importance_share: float | None = None
    influential: bool | None = None
    gap: float | None = None
    gap_low: float | None = None
    gap_high: float | None = None
    gap_share: float | None = None
    n_group: int = 0
    n_reference: int = 0
    reason: str | None = None


def find_proxies(
    facets: Sequence[Groups],
    features: Mapping[str, Feature],
    attributions: Attributions,
    together: Together,
) -> list[ProxyFinding]:
    """For each facet: its features in order of rank, then all of them together."""
    found = [f for groups in facets for f in _measure(groups, features, attributions, together)]
    tested = [index for index, finding in enumerate(found) if finding.p_value is not None]
    adjusted = holm([found[index].p_value or 0.0 for index in tested])
    least_share = min(LEAST_SHARE, 1 / max(1, len(attributions.values)))
    for index, p_value in zip(tested, adjusted, strict=True):
        found[index] = _judged(found[index], p_value, least_share)
    return [f for groups in facets for f in _ranked([f for f in found if f.facet == groups.facet])]


def _measure(
    groups: Groups, features: Mapping[str, Feature], attributions: Attributions, together: Together
) -> Iterator[ProxyFinding]:
    others = dict(sorted(groups.members.items()))
    reference = others.pop(groups.reference or "", np.zeros(0, np.intp))
    whole = ProxyFinding(groups.facet, None, groups.reference, n_reference=len(reference))
    overall = importances(attributions, np.arange(len(attributions.weights)))
    usable = [feature for name, feature in features.items() if name not in groups.itself]
    joint: list[tuple[Auc | str, int]] = []
    for group, rows in others.items():
        base, pair = replace(whole, group=group, n_group=len(rows)), pair_up(rows, reference)
        lack = _too_few(len(rows), len(reference))
        within = {} if lack else importances(attributions, rows)
        parts, total = ({}, None) if lack else gaps(attributions, rows, reference)
        for name, feature in features.items():
            mean, share = overall.get(name, (None, None))
            own = replace(base, feature=name, importance=mean, importance_share=share)
            own = replace(own, group_importance_share=within.get(name, (None, None))[1])
            own = _with_gap(own, parts.get(name), total, share=True)
            found = "it is the facet itself" if name in groups.itself else lack
            if isinstance(measured := found or associate(feature, pair), str):
                yield replace(own, reason=measured)
            else:
                yield _with_auc(replace(own, p_value=measured.p_value), measured.auc)
        joint.append((lack or together(usable, pair), len(rows)))
        yield _with_auc(_with_gap(base, total, total, share=False), joint[-1][0])
    if known := [(auc, size) for auc, size in joint if isinstance(auc, Auc)]:
        whole = replace(whole, n_group=sum(size for _, size in known))
        yield _with_auc(whole, mean_auc([auc for auc, _ in known]))
    else:
        reason = max(joint, key=lambda entry: entry[1])[0] if joint else "fewer than two groups"
        yield _with_auc(whole, reason)


def _too_few(group: int, reference: int) -> str | None:
    if min(group, reference) >= LEAST_ROWS:
        return None
    return (
        f"fewer than {LEAST_ROWS} rows in the {'reference' if reference < LEAST_ROWS else 'group'}"
    )


def _with_auc(finding: ProxyFinding, auc: Auc | str) -> ProxyFinding:
    if isinstance(auc, str):
        return replace(finding, reason=auc)
    return replace(finding, auc=auc.value, low=auc.low, high=auc.high)


def _with_gap(
    finding: ProxyFinding, gap: AttributionGap | None, total: AttributionGap | None, *, share: bool
) -> ProxyFinding:
    if not (gap and total):
        return finding
    # A share of a whole that may be zero could be any number at all.
    clear = share and (total.low > 0 or total.high < 0)
    part = gap.value / total.value if clear else None
    return replace(finding, gap=gap.value, gap_low=gap.low, gap_high=gap.high, gap_share=part)


def _judged(finding: ProxyFinding, p_value: float, least_share: float) -> ProxyFinding:
    proxy = p_value < ALPHA and (finding.auc or 0) >= LEAST_AUC
    share = max(finding.importance_share or 0, finding.group_importance_share or 0)
    influential = None if finding.importance is None else proxy and share >= least_share
    return replace(finding, p_value=p_value, proxy=proxy, influential=influential)


def _ranked(findings: list[ProxyFinding]) -> Iterator[ProxyFinding]:
    """By the interval's lower end, so that the noise of a tiny group doesn't come first."""
    by_feature: dict[str, list[ProxyFinding]] = {}
    for finding in sorted(findings, key=lambda f: (not f.proxy, -(f.low or 0), -f.n_group)):
        if finding.feature is not None:
            by_feature.setdefault(finding.feature, []).append(finding)

    def strength(own: list[ProxyFinding]) -> tuple[bool, float, float]:
        return bool(own[0].proxy), max(own[0].low or 0, 0.5), own[0].auc or 0

    for rank, own in enumerate(sorted(by_feature.values(), key=strength, reverse=True), 1):
        for index, finding in enumerate(own):
            yield replace(finding, rank=None if own[0].auc is None else rank, strongest=not index)
    yield from (finding for finding in findings if finding.feature is None)
