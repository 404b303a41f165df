"""How the two sides of a join's key are compared."""

from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from monitor.sources.sql.dialect import Dialect, Expression, SqlTable, as_text
from monitor.sources.sql.expressions import NUMERIC, TEXTUAL, Column

_EXACT_UP_TO = {"real": 2**24, "double": 2**53}  # past these, a float stands for several ids


@dataclass(frozen=True)
class KeyPair:
    """By the database's own equality where it has one, which lets indexes serve; else as text."""

    own: str  # the log's column
    other: str
    native: bool
    collation: str | None = None
    caseless: bool = False  # if it is compared as text
    ways: tuple[Literal["own", "bytes"], ...] = ("own",)  # of a native key, all of which must hold

    @classmethod
    def of(
        cls,
        dialect: Dialect,
        connection: sa.Connection,
        log: SqlTable,
        side: SqlTable,
        columns: tuple[str, str],
    ) -> "KeyPair":
        own, other = columns
        kinds = {log.kinds[own], side.kinds[other]}
        same = len(kinds) == 1 and not log.copied
        same = same and (kinds != {"other"} or log.types[own] == side.types[other])
        if same and kinds == {"text"} and dialect.has_loose_equality:
            # The engine's own equality is there only for the index, which needs a short type with
            # one collation.
            indexed = log.types.get(own) == side.types.get(other, "") != "text"
            return cls(own, other, True, ways=("own", "bytes") if indexed else ("bytes",))
        collation = None
        if kinds == {"text"}:
            collation = dialect.shared_collation(
                connection, log.rows().c[own], side.rows().c[other]
            )
        return cls(own, other, same or kinds.issubset(NUMERIC), collation, "caseless" in kinds)

    @property
    def keeps_uniqueness(self) -> bool:
        """Whether keys that an index holds apart stay apart in the join."""
        return self.native and not self.collation and "own" in self.ways

    def expressions(self, column: Column) -> list[Expression]:
        dialect = column.dialect
        if not self.native:
            text = as_text(column.key(frozenset()))
            return [dialect.joinable(dialect.folded(text) if self.caseless else text)]
        own = column.value.collate(self.collation) if self.collation else column.value
        return [own if way == "own" else dialect.joinable(column.text) for way in self.ways]

    @staticmethod
    def is_given(column: Column, no_value: frozenset[str]) -> Expression:
        """A key that says "no value" is nobody's."""
        if column.kind in _EXACT_UP_TO:
            return sa.func.abs(column.value) < _EXACT_UP_TO[column.kind]
        if column.kind in TEXTUAL:
            return sa.func.lower(column.trimmed).not_in(sorted(no_value))
        return sa.true()
