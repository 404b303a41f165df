"""One column of one file: what a chunk of its cells can't tell alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from monitor.core.errors import InputError
from monitor.core.wording import quoted
from monitor.sources.files.formats.delimited import DelimitedFile
from monitor.sources.files.formats.frame import FrameFile
from monitor.sources.files.formats.jsonlines import JsonFile
from monitor.sources.files.formats.options import ReadOptions
from monitor.sources.files.formats.parquet import ParquetFile
from monitor.sources.files.formats.text import as_text
from monitor.sources.files.formats.workbook import WorkbookFile

File = DelimitedFile | ParquetFile | JsonFile | WorkbookFile | FrameFile
Evidence = Callable[[pa.Array], set[str]]


@dataclass(frozen=True)
class Column:
    """A column, with what has been learned about how the file spells it."""

    file: File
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

    def cells(self, values: pa.Array, rows: pa.Array) -> "Cells":
        """One column of one of the file's batches."""
        if pa.types.is_struct(values.type):
            return Cells(self, values.field("text"), rows.to_numpy(), values.field("typed"))
        return Cells(self, values, rows.to_numpy())


@dataclass(frozen=True)
class Cells:
    """A run of one column's values, and the rows they came from."""

    column: Column
    values: pa.Array
    rows: np.ndarray
    typed: pa.Array | None = None  # where each cell has its own type, the ones that were numbers

    def written(self) -> "Cells":
        """The cells with typed numbers blanked, since no decimal mark applies to those."""
        if self.typed is None:
            return self
        return replace(self, values=pc.if_else(self.typed, None, self.values), typed=None)

    def error(self, index: int, fault: str) -> InputError:
        """An error that locates a cell. Rows are personal data, so `fault` must not quote it."""
        file = self.column.file
        name = quoted(file.header[self.column.position])
        return InputError(f"{file.path}, row {self.rows[index]}, column {name}: {fault}")
