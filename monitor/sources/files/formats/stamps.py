"""Which files a path names, and their bytes as they stood at one moment."""

import glob
import gzip
import io
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from monitor.core.errors import InputError

BLOCK_BYTES = 1 << 20
_PAUSE = 0.5  # seconds, for a logger to finish its line
_TABLE_FORMATS = {"_delta_log": "Delta", ".hoodie": "Hudi"}


@dataclass(frozen=True)
class Stamp:
    """A file's path, with its size and time at one moment. It is read only up to that size."""

    path: Path
    size: int
    modified: int
    checksum: int | None = None  # of a log, which may grow

    def __str__(self) -> str:
        return str(self.path)

    @property
    def is_remote(self) -> bool:
        return False

    def holds(self) -> bool:
        """Whether those bytes are still there."""
        (now,) = find_files(self.path)
        same = (now.size, now.modified) == (self.size, self.modified)
        return same or (self.checksum is not None and self.checksum == _checksum(self))

    def as_log(self) -> "Stamp":
        """Less a last line that a logger turns out to be in the middle of."""
        with _stored(self) as stream:
            stream.seek(max(0, self.size - BLOCK_BYTES))
            tail = stream.read(BLOCK_BYTES)
        _, line_end, unfinished = tail.rpartition(b"\n")
        whole = self
        if line_end and (unfinished := unfinished.removeprefix(b"\0")):  # UTF-16 has the zero
            time.sleep(min(max(self.modified / 1e9 + _PAUSE - time.time(), 0), _PAUSE))
            if find_files(self.path)[0].size > self.size:
                whole = replace(self, size=self.size - len(unfinished))
        return replace(whole, checksum=_checksum(whole))


class _Start(io.FileIO):
    """The bytes of a file up to a stamp's size."""

    def __init__(self, stamp: Stamp) -> None:
        super().__init__(stamp.path)
        self._size = stamp.size

    def readinto(self, buffer: Any) -> int | None:
        return super().readinto(memoryview(buffer)[: max(0, self._size - self.tell())])


def find_files(path: Path) -> tuple[Stamp, ...]:
    """The file of that name, else the files in that folder or that glob, in sorted order."""
    with _readable(path):
        found = [(file, file.stat()) for file in _matches(path)]
    return tuple(Stamp(file, status.st_size, status.st_mtime_ns) for file, status in found)


@contextmanager
def open_bytes(path: Stamp) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    """A file's bytes, decompressed if it is gzip, whatever its name."""
    with _stored(path) as stream:
        try:
            compressed = stream.peek(2).startswith(b"\x1f\x8b")
            yield gzip.GzipFile(fileobj=stream) if compressed else stream
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(
                f"{path} is a damaged or incomplete gzip file. Copy or export it again."
            ) from None


@contextmanager
def _stored(stamp: Stamp) -> Iterator["io.BufferedReader[Any]"]:
    with _readable(stamp.path), io.BufferedReader(_Start(stamp)) as stream:
        yield stream


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} can't be read: {error.strerror}. Check the path and its permissions."
        ) from None


def _checksum(stamp: Stamp) -> int:
    checksum = 0
    with _stored(stamp) as stream:
        while block := stream.read(BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _matches(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if path.is_dir():
        return _in_folder(path)
    if path.exists():
        raise InputError(f"{path} is a pipe or a device, not a file. Save the data to a file.")
    # A folder that exists is taken literally, so brackets in its name are not a pattern.
    root = next((parent for parent in path.parents if parent.is_dir()), path.parent)
    pattern = str(path.relative_to(root))
    if glob.escape(pattern) == pattern:
        raise InputError(f"{path} doesn't exist. Check the path.")
    # Unlike Path.glob, this leaves out hidden files, such as the ._ copies that macOS makes.
    names = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
    files = sorted({root / name for name in names if (root / name).is_file()})
    if not files:
        raise InputError(f"No file matches {path}. Check the pattern.")
    return files


def _in_folder(folder: Path) -> list[Path]:
    """As Spark and Hive read one: without markers, checksums and unfinished work."""
    for marker, name in _TABLE_FORMATS.items():
        if (folder / marker).exists():
            raise InputError(
                f"{folder} is a {name} table, whose files include rows that were deleted or "
                "changed. Export its current rows as Parquet."
            )
    files = sorted(
        file
        for file in folder.rglob("*")
        if file.is_file()
        and not any(p[0] in "._" and "=" not in p for p in file.relative_to(folder).parts)
    )
    if not files:
        raise InputError(f"{folder} is a folder with no files in it. Check the path.")
    return files
