"""A bounded, deterministic sample of each window's rows, decoded into arrays."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any

from monitor.core.arrays import Indexes, np
from monitor.core.cube import DECISIONS, State
from monitor.core.sample import Feature, Sample, combine_codes
from monitor.core.values import parse_number, shortest
from monitor.core.windows import Window
from monitor.sources.meanings import group_reader, read_label, state_reader
from monitor.sources.plan import Plan
from monitor.sources.snapshot import HASH_MULTIPLIER, HASH_RANGE, SampledRows, Snapshot

SAMPLE_ROWS = 10_000  # for each window

_OTHER_MULTIPLIER = 889_516_851  # the range times the root of 2, less 1: no next id's hash

_Texts = Sequence[str | None]


def read_samples(
    snapshot: Snapshot, windows: Sequence[Window], sizes: Sequence[int], most: int | None = None
) -> Iterator[tuple[int, Sample]]:
    """The sample of each window with rows, by index. None is read if no row's group is known."""
    if snapshot.plan.facets.keys() != snapshot.plan.inferred.keys():
        for index, rows in sampled_rows(snapshot, windows, sizes, most or SAMPLE_ROWS):
            yield index, decode(snapshot.plan, rows)


def sampled_rows(
    snapshot: Snapshot, windows: Sequence[Window], sizes: Sequence[int], most: int
) -> Iterator[tuple[int, SampledRows]]:
    """About `most` rows of each window that has any, as the source gives them."""
    indexes = [index for index, size in enumerate(sizes) if size]
    below = [min(HASH_RANGE, HASH_RANGE * most // sizes[index] or 1) for index in indexes]
    for rows in snapshot.samples([windows[index] for index in indexes], below):
        yield indexes[rows.window], spread(snapshot.plan, rows, below[rows.window])


def spread(plan: Plan, rows: SampledRows, below: int) -> SampledRows:
    """A row that has a count, once for each of its decisions that the sample takes."""
    if not plan.count or plan.person:
        return rows
    counts = zip(rows.hashes, rows.values[plan.count.name], strict=True)
    copies = np.array([-((own - int(n or 0) * below) // HASH_RANGE) for own, n in counts])
    at = np.repeat(np.arange(len(copies)), copies)
    # With no id, these are the hashes that the rows would have if they were written out.
    step = _OTHER_MULTIPLIER if plan.id else HASH_MULTIPLIER
    hashes = np.array(rows.hashes)[at] + step * (np.arange(len(at)) - np.searchsorted(at, at))
    values = {name: np.array(own, object)[at].tolist() for name, own in rows.values.items()}
    return SampledRows(rows.window, (hashes % HASH_RANGE).tolist(), values)


def decode(plan: Plan, rows: SampledRows, *, decided_only: bool = True) -> Sample:
    """`decided_only` leaves out the rows with no valid decision."""
    spec, raw = plan.spec, rows.values
    label = partial(read_label, no_value=spec.no_value)
    decided = state_reader(spec.decision, State.INVALID, plan.decision.no_value)
    codes, states = encode(raw["decision"], decided)
    state = np.array(states)[codes]
    decisions = {"": (state == State.FAVORABLE).astype(np.int64)}
    if spec.decision.type == "categories":
        codes, labels = encode(raw["decision"], lambda own: shortest(label(own) or ""))
        decisions = {str(x): (codes == i).astype(np.int64) for i, x in enumerate(labels) if x}
    for amount in plan.sums.get(DECISIONS, ()):
        decisions = {"": np.array([int(value or 0) for value in raw[amount.name]], np.int64)}
    facets = {}
    for name, facet in spec.facets.items():
        # No one row is known to be in an inferred group.
        read = group_reader(facet, plan.facets[name].no_value)
        values = raw.get(plan.facets[name].name, [None] * len(state))
        facets[name] = encode(values, lambda raw, r=read: r(raw)[0])
    features = {name: _split_feature(raw[r.name]) for name, r in plan.features.items()}
    carried = {name: _split_feature(raw[r.name]).numbers for name, r in plan.carried.items()}
    exact = [np.zeros(len(state), np.intp), *(feature.labels for feature in features.values())]
    if spec.strata:
        exact.append(encode(raw[plan.dimensions[spec.strata].name], label)[0])
    block, hashes = combine_codes(exact), np.asarray(rows.hashes, np.int64)
    order = np.argsort(hashes)
    if np.any(np.diff(hashes[order]) == 0):
        # Rows that share a hash are ordered by content, as a database returns them in any order.
        content = [*decisions.values(), block, *(feature.numbers for feature in features.values())]
        order = np.lexsort(
            [*carried.values(), *content, *(codes for codes, _ in facets.values()), hashes]
        )
    if decided_only:
        order = order[state[order] != State.INVALID]
    return Sample(
        hashes[order],
        {name: own[order] for name, own in decisions.items()},
        {name: (codes[order], groups) for name, (codes, groups) in facets.items()},
        block[order],
        {name: feature[order] for name, feature in features.items()},
        {name: numbers[order] for name, numbers in carried.items()},
    )


def encode(column: _Texts, read: Callable[..., Hashable]) -> tuple[Indexes, list[Any]]:
    """Each row's meaning as a code, and the meanings in an order that doesn't depend on rows."""
    seen: dict[str | None, int] = defaultdict(count().__next__)  # so that each is hashed once
    firsts = np.fromiter(map(seen.__getitem__, column), np.intp, len(column))
    meanings = list(map(read, seen))
    ordered = sorted(set(meanings), key=repr)
    position = {meaning: code for code, meaning in enumerate(ordered)}
    return np.array([position[meaning] for meaning in meanings], np.intp)[firsts], ordered


def _split_feature(column: _Texts) -> Feature:
    """Numbers match by distance; anything else, a missing value included, matches exactly."""
    numbers = np.fromiter(map(parse_number, column), np.float64, len(column))
    words = np.flatnonzero(np.isnan(numbers)).tolist()
    codes, labels = encode([column[i] for i in words], read_label)
    numbers[words] = np.array([parse_number(label) for label in labels])[codes]  # true is 1
    other = np.flatnonzero(np.isnan(numbers)).tolist()
    categories = np.zeros(len(column), np.intp)
    categories[other] = 1 + encode([column[i] for i in other], read_label)[0]
    return Feature(numbers, categories)
