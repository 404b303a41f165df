"""The population that the surname lists describe: the 50 states and the District of Columbia."""

import numpy as np
from numpy.typing import NDArray

from monitor.core.arrays import Floats, Integers
from monitor.sources.inferred.census.tables import row_sums

# People of all ages, in the order of RACES and then "some other race". Each row adds up to that
# census's resident population: 308,745,538 and 331,449,281.
_PUBLISHED = {
    2010: (196_817_552, 37_685_848, 14_946_700, 2_247_098, 5_966_481, 50_477_594, 604_265),
    2020: (191_697_647, 39_940_338, 20_240_737, 2_251_699, 13_548_983, 62_080_044, 1_689_833),
}
_STATE_DIVISOR = {"block_group": 10**10, "tract": 10**9}
_FEWEST_ADULTS = 200_000_000


def published_counts(census: int | None) -> Floats | None:
    if census not in _PUBLISHED:
        return None
    return with_others(np.array([_PUBLISHED[census]], dtype=np.float64)).ravel()


def with_others(counts: Floats) -> Floats:
    """Six counts from seven, by the CFPB's rule for "some other race".

    It is shared among the five groups that are not Hispanic, in proportion, or else equally.
    """
    five, hispanic, other = counts[:, :5], counts[:, 5:6], counts[:, 6:]
    total = row_sums(five)[:, None]
    parts = np.divide(five, total, out=np.full_like(five, 1 / 5), where=total > 0)
    return np.hstack([five + parts * other, hispanic])


def in_states(level: str, codes: Integers) -> NDArray[np.bool_]:
    """False for Puerto Rico and the island areas."""
    if level == "zip":
        return np.asarray((codes >= 1000) & (codes != 96799) & (codes // 100 != 969))
    return codes // _STATE_DIVISOR[level] <= 56


def covers_nation(level: str, codes: Integers, counts: Floats) -> bool:
    """Whether every state is there (for ZCTAs, all 98 first pairs of digits), with its people."""
    inside = in_states(level, codes)
    divisor, regions = (1000, 98) if level == "zip" else (_STATE_DIVISOR[level], 51)
    present = len(np.unique(codes[inside] // divisor))
    return present >= regions and bool(counts[inside].sum() >= _FEWEST_ADULTS)
