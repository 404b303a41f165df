"""The rows that regressions are fitted to: all of a table's, or a sample of each window's."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from monitor.core.arrays import Floats, Indexes, np
from monitor.core.cube import SCALE, State
from monitor.core.sample import Cases, Control
from monitor.core.values import parse_number
from monitor.core.windows import Window
from monitor.core.wording import quantity
from monitor.sources.meanings import group_reader, read_label, state_reader
from monitor.sources.plan import LARGEST_NUMBER, Plan
from monitor.sources.sampling import encode, spread
from monitor.sources.snapshot import HASH_RANGE, SampledRows, Snapshot

if TYPE_CHECKING:
    from monitor.sources.files.formats import Table

CASE_ROWS = 50_000  # for each window
_ROWS_AT_ONCE = 4 * CASE_ROWS
_NUMERIC_SHARE, _FEW_VALUES = 0.9, 50

_Coded = tuple[Indexes, Sequence[str | None]]  # each row's spelling, as an index into those
_Mixed = tuple[Floats, _Coded]  # numbers, and the spellings of the rows where those are NaN


def window_cases(
    snapshot: Snapshot, windows: Sequence[Window], sizes: Sequence[int]
) -> Iterator[tuple[int, Cases]]:
    """Those of each window with rows, by index. `sizes` are in rows."""
    waiting = [index for index, size in enumerate(sizes) if size]
    while waiting:
        reached = np.cumsum([min(sizes[index], CASE_ROWS) for index in waiting])
        cut = max(int(reached.searchsorted(_ROWS_AT_ONCE, side="right")), 1)
        batch, waiting = waiting[:cut], waiting[cut:]
        below = [min(HASH_RANGE, HASH_RANGE * CASE_ROWS // sizes[at] or 1) for at in batch]
        for rows in snapshot.cases([windows[at] for at in batch], below):
            taken = spread(replace(snapshot.plan, person=None), rows, below[rows.window])
            yield batch[rows.window], _sampled(snapshot.plan, taken, sizes[batch[rows.window]])


def _sampled(plan: Plan, rows: SampledRows, size: int) -> Cases:
    order = np.argsort(rows.hashes)
    if len(set(rows.hashes)) < len(order):  # a database returns such rows in any order
        content = np.array([str(row) for row in zip(*rows.values.values(), strict=True)], object)
        order = np.lexsort([np.argsort(np.argsort(content)), np.array(rows.hashes)])
    texts = {name: np.array(own, object)[order] for name, own in rows.values.items()}

    def numbers(name: str) -> Floats:
        return np.fromiter(map(parse_number, texts[name]), np.float64, len(order))

    def coded(column: Any) -> _Coded:
        return encode(column, lambda own: own)

    def mixed(name: str, kind: str | None) -> _Mixed:
        found = np.full(len(order), np.nan) if kind == "categories" else numbers(name)
        return found, coded(texts[name][np.isnan(found)])

    cases = _cases(
        plan,
        {own.name: coded(texts[own.name]) for own in (plan.decision, *plan.recorded_facets)},
        {term: numbers(own.name) / SCALE for term, own in plan.amounts.items()},
        {name: mixed(own.name, plan.spec.controls[name]) for name, own in plan.controls.items()},
    )
    keys = _keys(coded(texts["person"])) if plan.person else None
    return replace(cases, people=keys, share=min(len(order) / size, 1))


def table_cases(plan: Plan, table: "Table") -> Cases:
    """Every row of the population. The table's own readers give numbers faster than a query."""
    import pyarrow as pa

    from monitor.sources.files import frames

    spelled = [plan.decision, *plan.recorded_facets, *plan.identifying]
    fields = [*spelled, *plan.counting, *plan.amounts.values(), *plan.controls.values()]
    columns = [own.column for own in (*fields, *(own.field for own in plan.conditions))]
    numbers: dict[str, list[Any]] = defaultdict(list)
    texts: dict[str, list[Any]] = defaultdict(list)
    for chunk in table.chunks(list(dict.fromkeys(columns))):
        kept = frames.passes(chunk, plan.conditions)
        if plan.count:
            counts = frames.counts(chunk, plan.count, kept)
            kept &= counts > 0
            numbers["count"].append(counts[kept].astype(float))
        numbers["kept"].append(kept)
        for field in spelled:
            texts[field.name].append(pa.array(frames.read(chunk, field)[kept]))
        for field in plan.amounts.values():
            own = chunk.numbers(field.column)[kept]
            numbers[field.name].append(np.where(np.abs(own) < LARGEST_NUMBER, own, np.nan))
        for name, field in plan.controls.items():
            words = plan.spec.controls[name] == "categories"
            own = np.full(len(chunk), np.nan) if words else chunk.numbers(field.column)
            numbers[field.name].append(own[kept])
            if (others := kept & np.isnan(own)).any():
                texts[field.name].append(chunk.cells(field.column).filter(others))

    def joined(name: str) -> Any:
        return np.concatenate(numbers.pop(name))

    def coded(name: str) -> _Coded:
        whole = pa.chunked_array(texts.pop(name, []), pa.large_string()).combine_chunks()
        found = whole.dictionary_encode(null_encoding="encode")
        return found.indices.to_numpy(), found.dictionary.to_pylist()

    cases = _cases(
        plan,
        {own.name: coded(own.name) for own in (plan.decision, *plan.recorded_facets)},
        {term: joined(own.name) for term, own in plan.amounts.items()},
        {name: (joined(own.name), coded(own.name)) for name, own in plan.controls.items()},
    )
    return replace(
        cases,
        people=_keys(coded("person")) if plan.person else None,
        counts=joined("count") if plan.count else None,
        positions=np.flatnonzero(joined("kept")),
    )


def _meanings(column: _Coded, read: Callable[[str | None], Hashable]) -> tuple[Indexes, list[Any]]:
    codes, meanings = encode(column[1], read)
    return codes[column[0]], meanings


def _keys(column: _Coded) -> Indexes:
    codes, keys = column
    return np.where(np.array([key is None for key in keys])[codes], -1, codes)


def _cases(
    plan: Plan,
    spelled: Mapping[str, _Coded],
    amounts: dict[str, Floats],
    controls: Mapping[str, _Mixed],
) -> Cases:
    spec = plan.spec
    if spec.decision.type == "binary":
        read = state_reader(spec.decision, State.INVALID, plan.decision.no_value)
        codes, states = _meanings(spelled["decision"], read)
        amounts = {"": np.array([0, 1, np.nan])[states][codes]} | amounts
    nobody = np.zeros(len(spelled["decision"][0]), np.intp), [None]  # is known, if it is inferred
    facets = {
        name: _meanings(
            spelled.get(field.name, nobody),
            partial(_group, group_reader(spec.facets[name], field.no_value)),
        )
        for name, field in plan.facets.items()
    }
    label = partial(read_label, no_value=spec.no_value)
    found = {
        name: _control(numbers, _meanings(words, label), spec.controls[name])
        for name, (numbers, words) in controls.items()
    }
    return Cases(facets, amounts, found)


def _group(read: Callable[[str | None], tuple[str | None, Any]], raw: str | None) -> str | None:
    return read(raw)[0]


def _control(numbers: Floats, words: tuple[Indexes, list[str | None]], kind: str | None) -> Control:
    """Unless its kind is given, it is a number if nearly every value is, or most of many are."""
    (codes, labels), others = words, np.flatnonzero(np.isnan(numbers))
    if kind != "categories":
        numbers[others] = np.array([parse_number(own) for own in labels])[codes]  # true is 1
    worded = np.array([own is not None for own in labels], bool)[codes] & np.isnan(numbers[others])
    known, unread = ~np.isnan(numbers), int(worded.sum())
    share = known.sum() / max(known.sum() + unread, 1)
    if kind == "number" or (not kind and (share >= _NUMERIC_SHARE or not unread)):
        return Control(numbers)
    distinct, ranks = np.unique(numbers[known], return_inverse=True)
    if not kind and share > 0.5 and len(distinct) > _FEW_VALUES:
        return Control(numbers)
    numbers[known], numbers[others[worded]] = ranks, len(distinct) + codes[worded]
    return Control(numbers, [*map(quantity, distinct), *map(str, labels)])
