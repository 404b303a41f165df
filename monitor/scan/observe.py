"""Reading due windows, and keeping each as a new revision unless the source has lost data."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from monitor.config import Monitor
from monitor.config.fingerprints import Definition
from monitor.core.cube import (
    CONFLICT,
    NOT_KNOWN,
    RETURNING,
    UNDIVIDED,
    UNGROUPED,
    WINDOWS,
    Cube,
    State,
    with_outcome,
)
from monitor.core.errors import InputError
from monitor.core.results import AlertDetail, encode_pairs
from monitor.core.values import MAY_BE_A_GROUP
from monitor.core.windows import Window
from monitor.metrics.references import largest_groups, references_for
from monitor.scan.due import Due
from monitor.sources.counting import CubeReader
from monitor.sources.people import read_returning, windows_back
from monitor.sources.snapshot import Snapshot
from monitor.store.transaction import Transaction
from monitor.store.windows import Observation, StoredWindow, Windows

_ALERT_PAST_SEALING = timedelta(days=7)  # else a loss found by a window's last read would not show
Progress = Callable[[str, int, int], None]  # a stage's name, its windows done, and their total


class _Counted(NamedTuple):
    cube: str  # encoded
    rows: int
    people: int


class Observer:
    """Reads one scan's windows from one snapshot, a chunk at a time."""

    def __init__(
        self, monitor: Monitor, snapshot: Snapshot, defaults: Mapping[str, str], *, verify: bool
    ) -> None:
        self._monitor, self._snapshot, self._verify = monitor, snapshot, verify
        self.defaults = defaults  # the default references, with any that these rows fix
        self._reader, self._pooled = CubeReader(snapshot.plan), Cube()
        self._counted: dict[int, _Counted] = {}  # by position

    def observe(
        self,
        windows: Sequence[Window],
        later: Sequence[Window],
        stored: Windows | None,
        progress: Progress,
    ) -> list[Observation]:
        """The windows as they are now. The `later` ones are counted too, if these can't tell alone
        which group is the largest, or that the configured values are right.
        """
        # Imported here, as most scans find nothing due.
        from monitor.metrics.adjustment import adjust
        from monitor.metrics.samples import analyse_sample
        from monitor.sources.cases import window_cases
        from monitor.sources.sampling import read_samples

        monitor, snapshot = self._monitor, self._snapshot
        self._count(windows, progress)
        if len(references_for(monitor, self.defaults)) < len(monitor.facets) or self._problem():
            self._count([*windows, *later], progress)
            if problem := self._problem():
                raise problem
        counted = [self._counted.pop(window.position) for window in windows]
        encoded, rows, sizes = map(list, zip(*counted, strict=True))
        if monitor.person:
            for index, noted in _returning(monitor, snapshot, windows, rows, stored):
                encoded[index] = (Cube.decode(encoded[index]) + noted).encode()
        # A store may hold a reference such as "null", which no row can have.
        unreal = monitor.no_value - MAY_BE_A_GROUP
        fixed = {key: group for key, group in self.defaults.items() if group not in unreal}
        self.defaults = {**self.defaults, **largest_groups(monitor, self._pooled), **fixed}
        pairs = [encode_pairs({})] * len(windows)
        references, codes = references_for(monitor, self.defaults), monitor.codes_from_features
        for index, sample in read_samples(snapshot, windows, sizes):
            pairings, flips = analyse_sample(monitor, sample, references, codes)
            pairs[index] = encode_pairs(pairings)
            if flips.sums:
                encoded[index] = (Cube.decode(encoded[index]) + flips).encode()
            progress("Pairing", index + 1, len(windows))
        progress("Pairing", len(windows), len(windows))
        if monitor.controls:
            for index, cases in window_cases(snapshot, windows, rows):
                fits = adjust(monitor, cases, references)
                encoded[index] = (Cube.decode(encoded[index]) + fits).encode()
                progress("Adjusting", index + 1, len(windows))
            progress("Adjusting", len(windows), len(windows))
        discoveries: list[str | None] = [None] * len(windows)
        if monitor.discover:
            from monitor.analysis.discovery.rows import search_windows  # which loads scipy.stats

            for index, text in search_windows(snapshot, windows, sizes):
                discoveries[index] = text
                progress("Discovering", index + 1, len(windows))
            progress("Discovering", len(windows), len(windows))
        seen = zip(windows, encoded, pairs, discoveries, strict=True)
        return [Observation(*parts) for parts in seen]

    def _count(self, windows: Sequence[Window], progress: Progress) -> None:
        if not (new := [own for own in windows if own.position not in self._counted]):
            return
        total, done = len(windows), len(windows) - len(new)
        progress("Counting", done, total)
        cubes = self._reader.read(
            self._snapshot, new, lambda n: progress("Counting", done + n, total)
        )
        for window, cube in zip(new, cubes, strict=True):
            self._counted[window.position] = _Counted(cube.encode(), cube.rows, cube.people)
            plain = {key: cells for key, cells in cube.margins.items() if key[1] == UNDIVIDED}
            self._pooled += replace(cube, margins=plain, sums={})
        progress("Counting", total, total)

    def _problem(self) -> InputError | None:
        from monitor.sources.verify import verify_values

        try:
            if self._verify:
                verify_values(self._reader, self._pooled, strict=False)
        except InputError as problem:
            return problem
        return None


def _returning(
    monitor: Monitor,
    snapshot: Snapshot,
    windows: Sequence[Window],
    rows: Sequence[int],
    stored: Windows | None,
) -> Iterator[tuple[int, Cube]]:
    """The notes on returning people for each window with rows, with the window's index."""
    back, indexes = windows_back(monitor), {w.position: i for i, w in enumerate(windows)}
    earlier = stored.edges(min(indexes) - back, max(indexes)) if stored else []
    known = {w.position: w for w in (*earlier, *windows)}
    wanted = {position: rows[index] for position, index in indexes.items() if rows[index]}
    for position, n in read_returning(snapshot, [known[p] for p in sorted(known)], wanted, back):
        yield indexes[position], Cube(notes=Counter({(WINDOWS, ""): 1, (RETURNING, ""): n}))


@dataclass
class Changes:
    new: int = 0
    revised: int = 0
    held: set[int] = field(default_factory=set)  # positions
    rows: int = 0
    positions: list[int] = field(default_factory=list)  # of windows to judge again


def keep(
    transaction: Transaction,
    windows: Windows,
    monitor: Monitor,
    extraction: Definition,
    observations: Iterable[Observation],
    due: Due,
    now: datetime,
    *,
    accept_loss: bool,
) -> Changes:
    changes, fingerprint = Changes(), extraction.fingerprint
    tolerance = monitor.alerts.data.shrinkage
    known = {stored.window.position: stored for stored in due.again}
    for same in due.unchanged:
        age = max(now - same.window.end, same.checked_age)
        if same.accepted_age < monitor.matures_after <= age:
            changes.positions.append(same.window.position)
        windows.note_accepted(same.id, same.revision_id, fingerprint, age, same.peak)
    for seen in observations:
        cube, stored = Cube.decode(seen.cube), known.get(seen.window.position)
        changes.rows += cube.rows_read
        age, amounts = now - seen.window.end, _amounts(monitor, cube)
        same_definition = stored is not None and stored.extraction_fingerprint == fingerprint
        if stored:
            age = max(age, stored.checked_age)
            peak = {} if accept_loss else _comparable_peak(transaction, stored, extraction)
            if any(_shrank(most, amounts.get(name, 0), tolerance) for name, most in peak.items()):
                # A sealed window needs the source no longer, so its purge is no fault.
                since = stored.shrunk_at or (
                    now if stored.checked_age < monitor.seals_after else None
                )
                windows.note_shrunk(stored, fingerprint, age, since)
                changes.held.add(seen.window.position)
                continue
            if same_definition:
                amounts = {name: max(n, peak.get(name, 0)) for name, n in amounts.items()}
        if stored and same_definition and stored.digest == seen.digest:
            ids = stored.id, stored.revision_id
            if stored.accepted_age < monitor.matures_after <= age:
                changes.positions.append(seen.window.position)
        else:
            ids = windows.add_revision(seen, cube, stored, fingerprint)
            changes.new += stored is None
            changes.revised += stored is not None
            changes.positions.append(seen.window.position)
        windows.note_accepted(*ids, fingerprint, age, amounts)
    return changes


def _amounts(monitor: Monitor, cube: Cube) -> dict[str, int]:
    """How much the source held: what a purge takes away, and a correction doesn't."""
    missing = round(with_outcome(cube.logged, State.MISSING))
    amounts = {"rows": cube.rows_read, "outcomes": cube.rows_read - missing}
    for facet in monitor.facets:
        unusable = sum(cube.notes[kind, facet] for kind in (CONFLICT, UNGROUPED, NOT_KNOWN))
        amounts[f"facet {facet}"] = cube.rows_read - cube.unknown_rows(facet) + unusable
    return amounts


def _comparable_peak(
    transaction: Transaction, stored: StoredWindow, extraction: Definition
) -> dict[str, int]:
    if stored.extraction_fingerprint == extraction.fingerprint:
        return stored.peak
    # Under a new definition only the row count compares. With another table, query or column of
    # counts, which may rightly give fewer rows, only their total absence does.
    then, now = (
        (own["log"], (own["source"] or {}).get("count"))
        for own in (transaction.document(stored.extraction_fingerprint), extraction.document)
    )
    return {"rows": stored.peak["rows"] if then == now else min(stored.peak["rows"], 1)}


def _shrank(before: int, now: int, tolerance: float) -> bool:
    """One person's erasure is no purge, even in a small window."""
    return before - now > max(tolerance * before, 1) or (before > 0 == now and tolerance < 1)


def shrinkage_detail(windows: Windows, monitor: Monitor, now: datetime) -> AlertDetail | None:
    held = [
        stored.window
        for stored in windows.shrunk()
        if stored.checked_age < monitor.seals_after
        or stored.accepted_age < monitor.matures_after  # its outcomes would never be judged
        or (stored.shrunk_at and now < stored.shrunk_at + _ALERT_PAST_SEALING)
    ]
    if not held:
        return None
    start = held[0].start.astimezone(monitor.zone)
    return AlertDetail(
        len(held),
        None,
        f"The source has lost rows, attributes or outcomes of {len(held):,} stored windows, from "
        f"{start:%Y-%m-%d} on; the limit is {monitor.alerts.data.shrinkage:.1%} of a window. Their "
        "last good revisions are kept, and take in no later rows or outcomes until "
        "`biasmon restate --accept-loss` is run.",
    )
