"""What a section's builder is given, and the pieces that it hands to its template."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from monitor.config.policy import Limit
from monitor.core.cube import Cube
from monitor.core.results import Estimate
from monitor.core.wording import Finding, number, p_value
from monitor.metrics.catalogue import split_code
from monitor.metrics.spec import Spec
from monitor.metrics.statistics import Rate, wilson
from monitor.outputs.report.charts import Plotter
from monitor.outputs.report.data import ReportData
from monitor.outputs.report.disclosure import Disclosure
from monitor.outputs.report.pooling import Pooled

_OF_NUMBERS = {
    "DPPL": "Difference in means",
    "DI": "Ratio of means",
    "ADJ_DPPL": "Adjusted difference in means",
}
_OF_CATEGORIES = {"DPPL": "Largest difference in rates", "DI": "Furthest ratio of rates"}


@dataclass(frozen=True)
class Context:
    """Figures by group come from `shown` or `pooled`. `data` has small cells in it."""

    data: ReportData
    shown: Disclosure
    pooled: Sequence[Pooled] = ()

    @cached_property
    def plotter(self) -> Plotter:
        """For use within `plotting`."""
        return Plotter()

    @property
    def noun(self) -> str:
        return "decision" if self.data.has_decisions else "outcome"

    def how_to_add(self, key: str, flag: str) -> str:
        return f"Add “{key}” to the monitor." if self.data.history else f"Audit with {flag}."

    def about(self, facet: str, label: str) -> frozenset[tuple[str, str]]:
        """A group as a finding's subject."""
        parts = self.shown.parts.get(facet, {}).get(label)
        return frozenset(
            zip(self.shown.spec.all_facets[facet], parts, strict=True)
            if parts
            else [(facet, label)]
        )

    def all_clear(self, headline: str, detail: str = "") -> Finding:
        """A pooled figure that looks fine. It is no all-clear beside an alert or a watch."""
        past = self.data.history
        if past and any(event.firing and event.key.kind != "data" for event in past.events):
            caution = "That does not clear an alert: a whole period can average a breach away."
        elif past and past.on_watch:
            caution = "That does not clear a watch, which is on the latest windows."
        else:
            return Finding("clear", headline, detail)
        return Finding("context", headline, f"{caution} {detail}".strip())

    def standing(self, pooled: Pooled, code: str) -> str:
        """Whether this figure's alert is firing or on watch at the end of the period."""
        if not (past := self.data.history):
            return ""
        series, last = (pooled.facet, pooled.group, code), {e.key: e for e in past.events}
        if any(event.firing and key[1:] == series for key, event in last.items()):
            return "firing"
        return "on watch" * any(check.key[1:] == series for check in past.on_watch)


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""  # in small print beneath
    flagged: bool = False
    words: bool = False  # where a figure would be


@dataclass(frozen=True)
class PageTable:
    """A row with too few cells has its last one stretched over the rest."""

    caption: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    text_columns: int = 1


@dataclass(frozen=True)
class Panel:
    title: str
    subtitle: str
    figure: Cell
    svg: str | None


@dataclass(frozen=True)
class SmallPrint:
    """A paragraph in small print."""

    text: str


@dataclass(frozen=True)
class Chart:
    """As wide as the text."""

    svg: str
    caption: str


@dataclass(frozen=True)
class Facts:
    by_name: Mapping[str, str]


@dataclass(frozen=True)
class Command:
    text: str


Block = str | SmallPrint | Chart | PageTable | Facts | Command


@dataclass(frozen=True)
class PageSection:
    name: str  # its anchor
    title: str
    content: Mapping[str, Any] | Sequence[Block]  # for the template of that name, or needing none
    findings: Sequence[Finding] = ()


def clipped(text: str, most: int) -> str:
    """On one line, and cut short where the page has a fixed length."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def tenths(value: float) -> str:
    return f"{round(value, 1) + 0.0:,.1f}"


def rate_interval(rate: Rate, cube: Cube) -> str:
    low, high = wilson(rate.times(1 / cube.design_effect))
    return f"{max(low, 0):.1%} to {min(high, 1):.1%}"


def interval_words(found: Estimate) -> str:
    if found.low is None or found.high is None:
        return "" if found.p_value is None else p_value(found.p_value)
    return f"{number(found.low)} to {number(found.high)}"


def limit_words(bounds: Limit) -> str:
    sides = (("at least", bounds.min), ("at most", bounds.max))
    return " and ".join(f"{words} {bound:f}" for words, bound in sides if bound is not None)


def metric_title(spec: Spec, code: str) -> str:
    found, term = split_code(code)
    kind = spec.type_of(code) if not term or term in spec.terms else "binary"
    names = {"number": _OF_NUMBERS, "categories": _OF_CATEGORIES}.get(kind, {})
    return f"{names.get(found.code, found.name)}{f' of {term}' if term else ''} ({code})"
