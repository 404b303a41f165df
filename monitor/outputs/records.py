"""Records as JSON and as CSV, alike from a command and over the web."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, TextIO

from monitor.core.results import Record


def as_json(value: Any, *, ensure_ascii: bool = False) -> str:
    return json.dumps(value, default=datetime.isoformat, allow_nan=False, ensure_ascii=ensure_ascii)


def write_csv(file: TextIO, records: Iterable[Record], fields: Sequence[str]) -> None:
    writer = csv.writer(file)
    writer.writerow(fields)
    writer.writerows([_cell(record[name]) for name in fields] for record in records)


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, bool | dict | list):
        return as_json(value)
    # A spreadsheet would run these as formulas.
    risky = isinstance(value, str) and re.match(r"[=+@\t\r-]", value)
    return f"'{value}" if risky and not re.fullmatch(r"-\d+(\.\d+)?", value) else value
