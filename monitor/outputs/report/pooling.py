"""Each group's metrics over the whole period, from the counts that may be shown."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from monitor.alerting.rules import is_outside
from monitor.analysis.trailing import NOT_POOLED
from monitor.core.cube import facet_title
from monitor.core.results import Estimate, Reason
from monitor.metrics.catalogue import CORE, FROM_SAMPLES, is_adjusted, needs_outcomes, split_code
from monitor.metrics.compare import compare
from monitor.metrics.comparison import Comparison
from monitor.metrics.measure import estimate
from monitor.metrics.references import reference_of
from monitor.metrics.spec import Spec
from monitor.outputs.report.data import ReportData
from monitor.outputs.report.disclosure import Disclosure
from monitor.outputs.report.suppression import is_small, rests_on_few, sizes_of

FEATURED = 16  # groups that get every metric, and charts
GAPS = ("DPPL", "ADJ_DPPL", "ADJ_OR", "BPS", "ADJ_BPS", "CAL_GAP", "OVERRIDE_GAP")
_SUPPRESSED = "suppressed: it rests on too few people"


@dataclass(frozen=True)
class Pooled:
    """One row of the page against its reference."""

    facet: str
    label: str
    group: str | None  # as stored; None for small groups taken together
    featured: bool
    comparison: Comparison
    mature: Comparison
    estimates: Mapping[str, Estimate]
    outside: frozenset[str]  # the metrics whose value is beyond a limit

    @property
    def title(self) -> str:
        return f"{self.facet_title}: {self.label}"

    @property
    def facet_title(self) -> str:
        return facet_title(self.facet, inferred=self.comparison.inferred is not None)


def judged(data: ReportData) -> list[str]:
    """The metrics with a limit, and then those watched for drift."""
    codes = dict.fromkeys(code for _, code in data.policy.judged(data.spec))
    return _against_reference(code for code in codes if data.history or code in data.spec.codes)


def ordered_codes(data: ReportData) -> list[str]:
    chosen = _against_reference(data.spec.codes)
    return list(dict.fromkeys([*judged(data), *(c for c in CORE if c in chosen), *chosen]))


def _against_reference(codes: Iterable[str]) -> list[str]:
    """The section on groups has the ratio to the highest rate, with its own suppression."""
    return [code for code in codes if not split_code(code)[0].against_highest]


def _headline_codes(data: ReportData) -> list[str]:
    """What is judged, and the gaps that findings are put in terms of."""
    gaps = [code for code in data.spec.codes if split_code(code)[0].code in GAPS]
    return list(dict.fromkeys([*judged(data), "DI", "DPPL", *gaps]))


def pool(data: ReportData, shown: Disclosure, *, briefly: bool = False) -> list[Pooled]:
    """`briefly`: only the metrics that findings need."""
    spec, headline = data.spec, _headline_codes(data)
    in_full = headline if briefly else list(dict.fromkeys([*ordered_codes(data), *headline]))
    roster = {
        facet: [g for g, own in shown.decisions(facet).items() if own.n and g not in hidden]
        for facet, hidden in shown.hidden.items()
        if shown.reference(facet) not in hidden
    }
    every, due = (
        compare(spec, cube, roster, shown.references, mature=True) for cube in shown.weighed
    )
    sizes = [sizes_of(spec, cube, mature=True) for cube in (shown.cube, shown.mature)]
    stored = {
        (facet, label): group
        for facet, labels in shown.labels.items()
        for group, label in labels.items()
        if not shown.suppresses(facet, group)
    }
    featured = _featured(data, every, stored)
    found = []
    for comparison, mature in zip(every, due, strict=True):
        key = facet, label = comparison.facet, comparison.group_name
        reference = reference_of(spec.all_facets[facet], data.references)
        intact = stored.get(key) == label and comparison.reference_name == reference
        estimates, outside = {}, set[str]()
        for code in (
            in_full if key in featured else headline if facet in spec.facets else judged(data)
        ):
            late = needs_outcomes(code)
            own = mature if late else comparison
            if split_code(code)[0].needs == "counterfactual" and _unflipped(spec, facet):
                continue
            if lack := spec.lacks(code):
                estimates[code] = Estimate(reason=lack)
            elif late and not shown.mature.rows:
                estimates[code] = Estimate(reason=Reason("no window's outcomes are due yet"))
            elif rests_on_few(
                sizes[late], facet, (label, own.reference_name), code, shown.min_cell
            ):
                estimates[code] = Estimate(reason=Reason(_SUPPRESSED))
            else:
                estimates[code] = _estimate(data, code, own, intact=intact)
                detail = estimates[code].detail or {}
                fitted = (detail.get(side, 0) for side in ("rows", "reference_rows"))
                if is_adjusted(code) and any(is_small(n, shown.min_cell) for n in fitted):
                    estimates[code] = Estimate(reason=Reason(_SUPPRESSED))
                if is_outside(data.limits.get(code), code, own, estimates[code]):
                    outside.add(code)
        pooled = (key in featured, comparison, mature, estimates, frozenset(outside))
        found.append(Pooled(facet, label, stored.get(key), *pooled))
    alerted = _alerted(data)
    return sorted(found, key=lambda own: (own.facet, own.group) not in alerted)


def _alerted(data: ReportData) -> set[tuple[str, str]]:
    events = data.history.events if data.history else ()
    return {(e.key.facet, e.key.group) for e in events if e.key.kind != "data"}


def _unflipped(spec: Spec, facet: str) -> bool:
    return not (facet in spec.facets and spec.facets[facet].counterfactual)


def _featured(
    data: ReportData, comparisons: list[Comparison], stored: Mapping[tuple[str, str], str]
) -> set[tuple[str, str]]:
    """Groups that have had an alert, then plain facets before intersections, the largest first."""
    alerted = _alerted(data)

    def rank(c: Comparison) -> tuple[bool, bool, int]:
        quiet = (c.facet, stored.get((c.facet, c.group_name))) not in alerted
        return quiet, c.facet not in data.spec.facets, -c.people[0]

    return {(c.facet, c.group_name) for c in sorted(comparisons, key=rank)[:FEATURED]}


def _estimate(data: ReportData, code: str, comparison: Comparison, *, intact: bool) -> Estimate:
    if intact and (given := data.given.get((comparison.facet, comparison.group_name, code))):
        return given
    if (code in FROM_SAMPLES or is_adjusted(code)) and not intact:
        return Estimate(reason=Reason("not computed for merged groups"))
    if code == "FEATURES":
        return Estimate(reason=NOT_POOLED)
    pairs = data.pairings.get((comparison.facet, comparison.group_name), comparison.pairs)
    return estimate(code, replace(comparison, pairs=pairs))
