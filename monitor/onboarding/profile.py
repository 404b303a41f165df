"""A quick look at a relation's columns."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import Literal

import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from monitor.config.source import Relation
from monitor.core.errors import InputError
from monitor.core.values import MAY_BE_A_GROUP, NO_VALUE, fold, words_of
from monitor.sources.files import frames
from monitor.sources.files.formats import Chunk, ReadOptions, Table, open_table
from monitor.sources.files.formats.table import CHUNK_ROWS
from monitor.sources.people import is_key_name, rows_each
from monitor.sources.sql.dialect import Dialect, Expression, SqlTable, SqlType, as_text
from monitor.sources.sql.dialects import dialect_for
from monitor.sources.sql.expressions import NUMERIC, Column
from monitor.sources.sql.views import with_columns

_ROWS = 20_000
_KEYS = 1_000_000  # far more, as a person's rows may lie far apart
_KEYS_SENT = 5_000  # from one place to another, to see whether they meet
_FEW, _MOST_MODELS = 20, 200
_PAYLOADS, _MOST_FIELDS = 200, 60
_UNITS = {10: "s", 13: "ms", 16: "us", 19: "ns"}  # by the digits of a time from 2001 to 2033
_NOTHING = NO_VALUE - MAY_BE_A_GROUP
_TIMEOUT = timedelta(minutes=1)
_NUMBER_LIKE = re.compile(r"[-+\d.,eE ]+")
_DATE_LIKE = re.compile(r"\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}|[A-Za-z]{3,9}\.? \d{1,2},? \d{4}")

ColumnType = Literal["instant", "naive", "number", "text"]
_KINDS: dict[SqlType, ColumnType] = {"instant": "instant", "date": "instant", "naive": "naive"}
_KINDS |= dict.fromkeys(NUMERIC, "number")


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    kind: ColumnType
    values: Sequence[str] = ()  # commonest first; empty when there are many
    blank: bool = False  # no row has a value yet
    repeats: float = 1  # rows for each value, if the name is that of a key
    time_unit: str | None = None  # if its numbers could be times since 1970


@dataclass(frozen=True)
class Profile:
    location: str  # a table's name or a file's path
    columns: Sequence[ColumnProfile]
    file: Table | None = None
    url: str | None = None  # of a table, and a secret


def is_model_name(column: str) -> bool:
    return bool(re.search(r"\bmodel( name| id| key)?$", words_of(column)))


def _most(name: str) -> int:
    return _MOST_MODELS if is_model_name(name) else _FEW


def _column(name: str, kind: ColumnType, commonest_first: Sequence[str]) -> ColumnProfile:
    spellings = {fold(value): value.strip() for value in reversed(commonest_first)}
    values = [
        spellings[key] for key in dict.fromkeys(map(fold, commonest_first)) if key not in _NOTHING
    ]
    wholes = [re.fullmatch(r"(1\d+)(\.\d+)?", value) for value in values]
    digits = median_low([len(own[1]) if own else 0 for own in wholes] or [0])
    few = values if len(commonest_first) <= _most(name) else ()
    return ColumnProfile(name, kind, few, blank=not values, time_unit=_UNITS.get(digits))


def _fields(column: str, payloads: Iterable[str]) -> list[str]:
    """The dotted names that most of a column's JSON objects have. Rarer keys may be data."""

    def inside(name: str, value: object) -> Iterator[str]:
        if not isinstance(value, dict):
            yield from [name] * (not isinstance(value, list))
            return
        for key, own in value.items():
            yield from inside(f"{name}.{key}", own) if "." not in key else ()

    found, objects = Counter[str](), 0
    for text in (own for own in payloads if own.lstrip().startswith("{")):
        with suppress(ValueError, RecursionError):
            found.update(inside(column, json.loads(text)))
            objects += 1
    return [name for name, n in found.most_common(_MOST_FIELDS) if 2 * n >= objects]


@contextmanager
def _opened(url: str, table: str) -> Iterator[tuple[Dialect, sa.Connection, SqlTable]]:
    dialect = dialect_for(url)
    with dialect.connect(url, "--url", _TIMEOUT) as connection:
        yield (
            dialect,
            connection,
            dialect.describe(connection, Relation(table=table), "The command"),
        )


def profile_table(url: str, table: str) -> Profile:
    with _opened(url, table) as (dialect, connection, described):
        # If none may be read, the engine says why.
        readable = [n for n in described.kinds if n not in described.withheld] or described.kinds
        names = []
        for name in readable:
            whole: Expression = described.rows().c[name]
            if described.types.get(name, "").startswith("STRUCT("):
                whole = dialect.inside(whole, "other", ())
            own = sa.select(as_text(whole)).limit(_PAYLOADS)
            payloads = connection.scalars(own) if described.kinds[name] in ("text", "other") else ()
            names += _fields(name, filter(None, payloads)) or [name]
        view = with_columns(dialect, described, names)
        return Profile(table, [_in_table(dialect, connection, view, n) for n in names], url=url)


def _in_table(
    dialect: Dialect, connection: sa.Connection, table: SqlTable, name: str
) -> ColumnProfile:
    text = Column(dialect, table.rows().c[name], table.kinds[name]).text
    (value,) = sa.select(text.label("value")).limit(_ROWS).subquery().c
    query = sa.select(value).where(value.is_not(None)).group_by(value)
    values = connection.scalars(query.order_by(sa.func.count().desc()).limit(_most(name) + 1)).all()
    is_inside = name not in table.types and values and all(map(_NUMBER_LIKE.fullmatch, values))
    column = _column(name, "number" if is_inside else _KINDS.get(table.kinds[name], "text"), values)
    if is_key_name(name):
        column = replace(column, repeats=_repeats_in_table(connection, table, name))
    return column


def profile_file(path: Path, written_as: str) -> Profile:
    table = open_table(path, ReadOptions(place="source."))
    stored = getattr(table.stored(0), "schema", None)
    names = table.columns
    if stored and any(pa.types.is_struct(own) for own in stored.types):
        flat = stored.empty_table()
        while any(map(pa.types.is_struct, flat.schema.types)):
            flat = flat.flatten()
        names = tuple(dict.fromkeys([*flat.column_names, *names]))
    try:
        chunk = next(table.chunks(names), None)
    except InputError:
        # A column that is named twice, or is a list, is no use to a draft.
        names = tuple(name for name in names if _is_readable(table, name)) or names
        chunk = next(table.chunks(names), None)
    if chunk is None:
        raise InputError(f"{table.name} has no rows to draft from. Name a file with some.")
    inside = [_fields(name, chunk.text(name).dropna().head(_PAYLOADS)) or [name] for name in names]
    if names != (names := tuple(name for own in inside for name in own)):
        chunk = next(table.chunks(names))
    texts = [{n: own.text(n).head(_ROWS) for n in names} for own in _others(table, names)]
    commonest = {
        n: pd.concat([chunk.text(n), *(own[n] for own in texts)]).value_counts() for n in names
    }
    columns = [_column(n, _kind(chunk, n), list(commonest[n].index[: _most(n) + 1])) for n in names]
    for at, name in enumerate(names):
        if is_key_name(name):
            n = _keys(table, name).value_counts()
            columns[at] = replace(
                columns[at], repeats=rows_each(n.sum(), len(n), max(n, default=0))
            )
    return Profile(written_as, columns, table)


def _others(table: Table, names: Sequence[str]) -> Iterator[Chunk]:
    """The start of the last file, and of one in each model's folder. Any may lack a column."""
    by_model = {
        tuple(own for own in Path(str(file)).parts if is_model_name(own.partition("=")[0])): at
        for at, file in enumerate(table.files)
    }
    for position in islice(filter(None, by_model.values()), _MOST_MODELS):
        with suppress(InputError):
            yield from islice(table.chunks(names, position), 1)


def _is_readable(table: Table, name: str) -> bool:
    try:
        next(table.chunks([name]), None)
    except InputError:
        return False
    return True


def keys_meet(log: Profile, side: Profile, own: str, other: str) -> bool:
    """Whether two columns share a value. In one database, the keys stay there."""
    if log.url and log.url == side.url:
        with _opened(log.url, log.location) as (dialect, connection, table):
            theirs = dialect.describe(connection, Relation(table=side.location), "The command")
            one, two = _sql_keys(dialect, table, own), _sql_keys(dialect, theirs, other)
            return connection.scalar(sa.select(1).where(one == two).limit(1)) is not None
    if log.file:
        mine = list(_keys(log.file, own).str.lower().unique())
    else:
        with _opened(log.url or "", log.location) as (dialect, connection, table):
            some = sa.select(_sql_keys(dialect, table, own)).limit(_KEYS_SENT)
            mine = list(filter(None, connection.scalars(some)))
    if side.file:
        return bool(_keys(side.file, other).str.lower().isin(mine).any())
    with _opened(side.url or "", side.location) as (dialect, connection, table):
        shared = _sql_keys(dialect, table, other).in_(mine[:_KEYS_SENT])
        return connection.scalar(sa.select(1).where(shared).limit(1)) is not None


def _sql_keys(dialect: Dialect, table: SqlTable, name: str) -> sa.ColumnElement[str]:
    view = with_columns(dialect, table, [name])
    column = Column(dialect, view.rows().c[name], view.kinds[name])
    key = sa.func.lower(dialect.bytewise(as_text(column.key(NO_VALUE))))
    return sa.select(key.label("key")).limit(_KEYS).subquery().c[0]


def _keys(table: Table, name: str) -> "pd.Series[str]":
    chunks = islice(table.chunks([name]), _KEYS // CHUNK_ROWS)
    return pd.concat(frames.key(chunk, name, NO_VALUE) for chunk in chunks).dropna()


def _repeats_in_table(connection: sa.Connection, table: SqlTable, name: str) -> float:
    (key,) = sa.select(as_text(table.rows().c[name]).label("key")).limit(_KEYS).subquery().c
    (n,) = sa.select(sa.func.count().label("n")).where(key != "").group_by(key).subquery().c
    found = connection.execute(sa.select(sa.func.sum(n), sa.func.count(), sa.func.max(n))).one()
    return rows_each(*(int(own or 0) for own in found))


def _kind(chunk: Chunk, name: str) -> ColumnType:
    text = chunk.text(name).dropna().head(100)
    if len(text) and all(_DATE_LIKE.match(value) for value in text):
        try:
            chunk.times(name)
        except InputError:
            return "naive"  # `check` says what is missing, once there is a file to put it in
        return "instant"
    return "number" if len(text) and all(map(_NUMBER_LIKE.fullmatch, text)) else "text"
