"""Which baseline is in force, and the counts that it stands for."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime

from monitor.alerting.rules import Baseline, Rules
from monitor.config import Monitor
from monitor.config.fingerprints import baseline_digest, extraction_definition, facets_in_common
from monitor.core.cube import CROSS, Cube
from monitor.core.errors import InputError
from monitor.core.values import find_path
from monitor.metrics.catalogue import FROM_FEATURES
from monitor.metrics.compare import compare_all
from monitor.metrics.rows import Rows
from monitor.store.history import StoredBaseline
from monitor.store.transaction import Transaction
from monitor.store.windows import StoredWindow, Windows

_LONG_AGO = datetime.min.replace(tzinfo=UTC)
_ANY_POSITION = 2**31


def baseline_in_force(
    transaction: Transaction, monitor: Monitor, references: Mapping[str, str], now: datetime
) -> StoredBaseline | None:
    """The one that the last scan used, unless the configured baseline has been edited since.

    A file is read once for each extraction definition. The result then has no id until stored.
    """
    used = transaction.previous.baseline_id if transaction.previous else None
    last = next((b for b in transaction.baselines() if b.id == used), None)
    if last is None or last.replaces != baseline_digest(monitor):
        drift = monitor.alerts.drift
        if not drift or not drift.baseline.path:
            return None
        reason = "named in the configuration"
        named = StoredBaseline(
            now, None, reason, baseline_digest(monitor), path=drift.baseline.path
        )
        return with_file_counts(monitor, named, references)
    if last.path and last.extraction_fingerprint != extraction_definition(monitor).fingerprint:
        try:
            return with_file_counts(monitor, last, references)
        except InputError:  # a file that has gone must not stop the limits from being watched
            return last
    return last


def with_file_counts(
    monitor: Monitor, baseline: StoredBaseline, references: Mapping[str, str]
) -> StoredBaseline:
    return replace(
        baseline,
        id=None,
        cube=read_baseline_file(monitor, baseline.path or "", references).encode(),
        extraction_fingerprint=extraction_definition(monitor).fingerprint,
    )


def read_baseline_file(monitor: Monitor, path: str, references: Mapping[str, str]) -> Cube:
    """The file needs the decision and facet columns. The others count if it has them."""
    from monitor.metrics.adjustment import adjust
    from monitor.metrics.samples import analyse_sample
    from monitor.sources.cases import table_cases

    # These load pandas, which a scan of a database has no other use for.
    from monitor.sources.files.formats import ReadOptions, open_table
    from monitor.sources.files.log import expected_columns
    from monitor.sources.population import count_table, sample_table

    options = ReadOptions(place="source.")
    table = open_table(monitor.file(path), options, expected=expected_columns(monitor))

    def present(column: str | None) -> str | None:
        parts = [column, *column.split(CROSS)] if column else []
        found = [find_path(part, table.columns) for part in parts]
        return column if found and (found[0] or all(found[1:])) else None

    where = {column: own for column, own in monitor.rows.where.items() if present(column)}
    spec = monitor.spec.model_copy(
        update={
            "source": Rows.model_construct(where=where, count=present(monitor.rows.count)),
            "outcome": monitor.outcome
            if monitor.outcome and present(monitor.outcome.column)
            else None,
            "facets": {
                name: facet.model_copy(update={"counterfactual": present(facet.counterfactual)})
                for name, facet in monitor.facets.items()
            },
            "strata": present(monitor.strata),
            "decision": monitor.decision.model_copy(
                update={"final": present(monitor.decision.final)}
            ),
            "reasons": monitor.reasons if all(map(present, monitor.reasons)) else (),
            "scoring": monitor.scoring if present(monitor.score) else None,
            "terms": {name: t for name, t in monitor.terms.items() if present(t.column or name)},
            "segments": tuple(filter(present, monitor.segments)),
            "features": monitor.features if all(map(present, monitor.features)) else (),
            "controls": monitor.controls if all(map(present, monitor.controls)) else {},
        }
    )
    counted = count_table(spec, table)
    cube = counted.cube
    if spec.features and (sample := sample_table(counted)):
        cube += analyse_sample(spec, sample, references, FROM_FEATURES)[1]
    if spec.controls:
        cube += adjust(spec, table_cases(counted.reader.plan, table), references)
    return cube


def load_rules(
    transaction: Transaction,
    monitor: Monitor,
    windows: Windows,
    stored: StoredBaseline | None,
    references: Mapping[str, str],
) -> Rules:
    reset = (stored.period_start or stored.period_end) if stored else None
    if not monitor.alerts.drift:
        return Rules(monitor, None, reset, windows.inherited())
    span: tuple[datetime | None, datetime | None] = None, None
    if stored and stored.cube:
        counts = [(Cube.decode(stored.cube), stored.extraction_fingerprint or "", True)]
        # A file accepted for a new model says nothing about the old model's windows.
        after = stored.period_end or _LONG_AGO, _ANY_POSITION
    else:
        members, end = _members(monitor, windows, stored)
        counts = [*_contents(windows, members)]
        last = members[-1].window if members else None
        after = (last.end, last.position) if last else (end, _ANY_POSITION)
        span = (members[0].window.start, last.end) if last else span
    pooled = mature = Cube()
    for cube, counted_under, is_mature in counts:
        usable = _still_meaningful(transaction, monitor, cube, counted_under)
        pooled += usable
        mature += usable if is_mature else Cube()
    every = compare_all(monitor, pooled, references, mature=False)
    due = compare_all(monitor, mature, references, mature=True)
    return Rules(
        monitor, Baseline(every, due, after, pooled, mature, span), reset, windows.inherited()
    )


def baseline_windows(
    monitor: Monitor, windows: Windows, stored: StoredBaseline | None
) -> list[StoredWindow]:
    """An accepted period counts even while drift is off, as it may be turned on again."""
    if (stored and stored.cube) or not (monitor.alerts.drift or stored):
        return []
    return _members(monitor, windows, stored)[0]


def _contents(windows: Windows, members: list[StoredWindow]) -> Iterator[tuple[Cube, str, bool]]:
    for member, cube, _ in windows.contents(members):
        yield cube, member.extraction_fingerprint, windows.is_mature(member)


def _still_meaningful(
    transaction: Transaction, monitor: Monitor, cube: Cube, counted_under: str
) -> Cube:
    """Of counts that could not be read again, the facets that are defined exactly as they were.

    A baseline usually outlives the source's rows, and adding a segment must not cost it.
    """
    current = extraction_definition(monitor)
    if counted_under == current.fingerprint:
        return cube
    kept = facets_in_common(transaction.document(counted_under), current.document)
    facets = {name for name, parts in monitor.all_facets.items() if kept.issuperset(parts)}
    return cube.of_decisions(facets)


def _members(
    monitor: Monitor, windows: Windows, stored: StoredBaseline | None
) -> tuple[list[StoredWindow], datetime]:
    """The baseline's windows, and its end in case it has none.

    While more may join them, no later window exists to be judged.
    """
    if stored and stored.period_end:
        if stored.series_id != windows.series_id:
            return windows.overlapping(stored.period_start, stored.period_end), stored.period_end
        # By position, since count windows may share their times.
        return windows.between(stored.first_position, stored.last_position), stored.period_end
    assert monitor.alerts.drift is not None
    choice = monitor.alerts.drift.baseline
    if choice.start and choice.end:
        end = monitor.instant(choice.end)
        return windows.overlapping(monitor.instant(choice.start), end), end
    return windows.with_rows(None, choice.windows or 0, newest=False), datetime.max.replace(
        tzinfo=UTC
    )
