"""Cells as text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Besides spaces: the NULs of fixed-width exports, and the byte-order marks of joined files.
PADDING = " \t\r\n\v\f\0\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"


def trimmed(cells: pa.Array) -> pa.Array:
    """Text without its padding, and null where that leaves nothing."""
    cells = pc.utf8_trim(cells, PADDING)
    blank = pc.equal(pc.binary_length(cells), 0)
    return pc.if_else(blank, None, cells) if pc.any(blank).as_py() else cells


def as_text(cells: pa.Array) -> pa.Array:
    """Cells of any plain type as text. A float takes its shortest form, and NaN is null."""
    if not pa.types.is_floating(cells.type):
        return cells.cast(pa.large_string())
    values = cells.to_numpy(zero_copy_only=False)
    if pa.types.is_float16(cells.type):
        values = values.astype(str).astype(np.float64)
    text = pa.array(values, from_pandas=True).cast(pa.large_string())
    # Arrow gives long whole numbers an exponent, and IDs with gaps are often stored as floats.
    whole = (values == np.trunc(values)) & (
        np.abs(values) <= 2 ** (np.finfo(values.dtype).nmant + 1)
    )
    digits = pa.array(np.where(whole, values, 0).astype(np.int64)).cast(pa.large_string())
    return pc.if_else(whole, digits, text)


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    """Which cells match a regular expression from end to end."""
    found = pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False)
    return np.asarray(found, dtype=bool)
