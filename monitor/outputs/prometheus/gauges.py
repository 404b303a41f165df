"""Every gauge, and Prometheus's text format.

The client library's writer sorts and escapes every sample's labels at every scrape, which for a
large fleet takes seconds. Here a monitor's lines are written once, and kept until it changes. A
test holds the result equal to the library's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from prometheus_client.core import GaugeMetricFamily, Sample

_MONITOR = ("monitor",)
_FACET = (*_MONITOR, "facet")
_SERIES = (*_FACET, "group", "metric")
_RULE = (*_SERIES, "kind")
_ALERT = ("monitor", "owner", "facet", "group", "metric", "kind")


class Gauge(NamedTuple):
    labels: tuple[str, ...]
    meaning: str


GAUGES = {
    "metric_value": Gauge(_SERIES, "The metric in its latest eligible window."),
    "metric_value_low": Gauge(_SERIES, "Lower end of its 95% interval."),
    "metric_value_high": Gauge(_SERIES, "Upper end of its 95% interval."),
    "metric_p_value": Gauge(_SERIES, "Its p-value against parity."),
    "alert_firing": Gauge(_ALERT, "1 while the alert is firing, else 0."),
    "alert_watch": Gauge(_ALERT, "1 while the pooled value is outside the limit, unproven."),
    "alert_blind": Gauge(_ALERT, "1 while the check has nothing to judge."),
    "alert_ticket": Gauge(_ALERT, "1 for an incident found only after it ended, until acked."),
    "alert_muted": Gauge(_ALERT, "1 while a mute covers the alert."),
    "alert_since_timestamp_seconds": Gauge(_RULE, "Start of the window that raised the alert."),
    "alert_message_info": Gauge((*_RULE, "message"), "1 while it fires; gives what raised it."),
    "alert_ticket_info": Gauge((*_RULE, "message"), "1 for a ticket; gives what happened."),
    "alert_cause_info": Gauge((*_RULE, "cause"), "1 while it fires; gives its leading cause."),
    "alert_limit_low": Gauge(_RULE, "The lower limit, or the lower edge of the drift range."),
    "alert_limit_high": Gauge(_RULE, "The upper limit, or the upper edge of the drift range."),
    "alert_pooled_value": Gauge(_RULE, "The metric over the last 28 eligible windows together."),
    "alert_detectable_gap": Gauge(_RULE, "The least breach that 28 windows would reveal."),
    "window_end_timestamp_seconds": Gauge(_MONITOR, "End of the latest window with rows."),
    "mature_window_end_timestamp_seconds": Gauge(_MONITOR, "End of the latest mature one."),
    "window_rows": Gauge(_MONITOR, "Rows in the latest window with rows."),
    "invalid_decision_rows": Gauge(_MONITOR, "Those of them with an invalid decision."),
    "group_rows": Gauge((*_FACET, "group"), "Those of them in each group."),
    "unknown_rows": Gauge(_FACET, "Those of them in no group."),
    "facet_inferred": Gauge(_FACET, "1 for a facet whose groups are probabilities."),
    "conflicting_rows": Gauge(_FACET, "Unknown rows whose attributes conflict."),
    "attribute_coverage_ratio": Gauge(_FACET, "Share of rows with a known group."),
    "outcome_coverage_ratio": Gauge(_MONITOR, "Share of mature rows with an outcome."),
    "pending_rows": Gauge(_MONITOR, "Rows waiting to fill the next count window."),
    "last_success_timestamp_seconds": Gauge(_MONITOR, "When a scan last succeeded; 0 if never."),
    "scan_deadline_timestamp_seconds": Gauge(_MONITOR, "When three scans will have been missed."),
    "data_deadline_timestamp_seconds": Gauge(_MONITOR, "When a new window with rows is overdue."),
    "scan_duration_seconds": Gauge(_MONITOR, "How long the last scan took."),
    "scan_windows": Gauge(_MONITOR, "Windows that it read."),
    "scan_rows": Gauge(_MONITOR, "Rows in those windows."),
    "scan_failures": Gauge(_MONITOR, "Scans that have failed since the last one succeeded."),
    "last_error_timestamp_seconds": Gauge(_MONITOR, "When the last of those failed."),
    "last_error_info": Gauge((*_MONITOR, "error"), "1 after a failed scan; gives why."),
    "stray_rows": Gauge(_MONITOR, "Rows dated long before the log starts, and in no window."),
    "notifications_waiting": Gauge(_MONITOR, "Messages to the owner that are not yet sent."),
    "monitor_info": Gauge(("monitor", "owner"), "Always 1; gives each monitor's owner."),
    "monitor_renamed_info": Gauge((*_MONITOR, "to"), "1 for a day after a rename."),
    "monitor_ended": Gauge(_MONITOR, "1 once the monitor has reached its window.end."),
    "config_valid": Gauge(_MONITOR, "0 while the monitor's configuration can't be loaded."),
    "store_stale": Gauge((), "1 while the store doesn't answer, and these values are old."),
    "store_read_timestamp_seconds": Gauge((), "While they are old, when they were read."),
}


def empty_families() -> dict[str, GaugeMetricFamily]:
    return {
        name: GaugeMetricFamily(f"biasmon_{name}", gauge.meaning, labels=gauge.labels)
        for name, gauge in GAUGES.items()
    }


@dataclass
class Samples:
    """Some of one monitor's samples, by gauge."""

    samples: dict[str, list[Sample]] = field(default_factory=dict)

    @cached_property
    def text(self) -> dict[str, bytes]:
        return {gauge: "".join(map(_line, own)).encode() for gauge, own in self.samples.items()}


def render(blocks: Sequence[Samples]) -> bytes:
    parts = []
    for name, gauge in GAUGES.items():
        parts.append(
            f"# HELP biasmon_{name} {gauge.meaning}\n# TYPE biasmon_{name} gauge\n".encode()
        )
        parts += [block.text.get(name, b"") for block in blocks]
    return b"".join(parts)


def _line(sample: Sample) -> str:
    labels = f"{{{_labels(*sample.labels.items())}}}" if sample.labels else ""
    return f"{sample.name}{labels} {sample.value!r}\n"


@lru_cache(maxsize=4096)  # several gauges share each set
def _labels(*pairs: tuple[str, str]) -> str:
    def escaped(value: str) -> str:
        return value.replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")

    return ",".join(f'{name}="{escaped(value)}"' for name, value in sorted(pairs))
