"""A run of rows from one file."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from monitor.sources.files.formats.column import Cells
from monitor.sources.files.formats.numbers import read_numbers, with_decimal_points
from monitor.sources.files.formats.times import read_times


@dataclass(frozen=True)
class Chunk:
    """Rows whose columns can each be read as text, numbers or times."""

    _cells: Mapping[str, Cells] = field(repr=False)
    _length: int

    def __len__(self) -> int:
        return self._length

    def text(self, column: str) -> "pd.Series[str]":
        """Trimmed text. Only a blank, a null or a typed NaN is missing: the word NULL is not."""
        return pd.Series(with_decimal_points(self._cells[column]), dtype="str")

    def numbers(self, column: str) -> np.ndarray:
        """float64, with NaN for a cell that is blank, not a number or not finite."""
        return read_numbers(self._cells[column])

    def times(self, column: str) -> np.ndarray:
        """datetime64[us] in UTC, with NaT for a blank."""
        return read_times(self._cells[column])
