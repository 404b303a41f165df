"""`biasmon discover`: unusual groups, with no protected attribute."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from datetime import UTC, datetime
from enum import StrEnum
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer
from rich.console import RenderableType
from rich.table import Table

from monitor.cli import cells, flags, options
from monitor.cli.options import DEFAULT_CONFIG, ConfigPath, End, Format, Formatting, Start
from monitor.cli.output import emit, print_json, printable, say
from monitor.core.errors import InputError
from monitor.core.results import Record
from monitor.core.wording import quoted

if TYPE_CHECKING:
    from monitor.analysis.discovery.results import DiscoveryResult, Measure
    from monitor.analysis.discovery.run import Ids
    from monitor.config import Monitor

_A_LEAD = "A finding is a lead to review, not proof of bias."
_BY_DESIGN = "A favorable rate rightly differs along a model's own inputs."
_MOST_SHOWN = 30


class RateChoice(StrEnum):
    ERROR = "error"
    DECISION = "decision"


def discover(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help=flags.FILE_KINDS)] = None,
    monitor: Annotated[
        str | None,
        typer.Option(
            "--monitor", "-m", metavar="NAME", help="In place of a file: its latest 30 days."
        ),
    ] = None,
    start: Start = None,
    end: End = None,
    stored: Annotated[
        bool, typer.Option("--stored", help="Show what scans found in the monitor's windows.")
    ] = False,
    decision: Annotated[str | None, flags.column("The model's decisions.")] = None,
    favorable: flags.Favorable = None,
    unfavorable: flags.Unfavorable = None,
    outcome: flags.Outcome = None,
    outcome_favorable: flags.OutcomeFavorable = None,
    feature: Annotated[
        list[str] | None,
        flags.column("May be repeated. Default: the monitor's, or the file's other columns."),
    ] = None,
    score: Annotated[str | None, flags.column("Not a feature, when --feature is left out.")] = None,
    rate: Annotated[
        RateChoice | None, typer.Option(help="What to compare. Default: error, given outcomes.")
    ] = None,
    person: flags.Person = None,
    ids: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Write the ids of the findings' rows, for review."),
    ] = None,
    id_column: Annotated[
        str | None, typer.Option("--id", metavar="COL", help="A file's ids. Default: row numbers.")
    ] = None,
    facet: flags.Unused = None,
    strata: flags.Unused = None,
    style: Formatting = Format.TABLE,
    literal: flags.Literal = None,
    encoding: flags.Encoding = None,
    delimiter: flags.Delimiter = None,
    decimal: flags.Decimal = None,
    sheet: flags.Sheet = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Find groups whose error or decision rate differs from the rest. Needs no facet."""
    file_format = flags.file_format(encoding, delimiter, decimal, sheet)
    decisions = {"decision": decision, "favorable": favorable, "unfavorable": unfavorable}
    outcomes = {"outcome": outcome, "outcome-favorable": outcome_favorable}
    of_a_file = {
        **decisions,
        **outcomes,
        "score": score,
        "id": id_column,
        "literal": literal,
        **file_format,
    }
    of_a_monitor = {"from": start, "to": end, "stored": stored}
    flags.file_or_monitor(file, monitor, of_a_file, of_a_monitor, config_path)
    if stored:
        fresh = {"feature": feature, "person": person, "ids": ids}
        flags.refuse("needs the source's rows. Drop it, or drop --stored.", fresh)

    from monitor.analysis.audit.request import AuditRequest, open_file
    from monitor.analysis.discovery.results import stored_discoveries
    from monitor.analysis.discovery.run import DiscoveryOptions, monitor_discovery, table_discovery
    from monitor.config import load_config
    from monitor.store.connection import Store
    from monitor.store.history import Selection

    measure = cast("Measure | None", rate and rate.value)
    question = DiscoveryOptions(feature or (), [score] if score else [], measure, person, id_column)
    if file:
        request = AuditRequest(
            {},
            decision=decision,
            favorable=flags.values(favorable),
            unfavorable=flags.values(unfavorable),
            outcome=outcome,
            outcome_favorable=flags.values(outcome_favorable),
            features=question.features,
            score=score,
            file_format=file_format,
            literal=literal or (),
            as_flags=True,
        )
        with id_file(ids, id_column, [file]) as take_ids:
            question = replace(question, take_ids=take_ids)
            found = table_discovery(request, question, open_file(file, request))
        print_search(file.name, found, style, ids)
        return
    config = load_config(config_path)
    chosen = config.monitor(monitor or "")
    since, until = options.period(start, end, chosen.zone)
    if stored:
        wanted, store = Selection(start=since, end=until), Store(config).prepare()
        print_stored(chosen.name, stored_discoveries(chosen, store, wanted, measure), style)
        return
    with id_file(ids, chosen.source.id, read_by(chosen)) as take_ids:
        question = replace(question, take_ids=take_ids)
        found = monitor_discovery(chosen, question, since, until, datetime.now(UTC))
    print_search(chosen.name, found, style, ids)


def read_by(monitor: "Monitor") -> list[Path]:
    """The monitor's files and patterns."""
    from monitor.sources.plan import side_tables

    paths = [section.path for section in (monitor.source, *side_tables(monitor).values())]
    baseline = monitor.alerts.drift and monitor.alerts.drift.baseline.path
    return [monitor.file(path) for path in (*paths, baseline) if path]


@contextmanager
def id_file(
    path: Path | None, column: str | None, inputs: Sequence[Path]
) -> Iterator[Callable[["Ids"], None] | None]:
    """What writes the ids. With no finding, the file is a header, so that no old list lingers."""
    if path is None:
        yield None
        return
    from monitor.outputs.saving import replacing

    inputs = [own.expanduser() for own in inputs]
    target = path.expanduser().resolve()  # a pattern would take it in on the next read
    if any(fnmatch(str(target), str(own.resolve())) for own in inputs if not own.exists()):
        raise InputError(f"--ids is {quoted(path)}, which this command reads. Name another file.")
    fields = ("id" if column else "row", "finding", "rule")
    with replacing(path, "--ids", inputs, [".csv"], personal=True) as file:

        def write(ids: "Ids") -> None:
            file.seek(0)  # a search of errors may give way to one of decisions
            file.truncate()
            with redirect_stdout(file):
                records = (dict(zip(fields, own, strict=True)) for own in ids)
                emit(records, fields, Format.CSV, lambda _: ())

        write(iter(()))
        yield write


def print_search(title: str, found: "DiscoveryResult", style: Format, ids: Path | None) -> None:
    from monitor.analysis.discovery.results import FINDING_FIELDS, discovery_record

    record = discovery_record(found)
    if style is Format.JSON:
        print_json(record)
    else:
        emit(record["findings"], FINDING_FIELDS, style, lambda own: _search(title, found, own))
    sys.stdout.flush()
    if style is not Format.TABLE and found.discovery.reason:
        say(f"Note: Not searched: {found.discovery.reason}.")
    for note in found.notes:
        say(f"Note: {note}")
    if ids:
        say(f"Wrote {sum(own['rows'] for own in record['findings']):,} ids to {ids}.")


def print_stored(name: str, windows: Sequence["DiscoveryResult"], style: Format) -> None:
    from monitor.analysis.discovery.results import STORED_FIELDS, as_stored_record

    record = as_stored_record(windows)
    if style is Format.JSON:
        print_json(record)
    else:
        emit(record["findings"], STORED_FIELDS, style, lambda own: _stored(name, windows, own))


def _search(
    title: str, searched: "DiscoveryResult", findings: list[Record]
) -> Iterator[RenderableType]:
    from monitor.analysis.discovery.results import RATE_NAMES

    found = searched.discovery
    if searched.period:
        start, end = searched.period
        title += f", {cells.span({'window_start': start, 'window_end': end})}"
    yield cells.heading(f"{title}: {RATE_NAMES[found.measure]}, {searched.rows:,} rows")
    if found.reason:
        yield f"Not searched: {found.reason}."
        return
    if findings:
        yield _table(findings)
    else:
        yield f"No group's {RATE_NAMES[found.measure]} differs from the rest's by more than chance."
    if found.weak:
        yield "There are few rows to go on, so a small group could well be missed."
    yield ""
    yield cells.remark(f"Searched {', '.join(searched.features)} on {found.searched:,} rows.")
    if findings:
        yield cells.remark(
            f"Rows and rates are of all the rows. p is from {found.held_out:,} that the search "
            f"never saw, corrected for the number of candidates ({found.candidates})."
        )
        yield cells.remark(_caution(findings))


def _stored(
    name: str, windows: Sequence["DiscoveryResult"], findings: list[Record]
) -> Iterator[RenderableType]:
    searched = sum(not own.discovery.reason for own in windows)
    with_leads = sum(bool(own.discovery.leads) for own in windows)
    yield cells.heading(f"{name}: findings in {with_leads:,} of {searched:,} searched windows")
    if findings:
        yield _table(findings[:_MOST_SHOWN])
        yield ""
    if len(findings) > _MOST_SHOWN:
        yield f"The strongest {_MOST_SHOWN} of {len(findings):,}. --format csv lists them all."
    remarks = Counter(note for own in windows for note in own.notes)
    remarks["Too little to search."] = len(windows) - searched
    remarks["Few rows, so a small group could be missed."] = sum(o.discovery.weak for o in windows)
    for remark, count in (+remarks).items():
        yield printable(f"In {count:,} of {len(windows):,} windows: {remark}")
    if findings:
        counted = "Counts are of each window's sample, and p is corrected within its window only."
        yield cells.remark(f"{counted} {_caution(findings)}")


def _caution(findings: list[Record]) -> str:
    return _A_LEAD + f" {_BY_DESIGN}" * any(own["measure"] == "decision" for own in findings)


def _table(findings: list[Record]) -> Table:
    from monitor.analysis.discovery.results import RATE_NAMES

    stored = "window_start" in findings[0]
    numeric = ("Rows", "Rate", "Rest", "p")
    first = ("Window", "Measure") if stored else ("#",)
    table = cells.table((*first, "Rule", *numeric, "Side"), numeric=numeric, wrap=["Rule"])
    for number, own in enumerate(findings, 1):
        table.add_row(
            *((cells.span(own), RATE_NAMES[own["measure"]]) if stored else (str(number),)),
            printable(own["rule"]),
            cells.count(own["rows"]),
            *(cells.number(own[key]) for key in ("rate", "rest_rate")),
            cells.p_value(own["p_value"]),
            "worse" if own["adverse"] else "better",
        )
    return table
