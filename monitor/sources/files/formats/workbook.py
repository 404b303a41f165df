"""The rows of the table in an Excel workbook."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from monitor.core.errors import InputError
from monitor.core.values import find_column
from monitor.core.wording import listed, quoted, suggestion
from monitor.sources.files.formats.cells import batched, spelled
from monitor.sources.files.formats.files import ReadOptions, open_bytes
from monitor.sources.files.formats.header import SAMPLE_LINES, TOTAL, check_header, find_header
from monitor.sources.files.formats.sheet import Markup, open_book, read_markup, read_rows


@dataclass(frozen=True)
class WorkbookFile:
    """A workbook whose sheet and header row are known."""

    path: Path
    sheet: str
    markup: Markup
    header: tuple[str, ...]
    header_row: int
    # Numbers stored as text follow their writer's locale, as they would between tabs.
    delimiter: str = "\t"

    def batches(self, positions: Sequence[int]) -> Iterator[pa.Table]:
        """The columns at these positions, and then each row's number."""
        for position in positions:
            if (number := self.markup.uncalculated.get(position, 0)) > self.header_row:
                raise InputError(
                    f"{self.path}, row {number}, column {quoted(self.header[position])}: the "
                    "formula has no saved value. Open the workbook in a spreadsheet program, "
                    "recalculate it and save it."
                )
        return batched((number, [row[at] for at in positions]) for number, row in self._rows())

    def _rows(self) -> Iterator[tuple[int, list[object]]]:
        named = {position: name for position, name in enumerate(self.header) if name}
        last, filled, below_gap = self.header_row, [], False
        with open_book(self.path) as book:
            for number, row in read_rows(self.path, book[self.sheet], self.markup):
                row += [None] * (len(self.header) - len(row))
                # Joining two exports repeats the header.
                if number <= last or all(row[at] in (None, name) for at, name in named.items()):
                    continue
                if number in self.markup.merged_across:
                    raise InputError(
                        f"{self.path}, row {number} has cells merged across columns. Unmerge "
                        "them, or remove the row if it is a note."
                    )
                filled = [row[position] for position in named if row[position] is not None]
                below_gap = number > last + 1 or (below_gap and len(filled) == 1)
                last = number
                yield number, row
        if 0 < len(filled) < len(named) and TOTAL.fullmatch(str(filled[0])):
            raise InputError(f"{self.path} ends with a row of totals. Remove that row.")
        if below_gap and len(filled) == 1 and len(named) > 2:
            raise InputError(
                f"{self.path}, row {last} is a lone cell below the table, like a note or a "
                "total. Remove that row."
            )


def is_workbook(path: Path) -> bool:
    """Whether a file is a zip archive, as every .xlsx is."""
    with open_bytes(path) as stream:
        return stream.read(4) == b"PK\x03\x04"


def open_workbook(path: Path, options: ReadOptions, expected: Collection[str]) -> WorkbookFile:
    """Find the table: on the named sheet, else on the first with the most expected names."""
    with open_book(path) as book:
        tops = [(sheet, _top(path, sheet)) for sheet in _sheets(path, book, options)]
        fits = [(_fit(rows, expected), sheet) for sheet, rows in tops if rows]
        if not fits:
            where = f"{path}, sheet {quoted(options.sheet)}" if options.sheet else path
            raise InputError(f"{where} is empty: it has no header row. Export it again.")
        _, sheet = max(fits, key=lambda fit: fit[0])
        markup = read_markup(path, sheet)
        rows = _top(path, sheet, markup)
    found, header_row = find_header(rows, expected)
    below = next((row for number, row in rows.items() if number > header_row), [])
    check_header(f"{path}, sheet {quoted(sheet.title)}", rows[header_row], found, header_row, below)
    return WorkbookFile(path, sheet.title, markup, tuple(rows[header_row]), header_row)


def _sheets(path: Path, book: Any, options: ReadOptions) -> list[Any]:
    if options.sheet is None:
        return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    titles = [sheet.title for sheet in book.worksheets]
    if title := find_column(options.sheet, titles):
        return [book[title]]
    raise InputError(
        f"{path} has no sheet {quoted(options.sheet)}. {suggestion(options.sheet, titles)}"
        f"Set {options.setting('sheet')} to {listed(titles, last='or')}."
    )


def _top(path: Path, sheet: Any, markup: Markup | None = None) -> dict[int, list[str]]:
    """A sheet's first rows as text."""
    rows = islice(read_rows(path, sheet, markup or Markup({}, frozenset(), {})), SAMPLE_LINES)
    return {number: [spelled(value) or "" for value in row] for number, row in rows}


def _fit(rows: dict[int, list[str]], expected: Collection[str]) -> tuple[int, bool, int]:
    """How well a sheet passes for the table. Cover sheets have a column or two."""
    found, header_row = find_header(rows, expected)
    return found, max(rows) > header_row, min(sum(map(bool, rows[header_row])), 3)
