"""ZIP codes and GEOIDs as numbers, so that a lost leading zero makes no difference."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from monitor.core.arrays import Integers

NO_CODE = -1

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
    """The code of each row's place at this level, or NO_CODE."""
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
