"""Where the table sits in delimited text: its delimiter and its header row."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import TextIO
from unicodedata import normalize

from monitor.core.errors import InputError
from monitor.sources.files.formats.text import PADDING

SAMPLE_LINES = 200
TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_DELIMITERS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([ -~\t])"?[,;\s]*', re.IGNORECASE)
_NUMBER_OR_DATE = re.compile(r"[+-]?\d[\d.,:/TZ +-]*")
_UNIT = re.compile(r"[-\u2013\u2014%$€£]+|\(\D+\)|\[\D+\]")


@dataclass(frozen=True)
class Layout:
    """The shape of a delimited file. Rows count from 1, as a spreadsheet shows them."""

    delimiter: str
    header: tuple[str, ...]
    header_row: int
    width: int  # of a data row, which trailing separators can make differ from the header's


def split_rows(lines: Iterable[str], delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    """Trimmed cells, row by row, taking no more lines than each row needs."""
    # The csv module can skip spaces before an opening quote, but not after a closing one.
    mark = re.escape(delimiter)
    padded = re.compile(rf'((?<!")(?:"")*"|(?:^|{mark}) *"") +(?={mark}|$)')
    tidy = (padded.sub(r"\1", line) if '" ' in line else line for line in lines)
    for row in csv.reader(tidy, delimiter=delimiter, skipinitialspace=True, strict=strict):
        yield [cell.strip(PADDING) for cell in row]


def detect_layout(
    path: Path, text: TextIO, delimiter: str | None, expected: Collection[str]
) -> Layout:
    """The layout that best explains the first lines of the text."""
    lines = list(islice(text, SAMPLE_LINES))
    if lines and (declared := _SEPARATOR_LINE.fullmatch(lines[0])):
        delimiter = delimiter or declared[1]
        lines[0] = "\n"
    if not any(line.strip(PADDING + _DELIMITERS) for line in lines):
        raise InputError(f"{path} is empty: it has no header row. Export it again.")
    readings = [_read(lines, candidate, expected) for candidate in delimiter or _DELIMITERS]
    fit, layout = max(readings, key=lambda reading: reading[0])
    rest = islice(split_rows(lines, layout.delimiter, strict=False), layout.header_row, None)
    below: list[str] = []
    with suppress(csv.Error):
        below = next(rest, [])
    check_header(str(path), layout.header, int(fit[0]), layout.header_row, below)
    return layout


def check_header(
    where: str, header: Sequence[str], found: int, number: int, below: Sequence[str]
) -> None:
    """Refuse a header of data, unless it has `found` expected names, or one with units below."""
    # Column names appear in messages, so a row of data must not pass for them.
    if not any(header) or (not found and _is_data(header)):
        raise InputError(
            f"{where} has no header row that names its columns. Add one above the first row of "
            "data."
        )
    if _is_units(below):
        raise InputError(f"{where}, row {number + 1} holds only units or dashes. Remove that row.")


def _read(
    lines: list[str], delimiter: str, expected: Collection[str]
) -> tuple[tuple[float, ...], Layout]:
    """The layout under one delimiter, and its fit: first of all, the expected names it finds."""
    rows: dict[int, list[str]] = {}
    # A wrong delimiter can leave a quote open; a fault under the right one is reported on reading.
    with suppress(csv.Error):
        for number, row in enumerate(split_rows(lines, delimiter, strict=False), start=1):
            if any(row):
                rows[number] = row
    if not rows:
        return (0,), Layout(delimiter, (), 0, 0)
    found, header_row = find_header(rows, expected)
    header = rows[header_row]
    below = next((row for number, row in rows.items() if number > header_row), header)
    named = max(index for index, name in enumerate(header, start=1) if name)
    width = len(below) if len(below) >= named else len(header)
    regular = sum(len(row) in (len(header), width) for row in rows.values()) / len(rows)
    return (found, named > 1, regular, named), Layout(delimiter, tuple(header), header_row, width)


def find_header(rows: dict[int, list[str]], expected: Collection[str]) -> tuple[int, int]:
    """How many expected names the header holds, and its row.

    Titles and export details fill fewer cells than the table does, so the header is the first full
    row, unless another has more of the expected names.
    """
    # The first cell always counts, because an index column is often unnamed.
    filled = {number: 1 + sum(map(bool, row[1:])) for number, row in rows.items()}
    typical = median_low(list(filled.values())[len(filled) // 2 :])
    first_full = next(number for number in rows if filled[number] >= typical)
    above = [number for number in rows if number < first_full]
    if above and _is_data(rows[first_full]):
        first_full = max(reversed(above), key=filled.__getitem__)
    names = _letters(expected)
    found = {number: len(names & _letters(row)) for number, row in rows.items()}
    # Further down, a lone match is more likely a value, such as "approved", than a name.
    candidates = (number for number in rows if number <= first_full or found[number] > 1)
    best = max(candidates, key=lambda number: (found[number], number == first_full))
    return found[best], best


def _letters(names: Iterable[str]) -> set[str]:
    """Names without their case, accents, spaces and punctuation."""
    return {re.sub(r"[\W_]", "", normalize("NFD", name.casefold())) for name in names} - {""}


def _is_data(row: Sequence[str]) -> bool:
    return any(map(_NUMBER_OR_DATE.fullmatch, row))


def _is_units(row: Sequence[str]) -> bool:
    return len(row) > 1 and any(row) and all(_UNIT.fullmatch(cell) for cell in row if cell)
