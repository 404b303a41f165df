"""Which files a path names, the options for reading them, and their bytes and text."""

import codecs
import glob
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from monitor.core.errors import InputError
from monitor.core.wording import quoted

_OTHER_FORMATS = (
    (b"\xd0\xcf\x11\xe0", "an Excel workbook in the old .xls format, or one with a password"),
    (b"%PDF-", "a PDF"),
    (b"SQLite format 3", "a SQLite database"),
    ((b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"), "compressed, but not with gzip"),
)
# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8"),
)
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
# Western words have few accents in a row; Cyrillic, Greek and East Asian words are nothing else.
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{4}")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. An encoding, delimiter, decimal mark or date order of None is detected.

    `place` goes before an option's name in errors. `timezone` is the zone of times that have no
    offset, and `date_timezone` is the zone of plain dates when `timezone` is None. `sheet` names
    a workbook's sheet; None is the first that has the expected columns.
    """

    place: str = ""
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    timezone: str | None = None
    date_timezone: str = "UTC"
    sheet: str | None = None

    def setting(self, name: str) -> str:
        """An option's name as the user writes it: a key in a file, or a flag."""
        return self.place + (name.replace("_", "-") if self.place == "--" else name)


@dataclass(frozen=True)
class Stamp:
    """A file as it stood at one moment."""

    path: Path
    size: int
    modified: int


def check_options(options: ReadOptions) -> None:
    """Refuse what the configuration lets through but no file could satisfy, such as base64."""
    encoding, delimiter = options.encoding, options.delimiter
    try:
        "a".encode("utf-8" if encoding is None else encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"{options.place}encoding is {quoted(encoding or '')}. Use an encoding such as utf-8, "
            "utf-16 or windows-1252."
        ) from None
    if delimiter is not None and not re.fullmatch(r'[^"\r\n\0\x80-\U0010ffff]', delimiter):
        raise InputError(
            f"{options.place}delimiter is {quoted(delimiter)}. Use one character, such as "
            '"," or ";" or "\\t".'
        )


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


def detect_encoding(path: Path, options: ReadOptions) -> str:
    """The encoding of a text file. Any other kind of file is refused."""
    with open_bytes(path) as stream:
        head = stream.read(4096)
    for signature, kind in _OTHER_FORMATS:
        if head.startswith(signature):
            raise InputError(f"{path} is {kind}. Save the table as CSV, .xlsx or Parquet.")
    encoding = options.encoding or _evident_encoding(head)
    text = head.decode(encoding or "latin-1", errors="replace")
    if len(_CONTROL.findall(text)) > len(text) / 50 or text.count("\0") > len(text) * 0.9:
        raise InputError(f"{path} is binary data, not text. Save the table as CSV or Parquet.")
    return encoding or _utf8_or_western(path, options)


@contextmanager
def open_text(path: Path, encoding: str, options: ReadOptions) -> Iterator[TextIO]:
    """A file's text, with no byte-order mark and with every line end as a line feed."""
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    try:
        with open_bytes(path) as stream, io.TextIOWrapper(stream, codec) as text:
            yield text
    except UnicodeError:
        raise _misencoded(path, f"is not valid {encoding} text", options) from None


def _evident_encoding(head: bytes) -> str | None:
    for marks, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(marks):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if abs(even - odd) > len(head) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _utf8_or_western(path: Path, options: ReadOptions) -> str:
    """Reads the whole file, since the first accent may be in its last row."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="ignore")
    utf8 = other_script = False
    stray_bytes = 0
    with open_bytes(path) as stream:
        while block := stream.read(1 << 20):
            if block.isascii() and not decoder.getstate()[0]:
                continue
            text = decoder.decode(block)
            utf8 = utf8 or not text.isascii()
            stray_bytes += len(block) - len(text.encode())
            if stray_bytes and not utf8:
                other_script = other_script or bool(_OTHER_SCRIPT.search(block))
    if not stray_bytes:
        return "utf-8"
    if utf8 or other_script:
        raise _misencoded(path, "is neither UTF-8 nor Windows-1252 throughout", options)
    return "windows-1252"


def _misencoded(path: Path, fault: str, options: ReadOptions) -> InputError:
    return InputError(
        f"{path} {fault}. Save it as UTF-8, or set {options.place}encoding to the one it has."
    )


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
