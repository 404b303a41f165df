"""An inferred facet under both estimators. The same counts serve each."""

from collections.abc import Iterator, Mapping

from monitor.alerting.rules import is_outside
from monitor.config.policy import Limit
from monitor.core import wording
from monitor.core.cube import Cube
from monitor.core.results import Record
from monitor.metrics.compare import compare_all, with_references
from monitor.metrics.measure import estimate
from monitor.metrics.spec import Spec

ESTIMATORS = ("weighted", "corrected")


def under_the_other(spec: Spec) -> Spec:
    """With each inferred facet's estimator changed."""
    changed = {
        name: own.model_copy(update={"estimator": ESTIMATORS[own.estimator == ESTIMATORS[0]]})
        for name, own in spec.facets.items()
        if own.inferred
    }
    return spec.model_copy(update={"facets": spec.facets | changed})


def add_both_estimates(
    records: list[Record],
    spec: Spec,
    limits: Mapping[str, Limit],
    cube: Cube,
    references: Mapping[str, str],
) -> None:
    """As `estimates` in the `detail` of DI, DPPL and each metric that has a limit."""
    if not spec.estimators:
        return
    other = under_the_other(spec)
    compared = with_references(compare_all(other, cube, references, mature=True))
    by_group = {(own.facet, own.group_name): own for own in compared}
    for record in records:
        code, facet = record["metric"], record["facet"]
        if record["inferred"] and code in ("DI", "DPPL", *limits) and not spec.lacks(code):
            comparison = by_group[facet, record["group"]]
            found = estimate(code, comparison)
            breach = is_outside(limits.get(code), code, comparison, found)
            both = {spec.estimators[facet]: record}
            both[other.estimators[facet]] = vars(found) | {"breach": breach}
            fields = ("value", "low", "high", "breach", "reason")
            estimates = {name: {key: both[name][key] for key in fields} for name in ESTIMATORS}
            record["detail"] = (record["detail"] or {}) | {"estimates": estimates}


def disagreements(records: list[Record]) -> Iterator[str]:
    for record in records:
        both = (record["detail"] or {}).get("estimates", {})
        if {own["breach"] for own in both.values()} == {True, False}:
            said = (
                f"{name} gives {_figure(own['value'])}, "
                f"{'outside' if own['breach'] else 'within'} it"
                for name, own in both.items()
            )
            yield (
                f"The two estimates disagree about the limit on {record['metric']} for "
                f"{record['facet']} = {record['group']}: {'; '.join(said)}. Inferred data can't "
                "settle this."
            )


def _figure(value: float | None) -> str:
    return "infinity" if value is None else wording.number(value)
