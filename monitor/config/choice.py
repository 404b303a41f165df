"""Which metrics a monitor computes, and what it lacks for the rest."""

from typing import TYPE_CHECKING

from monitor.core.settings import KeyProblemError
from monitor.core.wording import listed, quoted
from monitor.metrics.catalogue import (
    CORE,
    FOR_TERMS,
    FROM_FEATURES,
    METRICS,
    OPT_IN,
    DecisionType,
    split_code,
)

if TYPE_CHECKING:
    from monitor.config.monitor import Monitor


def lacks(monitor: "Monitor", code: str) -> str | None:
    """Why the monitor can't compute this metric, if it can't."""
    metric, term = split_code(code)
    if term and term not in monitor.terms:
        return f"not configured: the monitor has no term {term}"
    kind = kind_of(monitor, code)
    if kind not in metric.kinds:
        return f"not defined: the decision is of type {kind}"
    has = {
        "outcome": monitor.outcome or term,
        "strata": monitor.strata,
        "score": monitor.score,
        "features": monitor.features,
        "number": monitor.score or kind == "number",
        "counterfactual": any(facet.counterfactual for facet in monitor.facets.values()),
    }
    missing = [need.replace("number", "score") for need in metric.inputs if not has.get(need, True)]
    return f"not configured: the monitor has no {missing[0]}" if missing else None


def kind_of(monitor: "Monitor", code: str) -> DecisionType:
    term = split_code(code)[1]
    return monitor.terms[term].type if term else monitor.decision.type


def chosen_codes(monitor: "Monitor") -> list[str]:
    """Those under `metrics:`, or else all that the monitor's columns allow."""
    if monitor.metrics:
        return list(dict.fromkeys(monitor.metrics))
    binary = monitor.decision.type == "binary"
    always = (*CORE, *(["CDDL"] if monitor.outcome else [])) if binary else ()
    own = [c for c in METRICS if c in always or not (c in OPT_IN or lacks(monitor, c))]
    of_terms = [f"{c}:{name}" for name, term in monitor.terms.items() for c in FOR_TERMS[term.type]]
    return own + [code for code in of_terms if not lacks(monitor, code)]


def judged_codes(monitor: "Monitor") -> list[tuple[str, str]]:
    """The kind and metric of each limit and drift alert that the monitor's columns allow."""
    drifting = monitor.alerts.drift.tolerance if monitor.alerts.drift else {}
    kinds = (("limit", monitor.limits), ("drift", drifting)) if monitor.facets else ()
    return [(kind, c) for kind, codes in kinds for c in sorted(codes) if not lacks(monitor, c)]


def codes_from_features(monitor: "Monitor") -> set[str]:
    """The costly metrics to work out from each window's sample: only those that are wanted."""
    wanted = {*chosen_codes(monitor), *(code for _, code in judged_codes(monitor))}
    return {code for code in FROM_FEATURES if code in wanted and monitor.features}


def check_codes(monitor: "Monitor") -> None:
    """Every term that a code names exists, and every limit lies where its metric can."""
    drifting = monitor.alerts.drift.tolerance if monitor.alerts.drift else {}
    uses: list[tuple[tuple[str | int, ...], str]] = [
        *((("metrics", index), code) for index, code in enumerate(monitor.metrics)),
        *((("alerts", "limits", code), code) for code in monitor.alerts.limits),
        *((("alerts", "drift", "tolerance", code), code) for code in drifting),
    ]
    for place, code in uses:
        metric, term = split_code(code)
        if ":" in code and term not in monitor.terms:
            problem = f"names the term {quoted(term)}, but the terms are {listed(monitor.terms)}."
            raise KeyProblemError(place, f"{problem} Add it under terms.")
        if term and metric.code not in (usable := FOR_TERMS[monitor.terms[term].type]):
            raise KeyProblemError(place, f"is not defined for that term. Use {listed(usable)}.")
    for code, limit in monitor.alerts.limits.items():
        lowest, highest = split_code(code)[0].bounds
        for side, bound in (("min", limit.min), ("max", limit.max)):
            if kind_of(monitor, code) != "number" and not lowest <= (bound or 0) <= highest:
                raise KeyProblemError(
                    ("alerts", "limits", code, side),
                    f"is {bound}. Use a number between {lowest:.3g} and {highest:.3g}: limits are "
                    "fractions, not percentages.",
                )


def check_discovery(monitor: "Monitor") -> None:
    """Discovery has what it needs, and only a monitor that runs it goes without facets."""
    if monitor.discover and not monitor.features:
        raise KeyProblemError(("discover",), "needs features. List the columns to search there.")
    if monitor.discover and monitor.decision.type != "binary":
        raise KeyProblemError(("discover",), "needs a binary decision. Drop it, or set favorable.")
    if monitor.facets:
        return
    if not monitor.discover:
        raise KeyProblemError(
            ("facets",),
            "is missing. Name a protected attribute or, if there is none, set discover: true.",
        )
    unused = {(key,): getattr(monitor, key) for key in ("strata", "segments", "score", "terms")}
    for place, given in (*unused.items(), (("alerts", "drift"), monitor.alerts.drift)):
        if given:
            raise KeyProblemError(place, "is for comparing groups. Drop it, or add facets.")
