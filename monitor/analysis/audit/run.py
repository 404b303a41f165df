"""Auditing one table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from monitor.alerting.rules import is_outside
from monitor.analysis.audit.options import AuditOptions, as_monitor
from monitor.config import Monitor
from monitor.config.choice import chosen_codes
from monitor.core.cube import Cube
from monitor.core.errors import InputError
from monitor.core.results import Measurement, Pairings, Record
from monitor.core.values import Values, find_column, fold
from monitor.core.wording import listed, quoted, suggestion
from monitor.metrics.compare import compare, extend_roster, largest_groups, references_for
from monitor.metrics.comparison import Comparison
from monitor.metrics.measure import measure
from monitor.sources.counting import CubeReader
from monitor.sources.files.formats import Table
from monitor.sources.files.snapshot import CountedTable, count_table
from monitor.sources.meanings import read_category
from monitor.sources.plan import Plan
from monitor.sources.sampling import read_samples
from monitor.sources.verify import verify_values
from monitor.store.reading import RESULT_FIELDS

SAMPLE_ROWS = 100_000
AUDIT_FIELDS = (*RESULT_FIELDS[: RESULT_FIELDS.index("recorded_at")], "breach")

_EXACT_DIGITS, _LARGE_TABLE_DIGITS = 12, 3
_MOST_LISTED = 20
_LACKS = "not configured: the monitor has no "

_MOST_INVALID = 0.05


@dataclass(frozen=True)
class Audit:
    monitor: Monitor
    records: list[Record]
    warnings: list[str]
    flat: CountedTable  # the counts, and the table to read samples from
    references: dict[str, str]
    table: Table


def run_audit(
    request: AuditOptions,
    open_table: Callable[[Monitor], Table],
    path: str,
    amend: Callable[[Monitor, Comparison], Comparison] | None = None,
) -> Audit:
    """`amend` adds what only the caller can know: a model's counterfactual decisions."""
    unsaid = request.kind == "binary" and not (
        request.favorable or (request.outcome_favorable and not request.decision)
    )
    monitor = as_monitor(replace(request, favorable="?") if unsaid else request, path)
    table = open_table(monitor)
    check_columns(request, table)
    if unsaid:
        raise ask_for_favorable(request, table, monitor.decision.column)
    small = _has_at_most(table, SAMPLE_ROWS)
    flat = count_table(monitor, table, _EXACT_DIGITS if small else _LARGE_TABLE_DIGITS)
    cube, references = flat.cube, references_for(monitor, largest_groups(monitor, flat.cube))
    pairings: Pairings = {}
    if {"MCNEMAR", "FT", "FT1", "FEATURES"} & set(chosen_codes(monitor)):
        for _, found in read_samples(
            flat.snapshot, [flat.window], [cube.rows], references, SAMPLE_ROWS
        ):
            pairings, cube = found.pairings, cube + Cube(sums=found.sums)
    comparisons = compare(monitor, cube, extend_roster(monitor, {}, cube), references, mature=True)
    if not comparisons:
        raise InputError(
            f"{request.option('facet')} {listed(monitor.facets)} gives fewer than two groups in "
            f"{table.name}, so there is nothing to compare. Name another column."
        )
    if amend:
        comparisons = [amend(monitor, comparison) for comparison in comparisons]
        flipped = {n: f.model_copy(update={"counterfactual": n}) for n, f in monitor.facets.items()}
        monitor = monitor.model_copy(update={"facets": flipped})
    by_group = {(c.facet, c.group_name): c for c in comparisons}
    records = [
        _record(found, cube, request)
        | {
            "breach": is_outside(
                monitor, found.metric, by_group[found.facet, found.group], found.estimate
            )
        }
        for found in measure(monitor, comparisons, pairings, mature=True)
    ]
    return Audit(monitor, records, list(data_warnings(flat, table)), flat, references, table)


def check_columns(request: AuditOptions, table: Table) -> None:
    for option, name in request.columns:
        if not find_column(name, table.columns):
            raise InputError(
                f"{option} is {quoted(name)}, but {table.name} has no such column. "
                f"{suggestion(name, table.columns)}It has {listed(table.columns, most=30)}."
            )


def _has_at_most(table: Table, rows: int) -> bool:
    return all(total <= rows for total in accumulate(map(len, table.chunks(table.columns[:1]))))


def ask_for_favorable(
    request: AuditOptions, table: Table, name: str, *, binary_only: bool = False
) -> InputError:
    """Which value is good for the person can't be guessed: 1 may mean approved, or fraud."""
    column = find_column(name, table.columns) or name
    first = next(table.chunks([column]), None)
    values = sorted(set(map(fold, first.text(column).dropna().unique()))) if first else []
    holds = listed(values, most=_MOST_LISTED) if len(values) <= _MOST_LISTED else "many values"
    other_types = f", or set {request.option('type')} to categories or number"
    return InputError(
        f"{column} holds {holds}. Say which is good for the person with "
        f'{request.option("favorable")}, as a value or a rule such as ">= 0.5"'
        f"{'' if binary_only else other_types}."
    )


def _record(found: Measurement, cube: Cube, request: AuditOptions) -> Record:
    known: dict[str, Any] = vars(found) | vars(found.estimate) | {"rows": cube.rows}
    if (reason := known["reason"] or "").startswith(_LACKS):
        name = reason.removeprefix(_LACKS).removesuffix("s")
        known["reason"] = f"not configured: add {request.option(name)}"
    known["invalid_decisions"] = cube.invalid_decisions
    known["outcome_coverage"] = cube.known_outcomes / cube.rows
    return {name: known.get(name) for name in AUDIT_FIELDS}


def data_warnings(flat: CountedTable, table: Table) -> Iterator[str]:
    try:
        verify_values(flat.reader, flat.cube, strict=True)
    except InputError as doubt:  # such as a file in which everyone was denied
        yield str(doubt)
    yield from _many_invalid(flat)
    yield from _near_misses(flat.reader)
    yield from _words_among_numbers(flat.reader.plan, table)


def _many_invalid(flat: CountedTable) -> Iterator[str]:
    """They may be just the rows that would show a gap. Labels, though, are often missing."""
    plan, share = flat.reader.plan, flat.cube.invalid_decisions / flat.cube.rows
    decided = not plan.outcome or plan.outcome.column != plan.decision.column
    binary = plan.monitor.decision.type == "binary"
    if decided and binary and share > _MOST_INVALID:
        yield (
            f"{share:.1%} of {plan.decision.label} is neither favorable nor unfavorable, and is "
            "left out. Fill those decisions in, or remove their rows."
        )


def _near_misses(reader: CubeReader) -> Iterator[str]:
    """With no list of unfavorable values, "approved." would pass for a denial unnoticed."""
    plan, monitor = reader.plan, reader.plan.monitor
    sections = {plan.decision.column: (plan.decision, monitor.decision)}
    if plan.outcome and monitor.outcome:
        sections.setdefault(plan.outcome.column, (plan.outcome, monitor.outcome))
    for reading, section in sections.values():
        if isinstance(good := section.favorable, Values) and not section.unfavorable:
            others = sorted(set(reader.seen[reading.name]) - set(good.members))
            if near := [value for value in others if value.rstrip(".,;!* ") in good.members]:
                yield (
                    f"{reading.label} holds {listed(near)}, which counts as unfavorable. If it "
                    f"isn't, add it to {monitor.place(reading.name, 'favorable')}."
                )


def _words_among_numbers(plan: Plan, table: Table) -> Iterator[str]:
    """A blank price is a denied applicant's, but "6.5 APR" is a price that went uncounted."""
    words = dict.fromkeys((reading.column for reading in plan.summed), 0)
    for chunk in table.chunks(list(words)) if words else ():
        for column in words:
            unread = chunk.text(column)[np.isnan(chunk.numbers(column))].value_counts()
            words[column] += sum(n for text, n in unread.items() if read_category(str(text)))
    for column, count in words.items():
        if count:
            yield (
                f"{table.name}.{column} has {count:,} cells that are neither blank nor a number, "
                "which its metrics leave out. Correct or empty them."
            )
