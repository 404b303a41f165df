"""A table with further columns, or changed ones, that are worked out from its own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from monitor.core.values import find_column, fold
from monitor.sources.files.formats.cells import as_text
from monitor.sources.files.formats.column import ColumnChunk
from monitor.sources.files.formats.table import Chunk, Table


class Recoding(NamedTuple):
    source: str
    blank: frozenset[str] = frozenset()  # folded values that stand for no value
    label: Callable[[str], str | None] | None = None  # from a folded value


class RecodedTable(Table):
    def __init__(self, table: Table, recodings: Mapping[str, Recoding]) -> None:
        vars(self).update(vars(table))
        self._recodings = recodings
        self.columns = tuple(dict.fromkeys([*table.columns, *recodings]))

    def chunks(self, columns: Sequence[str], position: int | None = None) -> Iterator[Chunk]:
        wanted = {
            name: self._recodings.get(find_column(name, self.columns) or name, Recoding(name))
            for name in columns
        }
        for chunk in super().chunks([own.source for own in wanted.values()], position):
            cells = {name: _recoded(chunk._cells[own.source], own) for name, own in wanted.items()}
            yield Chunk(cells, len(chunk))


def _recoded(cells: ColumnChunk, recoding: Recoding) -> ColumnChunk:
    if not (recoding.blank or recoding.label):
        return cells
    coded = as_text(cells.values).dictionary_encode()
    values = [fold(value) for value in coded.dictionary.to_pylist()]
    if label := recoding.label:
        words = [None if value in recoding.blank else label(value) for value in values]
        text = pa.array(words, pa.large_string()).take(coded.indices)
        return replace(cells, values=text, typed=None)
    blank = pa.array([value in recoding.blank for value in values], pa.bool_()).take(coded.indices)
    return replace(cells, values=pc.if_else(blank, None, cells.values))
