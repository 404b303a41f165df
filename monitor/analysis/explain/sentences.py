"""An explanation as sentences, and as the plain record that is printed and stored."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from monitor.analysis.explain.decomposition import Part
from monitor.analysis.explain.explanation import Contribution, Explanation
from monitor.analysis.explain.periods import RATES, Period, RatePair
from monitor.core.cube import facet_title
from monitor.core.dates import name_moment, name_span
from monitor.core.wording import listed, quoted
from monitor.metrics.statistics import Z_95, Rate, normal_p_value, ratio

PART_FIELDS = (
    *("dimension", "segment", "mix", "rate", "stands_out", "new"),
    *("gap_before", "gap_after", "n_before", "n_after"),
)


def explanation_record(found: Explanation) -> dict[str, Any]:
    change = found.change.amount
    cause, *others = _causes(found)
    subject = found.subject
    return {
        "facet": subject.facet,
        "inferred": subject.inferred,
        "group": subject.group,
        "reference": subject.reference,
        "metric": subject.metric,
        "before": _period(found.before) | {"baseline": found.against_baseline},
        "after": _period(found.after),
        "change": change.value,
        "low": change.value - Z_95 * change.error,
        "high": change.value + Z_95 * change.error,
        "p_value": normal_p_value(change.z),
        "began": found.began and {name: _iso(at) for name, at in found.began._asdict().items()},
        "stands_out": any(contribution.stands_out for contribution in found.contributions),
        "leading_cause": cause if found.contributions else None,
        "simpson": list(dict.fromkeys([*found.reversed_change, *found.reversed_gap])),
        "sentences": [*_what_changed(found), cause, *others, *_cautions(found)],
        "parts": [_part(contribution, found) for contribution in found.contributions],
    }


def _iso(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None


def _period(period: Period) -> dict[str, Any]:
    return {
        "from": _iso(period.start),
        "to": _iso(period.end),
        "value": period.total.gap,
        "n_group": round(period.total.group.n),
        "n_reference": round(period.total.reference.n),
    }


def _part(contribution: Contribution, found: Explanation) -> dict[str, Any]:
    part = found.parts[contribution.part.dimension, contribution.part.segment]
    pairs = part.before, part.after
    values = (
        *(part.dimension, part.segment, part.mix.value + 0.0, part.rate.value + 0.0),
        *(contribution.stands_out, part.new),
        *(pair.gap if pair.comparable else None for pair in pairs),
        *(round(min(pair.group.n, pair.reference.n)) for pair in pairs),
    )
    return dict(zip(PART_FIELDS, values, strict=True))


def _what_changed(found: Explanation) -> Iterator[str]:
    facet, group, reference, metric, _, inferred = found.subject
    facet = facet_title(facet, inferred=inferred)
    before, after, change = found.before.total, found.after.total, found.change.amount
    then = _span(found.before)
    then = f"the baseline, {then}" if found.against_baseline else then
    doubt = f"give or take {Z_95 * change.error:.3f}" if found.change.proven else "within noise"
    yield (
        f"{metric} for {facet} = {quoted(group)} against {quoted(reference)} went from "
        f"{_number(before.gap)} ({then}) to {_number(after.gap)} ({_span(found.after)}): "
        f"a change of {_number(change.value, '+')}, {doubt}."
    )
    yield (
        f"The group's {_rate_name(found)} went from {_percent(before.group)} to "
        f"{_percent(after.group)}, and the reference's from {_percent(before.reference)} to "
        f"{_percent(after.reference)}."
    )
    if found.on_ratio:
        ratios = [_number(ratio(pair.group, pair.reference)) for pair in (before, after)]
        yield f"So DI went from {ratios[0]} to {ratios[1]}."
    if found.began:
        at, earliest, latest = map(name_moment, filter(None, found.began))
        spread = f", or between {earliest} and {latest}" if earliest != latest else ""
        yield f"The change began in the window of {at}{spread}."
    elif found.judged.proven:
        yield "These counts can't tell when it began."


def _causes(found: Explanation) -> Iterator[str]:
    """The leading cause, then the first that stands out along any other dimension."""
    telling: dict[str, Contribution] = {}
    for contribution in found.contributions:
        if contribution.stands_out:
            telling.setdefault(contribution.part.dimension, contribution)
    for index, contribution in enumerate(telling.values()):
        yield f"{'Also' if index else 'Leading cause'}: {_cause(contribution, found)}"
    if telling:
        return
    dimensions = sorted({contribution.part.dimension for contribution in found.contributions})
    if not found.judged.proven:
        yield f"Nothing stands out: the gap is not clearly different from before.{_widest(found)}"
    elif dimensions:
        names = listed(dimensions, last="or")
        spared = f" It spared {' and '.join(map(_where, found.spared[:3]))}." * bool(found.spared)
        yield f"Nothing stands out: no one segment of {names} accounts for the change.{spared}"
    else:
        yield "Nothing stands out, as there is nowhere to look: list columns under segments."


def _widest(found: Explanation) -> str:
    if not found.widest:
        return ""
    part, rest = found.widest
    gaps = f"{_number(part.after.gap)}, against {_number(rest.gap)} elsewhere"
    return f" It is widest in {_where(part)}: {gaps}."


def segment_words(dimension: str, segment: str | None) -> str:
    return f"{dimension} = {'empty' if segment is None else quoted(segment)}"


def _where(part: Part) -> str:
    return segment_words(part.dimension, part.segment)


def _cause(contribution: Contribution, found: Explanation) -> str:
    part, where = contribution.part, _where(contribution.part)
    metric, unit = found.subject.metric, 1.0
    if found.on_ratio:
        metric, unit = "DI", -found.after.total.reference.n / found.after.total.reference.hits
    amount = part.rate.value if contribution.kind == "rate" else contribution.amount
    amounts = [_number(unit * value, "+") for value in (amount, found.judged.amount.value)]
    accounts = f"accounts for {amounts[0]} of the {amounts[1]} change in {metric}"
    if contribution.kind == "mix":
        shares = [
            _percent(Rate(getattr(pair, side).n, getattr(period.total, side).n))
            for side in RatePair._fields
            for pair, period in ((part.before, found.before), (part.after, found.after))
        ]
        there = ""
        if part.after.comparable:
            there = f" Their rates there are {' and '.join(map(_percent, part.after))}."
        return (
            f"a shift in mix. The share of the group in {where} went from {shares[0]} to "
            f"{shares[1]}, and of the reference from {shares[2]} to {shares[3]}.{there} The mix "
            f"of {part.dimension} {accounts}."
        )
    if part.new:
        there = "there" if amount == part.rate.value else "there and under the other new values"
        return f"{where}, which is new. How people were treated {there} {accounts}."
    return f"how people were treated in {where}, which {accounts}."


def _cautions(found: Explanation) -> Iterator[str]:
    for name in found.reversed_change:
        yield f"Simpson's paradox: within segments of {name}, the gap moved the other way."
    for name in found.reversed_gap:
        yield (
            f"Simpson's paradox: within segments of {name}, the later gap has the opposite sign to "
            "the overall one."
        )
    if found.lapsed:
        yield "The last window has no rows of the group, or none of the reference."
    if found.uncounted:
        yield f"Not split by {listed(found.uncounted)}, which the earlier counts lack."


def _rate_name(found: Explanation) -> str:
    return RATES[found.subject.metric].replace("_", " ")


def _number(value: float, sign: str = "") -> str:
    return f"{round(value, 3) + 0.0:{sign}.3f}"


def _percent(rate: Rate) -> str:
    return f"{rate.value:.1%}"


def _span(period: Period) -> str:
    return name_span(period.start, period.end) if period.start and period.end else "a file"
