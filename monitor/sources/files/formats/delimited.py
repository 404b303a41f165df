"""The rows of a delimited text file.

Arrow parses each block that is well formed. The csv module takes the others: it is slower, but it
can tell a harmless irregularity from a fault, and say in which row the fault lies.
"""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from monitor.core.errors import InputError
from monitor.core.wording import quoted
from monitor.sources.files.formats.encoding import open_text
from monitor.sources.files.formats.layout import TOTAL, Layout, detect_layout, split_rows
from monitor.sources.files.formats.options import ReadOptions
from monitor.sources.files.formats.text import PADDING, trimmed

BLOCK_CHARACTERS = 1 << 20
_STARTS_WITH_TOTAL = re.compile(rf'\n"?{TOTAL.pattern}', TOTAL.flags)


@dataclass(frozen=True)
class DelimitedFile:
    """A text file whose encoding and layout are known."""

    path: Path
    options: ReadOptions
    encoding: str
    layout: Layout

    @property
    def header(self) -> tuple[str, ...]:
        return self.layout.header

    @property
    def delimiter(self) -> str:
        return self.layout.delimiter

    def batches(self, positions: Sequence[int]) -> Iterator[pa.Table]:
        """The columns at these positions as trimmed text, and then each row's number."""
        done = self.layout.header_row
        last_line, totals = "", 0
        with open_text(self.path, self.encoding, self.options) as text:
            self.skip_header(text)
            while block := text.read(BLOCK_CHARACTERS) + text.readline():
                parsed = self._parse_regular(block, positions, done)
                batch, done = parsed or self._parse_irregular(block, text, positions, done)
                last_line = self._last_line(block) or last_line
                totals += totals < 2 and len(_STARTS_WITH_TOTAL.findall(f"\n{block}"))
                yield batch
        self._refuse_totals(last_line, alone=totals == 1)

    def skip_header(self, text: TextIO) -> None:
        """Read from the top of the text to its first row of data."""
        titles = split_rows(text, self.delimiter, strict=False)
        try:
            list(islice(titles, self.layout.header_row - 1))
            next(split_rows(text, self.delimiter, strict=True), None)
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
        batch = _batch([cells[position] for position in positions], numbers)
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
            for row in split_rows(chain(lines, rest), self.delimiter, strict=True):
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
        return _batch(columns, np.array(list(kept), dtype=np.int64)), done

    def _misquoted(self, number: int) -> InputError:
        return InputError(
            f"{self.path}, row {number}: a quoted cell is not closed, has text after its closing "
            f"quote, or runs past {csv.field_size_limit():,} characters. Close the quote, and "
            'write a quote inside a cell as two ("").'
        )

    def _refuse_ragged(self, row: list[str], number: int) -> None:
        if any(row[len(self.header) :]) or len(row) < len(self.header) == self.layout.width:
            usual = f"the header has {len(self.header)}"
        elif len(row) != self.layout.width:
            usual = f"the table's rows have {self.layout.width}"
        else:
            return
        raise InputError(
            f"{self.path}, row {number} has {len(row)} {'cell' if len(row) == 1 else 'cells'}, but "
            f"{usual}. Mend or remove the row, and put quotes around any cell that holds "
            f"{quoted(self.delimiter)}. If that is not the separator, set "
            f"{self.options.place}delimiter."
        )

    def _last_line(self, block: str) -> str:
        end = len(block.rstrip(PADDING + self.delimiter))
        return block[block.rfind("\n", 0, end) + 1 :].partition("\n")[0] if end else ""

    def _refuse_totals(self, last_line: str, *, alone: bool) -> None:
        """`alone`: no other row starts with the word, as some would if it were a category."""
        cells = [cell.strip(PADDING + '"') for cell in last_line.split(self.delimiter)]
        sums = alone and len(cells) > 1 and not any(c.isalpha() for c in "".join(cells[1:]))
        if TOTAL.fullmatch(cells[0]) and (sums or not all(cells[: len(self.header)])):
            raise InputError(f"{self.path} ends with a row of totals. Remove that row.")


def open_delimited(
    path: Path, encoding: str, options: ReadOptions, expected: Collection[str]
) -> DelimitedFile:
    """Work out how a text file is written."""
    with open_text(path, encoding, options) as text:
        layout = detect_layout(path, text, options.delimiter, expected)
        file = DelimitedFile(path, options, encoding, layout)
        # An open quote in the header would turn rows into a column's name, so refuse it now.
        text.seek(0)
        file.skip_header(text)
    return file


def _is_well_quoted(content: bytes, delimiter: str) -> bool:
    """Arrow doesn't check this: it lets an open quote swallow the rows below."""
    end = rf"\x{ord(delimiter):02x}\n"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^ "{end}][^{end}]*)?)'
    pattern = rf"\A(?:{cell}[{end}])*{cell}\z"
    return bool(pc.match_substring_regex(pa.scalar(content), pattern).as_py())


def _batch(columns: list[pa.Array], numbers: np.ndarray) -> pa.Table:
    return pa.table([*columns, numbers], names=[str(index) for index in range(len(columns) + 1)])
