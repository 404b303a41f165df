"""The page of a monitor, a fleet or an audit, for each of its readers."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from monitor.analysis.discovery.results import DiscoveryResult
from monitor.config.monitor import Reporting
from monitor.core import wording
from monitor.core.results import Estimate, Record
from monitor.core.wording import Finding, Level
from monitor.outputs.report import board, examiner, ll144
from monitor.outputs.report.categories import Roles
from monitor.outputs.report.charts import plotting
from monitor.outputs.report.data import Reader, ReportData, read_report_data
from monitor.outputs.report.disclosure import disclose
from monitor.outputs.report.layout import Context, PageSection
from monitor.outputs.report.pooling import pool
from monitor.outputs.report.sections.adjusted import adjusted
from monitor.outputs.report.sections.alerts import alerts, causes
from monitor.outputs.report.sections.breakdowns import breakdowns
from monitor.outputs.report.sections.coverage import coverage
from monitor.outputs.report.sections.discovery import discovery
from monitor.outputs.report.sections.error_rates import error_rates
from monitor.outputs.report.sections.estimates import estimates
from monitor.outputs.report.sections.groups import groups
from monitor.outputs.report.sections.local_law import local_law
from monitor.outputs.report.sections.method import method
from monitor.outputs.report.sections.metrics import metrics
from monitor.outputs.report.sections.proxies import proxies
from monitor.outputs.report.sections.scores import scores
from monitor.outputs.report.sections.strata import strata
from monitor.outputs.templates import environment
from monitor.sources.files.formats.stamps import Stamp, open_stored
from monitor.sources.population import count_table
from monitor.store.connection import Store
from monitor.store.history import History, Selection

if TYPE_CHECKING:
    from monitor.analysis.audit.run import Audit

# In the order of the page. A builder that returns None has no section.
SECTIONS: tuple[Callable[[Context], PageSection | None], ...] = (
    *(metrics, groups, adjusted, estimates, error_rates, breakdowns, local_law, scores, strata),
    *(causes, proxies, discovery, coverage, alerts, method),
)
_WITHOUT_FACETS = (discovery, coverage, alerts, method)
_LABELS = {"alert": "Alert", "concern": "Look into", "context": "Context"}
_LABELS |= {"clear": "No flag", "unknown": "Not known"}

_Listed = Sequence[tuple[Finding, PageSection]]  # each with the section that has its evidence


def monitor_page(
    store: Store,
    name: str,
    settings: Reporting,
    *,
    start: datetime | None = None,
    end: datetime | None = None,
    as_of: datetime | None = None,
    reader: Reader | None = None,
    stated: Mapping[str, str] | None = None,
) -> str:
    """The windows that overlap a half-open period, as the store had them at `as_of`.

    `stated` has facts in the user's own words, by name.
    """
    with store.reading() as view:
        history = view.require_history(name, as_of)
        data = read_report_data(history, settings, Selection(start=start, end=end))
        return _render(replace(data, reader=reader, stated=stated or {}))


def board_model(
    history: History, settings: Reporting, wanted: Selection, owner: str | None, health: str
) -> board.Model:
    """One monitor of a `fleet_page`."""
    if not any(window.comparable for window in history.windows(wanted)):
        return board.unseen(history.scan.monitor, "no data")
    data = read_report_data(history, settings, wanted)
    return board.summarise(_context(data, briefly=True), owner, health)


def fleet_page(name: str, models: Sequence[board.Model], facts: Mapping[str, str]) -> str:
    counts, findings, key = board.page(models)
    top = {"name": name, "kind": board.KIND, "facts": {**counts, **facts}}
    return _page(top, [key], [[(own, key) for own in entry] for entry in findings], "board")


def audit_page(
    audit: "Audit",
    name: str,
    *,
    min_cell: int,
    proxies: Sequence[Record] = (),
    discovery: DiscoveryResult | None = None,
    reader: Reader | None = None,
    stated: Mapping[str, str] | None = None,
    command: Sequence[str] = (),
) -> str:
    """`command` has the words that ran the audit."""
    digits = [axis[0].digits for axis in audit.plan.axes.values() if axis[0] and axis[0].digits]
    own = [field.name for field in fields(Estimate)]
    data = ReportData(
        name,
        audit.spec,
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
        reader=reader,
        stated=stated or {},
    )
    if reader in ("examiner", "ll144"):
        data = replace(
            data, command=command, checksum=_checksum(audit), exclusions=audit.exclusions
        )
    roles = Roles.of(audit.spec, data.settings).recorded(audit.spec)
    # A table of three facets has its own cells withheld, which two pages' worth could give away.
    safe = min_cell < 2 or all(len(parts) < 3 for parts in audit.spec.intersections)
    wanted = reader == "ll144" or (reader is None and roles.ethnicity and safe)
    if wanted and (more := roles.uncounted(audit.spec)):
        crossings = (*audit.spec.intersections, *more)
        spec = audit.spec.model_copy(update={"intersections": crossings})
        cube = count_table(spec, audit.table, data.digits or 1).cube
        data = replace(data, crossed=(spec, cube))
    return _render(data)


def _checksum(audit: "Audit") -> str | None:
    """If it is of a single file."""
    file, *others = audit.table.files
    if others or not isinstance(file, Stamp):
        return None
    with open_stored(file) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _context(data: ReportData, *, briefly: bool = False) -> Context:
    shown = disclose(data)
    return Context(data, shown, pool(data, shown, briefly=briefly))


def _render(data: ReportData) -> str:
    today = datetime.now().astimezone().date()
    if data.reader == "ll144":
        ll144.check(data)
        data = replace(data, settings=data.settings.model_copy(update={"min_cell": 0}))
        context = Context(data, disclose(data))
        top = {
            "name": data.name,
            "kind": ll144.KIND,
            "facts": ll144.facts(context, today),
        }
        return _page(top, ll144.sections(context), [], data.reader)
    if data.reader == "board":
        context = _context(data, briefly=True)
        facts = {"As of": _facts(context).get("As of", today.isoformat())}
        return fleet_page(data.name, [board.summarise(context)], {**facts, **data.stated})
    with plotting():
        context = _context(data)
        builders = SECTIONS if data.spec.facets else _WITHOUT_FACETS
        chosen = (build for build in builders if not (data.reader and build is local_law))
        sections = [section for build in chosen if (section := build(context))]
    kind = "Bias monitoring report" if data.history else "Bias audit of a file"
    top = {"name": data.name, "kind": kind, "facts": {**_facts(context), **data.stated}}
    if data.reader is None:
        return _page(top, sections, _folded(_findings_of(sections)))
    body = examiner.body(context)
    findings = [*_findings_of(body), *examiner.other_findings(sections)]
    return _page(top | {"kind": examiner.KIND}, body, _folded(findings), data.reader, sections)


def sections_page(
    name: str, kind: str, facts: Mapping[str, str], sections: Sequence[PageSection]
) -> str:
    """Any sections in the report's look, under a title, a line above it and a row of facts."""
    top = {"name": name, "kind": kind, "facts": facts}
    return _page(top, sections, _folded(_findings_of(sections)))


def _findings_of(sections: Sequence[PageSection]) -> _Listed:
    return [(finding, section) for section in sections for finding in section.findings]


def _folded(findings: _Listed) -> list[_Listed]:
    """The most serious first, each followed by the others on the same group or a part of it."""
    entries: list[list[tuple[Finding, PageSection]]] = []
    levels = get_args(Level)
    for own in sorted(
        findings, key=lambda own: (levels.index(own[0].level), len(own[0].about) > 1)
    ):
        about = own[0].about
        same = (entry for entry in entries if entry[0][0].about and entry[0][0].about <= about)
        if entry := next(same, None):
            entry.append(own)
        else:
            entries.append([own])
    return list(entries)


def _page(
    top: Mapping[str, object],
    sections: Sequence[PageSection],
    findings: Sequence[_Listed],
    reader: Reader | None = None,
    appendix: Sequence[PageSection] = (),
) -> str:
    templates = environment(Path(__file__).with_name("templates"))
    templates.filters["kind"] = lambda block: type(block).__name__
    return templates.get_template("page.html").render(
        heading=top,
        reader=reader,
        labels=board.LABELS if reader == "board" else _LABELS,
        findings=findings,
        sections=sections,
        appendix=appendix,
    )


def _facts(context: Context) -> dict[str, str]:
    data, past = context.data, context.data.history
    facts = {f"{context.noun.capitalize()}s": wording.count(data.cube.rows)}
    if past:
        period = wording.period(past.spans[0].start, past.spans[-1].end)
        facts = {"Period": f"{period} ({past.stored.zone.key})", **facts}
        facts["Windows"] = wording.count(len(past.spans))
        facts["As of"] = f"{past.as_of.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    facts["Facets"] = ", ".join(map(data.spec.title, data.spec.all_facets)) or "None"
    return facts
