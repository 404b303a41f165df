"""The rows of a pandas DataFrame."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from monitor.sources.files.formats.objects import from_objects
from monitor.sources.files.formats.text import PADDING, trimmed


@dataclass(frozen=True, eq=False)
class FrameFile:
    """A frame in the place of a file. Its index is not read, and its rows count from 1."""

    frame: pd.DataFrame = field(repr=False)
    path: str = "the frame"
    delimiter: None = None

    @property
    def header(self) -> tuple[str, ...]:
        return tuple(str(name).strip(PADDING) for name in self.frame.columns)

    def batches(self, positions: Sequence[int]) -> Iterator[pa.Table]:
        """The columns at these positions, with text trimmed, and then each row's number."""
        columns = [_plain(self.frame.iloc[:, position]) for position in positions]
        columns.append(np.arange(len(self.frame)) + 1)
        yield pa.table(columns, names=[str(index) for index in range(len(columns))])


def _plain(column: pd.Series) -> pa.Array:
    """The cells as text, numbers, booleans or times, however pandas holds them."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return _plain(pd.Series(column.cat.categories)).take(pa.array(codes, mask=codes < 0))
    # Arrow would coerce mixed objects to the type of the first, such as a time to a date.
    if column.dtype != object or pd.api.types.infer_dtype(column) == "string":
        with suppress(pa.ArrowException, TypeError, ValueError):
            cells = pa.array(column, from_pandas=True)
            if isinstance(cells, pa.ChunkedArray):
                cells = cells.combine_chunks()
            if pa.types.is_primitive(cells.type) or pa.types.is_decimal(cells.type):
                return cells
            if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
                return trimmed(cells.cast(pa.large_string()))
    return from_objects(column)
