"""Which tables a configuration uses, each read once for as long as its files stay the same."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np

from monitor.core.arrays import Floats
from monitor.core.errors import InputError
from monitor.core.wording import quoted
from monitor.metrics.facet import SURGEO_CENSUS, Bisg
from monitor.sources.files.formats.files import Stamp, find_files
from monitor.sources.inferred.census.codes import enclosing_tracts
from monitor.sources.inferred.census.nation import published_counts
from monitor.sources.inferred.census.packaged import (
    packaged_files,
    packaged_places,
    packaged_surnames,
)
from monitor.sources.inferred.census.population_file import read_places
from monitor.sources.inferred.census.surname_file import read_surnames
from monitor.sources.inferred.census.tables import Places, Surnames, Tables

Stamps = tuple[tuple[Stamp, ...], ...]

# The file reader's advice names options of a source, which `census` doesn't have.
_ADVICE = {
    'Set decimal to "." or ",".': "Save it with no thousands separators.",
    ", or change decimal.": ".",
    ", or set encoding to the one it has.": ".",
    " If that is not the separator, set delimiter.": "",
}


def load_tables(bisg: Bisg, file: Callable[[str], Path], place: str) -> Tables:
    """`file` resolves a path in the configuration, and `place` is where `census` is given."""
    _refuse_two_censuses(bisg, place)
    census = bisg.census
    with _blaming(f"{place}.surnames"):
        path = file(census.surnames) if census.surnames else None
        surnames = _surnames(path, _stamps(path, "surnames"))
    places = {}
    for level, key in bisg.levels.items():
        with _blaming(f"{place}.{key or level}"):
            path = file(getattr(census, key)) if key else None
            stamps = _stamps(path, level)
            places[level] = _places(path, stamps, level, key, census.year if key else None)
    return Tables(surnames, places, _nation(places, census.year), bisg.vintage)


def _refuse_two_censuses(bisg: Bisg, prefix: str) -> None:
    census = bisg.census
    if census.vintage is None or census.year == SURGEO_CENSUS:
        return
    opening = f"{prefix}.vintage is {quoted(census.vintage)}, but"
    if not census.files:
        raise InputError(
            f"{opening} no file is named, and surgeo's tables are of {SURGEO_CENSUS}. Name that "
            "year's files, or remove vintage."
        )
    if bisg.levels.get("tract", "") is None and census.files != ("surnames",):
        raise InputError(
            f"{opening} the tracts would be surgeo's, of {SURGEO_CENSUS}, and tract codes change "
            "between censuses. Name a file for tract or block_group too."
        )


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        message = str(error)
        for advice, instead in _ADVICE.items():
            message = message.replace(advice, instead)
        raise InputError(f"{key}: {message}") from None


def _stamps(path: Path | None, table: str) -> Stamps:
    return tuple(map(find_files, [path] if path else packaged_files(table)))


@lru_cache(maxsize=4)
def _surnames(path: Path | None, stamps: Stamps) -> Surnames:
    return read_surnames(path) if path else packaged_surnames(stamps[0][0].path)


@lru_cache(maxsize=12)
def _places(
    path: Path | None, stamps: Stamps, level: str, key: str | None, census: int | None
) -> Places:
    if path is None:
        return packaged_places(level, *(stamp.path for (stamp,) in stamps))
    if key == level:
        return read_places(path, level, census)
    groups = _places(path, stamps, "block_group", "block_group", census)
    tracts, starts = np.unique(enclosing_tracts(groups.codes), return_index=True)
    return Places(tracts, np.add.reduceat(groups.likelihoods, starts), groups.nation)


def _nation(places: dict[str, Places], census: int | None) -> Floats:
    if places:
        return next(iter(places.values())).nation
    counts = published_counts(2020 if census and census >= 2020 else 2010)
    assert counts is not None
    return counts / float(counts.sum())
