"""A chunk of a file row by row, for the analyses that need more than counts."""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from monitor.core import caps
from monitor.core.arrays import Integers, Mask
from monitor.core.values import SIGNS, fold
from monitor.sources.files.formats import Chunk
from monitor.sources.plan import (
    CONFLICTING,
    NO_BAND,
    NOT_A_NUMBER,
    PARTS,
    Field,
    Filter,
)
from monitor.sources.snapshot import (
    HASH_MULTIPLIER,
    HASH_RANGE,
    NOT_A_COUNT,
    WHOLE_NUMBER,
)


def read(chunk: Chunk, field: Field) -> "pd.Series[str]":
    """A person's key, a value or its band, spelled as a tally spells it."""
    if field.identifies:
        return key(chunk, field.column, field.no_value)
    text = chunk.text(field.column)
    for column in field.crossed_with:
        text = text.fillna("") + PARTS + chunk.text(column).fillna("")
    if not field.bands:
        return text
    numbers = chunk.numbers(field.column)
    inside = [
        np.all([SIGNS[sign](numbers, float(bound)) for sign, bound in band.comparisons], axis=0)
        for band in field.bands
    ]
    codes = [str(code) for code in (NOT_A_NUMBER, *range(len(inside)))]
    chosen = np.select([np.isnan(numbers), *inside], codes, str(NO_BAND))
    odd = text if field.lists_numbers else text.where(np.isnan(numbers))
    return pd.Series(chosen, dtype="str").where(text.notna() & ~_among(odd, field.no_value - {""}))


def _among(text: "pd.Series[str]", values: Set[str]) -> Mask:
    codes, spellings = pd.factorize(text.fillna(""))
    return np.array([fold(own) in values for own in spellings], bool)[codes]


def passes(chunk: Chunk, filters: Sequence[Filter]) -> Mask:
    passing = np.ones(len(chunk), bool)
    for own in filters:
        wanted = {"0"} if own.field.bands else own.values
        passing &= _among(read(chunk, own.field), wanted) == own.keeps
    return passing


def counts(chunk: Chunk, field: Field, wanted: Mask) -> Integers:
    """A row that isn't `wanted` needs no valid count, and is 1 without one."""
    numbers = chunk.numbers(field.column)
    valid = (numbers >= 0) & (numbers <= caps.COUNT_A_ROW) & (numbers == np.floor(numbers))
    if (wanted & ~valid).any():
        raise chunk.error(field.column, int((wanted & ~valid).argmax()), NOT_A_COUNT)
    return np.where(valid, numbers, 1).astype(np.int64)


def product(frame: pd.DataFrame, needed: Sequence[Field], factors: Sequence[Field]) -> Any:
    """Each decision's term of a sum, as Python integers, which don't overflow."""
    texts = {field: frame[field.name].replace(CONFLICTING, None) for field in needed}
    terms = (
        np.all([text.notna() for text in texts.values()], axis=0).astype(np.int64).astype(object)
    )
    for field in factors:
        terms = terms * texts[field].fillna("0").astype("int64[pyarrow]").to_numpy(object)
    return terms


def key(chunk: Chunk, column: str, no_value: Set[str]) -> "pd.Series[str]":
    text = chunk.text(column).str.replace(WHOLE_NUMBER, r"\1", regex=True)
    return text.mask(text.str.lower().isin(no_value))


def row_positions(hashes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where sampled rows are in a table with no id, whose row numbers were hashed instead."""
    return hashes * pow(HASH_MULTIPLIER, -1, HASH_RANGE) % HASH_RANGE - 1


def as_list(column: "pd.Series[Any]") -> list[Any]:
    return list(column.astype(object).where(column.notna(), None))
