"""What is concluded from counts: pairs, measurements and alerts."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from typing import Any, Literal, NamedTuple

from monitor.core.values import canonical

Cause = Literal["window", "backfill", "revision", "config", "baseline", "upgrade"]

Record = dict[str, Any]


@dataclass(frozen=True)
class Pairs:
    """Members of a group, each matched with a distinct member of the reference."""

    pairs: int = 0
    b: int = 0  # only the reference member got a favorable decision
    c: int = 0  # only the group's member did
    unmatched: int = 0  # sampled members left without a partner
    balance: dict[str, float] = field(default_factory=dict)  # standardised mean difference
    divergences: list[dict[str, Any]] = field(default_factory=list)  # by feature, largest first
    explained: float = 0.0  # how much of b - c the features' differences within pairs predict
    # For FlipTest: the members with neighbours, and by how much their votes were rounded up in all.
    voted: int = 0
    rounding: float = 0.0


Pairings = dict[tuple[str, str], Pairs]  # by (facet, group)


class Why(Enum):
    """Why a metric has no value. Each member's value opens the message that people read."""

    NOT_CONFIGURED = "not configured: "  # a column that it needs was not named
    NOT_DEFINED = "not defined: "  # it has no meaning for this kind of decision or facet
    NOT_IDENTIFIABLE = "not identifiable: "  # no amount of such data could give it
    INFINITE = "infinite: "
    NO_DATA = ""  # these rows don't give it, and others may

    def because(self, detail: str) -> "Reason":
        reason = Reason(self.value + detail)
        reason.why = self
        return reason

    def covers(self, reason: "Reason | None") -> bool:
        return reason is not None and reason.why is self


class Unfit(Enum):
    """Why a regression has no estimate. Cubes keep the name, and the control that fills `{}`."""

    EMPTY = "the control {} has no values. Drop it, or name another column"
    FEW_PEOPLE = "too few rows: the group and the reference each need 10 people with every control"
    FEW_ROWS = "too few rows: it takes 5 for each coefficient. Use fewer controls, or more rows"
    FEW_EVENTS = (
        "too few rows: it takes 5 decisions of the rarer kind for each coefficient. Use fewer "
        "controls, or more rows"
    )
    MANY_CATEGORIES = "the control {} has over 100 categories. Use a coarser column"
    CONSTANT = "the control {} is constant in these two groups. Drop it"
    COLLINEAR = "the control {} is collinear with the group or with other controls. Drop it"
    ALL_ALIKE = "everyone in the two groups got the same, so there is no gap to adjust"
    ONE_SIDED = "separation: the group or the reference has only one kind of decision"
    PURE_CATEGORY = (
        "separation: a category of the control {} has only one kind of decision. Pool it with "
        "another, or leave its rows out"
    )
    SEPARATED = (
        "separation: the control {}, alone or with others, predicts decisions perfectly. Drop it, "
        "or leave out the rows that it settles"
    )


class Reason(str):
    """A message that knows its `Why`. It is printed and stored as plain text."""

    why = Why.NO_DATA

    @classmethod
    def decode(cls, stored: str) -> "Reason":
        why = next(why for why in Why if stored.startswith(why.value))
        return why.because(stored.removeprefix(why.value))

    @property
    def detail(self) -> str:
        return self.removeprefix(self.why.value)


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, or the reason that there is none."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    reason: Reason | None = None
    detail: dict[str, Any] | None = None
    # For alerts on metrics that have no score test. These three are not stored.
    error: float = 0.0  # its standard error
    bias: float = 0.0  # by how much it tends to exceed the true value
    rows: float = 0  # of the scarcest kind that it rests on

    @property
    def warning(self) -> str:
        return warning_in(self.detail)


def warning_in(detail: dict[str, Any] | None) -> str:
    """Why the value may mislead, if it may."""
    return str((detail or {}).get("warning", ""))


@dataclass(frozen=True)
class Measurement:
    facet: str
    group: str
    reference: str
    metric: str
    estimate: Estimate
    n_group: int
    n_reference: int
    n_unknown: int
    provisional: bool
    inferred: bool = False


class AlertKey(NamedTuple):
    """What an alert is about. A data alert may have no facet or group: then they are ""."""

    kind: str  # limit, drift or data; or watch, for a limit that never pages
    facet: str
    group: str
    metric: str


def key_of_record(record: Record) -> AlertKey:
    return AlertKey(*(record[part] or "" for part in AlertKey._fields))


@dataclass(frozen=True)
class AlertDetail:
    """What a window showed about one alert."""

    value: float | None
    limit: float | None
    message: str


@dataclass(frozen=True)
class Transition:
    """An alert starting or stopping at a window."""

    key: AlertKey
    firing: bool
    position: int
    window_end: datetime
    detail: AlertDetail


@dataclass(frozen=True)
class AlertEvent:
    """A transition as it is recorded, with why it was found when it was."""

    transition: Transition
    cause: Cause
    historical: bool
    order: tuple[datetime, int]  # where it stands among the alert's other events
    explanation: dict[str, Any] | None = None  # of an alert that starts, as `explain` prints it


@dataclass(frozen=True)
class Check:
    """Where one alert stands now."""

    key: AlertKey
    state: Literal["ok", "watch", "firing", "blind"]
    limit_low: float | None = None
    limit_high: float | None = None
    pooled: float | None = None  # the metric over recent windows together
    detectable_gap: float | None = None
    warm_up: int | None = None  # windows until its noise has been learned
    mix_shift: float | None = None  # of drift: what the mix of strata adds to `pooled`
    inferred: bool = False


def encode_pairs(pairings: Pairings) -> str:
    return canonical([[*key, vars(pairs)] for key, pairs in sorted(pairings.items())])


def without_fit(encoded: str) -> str:
    """Encoded pairs less what is fitted to them, which older stores lack and rounding may move."""
    entries = json.loads(encoded)
    for *_, pairs in entries:
        for name in ("explained", "voted", "rounding"):
            pairs.pop(name, None)
    return canonical(entries)


def decode_pairs(text: str) -> Pairings:
    return {(facet, group): Pairs(**pairs) for facet, group, pairs in json.loads(text)}


def pooled_pairs(windows: Iterable[Pairings]) -> Pairings:
    """As much of each group's pairs as adds across windows."""
    pooled: Pairings = {}
    for pairings in windows:
        for key, own in pairings.items():
            before = pooled.get(key, Pairs())
            pooled[key] = Pairs(
                before.pairs + own.pairs,
                before.b + own.b,
                before.c + own.c,
                before.unmatched + own.unmatched,
                explained=before.explained + own.explained,
                voted=before.voted + own.voted,
                rounding=before.rounding + own.rounding,
            )
    return pooled
