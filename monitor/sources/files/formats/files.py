"""Which files a path names, and their bytes."""

import glob
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from monitor.core.errors import InputError


@dataclass(frozen=True)
class Stamp:
    """A file as it stood at one moment."""

    path: Path
    size: int
    modified: int


def find_files(path: Path) -> tuple[Stamp, ...]:
    """The file of that name, else the files that it matches as a glob, in sorted order."""
    try:
        found = [(file, file.stat()) for file in _matches(path)]
    except OSError as error:
        raise _unreadable(path, error) from None
    return tuple(Stamp(file, status.st_size, status.st_mtime_ns) for file, status in found)


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    """A file's bytes, decompressed if it is gzip, whatever its name."""
    try:
        with path.open("rb") as stream:
            compressed = stream.peek(2).startswith(b"\x1f\x8b")
            yield gzip.GzipFile(fileobj=stream) if compressed else stream
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(
            f"{path} is a damaged or incomplete gzip file. Copy or export it again."
        ) from None
    except OSError as error:
        raise _unreadable(path, error) from None


def _matches(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if path.is_dir():
        raise InputError(
            f"{path} is a directory. Name a file, or a pattern such as {path / '*.csv'}."
        )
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


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path} can't be read: {error.strerror}. Check the path and its permissions."
    )
