"""Each group's favorable rate or scoring rate, beside the highest in its facet."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from monitor.core import wording
from monitor.core.cube import (
    DECISIONS,
    NO_ROWS,
    SCALE,
    SCORE,
    UNDIVIDED,
    Cube,
    State,
    decided,
    facet_title,
)
from monitor.core.wording import Finding
from monitor.metrics.comparison import Confusion
from monitor.metrics.impact import Cut, Impact, highest, impact, is_minor, median_cut
from monitor.metrics.inferred import scale_for
from monitor.metrics.statistics import Rate, equal_rates_p_value
from monitor.outputs.report.disclosure import TOGETHER, Disclosure
from monitor.outputs.report.layout import Cell, Context

SUPPRESSED = Cell("suppressed", words=True)

_Bins = defaultdict[float, float]
Histograms = dict[str | None, _Bins]  # by label; None is unknown

_EXACT_DIGITS = 12


@dataclass(frozen=True)
class Ranking:
    facet: str
    rates: Mapping[str, Rate]  # of the labels that are shown
    without: Mapping[str, Cell]  # the others, with why
    known: float  # rows with a known group
    top: str | None
    impacts: Mapping[str, Impact]
    suppressing: bool
    inferred: bool

    @property
    def title(self) -> str:
        return facet_title(self.facet, inferred=self.inferred)

    def name(self, label: str) -> Cell:
        marks = ["highest rate"] * (label == self.top) + ["under 2%"] * self.is_minor(label)
        return Cell(label, ", ".join(marks))

    def is_minor(self, label: str) -> bool:
        return is_minor(self.rates[label].n, self.known)

    def ratio(self, label: str) -> Cell:
        if (found := self.impacts.get(label)) is None:
            return Cell("undefined", words=True)
        text = wording.number(found.ratio, 0.8)
        return Cell(text, "below four-fifths" * found.below, found.below)

    def other_rows(self) -> list[list[Cell]]:
        return [[Cell(label), why] for label, why in self.without.items()]

    def notes(self) -> Iterator[str]:
        if self.suppressing:
            yield (
                "Suppressed groups were not candidates for the highest rate. If one of them has a "
                "higher rate, the ratios against it are lower than these."
            )
        if self.rates and self.top is None:
            yield "No group that can be compared has a rate above 0, so there are no ratios."
        major = {label: rate for label, rate in self.rates.items() if not self.is_minor(label)}
        if self.top and self.top not in major and (second := highest(major)):
            ratios = sorted((impact(r, major[second]).ratio, g) for g, r in major.items())
            others = [f"{g} {wording.number(r, 0.8)}" for r, g in ratios if g != second]
            yield (
                f"The highest rate is that of a group under 2% of the data. Against {second}, the "
                f"highest of the others, the ratios are: {wording.series(others, 12) or 'none'}."
            )

    def findings(self, context: Context, rate_name: str) -> Iterator[Finding]:
        """One at most, led by the group that is least likely to be there by chance."""
        below = sorted((own.p_value, own.ratio, g) for g, own in self.impacts.items() if own.below)
        if not below or self.top is None:
            return
        (p_value, ratio, label), rest = below[0], below[1:]
        pair = (label, self.top)
        own, best = (wording.percent(self.rates[g].value) for g in pair)
        short = wording.count(self.impacts[label].to_four_fifths)
        detail = (
            f"It is {own}, against {best} for {self.top}: a ratio of {wording.number(ratio, 0.8)}, "
            f"and {short} short of four-fifths. {wording.chance(p_value)}"
        )
        if minor := [group for group in pair if self.is_minor(group)]:
            detail += f" Under 2% of the data: {wording.series(minor)}."
        if rest:
            others = (f"{group} ({wording.number(r, 0.8)})" for _, r, group in rest)
            detail += f" Also below: {wording.series(others)}."
        headline = f"For {self.title} = {label}, the {rate_name} is below four-fifths"
        yield Finding(
            "concern", f"{headline} of the highest.", detail, context.about(self.facet, label)
        )


def rank(
    shown: Disclosure, facet: str, rates: Mapping[str, Rate], hidden: Collection[str]
) -> Ranking:
    visible = {
        label: Rate(min(max(hits, 0), n), n)  # a corrected count may stray
        for label, (hits, n) in rates.items()
        if n > 0 and label not in hidden
    }
    without = {label: SUPPRESSED for label in rates if label in hidden}
    if facet in shown.spec.facets:
        without = {
            **dict.fromkeys(shown.small[facet], SUPPRESSED),
            **{g: Cell("none", words=True) for g, rate in rates.items() if not rate.n},
            **without,
        }
    if weights := shown.weights(facet):
        vague = [g for g in rates if g not in hidden and not weights.is_estimable(g)]
        visible = {label: rate for label, rate in visible.items() if label not in vague}
        without |= dict.fromkeys(vague, Cell("too few to estimate", words=True))
    top = highest(visible, [label for label in visible if TOGETHER in label])
    impacts = {
        label: impact(rate, visible[top], scale / shown.cube.design_effect)
        for label, rate in visible.items()
        if top and (scale := scale_for(weights, label, top) if weights else 1)
    }
    known = sum(rate.n for rate in rates.values())
    suppressing = bool(hidden or shown.small[facet])
    return Ranking(facet, visible, without, known, top, impacts, suppressing, weights is not None)


def favorable_ranking(shown: Disclosure, facet: str) -> Ranking:
    rates = {label: own.favorable_rate for label, own in shown.decisions(facet).items()}
    return rank(shown, facet, rates, shown.hidden[facet])


def unknown_decisions(shown: Disclosure, facet: str) -> Confusion:
    return Confusion.of(shown.cube.margins.get((facet, UNDIVIDED), {}).get((None, None), NO_ROWS))


@dataclass(frozen=True)
class Scores:
    """One numeric column. If low is good, its values are negated, so that high always is."""

    column: str
    dimension: str
    sign: int
    by_facet: dict[str, Histograms]
    hidden: dict[str, set[str]]
    everyone: _Bins
    cut: Cut
    rounded: bool
    digits: int = 0  # if it keeps more than other numbers do

    @property
    def side(self) -> str:
        return "above" if self.sign > 0 else "below"

    def ranking(self, context: Context, facet: str) -> Ranking:
        own = self.by_facet[facet]
        rates = {label: self.cut.rate(own[label]) for label in context.shown.parts[facet]}
        return rank(context.shown, facet, rates, self.hidden[facet])

    def exactness(self, digits: int) -> str:
        digits = max(digits, self.digits)
        median, (hits, n) = (
            wording.quantity(self.sign * self.cut.median),
            self.cut.rate(self.everyone),
        )
        share = f"{wording.percent(hits / n)} of {wording.count(n)}"
        about = "about " * self.rounded
        text = f"The median of {self.column}, unknown groups included, is {about}{median}. "
        if self.cut.doubtful is None:
            text += f"Values strictly {self.side} it count: {share}. These counts are exact."
        else:
            doubt = wording.percent(self.everyone[self.cut.doubtful] / n)
            edge = f"{median} or {self.side}"
            edge = edge if self.cut.first == self.cut.doubtful else f"anything {self.side} {median}"
            text += (
                f"Values are kept to {digits} significant digits, so the cut is not exact: those "
                f"that round to {edge} count, which is {share}. The {doubt} that round to {median} "
                "may lie on either side of the true median, so each rate has a range."
            )
        flipped = " Low values are the favorable ones here, so the rate is of those below it."
        return text + flipped * (self.sign < 0)


def score_columns(context: Context) -> list[Scores]:
    """A numeric decision, and the score, if they have values."""
    spec = context.data.spec
    columns = [(spec.decision.column, DECISIONS)] * (spec.decision.type == "number")
    if spec.score and spec.score not in dict(columns):
        columns.append((spec.score, SCORE))
    return [found for column in columns if (found := read_scores(context, *column))]


def read_scores(context: Context, column: str, dimension: str) -> Scores | None:
    shown, spec = context.shown, context.data.spec
    first = next(iter(spec.facets))
    low_is_good = dimension == DECISIONS and spec.decision.adverse == "high"
    if dimension == SCORE and spec.scoring:
        adverse = spec.scoring.adverse
        low_is_good = adverse == "high" if adverse else _is_risk(shown.weighed[0], first)
    sign = -1 if low_is_good else 1
    by_facet: dict[str, Histograms] = {}
    for facet in spec.all_facets:
        by_facet[facet] = defaultdict(lambda: defaultdict(int))
        for (label, value), counts in shown.cube.margins.get((facet, dimension), {}).items():
            if value is not None:
                by_facet[facet][label][sign * float(value)] += sum(counts)
    everyone: _Bins = defaultdict(int)
    for (_, value), counts in shown.weighed[0].margins.get((first, dimension), {}).items():
        if value is not None:
            everyone[sign * float(value)] += sum(counts)
    if sum(everyone.values()) < max(shown.min_cell, 1):
        return None
    sizes = {f: {g: sum(own[g].values()) for g in shown.parts[f]} for f, own in by_facet.items()}
    rounded = context.data.digits < _EXACT_DIGITS and _lost_digits(
        shown.cube,
        {f: own for f, own in by_facet.items() if f not in spec.estimators},
        dimension,
        sign,
    )
    cut = median_cut(everyone, rounded=rounded)
    digits = spec.scoring.digits if spec.scoring and dimension == SCORE else 0
    return Scores(
        column, dimension, sign, by_facet, shown.withholding(sizes), everyone, cut, rounded, digits
    )


def _lost_digits(cube: Cube, by_facet: dict[str, Histograms], dimension: str, sign: int) -> bool:
    """Grades from 1 to 5 survive rounding. Then the bins give back the exact sums."""
    compared = False
    for (facet, label, name), sums in cube.sums.items():
        if name == dimension and facet in by_facet:
            bins = [(round(sign * v * SCALE), n) for v, n in by_facet[facet][label].items()]
            if tuple(sum(n * v**power for v, n in bins) for power in range(3)) != tuple(sums):
                return True
            compared = compared or any(value for value, _ in bins)
    return not compared


def _is_risk(cube: Cube, facet: str) -> bool:
    """Whether favorable decisions plainly go to low scores."""
    good: _Bins = defaultdict(int)
    valid: _Bins = defaultdict(int)
    for (_, value), counts in cube.margins.get((facet, SCORE), {}).items():
        if value is not None:
            good[float(value)] += decided(counts, State.FAVORABLE)
            valid[float(value)] += sum(
                decided(counts, s) for s in (State.FAVORABLE, State.UNFAVORABLE)
            )
    if not sum(valid.values()):
        return False
    cut = median_cut(valid, rounded=True)
    high = Rate(cut.rate(good).hits, cut.rate(valid).hits)
    low = Rate(sum(good.values()) - high.hits, sum(valid.values()) - high.n)
    if not (high.n and low.n):
        return False
    # Either the favorable are twice as common in the low half, or the unfavorable in the high one.
    above, below = high.value, low.value
    plain = 2 * above < below or 2 * (1 - below) < 1 - above
    return plain and equal_rates_p_value(high, low) < 0.001
