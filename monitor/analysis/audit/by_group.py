"""Each group's own counts and rates, with no reference. The names are Fairlearn's."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from monitor.core.cube import DECISIONS, OUTCOMES, SCALE, SCORE, term_dimension
from monitor.core.results import Record
from monitor.metrics.compare import one_sided_outcomes
from monitor.metrics.comparison import Confusion
from monitor.metrics.impact import by_label
from monitor.metrics.inferred import Weights
from monitor.metrics.references import reference_of
from monitor.metrics.statistics import Rate, wilson

if TYPE_CHECKING:
    from monitor.analysis.audit.run import Audit

COUNTS = ("count", "favorable", "with_outcome", "tp", "fp", "fn", "tn")


def by_group(audit: "Audit") -> list[Record]:
    """A record for each group, the reference first. All have the same fields."""
    records = list(_records(audit))
    fields = [*dict.fromkeys(name for own in records for name in own if name != "reason"), "reason"]
    return [{name: own.get(name) for name in fields} for own in records]


def _records(audit: "Audit") -> Iterator[Record]:
    spec, whole = audit.spec, audit.counted.cube
    for facet, parts in spec.all_facets.items():
        reference = reference_of(parts, audit.references)
        groups = sorted(whole.groups(facet), key=lambda group: (group != reference, group))
        cube, inferred = whole, facet in spec.estimators
        if inferred:
            weights = Weights(spec, whole, facet)
            cube = weights.estimated(list(filter(weights.is_estimable, groups)))
        labels, estimable = by_label(cube, facet), cube.groups(facet)
        for group in groups:
            counts = Confusion.of(estimable.get(group) or whole.groups(facet)[group])
            record: Record = {"facet": facet, "group": group, "is_reference": group == reference}
            record |= {"inferred": inferred, "count": counts.n}
            if group not in estimable:
                yield record | {"reason": "too few rows to estimate"}
                continue
            if spec.decision.type == "binary":
                record |= _rates(audit, counts, inferred=inferred)
            record |= {f"rate:{label}": _share(n[group], counts.n) for label, n in labels.items()}
            for name, dimension in _averaged(audit).items():
                n, total, _ = cube.sums.get((facet, group, dimension), (0, 0, 0))
                record[name] = _share(total / SCALE, n)
            yield record


def _rates(audit: "Audit", c: Confusion, *, inferred: bool) -> Record:
    rate = c.favorable_rate
    low, high = wilson(rate) if rate.n and not inferred else (None, None)
    name = "selection_rate" if audit.has_decisions else "base_rate"
    record: Record = {"favorable": c.favorable, name: _share(*rate), "low": low, "high": high}
    if not rate.n:
        record["reason"] = "the group has no valid decisions"
    if not (audit.spec.outcome and audit.has_decisions):
        return record
    rates = {
        "base_rate": Rate(c.tp + c.fn, c.with_outcome),
        "accuracy": Rate(c.tp + c.tn, c.with_outcome),
        "true_positive_rate": c.true_positive_rate,
        "false_positive_rate": c.false_positive_rate,
        "false_negative_rate": Rate(c.fn, c.tp + c.fn),
        "true_negative_rate": Rate(c.tn, c.fp + c.tn),
    }
    if reason := one_sided_outcomes(c, c, assumed=False):
        rates = dict.fromkeys(rates, Rate(0, 0))
    rates["precision"] = Rate(c.tp, c.tp + c.fp)
    if not all(own.n for own in rates.values()):
        record.setdefault("reason", str(reason or "a rate has no rows to divide by"))
    record |= {name: getattr(c, name) for name in COUNTS[2:]}
    return record | {name: _share(*own) for name, own in rates.items()}


def _averaged(audit: "Audit") -> dict[str, str]:
    """The field of each number's mean, with the name of its sums."""
    spec, found = audit.spec, {}
    if spec.decision.type == "number":
        found = {"mean_prediction": DECISIONS} if audit.has_decisions else {}
        found |= {"mean_outcome": OUTCOMES} if spec.outcome else {}
    found |= {"mean_score": SCORE} if spec.score else {}
    return found | {f"mean:{name}": term_dimension(name) for name in spec.terms}


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole > 0 else None
