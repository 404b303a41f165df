"""Audits of synthetic tables in which people repeat."""

import numpy as np
import pandas as pd
import pytest

import monitor
from tests.cases import slow

ASKED = {"decision": "decision", "favorable": 1, "facets": {"g": "a"}}


def persons(seed, n=300):
    random = np.random.default_rng(seed)
    g = random.choice(["a", "d"], n)
    return pd.DataFrame(
        {
            "who": np.arange(n),
            "g": g,
            "decision": (random.random(n) < np.where(g == "a", 0.6, 0.48)).astype(int),
            "repaid": random.integers(0, 2, n),
            "score": random.random(n).round(4),
            "product": random.choice(["card", "auto"], n),
            "income": random.normal(size=n),
        }
    )


@pytest.mark.slow
@pytest.mark.parametrize("rows", [5, slow(20)])
def test_intervals_cover_only_with_the_key(rows):
    """One audit has many facets, each of which splits the people anew with no true gap."""
    covered = {"who": [], None: []}
    for seed in range(30):
        random = np.random.default_rng([rows, seed])
        facets = {f"g{i}": random.choice(["a", "d"], 200) for i in range(12)}
        once = pd.DataFrame(facets).assign(who=range(200), decision=random.random(200) < 0.6)
        log = once.loc[once.index.repeat(rows)]
        asked = ASKED | {"facets": dict.fromkeys(facets, "a"), "metrics": ["DI"]}
        for key, own in covered.items():
            found = monitor.audit(log, **asked, person=key).frame
            own += list((found["low"] <= 1) & (found["high"] >= 1))
    assert np.mean(covered["who"]) >= 0.93
    assert np.mean(covered[None]) < 0.7


def test_copies_of_each_person_change_no_figure():
    once = persons(0)
    log = once.loc[once.index.repeat(1 + once["who"] % 7)].sample(frac=1, random_state=0)
    asked = ASKED | {"outcome": "repaid", "score": "score", "strata": "product"}
    asked |= {"features": ["income"], "predict": lambda r: (r["income"] > (r["g"] == "d")) * 1}
    plain, counted = (
        monitor.audit(once, **asked).frame,
        monitor.audit(log, **asked, person="who").frame,
    )
    assert set(counted["rows"]) == {len(log)}
    assert counted["accounts"][0]["left_out"] == {"repeats": len(log) - len(once)}
    assert {"CD2", "FT", "MCNEMAR", "SMD", "CDDPL"} <= set(counted.dropna(subset="value")["metric"])
    # Pairs are matched in the order of the hashes, which are of the key or of the row's number.
    same = plain["metric"] != "MCNEMAR"
    pd.testing.assert_frame_equal(
        *(f[same].drop(columns=["rows", "accounts"]) for f in (plain, counted))
    )


@pytest.mark.parametrize("kind", ["binary", "number", "categories"])
@pytest.mark.parametrize("seeds", [range(6), slow(range(6, 25))], ids=["tiny", "small"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_fractions_of_a_person_give_a_value_or_a_reason(kind, seeds):
    for seed in seeds:
        log = persons(seed, n=4 + seed).assign(who=lambda log, k=1 + seed % 3: log["who"] % k)
        log.loc[:3, ["g", "decision"]] = [["a", 1], ["d", 0], ["a", 0], ["d", 1]]
        asked = ASKED | {"outcome": "repaid", "score": "score", "strata": "product", "type": kind}
        asked |= {"favorable": 1 if kind == "binary" else None, "features": ["income"]}
        found = monitor.audit(log, **asked, person="who").frame
        assert (found["value"].notna() | found["reason"].notna()).all()
        assert not (found["low"] > found["high"]).any()


def test_a_price_that_never_varies_has_no_standardised_gap():
    for seed in range(5):
        log = persons(seed).assign(who=lambda log: log["who"] // 7, rate=6.37)
        found = monitor.audit(
            log, **ASKED, prices={"rate": "percent"}, person="who"
        ).frame.set_index("metric")
        assert "don't vary" in found.loc["SMD:rate", "reason"]
        assert np.isnan(found.loc["DPPL:rate", "p_value"])


def test_the_table_and_the_report_say_that_people_are_counted(files):
    once = persons(1).assign(who=lambda log: log["who"].map("secret-{}".format))
    files.load(pd.concat([once] * 3))
    page = files.folder / "audit.html"
    flags = ["--decision", "decision", "--favorable", "1", "--facet", "g", "--person", "who"]
    out = files.ok("audit", files.folder / "log.csv", *flags, "--report", page, "--discover")
    assert "300 people in 900 rows" in out
    assert "People are counted, not rows: 300 in 900 rows." in page.read_text()
    assert "secret" not in out + page.read_text()


def test_a_placeholder_is_reported_without_its_value():
    log = persons(2, n=1000)
    log.loc[:299, "who"] = -987
    with pytest.warns(UserWarning, match="has 300 of 1,000 rows") as caught:
        monitor.audit(log, **ASKED, person="who")
    assert "987" not in str(caught[0].message)
    with pytest.raises(monitor.InputError, match='person is "whom", but'):
        monitor.audit(log, **ASKED, person="whom")
