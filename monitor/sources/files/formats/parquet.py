"""The rows of a Parquet file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from monitor.core.errors import InputError
from monitor.core.wording import quoted
from monitor.sources.files.formats.files import open_bytes
from monitor.sources.files.formats.text import PADDING, trimmed

_BATCH_ROWS = 50_000


@dataclass(frozen=True)
class ParquetFile:
    """A Parquet file whose columns are known."""

    path: Path
    names: tuple[str, ...]
    delimiter: None = None

    @property
    def header(self) -> tuple[str, ...]:
        return tuple(name.strip(PADDING) for name in self.names)

    def batches(self, positions: Sequence[int]) -> Iterator[pa.Table]:
        """The columns at these positions, with text trimmed, and then each row's number."""
        names = [self.names[position] for position in positions]
        done = 0
        with _reader(self.path) as reader:
            for batch in reader.iter_batches(_BATCH_ROWS, columns=names, use_threads=False):
                columns = [self._plain(batch[name], name) for name in names]
                columns.append(np.arange(len(batch)) + done + 1)
                done += len(batch)
                yield pa.table(columns, names=[str(index) for index in range(len(columns))])

    def _plain(self, cells: pa.Array, name: str) -> pa.Array:
        """The cells as text, numbers, booleans or times, however they were stored."""
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        kind = cells.type
        if pa.types.is_primitive(kind) or pa.types.is_decimal(kind):
            return cells
        if getattr(kind, "extension_name", None) == "arrow.uuid":
            return pa.array([uuid and str(uuid) for uuid in cells.to_pylist()], pa.large_string())
        try:
            return trimmed(cells.cast(pa.large_string()))
        except pa.ArrowException:
            raise InputError(
                f"{self.path}: column {quoted(name)} holds {kind}, which is not text, numbers or "
                "times. Export it as one of those."
            ) from None


def is_parquet(path: Path) -> bool:
    """Whether a file is Parquet, or by its name ought to be."""
    with open_bytes(path) as stream:
        return stream.read(4) == b"PAR1" or path.suffix.lower() == ".parquet"


def open_parquet(path: Path) -> ParquetFile:
    """Read a Parquet file's column names."""
    with _reader(path) as reader:
        return ParquetFile(path, tuple(reader.schema_arrow.names))


@contextmanager
def _reader(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        # Without a buffer size, Arrow loads whole row groups, and a file may be a single one.
        with pq.ParquetFile(
            path,
            buffer_size=1 << 20,
            pre_buffer=False,
            coerce_int96_timestamp_unit="us",
            page_checksum_verification=True,
        ) as reader:
            yield reader
    except (pa.ArrowException, OSError, UnicodeError):
        raise InputError(
            f"{path} is not a readable Parquet file: it is damaged, incomplete or of another "
            "format. Copy or export it again."
        ) from None
