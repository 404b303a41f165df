"""One monitor: a spec, beside its source, windows, schedule and policy."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    PrivateAttr,
    field_validator,
    model_validator,
)

from monitor.config.choice import check_codes, check_discovery
from monitor.config.document import Document, expand
from monitor.config.policy import Limit, Policy
from monitor.config.source import Attributes, Outcome, Source
from monitor.core import caps
from monitor.core.cube import crossed, facet_title
from monitor.core.dates import parse_duration, split_period
from monitor.core.errors import InputError
from monitor.core.settings import (
    Duration,
    KeyProblemError,
    Location,
    Moment,
    Name,
    Names,
    Section,
    Zone,
    as_list,
)
from monitor.core.windows import WindowLength
from monitor.core.wording import listed, quoted, suggestion
from monitor.metrics.catalogue import canonical_code
from monitor.metrics.facet import Facet
from monitor.metrics.spec import Decision, Term

_MOST_IN_A_WINDOW = {"hours": 87_600, "days": 3_650, "weeks": 520, "months": 120}
_PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}

MetricCode = Annotated[str, AfterValidator(canonical_code)]


def _parse_period(raw: Any) -> WindowLength:
    count, unit = split_period(raw) or (0, "")
    if not 1 <= count <= _MOST_IN_A_WINDOW.get(unit, 0):
        raise ValueError(
            "Write hours, days, weeks or months, up to ten years, as in 6h, 1d, 2w or 1mo."
        )
    return WindowLength(count, unit)


class Windowing(Section):
    every: Annotated[WindowLength, PlainValidator(_parse_period)] | None = None
    rows: int | None = Field(default=None, ge=1, le=10**12)
    timezone: Zone | None = None
    start: Moment | None = None
    settle: Duration = timedelta(minutes=5)
    revise_for: Duration = timedelta(days=30)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.every is None) == (self.rows is None):
            raise KeyProblemError((), "needs either every (as in 1d) or rows. Give one of them.")
        return self


def _parse_schedule(raw: Any) -> str | timedelta:
    if split_period(raw) and (interval := parse_duration(raw)):
        return interval
    cron = _PRESETS.get(str(raw), " ".join(str(raw).split()))
    try:
        if len(cron.split()) == 5 and next(CronSim(cron, datetime(2024, 1, 1, tzinfo=UTC)), None):
            return cron
    except CronSimError:
        pass
    raise ValueError('Write five cron fields in quotes, as in "*/15 * * * *", or an interval: 15m.')


Schedule = Annotated[str | timedelta, PlainValidator(_parse_schedule)]


def next_run(schedule: Schedule, after: datetime, zone: ZoneInfo) -> datetime:
    if isinstance(schedule, timedelta):
        return after + schedule
    return next(CronSim(schedule, after.astimezone(zone))).astimezone(UTC)


class Reporting(Section):
    min_cell: int = Field(default=10, ge=0, le=10**6)
    sex: Name | None = None  # the facets of Local Law 144's tables; by default, found by name
    race: Name | None = None


class Monitor(Section):
    name: str
    owner: Name = "unassigned"
    source: Source
    decision: Decision
    attributes: Attributes | None = None
    outcome: Outcome | None = None
    facets: dict[Name, Facet] = Field(default={}, max_length=caps.FACETS_PER_MONITOR)
    intersections: tuple[tuple[Name, ...], ...] = Field((), max_length=caps.FACETS_PER_MONITOR)
    strata: Name | None = None
    segments: Names = Field((), max_length=caps.SEGMENTS_PER_MONITOR)
    features: Names = ()
    score: Name | None = None
    terms: dict[Name, Term] = Field(default={}, max_length=caps.TERMS_PER_MONITOR)
    metrics: Annotated[tuple[MetricCode, ...], BeforeValidator(as_list)] = ()
    discover: bool = False
    window: Windowing
    schedule: Schedule = "*/15 * * * *"
    alerts: Policy = Policy()
    report: Reporting = Reporting()

    _document: Document = PrivateAttr(default_factory=lambda: Document("monitors.yml"))
    _location: Location = PrivateAttr(default=("monitors", 0))

    @field_validator("name")
    @classmethod
    def _fits_a_dag_id(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w.-]{0,199}", name) or ".." in name:
            raise ValueError("Use letters, digits, '_', '-' and '.' only: it also names a DAG.")
        return name

    @field_validator("facets", mode="before")
    @classmethod
    def _may_be_a_list(cls, raw: Any) -> Any:
        plain = isinstance(raw, list) and all(isinstance(name, str) for name in raw)
        return dict.fromkeys(raw) if plain else raw

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        for key, side in (("attributes", self.attributes), ("outcome", self.outcome)):
            if side and side.given and bool(side.path) != bool(self.source.path):
                wanted = "path" if self.source.path else "table or query"
                raise KeyProblemError(
                    (key, side.given[0]), f"can't be joined to this kind of source. Use {wanted}."
                )
        check_discovery(self)
        check_codes(self)
        if self.outcome and self.outcome.type != self.decision.type:
            raise KeyProblemError(
                ("outcome", "type"), f"must be the decision's type, {self.decision.type}. Set it."
            )
        if self.decision.type != "binary" and any(f.counterfactual for f in self.facets.values()):
            raise KeyProblemError(("facets",), "has a counterfactual. It needs a binary decision.")
        for key, facet in (("sex", self.report.sex), ("race", self.report.race)):
            if facet and facet not in self.facets:
                raise KeyProblemError(
                    ("report", key), f"is {quoted(facet)}. Use a facet: {listed(self.facets)}."
                )
        names = set(self.facets)
        for index, parts in enumerate(self.intersections):
            at = ("intersections", index)
            if strangers := [part for part in parts if part not in self.facets]:
                raise KeyProblemError(
                    at, f"names {listed(strangers)}. Use facets: {listed(self.facets)}."
                )
            if len(parts) < 2 or len(set(parts)) < len(parts):
                raise KeyProblemError(at, "needs two or more different facets, as in [sex, race].")
            if sum(self.facets[part].inferred for part in parts) > 1:
                raise KeyProblemError(
                    at, "crosses two inferred facets, whose joint probability is unknown. Drop it."
                )
            if crossed(parts) in names:
                raise KeyProblemError(at, f"repeats {quoted(crossed(parts))}. Keep one of them.")
            names.add(crossed(parts))
        return self

    def found_at(self, document: Document, location: Location) -> Self:
        self._document, self._location = document, location
        return self

    def place(self, *keys: str | int) -> str:
        """Where one of this monitor's keys is written, to begin an error with."""
        return self._document.place((*self._location, *keys))

    def file(self, path: str) -> Path:
        """A path from the configuration, which is relative to the configuration's folder."""
        return Path(self._document.name).parent / Path(path).expanduser()

    def source_url(self) -> str:
        return expand(self.source.url or "", self.place("source", "url"))

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.window.timezone or self.source.timezone or "UTC")

    def instant(self, moment: datetime) -> datetime:
        """A moment in UTC; one with no offset is read in the monitor's zone."""
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(UTC)

    @property
    def all_facets(self) -> dict[str, tuple[str, ...]]:
        """Every facet and intersection, with the plain facets that it is made of."""
        plain = {name: (name,) for name in self.facets}
        return plain | {crossed(parts): parts for parts in self.intersections}

    @property
    def estimators(self) -> dict[str, str]:
        """Each facet or intersection that is inferred, with its estimator."""
        return {
            name: self.facets[part].estimator
            for name, parts in self.all_facets.items()
            for part in parts
            if self.facets[part].inferred
        }

    def title(self, facet: str) -> str:
        return facet_title(facet, inferred=facet in self.estimators)

    @property
    def dimensions(self) -> tuple[str, ...]:
        """The columns that each facet is broken down by: strata, then segments."""
        return tuple(dict.fromkeys(filter(None, (self.strata, *self.segments))))

    @property
    def matures_after(self) -> timedelta:
        return self.outcome.matures_after if self.outcome else timedelta(0)

    @property
    def seals_after(self) -> timedelta:
        return self.matures_after + self.window.revise_for

    @property
    def limits(self) -> dict[str, Limit]:
        """Where no value is the favorable one, the default limit on DI has two sides."""
        if self.decision.type == "binary" or "limits" in self.alerts.model_fields_set:
            return self.alerts.limits
        return {"DI": Limit(min=Decimal("0.8"), max=Decimal("1.25"))}


@dataclass(frozen=True)
class BrokenMonitor:
    """A monitor whose configuration is wrong. It stops no other."""

    name: str
    error: InputError


@dataclass(frozen=True)
class Config:
    path: Path
    store: str | None
    store_schema: str | None
    monitors: tuple[Monitor, ...]
    broken: tuple[BrokenMonitor, ...]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(entry.name for entry in self._entries))

    @property
    def _entries(self) -> list[Monitor | BrokenMonitor]:
        return [*self.monitors, *self.broken]

    def store_url(self) -> str:
        return expand(self.store or "biasmon.sqlite", f"{self.path}: store")

    def select(self, names: list[str] | None) -> list[Monitor | BrokenMonitor]:
        """The monitors with these names, or all of them."""
        for name in names or ():
            if name not in self.names:
                raise InputError(
                    f"{self.path} has no monitor {quoted(name)}. {suggestion(name, self.names)}"
                    f"It has {listed(self.names)}."
                )
        return [entry for entry in self._entries if not names or entry.name in names]

    def monitor(self, name: str) -> Monitor:
        entry = self.select([name])[0]
        if isinstance(entry, BrokenMonitor):
            raise entry.error
        return entry
