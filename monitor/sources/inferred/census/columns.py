"""Whole columns of a user's Census file."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from monitor.core.arrays import Floats
from monitor.core.errors import InputError
from monitor.core.values import find_column
from monitor.sources.files.formats import Table


@dataclass(frozen=True, eq=False)
class Columns:
    """A key for each row, and its numbers: NaN where a cell holds none."""

    keys: pa.Array
    numbers: Floats
    suppressed: NDArray[np.bool_]


def first_column(table: Table, names: Sequence[str]) -> str | None:
    return next(filter(None, (find_column(name, table.columns) for name in names)), None)


def has_columns(table: Table, names: Sequence[str]) -> bool:
    return all(find_column(name, table.columns) for name in names)


def read_columns(table: Table, key: str, names: Sequence[str]) -> Columns:
    keys, numbers, suppressed = [], [], []
    for chunk in table.chunks([key, *names]):
        keys.append(pa.array(chunk.text(key), pa.large_string(), from_pandas=True))
        numbers.append(np.column_stack([chunk.numbers(name) for name in names]))
        marks = np.isnan(numbers[-1])
        for at in np.flatnonzero(marks.any(axis=0)).tolist():
            marks[:, at] = chunk.text(names[at]).str.upper() == "(S)"
        suppressed.append(marks)
    if not keys:
        raise InputError(f"{table.name} has a header and no rows. Download it again.")
    return Columns(
        pa.chunked_array(keys).combine_chunks(), np.concatenate(numbers), np.concatenate(suppressed)
    )


def refuse_rows(table: Table, wrong: NDArray[np.bool_], fault: str) -> None:
    """Counts the rows and quotes none, since a file named by mistake could be one of people."""
    if count := int(wrong.sum()):
        raise InputError(
            f"{table.name} has {count:,} {'row' if count == 1 else 'rows'} (from row "
            f"{wrong.argmax() + 1:,} below the header) {fault}"
        )


def repeats(table: Table, keys: NDArray[np.int64], values: Floats, what: str) -> NDArray[np.bool_]:
    """The rows that repeat an earlier one, as overlapping downloads do. Negative keys never do."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    again: NDArray[np.bool_] = (first[inverse] != np.arange(len(keys))) & (keys >= 0)
    refuse_rows(
        table,
        again & (values != values[first[inverse]]).any(axis=1),
        f"with an earlier row's {what} and other figures. Keep one row for each {what}.",
    )
    return again
