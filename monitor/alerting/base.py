"""The fold's state where history was pruned, and how much of it holds under today's rules."""

import json

from monitor.alerting.rules import Rules
from monitor.alerting.state import FoldState
from monitor.config.fingerprints import extraction_definition
from monitor.core.results import AlertKey
from monitor.core.values import digest


def encode_base(state: FoldState, rules: Rules) -> str:
    checks = [[key, _meaning(key, rules)] for key in sorted(_checks(state))]
    return json.dumps([extraction_definition(rules.monitor).fingerprint, checks, state.encode()])


def decode_base(text: str | None, rules: Rules) -> FoldState:
    """A check that has gone, or has another limit or baseline, starts from nothing."""
    extraction, checks, encoded = json.loads(text) if text else ("", [], "")
    if extraction != extraction_definition(rules.monitor).fingerprint:
        return FoldState()
    state = FoldState.decode(encoded)
    stale = {AlertKey(*key) for key, then in checks if then != _meaning(AlertKey(*key), rules)}
    state.detectors = {side: own for side, own in state.detectors.items() if side[0] not in stale}
    state.noise = {part: own for part, own in state.noise.items() if part[0] not in stale}
    state.firing = {key: own for key, own in state.firing.items() if key not in stale}
    return state


def _checks(state: FoldState) -> set[AlertKey]:
    return {side[0] for side in state.detectors} | {part[0] for part in state.noise}


def _meaning(key: AlertKey, rules: Rules) -> str | None:
    if (key.kind, key.metric) not in rules.monitor.judged:
        return None
    return digest([[side.part, side.direction, repr(side.bound)] for side in rules.sides(key)])
