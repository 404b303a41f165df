"""Synthetic loans, in which women repay less often because they earn less."""

import numpy as np
import pandas as pd


def loans(rows=3_000, seed=0):
    random = np.random.default_rng(seed)
    woman = random.random(rows) < 0.4
    income, debt = random.normal(size=(2, rows))
    income -= 0.8 * woman
    chance = 1 / (1 + np.exp(-(0.6 + 1.5 * income - 1.5 * debt)))
    return pd.DataFrame(
        {
            "sex": np.where(woman, "female", "male"),
            "woman": woman * 1,
            "income": income.round(4),
            "debt": debt.round(4),
            "shop": np.where(random.random(rows) < 0.2 + 0.6 * woman, "north", "south"),
            "repaid": (random.random(rows) < chance) * 1,
        }
    )
