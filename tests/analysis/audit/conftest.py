"""Forty synthetic loans, small enough to work out by hand."""

import pandas as pd
import pytest


@pytest.fixture
def loans():
    """Men: 15 of 20 approved, and the first 10 repaid. Women: 12 of 20, and the first 5."""
    place = [*range(20)] * 2
    approved = [i < 15 for i in range(20)] + [i < 12 for i in range(20)]
    return pd.DataFrame(
        {
            "sex": ["male"] * 20 + ["female"] * 20,
            "age": [43 + i for i in place],
            "income": [100 - 3 * i for i in place],
            "rate": [5 + i % 2 for i in range(20)] + [6.5 + i % 2 for i in range(20)],
            "decision": ["approved" if good else "denied" for good in approved],
            "repaid": [int(i < 10) for i in range(20)] + [int(i < 5) for i in range(20)],
        }
    )


@pytest.fixture
def folder(tmp_path, loans, monkeypatch):
    """The working directory, with loans.csv in it, on a terminal of 80 columns."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    loans.to_csv("loans.csv", index=False)
    return tmp_path
