"""How names, numbers and times are written for people."""

import difflib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from monitor.core.dates import is_whole_days, name_span

Level = Literal["alert", "concern", "context", "clear", "unknown"]  # in the findings' order


def quoted(text: object) -> str:
    """Text in double quotes, on one line."""
    return json.dumps(str(text), ensure_ascii=False)


def listed(items: Iterable[object], *, most: int = 12, last: str = "and") -> str:
    """Quoted items as a phrase: `"a", "b" and "c"`."""
    return series(map(quoted, items), most, last) or "nothing"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, followed by a space; empty if none is near."""
    by_case = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.casefold(), by_case, n=1, cutoff=0.7)
    return f"Did you mean {quoted(by_case[nearest[0]])}? " if nearest else ""


def count(value: float) -> str:
    return f"{value:,.0f}"


def counted(value: float, noun: str) -> str:
    return f"{count(value)} {noun}{'' if value == 1 else 's'}"


def percent(share: float) -> str:
    """Never 0% or 100% unless it is."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def number(value: float, *limits: float) -> str:
    """Three decimals, or as many more as show on which side of a limit it lies."""
    digits = 3
    while digits < 9 and any(value != limit == round(value, digits) for limit in limits):
        digits += 1
    return f"{round(value, digits) + 0.0:,.{digits}f}"


def quantity(value: float) -> str:
    """A score or a price, whose scale isn't known."""
    return f"{value:,.0f}" if abs(value) >= 10**5 else f"{value + 0.0:,.6g}"


def p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {number(value, 0.05)}"


def chance(p: float) -> str:
    return f"That gap {'is unlikely to be' if p < 0.05 else 'could be'} chance ({p_value(p)})."


def period(start: datetime, end: datetime) -> str:
    """Where either end is not at midnight, both give their time."""
    if is_whole_days(start, end):
        return name_span(start, end)
    return f"{start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M}"


def series(items: Iterable[str], most: int = 6, last: str = "and") -> str:
    words = list(items)
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def scope_words(facet: str | None, group: str | None, metric: str | None) -> str:
    """The alerts that a mute covers."""
    who = " = ".join(filter(None, (facet, group)))
    return f"{metric or 'all'} alerts" + f" for {who}" * bool(who)


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."


def signed(value: float) -> str:
    return f"{round(value, 3) + 0.0:+,.3f}"


@dataclass(frozen=True)
class Finding:
    level: Level
    headline: str
    detail: str = ""
    about: frozenset[tuple[str, str]] = frozenset()  # the group whose gap it is, by plain facet
