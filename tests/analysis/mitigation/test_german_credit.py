"""The example, on the UCI file where there is a copy beside the checkout."""

import re
import runpy
import sys

import pytest

from tests.paths import ROOT

GERMAN_CREDIT = ROOT.parent / "shared" / "data" / "german.data"


def run(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["german_credit.py", *map(str, arguments)])
    runpy.run_path(str(ROOT / "examples" / "german_credit.py"), run_name="__main__")


@pytest.mark.skipif(not GERMAN_CREDIT.exists(), reason="needs the UCI file")
def test_the_example_gives_the_reference_values(monkeypatch, capsys, tmp_path):
    run(monkeypatch, GERMAN_CREDIT, "-o", tmp_path / "german.html")
    out = capsys.readouterr().out
    assert "CI 0.380000 DPL 0.074801 DD 0.076190 CDDL 0.062079" in out
    logistic = re.search(r"unmitigated +(\S+) +(\S+) +(\S+)", out).groups()
    assert logistic == ("0.786", "0.831", "0.118")  # accuracy, AUC and DPPL
    assert "too small to tell" in out
    assert "age" in (tmp_path / "german.html").read_text(encoding="utf-8")


def test_another_file_is_refused(monkeypatch, capsys, tmp_path):
    (tmp_path / "numeric").write_text("1 6 4 12\n")
    with pytest.raises(SystemExit, match="2"):
        run(monkeypatch, tmp_path / "numeric")
    assert "21 coded columns" in capsys.readouterr().err
