"""Synthetic applicants with one planted proxy that a linear model leans on."""

import sys

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def applicants():
    """`hours` is 1.5 SD lower for women and `height` 2 SD; the model ignores `height`."""
    random, n = np.random.default_rng(1), 1_200
    female = np.arange(n) % 3 == 0
    frame = pd.DataFrame(
        {
            "sex": np.where(female, "female", "male"),
            "hours": (random.normal(size=n) - 1.5 * female).round(4),
            "height": (random.normal(size=n) - 2 * female).round(4),
            "income": random.normal(size=n).round(4),
        }
    )
    weights = {"hours": 0.5, "height": 0.001, "income": 1}
    return frame.assign(
        **{f"shap_{c}": w * (frame[c] - frame[c].mean()) for c, w in weights.items()}
    )


@pytest.fixture
def base_install(monkeypatch):
    """As if scikit-learn were not installed, which also spares a test the joint model's time."""
    monkeypatch.delitem(sys.modules, "monitor.analysis.proxies.together", raising=False)
    for name in ("sklearn", "sklearn.ensemble"):
        monkeypatch.setitem(sys.modules, name, None)
