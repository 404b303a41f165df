import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from monitor.metrics import neighbours
from monitor.metrics.neighbours import nearest


def one_hot(random, rows, columns):
    return np.eye(4)[random.integers(4, size=(rows, columns))].reshape(rows, -1)


def outlier(random, rows, columns):
    values = random.normal(size=(rows, columns))
    values[0, 0] = 1e30
    return values


SHAPES = {
    "normal": lambda random, *size: random.normal(size=size),
    "offset": lambda random, *size: random.normal(size=size) + 1e12,
    "tiny": lambda random, *size: random.normal(size=size) * 1e-60,
    "skewed": lambda random, *size: random.lognormal(sigma=5, size=size),
    "far clusters": lambda random, *size: (
        random.normal(size=size) + 1e6 * random.integers(2, size=(size[0], 1))
    ),
    "outlier": outlier,
    "one-hot": one_hot,
    "repeats": lambda random, *size: (random.random(size) < 0.05).astype(float),
    "identical": lambda random, *size: np.ones(size),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("columns", [2, 12])
@pytest.mark.parametrize(("count", "k"), [(1, 1), (7, 7), (1501, 1), (1501, 5)])
def test_the_neighbors_are_as_near_as_those_of_scikit_learn(monkeypatch, shape, columns, count, k):
    monkeypatch.setattr(neighbours, "_THREADED_POINTS", 1000)
    random = np.random.default_rng(0)
    points, queries = SHAPES[shape](random, count, columns), SHAPES[shape](random, 50, columns)
    expected, _ = NearestNeighbors(algorithm="kd_tree").fit(points).kneighbors(queries, k)
    found = nearest(points, queries, k)
    distances = np.linalg.norm(points[found] - queries[:, None], axis=2)
    np.testing.assert_allclose(distances, expected, rtol=1e-12)
    assert all(len(set(row)) == k for row in found)


def test_of_identical_points_the_earlier_rows_are_taken():
    points = np.array([[0.0], [1], [-0.0], [5], [0]])
    assert nearest(points, np.array([[4.0], [0]]), 3).tolist() == [[3, 1, 0], [0, 2, 4]]


def test_there_may_be_no_queries_or_no_columns():
    assert nearest(np.ones((3, 2)), np.ones((0, 2)), 2).shape == (0, 2)
    assert nearest(np.ones((3, 0)), np.ones((1, 0)), 2).tolist() == [[0, 1]]


@pytest.mark.parametrize("k", [0, 4])
def test_an_impossible_k_is_refused(k):
    with pytest.raises(ValueError, match="from 1 to the number of points, 3"):
        nearest(np.ones((3, 2)), np.ones((1, 2)), k)
