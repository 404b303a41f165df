"""What an audit is asked, by flags or by arguments, put as a monitor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from monitor.config import Monitor
from monitor.config.choice import lacks
from monitor.config.document import Document
from monitor.config.problems import explain
from monitor.core.errors import InputError
from monitor.core.settings import Location
from monitor.core.values import Range, parse_selector
from monitor.core.wording import quoted
from monitor.metrics.catalogue import FOR_TERMS, METRICS, OPT_IN

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_OPTIONS = {
    "facets": "facet",
    "intersections": "intersection",
    "features": "feature",
    "metrics": "metric",
    "terms": "price",
    "alerts": "limit",
}
_INFERENCE = {"probabilities": "probability", "estimator": "estimator"}

Favorable = str | list[str] | None  # a value, a rule, or several values


@dataclass(frozen=True)
class AuditOptions:
    facets: Mapping[str, str | None]  # each column, with its reference
    decision: str | None = None
    favorable: Favorable = None
    unfavorable: Favorable = None
    outcome: str | None = None
    outcome_favorable: Favorable = None
    kind: str = "binary"
    adverse: str | None = None
    intersections: Sequence[Sequence[str]] = ()
    strata: str | None = None
    features: Sequence[str] = ()
    score: str | None = None
    prices: Sequence[str] = ()
    counterfactual: str | None = None
    metrics: Sequence[str] = ()
    limits: Mapping[str, Mapping[str, Any]] | None = None
    file_format: Mapping[str, str | None] = field(default_factory=dict)
    as_flags: bool = False
    inferred: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # a facet's own keys

    def option(self, name: str) -> str:
        """An option's name as this caller writes it."""
        if self.as_flags:
            return f"--{name.replace('_', '-')}"
        return f"{name}s" if name in _OPTIONS.values() else name

    @property
    def columns(self) -> list[tuple[str, str]]:
        """Each column that is named, after the option that names it."""
        single = ("decision", "outcome", "strata", "score", "counterfactual")
        named = {name: [getattr(self, name)] for name in single}
        named |= {
            "facet": [name for name in self.facets if name not in self.inferred],
            "feature": [*self.features],
            "price": [*self.prices],
        }
        return [
            (self.option(name), column) for name, own in named.items() for column in own if column
        ]


@dataclass
class _Options(Document):
    """Stands in for the file in errors, so that they name a flag or an argument."""

    request: AuditOptions | None = None

    def place(self, location: Location) -> str:
        assert self.request is not None
        section, *rest = location or ("facets",)
        key = str(rest[-1]) if rest else ""
        if section == "source":
            name = key if key != "time" else "decision"
        elif section in ("decision", "outcome"):
            own = "outcome" if section == "outcome" or not self.request.decision else "decision"
            name = {"column": own, "": "unfavorable"}.get(key, key)
            apart = self.request.outcome_favorable or self.request.decision
            if (own, key) == ("outcome", "favorable") and apart:
                name = "outcome_favorable"
        else:
            name = (
                "counterfactual"
                if key == "counterfactual"
                else _OPTIONS.get(str(section), str(section))
            )
        if section == "facets" and rest[1:2] in (["bisg"], ["probabilities"], ["estimator"]):
            own = "census" if "census" in rest else "surname" if key == "bisg" else key
            return self.request.option(_INFERENCE.get(str(rest[1]), own))
        detail = f" {rest[0]}" if section == "facets" and rest and name == "facet" else ""
        detail = f" {rest[1]}" if section == "alerts" and len(rest) > 1 else detail
        return self.request.option(name) + detail + " reference" * (key == "reference")


def as_monitor(request: AuditOptions, path: str) -> Monitor:
    """With no decision, the outcome stands in for it, and only metrics of the data are chosen."""
    option = request.option
    if not (column := request.decision or request.outcome):
        raise InputError(f"Name a column with {option('decision')}, {option('outcome')} or both.")
    if not request.facets:
        raise InputError(f"Name a protected attribute with {option('facet')}.")
    if request.counterfactual and len(request.facets) > 1:
        raise InputError(
            f"{option('counterfactual')} flips one attribute. Audit one facet with it."
        )
    _check_pairs(request)
    favorable_outcome = request.outcome_favorable or request.favorable
    favorable = request.favorable if request.decision else favorable_outcome
    decision = {"column": column, "type": request.kind, "favorable": favorable}
    decision |= {"unfavorable": request.unfavorable, "adverse": request.adverse}
    if request.kind == "number":
        decision["adverse"] = request.adverse or "low"
    outcome = {"column": request.outcome, "type": request.kind, "favorable": favorable_outcome}
    if not (request.outcome_favorable and request.decision):
        outcome["unfavorable"] = request.unfavorable
    keys = {
        "name": "audit",
        "source": {"path": path, "time": column, **request.file_format},
        "decision": decision,
        "outcome": outcome if request.outcome else None,
        "facets": {
            name: _facet(reference, f"{option('facet')} {name}")
            | {"counterfactual": request.counterfactual}
            | dict(request.inferred.get(name, {}))
            for name, reference in request.facets.items()
        },
        "intersections": request.intersections,
        "strata": request.strata,
        "features": request.features,
        "score": request.score,
        "terms": {name: {"type": "number", "adverse": "high"} for name in request.prices},
        "metrics": [*request.metrics, *(request.limits or ())] if request.metrics else (),
        "window": {"rows": 1},
        "alerts": {} if request.limits is None else {"limits": request.limits},
    }
    options = _Options("", request=request)
    try:
        monitor = Monitor.model_validate(keys).found_at(options, ())
    except ValidationError as error:
        raise explain(error, Monitor, options, ()) from None
    return monitor if request.decision else _of_the_data_alone(monitor, request)


def _check_pairs(request: AuditOptions) -> None:
    """Options that depend on each other, which the monitor would report by its own keys."""
    option = request.option
    if request.kind in ("categories", "number"):
        for name in ("favorable", "unfavorable", "outcome_favorable", "counterfactual"):
            if getattr(request, name):
                raise InputError(
                    f"{option(name)} is for a binary decision, but {option('type')} is "
                    f"{request.kind}. Drop one of the two."
                )
    if request.outcome_favorable and not request.outcome:
        raise InputError(
            f"{option('outcome_favorable')} needs outcomes. Name their column with "
            f"{option('outcome')}."
        )
    for name, codes in (("metric", request.metrics), ("limit", request.limits or ())):
        for code in codes:
            if (term := code.partition(":")[2].strip()) and term not in request.prices:
                raise InputError(
                    f"{option(name)} {code} needs a price. Add {quoted(term)} to {option('price')}."
                )


def _of_the_data_alone(monitor: Monitor, request: AuditOptions) -> Monitor:
    usable = [c for c, m in METRICS.items() if "decision" not in m.inputs and c not in OPT_IN]
    for code in monitor.metrics:
        if code not in usable and ":" not in code:
            raise InputError(
                f"{code} needs decisions. Name their column with {request.option('decision')}."
            )
    chosen = [code for code in usable if code == "CDDL" or not lacks(monitor, code)]
    chosen += [f"{code}:{name}" for name in request.prices for code in FOR_TERMS["number"]]
    return monitor.model_copy(update={"metrics": monitor.metrics or tuple(chosen)})


def _facet(reference: str | None, place: str) -> dict[str, Any]:
    """A rule as the reference splits a number in two: those who pass it, and the rest."""
    if reference and reference.lstrip().startswith(("<", ">")):
        try:
            rule = parse_selector(reference)
        except ValueError:
            rule = None
        if not isinstance(rule, Range) or len(rule.comparisons) != 1:
            raise InputError(
                f"{place} has the reference {quoted(reference)}. Write a rule with one bound, "
                'such as "< 62".'
            )
        ((sign, bound),) = rule.comparisons
        sides = [str(rule), str(Range(((_OPPOSITE[sign], bound),)))]
        return {"groups": {side: side for side in sides}, "reference": sides[0]}
    return {"reference": reference}
