"""Files that are too large to hold: Parquet read in place, and others through a spool."""

import gc
import os
import tempfile
from functools import partial

import numpy as np
import pandas as pd
import pytest

import monitor
from monitor.sources.embedded import parquet, workspace
from tests.project import day

ROWS = 600


@pytest.fixture
def log():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "at": [day(n % 3, n % 20) for n in range(ROWS)],
            "g": rng.choice(["a", " A\u200b", "d", "\ufeffd ", "", "NULL", None], ROWS),
            "risk": rng.choice([0.7, 0.69, 0.9, 0.1, np.nan, np.inf], ROWS).astype("float32"),
            "paid": rng.choice([True, False], ROWS),
            "who": rng.choice(["7", "7.0", "8", "x", None, *map(str, range(99, 400))], ROWS),
            "amount": rng.choice([8e12, -8e12, 1.5, np.nan], ROWS),
        }
    )


@pytest.fixture
def in_place(monkeypatch):
    """Turns it on, and gives the list of what was read so."""

    def turn_on():
        read, table = [], parquet.InPlace.table
        monkeypatch.setattr(parquet, "FEWEST_ROWS", 1)
        monkeypatch.setattr(parquet.InPlace, "table", lambda *a: read.append(a) or table(*a))
        return read

    return turn_on


@pytest.mark.parametrize("person", [None, "who"])
def test_parquet_in_place_and_a_spool_give_the_results_of_a_copy(
    files, log, in_place, monkeypatch, person
):
    for name, part in (("1", log[:250]), ("2", log[250:])):
        part.to_parquet(files.folder / f"{name}.parquet")

    def results(name):
        decision = {"column": "risk", "favorable": ">= 0.7"}
        keys = {"source": {"path": "*.parquet", "id": None}, "decision": decision}
        keys |= {"outcome": {"column": "paid", "favorable": [True]}, "score": "amount"}
        files.configure(name=name, person=person, **keys)
        files.scan(3)
        return [own | {"monitor": 0, "recorded_at": 0} for own in files.results("-m", name)]

    copied = results("copied")
    monkeypatch.setattr(workspace, "BYTES_IN_MEMORY", 0)
    assert results("spooled") == copied
    read = in_place()
    assert results("in_place") == copied
    assert read
    if not person:
        first = log[(log["at"] < day(1, 0)) & np.isfinite(log.risk)]
        rates = (first.risk > 0.695).groupby(first.g.str.strip(" \u200b\ufeff").str.lower()).mean()
        impact = next(own["value"] for own in copied if own["metric"] == "DI")
        assert impact == pytest.approx(rates["d"] / rates["a"])


def test_a_spool_has_no_name_and_nothing_is_left(files, log, monkeypatch, tmp_path_factory):
    monkeypatch.setattr(tempfile, "tempdir", str(folder := tmp_path_factory.mktemp("temporary")))
    monkeypatch.setattr(workspace, "BYTES_IN_MEMORY", 0)
    seen, spool = [], workspace.Copy._spool

    def watching(*arguments):
        spool(*arguments)
        seen.append([name for *_, names in os.walk(folder) for name in names])

    monkeypatch.setattr(workspace.Copy, "_spool", watching)
    files.load(log.assign(id=range(ROWS), decision=log.paid))
    files.configure()
    assert files.scan(3)["rows_read"] == ROWS
    assert (seen, list(folder.iterdir())) == ([[]], [])


def test_columns_that_differ_only_in_case_stay_apart(files, in_place):
    in_place()
    frame = pd.DataFrame({"Sex": list("aadd"), "sex": list("ddaa"), "decision": [1, 1, 1, 0]})
    frame.assign(at=day(0), id=range(4)).to_parquet(files.folder / "log.parquet")
    facets = {name: {"reference": "a"} for name in ("Sex", "sex")}
    files.configure(source={"path": "log.parquet"}, facets=facets)
    files.scan(1)
    assert {own["facet"]: own["value"] for own in files.results(metric="DI")} == {
        "Sex": 0.5,
        "sex": 2,
    }


@pytest.mark.parametrize("name", ["log.csv", "log.jsonl", "log.parquet", "large.parquet"])
def test_a_huge_cell_is_refused_and_not_shown(files, name, in_place):
    frame = pd.DataFrame({"g": ["a", "d", "x" * 17_000_000], "decision": 1, "at": day(0), "id": 1})
    if name == "large.parquet":
        in_place()
    write = {"csv": frame.to_csv, "parquet": frame.to_parquet}.get(name.partition(".")[2])
    write = write or partial(frame.to_json, orient="records", lines=True, date_format="iso")
    write(files.folder / name)
    files.configure(source={"path": name})
    ran = files.run("scan", "--now", day(1).isoformat())
    assert (ran.status, "longer than the limit" in ran.err, len(ran.err) < 400) == (2, True, True)


def test_an_audit_leaves_no_database_open(log, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    gc.disable()
    try:
        monitor.audit(log, decision="paid", favorable=True, facets=["g"])
        assert list(tmp_path.iterdir()) == []
    finally:
        gc.enable()
