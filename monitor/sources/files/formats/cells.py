"""The form in which every format gives its cells: Arrow columns, with their row numbers."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import islice
from typing import Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from monitor.core.arrays import Mask
from monitor.core.values import shortest
from monitor.sources.files.formats.stamps import Stamp

# Besides spaces: the NULs of fixed-width exports, and the byte-order marks of joined files.
PADDING = " \t\r\n\v\f\0\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"
BATCH_ROWS = 20_000
_NUMBERS = (int, float, Decimal, np.number)
MIXED = pa.struct({"text": pa.large_string(), "typed": pa.bool_()})  # as `from_objects` gives


class TableFile(Protocol):
    """An opened file of any format."""

    @property
    def path(self) -> Stamp | str: ...

    @property
    def header(self) -> tuple[str, ...]: ...

    @property
    def delimiter(self) -> str | None:
        """What parts the cells, which hints at the decimal mark. None if cells have types."""

    def batches(self, positions: Sequence[int]) -> Iterator[pa.Table]:
        """The columns at these positions, and then each row's number."""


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
        return None if value.is_nan() else shortest(format(value, "f"))
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, np.datetime64 | np.timedelta64) and np.isnat(value):
        return None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, dict | list | tuple | np.ndarray):
        return json.dumps(value, ensure_ascii=False, skipkeys=True, default=_for_json)
    return str(value)


def _for_json(value: object) -> object:
    return list(value) if isinstance(value, np.ndarray) else spelled(value)


def trimmed(cells: pa.Array) -> pa.Array:
    """Text without its padding, and null where that leaves nothing."""
    if _is_tidy(cells):
        return cells
    cells = pc.utf8_trim(cells, PADDING)
    blank = pc.equal(pc.binary_length(cells), 0)
    return pc.if_else(blank, None, cells) if pc.any(blank).as_py() else cells


def _is_tidy(cells: pa.Array) -> bool:
    """Whether each starts and ends with visible ASCII, which is far quicker to see than to trim."""
    if not len(cells) or cells.type != pa.large_string():
        return False
    _, offsets, content = cells.buffers()
    edges = np.frombuffer(offsets, np.int64)[cells.offset : cells.offset + len(cells) + 1]
    if np.count_nonzero(edges[1:] == edges[:-1]) != cells.null_count or edges[0] == edges[-1]:
        return False
    signed = np.frombuffer(content, np.int8)[edges[0] : edges[-1]]  # so that accents are negative
    if signed.min() > ord(" "):
        return True
    ends = (signed.take(at - edges[0], mode="clip") for at in (edges[:-1], edges[1:] - 1))
    return all(own.min() > ord(" ") for own in ends)


def as_text(cells: pa.Array) -> pa.Array:
    """Cells of any plain type as text. A float takes its shortest form, and NaN is null."""
    if pa.types.is_decimal(cells.type):  # whose zeros at the end come from the type
        return replaced(cells.cast(pa.large_string()), [(r"\.0+$|(\.\d*[1-9])0+$", r"\1")])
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
