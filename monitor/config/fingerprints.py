"""The three parts of a monitor's configuration, by what a change to each invalidates.

These documents are stored and hashed, so a key added later must be left out while it has its
default. Otherwise an upgrade would look like a change to every monitor.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from monitor.config.monitor import Monitor
from monitor.config.policy import DEFAULT_WATCH, Policy
from monitor.core.cube import SCORE, STORED_DIGITS
from monitor.core.settings import set_keys
from monitor.core.values import digest
from monitor.metrics.rows import Rows
from monitor.metrics.spec import Decision, Spec

_ALWAYS_STORED = {"coverage_drop", "invalid_decisions", "shrinkage"}  # even at their defaults
_TIMEOUTS = ("statement_timeout", "lock_timeout")
_DEDUPE = ("dedupe", "dedupe_within")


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
    } | _unless_empty(time_unit=source.time_unit)
    if window.every:
        return Definition(document | {"every": str(window.every), "timezone": monitor.zone.key})
    document |= {"rows": window.rows, "id": source.id, "log": _log(monitor)}
    given = set_keys(source) or {}
    return Definition(document | {key: given[key] for key in ("where", *_DEDUPE) if key in given})


def extraction_definition(monitor: Monitor) -> Definition:
    """How a window's rows become counts. A change re-reads what the source still has."""
    return Definition(
        spec_definition(monitor).document
        | {
            "log": _log(monitor),
            "source": set_keys(monitor.source, "url", "path", "query", *_TIMEOUTS),
            "attributes": set_keys(monitor.attributes, "url", "path"),
        }
        | _unless_empty(
            from_features=sorted(monitor.codes_from_features),
            # Findings can't be replayed from counts, so they are read again if this changes.
            discover=monitor.discover and {"missing": monitor.outcome and monitor.outcome.missing},
        )
    )


def spec_definition(spec: Spec) -> Definition:
    """The part of an extraction definition that any table has, a monitor's log or not."""
    return Definition(
        {
            "decision": set_keys(spec.decision, "adverse"),
            "outcome": set_keys(spec.outcome, "url", "path", "matures_after", "missing"),
            "facets": {name: set_keys(facet, "estimator") for name, facet in spec.facets.items()},
            "intersections": sorted(map(list, spec.intersections)),
            "strata": spec.strata,
            "segments": sorted(spec.segments),
            "features": sorted(spec.features),
        }
        | _unless_empty(
            person=spec.person,
            literal=spec.literal and list(spec.literal.members),
            score=spec.score,
            score_digits=spec.scoring
            and spec.scoring.digits != STORED_DIGITS
            and spec.scoring.digits,
            reasons=sorted(spec.reasons),
            terms={name: set_keys(term, "adverse", "unit") for name, term in spec.terms.items()},
            controls=spec.controls,
        )
    )


def policy_definition(monitor: Monitor) -> Definition:
    """How counts are judged. A change replays from the store."""
    end = monitor.end and monitor.end.isoformat()
    return Definition(judging_definition(monitor, monitor.alerts).document | _unless_empty(end=end))


def judging_definition(spec: Spec, policy: Policy) -> Definition:
    drift, limits = policy.drift, policy.limits_for(spec)
    adverse = {"": spec.decision.adverse} | {n: t.adverse for n, t in spec.terms.items()}
    adverse[SCORE] = spec.scoring.adverse if spec.scoring else None
    return Definition(
        {
            "matures_after": spec.matures_after.total_seconds(),
            "missing": spec.outcome.missing if spec.outcome else None,
            "limits": {code: set_keys(limit) for code, limit in limits.items()},
            "baseline": drift and set_keys(drift.baseline),
            "tolerance": drift and {code: str(t) for code, t in drift.tolerance.items()},
            "data": policy.data.model_dump(include=_ALWAYS_STORED) | (set_keys(policy.data) or {}),
            "false_alarms_per_year": policy.false_alarms_per_year,
        }
        | _unless_empty(
            metrics=list(spec.metrics),
            noise=policy.noise != "learned" and policy.noise,
            adverse={name: way for name, way in adverse.items() if way},
            units={name: term.unit for name, term in spec.terms.items() if term.unit},
            corrected=sorted(n for n, f in spec.facets.items() if f.estimator == "corrected"),
        )
        | (
            {}
            if policy.watch == DEFAULT_WATCH
            else {"watch": {code: set_keys(own) for code, own in policy.watch.items()}}
        )
    )


class StoredSettings(NamedTuple):
    spec: Spec
    policy: Policy
    zone: ZoneInfo


def stored_settings(stored: Mapping[str, Definition]) -> StoredSettings:
    """What a scan worked under, read back from its window, extraction and policy definitions."""
    window, counted, policy = (stored[part].document for part in ("window", "extraction", "policy"))
    adverse, outcome = policy.get("adverse", {}), counted["outcome"]
    if outcome:
        outcome = {key: outcome[key] for key in Decision.model_fields if key in outcome}
        minutes = int(policy["matures_after"] // 60)
        outcome |= {"missing": policy["missing"], "matures_after": f"{minutes}m"}
    corrected = {name: {"estimator": "corrected"} for name in policy.get("corrected", ())}
    spec = {key: own for key, own in counted.items() if key in Spec.model_fields} | {
        "decision": counted["decision"] | {"adverse": adverse.get("")},
        "outcome": outcome,
        "score": counted.get("score")
        and {
            "column": counted["score"],
            "adverse": adverse.get(SCORE),
            "digits": counted.get("score_digits", STORED_DIGITS),
        },
        "facets": {name: own | corrected.get(name, {}) for name, own in counted["facets"].items()},
        "terms": {
            name: own | {"adverse": adverse.get(name), "unit": policy.get("units", {}).get(name)}
            for name, own in counted.get("terms", {}).items()
        },
        "metrics": policy.get("metrics", ()),
    }
    alerts = {key: own for key, own in policy.items() if key in Policy.model_fields}
    alerts["drift"] = policy["tolerance"] and {"tolerance": policy["tolerance"]}
    zone = ZoneInfo(window.get("timezone") or window["source_timezone"] or "UTC")
    return StoredSettings(Spec.model_validate(spec), Policy.model_validate(alerts), zone)


def baseline_digest(monitor: Monitor) -> str:
    """The configured baseline. One that a person accepts stands until this changes."""
    return digest(policy_definition(monitor).document["baseline"])


def facets_in_common(one: dict[str, Any], other: dict[str, Any]) -> set[str]:
    """The facets whose decisions and outcomes two extraction definitions count alike."""

    def counted(document: dict[str, Any], facet: str) -> list[Any]:
        shared = [document[key] for key in ("log", "attributes", "outcome")]
        shared.append(document["decision"] | {"final": None})
        shared += map((document["source"] or {}).get, (*Rows.model_fields, *_DEDUPE))
        shared.append(document.get("literal"))
        own = ("column", "born", "groups", "unknown", "bisg", "probabilities")
        return [*shared, *map(document["facets"][facet].get, own)]

    both = one["facets"].keys() & other["facets"].keys()
    return {facet for facet in both if counted(one, facet) == counted(other, facet)}


def _unless_empty(**keys: Any) -> dict[str, Any]:
    return {name: value for name, value in keys.items() if value}


def _log(monitor: Monitor) -> str | None:
    return monitor.source.table or monitor.source.query
