"""Tallies of raw values, folded into cubes."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from operator import add

from monitor.core import caps
from monitor.core.cube import (
    CONFLICT,
    LEFT_OUT,
    MATCHED,
    NO_ROWS,
    NOT_KNOWN,
    OUTCOME,
    OVERLAP,
    REASONS,
    UNDIVIDED,
    UNKNOWN,
    VINTAGE,
    WEIGHT_UNIT,
    Counts,
    Cube,
    State,
    Sums,
    crossed,
    overlapping,
    slot,
)
from monitor.core.errors import InputError
from monitor.core.values import NO_VALUE, fold, shortest
from monitor.core.windows import Window
from monitor.sources.meanings import group_reader, read_bin, read_label, read_reasons, state_reader
from monitor.sources.plan import CONFLICTING, NO_FACET, Field, Plan, match_of, partner_of
from monitor.sources.snapshot import PERSON_UNIT, Snapshot, Tally

_WINDOWS_AT_ONCE = 256
_MORE_NEAR_ONE = 5  # digits, for the nines

_Cells = dict[tuple[str, str], dict[tuple[str | None, str | None], list[float]]]


class CubeReader:
    """Reads cubes from a snapshot, and remembers the values it saw, to explain a wrong one."""

    def __init__(self, plan: Plan) -> None:
        spec = plan.spec
        self.plan = plan
        self.seen: dict[str, Counter[str]] = defaultdict(Counter)  # by the name of the field
        self.not_known: dict[str, Counter[str]] = defaultdict(Counter)  # the words, by facet
        self.last_read: tuple[Snapshot, Sequence[Window]] | None = None
        self._decision = state_reader(spec.decision, State.INVALID, plan.decision.no_value)
        self._outcome = state_reader(spec.outcome or spec.decision, State.MISSING, spec.no_value)
        self._groups = {n: group_reader(f, plan.facets[n].no_value) for n, f in spec.facets.items()}
        self._label = lru_cache(maxsize=65_536)(read_label)
        self._axes = Axes(plan)
        self._parts = spec.all_facets or {NO_FACET: ()}
        self._columns = {f: [plan.facets[p].name for p in ps] for f, ps in self._parts.items()}
        self._group = cache(partial(_find_group, self._groups, self._parts))
        self._first_facet = next(iter(self._parts))

    def read(
        self,
        snapshot: Snapshot,
        windows: Sequence[Window],
        reached: Callable[[int], None] = lambda _: None,
    ) -> Iterator[Cube]:
        """One cube for each window, in order. `reached` hears how far the source has got."""

        def reporting(tallies: Iterable[Tally], start: int) -> Iterator[Tally]:
            furthest = -1
            for tally in tallies:
                if tally.window > furthest:
                    furthest = tally.window
                    reached(start + furthest)
                yield tally

        self.last_read = snapshot, windows
        for start in range(0, len(windows), _WINDOWS_AT_ONCE):
            batch = windows[start : start + _WINDOWS_AT_ONCE]
            cubes = self.cubes(reporting(self._tallies(snapshot, batch), start), len(batch))
            for window, failed, n in snapshot.left_out(batch) if self.plan.filters else ():
                cubes[window].notes[LEFT_OUT, self.plan.filters[failed].field.column] += n
            yield from cubes

    def _tallies(self, snapshot: Snapshot, windows: Sequence[Window]) -> Iterator[Tally]:
        if not self.plan.inferred:
            return snapshot.tallies(windows)
        from monitor.sources.inferred.weighing import weighted_tallies  # which loads pandas

        return weighted_tallies(snapshot, windows)

    def cubes(self, tallies: Iterable[Tally], windows: int) -> list[Cube]:
        cells: list[_Cells] = [defaultdict(dict) for _ in range(windows)]
        notes: list[Counter[tuple[str, str]]] = [Counter() for _ in range(windows)]
        labels: dict[tuple[int, str, str], set[str | None]] = defaultdict(set)
        sizes = [0] * windows
        sums: list[Sums] = [{} for _ in range(windows)]
        logged = [list(NO_ROWS) for _ in range(windows)]
        for window, grouping, n, values, amounts, weight in tallies:
            index = slot(self._decision(values["decision"]), self._outcome(values.get("outcome")))
            for facet, dimension in self.plan.groupings[grouping]:
                if dimension == MATCHED:
                    self._note_match(facet, n, values, notes[window])
                    continue
                group, note = self._group(facet, *map(values.get, self._columns[facet]))
                value = None
                if dimension == OVERLAP:
                    raw = (values.get(partner_of(c), values[c]) for c in self._columns[facet])
                    value = self._group(facet, *raw)[0]
                    if amounts and group is not None:
                        self._axes.add_sums(sums[window], facet, group, amounts, value)
                elif dimension == REASONS:
                    for reason in self._axes.reasons(values["reasons"]):
                        own = cells[window][facet, REASONS].setdefault((group, reason), [*NO_ROWS])
                        own[index] += weight or n
                    continue
                elif dimension in self.plan.axes:
                    value = self._axes.value(dimension, values)
                elif dimension != UNDIVIDED:
                    field = self.plan.dimensions[dimension]
                    value = self._label(values[field.name], field.no_value)
                else:
                    if facet in self.plan.facets or facet == NO_FACET:
                        self._note(facet, note, n, values, notes[window])
                        if weight and group is None and facet != NO_FACET:
                            notes[window][UNKNOWN, facet] += n
                    if weight and facet == self._first_facet:
                        logged[window][index] += n
                    if amounts and group is not None:
                        self._axes.add_sums(sums[window], facet, group, amounts)
                margin = cells[window][facet, dimension]
                if (group, value) not in margin:
                    margin[group, value] = list(NO_ROWS)
                    labels[window, facet, UNDIVIDED].add(group)
                    if dimension not in (
                        *self.plan.axes,
                        OVERLAP,
                    ):  # which are bounded in other ways
                        sizes[window] += 1
                        labels[window, UNDIVIDED, dimension].add(value)
                    self._check_caps(facet, dimension, window, labels, sizes[window])
                margin[group, value][index] += weight or n
        return [self._cube(*window) for window in zip(cells, notes, sums, logged, strict=True)]

    def _note(
        self,
        facet: str,
        note: str | None,
        n: int,
        values: Mapping[str, str | None],
        notes: Counter[tuple[str, str]],
    ) -> None:
        fields = [] if facet == NO_FACET else [self.plan.facets[facet]]
        if note:
            notes[note, facet] += n
        if note == NOT_KNOWN:
            self.not_known[facet][fold(values[fields[0].name] or "")] += n
        if facet == self._first_facet:  # any one facet's margin covers every row once
            fields += self.plan.decision_and_outcome
            if values.get("outcome") == CONFLICTING:
                notes[CONFLICT, OUTCOME] += n
        for field in fields:
            label = self._label(values[field.name], NO_VALUE if field.bands else field.no_value)
            seen = self.seen[field.name]
            if label and (label in seen or len(seen) <= caps.VALUES_PER_DIMENSION):
                seen[label] += n

    def _note_match(
        self, facet: str, n: int, values: Mapping[str, str | None], notes: Counter[tuple[str, str]]
    ) -> None:
        if match := values[match_of(self.plan.facets[facet].name)]:
            notes[f"{MATCHED} {match}", facet] += n
            if bisg := self.plan.spec.facets[facet].bisg:
                notes[f"{VINTAGE} {bisg.vintage}", facet] += n

    def _check_caps(
        self,
        facet: str,
        dimension: str,
        window: int,
        labels: dict[tuple[int, str, str], set[str | None]],
        cells: int,
    ) -> None:
        groups = labels[window, facet, UNDIVIDED]
        if facet in self.plan.facets and len(groups) - (None in groups) > caps.GROUPS_PER_FACET:
            raise too_many_groups(self.plan.facets[facet])
        values = labels[window, UNDIVIDED, dimension]
        if len(values) - (None in values) > caps.VALUES_PER_DIMENSION:
            raise too_many_values(self.plan.dimensions[dimension])
        if cells > caps.CELLS_PER_WINDOW:
            raise too_many_cells(self.plan, self.plan.dimensions.get(dimension))

    def _cube(
        self, cells: _Cells, notes: Counter[tuple[str, str]], sums: Sums, logged: list[float]
    ) -> Cube:
        margins = {
            key: {cell: tuple(counts) for cell, counts in margin.items()}
            for key, margin in cells.items()
        }
        every_row = margins.get((self._first_facet, UNDIVIDED), {}).values()
        margins.pop((NO_FACET, UNDIVIDED), None)
        cube = Cube(tuple(map(sum, zip(NO_ROWS, *every_row, strict=True))), margins, notes, sums)
        row = WEIGHT_UNIT if self.plan.inferred else 1
        if self.plan.person:
            rows = tuple(n // row for n in logged)
            return replace(_in_people(cube, row, row * PERSON_UNIT), unweighted=rows)
        return _in_people(cube, row, row) if self.plan.inferred else cube


def _find_group(
    readers: Mapping[str, Callable[[str | None], tuple[str | None, str | None]]],
    parts: Mapping[str, Sequence[str]],
    facet: str,
    *raw: str | None,
) -> tuple[str | None, str | None]:
    """As `group_reader` does. An intersection is unknown where any of its parts is."""
    found = [readers[part](value) for part, value in zip(parts[facet], raw, strict=True)]
    if len(found) == 1:
        return found[0]
    known = [group for group, _ in found if group is not None]
    return crossed(known) if len(known) == len(found) else None, None


def _in_people(cube: Cube, row: int, person: int) -> Cube:
    """From weights, given those of a row and of a person. What is whole stays an integer."""
    slack = person // 10**9  # more than is lost in sharing people among their rows

    def people(weights: Counts) -> Counts:
        return tuple(
            n / person if (n + slack) % person > 2 * slack else (n + slack) // person
            for n in weights
        )

    return Cube(
        people(cube.total),
        {key: {cell: people(c) for cell, c in own.items()} for key, own in cube.margins.items()},
        Counter({key: n // row for key, n in cube.notes.items()}),
        {key: people(own) for key, own in cube.sums.items()},
    )


def too_many_groups(field: Field) -> InputError:
    return InputError(
        f"{field.place}: {field.label} holds more than the limit of {caps.GROUPS_PER_FACET} "
        'groups. Pool its values, or band its numbers, under groups: (as in {"62+": ">= 62", '
        'under 62: "< 62"}).'
    )


def too_many_values(field: Field) -> InputError:
    return InputError(
        f"{field.place}: {field.label} holds more than the limit of "
        f"{caps.VALUES_PER_DIMENSION:,} values in one window. Use a coarser column."
    )


def too_many_cells(plan: Plan, widest: Field | None) -> InputError:
    blame = f" {widest.label} adds the most." if widest else ""
    return InputError(
        f"{plan.spec.place()}: one window has more than the limit of {caps.CELLS_PER_WINDOW:,} "
        f"cells.{blame} Drop a segment or an intersection, or use coarser columns; for a number, "
        'write a rule such as ">= 0.5" in place of a list.'
    )


class Axes:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._decision = state_reader(plan.spec.decision, State.INVALID, plan.decision.no_value)
        self._labels: dict[Field, set[str]] = defaultdict(set)
        self._read = lru_cache(maxsize=65_536)(self._read_value)
        self.reasons = lru_cache(maxsize=65_536)(self._read_reasons)
        self._slices: dict[str, slice] = {}
        start = 0
        for name, fields in plan.sums.items():
            self._slices[name] = slice(start, start := start + 3 * len(fields))

    def value(self, axis: str, values: Mapping[str, str | None]) -> str | None:
        return self._read(axis, *(values[r.name] if r else None for r in self._plan.axes[axis]))

    def _read_value(self, axis: str, *raw: str | None) -> str | None:
        fields = self._plan.axes[axis]
        if fields[0] and fields[0].digits:
            return read_bin(raw[0], fields[0].digits + _MORE_NEAR_ONE * fields[0].near_one)
        if len(fields) == 1:
            return self._decision(raw[0]).name.lower()
        labels = [self._label(*part) for part in zip(fields[:2], raw, strict=False)]
        return json.dumps([*labels, read_label(raw[2], self._plan.spec.no_value)])

    def _read_reasons(self, raw: str | None) -> set[str]:
        (field,) = filter(None, self._plan.axes[REASONS])
        self._labels[field] |= (found := read_reasons(raw, field.no_value))
        if len(self._labels[field]) > caps.REASONS_PER_SCAN:
            raise InputError(
                f"{field.place}: {field.label} holds more than the limit of "
                f"{caps.REASONS_PER_SCAN} reasons. Name a column of codes, and not of free text."
            )
        return found

    def _label(self, field: Field | None, raw: str | None) -> str | None:
        if field is None or (label := read_label(raw, field.no_value)) is None:
            return None
        self._labels[field].add(label := shortest(label))
        if len(self._labels[field]) > caps.LABELS_PER_DECISION:
            raise InputError(
                f"{field.place}: {field.label} holds more than the limit of "
                f"{caps.LABELS_PER_DECISION} categories. If they are numbers, use the type number."
            )
        return label

    def add_sums(
        self, sums: Sums, facet: str, group: str, amounts: Sequence[int], partner: str | None = None
    ) -> None:
        for name, part in self._slices.items():
            key = facet, group, name if partner is None else overlapping(name, partner)
            own = tuple(amounts[part])
            sums[key] = tuple(map(add, sums[key], own)) if key in sums else own
