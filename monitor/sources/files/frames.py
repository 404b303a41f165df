"""A chunk of a file as a frame of fields, spelled as the Postgres source spells them."""

import hashlib
from collections.abc import Sequence, Set
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from monitor.core import caps
from monitor.core.arrays import Integers, Mask
from monitor.core.cube import SCALE
from monitor.core.values import NO_VALUE, SIGNS, fold
from monitor.sources.files.formats import Chunk
from monitor.sources.plan import (
    CONFLICTING,
    HALF,
    LARGEST_NUMBER,
    NO_BAND,
    NOT_A_NUMBER,
    PARTS,
    SMALLEST_BIN,
    Field,
    Filter,
)
from monitor.sources.snapshot import (
    HASH_MULTIPLIER,
    HASH_RANGE,
    INTEGER_ID,
    NOT_A_COUNT,
    WHOLE_NUMBER,
)


def read(chunk: Chunk, field: Field, *, numeric: bool = False) -> "pd.Series[str]":
    """`numeric` asks for numbers in their plain form, whatever marks the file writes them with."""
    if field.hashed or field.identifies:
        keys = key(chunk, [field.column], field.no_value)
        return _as_text(id_hashes(keys)).where(keys.notna()) if field.hashed else keys
    if field.digits or field.scaled:
        return _rounded(field, chunk.numbers(field.column))
    text = chunk.text(field.column)
    for column in field.crossed_with:
        text = text.fillna("") + PARTS + chunk.text(column).fillna("")
    if not field.bands and not numeric:
        return text
    numbers = chunk.numbers(field.column)
    if not field.bands:
        coded = text.str.fullmatch("0[0-9]+", na=False)  # a ZIP keeps its zero, as in Postgres
        return text.where(np.isnan(numbers) | coded, _as_text(numbers))
    inside = [
        np.all([SIGNS[sign](numbers, float(bound)) for sign, bound in band.comparisons], axis=0)
        for band in field.bands
    ]
    codes = [str(code) for code in (NOT_A_NUMBER, *range(len(inside)))]
    chosen = np.select([np.isnan(numbers), *inside], codes, str(NO_BAND))
    # A number is missing only if it is listed as unknown, and most columns list none.
    odd = text if field.no_value - NO_VALUE else text.where(np.isnan(numbers))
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


def _rounded(field: Field, numbers: NDArray[np.float64]) -> "pd.Series[str]":
    usable = np.abs(numbers) < LARGEST_NUMBER
    numbers = np.where(usable, numbers, 0)
    if field.digits:
        magnitude = np.floor(np.log10(np.maximum(np.abs(numbers), SMALLEST_BIN)))
        step = 10.0 ** (magnitude + 1 - field.digits)
        rounded = np.floor(numbers / step + HALF) * step
    else:
        rounded = np.rint(numbers * SCALE).astype(np.int64)
    return _as_text(rounded).where(usable)


def _as_text(numbers: NDArray[Any]) -> "pd.Series[str]":
    return pd.Series(pa.array(numbers).cast(pa.string()), dtype="str")


def product(frame: pd.DataFrame, needed: Sequence[Field], factors: Sequence[Field]) -> Any:
    """Each decision's term of a sum, as Python integers, which don't overflow."""
    texts = {field: frame[field.name].replace(CONFLICTING, None) for field in needed}
    terms = (
        np.all([text.notna() for text in texts.values()], axis=0).astype(np.int64).astype(object)
    )
    for field in factors:
        terms = terms * texts[field].fillna("0").astype("int64[pyarrow]").to_numpy(object)
    return terms


def key(chunk: Chunk, columns: Sequence[str], no_value: Set[str] = frozenset()) -> "pd.Series[str]":
    """One text for a join key or an id. It is missing if any part is."""
    parts = [chunk.text(c).str.replace(WHOLE_NUMBER, r"\1", regex=True) for c in columns]
    joined, *others = (p.mask(p.str.lower().isin(no_value)) if no_value else p for p in parts)
    for part in others:
        joined = joined + PARTS + part
    return joined


def id_hashes(ids: "pd.Series[str]") -> NDArray[np.int64]:
    """Each id's hash; a missing id gets one that is never sampled."""
    integer = ids.str.fullmatch(INTEGER_ID, na=False).to_numpy(bool)
    other = ~integer & ids.notna().to_numpy()
    hashes = np.full(len(ids), HASH_RANGE, np.int64)
    numbers = ids[integer].astype("int64[pyarrow]").to_numpy(np.int64)
    hashes[integer] = numbers % HASH_RANGE * HASH_MULTIPLIER % HASH_RANGE
    digests = (hashlib.md5(text.encode(), usedforsecurity=False).digest() for text in ids[other])
    hashes[other] = [int.from_bytes(digest[:4]) % HASH_RANGE for digest in digests]
    return hashes


def row_positions(hashes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where sampled rows are in a table with no id, whose row numbers were hashed instead."""
    return hashes * pow(HASH_MULTIPLIER, -1, HASH_RANGE) % HASH_RANGE - 1


def as_list(column: "pd.Series[Any]") -> list[Any]:
    return list(column.astype(object).where(column.notna(), None))
