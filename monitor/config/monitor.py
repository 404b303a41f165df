"""One monitor: a spec, beside its source, windows, schedule and policy."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import (
    Field,
    PlainValidator,
    PrivateAttr,
    field_validator,
    model_validator,
)

from monitor.config.connections import resolve
from monitor.config.document import expand
from monitor.config.policy import Limit, Policy
from monitor.config.source import Attributes, JoinedOutcome, Source
from monitor.config.web import Web
from monitor.core.dates import parse_duration, split_period
from monitor.core.errors import InputError
from monitor.core.settings import (
    Duration,
    KeyProblemError,
    Moment,
    Name,
    Section,
    Zone,
)
from monitor.core.windows import WindowLength
from monitor.core.wording import listed, quoted, suggestion
from monitor.metrics.catalogue import FROM_FEATURES
from monitor.metrics.rows import Rows
from monitor.metrics.spec import Spec, TableSpec

_MOST_IN_A_WINDOW = {"hours": 87_600, "days": 3_650, "weeks": 520, "months": 120}
_PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}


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
    end: Moment | None = None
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
    ethnicity: Name | None = None

    @property
    def facets(self) -> dict[str, str]:
        """Those that are named, by their keys."""
        return self.model_dump(exclude={"min_cell"}, exclude_none=True)


class _Named(Section):
    """Apart from `Monitor`, so that errors list these keys before the spec's."""

    name: str
    owner: Name = "unassigned"
    source: Source


class Monitor(Spec, _Named):
    attributes: Attributes | None = None
    outcome: JoinedOutcome | None = None
    discover: bool = False
    window: Windowing
    schedule: Schedule = "*/15 * * * *"
    alerts: Policy = Policy()
    report: Reporting = Reporting()

    _url_folders: dict[str, Path] = PrivateAttr(default={})  # by section
    _notifies: bool = PrivateAttr(default=False)

    @field_validator("name")
    @classmethod
    def check_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w.-]{0,199}", name) or ".." in name:
            raise ValueError("Use letters, digits, '_', '-' and '.' only: it also names a DAG.")
        return name

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        for key, side in (("attributes", self.attributes), ("outcome", self.outcome)):
            if side and side.given and self.source.path and not (side.path or side.url):
                raise KeyProblemError(
                    (key, side.given[0]), "is in no database, as the log is a file. Add url."
                )
        self._check_discovery()
        if self.window.start and self.end and self.end <= self.instant(self.window.start):
            raise KeyProblemError(
                ("window", "end"), "is not after start. Use the day after the last one."
            )
        self.alerts.check_against(self, ("alerts",))
        for key, facet in self.report.facets.items():
            if facet and facet not in self.facets:
                raise KeyProblemError(
                    ("report", key), f"is {quoted(facet)}. Use a facet: {listed(self.facets)}."
                )
        return self

    def _check_discovery(self) -> None:
        """Discovery has what it needs, and only a monitor that runs it goes without facets."""
        if self.discover and not self.features:
            raise KeyProblemError(
                ("discover",), "needs features. List the columns to search there."
            )
        if self.discover and self.decision.type != "binary":
            raise KeyProblemError(
                ("discover",), "needs a binary decision. Drop it, or set favorable."
            )
        if self.facets:
            return
        if not self.discover:
            raise KeyProblemError(
                ("facets",),
                "is missing. Name a protected attribute or, if there is none, set discover: true.",
            )
        keys = ("intersections", "strata", "segments", "score", "terms", "controls", "reasons")
        unused = {(key,): getattr(self, key) for key in keys}
        for place, given in (*unused.items(), (("alerts", "drift"), self.alerts.drift)):
            if given:
                raise KeyProblemError(place, "is for comparing groups. Drop it, or add facets.")

    @property
    def rows(self) -> Rows:
        return self.source

    @property
    def spec(self) -> TableSpec:
        """What it measures, apart from its log, to count another table in the same way."""
        alone = TableSpec.model_construct(**{key: getattr(self, key) for key in Spec.model_fields})
        return alone.written_at(self._place, self._folder)

    def source_url(self) -> str:
        return self.url_of("source")

    def url_of(self, section: str) -> str:
        """That of source, attributes or outcome. A database file is found as any path is."""
        folder = self._url_folders.get(section, self._folder)
        url = resolve(getattr(self, section).url or "", self.place(section, "url"), folder)
        local = re.fullmatch(r"((?:duckdb|sqlite)[+\w]*:///)(?!file:)(.+)", url)
        return f"{local[1]}{folder / Path(local[2]).expanduser()}" if local else url

    def with_urls_written_in(self, folders: dict[str, Path]) -> Self:
        self._url_folders = folders
        return self

    @property
    def notifies(self) -> bool:
        """Whether `notify` has a route to its owner."""
        return self._notifies

    def with_routes(self, notify: Mapping[str, tuple[str, ...]]) -> Self:
        self._notifies = bool(notify.get(self.owner))
        return self

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.window.timezone or self.source.timezone or "UTC")

    def instant(self, moment: datetime) -> datetime:
        """A moment in UTC; one with no offset is read in the monitor's zone."""
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(UTC)

    @property
    def end(self) -> datetime | None:
        """No window starts at or after this."""
        return self.window.end and self.instant(self.window.end)

    @property
    def finds_maturity(self) -> bool:
        """With no `matures_after`, a scan looks at which windows are still getting outcomes."""
        return self.outcome is not None and not self.matures_after

    @property
    def seals_after(self) -> timedelta:
        return self.matures_after + self.window.revise_for

    @property
    def limits(self) -> dict[str, Limit]:
        return self.alerts.limits_for(self)

    @property
    def judged(self) -> list[tuple[str, str]]:
        return self.alerts.judged(self)

    @property
    def codes_from_features(self) -> set[str]:
        """The costly metrics to work out from each window's sample: only those that are wanted."""
        wanted = {*self.codes, *(code for _, code in self.judged)}
        return wanted.intersection(FROM_FEATURES) if self.features else set()


@dataclass(frozen=True)
class BrokenMonitor:
    """A monitor whose configuration is wrong. It stops no other."""

    name: str
    error: InputError
    is_file: bool = False  # an included one, whose monitors are not known


@dataclass(frozen=True)
class Config:
    path: Path
    store: str | None
    store_schema: str | None
    monitors: tuple[Monitor, ...]
    broken: tuple[BrokenMonitor, ...]
    notify: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)  # by owner
    web: Web = field(default_factory=Web)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(entry.name for entry in self._entries))

    @property
    def _entries(self) -> list[Monitor | BrokenMonitor]:
        return [*self.monitors, *self.broken]

    def store_url(self) -> str:
        return resolve(self.store or "biasmon.sqlite", f"{self.path}: store", self.path.parent)

    def web_url(self) -> str | None:
        """None too if its variable is not set: a link is not worth losing a notification for."""
        with suppress(InputError):
            url = expand(self.web.url or "", f"{self.path}: web.url", self.path.parent)
            return url.rstrip("/") or None
        return None

    def select(self, names: list[str] | None) -> list[Monitor | BrokenMonitor]:
        """The monitors with these names, or all of them."""
        for name in names or ():
            if name not in self.names:
                raise InputError(
                    f"{self.path} has no monitor {quoted(name)}. {suggestion(name, self.names)}"
                    f"It has {listed(self.names)}."
                    + "".join(f" {own.error}" for own in self.broken if own.is_file)
                )
        return [entry for entry in self._entries if not names or entry.name in names]

    def monitor(self, name: str) -> Monitor:
        entry = self.select([name])[0]
        if isinstance(entry, BrokenMonitor):
            raise entry.error
        return entry
