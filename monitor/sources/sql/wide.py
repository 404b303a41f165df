"""Exact products of 64-bit numbers, which pass the 38 digits that most engines stop at."""

from collections.abc import Iterator
from functools import reduce
from operator import add
from typing import Any

import sqlalchemy as sa

from monitor.sources.sql.dialect import Dialect, Expression

_BASE = 2**32


class Wide(tuple[Expression, ...]):
    """A whole number as parts, each worth `_BASE` times the one before. Parts add separately."""

    @classmethod
    def of(cls, dialect: Dialect, number: Expression) -> "Wide":
        if dialect.has_unbounded_numbers:
            return cls([dialect.exact(number)])
        whole = sa.cast(number, sa.BigInteger)
        return cls(map(dialect.exact, [whole % _BASE, (whole - whole % _BASE) // _BASE]))

    def times(self, other: "Wide") -> "Wide":
        terms = [(i + j, a * b) for i, a in enumerate(self) for j, b in enumerate(other)]
        places = range(len(self) + len(other) - 1)
        return Wide(reduce(add, (term for at, term in terms if at == place)) for place in places)

    def read(self, values: Iterator[Any]) -> int:
        """From as many of a row's next values as it has parts."""
        return sum(int(next(values) or 0) * _BASE**place for place in range(len(self)))
