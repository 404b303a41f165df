"""When text is a number, and numbers that are judged on the wrong scale."""

import pytest

from tests.cases import in_turn
from tests.scenarios.values.tables import DI, base, refused, scanned

SCORES = ["0.6", "0.85", "1", "0.99"], ["0.1", "0.45", "0"]
PERCENTS = ["60", "85", "100"], ["3", "45", "12"]


def rule(text):
    return {"decision": {"column": "decision", "favorable": text}}


@pytest.mark.parametrize(
    ("good", "bad", "source"),
    [
        (["1,250", "1250"], ["900"], {}),
        (["$1,250.00", " 1 250 €", "1'250", "1.25e3"], ["(1,250.00)", "\u22121250", "99.5%"], {}),
        (["1.250", "1.250,5"], ["1,250", "900,5"], {"decimal": ","}),
    ],
)
def test_a_number_is_read_however_it_is_written(project, good, bad, source):
    found = scanned(project, base(good, bad, rate=0.5), source=source, **rule(">= 1000"))
    assert (found["value"], found["invalid_decisions"]) == (DI, 0)


def test_money_is_a_number_everywhere(production):
    production.load(base("1250", "900", income=[f"{1000 + 7 * n}" for n in range(20)]))
    keys = rule(">= 1000") | {"features": ["income"], "score": "income"}
    scanned(production, None, **keys)
    plain = production.results()
    for column in ("decision", "income"):
        production.database.execute(
            f"ALTER TABLE log ALTER {column} TYPE money USING {column}::money"
        )
    production.ok("restate", "loans", "--now", "2024-01-02T02:00")
    assert production.results("--all-revisions") == plain
    assert production.result("DI")["value"] == DI


def test_scores_are_not_matched_against_one_value(project, audit):
    assert "looks like a score" in refused(project, base(*SCORES))
    ran = audit(base(*SCORES))
    assert (ran.status, '">= 0.5"' in ran.err) == (2, True)


@in_turn(
    ("values", "written", "scale"),
    [
        (PERCENTS, ">= 0.5", "from 0 to 100"),
        (PERCENTS, "< 50%", "from 0 to 100"),
        ((["720"], ["580"]), ">= 0.5", "far past 1"),
        (SCORES, ">= 50", "from 0 to 1,"),
        ((["85%"], ["45 %"]), ">= 50", "in percent"),
    ],
)
def test_a_rule_on_another_scale_is_refused(project, audit, values, written, scale):
    assert scale in audit(base(*values), favorable=written).err
    assert scale in refused(project, base(*values), **rule(written))


@pytest.mark.parametrize(
    ("values", "written"),
    [
        ((["85%"], ["45%"]), ">= 50%"),
        ((["85%"], ["45%"]), ">= 0.5"),
        (SCORES, ">=50 %"),
        (PERCENTS, ">= 50"),
        ((["2500", "30"], ["0"]), ">= 0.01"),
    ],
)
def test_a_rule_on_the_right_one_is_not(audit, values, written):
    assert audit.di(base(*values), favorable=written)["value"] == DI
