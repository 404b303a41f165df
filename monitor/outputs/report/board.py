"""One page for a board: which models need attention, in plain words, and what is being done."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from math import ceil

from monitor.core import wording
from monitor.core.wording import Finding, Level
from monitor.metrics.catalogue import is_adjusted, split_code
from monitor.metrics.metric import MERIT, TRUST
from monitor.outputs.report import events as told
from monitor.outputs.report.gaps import Gap, find_gaps, firing, higher
from monitor.outputs.report.layout import Context, PageSection, SmallPrint, clipped
from monitor.outputs.report.sections.estimates import estimates
from monitor.outputs.report.sections.groups import groups

KIND = "Fairness summary for the board"
LABELS = {"alert": "Act", "concern": "Look into", "unknown": "Not known", "clear": "No flag"}

# What fits on one page, at the longest.
_LINES, _LINE_LENGTH, _LONGEST_NAME, _LONGEST_NOTE, _LONGEST_LIST = 33, 80, 45, 140, 230
_OF_DECISIONS = ("DI", "DPPL", "ADJ_DPPL", "ADJ_OR")
_UNFITTED = "Among people alike in the legitimate factors, the gap is not known for {}."
_TROUBLES = {
    "bad config": "It is not being watched, because its settings have an error.",
    "never scanned": "It has not been checked yet.",
    "scan overdue": "Its checks are overdue.",
    "failing": "Its latest check failed.",
    "catching up": "Its checks are still catching up.",
    "no data": "It has no decisions in this period.",
    "blind": "It has too few decisions to tell.",
    "data overdue": "Its latest decisions have not arrived.",
}
_STANDINGS: dict[Level, str] = {
    "alert": "To act on",
    "concern": "To look into",
    "unknown": "Not known",
    "clear": "With no flag",
}
_KEY = (
    "“Act” means that an alert is firing: evidence has built up that a group fares worse than "
    "the owner's limit allows, or that a gap has shifted. “Look into” means that a figure is past "
    "a limit or a rule of thumb, with no alert. A gap is not proof of unfair treatment, and “No "
    "flag” is not proof of fair treatment. This page draws no legal conclusion."
)


@dataclass(frozen=True)
class Model:
    """What the board is told of one monitor, or of a file."""

    name: str
    level: Level
    decisions: int = 0
    gaps: Sequence[str] = ()  # the most serious first
    remarks: Sequence[str] = ()
    period: tuple[datetime, datetime] | None = None


def unseen(name: str, health: str) -> Model:
    return Model(name, "unknown", remarks=[_TROUBLES.get(health, _TROUBLES["no data"])])


def summarise(context: Context, owner: str | None = None, health: str = "ok") -> Model:
    data, past, active = context.data, context.data.history, firing(context)
    gaps = [gap for gap in find_gaps(context) if gap.level != "context"]
    said = [_plainly(context, gap) for gap in gaps]
    alerts = [event for event in active if event.key.kind != "data"]
    if any(told.is_suppressed(context, event) for event in alerts):
        said.insert(
            sum(g.level == "alert" for g in gaps), "A group too small to name has an alert."
        )
    if (both := estimates(context)) and both.findings:
        said.append(
            "A group is estimated, and one of the two estimates of its gap is past a limit."
        )
    ranked = groups(context).findings if data.spec.facets and not said else ()
    said += [own.headline for own in ranked if own.level == "concern"]  # as of a hidden group
    doubts = [_TROUBLES[health]] if health in _TROUBLES else []
    doubts += ["A check on its data is failing."] * (len(active) > len(alerts))
    doubts += ["The file may have been misread."] * bool(data.warnings)
    values = (own.estimates.get(code) for own in context.pooled for code in ("DI", *data.limits))
    if not any(found and found.value is not None for found in values):
        doubts.append("No two groups could be compared.")
    unfitted = _unfitted(context)
    doubts += [_UNFITTED.format("any group")] * (bool(unfitted) and all(unfitted))
    level: Level = "alert" if alerts else "concern" if said else "unknown" if doubts else "clear"
    remarks = [*_actions(context), *doubts]
    remarks += [_UNFITTED.format("some groups")] * (any(unfitted) and not all(unfitted))
    if past and (past.pruned or past.left_out):
        remarks.append("Part of the period is left out.")
    if owner and owner != "unassigned" and level != "clear":
        remarks.append(f"Owner: {clipped(owner, _LONGEST_NAME)}.")
    if level == "clear":
        facets = (clipped(name.replace("_", " "), _LONGEST_NAME) for name in data.spec.facets)
        said = [f"No group shown is past a limit, by {wording.series(facets, 4, 'or')}."]
        remarks += ["Some groups are too small to show."] * any(context.shown.small.values())
    period = (past.spans[0].start, past.spans[-1].end) if past else None
    return Model(data.name, level, data.cube.rows, said, remarks, period)


def _unfitted(context: Context) -> list[bool]:
    """Whether each adjusted gap that has a limit lacks a value."""
    codes = list(filter(is_adjusted, context.data.limits))
    found = (own.estimates.get(code) for own in context.pooled for code in codes)
    return [own.value is None for own in found if own]


def _includes_parity(gap: Gap, code: str) -> bool:
    found, parity = gap.estimate(code), split_code(code)[0].parity
    return found.low is not None and found.high is not None and found.low <= parity <= found.high


def _plainly(context: Context, gap: Gap) -> str:
    gap = gap if gap.alerts else next((own for own in gap.within if own.alerts), gap)
    facet = context.shown.spec.title(gap.facet).replace("_", " ")
    who = f"Where {clipped(facet, _LONGEST_NAME)} is {clipped(gap.label, _LONGEST_NAME)}"
    codes = [*(event.key.metric for event in gap.alerts), *gap.outside, *gap.watched, *gap.clear]
    codes.sort(key=lambda code: code not in _OF_DECISIONS)
    said = [*dict.fromkeys(filter(None, (_in_words(context, gap, code) for code in codes)))]
    for name, ranking in gap.below.items() if not said else ():
        own, top = (_in_100(ranking.rates[g].value) for g in (gap.label, ranking.top or ""))
        said.append(f"the {name} is {own}, against {top} for {clipped(ranking.top or '', 40)}")
    text = f"{who}, {next(iter(said), 'a measure is past its limit')}."
    if (adjusted := gap.estimate("ADJ_DPPL").value) is not None and {"DPPL", "ADJ_DPPL"} & {
        *gap.clear
    }:
        if "ADJ_DPPL" not in gap.clear:
            text += " Among people alike in the legitimate factors, no clear gap is left."
        elif context.data.spec.decision.type == "binary":
            left = _in_100(adjusted)
            text += f" Among people alike in the legitimate factors, the gap is {left}."
    text += f" Also, {said[1]}." if said[1:] else ""
    unclear = [_includes_parity(gap, code) for code in gap.outside]
    doubtful = bool(gap.below) or (bool(unclear) and all(unclear))
    return text + " That could be chance." * (not gap.is_certain and doubtful)


def _in_words(context: Context, gap: Gap, code: str) -> str | None:
    spec, (metric, term) = context.data.spec, split_code(code)
    if term:
        points, name = gap.estimate(f"BPS:{term}").value, clipped(term.replace("_", " "), 40)
        by = f" by {points / 100:.2f} percentage points" if points and points >= 0.5 else ""
        return f"the average {name} {'is worse' if by else 'differs'}{by}"
    if metric.code == "OVERRIDE_GAP":
        return "staff overrule the model differently"
    if metric.code == "REASON_GAP":
        return "people are turned down for different reasons"
    if metric.code == "CAL_GAP":
        return "the same score does not mean the same risk"
    if metric.question in (MERIT, TRUST):
        return "the model's mistakes fall differently"
    if code not in _OF_DECISIONS or not gap.pooled:
        return None
    other = gap.pooled.comparison.reference_name
    if spec.decision.type == "number" and (raw := gap.estimate("DPPL").value):
        return (
            f"the average {context.noun} is {higher(raw)} than for {clipped(other, _LONGEST_NAME)}"
        )
    if spec.decision.type != "binary":
        return f"decisions differ from those for {clipped(other, _LONGEST_NAME)}"
    counts, when = context.shown.decisions(gap.facet), ""
    rates = [counts[name].favorable_rate for name in (gap.label, other)]
    if gap.alerts and (recent := told.since(context, gap.alerts[0])):
        rates, when = list(recent[1].values()), f" since {recent[0]:%Y-%m-%d}"
    if not all(rate.n for rate in rates):
        return None
    return (
        f"{_in_100(rates[0].value)} had a favorable {context.noun}{when}, against "
        f"{_in_100(rates[1].value)} for {clipped(other, _LONGEST_NAME)}"
    )


def _in_100(share: float) -> str:
    return f"{100 * share:.{0 if 0.02 < share < 0.98 else 1}f} in 100"


def _actions(context: Context) -> Iterator[str]:
    if not (past := context.data.history):
        return
    active = firing(context)
    if notes := sorted(note for event in active for note in told.notes(context, event)):
        at, by, note = notes[-1]
        by, note = clipped(by, _LONGEST_NAME), clipped(note, _LONGEST_NOTE)
        yield f"On {at:%Y-%m-%d}, {by} wrote: “{note}”"
    if unanswered := [event for event in active if not event.notes]:
        some = " to some of its alerts" * bool(notes)
        yield f"No response{some} is on record, since {unanswered[0].start:%Y-%m-%d}."
    if ends := [own.end for own in past.mutes if own.end > past.as_of]:
        yield f"Notifications are muted until {max(ends).astimezone(past.stored.zone):%Y-%m-%d}."
    ended = [
        own for own in past.events if own.firing and own.key.kind != "data" and own not in active
    ]
    if ended:
        yield f"{wording.counted(len(ended), 'earlier alert')} of the period ended."


def page(models: Sequence[Model]) -> tuple[dict[str, str], list[list[Finding]], PageSection]:
    """Its row of facts, an entry for each model while there is room, and the rest by name."""
    order = list(_STANDINGS)
    models = sorted(models, key=lambda own: (order.index(own.level), -own.decisions, own.name))
    counts = Counter(own.level for own in models)
    facts = {}
    if edges := [edge for own in models for edge in own.period or ()]:
        facts["Period"] = wording.period(min(edges), max(edges))
    facts["Decisions"] = wording.count(sum(own.decisions for own in models))
    if len(models) > 1:
        facts |= {"Models": wording.count(len(models))}
        facts |= {words: wording.count(counts[level]) for level, words in _STANDINGS.items()}
    each = max(1, 5 // max(len(models) - counts["clear"], 1))
    ways = (
        [*(_entry(own, most) for own in models[:full]), *_by_name(models[full:])]
        for full in range(min(len(models), _LINES // 3), -1, -1)
        for most in range(each, 0, -1)
    )
    entries = next(own for own in ways if sum(map(_lines, own)) <= _LINES)
    return facts, entries, PageSection("key", "How to read this page", [SmallPrint(_KEY)])


def _lines(entry: Sequence[Finding]) -> int:
    return 2 + sum(ceil(len(part.detail) / _LINE_LENGTH) for part in entry)


def _entry(own: Model, most: int) -> list[Finding]:
    """What was found, and then what is being done."""
    said = list(own.gaps[:most])
    if rest := len(own.gaps) - len(said):
        said[-1] += (
            f" {wording.counted(rest, 'more group')} {'is' if rest == 1 else 'are'} flagged."
        )
    size = f" ({wording.counted(own.decisions, 'decision')})" * bool(own.decisions)
    first, *others = filter(None, (*said, " ".join(own.remarks)))
    headline = f"{clipped(own.name, _LONGEST_NAME)}{size}"
    return [Finding(own.level, headline, first), *(Finding(own.level, "", text) for text in others)]


def _by_name(models: Sequence[Model]) -> Iterator[list[Finding]]:
    for level in _STANDINGS:
        if names := [clipped(own.name, _LONGEST_NAME) for own in models if own.level == level]:
            most = sum(n <= _LONGEST_LIST for n in accumulate(len(name) + 2 for name in names))
            headline = wording.counted(len(names), "more model")
            yield [Finding(level, headline, f"{wording.series(names, most)}.")]
