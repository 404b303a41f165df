"""Run the benchmarks on a private Postgres. The exit status is 1 if a target is missed."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.performance.adjusted import adjusted
from benchmarks.performance.backfill import backfill
from benchmarks.performance.console import console
from benchmarks.performance.files import files
from benchmarks.performance.fleet import fleet
from benchmarks.performance.history import history
from benchmarks.performance.inferred import inferred
from benchmarks.performance.person import person
from benchmarks.performance.small_windows import coverage, small_windows
from benchmarks.performance.startup import startup
from benchmarks.performance.survival import kills, memory, neighbours
from tests.servers.postgres import Postgres


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.performance", description=__doc__)
    names = "backfill files history fleet inferred person startup windows coverage"
    names += " neighbours memory kills console adjusted"
    parser.add_argument("--only", choices=names.split(), action="append")
    parser.add_argument("--before", type=Path, help="an older checkout, to compare with")
    parser.add_argument("--rows", type=int, default=5_000_000, help="in the backfill and the files")
    parser.add_argument("--repeats", type=int, default=3, help="of each timed backfill")
    options = parser.parse_args()
    missed = False
    with Postgres({"shared_buffers": "128MB"}) as server, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        parts = {
            "backfill": backfill(server, folder, options.rows, options.repeats),
            "files": files(folder, options.rows, options.repeats),
            "adjusted": adjusted(folder, options.repeats),
            "history": history(server, folder),
            "fleet": fleet(server, folder),
            "inferred": inferred(server, folder),
            "person": person(server, folder, options.repeats),
            "startup": startup(server, folder, options.before),
            "windows": small_windows(server, folder, options.before, options.repeats),
            "coverage": coverage(options.before),
            "neighbours": neighbours(server, folder, options.repeats),
            "memory": memory(server, folder),
            "kills": kills(server, folder),
            "console": console(server, folder, options.repeats),
        }
        for part in options.only or parts:
            for figure in parts[part]:
                print(figure, flush=True)
                missed |= not figure.met
    return int(missed)


sys.exit(main())
