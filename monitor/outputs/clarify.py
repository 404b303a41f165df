"""Result records in the shape of Clarify's analysis.json."""

from collections.abc import Mapping, Sequence
from typing import Any

from monitor.metrics.catalogue import METRICS
from monitor.onboarding.clarify.analysis import STAGES

_DESCRIPTIONS = {
    "RD": "Recall difference (RD)",
    "SD": "Specificity difference (SD)",
    "FT": "FlipTest (FT); positive is against the group, the opposite of Clarify's sign",
}


def clarify_report(
    records: Sequence[Mapping[str, Any]], label: str | None, favorable: str | None
) -> dict[str, Any]:
    """One window's records, less the metrics that Clarify lacks. No value is altered."""
    return {
        f"{stage}_metrics": {
            "label": label,
            "label_value_or_threshold": favorable,
            "facets": facets,
        }
        for stage, codes in STAGES.items()
        if (facets := _facets(records, {code: name for name, code in codes.items()}))
    }


def _facets(records: Sequence[Mapping[str, Any]], names: Mapping[str, str]) -> dict[str, Any]:
    facets: dict[str, dict[str, list[dict[str, Any]]]] = {}
    for record in records:
        if name := names.get(record["metric"]):
            groups = facets.setdefault(record["facet"], {})
            groups.setdefault(record["group"], []).append(_metric(name, record))
    return {
        facet: [{"value_or_threshold": group, "metrics": own} for group, own in groups.items()]
        for facet, groups in facets.items()
    }


def _metric(name: str, record: Mapping[str, Any]) -> dict[str, Any]:
    description = _DESCRIPTIONS.get(name) or f"{METRICS[record['metric']].name} ({name})"
    error = {"error": record["reason"]} if record["value"] is None else {}
    return {"name": name, "description": description, "value": record["value"]} | error
