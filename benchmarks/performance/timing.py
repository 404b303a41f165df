"""Running a whole process, and what it cost."""

import os
import subprocess
import sys
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import median

BIASMON = str(Path(sys.executable).with_name("biasmon"))

# From a small parent, as a child's peak memory starts at that of the process that forked it.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, used.ru_maxrss, used.ru_utime + used.ru_stime)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    cpu_seconds: float


def environment(checkout: Path | None) -> dict[str, str]:
    """One in which `monitor` is that checkout's, with bytecode kept as an installation has it."""
    chosen = {"PYTHONPATH": str(checkout.resolve())} if checkout else {}
    return os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | chosen


def cost_of(*argv: object, checkout: Path | None = None) -> Cost:
    command = [sys.executable, "-c", _MEASURE, *map(str, argv)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment(checkout))
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, peak, cpu = map(float, done.stdout.split())
    return Cost(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), cpu)


def typical(costs: list[Cost]) -> Cost:
    """The median times and the highest peak."""
    seconds, peaks, cpu = zip(*map(astuple, costs), strict=True)
    return Cost(median(seconds), max(peaks), median(cpu))


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = ""
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool:
        most = float("inf") if self.at_most is None else self.at_most
        return (self.at_least or 0) <= self.value <= most

    def __str__(self) -> str:
        target = f"at most {self.at_most:g}" if self.at_most is not None else ""
        target = f"at least {self.at_least:g}" if self.at_least else target
        verdict = f"{target}: {'met' if self.met else 'MISSED'}" if target else ""
        return f"{self.name:<58}{self.value:>9.2f} {self.unit:<4}{verdict}"
