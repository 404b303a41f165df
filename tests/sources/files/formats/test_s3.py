"""Files in an S3 service."""

import gzip
import json
import subprocess

import pytest

from tests.project import BIASMON, decisions
from tests.servers.s3 import s3

pytestmark = pytest.mark.slow

COUNTS = {"a": (8, 10), "d": (5, 10)}


@pytest.fixture(scope="module")
def service():
    with s3() as running:
        yield running


@pytest.fixture
def put(service, monkeypatch):
    for name, value in service.environment.items():
        monkeypatch.setenv(name, value)

    def write(key, content):
        with service.filesystem().open_output_stream(f"{service.bucket}/{key}", None) as stream:
            stream.write(content)

    return write


def test_a_new_partition_is_seen_and_unfinished_work_is_not(files, service, put):
    def add(number):
        log = decisions(COUNTS, on=number)
        for group, rows in log.groupby("g"):
            put(f"log/day={number}/g={group}/0.parquet", rows.drop(columns="g").to_parquet())

    add(0)
    put("log/_SUCCESS", b"")
    put("log/_temporary/0.parquet", b"PAR1")
    files.configure(source={"path": f"s3://{service.bucket}/log/"})
    assert files.scan(1)["rows_read"] == 20
    add(1)
    files.scan(2)
    assert [own["value"] for own in files.results(metric="DI")] == [0.625, 0.625]


@pytest.mark.parametrize("pattern", ["text/a.csv.gz", "text/*.gz", "text/**/a.*"])
def test_an_audit_reads_an_object_or_a_pattern(service, put, pattern):
    put("text/a.csv.gz", gzip.compress(decisions(COUNTS).to_csv(sep=";").encode("utf-16")))
    put("text/deeper/b.gz", b"not a table")
    address = f"s3://{service.bucket}/{pattern}"
    flags = ["--decision", "decision", "--favorable", "1", "--facet", "g", "--format", "json"]
    ran = subprocess.run([BIASMON, "audit", address, *flags], capture_output=True, text=True)
    assert [own["value"] for own in json.loads(ran.stdout) if own["metric"] == "DI"] == [0.625]


def test_failures_name_the_address_and_no_key(files, service, put, monkeypatch):
    files.configure(source={"path": f"s3://{service.bucket}/absent"})
    ran = files.run("scan")
    assert (ran.status, f"No object matches s3://{service.bucket}/absent" in ran.err) == (2, True)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
    ran = files.run("scan")
    assert (ran.status, "ACCESS_DENIED" in ran.err, "hunter2" in ran.err) == (1, True, False)
