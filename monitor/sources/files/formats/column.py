"""One column of a file, or a field inside one, as plain cells."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from monitor.core import caps
from monitor.core.arrays import Integers
from monitor.core.errors import InputError
from monitor.core.values import find_column
from monitor.core.wording import listed, quoted
from monitor.sources.files.formats.cells import (
    MIXED,
    TableFile,
    as_text,
    from_objects,
    trimmed,
)
from monitor.sources.files.formats.files import ReadOptions

Evidence = Callable[[pa.Array], set[str]]

_LISTS = pa.ListType | pa.LargeListType | pa.FixedSizeListType


@dataclass(frozen=True)
class FileColumn:
    """A column, with what has been learned about how the file spells it."""

    file: TableFile
    position: int
    options: ReadOptions
    keys: tuple[str, ...] = ()  # into structs, maps, lists or JSON text
    _surveys: dict[tuple[Evidence, bool], set[str]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return ".".join([self.file.header[self.position], *self.keys])

    def survey(self, evidence: Evidence, *, neighbors: bool = False) -> set[str]:
        """The evidence in the whole column, or else at the top of every column. Gathered once."""
        if (evidence, neighbors) not in self._surveys:
            parts: Iterator[pa.Array]
            if neighbors:
                everything = [index for index, name in enumerate(self.file.header) if name]
                parts = islice(replace(self, keys=())._read(everything), len(everything))
            else:
                parts = self._read([self.position])
            self._surveys[evidence, neighbors] = set().union(*map(evidence, parts))
        return self._surveys[evidence, neighbors]

    def _read(self, positions: Sequence[int]) -> Iterator[pa.Array]:
        for batch in self.file.batches(positions):
            *columns, rows = (cells.combine_chunks() for cells in batch.columns)
            for values in columns:
                yield as_text(self.cells(values, rows).written().values)

    def cells(self, values: pa.Array, rows: pa.Array) -> "ColumnChunk":
        """One column of one of the file's batches."""
        cells, keys = ColumnChunk(self, values, rows.to_numpy()), list(self.keys)
        while keys and pa.types.is_nested(values.type) and values.type != MIXED:
            values = self._inner(values, keys.pop(0))
        cells = self._plain(cells, values)
        if cells.values.nbytes > caps.CELL_BYTES and cells.values.type == pa.large_string():
            sizes = pc.binary_length(cells.values)
            if (pc.max(sizes).as_py() or 0) > caps.CELL_BYTES:
                raise cells.error(pc.index(sizes, pc.max(sizes)).as_py(), f"{caps.TOO_LONG}.")
        return self._plain(cells, from_objects(_in_json(cells, keys))) if keys else cells

    def _inner(self, values: pa.Array, key: str) -> pa.Array:
        kind = values.type
        if pa.types.is_struct(kind) and (name := find_column(key, kind.names)):
            return pc.struct_field(values, [name])
        if pa.types.is_map(kind):
            texts = values.cast(pa.map_(pa.string(), kind.item_type))
            return pc.map_lookup(texts, pa.scalar(key), "last")
        if isinstance(kind, _LISTS) and key.isdecimal() and len(key) < 10:
            there = pc.greater(pc.list_value_length(values), int(key))
            return pc.list_element(pc.if_else(there, values, None), int(key))
        raise self._not_plain(kind)

    def _plain(self, cells: "ColumnChunk", values: pa.Array) -> "ColumnChunk":
        """As trimmed text, numbers, booleans or times, however they were stored."""
        if values.type == MIXED:
            text, typed = values.flatten()
            return replace(cells, values=text, typed=typed.fill_null(False))
        if pa.types.is_dictionary(values.type):
            values = values.dictionary_decode()
        if getattr(values.type, "extension_name", None) == "arrow.uuid":
            return self._plain(cells, from_objects(values.to_pylist()))
        if not (pa.types.is_primitive(values.type) or pa.types.is_decimal(values.type)):
            try:
                values = trimmed(values.cast(pa.large_string()))
            except pa.ArrowException:
                raise self._not_plain(values.type) from None
        return replace(cells, values=values)

    def _not_plain(self, kind: pa.DataType) -> InputError:
        if pa.types.is_struct(kind):
            fix = f"meets the fields {listed(kind.names)}. Name one of them after a dot."
        elif pa.types.is_nested(kind):
            fix = "meets a list or a map. After a dot, name a key, or a position from 0."
        else:
            fix = f"holds {kind}, which is not text, numbers or times. Export it as one of those."
        return InputError(f"{self.file.path}: column {quoted(self.name)} {fix}")


@dataclass(frozen=True)
class ColumnChunk:
    """A run of one column's values, and the rows they came from."""

    column: FileColumn
    values: pa.Array
    rows: Integers
    typed: pa.Array | None = None  # where each cell has its own type, the ones that were numbers

    def written(self) -> "ColumnChunk":
        """The cells with typed numbers blanked, since no decimal mark applies to those."""
        if self.typed is None:
            return self
        return replace(self, values=pc.if_else(self.typed, None, self.values), typed=None)

    def error(self, index: int, fault: str) -> InputError:
        """An error that locates a cell. Rows are personal data, so `fault` must not quote it."""
        file, name = self.column.file, quoted(self.column.name)
        return InputError(f"{file.path}, row {self.rows[index]}, column {name}: {fault}")


def _in_json(cells: ColumnChunk, keys: Sequence[str]) -> Iterator[object]:
    """What each cell has at these keys, if it is an object or an array."""
    for index, text in enumerate(as_text(cells.values).to_pylist()):
        try:
            value = json.loads(text) if text and text[0] in "{[" else None
        except (ValueError, RecursionError):
            raise cells.error(index, "the cell is not valid JSON. Export it as JSON.") from None
        for key in keys:
            inner = {str(at): own for at, own in enumerate(value)} if type(value) is list else value
            value = inner.get(key) if type(inner) is dict else None
        yield value
