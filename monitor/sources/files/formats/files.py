"""The options for reading a file, and its bytes as text."""

import codecs
import io
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TextIO

from charset_normalizer import from_bytes

from monitor.core.errors import InputError
from monitor.core.wording import quoted
from monitor.sources.files.formats.stamps import BLOCK_BYTES, Stamp, open_bytes

_HEAD_BYTES = 4096
_UNTIL_AN_ACCENT = "L1"  # any name of Latin-1
_PLAIN = re.compile(rb"[\t-\r -~]*")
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


def detect_encoding(path: Stamp, options: ReadOptions, *, wholly: bool = False) -> str:
    """The encoding of a text file. Any other kind of file is refused."""
    with open_bytes(path) as stream:
        head = stream.read(_HEAD_BYTES)
    # The first accent may be in the last row.
    encoding = options.encoding or (
        _UNTIL_AN_ACCENT if _PLAIN.fullmatch(head) and not wholly else None
    )
    encoding = encoding or _encoding_of(next(_accented_blocks(path), head))
    text = head.decode(encoding or "latin-1", errors="replace")
    if len(_CONTROL.findall(text)) > len(text) / 50 or text.count("\0") > len(text) * 0.9:
        raise InputError(
            f"{path} is binary data, not text. Unpack it if it is compressed other than with "
            "gzip, or save the table as CSV, .xlsx or Parquet."
        )
    # Windows-1252 decodes nearly any bytes, so it would garble other text without an error.
    guessed = encoding == "cp1252" and not options.encoding
    if not encoding or (guessed and not all(map(_is_western, _accented_blocks(path)))):
        raise _misencoded(path, "is not UTF-8, UTF-16 or Windows-1252 throughout", options)
    return encoding


@contextmanager
def open_text(path: Stamp, encoding: str, options: ReadOptions) -> Iterator[TextIO]:
    """A file's text, with no byte-order mark and with every line end as a line feed."""
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    try:
        with open_bytes(path) as stream:
            if encoding == _UNTIL_AN_ACCENT and not options.encoding:
                encoding = "utf-8"  # the only one that can fail once it is found
                yield _AsciiSoFar(stream, lambda: detect_encoding(path, options, wholly=True))
            else:
                yield io.TextIOWrapper(stream, codec)
    except UnicodeError:
        raise _misencoded(path, f"is not valid {encoding} text", options) from None


class _AsciiSoFar(io.TextIOWrapper):
    """The encoding is found at the first accent, so that a file with none is read only once."""

    def __init__(self, stream: Any, detect: Callable[[], str]) -> None:
        super().__init__(stream, "latin-1")
        self._detect = detect
        self._decoder: codecs.IncrementalDecoder | None = None

    def read(self, size: int | None = -1) -> str:
        return self._decoded(super().read(size))

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        return self._decoded(super().readline(size))

    def seek(self, cookie: int, whence: int = 0) -> int:
        self._decoder = None
        return super().seek(cookie, whence)

    def _decoded(self, text: str) -> str:
        if self._decoder is None and text.isascii():
            return text
        self._decoder = self._decoder or codecs.getincrementaldecoder(self._detect())()
        return self._decoder.decode(text.encode("latin-1"), final=not text)


def _encoding_of(sample: bytes) -> str | None:
    # UTF-16 with no byte-order mark shows in its zeros. Tried on other bytes, it fits as Chinese.
    even, odd = sample[:_HEAD_BYTES:2].count(0), sample[1:_HEAD_BYTES:2].count(0)
    wide = abs(even - odd) > min(len(sample), _HEAD_BYTES) / 4
    unmarked = ["utf_16_be" if even > odd else "utf_16_le"] if wide else ["utf_8", "cp1252"]
    # Tables are not prose: judged as prose, some are refused and some UTF-8 passes for 1252.
    fits = from_bytes(sample, threshold=math.inf, cp_isolation=["utf_16", "utf_32", *unmarked])
    best = max(fits, key=lambda fit: fit.multi_byte_usage, default=None)
    return best.encoding.replace("_", "-") if best else None


def _accented_blocks(path: Stamp) -> Iterator[bytes]:
    """The blocks of a file that are not plain ASCII."""
    with open_bytes(path) as stream:
        while block := bytearray(stream.read(BLOCK_BYTES)):
            # Four ASCII bytes end a character in any of the encodings.
            while not block[-4:].isascii() and len(block) < 2 * BLOCK_BYTES:
                if not (more := stream.read(4)):
                    break
                block += more
            if not block.isascii():
                yield bytes(block)


def _is_western(block: bytes) -> bool:
    """Whether bytes are neither damaged UTF-16, nor UTF-8's accents, nor another alphabet."""
    if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    return block.decode(errors="ignore").isascii() and not _OTHER_SCRIPT.search(block)


def _misencoded(path: Stamp, fault: str, options: ReadOptions) -> InputError:
    return InputError(
        f"{path} {fault}. Save it as UTF-8, or set {options.place}encoding to the one it has."
    )
