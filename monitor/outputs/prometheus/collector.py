"""The collector. It reads the store and nothing else."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from prometheus_client.core import GaugeMetricFamily, Sample
from prometheus_client.registry import Collector

from monitor.alerting.data import with_limit
from monitor.config.load import WatchedConfig
from monitor.core.errors import LockedError
from monitor.core.results import AlertKey
from monitor.core.wording import period
from monitor.outputs.prometheus.gauges import GAUGES, Samples, empty_families, render
from monitor.store.connection import Store
from monitor.store.mutes import is_muted
from monitor.store.reading import ReadModel

# Label values, which start with the monitor, and the gauges that have just those labels.
_Labelled = tuple[tuple[str, ...], Mapping[str, float | datetime | None]]


class Page(NamedTuple):
    text: bytes
    stale: bool


class StoreCollector(Collector):
    """Every scrape asks the store, but rebuilds only the monitors that a scan has since changed."""

    def __init__(self, config: WatchedConfig, store: Store) -> None:
        self._config, self._store = config, store
        self._lock, self._turn = threading.Lock(), threading.Lock()
        self._built: dict[str, tuple[object, Samples]] = {}
        self._reading: Future[list[Samples]] | None = None
        self._last_good: tuple[datetime, list[Samples]] | None = None

    def describe(self) -> Iterable[GaugeMetricFamily]:
        return empty_families().values()

    def collect(self) -> Iterable[GaugeMetricFamily]:
        families = empty_families()
        for block in self._blocks():
            for gauge, samples in block.samples.items():
                families[gauge].samples += samples
        return families.values()

    def page(self, seconds: float) -> Page:
        """What `collect` gives, as the text of a scrape. It raises if the store refuses.

        If the store is locked, or doesn't answer in time, the last good values are marked stale.
        """
        with self._turn:
            if self._reading is None or self._reading.done():
                self._reading = Future()
                threading.Thread(target=self._read, args=[self._reading], daemon=True).start()
            reading = self._reading
        try:
            blocks = reading.result(seconds if self._last_good else 2 * seconds)
        except (TimeoutError, LockedError):
            if self._last_good is None:
                raise LockedError("The store is locked or slow, and has yet to be read.") from None
            read_at, blocks = self._last_good
            return Page(render([*blocks, _staleness(read_at)]), stale=True)
        return Page(render(blocks), stale=False)

    def _read(self, reading: Future[list[Samples]]) -> None:
        try:
            self._last_good = datetime.now(UTC), self._blocks()
            reading.set_result(self._last_good[1])
        except Exception as error:
            reading.set_exception(error)

    def _blocks(self) -> list[Samples]:
        config = self._config.current()
        valid = {monitor.name: monitor.owner for monitor in config.monitors}
        with self._store.reading() as view:
            view.touch_every_table()
            stored, waiting = view.monitors, view.waiting()
            # A monitor with a broken configuration keeps its series: a typo mustn't resolve a page.
            owners = {
                name: valid.get(name) or (stored[name].owner if name in stored else "unassigned")
                for name in config.names
            }
            gauged: list[_Labelled] = [
                *(
                    r
                    for name, owner in owners.items()
                    for r in _health(name, owner, stored.get(name))
                ),
                *(((n,), {"config_valid": self._config.readable and n in valid}) for n in owners),
                *(((n,), {"notifications_waiting": n in waiting and waiting[n].n}) for n in owners),
                *_tickets_and_mutes(view, owners),
                *(
                    (names, {"monitor_renamed_info": 1})
                    for names in sorted(view.renames(datetime.now(UTC) - timedelta(days=1)))
                ),
            ]
            return [*_by_monitor(gauged).values(), *self._results(view, stored, owners)]

    def _results(
        self, view: ReadModel, stored: Mapping[str, Any], owners: Mapping[str, str]
    ) -> list[Samples]:
        upkeeps = view.upkeeps()
        versions = {
            name: (owners[name], row.last_written, upkeeps)
            for name, row in stored.items()
            if name in owners
        }
        with self._lock:
            kept = {n: built for n, built in self._built.items() if built[0] == versions.get(n)}
            if stale := sorted(versions.keys() - kept.keys()):
                fresh = _by_monitor(
                    _values(view, stale),
                    _sizes(view, stale, stored),
                    _alerts(view, stale, owners),
                    _raised(view, stale),
                )
                kept |= {name: (versions[name], fresh.get(name, Samples())) for name in stale}
            self._built = kept
        return [kept[name][1] for name in versions]


def _by_monitor(*sources: Iterable[_Labelled]) -> dict[str, Samples]:
    built: dict[str, Samples] = {}
    for label_values, gauges in (own for source in sources for own in source):
        samples = built.setdefault(label_values[0], Samples()).samples
        labels = dict(zip(GAUGES[next(iter(gauges))].labels, label_values, strict=True))
        for gauge, value in gauges.items():
            if value is not None:
                number = value.timestamp() if isinstance(value, datetime) else float(value)
                samples.setdefault(gauge, []).append(Sample(f"biasmon_{gauge}", labels, number))
    return built


def _staleness(read_at: datetime) -> Samples:
    values = {"store_stale": 1.0, "store_read_timestamp_seconds": read_at.timestamp()}
    return Samples({gauge: [Sample(f"biasmon_{gauge}", {}, own)] for gauge, own in values.items()})


def _health(name: str, owner: str, row: Any) -> Iterator[_Labelled]:
    yield (name, owner), {"monitor_info": 1}
    ended = bool(row and row.ended)
    gauges = {
        "monitor_ended": ended,
        "scan_failures": (row and row.failures) or 0,
        "last_success_timestamp_seconds": (row and row.last_success) or 0,
        "scan_deadline_timestamp_seconds": (row and row.scan_deadline) or (None if ended else 0),
    }
    if row:
        gauges |= {
            "data_deadline_timestamp_seconds": row.data_deadline,
            "window_end_timestamp_seconds": row.latest_window_end,
            "mature_window_end_timestamp_seconds": row.mature_window_end,
            "window_rows": row.latest_n_rows,
            "invalid_decision_rows": row.latest_n_invalid,
            "outcome_coverage_ratio": row.mature_n_rows
            and row.mature_n_outcomes / row.mature_n_rows,
            "pending_rows": row.pending_rows,
            "scan_duration_seconds": row.scan_seconds,
            "scan_windows": row.windows_read,
            "scan_rows": row.rows_read,
            "last_error_timestamp_seconds": row.last_error_at,
            "stray_rows": row.stray_rows,
        }
    yield (name,), gauges
    if row and row.last_error:
        yield (name, row.last_error), {"last_error_info": 1}


def _values(view: ReadModel, monitors: Sequence[str]) -> Iterator[_Labelled]:
    gauges = ("metric_value", "metric_value_low", "metric_value_high", "metric_p_value")
    for row in view.latest_values(monitors):
        yield row[:4], dict(zip(gauges, row[4:], strict=True))


def _sizes(
    view: ReadModel, monitors: Sequence[str], stored: Mapping[str, Any]
) -> Iterator[_Labelled]:
    for row in view.latest_sizes(monitors):
        if row.group_name is not None:
            yield (row.name, row.facet, row.group_name), {"group_rows": row.n_rows}
            continue
        gauges = {
            "unknown_rows": row.n_rows,
            "facet_inferred": 1 if row.inferred else None,
            "conflicting_rows": row.n_conflicts,
            "attribute_coverage_ratio": 1 - row.n_rows / stored[row.name].latest_n_rows,
        }
        yield (row.name, row.facet), gauges


def _routed(row: Any, owners: Mapping[str, str]) -> tuple[str, ...]:
    return row.monitor, owners[row.monitor], row.facet, row.group_name, row.metric, row.kind


def _alerts(
    view: ReadModel, monitors: Sequence[str], owners: Mapping[str, str]
) -> Iterator[_Labelled]:
    for row in view.checks(monitors):
        labels = _routed(row, owners)
        states = ("firing",) if row.kind == "data" else ("firing", "watch", "blind")
        yield labels, {f"alert_{state}": row.state == state for state in states}
        gauges = {
            "alert_limit_low": row.limit_low,
            "alert_limit_high": row.limit_high,
            "alert_pooled_value": row.pooled,
            "alert_detectable_gap": row.detectable_gap,
        }
        yield (row.monitor, *labels[2:]), gauges
        if row.leading_cause:
            yield (row.monitor, *labels[2:], row.leading_cause), {"alert_cause_info": 1}


def _raised(view: ReadModel, monitors: Sequence[str]) -> Iterator[_Labelled]:
    for row in view.firing(monitors):
        labels = row.monitor, row.facet, row.group_name, row.metric, row.kind
        yield labels, {"alert_since_timestamp_seconds": row.window_start}
        message = with_limit(row.metric, row.message, row.limit_value)
        yield (*labels, message), {"alert_message_info": 1}


def _tickets_and_mutes(view: ReadModel, owners: Mapping[str, str]) -> Iterator[_Labelled]:
    tickets = {_routed(row, owners): row for row in view.tickets() if row.monitor in owners}
    for labels, row in tickets.items():
        yield labels, {"alert_ticket": 1}
        span = (
            own.astimezone(view.zones[row.monitor]) for own in (row.window_start, row.window_end)
        )
        said = with_limit(row.metric, row.message, row.limit_value), row.leading_cause or ""
        message = f"In the window of {period(*span)}: {' '.join(said).strip()}"
        yield (row.monitor, *labels[2:], message), {"alert_ticket_info": 1}
    if mutes := view.mutes(list(owners)):
        checks = {_routed(row, owners): row for row in view.checks([own.monitor for own in mutes])}
        for labels, row in (checks | tickets).items():
            if is_muted(mutes, row.monitor, AlertKey(row.kind, *labels[2:5])):
                yield labels, {"alert_muted": 1}
