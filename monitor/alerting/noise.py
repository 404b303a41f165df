"""How much a series moves for no lasting reason, learned from its own earlier windows.

Sampling variance covers independent rows. People who repeat, busy days and weekends add to it. That
extra is learned from the differences between windows, in which a lasting change shows only once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, sqrt
from typing import Any, NamedTuple

from monitor.core.arrays import np

WARM_UP = 56  # daily windows
_SHORTEST_WARM_UP = 12  # windows, however long they are
_SHORTEST_WINDOW = 1 / 24  # days; count windows may span no time at all
_MEMORY, _WEEK = 365, 7  # windows
_Z_90 = 1.2816
_JUMP = 4  # standard deviations: a larger difference is a step or a glitch
_TRICKLE = 25  # times the usual variance: so few rows say nothing of a full window's noise
_CALM_WITHIN = 1.5  # standard errors of the mean square

# Until it is known, noise is taken to be at least this: each person has four rows, and a day tells
# no more than so many people would. The second is for the detector's quickest sum.
_ROWS_A_PERSON = 4
_PEOPLE_A_DAY = 38, 153


class Extra(NamedTuple):
    """One window's variance beyond sampling."""

    slow: float = 0.0  # for evidence that builds up over weeks
    fast: float = 0.0  # and over a few windows
    usual: float = 1.0  # the sampling variance of the windows that showed it


def learn(steps: Sequence[float], variances: Sequence[float]) -> Extra:
    """From the differences between adjacent windows, and each window's sampling variance."""
    if not steps:
        return Extra()
    moves, sampling = np.array(steps), np.array(variances)
    usual = _quantile(sampling, 0.5)
    daily = weekly = max((_quantile(abs(moves), 0.8) / _Z_90) ** 2 / 2, usual)
    if len(sampling) >= 3 * _WEEK:
        jumps = abs(moves) > _JUMP * sqrt(2 * daily)
        weeks = _between_weeks(np.where(jumps, 0, moves))
        if _is_calm(moves, weeks, sampling):
            return Extra(usual=usual)
        # Noise goes both ways, and a step or a ramp only one, so the quieter direction counts.
        swing = max(min(_quantile(weeks, 0.9), _quantile(-weeks, 0.9)), 0)
        weekly = max(_WEEK * (swing / _Z_90) ** 2 / 2, daily)
    fast = (weekly - usual) * (1 + 60 / max(len(sampling), 28))  # a short history understates it
    memory = min(max(weekly / daily / 1.5, 1), 3)  # what outlasts a week
    return Extra(fast * memory, fast, usual)


def _quantile(values: Any, share: float) -> float:
    at = int(share * len(values))
    return float(np.partition(values, at)[at])


def _between_weeks(moves: Any) -> Any:
    """Each mean of seven windows, less that of the seven before."""
    rise = np.arange(1, _WEEK + 1) / _WEEK
    return np.convolve(moves, [*rise, *rise[-2::-1]], "valid")


def _is_calm(moves: Any, weeks: Any, sampling: Any) -> bool:
    """Whether windows and weeks both move no more than sampling alone would make them."""
    by_window = np.sort(moves**2 / (sampling[1:] + sampling[:-1]))[:-1]  # less one step
    by_week = weeks**2 / np.convolve(sampling, np.ones(2 * _WEEK), "valid") * _WEEK**2
    # Overlapping differences aren't independent, and these are the variances of their mean squares.
    return all(
        squares.mean() < 1 + _CALM_WITHIN * sqrt(spread / len(squares))
        for squares, spread in ((by_window, 3), (by_week, 9.6))
    )


@dataclass
class _Series:
    steps: list[float] = field(default_factory=list)
    variances: list[float] = field(default_factory=list)
    last: float = 0.0
    seen: int = 0
    extra: Extra = field(default_factory=Extra)

    def add(self, value: float, variance: float) -> None:
        # Rounded to keep checkpoints small, and here so that a replay gets the same.
        if self.seen:
            self.steps.append(float(f"{value - self.last:.3g}"))
        self.variances.append(float(f"{variance:.3g}"))
        self.last, self.seen = value, self.seen + 1
        if self.seen < 4 * _WEEK or self.seen % _WEEK == 0:
            del self.steps[: 1 - _MEMORY], self.variances[:-_MEMORY]
            self.extra = learn(self.steps, self.variances)


@dataclass
class Noise:
    """What one series has shown so far. `days` is always the length of the window at hand."""

    windows: _Series = field(default_factory=_Series)
    # Short windows can't show what differs from day to day, so their daily means are learned too.
    days: _Series = field(default_factory=_Series)
    today: list[float] = field(default_factory=lambda: [0.0] * 4)  # days, windows, and two sums
    age: float = 0.0  # toward WARM_UP

    def add(self, value: float, variance: float, days: float) -> None:
        self.age += _progress(days)
        if self.windows.seen >= _WEEK and variance > _TRICKLE * self.windows.extra.usual:
            return
        self.windows.add(value, variance)
        if days < 1:
            more = (_progress(days), 1, value, variance)
            self.today = [total + part for total, part in zip(self.today, more, strict=True)]
            length, count, values, variances = self.today
            if length > 0.999:
                self.days.add(values / count, variances / count**2)
                self.today = [0.0] * 4

    def warm_up(self, days: float) -> int:
        """The windows still to come before only learned noise counts."""
        return max(ceil((WARM_UP - self.age) / _progress(days) - 1e-6), 0)

    def variances(self, sampling: float, information: float, days: float) -> tuple[float, float]:
        """The whole variance of this window's value: for slow evidence, and for fast."""
        days = max(days, _SHORTEST_WINDOW)
        slow, fast, usual = self.windows.extra
        # Noise that comes from repeats grows as a window shrinks, and other noise stays as it is.
        if sampling > usual:
            slow, fast = slow * sampling / usual, fast * sampling / usual
        if days < 1:
            slow, fast = (
                max(slow, self.days.extra.slow / days),
                max(fast, self.days.extra.fast / days),
            )
        if self.warm_up(days):
            least_slow, least_fast = (
                sampling * (_ROWS_A_PERSON - 1 + information / people / sqrt(days))
                for people in _PEOPLE_A_DAY
            )
            slow, fast = max(slow, least_slow), max(fast, least_fast)
        return sampling + slow, sampling + fast

    def encode(self) -> list[Any]:
        return [
            *(list(vars(own).values()) for own in (self.windows, self.days)),
            self.today,
            self.age,
        ]

    @classmethod
    def decode(cls, stored: Sequence[Any]) -> "Noise":
        windows, days = (_Series(*own[:4], extra=Extra(*own[4])) for own in stored[:2])  # type: ignore[misc]
        return cls(windows, days, *stored[2:])


def _progress(days: float) -> float:
    """Eight weeks of short windows make a warm-up, as do fewer long ones."""
    return max(days, _SHORTEST_WINDOW) if days < 1 else min(sqrt(days), WARM_UP / _SHORTEST_WARM_UP)
