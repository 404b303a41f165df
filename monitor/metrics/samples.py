"""What counts can't show, and a sample can: matched pairs, FlipTest, and features' distances."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from math import isfinite
from typing import TYPE_CHECKING, Any

from monitor.core.arrays import Floats, Indexes, Integers, Mask, np
from monitor.core.cube import NEIGHBOURS, Cube, Sums
from monitor.core.results import Pairings, Pairs
from monitor.core.sample import Feature, Sample
from monitor.metrics.families.data import DISTANCES, distance, in_bins
from monitor.metrics.references import reference_of
from monitor.metrics.spec import Spec

if TYPE_CHECKING:
    from scipy.spatial import KDTree

CALIPER = 0.2  # standard deviations, as a root mean square over the features
NEIGHBOURS_ASKED = 5
_CANDIDATES = 6
_MOST_ROUNDS = 40
_RIDGE_ON_GROUP, _RIDGE_ON_FEATURES = 1.0, 0.05  # in doubt, the features get the credit
_MOST_STEPS = 30
_MOST_LABELS = 32  # of one text feature; rarer labels all sit at its origin


def analyse_sample(
    spec: Spec, sample: Sample, references: Mapping[str, str], codes: Collection[str]
) -> tuple[Pairings, Cube]:
    """Each group's pairs, and FlipTest's sums, which are added to the counts so that they pool.

    Of the metrics that need features, which are costly, only those in `codes` are worked out.
    """
    pairings: Pairings = {}
    sums: Sums = {}
    wanted = set(codes) if sample.features and len(sample.block) else set()
    points = embed(sample.features, len(sample.block)) if wanted & {"FT", "FT1"} else None
    numbers = {name: feature.numbers for name, feature in sample.features.items()}
    for name, parts in spec.all_facets.items():
        members = sample.members(parts)
        if (reference := members.pop(reference_of(parts, references) or "", None)) is None:
            continue
        paired = {group: Pairs(unmatched=len(own)) for group, own in members.items()}
        if spec.decision.type == "binary":
            rows = Matchable(sample.decisions[""].astype(bool), sample.block, numbers)
            paired = pair_groups(rows, members, reference)
        for group, own in members.items():
            ranked = (
                rank_divergences(sample.features, own, reference) if "FEATURES" in wanted else []
            )
            pairings[name, group] = replace(paired[group], divergences=ranked)
            if points is not None:
                by_vote = spec.decision.type != "number"
                neighbours = neighbours_of(points, own, reference, by_vote=by_vote)
                flips = flip_sums(sample.decisions, own, reference, neighbours)
                if spec.decision.type == "binary":
                    shares = sample.decisions[""][neighbours].mean(axis=1)
                    rounding = round(float(np.sum(np.rint(shares) - shares)), 3) + 0.0
                    voted = replace(pairings[name, group], voted=len(own), rounding=rounding)
                    pairings[name, group] = voted
                sums |= {(name, group, NEIGHBOURS + label): s for label, s in flips.items()}
    return pairings, Cube(sums=sums)


@dataclass(frozen=True)
class Matchable:
    """Rows with a valid decision, in order of id hash."""

    favorable: Mask
    block: Indexes  # equal where the stratum and every non-numeric feature are equal
    features: Mapping[str, Floats]  # NaN where a value is no number


def pair_groups(
    sample: Matchable, members: Mapping[str, Indexes], reference: Indexes
) -> dict[str, Pairs]:
    """Pair each group with the reference. Groups draw on it independently of one another."""
    standardised = {
        name: scores
        for name, values in sample.features.items()
        if (scores := _standardise(values)) is not None
    }
    matcher = (
        _Nearest(sample.block, list(standardised.values()), reference)
        if standardised
        else _InOrder(sample.block, reference)
    )
    paired = {}
    for group, rows in members.items():
        own, partner = matcher.match(rows)
        favored = sample.favorable[partner].astype(int) - sample.favorable[own]
        sides = {name: (scores[own], scores[partner]) for name, scores in standardised.items()}
        paired[group] = Pairs(
            pairs=len(own),
            b=int(np.count_nonzero(favored > 0)),
            c=int(np.count_nonzero(favored < 0)),
            unmatched=len(rows) - len(own),
            balance={
                name: round(float(np.mean(d - a)), 4) + 0.0
                for name, (d, a) in sides.items()
                if len(own)
            },
            explained=_explained(favored, sides.values()) if sides else 0.0,
        )
    return paired


def _explained(favored: Indexes, features: Iterable[tuple[Floats, Floats]]) -> float:
    """The b - c to expect of a model that sees only the features, as no match is exact.

    `favored` is 1 for each pair in b and -1 for each in c. Each feature has the members' values and
    their partners'. A ridge logistic regression on the partner's lead has an intercept for the
    group itself, which the prediction leaves out.
    """
    differ = favored != 0
    curves = np.positive, np.sin, np.cos  # so that a feature's effect may level off, or turn back
    ahead = [curve(a[differ]) - curve(d[differ]) for d, a in features for curve in curves]
    if not np.any(ahead):
        return 0.0
    leads = np.transpose(ahead) / np.sqrt(np.mean(np.square(ahead)))
    inputs = np.column_stack([np.ones(len(leads)), leads])
    ridge = np.diag([_RIDGE_ON_GROUP, *[_RIDGE_ON_FEATURES] * len(ahead)])
    weights = np.zeros(len(ridge))
    for _ in range(_MOST_STEPS):  # Newton's method
        expected = np.tanh(inputs @ weights / 2)
        slope = inputs.T @ (favored[differ] - expected) / 2 - ridge @ weights
        step = np.linalg.solve(inputs.T * (1 - expected**2) / 4 @ inputs + ridge, slope)
        weights += step
        if np.abs(step).max() < 1e-4:
            break
    return round(float(np.tanh(leads @ weights[1:] / 2).sum()), 3) + 0.0


def _standardise(values: Floats) -> Floats | None:
    known = values[~np.isnan(values)]
    if not len(known) or known.min() == known.max():
        return None
    return np.nan_to_num((values - float(known.mean())) / float(known.std()))


class _InOrder:
    """Within each block, the k-th of the group with the k-th of the reference."""

    def __init__(self, block: Indexes, reference: Indexes) -> None:
        self._block, self._reference = block, self._by_block(block, reference)
        self._sizes = np.bincount(block[reference], minlength=block.max(initial=0) + 1)
        self._starts = self._sizes.cumsum() - self._sizes

    @staticmethod
    def _by_block(block: Indexes, rows: Indexes) -> Indexes:
        return rows[block[rows].argsort(kind="stable")]

    def match(self, rows: Indexes) -> tuple[Indexes, Indexes]:
        own = self._by_block(self._block, rows)
        blocks = self._block[own]
        rank = np.arange(len(own)) - blocks.searchsorted(blocks)
        seated = rank < self._sizes[blocks]
        return own[seated], self._reference[(self._starts[blocks] + rank)[seated]]


class _Nearest:
    """Greedy nearest-neighbour matching without replacement, inside a caliper."""

    def __init__(self, block: Indexes, features: list[Floats], reference: Indexes) -> None:
        self._radius = CALIPER * np.sqrt(len(features))
        # Blocks lie further apart than the caliper, so one tree serves them all. The jitter
        # breaks ties, which would otherwise send every equal row to the same few partners.
        points = np.column_stack([*features, block * 1000 * self._radius])
        self._points = points + np.random.default_rng(0).uniform(0, 1e-6, points.shape)
        self._reference = reference
        self._tree = self._grow(reference)

    def _grow(self, rows: Indexes) -> "KDTree":
        from scipy.spatial import KDTree  # slow to import, and only features need it

        return KDTree(self._points[rows], balanced_tree=False)

    def match(self, rows: Indexes) -> tuple[Indexes, Indexes]:
        partners: dict[int, int] = {}  # reference row: the group's row
        free, tree = self._reference, self._tree
        for _ in range(_MOST_ROUNDS):
            if not len(rows) or not len(free):
                break
            _, found = tree.query(
                self._points[rows], k=_CANDIDATES, distance_upper_bound=self._radius
            )
            crowded_out = []
            nearest_first = np.append(free, -1)[found].tolist()
            for row, candidates in zip(rows.tolist(), nearest_first, strict=True):
                for candidate in candidates:
                    if candidate not in partners:
                        if candidate >= 0:
                            partners[candidate] = row
                        break
                else:
                    crowded_out.append(row)
            rows = np.array(crowded_out, dtype=np.intp)
            if crowded_out:
                free = free[~np.isin(free, list(partners))]
                tree = self._grow(free)
        return np.fromiter(partners.values(), np.intp), np.fromiter(partners, np.intp)


def embed(features: Mapping[str, Feature], rows: int) -> Floats:
    """Points in which every feature has the same weight, whatever its units."""
    columns = [np.zeros(rows)]
    for feature in features.values():
        known = feature.numbers[~np.isnan(feature.numbers)]
        if len(known) and known.std():
            columns.append(np.nan_to_num((feature.numbers - known.mean()) / known.std()))
        sizes = np.bincount(feature.labels)
        if np.count_nonzero(sizes) > 1:
            # Indicators whose variances add up to 1, as a standardised number's does.
            scale = 1 / np.sqrt(1 - np.sum((sizes / rows) ** 2))
            commonest = np.argsort(-sizes, kind="stable")[:_MOST_LABELS]
            columns += [(feature.labels == label) * scale for label in commonest if sizes[label]]
    return np.column_stack(columns[1:] or columns)


def neighbours_of(points: Floats, rows: Indexes, reference: Indexes, *, by_vote: bool) -> Indexes:
    """Each row's nearest in the reference. They will vote, or else be averaged."""
    from monitor.metrics.neighbours import nearest  # which loads scipy.spatial

    k = min(NEIGHBOURS_ASKED, len(reference))
    k -= by_vote and k % 2 == 0  # so that a vote can't tie
    return reference[nearest(points[reference], points[rows], k)]


def flip_sums(
    decisions: Mapping[str, Integers], rows: Indexes, reference: Indexes, neighbours: Indexes
) -> dict[str, tuple[int, ...]]:
    """For each way of reading the decisions, six sums that add across windows.

    They are the count, sum and sum of squares of (the neighbours' decision - the member's own),
    and the same three of the reference's decisions.
    """
    sums: dict[str, tuple[int, ...]] = {}
    for name, decided in decisions.items():
        theirs = np.rint(decided[neighbours].mean(axis=1)).astype(np.int64)
        sums[name] = (*_moments(theirs - decided[rows]), *_moments(decided[reference]))
    return sums


def _moments(values: Integers) -> tuple[int, int, int]:
    exact = values.astype(object) if np.abs(values).max() > 1 else values
    return len(values), int(exact.sum()), int(exact @ exact)


def rank_divergences(
    features: Mapping[str, Feature], rows: Indexes, reference: Indexes
) -> list[dict[str, Any]]:
    """Each feature's five distances, the largest JS first. An infinite KL is None."""
    found = [
        {"feature": name} | _distances(feature[reference], feature[rows])
        for name, feature in features.items()
    ]
    return sorted(found, key=lambda entry: -entry["JS"])


def _distances(a: Feature, d: Feature) -> dict[str, Any]:
    by_number = _counts(*(side.numbers[side.labels == 0] for side in (a, d)))
    by_label = _counts(*(side.labels[side.labels > 0] for side in (a, d)))
    binned = np.hstack([in_bins(by_number), by_label])
    found = {code: float(distance(code, *binned)) for code in DISTANCES}
    if by_number.sum(axis=1).all():
        found["KS"] = float(distance("KS", *by_number, ordered=True))
    # Rounded, so that the last digits of a logarithm can't make a revision.
    return {code: round(value, 12) if isfinite(value) else None for code, value in found.items()}


def _counts(a: Floats | Indexes, d: Floats | Indexes) -> Floats:
    """Each side's count of each distinct value, in order."""
    values, codes = np.unique(np.concatenate([a, d]), return_inverse=True)
    sides = codes[: len(a)], codes[len(a) :]
    return np.array([np.bincount(side, minlength=len(values)) for side in sides], float)
