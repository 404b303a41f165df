"""A whole table, or a period of a log, read as one window: its counts, and a sample."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta

from monitor.config import Monitor
from monitor.core.cube import STORED_DIGITS, Cube
from monitor.core.errors import InputError
from monitor.core.sample import Sample
from monitor.core.windows import Window
from monitor.metrics.spec import Spec
from monitor.sources import open_snapshot
from monitor.sources.counting import CubeReader
from monitor.sources.embedded.snapshot import EmbeddedSnapshot, schema_of
from monitor.sources.embedded.workspace import Workspace
from monitor.sources.files.formats import Table
from monitor.sources.plan import LOG, Field, Plan, make_plan
from monitor.sources.sampling import decode, read_samples, sampled_rows
from monitor.sources.snapshot import EPOCH, SampledRows, Snapshot
from monitor.sources.verify import nobody_left, verify_groups, verify_values

RECENT_DAYS = 30


@dataclass(frozen=True)
class Population:
    """The rows to draw from."""

    snapshot: Snapshot
    window: Window
    period: tuple[datetime, datetime] | None = None  # in the monitor's zone; a table has none

    @property
    def label(self) -> str:
        return self.snapshot.plan.schemas[LOG].label


@dataclass(frozen=True)
class CountedTable:
    population: Population
    reader: CubeReader
    cube: Cube


@contextmanager
def whole_table(spec: Spec, table: Table, digits: int = STORED_DIGITS) -> Iterator[Population]:
    plan = make_plan(spec, {LOG: schema_of(table)}, digits)
    snapshot = EmbeddedSnapshot(Workspace(table.name), plan, {LOG: table})
    yield Population(snapshot, Window(0, EPOCH, EPOCH + timedelta(days=1)))
    snapshot.verify_unchanged()


def count_table(spec: Spec, table: Table, digits: int = STORED_DIGITS) -> CountedTable:
    """A table with no time and no joins, counted as one window."""
    with whole_table(spec, table, digits) as population:
        reader, cube = count_rows(population)
    verify_values(reader, cube, strict=False)
    return CountedTable(population, reader, cube)


def sample_table(counted: CountedTable, most: int | None = None) -> Sample | None:
    snapshot, window = counted.population.snapshot, counted.population.window
    return dict(read_samples(snapshot, [window], [counted.cube.people], most)).get(0)


@contextmanager
def logged_period(
    monitor: Monitor, since: datetime | None, until: datetime | None, now: datetime
) -> Iterator[Population]:
    """By default the period ends with the day of the latest row, and lasts `RECENT_DAYS`."""
    zone = monitor.zone
    with open_snapshot(monitor) as snapshot:
        if until is None:
            latest = max(min(snapshot.last_time() or now, now), since or EPOCH)
            until = datetime.combine(latest.astimezone(zone) + timedelta(days=1), time(), zone)
        until = until.astimezone(zone)
        since = (since or until - timedelta(days=RECENT_DAYS)).astimezone(zone)
        window = Window(0, since.astimezone(UTC), until.astimezone(UTC))
        yield Population(snapshot, window, (since, until))


def draw(
    population: Population,
    most: int,
    features: Mapping[str, Field],
    carried: Mapping[str, Field],
) -> tuple[Cube, Sample]:
    """The counts of all the rows, and about `most` of them, whether or not they were decided."""
    reader, cube = count_rows(population)
    verify_groups(reader, cube)
    plan = replace(population.snapshot.plan, features=dict(features), carried=dict(carried))
    sampled = sample_rows(population, plan, cube.people, most)
    return cube, decode(plan, sampled, decided_only=False)


def count_rows(population: Population) -> tuple[CubeReader, Cube]:
    reader = CubeReader(population.snapshot.plan)
    (cube,) = reader.read(population.snapshot, [population.window])
    if not cube.rows:
        if cube.left_out:
            raise nobody_left(reader.plan, cube)
        if not population.period:
            raise InputError(f"{population.label} has no rows. Name another.")
        since, until = (f"{moment:%Y-%m-%d %H:%M}" for moment in population.period)
        raise InputError(
            f"{population.label} has no rows from {since} to {until}. Name another period with "
            "--from and --to."
        )
    return reader, cube


def sample_rows(population: Population, plan: Plan, size: int, most: int) -> SampledRows:
    sampled = dict(sampled_rows(population.snapshot.under(plan), [population.window], [size], most))
    if not sampled:
        raise InputError(
            f"No row of {population.label} could be sampled by its {plan.id}, which is empty or "
            f"the same throughout. Name a column that identifies a row in "
            f"{plan.spec.place('source', 'id')}."
        )
    return sampled[0]
