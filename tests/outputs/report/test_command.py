"""What `biasmon report` refuses, and that it then loses nothing."""

import errno
import os
import subprocess
import sys

import pytest

from tests.project import days


@pytest.fixture
def scanned(files, monkeypatch):
    monkeypatch.chdir(files.folder)
    files.load(days([0], {"a": (16, 20), "b": (8, 20)}))
    files.configure(metrics=["DI"])
    files.scan(1)
    return files


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_mistakes_are_named_and_change_no_file(scanned):
    (scanned.folder / "link.html").symlink_to("log.csv")
    (scanned.folder / "twin.html").hardlink_to(scanned.config)
    (scanned.folder / "old.html").write_text("kept")
    before = contents(scanned.folder)
    for arguments, said in {
        "-o monitors.yml": "which this command reads",
        "-o biasmon.sqlite": "which this command reads",
        "-o twin.html": "which this command reads",
        "-o log.csv": "ends in .html",
        "-o link.html": "ends in .html",
        "-o .": "not a file",
        "-o missing/report.html": "there is no folder",
        f"-o {'x' * 300}.html": "can't be written",
        "-o old.html loan": 'Did you mean "loans"?',
        "-o old.html --as-of 2020-01-01": "had not been scanned by 2020-01-01",
        "-o old.html --as-of yesterday": "Write it as 2026-01-31",
        "-o old.html --from 2030-01-01": "no stored window in that period",
        "-o old.html --from 2024-01-02 --to 2024-01-01": "--to is not after --from",
    }.items():
        ran = scanned.run("report", *arguments.split())
        assert (ran.status, said in ran.err) == (2, True), ran.err
    assert contents(scanned.folder) == before


def test_a_full_disk_leaves_the_earlier_page(scanned, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (scanned.folder / "old.html").write_text("kept")
    before = contents(scanned.folder)
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left on device" in scanned.run("report", "-o", "old.html").err
    assert contents(scanned.folder) == before


def test_a_replaced_page_keeps_its_permissions(scanned):
    (path := scanned.folder / "old.html").touch(0o600)
    assert scanned.ok("report", "-o", "old.html").strip() == "old.html"
    assert (path.stat().st_mode & 0o777, path.read_text()[:15]) == (0o600, "<!doctype html>")


def test_a_monitor_that_was_never_scanned_says_what_to_run(files):
    files.configure()
    assert "Run `biasmon scan` first" in files.run("report", "-o", files.folder / "r.html").err


def test_a_broken_monitor_needs_its_cell_size_said(scanned):
    scanned.configure(report={"min_cell": 50}, window={"every": "often"})
    assert "give --min-cell" in scanned.run("report", "-o", "r.html").err
    scanned.ok("report", "-o", "r.html", "--min-cell", 50)


def test_an_as_of_in_the_future_is_warned_of(scanned):
    assert "in the future" in scanned.run("report", "-o", "r.html", "--as-of", "2199-01-01").err


def test_the_command_line_loads_without_the_plotting_library():
    code = "import sys, monitor.cli; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
