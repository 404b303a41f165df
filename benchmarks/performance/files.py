"""`audit` of large files, beside one GROUP BY in DuckDB."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import duckdb

from benchmarks.performance.timing import BIASMON, Figure, cost_of

_LOG = """
SELECT n + 1 AS id, TIMESTAMPTZ '2026-01-01 00:00:00Z' + to_seconds(n // 2) AS decided_at,
       ['white', 'hispanic', 'black', 'asian', 'other'][1 + floor(random() * 5)::int] AS race,
       if(random() < 0.5, 'female', 'male') AS sex,
       'product ' || floor(random() * 8)::int AS product,
       round(random(), 4) AS score, if(random() < 0.6, 'approved', 'denied') AS decision,
       (random() < 0.7)::int AS repaid
FROM range({rows}) AS numbers (n)
"""
_FLAGS = (
    "--decision decision --favorable approved --outcome repaid --outcome-favorable 1 "
    "--facet race --facet sex --strata product --format json"
)
# Each prints the seconds for a large file, less those for a small one, once all is imported.
_TIMED = """
import io, sys, time
from contextlib import redirect_stdout, suppress
{setup}
def seconds(path):
    started = time.perf_counter()
    with redirect_stdout(io.TextIOWrapper(io.BytesIO())), suppress(SystemExit):
        {run}
    return time.perf_counter() - started
seconds(sys.argv[1])
small, large = map(seconds, sys.argv[1:3])
open(sys.argv[3], "w").write(str(large - small))
"""
_AUDIT = _TIMED.format(
    setup="from monitor.cli import app",
    run=f"app(['audit', path, *{_FLAGS.split()}])",
)
_GROUP_BY = _TIMED.format(
    setup="import duckdb",
    run="duckdb.sql(f\"SELECT race, sex, product, decision, repaid, count(*) FROM '{path}' "
    'GROUP BY ALL").fetchall()',
)


def _write(path: Path, rows: int) -> Path:
    duckdb.sql(f"SELECT setseed(0.5); COPY ({_LOG.format(rows=rows)}) TO '{path}'")
    return path


def files(folder: Path, rows: int, repeats: int) -> Iterator[Figure]:
    def seconds(program: str, *paths: Path) -> float:
        cost_of(sys.executable, "-c", program, *paths, folder / "seconds")
        return float((folder / "seconds").read_text())

    def peak(path: Path) -> float:
        return cost_of(BIASMON, "audit", path, *_FLAGS.split()).megabytes

    peaks = {}
    for kind in ("parquet", "csv"):
        paths = _write(folder / f"small.{kind}", 1000), _write(folder / f"log.{kind}", rows)
        rounds = [[seconds(own, *paths) for own in (_GROUP_BY, _AUDIT)] for _ in range(repeats)]
        bare, audit = map(median, zip(*rounds, strict=True))
        peaks[kind] = peak(paths[1])
        yield Figure(f"One GROUP BY of {rows:,} rows of {kind}", bare, "s")
        yield Figure("biasmon audit, less a run on 1,000 rows", audit, "s")
        yield Figure("  over the GROUP BY", audit / bare, "x", at_most=2)
        yield Figure("  peak memory", peaks[kind], "MB", at_most=400)
    larger = peak(_write(folder / "log.parquet", 10 * rows)) / peaks["parquet"]
    yield Figure("Peak memory for ten times the rows of parquet", larger, "x", at_most=1.15)
