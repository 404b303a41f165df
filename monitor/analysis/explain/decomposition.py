"""The change in a gap along one dimension, as who applied (mix) and how they were treated (rate).

For one group, with shares w and rates p by segment, an overall rate r, 0 before and 1 after:

    r1 - r0 = sum of (w1 - w0) * (p0 - r0)  +  sum of w1 * (p1 - p0)

A gap's parts are the reference's less the group's.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from monitor.analysis.explain.periods import Amount, RatePair, Segment, estimated, summed, together
from monitor.metrics.statistics import Rate

_ROWS_FOR_A_RATE = 30
_SHARE_OF_A_CANARY = 0.03
_GROWTH_OF_A_CANARY, _GROWTH_OF_AN_ARRIVAL = 10, 4


@dataclass(frozen=True)
class Part:
    dimension: str
    segment: Segment
    before: RatePair
    after: RatePair
    mix: Amount
    rate: Amount
    excess: Amount  # what the change would lose had this segment's rates moved like the others'
    new: bool


@dataclass(frozen=True)
class _Share:
    mix: Amount
    rate: Amount
    excess: Amount


def decompose(
    dimension: str,
    before: Mapping[Segment, RatePair],
    after: Mapping[Segment, RatePair],
    arrivals: Collection[Segment] = (),
    weight: float = 1,
) -> list[Part]:
    """`arrivals` had no rows as the earlier period began. `weight` is on the reference."""
    segments = sorted({*before, *after}, key=lambda segment: (segment is None, segment))
    then, now = ([period.get(s, RatePair()) for s in segments] for period in (before, after))
    rows = together(then).rows, together(now).rows
    fresh = [
        _is_new(old.rows, old.rows / rows[0], new.rows / rows[1], arrived=segment in arrivals)
        for segment, old, new in zip(segments, then, now, strict=True)
    ]
    group = _shares([pair.group for pair in then], [pair.group for pair in now], fresh)
    reference = _shares([pair.reference for pair in then], [pair.reference for pair in now], fresh)
    return [
        Part(
            dimension,
            segment,
            old,
            new,
            a.mix.times(weight).minus(d.mix),
            a.rate.times(weight).minus(d.rate),
            a.excess.times(weight).minus(d.excess),
            is_new,
        )
        for segment, old, new, d, a, is_new in zip(
            segments, then, now, group, reference, fresh, strict=True
        )
    ]


def _is_new(rows_before: float, share_before: float, share_after: float, *, arrived: bool) -> bool:
    """A release is seldom made at midnight, or to everyone at once, so it may have early rows."""
    if arrived and share_before * _GROWTH_OF_AN_ARRIVAL < share_after:
        return True
    trial = rows_before < _ROWS_FOR_A_RATE or share_before < _SHARE_OF_A_CANARY
    return trial and share_before * _GROWTH_OF_A_CANARY < share_after


def _shares(before: list[Rate], after: list[Rate], fresh: list[bool]) -> list[_Share]:
    """One group's parts. A segment with no rate of its own before is held to the group's."""
    rows_before, rows_after = (sum(rate.n for rate in rates) for rates in (before, after))
    overall = estimated(Rate(sum(rate.hits for rate in before), rows_before))
    mixes, rates = [], []
    for old, new, is_new in zip(before, after, fresh, strict=True):
        w0, w1 = old.n / rows_before, new.n / rows_after
        p0 = estimated(old) if old.n else overall
        contribution = p0.value - overall.value
        newcomer = is_new or (old.n < _ROWS_FOR_A_RATE and w0 * _GROWTH_OF_A_CANARY < w1)
        moved = -w0 if newcomer else w1 - w0
        spread = contribution**2 * (w0 / rows_before + (0 if newcomer else w1 / rows_after))
        mixes.append(Amount(moved * contribution, spread + moved**2 * p0.variance * bool(old.n)))
        held_to = overall if newcomer else p0
        rates.append(estimated(new).minus(held_to).times(w1) if new.n else Amount())
    total = summed(rates)
    shares = []
    for mix, rate, new in zip(mixes, rates, after, strict=True):
        rest = Amount(total.value - rate.value, max(total.variance - rate.variance, 0))
        others = rows_after - new.n
        excess = rate.minus(rest.times(new.n / others)) if others else Amount()
        shares.append(_Share(mix, rate, excess))
    return shares
