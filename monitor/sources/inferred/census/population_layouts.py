"""Which columns of a population table hold which counts."""

from dataclasses import dataclass

from monitor.metrics.facet import RACES

# The counts that every table is reduced to: RACES, and then "some other race" alone.
CATEGORIES = (*RACES, "other")


@dataclass(frozen=True)
class Layout:
    """`counts` and `recoded` map a column to its category.

    `recoded` columns are parts of "multiple" that the surname list counts under a single race.
    """

    census: int | None
    total: str | None
    counts: dict[str, str]
    recoded: dict[str, str]


def _by_line(census: int, column: str, first: int, hispanic: int, *, detailed: bool) -> Layout:
    order = ("white", "black", "native", "api", "api", "other", "multiple")
    lines = dict(enumerate(order, start=first)) | {hispanic: "hispanic"}
    # One race with "some other race"; and Asian with Pacific Islander, with it or without.
    pairs = {17: "white", 21: "black", 24: "native", 25: "api", 26: "api", 27: "api", 48: "api"}
    return Layout(
        census,
        column.format(1),
        {column.format(line): race for line, race in lines.items()},
        {column.format(line): race for line, race in pairs.items() if detailed},
    )


def _census(year: int, column: str) -> list[Layout]:
    # The adults' tables come first, as the CFPB uses those.
    by_origin = [_by_line(year, column % table, 5, 2, detailed=True) for table in (11, 4, 9, 2)]
    return [*by_origin, _by_line(year, column % 5, 3, 10, detailed=False)]


LAYOUTS = (
    *_census(2020, "P%d_{:03}N"),
    *_census(2010, "P%03d{:03}"),
    Layout(None, None, {name: name for name in CATEGORIES}, {}),
    Layout(None, None, {name: name for name in RACES}, {}),
)
