"""One sheet of an Excel workbook, as the values that a person sees in it."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from monitor.core.errors import InputError
from monitor.sources.files.formats.cells import PADDING
from monitor.sources.files.formats.files import open_bytes

_FORMULA = re.compile(
    rb"<(?:\w+:)?c ([^>]*)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
_REFERENCE = re.compile(rb'\br="([A-Z]+)(\d+)"')
_FORMAT_LITERAL = re.compile(r'"[^"]*"|\[[^]]*\]|\\.')
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")


@dataclass(frozen=True)
class Markup:
    """What openpyxl passes over as blank when it streams. Columns count from 0, rows from 1."""

    merged_down: Mapping[int, Mapping[int, int]]  # by first row, then column: the last row
    merged_across: frozenset[int]  # rows
    uncalculated: Mapping[int, int]  # by column: the last row whose formula has no saved value


@contextmanager
def open_book(path: Path) -> Iterator[Any]:
    """A workbook that streams its sheets, with each formula's saved value in its place."""
    # Imported here to spare every other command a tenth of a second.
    from openpyxl import load_workbook

    with open_bytes(path) as stream:
        # A zip archive is read from its end, which is slow through gzip.
        source = stream if isinstance(stream, io.BufferedReader) else io.BytesIO(stream.read())
        with _guarded(path):
            book = load_workbook(source, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            yield book


def read_markup(path: Path, sheet: Any) -> Markup:
    """Search a sheet's XML, which takes a small part of the time that parsing it does."""
    down: dict[int, dict[int, int]] = {}
    across: set[int] = set()
    unsaved: dict[int, int] = {}
    zeros: dict[int, int] = {}
    calculated: set[int] = set()
    with _guarded(path), sheet._get_source() as source:
        for block in _whole_rows(source):
            for left, top, right, bottom in _MERGE.findall(block):
                down.setdefault(int(top), {})[_column(left)] = int(bottom)
                if left != right:
                    across.add(int(top))
            for attributes, value in _FORMULA.findall(block):
                if reference := _REFERENCE.search(attributes):
                    column, row = _column(reference[1]), int(reference[2])
                    if value == b"0":
                        zeros[column] = row
                    elif value or b't="str"' in attributes:
                        calculated.add(column)
                    else:
                        unsaved[column] = row
        # Some libraries save 0 for every formula, and ask Excel to calculate on opening.
        if zeros and _asks_for_calculation(sheet.parent._archive):
            unsaved |= {column: row for column, row in zeros.items() if column not in calculated}
    return Markup(down, frozenset(across), unsaved)


def read_rows(path: Path, sheet: Any, markup: Markup) -> Iterator[tuple[int, list[object]]]:
    """The rows that aren't blank, numbered. Cells merged down a column all hold their value."""
    sheet.reset_dimensions()  # some programs declare too few rows
    rows = enumerate(sheet.iter_rows(), start=1)
    merged: dict[int, tuple[int, object]] = {}
    while True:
        with _guarded(path):
            run = [(number, [*map(_value, cells)]) for number, cells in islice(rows, 200)]
        if not run:
            return
        for number, row in run:
            for column, last in markup.merged_down.get(number, {}).items():
                merged[column] = last, row[column] if column < len(row) else None
            if all(value is None for value in row):
                continue
            for column, (last, value) in merged.items():
                if number <= last:
                    row += [None] * (column + 1 - len(row))
                    row[column] = value
            yield number, row


def _value(cell: Any) -> object:
    """A cell's value; None if it is blank or an error such as #N/A."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return None
    if isinstance(value, str):
        return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value).strip(PADDING) or None
    # Excel has one type for dates and times, and only the format tells a date from midnight.
    if isinstance(value, datetime) and value.time() == time():
        shows_clock = "h" in _FORMAT_LITERAL.sub("", cell.number_format).lower()
        return value if shows_clock else value.date()
    if type(value) is int and cell.number_format.startswith("00"):
        return value if cell.number_format.strip("0") else str(value).zfill(len(cell.number_format))
    return value


def _whole_rows(source: IO[bytes]) -> Iterator[bytes]:
    pending = b""
    while block := source.read(1 << 20):
        rows, _, pending = (pending + block).rpartition(b"row>")
        yield rows
    yield pending


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _asks_for_calculation(archive: ZipFile) -> bool:
    parts = (archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml"))
    return any(re.search(rb'fullCalcOnLoad="(?:1|true)"', part) for part in parts)


@contextmanager
def _guarded(path: Path) -> Iterator[None]:
    """openpyxl's errors are of many types, and both they and its warnings can quote a cell."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except MemoryError:
        raise
    except Exception:
        raise InputError(
            f"{path} is a zip archive, but not a readable Excel workbook: it is damaged, "
            "incomplete or of another format. Unzip it, or save it as .xlsx or CSV."
        ) from None
