"""Synthetic applications, with the columns and codes of the HMDA data browser's file."""

import numpy as np
import pandas as pd

RACES = {
    "White": 0.55,
    "Black or African American": 0.15,
    "Asian": 0.1,
    "Joint": 0.03,
    "American Indian or Alaska Native": 0.02,
    "2 or more minority races": 0.002,
    "Race Not Available": 0.148,
}
DEBTS = ["<20%", "20%-<30%", "30%-<36%", "36", "41", "45", "49", "50%-60%", ">60%"]


def mortgages(rows=3_000):
    """Black applicants earn less, are denied more often besides, and pay 0.25 points more."""
    random = np.random.default_rng(0)

    def drawn(shares):
        return random.choice(list(shares), rows, p=list(shares.values()))

    race = drawn(RACES)
    black, debt = race == "Black or African American", random.integers(0, len(DEBTS), rows)
    income = np.exp(random.normal(4.6 - 0.3 * black, 0.4)).round()
    risk = -1.9 + black + 0.2 * debt - 1.2 * np.log(income / 100)
    action = np.where(random.random(rows) < 1 / (1 + np.exp(-risk)), 3, drawn({1: 0.95, 2: 0.05}))
    other = drawn({0: 0.76, 4: 0.11, 5: 0.04, 6: 0.07, 7: 0.01, 8: 0.01})
    action, exempt = np.where(other, other, action), random.random(rows) < 0.03
    rate = (6.5 + 0.25 * black + random.normal(0, 0.5, rows)).round(3)
    age = drawn({"25-34": 0.4, "45-54": 0.4, "65-74": 0.17, "8888": 0.03})

    def unless_exempt(values, code="Exempt"):
        return np.where(exempt, code, np.asarray(values).astype(str))

    return pd.DataFrame(
        {
            "activity_year": 2023,
            "lei": "SYNTHETIC00000000000",
            "derived_ethnicity": drawn(
                {
                    "Not Hispanic or Latino": 0.73,
                    "Hispanic or Latino": 0.13,
                    "Joint": 0.02,
                    "Ethnicity Not Available": 0.12,
                }
            ),
            "derived_race": race,
            "derived_sex": drawn(
                {"Male": 0.35, "Female": 0.25, "Joint": 0.32, "Sex Not Available": 0.08}
            ),
            "action_taken": action,
            "loan_type": drawn({1: 0.7, 2: 0.2, 3: 0.1}),
            "loan_purpose": drawn({1: 0.7, 31: 0.15, 32: 0.15}),
            "lien_status": drawn({1: 0.9, 2: 0.1}),
            "occupancy_type": drawn({1: 0.9, 3: 0.1}),
            "open-end_line_of_credit": unless_exempt(drawn({1: 0.1, 2: 0.9}), "1111"),
            "loan_amount": random.integers(10, 70, rows) * 10_000 + 5_000,
            "loan_to_value_ratio": unless_exempt(random.integers(50, 98, rows)),
            "interest_rate": unless_exempt(
                np.where(np.isin(action, [1, 2, 6, 8]), rate.astype(str), "NA")
            ),
            "income": income.astype(int),
            "debt_to_income_ratio": unless_exempt(np.take(DEBTS, debt)),
            "applicant_age": age,
            "applicant_age_above_62": np.select(
                [age == "8888", age == "65-74"], ["NA", "Yes"], "No"
            ),
            "denial_reason-1": unless_exempt(
                np.where(action == 3, np.where(debt > 5, 1, drawn({3: 0.6, 4: 0.4})), 10), "1111"
            ),
            "denial_reason-2": np.where(action == 3, drawn({"": 0.8, "5": 0.2}), ""),
        }
    )
