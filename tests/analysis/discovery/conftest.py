"""Synthetic loans with one planted pocket of errors."""

import numpy as np
import pandas as pd
import pytest

from tests.project import day


@pytest.fixture
def loans():
    """Errors are 60% where region = West and tenure < 6, and 8% elsewhere. Two days of rows."""
    random, n = np.random.default_rng(3), 4_000
    frame = pd.DataFrame(
        {
            "id": np.arange(n) + 7_000_001,
            "at": [day(i % 2, 12) for i in range(n)],
            "region": random.choice(["North", "South", "East", "West"], n),
            "tenure": random.integers(0, 16, n),
            "debt": np.where(random.random(n) < 0.1, np.nan, random.random(n).round(3)),
            "decision": (random.random(n) < 0.6).astype(int),
        }
    )
    wrong = random.random(n) < np.where((frame.region == "West") & (frame.tenure < 6), 0.6, 0.08)
    return frame.assign(repaid=frame.decision ^ wrong)
