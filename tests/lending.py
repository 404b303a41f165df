"""Synthetic loan applications, and the regressions that statsmodels fits to them."""

import numpy as np
import pandas as pd

CONTROLS = ["fico", "ltv", "purpose"]
FORMULA = "member + fico + ltv + C(purpose)"


def applications(rows, seed=0, *, log_odds=0.5, dearer=0.2):
    """Group d has lower credit scores. Beyond that it has these odds of denial, and pays more."""
    random = np.random.default_rng(seed)
    member = random.random(rows) < 0.3
    fico = np.rint(random.normal(720 - 25 * member, 50))
    ltv, purpose = random.uniform(0.4, 1, rows).round(3), random.integers(0, 3, rows)
    risk = (700 - fico) / 60 + 2 * (ltv - 0.7) + 0.3 * purpose
    denied = random.logistic(size=rows) < risk - 1 + log_odds * member
    rate = 6 + 0.3 * risk + dearer * member + random.normal(0, 0.3 + 0.2 * member)
    return pd.DataFrame(
        {
            "g": np.where(member, "d", "a"),
            "decision": 1 - denied,
            "fico": fico,
            "ltv": ltv,
            "purpose": np.array(["buy", "improve", "refinance"])[purpose],
            "rate": np.where(denied, np.nan, rate.round(3)),
            "customer": random.integers(0, rows // 6, rows) * 2 + member,
        }
    )


def fitted(frame, response="denied", *, formula=FORMULA, cluster=None):
    import statsmodels.formula.api as smf

    frame = frame.assign(member=(frame["g"] == "d").astype(float), denied=1 - frame["decision"])
    frame = frame[frame["g"].isin(["a", "d"])].dropna(subset=[response, *CONTROLS])
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": frame[cluster]}} if cluster else {}
    if response == "denied":
        return smf.logit(f"denied ~ {formula}", frame).fit(disp=0, **errors)
    return smf.ols(f"{response} ~ {formula}", frame).fit(**(errors or {"cov_type": "HC1"}))


def expected(frame, **options):
    """Each metric's value, the ends of its interval, and its p-value."""
    logit, price = fitted(frame, **options), fitted(frame, "rate", **options)
    margins = logit.get_margeff(dummy=True)
    at = logit.model.exog_names.index("member") - 1
    odds = np.exp([logit.params["member"], *logit.conf_int().loc["member"]])
    gap, low, high = price.params["member"], *price.conf_int().loc["member"]
    return {
        "ADJ_OR": [*odds, logit.pvalues["member"]],
        "ADJ_DPPL": [margins.margeff[at], *margins.conf_int()[at], margins.pvalues[at]],
        "ADJ_DPPL:rate": [-gap, -high, -low, price.pvalues["member"]],
        "ADJ_BPS:rate": [100 * gap, 100 * low, 100 * high, price.pvalues["member"]],
    }


def figures(record):
    return [record[key] for key in ("value", "low", "high", "p_value")]
