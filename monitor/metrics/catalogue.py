"""What each metric is. Configuration, help, gauges and docs all draw on this one list."""

from dataclasses import dataclass
from math import inf, log, sqrt
from typing import Literal

from monitor.core.wording import listed, suggestion

DecisionType = Literal["binary", "categories", "number"]

# The questions that the metrics answer.
BALANCE = "Is the group represented in the data?"
LABELS = "Do the recorded outcomes already differ between groups?"
RATES = "Does the group get favorable decisions, or good terms, as often?"
STRATA = "Is a disparity still there within products, departments or other strata?"
MERIT = "Do people with the same outcome get the same decisions?"
TRUST = "Does a decision mean the same, and err the same way, in each group?"
ALIKE = "Are similar people in different groups treated alike?"
FLIPS = "Would the decision change if only the protected attribute did?"
INPUTS = "Which features differ most between the groups?"

_ANY: tuple[DecisionType, ...] = ("binary", "categories", "number")
_LABELLED: tuple[DecisionType, ...] = ("binary", "categories")
_SIGNED, _POSITIVE, _SHARE = (-inf, inf), (0, inf), (0, 1)


@dataclass(frozen=True)
class Metric:
    """One metric. In formulas, `a` is the reference group and `d` the monitored group."""

    code: str
    name: str
    formula: str
    question: str
    needs: str  # its inputs, separated by commas
    adverse: Literal["low", "high", "either"] = "high"  # the side on which `d` is worse off
    bounds: tuple[float, float] = (-1, 1)  # for binary and categorical decisions
    kinds: tuple[DecisionType, ...] = ("binary",)
    parity: int = 0
    has_interval: bool = True
    aliases: tuple[str, ...] = ()

    @property
    def inputs(self) -> list[str]:
        return self.needs.split(", ")

    @property
    def needs_outcomes(self) -> bool:
        return "outcome" in self.inputs

    @property
    def pre_training(self) -> bool:
        return self.question in (BALANCE, LABELS, INPUTS) or self.code == "CDDL"


def _distance(code: str, name: str, formula: str, most: float) -> Metric:
    return Metric(code, name, formula, LABELS, "outcome", "either", (0, most), _ANY)


def _test(code: str, name: str, question: str, needs: str) -> Metric:
    formula = "(b - c)^2 / (b + c)"
    return Metric(code, name, formula, question, needs, "either", _POSITIVE, has_interval=False)


_BOTH = "decision, outcome"

# fmt: off
METRICS = {metric.code: metric for metric in (
    Metric("DPPL", "Difference in favorable rates", "rate_a - rate_d",
           RATES, "decision", kinds=_ANY),
    Metric("DI", "Disparate impact", "rate_d / rate_a",
           RATES, "decision", "low", _POSITIVE, _ANY, parity=1),
    Metric("TPR_GAP", "True positive rate gap", "TPR_a - TPR_d",
           MERIT, _BOTH, kinds=_LABELLED, aliases=("RD",)),
    Metric("FPR_GAP", "False positive rate gap", "FPR_a - FPR_d",
           MERIT, _BOTH, kinds=_LABELLED, aliases=("SD",)),
    Metric("EO", "Equalized odds difference", "max(abs(TPR_GAP), abs(FPR_GAP))",
           MERIT, _BOTH, "either", _SHARE, _LABELLED),
    Metric("DD", "Demographic disparity", "d's share of rejections - d's share of acceptances",
           RATES, "decision", kinds=_LABELLED),
    Metric("CDDPL", "Conditional demographic disparity", "sum(n_i * DD_i) / n over strata",
           STRATA, "decision, strata", kinds=_LABELLED),
    _test("MCNEMAR", "McNemar's test on matched pairs", ALIKE, "decision"),
    Metric("CI", "Class imbalance", "(n_a - n_d) / (n_a + n_d)",
           BALANCE, "facets", kinds=_ANY),
    Metric("DPL", "Difference in favorable outcomes", "DPPL on outcomes",
           LABELS, "outcome", kinds=_ANY),
    _distance("KL", "Kullback-Leibler divergence", "sum(P_a * ln(P_a / P_d))", inf),
    _distance("JS", "Jensen-Shannon divergence", "mean KL of P_a and P_d from their mean", log(2)),
    _distance("LP", "Euclidean distance", "sqrt(sum((P_a - P_d)^2))", sqrt(2)),
    _distance("TVD", "Total variation distance", "sum(abs(P_a - P_d)) / 2", 1),
    _distance("KS", "Kolmogorov-Smirnov distance", "max(abs(P_a - P_d))", 1),
    Metric("CDDL", "Conditional disparity in outcomes", "CDDPL on outcomes",
           STRATA, "outcome, strata", kinds=_LABELLED),
    Metric("DCA", "Difference in conditional acceptance", "obs+_a / pred+_a - obs+_d / pred+_d",
           TRUST, _BOTH, "low", _SIGNED, _ANY),
    Metric("DCR", "Difference in conditional rejection", "obs-_d / pred-_d - obs-_a / pred-_a",
           TRUST, _BOTH, "low", _SIGNED, _ANY),
    Metric("DAR", "Difference in acceptance rates", "precision_a - precision_d",
           TRUST, _BOTH, "either", kinds=_ANY, aliases=("PD",)),
    Metric("DRR", "Difference in rejection rates", "NPV_d - NPV_a",
           TRUST, _BOTH, "either", kinds=_ANY),
    Metric("AD", "Accuracy difference", "accuracy_a - accuracy_d",
           TRUST, _BOTH, kinds=_LABELLED),
    Metric("AUC_GAP", "Difference in ranking quality", "AUC_a - AUC_d",
           TRUST, "score, outcome"),
    Metric("TE", "Treatment equality", "FN_d / FP_d - FN_a / FP_a",
           TRUST, _BOTH, bounds=_SIGNED, kinds=_LABELLED),
    Metric("GE", "Generalized entropy", "var(b) / (2 * mean(b)^2), b = 1 + decision - outcome",
           TRUST, _BOTH, "either", _POSITIVE),
    Metric("SMD", "Standardised mean difference", "how much worse d's mean is, over the pooled SD",
           RATES, "number", bounds=_SIGNED, kinds=_ANY),
    Metric("FT", "FlipTest", "(F+ - F-) / n_d",
           ALIKE, "decision, features", kinds=_ANY),
    Metric("FT1", "FlipTest, both ways", "(F+ + F-) / n_d",
           ALIKE, "decision, features", "either", _SHARE, _LABELLED),
    Metric("CD1", "Counterfactual difference", "(flips_a + flips_d) / (n_a + n_d)",
           FLIPS, "counterfactual", "either", _SHARE),
    Metric("CD2", "Counterfactual sensitivity", "flips_d / n_d - flips_a / n_a",
           FLIPS, "counterfactual"),
    Metric("CD3", "Relative counterfactual sensitivity", "CD2 / (flips_d / n_d + flips_a / n_a)",
           FLIPS, "counterfactual"),
    _test("MCNEMAR_FLIP", "McNemar's test on counterfactuals", FLIPS, "counterfactual"),
    _test("MCNEMAR_TABLE", "McNemar's formula on an unpaired table", BALANCE, "decision"),
    Metric("FEATURES", "Feature divergences, ranked", "the largest JS of any feature",
           INPUTS, "features", "either", (0, log(2)), _ANY, has_interval=False),
)}
# fmt: on

# Listed even where they can't be computed, so that their absence is never silent.
CORE = ("DPPL", "DI", "TPR_GAP", "FPR_GAP", "EO", "DD", "CDDPL", "MCNEMAR")
OPT_IN = ("MCNEMAR_TABLE",)
FROM_FEATURES = ("FT", "FT1", "FEATURES")
# A term is a further decision, such as a price. Its metrics are written CODE:term.
FOR_TERMS: dict[DecisionType, tuple[str, ...]] = {
    "categories": ("DPPL", "DI", "CDDPL"),
    "number": ("DPPL", "DI", "SMD", "KS"),
}

_BY_SPELLING = {name: m for m in METRICS.values() for name in (m.code, *m.aliases)}


def split_code(code: str) -> tuple[Metric, str]:
    """A canonical code's metric and term; the term is "" for the decision itself."""
    name, _, term = code.partition(":")
    return METRICS[name], term


def needs_outcomes(code: str) -> bool:
    return code in METRICS and METRICS[code].needs_outcomes


def canonical_code(spelling: str) -> str:
    """A code or alias in any letter case, with its term if it has one. ValueError says the fix."""
    name, colon, term = spelling.partition(":")
    if metric := _BY_SPELLING.get(name.strip().upper()):
        return f"{metric.code}{colon}{term.strip()}"
    hint = suggestion(name, METRICS)
    raise ValueError(f"{hint}Use {listed(METRICS, most=8, last='or')}: see `biasmon metrics`.")
