"""Cells that each have a type of their own, as in a workbook, JSON or a column of objects."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa

from monitor.sources.files.formats.text import trimmed

BATCH_ROWS = 20_000
_NUMBERS = (int, float, Decimal, np.number)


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


def batched(rows: Iterator[tuple[int, Sequence[object]]]) -> Iterator[pa.Table]:
    """Numbered rows as batches of their columns, and then each row's number."""
    while batch := list(islice(rows, BATCH_ROWS)):
        numbers, cells = zip(*batch, strict=True)
        columns = [*map(from_objects, zip(*cells, strict=True)), np.array(numbers)]
        yield pa.table(columns, names=[str(index) for index in range(len(columns))])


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
