"""A table's name and a query's text, as people write them."""

import re
from collections.abc import Sequence

import sqlalchemy as sa

from monitor.core.errors import InputError

# Quotes and comments, to keep; or a semicolon with nothing but comments after it.
_LAST_SEMICOLON = re.compile(
    r"""('[^']*'|"[^"]*"|(\$\w*\$).*?\2|--[^\n]*|/\*.*?\*/)|;(?=(?:[\s;]|--[^\n]*|/\*.*?\*/)*+\Z)""",
    re.DOTALL,
)


def name_parts(table: str) -> list[str]:
    """Those of `catalog.schema.table`, any of which may be in double quotes or backticks."""
    parts = re.findall(r'(["`])((?:(?!\1).|\1\1)+)\1(?=\.|$)|([^.]+)', table, re.DOTALL)
    return [bare or own.replace(quote * 2, quote) for quote, own, bare in parts] or [table]


def unterminated(query: str) -> str:
    return _LAST_SEMICOLON.sub(r"\1", query)


def as_subquery(query: str) -> sa.TextClause:
    # Colons would be taken for parameters; the newline ends any comment on the last line.
    return sa.text(query.strip().replace(":", r"\:") + "\n")


def unique_columns(columns: Sequence[tuple[str, str]], place: str) -> dict[str, str]:
    if len(types := dict(columns)) < len(columns):
        raise InputError(f"{place}: the query returns two columns with one name. Rename one.")
    return types
