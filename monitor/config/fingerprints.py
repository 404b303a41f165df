"""The three parts of a monitor's configuration, by what a change to each invalidates.

These documents are stored and hashed, so a key added later must be left out while it has its
default. Otherwise an upgrade would look like a change to every monitor.
"""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from monitor.config.choice import codes_from_features
from monitor.config.monitor import Monitor


def canonical(document: Any) -> str:
    return json.dumps(document, sort_keys=True, separators=(",", ":"), default=str)


def digest(document: Any) -> str:
    return hashlib.sha256(canonical(document).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Definition:
    document: dict[str, Any]

    @property
    def fingerprint(self) -> str:
        return digest(self.document)


def window_definition(monitor: Monitor) -> Definition:
    """Which rows fall in which window. A change starts a new series."""
    window, source = monitor.window, monitor.source
    document: dict[str, Any] = {
        "time": source.time,
        "source_timezone": source.timezone,
        "start": window.start and monitor.instant(window.start).isoformat(),
    }
    if window.every:
        return Definition(document | {"every": str(window.every), "timezone": monitor.zone.key})
    return Definition(document | {"rows": window.rows, "id": source.id, "log": _log(monitor)})


def extraction_definition(monitor: Monitor) -> Definition:
    """How a window's rows become counts. A change re-reads what the source still has."""
    return Definition(
        {
            "log": _log(monitor),
            "source": _set_keys(monitor.source, "url", "path", "statement_timeout", "query"),
            "decision": _set_keys(monitor.decision, "adverse"),
            "attributes": _set_keys(monitor.attributes, "path"),
            "outcome": _set_keys(monitor.outcome, "path", "matures_after", "missing"),
            "facets": {
                name: _set_keys(facet, "estimator") for name, facet in monitor.facets.items()
            },
            "intersections": sorted(map(list, monitor.intersections)),
            "strata": monitor.strata,
            "segments": sorted(monitor.segments),
            "features": sorted(monitor.features),
        }
        | _unless_empty(
            score=monitor.score,
            terms={name: _set_keys(term, "adverse") for name, term in monitor.terms.items()},
            from_features=sorted(codes_from_features(monitor)),
            # Findings can't be replayed from counts, so they are read again if this changes.
            discover=monitor.discover and {"missing": monitor.outcome and monitor.outcome.missing},
        )
    )


def policy_definition(monitor: Monitor) -> Definition:
    """How counts are judged. A change replays from the store."""
    alerts, drift = monitor.alerts, monitor.alerts.drift
    adverse = {"": monitor.decision.adverse} | {n: t.adverse for n, t in monitor.terms.items()}
    return Definition(
        {
            "matures_after": monitor.matures_after.total_seconds(),
            "missing": monitor.outcome.missing if monitor.outcome else None,
            "limits": {code: _set_keys(limit) for code, limit in monitor.limits.items()},
            "baseline": drift and _set_keys(drift.baseline),
            "tolerance": drift and {code: str(t) for code, t in drift.tolerance.items()},
            "data": alerts.data.model_dump(),
            "false_alarms_per_year": alerts.false_alarms_per_year,
        }
        | _unless_empty(
            metrics=list(monitor.metrics),
            adverse={name: way for name, way in adverse.items() if way},
            corrected=sorted(n for n, f in monitor.facets.items() if f.estimator == "corrected"),
        )
    )


def baseline_digest(monitor: Monitor) -> str:
    """The configured baseline. One that a person accepts stands until this changes."""
    return digest(policy_definition(monitor).document["baseline"])


def facets_in_common(one: dict[str, Any], other: dict[str, Any]) -> set[str]:
    """The facets whose decisions and outcomes two extraction definitions count alike."""

    def counted(document: dict[str, Any], facet: str) -> list[Any]:
        shared = [document[key] for key in ("log", "decision", "attributes", "outcome")]
        own = ("column", "groups", "bisg", "probabilities")
        return [*shared, *map(document["facets"][facet].get, own)]

    both = one["facets"].keys() & other["facets"].keys()
    return {facet for facet in both if counted(one, facet) == counted(other, facet)}


def facet_fingerprint(monitor: Monitor, name: str) -> str:
    """What a default reference was chosen under. It stays chosen while this stays the same."""
    keys = _set_keys(monitor.facets[name], "reference", "counterfactual", "estimator")
    return digest([name, keys])


def _unless_empty(**keys: Any) -> dict[str, Any]:
    return {name: value for name, value in keys.items() if value}


def _log(monitor: Monitor) -> str | None:
    return monitor.source.table or monitor.source.query


def _set_keys(section: BaseModel | None, *left_out: str) -> dict[str, Any] | None:
    if section is None:
        return None
    keys = section.model_dump(exclude=set(left_out), exclude_defaults=True, warnings=False)
    plain: dict[str, Any] = json.loads(canonical(keys))
    return plain
