"""Which files a path names, and their bytes as they stood at one moment."""

import glob
import gzip
import io
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from monitor.core.errors import BiasmonError, InputError
from monitor.core.values import digest
from monitor.sources.files.formats import s3

BLOCK_BYTES = 1 << 20
_HEAD_BYTES, _TAIL_BYTES = 1 << 12, 1 << 15
_PAUSE = 0.5  # seconds, for a logger to finish its line
_TABLE_FORMATS = {"_delta_log": "Delta", ".hoodie": "Hudi"}


@dataclass(frozen=True)
class Stamp:
    """A file's path, with its size and time at one moment. It is read only up to that size."""

    path: Path
    size: int
    modified: int
    changed: int = field(default=0, compare=False)  # which a copy that keeps times can't set back
    checksum: int | None = None  # of the two ends of a log, which may grow

    def __str__(self) -> str:
        return f"s3://{s3.address(self.path)}" if self.is_remote else str(self.path)

    @property
    def is_remote(self) -> bool:
        return s3.address(self.path) is not None

    @property
    def key(self) -> str:
        """It differs once the file may have."""
        return digest([self.path.absolute(), self.size, self.modified, self.changed])

    def holds(self) -> bool:
        """Whether those bytes are still there."""
        (now,) = find_files(self.path)
        if now.size > self.size and self.checksum is not None:
            return self.checksum == zlib.crc32(_ends(self))
        return (now.size, now.modified) == (self.size, self.modified)

    def as_log(self) -> "Stamp":
        """Less a last line that a logger turns out to be in the middle of."""
        if self.is_remote:  # where an object is written whole
            return self
        _, line_end, unfinished = (ends := _ends(self))[_HEAD_BYTES:].rpartition(b"\n")
        if line_end and (unfinished := unfinished.removeprefix(b"\0")):  # UTF-16 has the zero
            time.sleep(min(max(self.modified / 1e9 + _PAUSE - time.time(), 0), _PAUSE))
            if find_files(self.path)[0].size > self.size:
                whole = replace(self, size=self.size - len(unfinished))
                return replace(whole, checksum=zlib.crc32(_ends(whole)))
        return replace(self, checksum=zlib.crc32(ends))


class _Start(io.RawIOBase):
    """The bytes of a file up to a stamp's size."""

    def __init__(self, stamp: Stamp) -> None:
        self._stamp, name = stamp, s3.address(stamp.path)
        self._file = s3.open_object(name) if name else io.FileIO(stamp.path)
        self.seek, self.tell = self._file.seek, self._file.tell  # type: ignore[method-assign]

    def readinto(self, buffer: Any) -> int:
        wanted = memoryview(buffer)[: max(0, self._stamp.size - self.tell())]
        if not (count := len(wanted) and self._file.readinto(wanted)) and len(wanted):
            raise changed_error(str(self._stamp))
        return count

    def readable(self) -> bool:
        return True

    seekable = readable

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()


def changed_error(name: str) -> BiasmonError:
    return BiasmonError(
        f"{name} changed while it was being read. The next scan tries again; to avoid this, write "
        "files under another name and then rename them."
    )


def find_files(path: Path) -> tuple[Stamp, ...]:
    """The file of that name, else the files in that folder or that glob, in sorted order."""
    if name := s3.address(path):
        objects = {Path(f"s3:/{own.path}"): own for own in s3.objects(name)}
        path = Path(f"s3:/{name}")
        root = next(filter(_is_literal, (path, *path.parents)))
        kept = list(objects) if path in objects else _finished(root, list(objects))
        return tuple(Stamp(own, objects[own].size, objects[own].mtime_ns) for own in kept)
    with _readable(path):
        found = [(file, file.stat()) for file in _matches(path)]
    return tuple(Stamp(file, own.st_size, own.st_mtime_ns, own.st_ctime_ns) for file, own in found)


def is_one_file(path: Path, found: Sequence[Stamp]) -> bool:
    """Whether the path is that of a file, and not of a folder or a pattern."""
    return path == found[0].path or (s3.address(path) or "") == s3.address(found[0].path)


@contextmanager
def open_bytes(path: Stamp) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    """A file's bytes, decompressed if it is gzip, whatever its name."""
    with open_stored(path) as stream:
        try:
            compressed = stream.peek(2).startswith(b"\x1f\x8b")
            yield gzip.GzipFile(fileobj=stream) if compressed else stream
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(
                f"{path} is a damaged or incomplete gzip file. Copy or export it again."
            ) from None


@contextmanager
def open_stored(stamp: Stamp) -> Iterator["io.BufferedReader[Any]"]:
    with _readable(stamp.path), io.BufferedReader(_Start(stamp)) as stream:
        yield stream


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    name = s3.address(path)
    try:
        with s3.reachable(name) if name else nullcontext():
            yield
    except OSError as error:
        raise InputError(
            f"{path} can't be read: {error.strerror}. Check the path and its permissions."
        ) from None


def _ends(stamp: Stamp) -> bytes:
    with open_stored(stamp) as stream:
        head = stream.read(_HEAD_BYTES).ljust(_HEAD_BYTES)
        stream.seek(max(0, stamp.size - _TAIL_BYTES))
        return head + stream.read(_TAIL_BYTES)


def _is_literal(path: Path) -> bool:
    return glob.escape(str(path)) == str(path)


def _matches(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if path.is_dir():
        return _finished(path, [file for file in path.rglob("*") if file.is_file()])
    if path.exists():
        raise InputError(f"{path} is a pipe or a device, not a file. Save the data to a file.")
    # A folder that exists is taken literally, so brackets in its name are not a pattern.
    root = next((parent for parent in path.parents if parent.is_dir()), path.parent)
    pattern = str(path.relative_to(root))
    if _is_literal(Path(pattern)):
        raise InputError(f"{path} doesn't exist. Check the path.")
    # Unlike Path.glob, this leaves out hidden files, such as the ._ copies that macOS makes.
    names = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
    files = sorted({root / name for name in names if (root / name).is_file()})
    if not files:
        raise InputError(f"No file matches {path}. Check the pattern.")
    return files


def _finished(folder: Path, files: list[Path]) -> list[Path]:
    """As Spark and Hive read a folder: without markers, checksums and unfinished work."""
    inside = {file: file.relative_to(folder).parts for file in files}
    for marker, name in _TABLE_FORMATS.items():
        if (folder / marker).exists() or any(parts[0] == marker for parts in inside.values()):
            raise InputError(
                f"{folder} is a {name} table, whose files include rows that were deleted or "
                "changed. Export its current rows as Parquet."
            )
    files = sorted(f for f in files if not any(p[0] in "._" and "=" not in p for p in inside[f]))
    if not files:
        raise InputError(f"{folder} is a folder with no files in it. Check the path.")
    return files
