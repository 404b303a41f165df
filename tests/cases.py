"""Which of a test's cases `make test` runs. `make test-full` runs them all."""

import pytest


def slow(*values):
    """A case that is left to `make test-full`."""
    return pytest.param(*values, marks=pytest.mark.slow)


def in_turn(names, cases):
    """Parametrizes a test of `project`, so that each case is quick on one kind of project.

    Postgres and files take the cases in turn, and the other pairs are slow. It is for cases that
    differ in what is done with the counts, not in how the source is read.
    """
    if isinstance(names, str):
        names, cases = (names,), [(case,) for case in cases]
    pairs = [
        (pytest.param if number % 2 == turn else slow)(kind, *case)
        for turn, kind in enumerate(("production", "files"))
        for number, case in enumerate(cases)
    ]
    return pytest.mark.parametrize(("project", *names), pairs, indirect=["project"])


def quick_on(kind):
    """For a long test of `project`: it is slow on the other kind."""
    kinds = [own if own == kind else slow(own) for own in ("files", "production")]
    return pytest.mark.parametrize("project", kinds, indirect=True)
