"""The rows of a delimited text file.

Arrow parses each block that is well formed. The csv module takes the others: it is slower, but it
can tell a harmless irregularity from a fault, and say in which row the fault lies.
"""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from monitor.core import caps
from monitor.core.errors import InputError
from monitor.core.wording import quoted
from monitor.sources.files.formats.cells import PADDING, numbered, trimmed
from monitor.sources.files.formats.files import ReadOptions, open_text
from monitor.sources.files.formats.header import SAMPLE_LINES, TOTAL, check_header, find_header
from monitor.sources.files.formats.stamps import Stamp

BLOCK_CHARACTERS = 1 << 20
_DELIMITERS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([ -~\t])"?[,;\s]*', re.IGNORECASE)
_STARTS_WITH_TOTAL = re.compile(rf'"?{TOTAL.pattern}', TOTAL.flags)


@dataclass(frozen=True)
class TextLayout:
    """The shape of a delimited file. Rows count from 1, as a spreadsheet shows them."""

    delimiter: str
    header: tuple[str, ...]
    header_row: int
    width: int  # of a data row, which trailing separators can make differ from the header's


@dataclass(frozen=True)
class DelimitedFile:
    """A text file whose encoding and layout are known."""

    path: Stamp
    options: ReadOptions
    encoding: str
    layout: TextLayout

    @property
    def header(self) -> tuple[str, ...]:
        return self.layout.header

    @property
    def delimiter(self) -> str:
        return self.layout.delimiter

    def batches(self, positions: Sequence[int]) -> Iterator[pa.Table]:
        """The columns at these positions as trimmed text, and then each row's number."""
        done = self.layout.header_row
        last_line = ""
        with open_text(self.path, self.encoding, self.options) as text:
            self.skip_header(text)
            while block := text.read(BLOCK_CHARACTERS) + _line(text, self.path):
                parsed = self._parse_regular(block, positions, done)
                batch, done = parsed or self._parse_irregular(block, text, positions, done)
                last_line = self._last_line(block) or last_line
                yield batch
        self._refuse_totals(last_line)

    def skip_header(self, text: TextIO) -> None:
        """Read from the top of the text to its first row of data."""
        titles = _split_rows(text, self.delimiter, strict=False)
        try:
            list(islice(titles, self.layout.header_row - 1))
            next(_split_rows(text, self.delimiter, strict=True), None)
        except csv.Error:
            raise self._misquoted(self.layout.header_row) from None

    def _parse_regular(
        self, block: str, positions: Sequence[int], done: int
    ) -> tuple[pa.Table, int] | None:
        """The block's rows and the number of the last; None if they need a closer look."""
        content = block.encode()
        if b'"' in content and not _is_well_quoted(content, self.delimiter):
            return None
        surplus = range(len(self.header), self.layout.width)
        try:
            cells = self._split(content, {0, *positions, *surplus})
            # Whether a row holds data can depend on columns that nobody asked for.
            if not pc.all(self._holds_data(cells)).as_py():
                cells = self._split(content, range(self.layout.width))
        except pa.ArrowInvalid:
            return None
        if any(cells[position].null_count < len(cells[0]) for position in surplus):
            return None
        numbers = np.arange(len(cells[0])) + done + 1
        batch = numbered([cells[position] for position in positions], numbers)
        keep = self._holds_data(cells)
        return batch if pc.all(keep).as_py() else batch.filter(keep), done + len(numbers)

    def _split(self, content: bytes, positions: Collection[int]) -> dict[int, pa.Array]:
        names = [str(position) for position in positions]
        table = arrow_csv.read_csv(
            pa.BufferReader(content),
            arrow_csv.ReadOptions(
                column_names=[str(position) for position in range(self.layout.width)],
                block_size=len(content) + 1,
                use_threads=False,
            ),
            arrow_csv.ParseOptions(
                delimiter=self.delimiter, newlines_in_values=True, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(
                include_columns=names,
                column_types=dict.fromkeys(names, pa.large_string()),
                check_utf8=False,
                strings_can_be_null=True,
                null_values=[""],
            ),
        )
        return {int(name): trimmed(table[name].combine_chunks()) for name in names}

    def _holds_data(self, cells: dict[int, pa.Array]) -> pa.Array:
        """False for blank rows, and for the header that joining two exports repeats."""
        holds = pa.repeat(False, len(cells[0]))
        for position, name in enumerate(self.header):
            if position in cells and not pc.all(holds).as_py():
                holds = pc.or_(holds, pc.not_equal(cells[position], name).fill_null(False))
        return holds

    def _parse_irregular(
        self, block: str, rest: TextIO, positions: Sequence[int], done: int
    ) -> tuple[pa.Table, int]:
        """As `_parse_regular`, reading on into `rest` if the block ends inside quotes."""
        lines = io.StringIO(block)
        kept: dict[int, list[str]] = {}
        try:
            for row in _split_rows(chain(lines, rest), self.delimiter, strict=True):
                done += 1
                if any(cell and cell != name for cell, name in zip(row, self.header, strict=False)):
                    self._refuse_ragged(row, done)
                    kept[done] = [row[position] for position in positions]
                elif any(row[len(self.header) :]):
                    self._refuse_ragged(row, done)
                if lines.tell() == len(block):
                    break
        except csv.Error:
            raise self._misquoted(done + 1) from None
        columns = [
            pa.array([row[index] or None for row in kept.values()], pa.large_string())
            for index in range(len(positions))
        ]
        return numbered(columns, list(kept)), done

    def _misquoted(self, number: int) -> InputError:
        return InputError(
            f"{self.path}, row {number}: a quoted cell is not closed, has text after its closing "
            f"quote, or runs past {csv.field_size_limit():,} characters. Close the quote, and "
            f'write a quote inside a cell as two (""). {self._other_separator()}'
        )

    def _refuse_ragged(self, row: list[str], number: int) -> None:
        if any(row[len(self.header) :]) or len(row) < len(self.header) == self.layout.width:
            usual = f"the header has {len(self.header)}"
        elif len(row) != self.layout.width:
            usual = f"the table's rows have {self.layout.width}"
        else:
            return
        row_names = number == 2 and len(row) == len(self.header) + 1
        hint = " If R wrote it, write it again with row.names = FALSE." * row_names
        raise InputError(
            f"{self.path}, row {number} has {len(row)} {'cell' if len(row) == 1 else 'cells'}, but "
            f"{usual}. Mend or remove the row, and put quotes around any cell that holds "
            f"{quoted(self.delimiter)}. {self._other_separator()}{hint}"
        )

    def _other_separator(self) -> str:
        return f"If the separator is another, set {self.options.place}delimiter."

    def _last_line(self, block: str) -> str:
        end = len(block.rstrip(PADDING + self.delimiter))
        return block[block.rfind("\n", 0, end) + 1 :].partition("\n")[0] if end else ""

    def _refuse_totals(self, last_line: str) -> None:
        cells = [cell.strip(PADDING + '"') for cell in last_line.split(self.delimiter)]
        if not TOTAL.fullmatch(cells[0]):
            return
        with open_text(self.path, self.encoding, self.options) as text:
            self.skip_header(text)
            # If it were a category, other rows would start with the word too.
            alone = len(list(islice(filter(_STARTS_WITH_TOTAL.match, text), 2))) == 1
        sums = alone and len(cells) > 1 and not any(c.isalpha() for c in "".join(cells[1:]))
        if sums or not all(cells[: len(self.header)]):
            raise InputError(f"{self.path} ends with a row of totals. Remove that row.")


def open_delimited(
    path: Stamp, encoding: str, options: ReadOptions, expected: Collection[str]
) -> DelimitedFile:
    """Work out how a text file is written."""
    with open_text(path, encoding, options) as text:
        layout = _detect_layout(path, text, options.delimiter, expected)
        file = DelimitedFile(path, options, encoding, layout)
        # An open quote in the header would turn rows into a column's name, so refuse it now.
        text.seek(0)
        file.skip_header(text)
    return file


def _detect_layout(
    path: Stamp, text: TextIO, delimiter: str | None, expected: Collection[str]
) -> TextLayout:
    """The layout that best explains the first lines of the text."""
    lines = list(islice(iter(partial(_line, text, path), ""), SAMPLE_LINES))
    if lines and (declared := _SEPARATOR_LINE.fullmatch(lines[0])):
        delimiter = delimiter or declared[1]
        lines[0] = "\n"
    if not any(line.strip(PADDING + _DELIMITERS) for line in lines):
        raise InputError(f"{path} is empty: it has no header row. Export it again.")
    layouts = [_try_delimiter(lines, candidate, expected) for candidate in delimiter or _DELIMITERS]
    fit, layout = max(layouts, key=lambda tried: tried[0])
    rest = islice(_split_rows(lines, layout.delimiter, strict=False), layout.header_row, None)
    below: list[str] = []
    with suppress(csv.Error):
        below = next(rest, [])
    check_header(str(path), layout.header, int(fit[0]), layout.header_row, below)
    return layout


def _line(text: TextIO, path: Stamp) -> str:
    if len(line := text.readline(caps.LINE_CHARACTERS)) == caps.LINE_CHARACTERS:
        raise InputError(
            f"{path} has a line longer than the limit of {caps.LINE_CHARACTERS:,} characters. "
            "Shorten or remove its longest cell."
        )
    return line


def _try_delimiter(
    lines: list[str], delimiter: str, expected: Collection[str]
) -> tuple[tuple[float, ...], TextLayout]:
    """The layout under one delimiter, and its fit: first of all, the expected names it finds."""
    rows: dict[int, list[str]] = {}
    # A wrong delimiter can leave a quote open; a fault under the right one is reported on reading.
    with suppress(csv.Error):
        for number, row in enumerate(_split_rows(lines, delimiter, strict=False), start=1):
            if any(row):
                rows[number] = row
    if not rows:
        return (0,), TextLayout(delimiter, (), 0, 0)
    found, header_row = find_header(rows, expected)
    header = rows[header_row]
    below = next((row for number, row in rows.items() if number > header_row), header)
    named = max(index for index, name in enumerate(header, start=1) if name)
    width = len(below) if len(below) >= named else len(header)
    regular = sum(len(row) in (len(header), width) for row in rows.values()) / len(rows)
    return (found, named > 1, regular, named), TextLayout(
        delimiter, tuple(header), header_row, width
    )


def _split_rows(lines: Iterable[str], delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    """Trimmed cells, row by row, taking no more lines than each row needs."""
    # The csv module can skip spaces before an opening quote, but not after a closing one.
    mark = re.escape(delimiter)
    padded = re.compile(rf'((?<!")(?:"")*"|(?:^|{mark}) *"") +(?={mark}|$)')
    tidy = (padded.sub(r"\1", line) if '" ' in line else line for line in lines)
    for row in csv.reader(tidy, delimiter=delimiter, skipinitialspace=True, strict=strict):
        yield [cell.strip(PADDING) for cell in row]


def _is_well_quoted(content: bytes, delimiter: str) -> bool:
    """Arrow doesn't check this: it lets an open quote swallow the rows below."""
    end = rf"\x{ord(delimiter):02x}\n"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^ "{end}][^{end}]*)?)'
    pattern = rf"\A(?:{cell}[{end}])*{cell}\z"
    return bool(pc.match_substring_regex(pa.scalar(content), pattern).as_py())
