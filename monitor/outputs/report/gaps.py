"""Each group that fares worse, once, with all the evidence on it. The most serious come first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import get_args

from monitor.core import wording
from monitor.core.dates import name_moment
from monitor.core.results import Estimate
from monitor.core.wording import Finding, Level
from monitor.metrics.catalogue import is_adjusted, split_code
from monitor.metrics.spec import Spec
from monitor.outputs.report import events as told
from monitor.outputs.report.data import Event
from monitor.outputs.report.layout import Context, interval_words, limit_words, metric_title, tenths
from monitor.outputs.report.pooling import GAPS, Pooled
from monitor.outputs.report.ranking import Ranking, score_columns
from monitor.outputs.report.sections.groups import rankings
from monitor.outputs.report.suppression import is_small

_MOST_NAMED = 3


@dataclass
class Gap:
    facet: str
    label: str
    who: str
    pooled: Pooled | None = None  # None for a reference, or a group that the period lacks
    alerts: list[Event] = field(default_factory=list)  # that are firing
    watched: list[str] = field(default_factory=list)
    outside: list[str] = field(default_factory=list)
    clear: list[str] = field(default_factory=list)  # adverse, and unlikely to be chance
    below: dict[str, Ranking] = field(default_factory=dict)  # by what the rate is of
    within: list["Gap"] = field(default_factory=list)  # its intersections

    @property
    def level(self) -> Level:
        if self.alerts or any(own.alerts for own in self.within):
            return "alert"
        adjusted = any(map(is_adjusted, self.clear))
        return "concern" if self.outside or self.below or self.watched or adjusted else "context"

    @property
    def is_certain(self) -> bool:
        unlikely = (own.impacts[self.label].p_value < 0.05 for own in self.below.values())
        return bool(self.clear or self.alerts) or any(unlikely)

    @property
    def order(self) -> tuple[int, bool, bool, float]:
        """Last, by the mildest ratio that the evidence allows, so that noise doesn't lead."""
        found = self.estimate("DI")
        ends = [min(end, 1 / end) for end in (found.low, found.high) if end]
        ratio = max(ends) if ends and "DPPL" in self.clear else 1
        return get_args(Level).index(self.level), not self.is_certain, not self.outside, ratio

    def estimate(self, code: str) -> Estimate:
        return self.pooled.estimates.get(code, Estimate()) if self.pooled else Estimate()


def find_gaps(context: Context) -> list[Gap]:
    """An intersection goes under a group that it is part of, if that has a serious gap itself."""
    shown = context.shown
    every = sorted(_evidence(context), key=lambda gap: gap.order)
    plain = {(gap.facet, gap.label): gap for gap in every if gap.facet in shown.spec.facets}
    found = list(plain.values())
    for gap in every:
        if gap.facet in shown.spec.facets or gap.level == "context":
            continue
        parts = context.about(gap.facet, gap.label)
        parents = [own for key, own in plain.items() if key in parts and own.level != "context"]
        (parents[0].within if parents else found).append(gap)
    return sorted(found, key=lambda gap: gap.order)


def _evidence(context: Context) -> list[Gap]:
    shown, past, found = context.shown, context.data.history, dict[tuple[str, str], Gap]()
    pooled = {(own.facet, own.label): own for own in context.pooled}

    def gap(facet: str, group: str) -> Gap:
        key = facet, shown.label(facet, group)
        who = f"{shown.spec.title(facet)} = {key[1]}"
        return found.setdefault(key, Gap(*key, who, pooled.get(key)))

    for key, own in pooled.items():
        clear = [code for code, one in own.estimates.items() if _is_worse(shown.spec, code, one)]
        if clear or own.outside:
            gap(*key).clear = clear
            gap(*key).outside = [code for code in own.estimates if code in own.outside]
    scores = score_columns(context) if shown.spec.facets else []
    for facet in shown.spec.all_facets:
        rates = {f"rate of {n} {context.noun}s": own for n, own in rankings(context, facet).items()}
        for one in scores:
            rates[f"share with {one.column} {one.side} the median"] = one.ranking(context, facet)
        for name, ranking in rates.items():
            for label in (label for label, impact in ranking.impacts.items() if impact.below):
                gap(facet, label).below[name] = ranking
    for event in firing(context):
        if event.key.kind != "data" and not told.is_suppressed(context, event):
            gap(event.key.facet, event.key.group).alerts.append(event)
    for check in past.on_watch if past else ():
        _, facet, group, code = check.key
        if not any(shown.suppresses(facet, own) for own in (group, told.reference(context, facet))):
            gap(facet, group).watched.append(code)
    return list(found.values())


def firing(context: Context) -> list[Event]:
    """At the end of the period, the earliest first."""
    past = context.data.history
    last = {event.key: event for event in past.events} if past else {}
    return sorted((event for event in last.values() if event.firing), key=lambda event: event.end)


def _is_worse(spec: Spec, code: str, found: Estimate) -> bool:
    metric, term = split_code(code)
    if metric.code not in GAPS or metric.parity or found.low is None or found.high is None:
        return False
    if metric.code.endswith("DPPL") and term and spec.terms[term].unit:
        return False  # basis points say the same
    if spec.type_of(code) == "categories" or metric.adverse == "either":
        return found.low > 0 or found.high < 0
    high_is_bad = (spec.terms[term] if term else spec.decision).adverse == "high"
    flipped = metric.adverse == "low" or (metric.code.endswith("DPPL") and high_is_bad)
    return found.high < 0 if flipped else found.low > 0


def as_finding(context: Context, gap: Gap) -> Finding:
    said = [*_alerts(context, gap.alerts), *_decisions(context, gap), *_others(context, gap)]
    if gap.outside:
        limits = (_against_limit(context, gap, code) for code in gap.outside)
        said.append(f"Outside its limits: {wording.series(limits, 4)}.")
    for name, ranking in list(gap.below.items())[:2]:
        ratio = wording.number(ranking.impacts[gap.label].ratio, 0.8)
        if ratio not in " ".join(said):  # as DI, where the reference has the highest rate
            said.append(f"Its {name} is {ratio} of the highest ({ranking.top}), below four-fifths.")
    if gap.watched and not gap.alerts:
        codes = wording.series(dict.fromkeys(gap.watched))
        said.append(f"It is on watch for {codes}, over the latest windows.")
    if gap.within:
        named = (own.label + " (alert firing)" * bool(own.alerts) for own in gap.within)
        said.append(f"The gap also shows in {wording.series(named, _MOST_NAMED)}.")
    if not gap.is_certain and gap.below:
        said.append("The gap could be chance.")
    return Finding(gap.level, wording.sentence(_headline(context, gap)), " ".join(said))


def _headline(context: Context, gap: Gap) -> str:
    spec, raw = context.data.spec, gap.estimate("DPPL").value
    other = gap.pooled and gap.pooled.comparison.reference_name
    of_rates = "DPPL" in gap.clear or "DI" in gap.outside
    if spec.decision.type == "binary" and raw and of_rates and not gap.alerts:
        size = f"{100 * abs(raw):.1f} points {'less' if raw > 0 else 'more'}"
        return f"For {gap.who}, favorable {context.noun}s are {size} common than for {other}"
    if spec.decision.type == "number" and raw and of_rates and not gap.alerts:
        return f"For {gap.who}, the mean {context.noun} is {higher(raw)} than for {other}"
    if gap.alerts:
        return f"An alert is firing for {gap.who}"
    for code in (*gap.outside[:1], *(() if gap.outside or gap.below else gap.clear[:1])):
        (metric, term), value = split_code(code), gap.estimate(code).value or 0
        given = ", given the controls" * is_adjusted(code)
        if metric.code.endswith("BPS") and value > 0:
            size = f"{tenths(value)} basis points worse"
            return f"For {gap.who}, {term} is {size} than for {other}{given}"
        if code == "ADJ_DPPL":
            return f"For {gap.who}, there is a gap against {other}{given}"
    if gap.outside:
        return f"For {gap.who}, {_name(spec, gap.outside[0])} is outside its limit"
    if gap.below:
        return f"For {gap.who}, the {next(iter(gap.below))} is below four-fifths of the highest"
    if gap.clear:
        return f"For {gap.who}, there is a clear gap against {other} in {_name(spec, gap.clear[0])}"
    return f"{gap.who} is on watch"


def _name(spec: Spec, code: str) -> str:
    name = metric_title(spec, code)
    return f"the {name[0].lower()}{name[1:]}"


def _alerts(context: Context, alerts: Sequence[Event]) -> Iterator[str]:
    if not alerts:
        return
    since = (f"{own.key.metric} ({own.key.kind}) since {name_moment(own.start)}" for own in alerts)
    noted = sum(bool(own.notes) for own in alerts)
    yield f"Firing: {wording.series(since, _MOST_NAMED)}."
    yield from told.rates_since(context, alerts[0])
    yield from [cause for own in alerts if (cause := told.leading_cause(context, own))][:1]
    yield f"Acknowledged: {noted} of {len(alerts)}." if noted else "Not acknowledged."


def _decisions(context: Context, gap: Gap) -> Iterator[str]:
    raw, adjusted, odds = map(gap.estimate, ("DPPL", "ADJ_DPPL", "ADJ_OR"))
    of_decisions = not all(":" in code for code in (*gap.clear, *gap.outside))
    if (
        not gap.pooled
        or raw.value is None
        or not (of_decisions or gap.below or gap.alerts or gap.watched)
    ):
        return
    scope = "Over the whole period, the" if context.data.history else "The"
    if context.data.spec.decision.type != "binary":
        yield f"{scope} raw gap (DPPL) is {stated(raw)}."
        yield from [f"Given the controls, it is {stated(adjusted)}."] if adjusted.value else ()
        return
    counts = context.shown.decisions(gap.facet)
    own, other = (
        counts[name].favorable_rate for name in (gap.label, gap.pooled.comparison.reference_name)
    )
    yield (
        f"{scope} rate is {wording.percent(own.value)} of {wording.count(own.n)}, against "
        f"{wording.percent(other.value)}: a raw gap of {stated(raw, 100, ' points')}."
    )
    if adjusted.value is not None:
        ratio = f", and the odds of an unfavorable decision are {odds.value or 0:.2f} times"
        ratio = f"{ratio} the reference's" if odds.value else ""
        yield f"Given the controls, the gap is {stated(adjusted, 100, ' points')}{ratio}."
        fitted = _raw_as_fitted(context, adjusted)
        if fitted is not None and abs(fitted - raw.value) > 0.02:
            yield f"On the rows that have every control, the raw gap is {tenths(100 * fitted)}."


def _raw_as_fitted(context: Context, adjusted: Estimate) -> float | None:
    """None where, beside the raw gap of all rows, it would speak of the few that lack a control."""
    detail = adjusted.detail or {}
    if "raw" not in detail or any(
        is_small(n, context.shown.min_cell) for n in detail["dropped"].values()
    ):
        return None
    return float(detail["raw"])


def _others(context: Context, gap: Gap) -> Iterator[str]:
    """Prices, scores and overrides, where the gap in them is clear."""
    spec, priced = context.data.spec, set[str]()
    for code in gap.clear:
        term = split_code(code)[1]
        if term in priced or code in ("DPPL", "ADJ_DPPL"):
            continue
        if not term or spec.type_of(code) != "number":
            yield wording.sentence(f"{_name(spec, code)} is {stated(gap.estimate(code))}")
            continue
        priced.add(term)
        base = "BPS" if spec.terms[term].unit else "DPPL"
        raw, adjusted = gap.estimate(f"{base}:{term}"), gap.estimate(f"ADJ_{base}:{term}")
        if base == "BPS":
            given = f", and {stated(adjusted, 1)} given the controls" if adjusted.value else ""
            yield f"The gap in {term} is {stated(raw, 1, ' basis points')}{given}."
        else:
            given = f", and {higher(adjusted.value)} given the controls" if adjusted.value else ""
            yield f"The mean of {term} is {higher(raw.value or 0)} than the reference's{given}."


def higher(gap: float) -> str:
    """From the reference's mean less the group's."""
    return f"{wording.quantity(float(f'{abs(gap):.3g}'))} {'lower' if gap > 0 else 'higher'}"


def stated(found: Estimate, scale: float | None = None, unit: str = "") -> str:
    """With its interval. A scaled figure has one decimal."""
    if found.value is None:
        return "not known"
    if scale is None:
        ends = interval_words(found)
        return wording.number(found.value) + f" (95%: {ends})" * (found.low is not None)
    value, low, high = (tenths(scale * (end or 0)) for end in (found.value, found.low, found.high))
    return value + unit + f" (95%: {low} to {high})" * (found.low is not None)


def _against_limit(context: Context, gap: Gap, code: str) -> str:
    found, limit = gap.estimate(code), context.data.limits[code]
    value = "infinite" if found.value is None else wording.number(found.value, *limit.bounds)
    low, high = found.low, found.high
    near = low is not None and high is not None and any(low <= b <= high for b in limit.bounds)
    return (
        f"{code} is {value} (limit: {limit_words(limit)}{', which its interval includes' * near})"
    )
