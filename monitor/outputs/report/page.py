"""The page of a monitor or of an audit: its sections in order, under their findings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from monitor.analysis.discovery.results import DiscoveryResult
from monitor.config.monitor import Reporting
from monitor.core import wording
from monitor.core.results import Estimate, Record
from monitor.core.wording import Level
from monitor.outputs.report.charts import plotting
from monitor.outputs.report.data import ReportData, read_report_data
from monitor.outputs.report.disclosure import disclose
from monitor.outputs.report.layout import Chart, Context, PageSection, PageTable, SmallPrint
from monitor.outputs.report.pooling import pool
from monitor.outputs.report.sections.alerts import alerts, causes
from monitor.outputs.report.sections.coverage import coverage
from monitor.outputs.report.sections.discovery import discovery
from monitor.outputs.report.sections.error_rates import error_rates
from monitor.outputs.report.sections.groups import groups
from monitor.outputs.report.sections.local_law import local_law
from monitor.outputs.report.sections.method import method
from monitor.outputs.report.sections.metrics import metrics
from monitor.outputs.report.sections.proxies import proxies
from monitor.outputs.report.sections.scores import scores
from monitor.outputs.report.sections.strata import strata
from monitor.outputs.templates import environment
from monitor.store.connection import Store
from monitor.store.history import Selection

if TYPE_CHECKING:
    from monitor.analysis.audit.run import Audit

# In the order of the page. A builder that returns None has no section.
SECTIONS: tuple[Callable[[Context], PageSection | None], ...] = (
    *(metrics, groups, error_rates, local_law, scores, strata),
    *(causes, proxies, discovery, coverage, alerts, method),
)
_WITHOUT_FACETS = (discovery, coverage, alerts, method)


def monitor_page(
    store: Store,
    name: str,
    settings: Reporting,
    *,
    start: datetime | None = None,
    end: datetime | None = None,
    as_of: datetime | None = None,
) -> str:
    """The windows that overlap a half-open period, as the store had them at `as_of`."""
    with store.reading() as view:
        history = view.require_history(name, as_of)
        return _render(read_report_data(history, settings, Selection(start=start, end=end)))


def audit_page(
    audit: "Audit",
    name: str,
    *,
    min_cell: int,
    proxies: Sequence[Record] = (),
    discovery: DiscoveryResult | None = None,
) -> str:
    spec, plan = audit.spec, audit.plan
    digits = [axis[0].digits for axis in plan.axes.values() if axis[0] and axis[0].digits]
    own = [field.name for field in fields(Estimate)]
    return _render(
        ReportData(
            name,
            spec,
            audit.policy,
            Reporting(min_cell=min_cell),
            audit.references,
            cube=audit.counted.cube,
            mature=audit.counted.cube,
            digits=min(digits, default=0),
            given={
                (r["facet"], r["group"], r["metric"]): Estimate(**{k: r[k] for k in own if k in r})
                for r in audit.records
            },
            warnings=audit.warnings,
            proxies=proxies,
            discoveries=[discovery] if discovery else None,
            has_decisions=audit.has_decisions,
        )
    )


def _render(data: ReportData) -> str:
    shown = disclose(data)
    with plotting():
        context = Context(data, shown, pool(data, shown))
        builders = SECTIONS if data.spec.facets else _WITHOUT_FACETS
        sections = [section for build in builders if (section := build(context))]
    return _page(heading(context), sections)


def sections_page(
    name: str, kind: str, facts: Mapping[str, str], sections: Sequence[PageSection]
) -> str:
    """Any sections in the report's look, under a title, a line above it and a row of facts."""
    return _page({"name": name, "kind": kind, "facts": facts}, sections)


def _page(top: Mapping[str, object], sections: Sequence[PageSection]) -> str:
    findings = [
        (finding, section)
        for level in get_args(Level)
        for section in sections
        for finding in section.findings
        if finding.level == level
    ]
    templates = environment(Path(__file__).with_name("templates"))
    templates.tests |= {
        "table": lambda block: isinstance(block, PageTable),
        "chart": lambda block: isinstance(block, Chart),
        "small_print": lambda block: isinstance(block, SmallPrint),
    }
    template = templates.get_template("page.html")
    return template.render(heading=top, findings=findings, sections=sections)


def heading(context: Context) -> dict[str, object]:
    data, past = context.data, context.data.history
    facts = {f"{context.noun.capitalize()}s": wording.count(data.cube.rows)}
    if past:
        period = wording.period(past.spans[0].start, past.spans[-1].end)
        facts = {"Period": f"{period} ({past.stored.zone.key})", **facts}
        facts["Windows"] = wording.count(len(past.spans))
        facts["As of"] = f"{past.as_of.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    facts["Facets"] = ", ".join(map(data.spec.title, data.spec.all_facets)) or "None"
    kind = "Bias monitoring report" if past else "Bias audit of a file"
    return {"name": data.name, "kind": kind, "facts": facts}
