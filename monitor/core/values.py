"""When two spellings are the same value, and which values a list or a rule selects."""

import hashlib
import json
import operator
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from math import isfinite, nan
from typing import Any

# A leading zero marks a code, such as a ZIP, so "010" is not the number 10.
_PLAIN_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,30})(\.[0-9]{0,30})?(e[+-][0-9]{1,2})?")
# A word processor's apostrophes, and the one character that Postgres can't store.
_TYPOGRAPHY = str.maketrans({"\u2018": "'", "\u2019": "'", "\0": " "})
_TRUTHS = {"true": "1", "false": "0"}

SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
OTHERS = "<others>"  # the member of a group that takes every value which no other group lists
_COMPARISON = re.compile(r"(<=|>=|<|>)\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?)")


@lru_cache(maxsize=8192)
def fold(value: str) -> str:
    """A value's canonical spelling: trimmed and case-folded, with 1, 1.0 and true all as "1"."""
    text = unicodedata.normalize("NFC", " ".join(value.translate(_TYPOGRAPHY).split()).casefold())
    if _PLAIN_NUMBER.fullmatch(text):
        digits = format(Decimal(text), "f")
        digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
        return "0" if digits == "-0" else digits
    return _TRUTHS.get(text, text)


def find_column(name: str, columns: Iterable[str]) -> str | None:
    """The column called `name`, else the only one that differs in case, spaces or underscores."""
    columns = list(columns)
    if name in columns:
        return name
    alike = [column for column in columns if _header(column) == _header(name)]
    return alike[0] if len(alike) == 1 else None


def _header(name: str) -> str:
    return "_".join(unicodedata.normalize("NFC", name.casefold()).replace("_", " ").split())


@dataclass(frozen=True)
class Values:
    """Listed values, folded."""

    members: tuple[str, ...]

    def overlaps(self, other: "Values | Range") -> bool:
        return isinstance(other, Values) and not set(self.members).isdisjoint(other.members)


@dataclass(frozen=True)
class Range:
    """Numbers that pass every comparison: one bound, or a lower and an upper."""

    comparisons: tuple[tuple[str, Decimal], ...]

    def overlaps(self, other: "Values | Range") -> bool:
        return isinstance(other, Range) and _satisfiable(self.comparisons + other.comparisons)

    def __str__(self) -> str:
        return " and ".join(f"{sign} {bound.normalize():f}" for sign, bound in self.comparisons)


def _satisfiable(comparisons: tuple[tuple[str, Decimal], ...]) -> bool:
    return all(
        low < high or (low == high and (above, below) == (">=", "<="))
        for above, low in comparisons
        if above.startswith(">")
        for below, high in comparisons
        if below.startswith("<")
    )


def parse_selector(raw: Any) -> Values | Range:
    """A list is values; text that starts with < or > is a rule; other text is one value."""
    if isinstance(raw, str) and raw.lstrip().startswith(("<", ">", "=", "!=")):
        return _parse_range(raw)
    items = raw if isinstance(raw, list) else [raw]
    if not items or any(isinstance(i, dict | list | None) or not fold(str(i)) for i in items):
        raise ValueError(
            'Give values, as in [approved], or a rule in quotes, as in ">= 0.5". '
            "Blank and null can't be listed: they always count as unknown."
        )
    return Values(tuple(sorted({fold(str(item)) for item in items})))


def _parse_range(text: str) -> Range:
    parts = [_COMPARISON.fullmatch(part.strip()) for part in re.split(r"\band\b|,", text)]
    comparisons = tuple((part[1], Decimal(part[2])) for part in parts if part)
    if len(comparisons) != len(parts):
        raise ValueError(
            'Write a rule as ">= 62" or ">= 25 and < 62", with <, <=, > or >=. '
            "To match a value exactly, put it in a list, as in [1]."
        )
    if not _satisfiable(comparisons):
        raise ValueError("No number passes this rule. Put the smaller bound after the '>'.")
    return Range(tuple(sorted(comparisons, reverse=True)))


def canonical(document: Any) -> str:
    return json.dumps(document, sort_keys=True, separators=(",", ":"), default=str)


def digest(document: Any) -> str:
    return hashlib.sha256(canonical(document).encode()).hexdigest()[:16]


def parse_number(text: str | None) -> float:
    """The finite number that a source's text spells, or NaN. "2024_01" is a code, and no number."""
    try:
        number = float(text) if text and "_" not in text else nan
    except ValueError:
        return nan
    return number if isfinite(number) else nan


def words_of(name: str) -> str:
    """A column's name as plain words: both "appliedAt" and "applied_at" are "applied at"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().strip()
