"""From a file's bytes to its text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from monitor.core.errors import InputError
from monitor.sources.files.formats.files import open_bytes
from monitor.sources.files.formats.options import ReadOptions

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
