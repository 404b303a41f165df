"""The tests that hold Postgres to the results of files, on seeded messy data, for other engines."""

import pytest

from monitor.core.windows import Window
from tests.project import Project, day
from tests.sources import test_same_cube as same
from tests.sources.contract.engines import ENGINES

QUICK = ()
pytestmark = pytest.mark.only(*(set(ENGINES) - {"postgres"}))
with_exact_sums = pytest.mark.only(*(set(ENGINES) - {"sqlite"}))


@pytest.fixture
def both(tmp_path, source):
    return Project(tmp_path), source


@pytest.mark.parametrize("seed", [1, 10])
def test_cubes(both, seed):
    same.test_both_sources_give_the_same_cubes_and_those_add_up(both, seed)


def test_count_windows_and_sampled_pairs(both, monkeypatch):
    same.test_both_sources_give_the_same_results_with_sampled_pairs(both, 1, monkeypatch)


@with_exact_sums
@pytest.mark.parametrize("kind", ["binary", "categories"])
def test_histograms_labels_and_sums(both, kind):
    same.test_histograms_labels_and_sums_are_the_same_on_both_sources_and_add_up(both, kind, 2)


@with_exact_sums
def test_the_whole_catalogue(both):
    same.test_the_whole_catalogue_agrees_on_both_sources_and_a_second_read_revises_nothing(
        both, "number"
    )


@pytest.mark.parametrize("kind", ["binary", "number"])
def test_people(both, kind):
    windows = [Window(0, day(0, 0), day(same.DAYS, 0))]
    (theirs,), (ours,) = (
        same.cubes(
            same.set_up(own, 2, person="person", **same.beyond_yes_and_no(own, kind)), windows
        )
        for own in both
    )
    assert ours.sums == {key: pytest.approx(own, rel=1e-12) for key, own in theirs.sums.items()}
    assert ours.margins == {
        key: {cell: both[1].exactly(own) for cell, own in margin.items()}
        for key, margin in theirs.margins.items()
    }
