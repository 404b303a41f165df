"""Verifying a monitor against its source before the first scan. Nothing is written."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from monitor.config import BrokenMonitor, Config, Monitor
from monitor.config.document import UnsetVariableError
from monitor.core.cube import CONFLICT, OUTCOME, UNGROUPED, Cube, State, decided, with_outcome
from monitor.core.errors import BiasmonError, InputError
from monitor.core.values import Values, shortest
from monitor.core.windows import Window
from monitor.core.wording import listed
from monitor.metrics.accounts import by_condition
from monitor.metrics.compare import compare_all
from monitor.metrics.inferred import describe_inference, provenance
from monitor.metrics.references import references_in
from monitor.metrics.rows import DUPLICATES
from monitor.onboarding.advice import late_outcomes, own_windows, repeating_people
from monitor.onboarding.note import CheckNote
from monitor.onboarding.recount import recount
from monitor.scan.baseline import read_baseline_file
from monitor.scan.strays import find_strays
from monitor.sources import open_snapshot
from monitor.sources.counting import CubeReader
from monitor.sources.plan import LOG
from monitor.sources.snapshot import Snapshot
from monitor.sources.sql.dialects import dialect_for
from monitor.sources.verify import nobody_left, unknown_notes, verify_values
from monitor.store.connection import Store
from monitor.store.schema import VERSIONS

_GROUPS_SHOWN = 8
_NO_AGE = "have a birth date that can't be read, or that gives an age in no group"


def check_store(config: Config, *, offline: bool = False) -> CheckNote:
    try:
        store = Store(config)
        if offline:
            return CheckNote("ok", "store", f"{store.label} was not opened.")
        if store.file and not store.file.exists() and store.file.parent.is_dir():
            return CheckNote("ok", "store", f"{store.label} will be created by the first scan.")
        if store.version() in (None, *VERSIONS[:-1]):
            return CheckNote(
                "warning", "store", f"{store.label} needs `biasmon migrate` before a scan."
            )
        with store.reading():
            return CheckNote("ok", "store", f"{store.label} is up to date.")
    except BiasmonError as error:
        if offline and isinstance(error, UnsetVariableError):
            return CheckNote("ok", "store", "It is named by a variable, and was not opened.")
        return CheckNote.of("store", error)


def check_offline(entry: Monitor | BrokenMonitor) -> Iterator[CheckNote]:
    """What the configuration alone can show."""
    if isinstance(entry, Monitor):
        yield CheckNote("ok", "config", "It is valid. No source was opened.")
        yield from _limits(entry)
    elif isinstance(entry.error, UnsetVariableError):
        yield CheckNote("warning", "config", f"Checked only in part. {entry.error}")
    else:
        yield CheckNote.of("config", entry.error)


def check_monitor(monitor: Monitor) -> Iterator[CheckNote]:
    """Findings in order, up to the first error."""
    topic = "columns"
    try:
        with open_snapshot(monitor) as snapshot:
            yield CheckNote("ok", topic, "Every configured column exists.")
            for label in snapshot.restricted():
                yield CheckNote(
                    "warning",
                    "source",
                    f"Row-level security applies to {label}, and hides rows with no error. Make "
                    "sure that a policy shows this role every row, or give it BYPASSRLS.",
                )
            topic = "values"
            window, first = snapshot.recent(), snapshot.first_time()
            if first is None and snapshot.plan.filters:
                everyone = snapshot.under(replace(snapshot.plan, filters=()))
                window, first = everyone.recent(), everyone.first_time()
            if window is None or first is None:
                yield CheckNote(
                    "warning", topic, "The log has no rows yet, so no value was checked."
                )
                return
            if monitor.window.every and not monitor.window.start:
                now = datetime.now(UTC)
                if strays := find_strays(monitor, snapshot, first, min(now, monitor.end or now)):
                    yield CheckNote("warning", "rows", strays.sentence(monitor.zone))
                    first = strays.log_starts.replace(microsecond=0)
                    window = replace(window, start=max(window.start, first))
            if monitor.window.start:
                first = max(first, monitor.instant(monitor.window.start))
                window = replace(window, start=max(window.start, first))
            if (end := monitor.end) and end < window.end:
                if end <= first:
                    raise InputError(
                        f"{monitor.place('window', 'end')}: it is not after the log's first row, "
                        f"of {first.astimezone(monitor.zone):%Y-%m-%d}. Use the day after the last."
                    )
                start = max(min(window.start, end - (window.end - window.start)), first)
                window = replace(window, start=start, end=end)
            if absent := snapshot.absent(window):
                yield CheckNote(
                    "warning",
                    "columns",
                    f"No recent row has a value at {listed(absent, last='or')}. Check each key's "
                    "spelling and case.",
                )
            reader, cube = _count(monitor, snapshot, window, first)
            if cube.rows_read and not cube.rows:
                raise nobody_left(snapshot.plan, cube)
            if not cube.rows:
                message = "The log has no rows from window.start on, so no value was checked."
                yield CheckNote("warning", topic, message)
                return
            yield from recount(monitor, snapshot, window, first)
            verify_values(reader, cube, strict=True)
            since = window.start.astimezone(monitor.zone)
            yield CheckNote("ok", "rows", f"Checked {cube.rows:,} rows, from {since:%Y-%m-%d} on.")
            if cube.left_out:
                yield CheckNote("ok", "where", f"Left out: {by_condition(cube.left_out)}.")
            if cube.left_out.get(DUPLICATES, 0) > cube.rows:
                doubt = "Most rows repeat an id. Check that source.id names one decision."
                yield CheckNote("warning", "where", doubt)
            yield from _decisions(reader, cube)
            topic = "joins"
            yield from _facets(monitor, reader, cube)
            yield from _outcomes(monitor, reader, cube)
            if monitor.outcome and cube.known_outcomes:
                yield from late_outcomes(monitor, snapshot, window)
            topic = "person"
            yield from repeating_people(monitor, snapshot, window, first)
            topic = "keys"
            advice = [CheckNote("warning", topic, message) for message in snapshot.advice(window)]
            indexes = monitor.source.url and dialect_for(monitor.url_of(LOG)).has_indexes
            indexed = ", and time and join columns are indexed" if indexes else ""
            yield from advice or [CheckNote("ok", topic, f"Ids are unique{indexed}.")]
        topic = "alerts"
        yield from _limits(monitor)
        yield from _baseline(monitor, first)
    except BiasmonError as error:
        yield CheckNote.of("source" if topic == "columns" else topic, error)


def _count(
    monitor: Monitor, snapshot: Snapshot, span: Window, first: datetime
) -> tuple[CubeReader, Cube]:
    """The span's rows, pooled. `first` is the time from which the monitor has rows."""
    reader = CubeReader(snapshot.plan)
    try:
        (cube,) = reader.read(snapshot, [span])
    except InputError:
        # One window is the quickest to read, but the caps are for each of the monitor's own.
        if not (windows := own_windows(monitor, snapshot, span, first)):
            raise
        reader = CubeReader(snapshot.plan)
        cube = sum(reader.read(snapshot, windows), Cube())
    return reader, cube


def _decisions(reader: CubeReader, cube: Cube) -> Iterator[CheckNote]:
    section, seen = reader.plan.spec.decision, set(map(shortest, reader.seen["decision"]))
    if section.type != "binary":
        valid = 1 - cube.invalid_decisions / cube.rows
        yield CheckNote("ok" if valid == 1 else "warning", "decisions", f"{valid:.1%} are valid.")
        return
    shares = ", ".join(
        f"{decided(cube.logged, state) / cube.rows:.1%} {state.name.lower()}"
        for state in (State.FAVORABLE, State.UNFAVORABLE, State.INVALID)
    )
    yield CheckNote("warning" if cube.invalid_decisions else "ok", "decisions", f"{shares}.")
    if isinstance(section.favorable, Values):
        named = {*section.favorable.members, *getattr(section.unfavorable, "members", ())}
        if absent := sorted(named - seen):
            label = reader.plan.decision.label
            yield CheckNote("warning", "decisions", f"{label} never holds {listed(absent)}.")
        others = sorted(seen - named)
        if len(others) > (0 if section.unfavorable else 1) and len(others) <= _GROUPS_SHOWN:
            meaning = "invalid" if section.unfavorable else "unfavorable, unless that is listed"
            yield CheckNote(
                "warning", "decisions", f"Not listed: {listed(others)}. Taken as {meaning}."
            )


def _facets(monitor: Monitor, reader: CubeReader, cube: Cube) -> Iterator[CheckNote]:
    plan, references = reader.plan, references_in(monitor, cube)
    for name, field in plan.facets.items():
        sizes = {group: sum(counts) for group, counts in cube.groups(name).items()}
        if name in plan.inferred:
            yield CheckNote(
                "ok", name, f"Inferred. {describe_inference(provenance(monitor, cube, name))}"
            )
            field = next(iter(plan.inferred[name].values()))
        if not sizes and not cube.notes[CONFLICT, name]:
            join = plan.joins.get(field.relation)
            place = monitor.place(field.relation, "join") if join else field.place
            fix = "Check that the join pairs the right columns." if join else "Name another column."
            raise InputError(f"{place}: no row of the log gets a value from {field.label}. {fix}")
        largest = sorted(sizes, key=sizes.__getitem__, reverse=True)
        shown = [f"{group} {sizes[group]:,.0f}" for group in largest[:_GROUPS_SHOWN]]
        shown += [f"{len(sizes) - _GROUPS_SHOWN} more groups"] if len(sizes) > _GROUPS_SHOWN else []
        unknown = cube.unknown(name)
        message = (
            f"{', '.join([*shown, f'unknown {unknown:,}'])}; reference {references.get(name)}."
        )
        sparse = unknown > cube.people * monitor.alerts.data.coverage_drop or len(sizes) < 2
        yield CheckNote("warning" if sparse else "ok", name, message)
        yield from (CheckNote("warning", name, note) for note in unknown_notes(reader, cube, name))
        for kind, why in (
            (CONFLICT, "have duplicates that conflict. Remove those, or set attributes.valid_from"),
            (
                UNGROUPED,
                _NO_AGE if field.born else "hold a value that is in no group. Add it to one",
            ),
        ):
            if count := cube.notes[kind, name]:
                yield CheckNote("warning", name, f"{count:,} rows count as unknown, as they {why}.")


def _outcomes(monitor: Monitor, reader: CubeReader, cube: Cube) -> Iterator[CheckNote]:
    if not monitor.outcome:
        return
    message = f"{cube.known_outcomes / cube.rows:.1%} of rows have an outcome."
    if not cube.known_outcomes:
        fix = "If some should, check outcome.join."
        fix += " If they come later, set outcome.matures_after." * monitor.finds_maturity
        yield CheckNote("warning", "outcomes", f"{message} {fix}")
        return
    if monitor.outcome.missing != "unknown":
        message += f" The rest count as {monitor.outcome.missing}."
    yield CheckNote("ok", "outcomes", message)
    # Where favorable outcomes are assumed, a misspelled one is no error, yet counts as a bad one.
    seen = sorted(reader.seen["outcome"])
    unlisted = isinstance(monitor.outcome.favorable, Values) and not monitor.outcome.unfavorable
    if (
        unlisted
        and not with_outcome(cube.total, State.FAVORABLE)
        and 1 < len(seen) <= _GROUPS_SHOWN
    ):
        yield CheckNote("warning", "outcomes", f"Not listed: {listed(seen)}. Taken as unfavorable.")
    if conflicts := cube.notes[CONFLICT, OUTCOME]:
        yield CheckNote("warning", "outcomes", f"{conflicts:,} rows have outcomes that conflict.")
    references = references_in(monitor, cube)
    groups = compare_all(monitor, cube, references, mature=True)
    if groups and all(group.no_outcomes for group in groups):
        yield CheckNote(
            "warning", "outcomes", f"TPR_GAP, FPR_GAP and EO are {groups[0].no_outcomes}."
        )


def _limits(monitor: Monitor) -> Iterator[CheckNote]:
    policy = monitor.alerts
    chosen = [*policy.limits] if "limits" in policy.model_fields_set else []
    for code in dict.fromkeys([*chosen, *(policy.drift.tolerance if policy.drift else ())]):
        if lack := monitor.lacks(code):
            yield CheckNote("warning", "alerts", f"{code} can't alert, as it is {lack}.")
        elif code not in monitor.codes:
            yield CheckNote(
                "warning", "alerts", f"{code} alerts, but has no gauge. Add it to metrics."
            )


def _baseline(monitor: Monitor, first: datetime) -> Iterator[CheckNote]:
    policy = monitor.alerts
    if policy.drift and (end := policy.drift.baseline.end) and monitor.instant(end) <= first:
        since = first.astimezone(monitor.zone)
        yield CheckNote(
            "warning",
            "alerts",
            f"alerts.drift.baseline ends before the first row, on {since:%Y-%m-%d}. "
            "Unless the store already holds that period, drift can't alert. Choose later dates.",
        )
    if policy.drift and policy.drift.baseline.path:
        rows = read_baseline_file(monitor, policy.drift.baseline.path, {}).rows
        yield CheckNote("ok", "alerts", f"The baseline file has {rows:,} rows.")
