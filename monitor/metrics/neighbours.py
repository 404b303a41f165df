"""Exact nearest neighbors by Euclidean distance."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from math import isqrt

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from monitor.core.arrays import Floats, Indexes

# With more columns than this, a tree visits so many points that scoring them all is faster.
_TREE_COLUMNS = 7
_BLOCK_ROWS = 32
# OpenBLAS gives a larger product to its own threads, which spin for long on a busy machine.
_TILE_PRODUCTS = 500_000
_THREADED_POINTS = 10_000
_MOST_THREADS = 4
_LONG_SHORTLIST = 500


def nearest(points: Floats, queries: Floats, k: int) -> Indexes:
    """For each query, the rows of its `k` nearest points, nearest first.

    Values must be finite. Of identical points, the earlier rows are taken.
    """
    if not 1 <= k <= len(points):
        raise ValueError(f"k is {k}, but must be from 1 to the number of points, {len(points)}.")
    if not (len(queries) and points.shape[1]):
        return np.tile(np.arange(k), (len(queries), 1))
    places, place_of_point = _distinct(points)
    asked, place_of_query = _distinct(queries)
    near = _search(places, asked, min(k, len(places)))
    return _occupants(near, place_of_point, k)[place_of_query]


def _distinct(rows: Floats) -> tuple[Floats, Indexes]:
    """The distinct rows, and which of them each row is."""
    rows = np.ascontiguousarray(rows + 0.0, dtype=np.float64)  # adding turns -0.0 into 0.0
    whole = rows.view(np.dtype((np.void, rows.shape[1] * rows.itemsize))).ravel()
    _, first, inverse = np.unique(whole, return_index=True, return_inverse=True)
    return rows[first], inverse


def _occupants(near: Indexes, place_of_point: Indexes, k: int) -> Indexes:
    """The first `k` points found at each row of places."""
    counts = np.bincount(place_of_point)
    held = counts[near]
    taken = np.clip(k - (held.cumsum(axis=1) - held), 0, held).ravel()
    starts = (counts.cumsum() - counts)[near].ravel()
    positions = np.repeat(starts - (taken.cumsum() - taken), taken) + np.arange(len(near) * k)
    by_place = np.argsort(place_of_point, kind="stable")
    return np.asarray(by_place[positions]).reshape(-1, k)


def _search(points: Floats, queries: Floats, k: int) -> Indexes:
    if points.shape[1] <= _TREE_COLUMNS:
        _, found = KDTree(points, leafsize=32, balanced_tree=False).query(queries, k)
        return np.asarray(found, dtype=np.intp).reshape(-1, k)
    center = np.median(points[:: 1 + len(points) // 1000], axis=0)
    scale = max(np.abs(points - center).max(), np.abs(queries - center).max()) or 1.0

    @cache
    def tiles(precision: type[np.floating]) -> NDArray[np.floating]:
        return _tiles((points - center) / scale, k, precision)

    def answer(start: int) -> Indexes:
        block = queries[start : start + _BLOCK_ROWS]
        asker, candidate = _shortlist(tiles(np.float32), (block - center) / scale, k)
        # Single precision is too coarse for tight clusters that lie far apart.
        if len(candidate) > len(block) * (k + _LONG_SHORTLIST):
            asker, candidate = _shortlist(tiles(np.float64), (block - center) / scale, k)
        return _closest(points, block, asker, candidate, k)

    starts = range(0, len(queries), _BLOCK_ROWS)
    if len(points) < _THREADED_POINTS:
        return np.concatenate([answer(start) for start in starts])
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return np.concatenate(list(pool.map(answer, starts)))


def _tiles(points: Floats, k: int, precision: type[np.floating]) -> NDArray[np.floating]:
    """Matrices that score a query q against each point p by |p|² - 2p·q.

    That is the squared distance less |q|². The shape is (tiles, columns + 1, points in a tile).
    """
    count, columns = points.shape
    width = min(isqrt(4 * k * count), _TILE_PRODUCTS // (_BLOCK_ROWS * (columns + 1)))
    width = min(count, max(width, 4 * k))
    weights = np.zeros((count + -count % width, columns + 1), dtype=precision)
    weights[:count, :-1] = -2 * points
    weights[:count, -1] = (1 - _slack(columns, weights)) * _squares(points)
    weights[count:, -1] = 1e30  # padding, beyond every point
    return np.ascontiguousarray(weights.reshape(-1, width, columns + 1).transpose(0, 2, 1))


def _shortlist(tiles: NDArray[np.floating], queries: Floats, k: int) -> tuple[Indexes, Indexes]:
    """The pairs of query and point that may be nearest, whatever the rounding of their scores."""
    depth, _, width = tiles.shape
    columns = queries.shape[1]
    inputs = np.ones((len(queries), columns + 1), dtype=tiles.dtype)
    inputs[:, :-1] = queries
    scores = inputs @ tiles
    # The best score at each place in a tile is cheap to find, and k points reach the k-th of those.
    best = scores.min(axis=0)
    kth = np.partition(best, k - 1, axis=1)[:, k - 1]
    slack, length = _slack(columns, tiles), _squares(queries)
    underflow = 4 * columns * float(np.finfo(tiles.dtype).tiny)
    reach = (kth + (1 + 5 * slack) * length) / (1 - 4 * slack) + underflow
    limit = (reach - (1 - slack) * length)[:, None]
    asker, place = np.divmod(np.flatnonzero(best <= limit), width)
    pair, tile = np.divmod(np.flatnonzero(limit[asker] >= scores[:, asker, place].T), depth)
    return asker[pair], tile * width + place[pair]


def _slack(columns: int, weights: NDArray[np.floating]) -> float:
    """A bound on a score's rounding error, as a share of |p|² + |q|²."""
    return (columns + 4) * float(np.finfo(weights.dtype).eps)


def _closest(
    points: Floats, queries: Floats, asker: Indexes, candidate: Indexes, k: int
) -> Indexes:
    """Each asker's `k` nearest candidates, by distances taken directly from the values."""
    step = max(1, _TILE_PRODUCTS // points.shape[1])
    distances = [
        _squares(points[candidate[start : start + step]] - queries[asker[start : start + step]])
        for start in range(0, len(asker), step)
    ]
    order = np.lexsort((candidate, np.concatenate(distances), asker))
    firsts = np.flatnonzero(np.diff(asker, prepend=-1))
    return np.asarray(candidate[order[firsts[:, None] + np.arange(k)]])


def _squares(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))
