"""The rules for text and numbers, built from regular expressions and standard SQL."""

import re
from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Set
from datetime import datetime, timedelta
from functools import cache
from typing import ClassVar
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from monitor.sources.sql import spellings
from monitor.sources.sql.dialect import Dialect, Expression, SqlType, as_text

WHOLE_PART = r"^[+-]?(0|[1-9][0-9]{0,30})"

_DAY = 86_400
_TIDY = "^[!-~]+( [!-~]+)*$"
# What `values.fold` does to a character, and lower() doesn't.
_REFOLDED = (("[\u2018\u2019]", "'"), ("\u00df", "ss"), ("\u03c2", "\u03c3"))


class Folding(Dialect):
    """An engine that folds values in SQL."""

    blank: ClassVar[str] = spellings.BLANK  # a pattern for white space

    @abstractmethod
    def lowered(self, text: Expression) -> Expression:
        """In lower case, in any script."""

    @abstractmethod
    def numerals(self, lower: Expression) -> list[tuple[Expression, Expression]]:
        """Tests for the ways to spell a number, each with the one spelling."""

    def folded(self, text: Expression) -> Expression:
        """The Unicode rules are slow, so tidy ASCII is spared them."""
        odd = self.lowered(text)
        for regex, new in (*_REFOLDED, (f"{self.blank}+", " ")):
            odd = self.replaced(odd, regex, new)
        plain, odd = self._canonical(sa.func.lower(text)), self._canonical(self.trimmed(odd))
        return sa.case((self.matches(text, _TIDY), plain), else_=odd)

    def _canonical(self, lower: Expression) -> Expression:
        """Truths and numbers in their one spelling."""
        return sa.case(
            (lower == "true", "1"),
            (lower == "false", "0"),
            (~self.matches(lower, "^[0-9+-]"), lower),
            *self.numerals(lower),
            else_=lower,
        )


class Standard(Folding):
    """An engine that has few functions to help."""

    has_plain_floats = has_wide_sums = sorts_nulls_last = False
    supports_nfkc: ClassVar[bool] = False  # in `normalized`, for any text

    def lowered(self, text: Expression) -> Expression:
        return sa.func.lower(self.normalized(text) if self.supports_nfkc else text)

    def normalized(self, text: Expression) -> Expression:
        """As far as a number needs."""
        for forms, plain in spellings.number_forms():
            text = self.replaced(text, forms, plain)
        return text

    def trimmed(self, text: Expression) -> Expression:
        return self.replaced(text, "^[\t-\r ]+|[\t-\r ]+$", "")

    def numerals(self, lower: Expression) -> list[tuple[Expression, Expression]]:
        exact = sa.cast(lower, sa.Numeric(38, 18))
        return [
            (self.matches(lower, r"^[+-]?0(\.0{0,30})?$"), sa.literal("0")),
            (
                self.matches(lower, WHOLE_PART + r"(\.[0-9]*)?$"),
                self.replaced(lower, r"^[+]|\.0*$", ""),
            ),
            (
                self.matches(lower, r"^[+-]?[1-9]?[0-9](\.[0-9]*)?e[+-](0?[0-9]|1[0-8])$"),
                self.shortest(exact),
            ),
        ]

    def folds_to(self, text: Expression, values: Set[str]) -> Expression:
        if self.supports_nfkc:
            return super().folds_to(text, values)
        tests = []
        for value in sorted(values):
            spelled = text
            for forms, run in spellings.ligatures(value):
                spelled = self.replaced(spelled, forms, run)
            tests.append(self.matches(spelled, spellings.pattern(value)))
        odd = sa.and_(self.matches(text, "[^ -~]"), sa.or_(sa.false(), *tests))
        return sa.or_(super().folds_to(text, values), odd)

    def shortest(self, number: Expression) -> Expression:
        return self.replaced(self.replaced(as_text(number), r"(\.[0-9]*?)0*$", r"\1"), r"\.$", "")

    def spelled(self, value: Expression, kind: SqlType) -> Expression:
        """A float is written with no point if it is whole, and with a sign in any exponent."""
        if kind not in ("real", "double"):
            return as_text(value)
        whole = sa.case((sa.func.abs(value) < 2**53, sa.func.floor(value))) == value
        return sa.case(
            (whole, as_text(sa.cast(value, sa.BigInteger))),
            else_=self.replaced(as_text(value), "[eE]([0-9])", r"e+\1"),
        )

    def nearest(self, double: Expression) -> Expression:
        tie = double - sa.func.floor(double) == 0.5
        rounded = sa.case((tie, sa.func.round(double * 0.5) * 2), else_=sa.func.round(double))
        return sa.cast(rounded, sa.BigInteger)


def strict(regex: str) -> str:
    """For Java, ICU and PCRE, where $ allows a last newline, and \\d may be any script's digit."""
    regex = regex.replace(r"[\d", "[0-9").replace(r"\d", "[0-9]")
    return re.sub(r"\$$", r"\\z", regex)


def with_dollars(new: str) -> str:
    """A replacement as Java and ICU write it, with $1 for a group."""
    return re.sub(r"\\(\d)", r"$\1", new.replace("$", r"\$"))


@cache
def clock_changes(zone: ZoneInfo) -> list[tuple[int, int]]:
    """From 1970 to 2100: when each offset from UTC starts, and that offset, both in seconds."""

    def ahead(at: int) -> int:
        return (datetime.fromtimestamp(at, zone).utcoffset() or timedelta()) // timedelta(seconds=1)

    changes = [(0, ahead(0))]
    for end in range(0, 130 * 365 * _DAY, _DAY):
        if (offset := ahead(end)) != changes[-1][1]:
            day = range(end - _DAY, end + 1)
            changes.append(
                (day[bisect_left(day, True, key=lambda at: ahead(at) == offset)], offset)
            )
    return changes
