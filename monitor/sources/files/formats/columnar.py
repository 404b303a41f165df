"""The rows of a Parquet file or a DataFrame, whose columns come with types."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from monitor.core.errors import InputError
from monitor.sources.files.formats.cells import PADDING, from_objects, numbered
from monitor.sources.files.formats.stamps import Stamp, open_bytes, open_stored

_BATCH_ROWS = 50_000


@dataclass(frozen=True)
class ParquetFile:
    """A Parquet file whose columns are known."""

    path: Stamp
    schema: pa.Schema
    rows: int
    delimiter: None = None

    @property
    def header(self) -> tuple[str, ...]:
        return tuple(name.strip(PADDING) for name in self.schema.names)

    def batches(self, positions: Sequence[int]) -> Iterator[pa.Table]:
        """The columns at these positions, and then each row's number."""
        names = [self.schema.names[position] for position in positions]
        done = 0
        with _reader(self.path) as reader:
            once = list(dict.fromkeys(names))
            for batch in reader.iter_batches(_BATCH_ROWS, columns=once, use_threads=False):
                yield numbered([batch[name] for name in names], np.arange(len(batch)) + done + 1)
                done += len(batch)


def is_parquet(path: Stamp) -> bool:
    """Whether a file is Parquet, or by its name ought to be."""
    with open_bytes(path) as stream:
        return stream.read(4) == b"PAR1" or path.path.suffix.lower() == ".parquet"


def open_parquet(path: Stamp) -> ParquetFile:
    """Read a Parquet file's column names."""
    with _reader(path) as reader:
        return ParquetFile(path, reader.schema_arrow, reader.metadata.num_rows)


@contextmanager
def _reader(path: Stamp) -> Iterator[pq.ParquetFile]:
    with open_stored(path) as stream:
        try:
            # Without a buffer size, Arrow loads whole row groups, and a file may be a single one.
            with pq.ParquetFile(
                stream if path.is_remote else path.path,
                buffer_size=1 << 20,
                pre_buffer=False,
                coerce_int96_timestamp_unit="us",
                page_checksum_verification=True,
            ) as reader:
                yield reader
        except (pa.ArrowException, OSError, UnicodeError) as error:
            if "AWS Error" in str(error):
                raise
            raise InputError(
                f"{path} is not a readable Parquet file: it is damaged, incomplete or of another "
                "format. Copy or export it again."
            ) from None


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
        """The columns at these positions, and then each row's number."""
        columns = [_from_series(self.frame.iloc[:, position]) for position in positions]
        yield numbered(columns, np.arange(len(self.frame)) + 1)


def _from_series(column: pd.Series) -> pa.Array:
    """The cells as text, numbers, booleans or times, however pandas holds them."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return _from_series(pd.Series(column.cat.categories)).take(pa.array(codes, mask=codes < 0))
    # Arrow would coerce mixed objects to the type of the first, such as a time to a date.
    if column.dtype != object or pd.api.types.infer_dtype(column) == "string":
        with suppress(pa.ArrowException, TypeError, ValueError):
            cells = pa.array(column, from_pandas=True)
            if isinstance(cells, pa.ChunkedArray):
                cells = cells.combine_chunks()
            if not isinstance(cells.type, pa.BaseExtensionType):  # such as a period or interval
                return cells
    return from_objects(column)
