"""Regular expressions for the Unicode forms of text, for an engine that can't normalize it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

# What Python takes for white space.
BLANK = "[\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
_IN_NUMBERS = "0123456789 .,'+-e()%$"


@cache
def _forms() -> dict[str, str]:
    """By what they fold to, the characters beyond ASCII that fold to something else."""
    forms: dict[str, str] = defaultdict(str, {"'": "\u2018\u2019"})
    for character in map(chr, range(0x80, 0x30000)):
        plain = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", character).casefold())
        if plain != character:
            forms[plain] += character
    return dict(forms)


def number_forms() -> Iterator[tuple[str, str]]:
    """Each character that a number may have, after a pattern for its other forms."""
    return ((f"[{_forms()[own]}]", own) for own in _IN_NUMBERS)


def ligatures(value: str) -> Iterator[tuple[str, str]]:
    """The same, for the runs of a folded value that one character can stand for."""
    return ((f"[{forms}]", run) for run, forms in _forms().items() if run[1:] and run in value)


def pattern(value: str) -> str:
    """Matches the text that folds to this value, once it has no ligatures."""
    return f"^{BLANK}*{''.join(map(_letter, value))}{BLANK}*$"


def _letter(own: str) -> str:
    if own == " ":
        return f"{BLANK}+"
    whole = f"[{re.escape(own + own.upper() * own.isascii())}{_forms().get(own, '')}]"
    parts = unicodedata.normalize("NFD", own)
    return f"(?:{whole}|{''.join(map(_letter, parts))})" if parts[1:] else whole
