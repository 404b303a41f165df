"""Surnames, ZIP codes and GEOIDs as people write them, matched to the keys of the Census tables."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from monitor.core.arrays import Integers

UNLISTED = -1
NO_NAME = -2
NO_CODE = -1

# Letters with no decomposition, and the accents typed as apostrophes, which decompose to a space.
_RESPELLED = str.maketrans(
    {"Æ": "AE", "Œ": "OE", "Þ": "TH", "ẞ": "SS", "Ø": "O", "Đ": "D", "Ð": "D", "Ł": "L", "Ħ": "H"}
    | dict.fromkeys("\u00b4\u1fbd\u1fbf\u1ffd\u1ffe", "")
)
_JOINS = re.compile(r"[-\u2010-\u2015\u2212/&,;(]")
_SPACES = re.compile(r"[\s._]+")
_NOT_A_LETTER = re.compile("[^A-Z]+")
_SUFFIX = re.compile(
    r"(?:[\s,.(-]+(?:[JS]\.?N?R|JUNIOR|SENIOR|II|III|IV|V|2ND|3RD|[4-9]TH"
    r"|M\.?D|PH\.? ?D|D\.?D\.?S|ESQ|CPA)[.)]*)\Z"
)
_JOINED_SUFFIX = re.compile(r"(?<=...)(?:JR|SR|III)\Z")
_PLACEHOLDER = re.compile(r"#?N/A|UNKNOWN|NONE|REFUSED|REDACTED|NOT (?:PROVIDED|AVAILABLE)|X{3,}")
_LONGEST = 200
_LISTED_LETTERS = 15  # the 2010 list cuts longer names short, as in SCHWARTZENBERGE
# Many of these are surnames too, of quite other people: VAN DER MEER is no kin of the name Van.
_HYPHENATED_PARTICLES = frozenset({"ABD", "ABU", "AL", "BEN", "BIN", "EL", "SAINT", "ST"})
_PARTICLES = _HYPHENATED_PARTICLES | frozenset(
    re.findall(
        r"\w+",
        "D DA DAS DE DEL DELA DELLA DEN DER DES DI DO DOS DU LA LAS LE LO LOS MAC MC O SAN SANTA "
        "TEN TER VAN VANDEN VANDER VON",
    )
)

_GEOID = r"(?:1[045]0\w{4}US)?"
# The first form that fits is taken. A finer GEOID begins with the coarser, and a block's has 15.
_FORMS = {
    "block_group": (_GEOID + r"(?P<code>\d{12}|[1-9]\d{10})(?:\d{3})?",),
    "tract": (
        _GEOID + r"(?P<code>\d{11})(?:\d|\d{4})?",
        _GEOID + r"(?P<code>[1-9]\d{9})(?:\d{4})?",
    ),
    "zip": (
        r"(?:860\w{4}US|ZCTA5? ?)?(?P<code>\d{3,5})(?:\s*[-+\x{2010}-\x{2015}\s]\s*\d{0,4})?",
        r"(?P<code>\d{3,5})\d{4}",
    ),
}


def place_codes(level: str, written: pa.Array) -> Integers:
    """Each row's place at this level, or NO_CODE. As a number, it needs no leading zero."""
    encoded = written.dictionary_encode()
    codes = np.full(len(encoded.dictionary) + 1, NO_CODE)
    for form in reversed(_FORMS[level]):
        # Spreadsheets guard a leading zero with an apostrophe or as ="02134".
        found = extract_codes(encoded.dictionary, rf"""[\s'="]*{form}(?:\.0*)?[\s"]*""")
        codes[:-1] = np.where(found == NO_CODE, codes[:-1], found)
    return codes[np.asarray(encoded.indices.fill_null(-1), dtype=np.intp)]


def extract_codes(text: pa.Array, pattern: str) -> Integers:
    """The number that the pattern's one group captures in each whole cell, or NO_CODE."""
    digits = pc.struct_field(pc.extract_regex(text, f"(?i)^(?:{pattern})$"), 0)
    return np.asarray(digits.cast(pa.int64()).fill_null(NO_CODE), dtype=np.int64)


def enclosing_tracts(block_groups: Integers) -> Integers:
    return np.where(block_groups == NO_CODE, NO_CODE, block_groups // 10)


def find_names(listed: Mapping[str, int], written: pa.Array) -> Integers:
    """Each name's position in the list, or UNLISTED, or NO_NAME."""
    encoded = written.dictionary_encode()
    distinct = encoded.dictionary
    found = _positions(listed, pc.ascii_upper(distinct).to_numpy(zero_copy_only=False))
    missed = np.flatnonzero(found == UNLISTED)
    options = [list(_spellings(name)) for name in distinct.take(missed).to_pylist()]
    tried = _positions(listed, [one for each in options for one in each])
    owners = np.repeat(missed, [len(each) for each in options])
    found[np.setdiff1d(missed, owners)] = NO_NAME
    matched, first = np.unique(owners[tried >= 0], return_index=True)
    found[matched] = tried[tried >= 0][first]
    return np.append(found, NO_NAME)[np.asarray(encoded.indices.fill_null(-1), dtype=np.intp)]


def letters(name: str) -> str:
    """A name as the Census list spells it."""
    return _NOT_A_LETTER.sub("", _capitals(name))


def _positions(listed: Mapping[str, int], names: Iterable[str]) -> Integers:
    return np.fromiter(map(listed.get, names, repeat(UNLISTED)), np.int64)


def _capitals(name: str) -> str:
    if name.isascii():
        return name.upper()
    return unicodedata.normalize("NFKD", name.upper().translate(_RESPELLED)).upper()


def _spellings(written: str) -> Iterator[str]:
    """What to look up, the best first. Nothing, if the text is not a name."""
    name = _capitals(written[:_LONGEST]).strip(" \t\r\n,")
    if _PLACEHOLDER.fullmatch(name) or not any(map(str.isalpha, name)):
        return
    while (shorter := _SUFFIX.sub("", name)) not in (name, ""):
        name = shorter
    whole = _NOT_A_LETTER.sub("", name)
    yield whole
    if len(whole) > _LISTED_LETTERS:
        yield whole[:_LISTED_LETTERS]
    if whole != name:
        yield from _parts(name)
    yield _JOINED_SUFFIX.sub("", whole)


def _parts(name: str) -> Iterator[str]:
    """The names in a compound, from the left as the CFPB takes them, and then without particles."""
    stems: list[str] = []
    prefix = ""
    for part in _JOINS.split(name):
        words = [word for raw in _SPACES.split(part) if (word := _NOT_A_LETTER.sub("", raw))]
        if len(words) > 1:
            yield prefix + "".join(words)
        for count, word in enumerate(words, start=1):
            if word in (_PARTICLES if count < len(words) else _HYPHENATED_PARTICLES):
                prefix += word
            elif len(word) > 1:
                yield prefix + word
                stems.append(word)
                prefix = ""
    yield from stems
