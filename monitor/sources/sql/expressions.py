"""SQL for single values, read as docs/reference/values.md defines them."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce

import sqlalchemy as sa

from monitor.core import caps
from monitor.core.cube import SCALE
from monitor.core.values import NO_VALUE, SIGNS, Range
from monitor.sources.numerals import NUMBER, RESPELLINGS, to_plain
from monitor.sources.plan import (
    HALF,
    LARGEST_NUMBER,
    NO_BAND,
    NOT_A_NUMBER,
    PARTS,
    SMALLEST_BIN,
    Field,
    Filter,
)
from monitor.sources.snapshot import HASH_MULTIPLIER, HASH_RANGE, INTEGER_ID, WHOLE_NUMBER
from monitor.sources.sql.dialect import Dialect, Expression, Reading, SqlTable, SqlType, as_text

NUMERIC: tuple[SqlType, ...] = ("integer", "real", "double", "decimal")
TEXTUAL: tuple[SqlType, ...] = ("text", "caseless", "cell")
TEMPORAL: tuple[SqlType, ...] = ("instant", "naive", "date")

_OLDEST = 120  # a birth date further back, such as 1900-01-01, stands for "not known"
_ISO_DATE = r"^[0-9]{4}-?(0[1-9]|1[0-2])-?(0[1-9]|[12][0-9]|3[01])([T ].*)?$"
_PLAIN = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})?$"


@dataclass(frozen=True)
class Column:
    """A column, and the ways to read it."""

    dialect: Dialect
    value: Expression
    kind: SqlType
    decimal: str = "."  # the mark in numbers that are text
    parsed: Mapping[Reading, Expression] = dataclasses.field(default_factory=dict)  # by a reader

    @property
    def text(self) -> Expression:
        """It compares by its bytes, and so as in a file, whatever the column's collation."""
        own = self.dialect.shortest(self.value) if self.kind == "decimal" else self.value
        return self.dialect.bytewise(self.dialect.spelled(own, self.kind))

    @property
    def trimmed(self) -> Expression:
        return self.text if self.kind == "cell" else self.dialect.trimmed(self.text)

    def read(self, field: Field, *crossed_with: "Column") -> Expression:
        """The value to group by. It keeps its type, as casting a million rows to text is slow."""
        if field.hashed or field.identifies:
            key = self.key(field.no_value)
            return Column(self.dialect, key, self.kind).hash() if field.hashed else key
        if field.digits or field.scaled:
            return self._as_number(lambda number: self._rounded(field, number))
        if field.counts:
            return self._as_number(_count)
        if field.born:
            return sa.case((~self.among(field.no_value), sa.func.coalesce(self.day(), 0)))
        if field.bands:
            return self._band(field)
        if crossed_with:
            parts: list[Expression] = [sa.func.coalesce(c.text, "") for c in (self, *crossed_with)]
            return reduce(lambda text, part: text.concat(PARTS).concat(part), parts)
        if self.kind == "decimal":
            return self.dialect.shortest(self.value)
        if self.kind == "text" and not self.dialect.has_loose_collations:
            return self.value  # with COLLATE, the count takes half as long again
        plain = self.kind in ("real", "double") and self.dialect.has_plain_floats
        return self.value if plain or self.kind in ("integer", "uuid") else self.text

    def feature(self) -> Expression:
        """Numbers in their plain form, and other text as it is. A ZIP keeps its zero."""
        odd = self._as_number(as_text, self.text)
        return sa.case((self.dialect.matches(self.text, "^[0-9]*$"), self.text), else_=odd)

    def number(self) -> Expression:
        return self._as_number(lambda number: number)

    def day(self) -> Expression:
        """A date as the number YYYYMMDD."""
        if "date" in self.parsed or self.kind in TEMPORAL:
            date = self.parsed.get("date", self.value)
            year, month, day = (sa.extract(part, date) for part in ("year", "month", "day"))
            believable = year.between(1, 9999)
            return sa.case((believable, sa.cast(year * 10_000 + month * 100 + day, sa.Integer)))
        text = self.trimmed
        digits = sa.func.substr(sa.func.replace(text, "-", ""), 1, 8)
        return sa.case((self.dialect.matches(text, _ISO_DATE), sa.cast(digits, sa.Integer)))

    def key(self, no_value: Set[str]) -> Expression:
        """What a person's key, or a join's key of no common type, is compared by."""
        if self.kind in ("integer", "uuid"):
            return self.value
        text = self.trimmed
        text = self.dialect.folded(text) if self.kind == "caseless" else text
        return sa.case(
            (text.like("%.%0"), self.dialect.replaced(text, WHOLE_NUMBER, r"\1")),
            (sa.func.lower(text).not_in(sorted(no_value)), text),
        )

    def among(self, values: Set[str]) -> Expression:
        """Whether it folds to one of these. It is never NULL, which folds to a blank."""
        if self.kind in TEMPORAL and values <= NO_VALUE:
            found: Expression = sa.false()
        elif self.kind == "integer":
            found = self.value.in_(integers(values))
        else:
            found = self.dialect.folds_to(self.text, values)
        given = self.value.is_not(None)
        return sa.or_(~given, found) if "" in values else sa.and_(given, found)

    def passes(self, own: Filter) -> Expression:
        if own.field.bands:
            matches: Expression = sa.func.coalesce(self._band(own.field), NO_BAND) == 0
        else:
            matches = self.among(own.values)
        return matches if own.keeps else ~matches

    def hash(self) -> Expression:
        def of_integer(number: Expression) -> Expression:
            remainder = sa.cast(number, sa.BigInteger) % HASH_RANGE + HASH_RANGE
            return remainder * HASH_MULTIPLIER % HASH_RANGE

        if self.kind == "integer":
            return of_integer(self.value)
        own = self.dialect.spelled(self.value, self.kind)
        text = self.dialect.bytewise(self.key(frozenset()) if self.kind == "cell" else own)
        of_text = self.dialect.md5_bits(text) % HASH_RANGE
        if self.kind == "uuid":
            return of_text
        return sa.case((self.dialect.matches(text, INTEGER_ID), of_integer(text)), else_=of_text)

    def _as_number(
        self, use: Callable[[Expression], Expression], otherwise: Expression | None = None
    ) -> Expression:
        """What `use` makes of it, if it is a finite number."""
        if (number := self.parsed.get("number")) is not None:
            return sa.case((number.is_not(None), use(number)), else_=otherwise)
        if self.kind in NUMERIC:
            if self.kind == "integer" or not self.dialect.has_non_finite_numbers:
                return use(self.value)
            # NaN ranks above every number, so it would pass ">= 0.5".
            return sa.case((self.dialect.is_finite(self.value), use(self.value)), else_=otherwise)
        dialect = self.dialect
        respelled = dialect.trimmed(dialect.normalized(self.text))
        for regex, new in RESPELLINGS:
            respelled = dialect.replaced(respelled, regex, new)
        plain = respelled
        for old, new in to_plain(self.decimal):
            plain = sa.func.replace(plain, old, new)
        quick = [(self.dialect.matches(self.text, _PLAIN), self.text)] * (self.decimal == ".")
        spellings = [*quick, (dialect.matches(respelled, f"^(?:{NUMBER[self.decimal]})$"), plain)]
        return sa.case(
            *((fits, use(dialect.number(own))) for fits, own in spellings), else_=otherwise
        )

    def _band(self, field: Field) -> Expression:
        missing = self.among(field.no_value)
        otherwise = sa.case((~missing, NOT_A_NUMBER))
        # Widened to a double, the real 0.7 is just under 0.7.
        bound = self.dialect.as_real if self.kind == "real" else sa.literal
        band = self._as_number(lambda number: _index(number, field, bound), otherwise)
        return sa.case((~missing, band)) if field.lists_numbers else band

    def _rounded(self, field: Field, number: Expression) -> Expression:
        """NULL for anything that is too large to sum."""
        double = sa.cast(as_text(number) if self.kind == "real" else number, sa.Double)
        if self.kind not in NUMERIC and self.dialect.has_unbounded_numbers:
            # Its exponent may be too small for a double.
            double = sa.cast(sa.func.round(number, 30), sa.Double)
        if field.digits:
            size: Expression = sa.func.greatest(sa.func.abs(double), SMALLEST_BIN)
            if field.near_one:
                distance = sa.func.greatest(1 - double, 2 * SMALLEST_BIN)
                size = sa.case(((double > 0.9) & (double < 1), 10 * distance), else_=size)
            magnitude = sa.func.floor(sa.func.log10(size))
            step = sa.func.power(10.0, magnitude + 1 - field.digits, type_=sa.Double)
            rounded: Expression = sa.func.floor(double / step + HALF) * step
        else:
            rounded = self.dialect.nearest(double * SCALE)
        return sa.case((sa.func.abs(number) < int(LARGEST_NUMBER), rounded))


@dataclass(frozen=True)
class Columns:
    """How one source's columns are read."""

    dialect: Dialect
    decimal: str

    def of(self, table: SqlTable, rows: sa.FromClause, name: str) -> Column:
        ways: tuple[Reading, ...] = ("number", "date")
        parsed = {way: rows.c[own] for way in ways if (own := table.read_as(name, way)) != name}
        return Column(self.dialect, rows.c[name], table.kinds[name], self.decimal, parsed)


def integers(texts: Iterable[str]) -> list[int]:
    """Those that spell a 64-bit integer."""
    whole = (int(own) for own in texts if re.fullmatch("0|-?[1-9][0-9]{0,18}", own))
    return sorted(own for own in whole if abs(own) < 2**63)


def age_band(field: Field, born: Expression, today: Expression) -> Expression:
    """From two days as `Column.day` gives them. Who was born on 29 February ages on 1 March."""
    apart = today - born
    years = (apart - apart % 10_000) / 10_000
    believable = apart.between(0, (_OLDEST + 1) * 10_000 - 1)
    return sa.case((believable, _index(years, field, sa.literal)), (born >= 0, NOT_A_NUMBER))


def _index(number: Expression, field: Field, bound: Callable[[Decimal], Expression]) -> Expression:
    def within(band: Range) -> Expression:
        return sa.and_(*(SIGNS[sign](number, bound(value)) for sign, value in band.comparisons))

    tests = [(within(own), at) for at, own in enumerate(field.bands)]
    return sa.case((number.is_(None), sa.null()), *tests, else_=NO_BAND)


def _count(number: Expression) -> Expression:
    whole = number.between(0, caps.COUNT_A_ROW) & (number == sa.func.floor(number))
    return sa.case((whole, sa.cast(number, sa.BigInteger)))
