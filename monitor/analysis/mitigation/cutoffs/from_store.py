"""A stored period's scores, from the histograms in its cubes. The source is not read."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import Any

import numpy as np
import sqlalchemy as sa

from monitor.analysis.mitigation.cutoffs.histogram import NO_GROUP, Histogram
from monitor.analysis.mitigation.cutoffs.scores import (
    CodedFacet,
    LoggedScores,
    ScoreCounts,
    at_cutoff,
    not_identifiable,
    ranking,
)
from monitor.analysis.mitigation.objective import Objective, tallies
from monitor.config import Monitor
from monitor.core import wording
from monitor.core.cube import SCORE, UNDIVIDED, Cube, Margin
from monitor.core.errors import InputError
from monitor.core.values import fold
from monitor.core.wording import listed, quoted
from monitor.metrics.compare import (
    one_sided_outcomes,
    reference_of,
    references_for,
    with_assumed_outcomes,
)
from monitor.metrics.comparison import Confusion
from monitor.sources.plan import SMALLEST_BIN, STORED_DIGITS
from monitor.store.connection import Store
from monitor.store.reading import (
    Selection,
    alert_records,
    last_scan,
    read_definitions,
    read_windows,
    stored_monitor,
)


def read_store(
    store: Store,
    name: str,
    wanted: Selection,
    facets: Mapping[str, str | None],
    objective: Objective,
    cutoff: float | None,
    *,
    low: bool,
) -> LoggedScores:
    """With no `cutoff`, the logged decisions are the current ones."""
    monitor, references, recorded, notes = _pool(store, name, wanted)
    cube, logged = with_assumed_outcomes(monitor, recorded), Confusion.of(recorded.total)
    if why := one_sided_outcomes(logged, Confusion(), cube is not recorded):
        raise not_identifiable(why.partition(": ")[2])
    facet = _facet(monitor, cube, references, facets, objective, notes)
    rows = _rows(cube.margins.get((facet.name, SCORE), {}), facet, name)
    if unscored := cube.rows - rows.size:
        notes.append(f"{unscored:,} rows have no score or no valid decision, and are left out.")
    approved, denied = (own.counts.sum(axis=(0, 2)) for own in rows.by_decision)
    if not low and ranking(approved, denied)[1] < -3:
        notes.append("The logged decisions favor low scores, so low is taken as favorable.")
        low = True
    rows = replace(rows, counted=replace(rows.counted, low_is_favorable=low))
    notes.append(
        f"The store rounds scores to {STORED_DIGITS} significant digits, so cutoffs lie on the "
        "edges of its bins. For finer ones, export the rows and name the file."
    )
    if cutoff is not None:
        edges = rows.counted.edges[:-1]
        edge = float(edges[np.abs(edges - cutoff).round(12).argmin()])
        notes += [f"--cutoff {cutoff:g} is taken as {edge:g}, the nearest edge."] * (edge != cutoff)
        rows, cutoff = at_cutoff(rows.counted, edge), edge
    return LoggedScores(name, monitor.score or "", [facet], rows, cutoff, notes)


def _pool(
    store: Store, name: str, wanted: Selection
) -> tuple[Monitor, dict[str, str], Cube, list[str]]:
    pooled, used, skipped = Cube(), [], Counter[str]()
    with store.reading() as connection:
        scan = last_scan(connection, name, None)
        monitor = stored_monitor(name, read_definitions(connection, scan))
        _require_scores(monitor)
        wanted, since = _since_the_change(connection, scan, wanted)
        for row in read_windows(connection, scan, wanted):
            if row.extraction_fingerprint != scan.extraction_fingerprint:
                skipped["counted under an earlier configuration"] += 1
            elif not row.mature:
                skipped["whose outcomes are not yet due"] += 1
            else:
                cube = Cube.decode(row.cube)
                kept = {k: own for k, own in cube.margins.items() if k[1] in (UNDIVIDED, SCORE)}
                pooled += Cube(cube.total, kept)
                used.append(
                    [e.astimezone(monitor.zone) for e in (row.window_start, row.window_end)]
                )
    notes = [f"Left out: {wording.counted(n, 'window')} {why}." for why, n in skipped.items()]
    if not pooled.rows:
        problem = f"{name} has no mature window with rows in that period."
        raise InputError(" ".join([problem, *notes, "Name another with --from and --to."]))
    period = wording.period(used[0][0], used[-1][1])
    notes.insert(0, f"From {wording.counted(len(used), 'mature window')}, {period}.{since}")
    return monitor, references_for(monitor, json.loads(scan.default_references)), pooled, notes


def _since_the_change(
    connection: sa.Connection, scan: Any, wanted: Selection
) -> tuple[Selection, str]:
    """Windows from before a firing alert's change would dilute the gap that is to be mended."""
    firing = [a["explanation"] for a in alert_records(connection, [scan.monitor]) if a["active"]]
    starts = [datetime.fromisoformat(own["began"]["at"]) for own in firing if own and own["began"]]
    if wanted.start or wanted.end or not starts:
        return wanted, ""
    since = replace(wanted, start=max(starts))
    if any(row.mature for row in list(read_windows(connection, scan, since))):
        return since, " That is since the change behind a firing alert; --from names another start."
    return wanted, " All are from before the change behind a firing alert, and don't show it."


def _require_scores(monitor: Monitor) -> None:
    keys = {"score": monitor.score, "outcome": monitor.outcome, "facets": monitor.facets}
    if lacking := next((key for key, value in keys.items() if not value), None):
        raise InputError(
            f'{monitor.name} was scanned with no {lacking}. Add "{lacking}:" to the monitor and '
            "run `biasmon scan`, or export the rows and name the file."
        )
    if monitor.decision.type != "binary":
        raise InputError(
            f"The decision of {monitor.name} is not binary, so it has no cutoff. Name a file."
        )


def _facet(
    monitor: Monitor,
    cube: Cube,
    references: Mapping[str, str],
    asked: Mapping[str, str | None],
    objective: Objective,
    notes: list[str],
) -> CodedFacet:
    """One facet: cubes hold no cross product, so one's cutoffs can't be traced to another."""
    if len(asked) > 1 or not set(asked) <= set(monitor.all_facets):
        raise InputError(
            f"--facet is {listed(asked)}, but the store keeps each facet apart. Name one of "
            f"{listed(monitor.all_facets, last='or')}, or export the rows and name the file."
        )
    names = list(asked or monitor.facets)
    if inferred := [name for name in names if name in monitor.estimators]:
        why = "nobody's group is known, and bins of scores are too thin to correct"
        if inferred == names:
            raise InputError(f"{listed(inferred)} is inferred: {why}. Use a recorded facet.")
        notes.append(f"{listed(inferred)} is inferred, and is left out: {why}.")
    found: dict[str, tuple[float, CodedFacet]] = {}
    for name in (name for name in names if name not in inferred):
        counts = {g: tallies([Confusion.of(own)]) for g, own in sorted(cube.groups(name).items())}
        reference = fold(asked.get(name) or "") or reference_of(
            monitor.all_facets[name], references
        )
        if reference in counts and len(counts) > 1:
            far = [objective.of_group(own, counts[reference])[0] for own in counts.values()]
            facet = CodedFacet(name, list(counts), list(counts).index(reference))
            found[name] = max(filter(np.isfinite, far), default=0), facet
        elif asked:
            raise InputError(
                f"In that period {name} has {listed(counts)}, so nothing can be compared with "
                f"{quoted(reference)}. Name another reference or period."
            )
    if not found:
        raise InputError("No facet has its reference and another group then. Name another period.")
    chosen = max(found, key=lambda name: found[name][0])
    if others := [name for name in monitor.facets if name not in (chosen, *inferred)]:
        notes.append(
            f"Only {quoted(chosen)}{'' if asked else ', the facet furthest from parity,'} is "
            f"examined, as the store keeps each apart. The effect on {listed(others)} is not "
            "known. --facet names another."
        )
    return found[chosen][1]


def _rows(margin: Margin, facet: CodedFacet, name: str) -> ScoreCounts:
    values = sorted({Decimal(value) for _, value in margin if value})
    if not values:
        raise InputError(f"{name} has no scores in that period. Name another.")
    codes: dict[str | None, int] = {group: code for code, group in enumerate(facet.groups)}
    bins = {value: index for index, value in enumerate(values)}
    slots = np.zeros((len(codes) + 1, len(bins), 3, 4))  # the last cell is of unknown group
    for (group, value), own in margin.items():
        if value:
            slots[codes.get(group, NO_GROUP), bins[Decimal(value)]] += np.reshape(own, (3, 4))
    counts = np.concatenate([slots[..., :2], slots[..., 2:].sum(axis=-1, keepdims=True)], axis=-1)
    edges = np.array([*map(_lower_edge, values), np.inf])
    cells = np.array([*codes.values(), NO_GROUP])[:, None]
    return ScoreCounts(Histogram(edges, cells, counts[:, :, :2].sum(axis=2)), counts[:, :, 0])


def _lower_edge(value: Decimal) -> float:
    """Scores were rounded to the nearest. Just under a power of ten, bins are ten times finer."""
    under = max(abs(value - abs(value) / 1000), Decimal(str(SMALLEST_BIN)))
    return float(value - Decimal(10) ** (under.adjusted() + 1 - STORED_DIGITS) / 2)
