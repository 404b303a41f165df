"""Every metric by its code. Configuration, results, alerts, gauges and docs all draw on it."""

from monitor.core.wording import listed, suggestion
from monitor.metrics.families import (
    adjusted,
    data,
    error_rates,
    individual,
    prices,
    rates,
    review,
    scores,
    strata,
)
from monitor.metrics.metric import DecisionType, Metric

FAMILIES = (rates, strata, adjusted, prices, error_rates, scores, review, data, individual)
_ROWS = {row.code: row for family in FAMILIES for row in family.ROWS}
# The order of results. Any metric that isn't named here comes after these.
_FIRST = (
    "DPPL DI AIR TPR_GAP FPR_GAP EO DD CDDPL MCNEMAR CI DPL KL JS LP TVD KS CDDL DCA DCR DAR DRR "
    "AD AUC_GAP TE GE SMD FT FT1 CD1 CD2 CD3 MCNEMAR_FLIP MCNEMAR_TABLE FEATURES"
)
METRICS = {code: _ROWS[code] for code in (*_FIRST.split(), *_ROWS)}

# Listed even where they can't be computed, so that their absence is never silent.
CORE = ("DPPL", "DI", "TPR_GAP", "FPR_GAP", "EO", "DD", "CDDPL", "MCNEMAR")
OPT_IN = ("MCNEMAR_TABLE",)
FROM_FEATURES = tuple(code for code, metric in METRICS.items() if "features" in metric.inputs)
FROM_SAMPLES = ("MCNEMAR", *FROM_FEATURES)
# A term is a further decision, such as a price. Its metrics are written CODE:term.
FOR_TERMS: dict[DecisionType, tuple[str, ...]] = {
    "categories": ("DPPL", "DI", "CDDPL"),
    "number": ("DPPL", "DI", "SMD", "KS", "BPS", "ADJ_DPPL", "ADJ_BPS"),
}

_BY_SPELLING = {name: m for m in METRICS.values() for name in (m.code, *m.aliases)}


def split_code(code: str) -> tuple[Metric, str]:
    """A canonical code's metric and term; the term is "" for the decision itself."""
    name, _, term = code.partition(":")
    return METRICS[name], term


def needs_outcomes(code: str) -> bool:
    return code in METRICS and METRICS[code].needs_outcomes


def is_adjusted(code: str) -> bool:
    return "controls" in split_code(code)[0].inputs


def canonical_code(spelling: str) -> str:
    """A code or alias in any letter case, with its term if it has one. ValueError says the fix."""
    name, colon, term = spelling.partition(":")
    if metric := _BY_SPELLING.get(name.strip().upper()):
        return f"{metric.code}{colon}{term.strip()}"
    hint = suggestion(name, METRICS)
    raise ValueError(f"{hint}Use {listed(METRICS, most=8, last='or')}: see `biasmon metrics`.")


def parts_of(code: str) -> tuple[str, ...]:
    """The metrics that alerts judge in this one's place; none for most."""
    return METRICS[code].parts if code in METRICS else ()
