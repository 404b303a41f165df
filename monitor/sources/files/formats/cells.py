"""The form in which every format gives its cells: Arrow columns, with their row numbers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from monitor.core.arrays import Integers, Mask
from monitor.core.errors import InputError
from monitor.core.wording import quoted
from monitor.sources.files.formats.files import ReadOptions

# Besides spaces: the NULs of fixed-width exports, and the byte-order marks of joined files.
PADDING = " \t\r\n\v\f\0\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"
BATCH_ROWS = 20_000
_NUMBERS = (int, float, Decimal, np.number)

Evidence = Callable[[pa.Array], set[str]]


class TableFile(Protocol):
    """An opened file of any format."""

    @property
    def path(self) -> Path | str: ...

    @property
    def header(self) -> tuple[str, ...]: ...

    @property
    def delimiter(self) -> str | None:
        """What parts the cells, which hints at the decimal mark. None if cells have types."""

    def batches(self, positions: Sequence[int]) -> Iterator[pa.Table]:
        """The columns at these positions, with text trimmed, and then each row's number."""


@dataclass(frozen=True)
class FileColumn:
    """A column, with what has been learned about how the file spells it."""

    file: TableFile
    position: int
    options: ReadOptions
    _surveys: dict[tuple[Evidence, bool], set[str]] = field(default_factory=dict)

    def survey(self, evidence: Evidence, *, neighbors: bool = False) -> set[str]:
        """The evidence in the whole column, or else at the top of every column. Gathered once."""
        if (evidence, neighbors) not in self._surveys:
            parts: Iterator[pa.Array]
            if neighbors:
                everything = [index for index, name in enumerate(self.file.header) if name]
                parts = islice(self._read(everything), len(everything))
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
        if pa.types.is_struct(values.type):
            return ColumnChunk(self, values.field("text"), rows.to_numpy(), values.field("typed"))
        return ColumnChunk(self, values, rows.to_numpy())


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
        file = self.column.file
        name = quoted(file.header[self.column.position])
        return InputError(f"{file.path}, row {self.rows[index]}, column {name}: {fault}")


def numbered(columns: Sequence[pa.Array], rows: Iterable[int]) -> pa.Table:
    """A batch as `TableFile.batches` yields it."""
    names = [str(index) for index in range(len(columns) + 1)]
    return pa.table([*columns, pa.array(rows, pa.int64())], names=names)


def batched(rows: Iterator[tuple[int, Sequence[object]]]) -> Iterator[pa.Table]:
    """Numbered rows as batches of their columns, and then each row's number."""
    while batch := list(islice(rows, BATCH_ROWS)):
        numbers, cells = zip(*batch, strict=True)
        yield numbered([*map(from_objects, zip(*cells, strict=True))], numbers)


def from_objects(values: Iterable[object]) -> pa.Array:
    """Each cell's text, and whether it was a number: the number 1.234 is never a thousand."""
    texts: list[str | None] = []
    typed: list[bool] = []
    for value in values:
        texts.append(value if type(value) is str else spelled(value))
        typed.append(isinstance(value, _NUMBERS))
    try:
        text = pa.array(texts, pa.large_string())
    except UnicodeError:
        # Half a surrogate pair, as a logger leaves when it cuts an emoji in two.
        escaped = [cell and cell.encode(errors="backslashreplace") for cell in texts]
        text = pa.array(escaped, pa.large_string())
    return pa.StructArray.from_arrays(
        [trimmed(text), pa.array(typed, pa.bool_())], ["text", "typed"]
    )


def spelled(value: object) -> str | None:
    """A value as a typed column of its kind would spell it; None if it is missing."""
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        if value != value:
            return None
        return str(int(value)) if value.is_integer() and abs(float(value)) <= 2**53 else str(value)
    if isinstance(value, Decimal):
        return None if value.is_nan() else str(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, np.datetime64 | np.timedelta64) and np.isnat(value):
        return None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value)


def trimmed(cells: pa.Array) -> pa.Array:
    """Text without its padding, and null where that leaves nothing."""
    cells = pc.utf8_trim(cells, PADDING)
    blank = pc.equal(pc.binary_length(cells), 0)
    return pc.if_else(blank, None, cells) if pc.any(blank).as_py() else cells


def as_text(cells: pa.Array) -> pa.Array:
    """Cells of any plain type as text. A float takes its shortest form, and NaN is null."""
    if not pa.types.is_floating(cells.type):
        return cells.cast(pa.large_string())
    values = cells.to_numpy(zero_copy_only=False)
    if pa.types.is_float16(cells.type):
        values = values.astype(str).astype(np.float64)
    text = pa.array(values, from_pandas=True).cast(pa.large_string())
    # Arrow gives long whole numbers an exponent, and IDs with gaps are often stored as floats.
    whole = (values == np.trunc(values)) & (
        np.abs(values) <= 2 ** (np.finfo(values.dtype).nmant + 1)
    )
    digits = pa.array(np.where(whole, values, 0).astype(np.int64)).cast(pa.large_string())
    return pc.if_else(whole, digits, text)


def matches(cells: pa.Array, pattern: str) -> Mask:
    """Which cells match a regular expression from end to end."""
    found = pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False)
    return np.asarray(found, dtype=bool)


def replaced(cells: pa.Array, replacements: Iterable[tuple[str, str]]) -> pa.Array:
    """Text after each regular expression's replacement, in turn."""
    for pattern, replacement in replacements:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells
