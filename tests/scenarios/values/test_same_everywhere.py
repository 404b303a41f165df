"""One messy table gives the same counts from Postgres, CSV, Parquet, xlsx and a DataFrame."""

import random
import warnings
from collections import Counter

import pandas as pd
import pytest

import monitor
from tests.cases import slow
from tests.project import Project, day

# Each meaning, with ways to write it. A row is made from its meanings, which give the counts.
MISSING = [None, "", "  ", "NULL", "null", "NA", "#N/A", "<NA>", "None", "nan", "\\N", "."]
GROUPS = {
    "a": ["a", "A", " a ", "\uff21", "a\u00a0"],
    "caf\u00e9 noir": ["caf\u00e9 noir", "CAFE\u0301  NOIR"],
    "1.1": ["1.1", "+1.1"],
    "1.10": ["1.10"],
    "7": ["7", "7.0", "7.00"],
    "007": ["007"],
    None: [*MISSING, "Declined"],
}
AMOUNTS = {
    "favorable": ["1,250", "1250", "$1,000.00", "1e3", "1 250.5", "\uff11\uff10\uff10\uff10"],
    "unfavorable": ["900", "999.99", "(1,250)", "\u22121250", "50%", "0"],
    "invalid": [*MISSING, "pending", "1_000", "inf", "12,34,5"],
}
LABELS = {
    "favorable": ["1", "1.0", "TRUE", "true", "Approved", "\uff41pproved"],
    "unfavorable": ["0", "false", "denied", "01"],
    "invalid": MISSING,
}
STAGES = {True: ["final", "FINAL ", None, "NULL"], False: ["withdrawn", "Withdrawn", "4.0"]}
WHERE = {"stage": {"not": ["withdrawn", 4]}}


def messy(seed, decisions):
    rng, rows, truth = random.Random(seed), [], Counter()
    kinds = {"g": GROUPS, "decision": decisions, "stage": STAGES}
    for number in range(400):
        meant, n = tuple(rng.choice(list(own)) for own in kinds.values()), rng.randrange(4)
        cells = {c: rng.choice(own[m]) for (c, own), m in zip(kinds.items(), meant, strict=True)}
        rows.append(cells | {"n": rng.choice([f"{n}", f"{n}.0"]), "id": number})
        truth[meant] += n
    return pd.DataFrame(rows).assign(at=day(0, 12).isoformat()), truth


def expected(truth):
    def count(groups, decisions, stages=(True,)):
        return sum(truth[g, d, s] for g in groups for d in decisions for s in stages)

    known, valid = [g for g in GROUPS if g], ["favorable", "unfavorable"]
    left_out = {
        "where": count(GROUPS, LABELS, [False]),
        "unknown_group": count([None], LABELS),
        "invalid_decision": count(known, ["invalid"]),
    }
    accounts = {"read": truth.total(), "left_out": left_out, "analysed": count(known, valid)}
    rates = {g: count([g], valid[:1]) / count([g], valid) for g in known}
    return {
        g: (count([g], valid), pytest.approx(rates[g] / rates["a"]), accounts) for g in known[1:]
    }


def found(records):
    own = (record for record in records if record["metric"] == "DI")
    return {r["group"]: (r["n_group"], r["value"], r["accounts"]) for r in own}


@pytest.mark.parametrize("seed", [0, slow(1)])
@pytest.mark.parametrize(
    ("decisions", "favorable"),
    [(AMOUNTS, ">= 1000"), (LABELS, [1, "approved"])],
    ids=["rule", "list"],
)
def test_every_source_gives_the_counts_that_the_table_was_made_from(
    tmp_path, database, seed, decisions, favorable
):
    log, truth = messy(seed, decisions)
    with warnings.catch_warnings(action="ignore"):
        frame = monitor.audit(
            log,
            facets={"g": "a"},
            decision="decision",
            favorable=favorable,
            count="n",
            where=WHERE,
            unknown={"g": "declined"},
        ).frame
    assert found(frame.to_dict("records")) == expected(truth)
    writers = {"t.csv": log.to_csv, "t.parquet": log.to_parquet, "t.xlsx": log.to_excel}
    for name in (*writers, "postgres"):
        (folder := tmp_path / name).mkdir()
        project, source = Project(folder), {"path": name}
        if name in writers:
            writers[name](folder / name)
        else:
            project, source = Project(folder, database), {}
            project.load(log.assign(at=pd.to_datetime(log["at"])))
        project.configure(
            source=source | {"where": WHERE, "count": "n"},
            decision={"column": "decision", "favorable": favorable},
            facets={"g": {"reference": "a", "unknown": ["declined"]}},
            metrics=["DI"],
        )
        project.scan(1)
        assert found(project.results()) == expected(truth), name
