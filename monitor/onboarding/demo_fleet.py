"""A small synthetic fleet, with a monitor in each state that the console can show."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from monitor.config import Config, load_config
from monitor.core.errors import InputError
from monitor.onboarding.demo import MARK, replacing
from monitor.scan import muting, scan_monitor
from monitor.scan.failures import note_failure
from monitor.scan.review import acknowledge
from monitor.store.connection import Store

_RACES = {"white": 0.52, "black": 0.2, "hispanic": 0.18, "asian": 0.1}


@dataclass(frozen=True)
class _Story:
    name: str
    owner: str
    days: int = 75
    rows: int = 600  # a day
    quiet: int = 0  # days since its last row
    harmed: str = "black"
    ratio: float = 1  # of that group's chance to the others'
    during: tuple[int, int] = (0, 0)  # from and until so many days before its end, under model v2


_STORIES = (
    _Story("loan_approval", "credit-risk", days=90, rows=1200, ratio=0.55, during=(18, 0)),
    _Story("card_limits", "credit-risk", harmed="hispanic", ratio=0.5, during=(12, 0)),
    _Story("auto_refinance", "credit-risk", days=110, rows=1200, ratio=0.5, during=(48, 40)),
    _Story("resume_screen", "hiring", rows=150, ratio=0.72, during=(30, 0)),
    _Story("tenant_screen", "hiring", days=12),
    _Story("claims_triage", "insurance", days=60, quiet=9),
    _Story("fraud_holds", "insurance", days=60),
)


def build_fleet(path: Path, end: datetime) -> Config:
    """Write the logs and `path`, scan them, and play the people who respond."""
    logs = {f"{story.name}.parquet": _log(story, end) for story in _STORIES}
    monitors = yaml.safe_dump({"monitors": [*map(_monitor, _STORIES)]}, sort_keys=False)
    with replacing(path, [*logs]):
        path.write_text(f"# {MARK}\n{monitors}", encoding="utf-8")
        for name, log in logs.items():
            log.to_parquet(path.with_name(name), index=False)
    config = load_config(path)
    store = Store(config).prepare()
    for monitor in config.monitors:
        scan_monitor(monitor, store)
    with store.reading() as view:
        past = [own["id"] for own in view.alerts(["auto_refinance"]) if own["state"] == "firing"]
    note, now = "Began with model v2, which was rolled back.", datetime.now(UTC)
    acknowledge("auto_refinance", store, past, {}, by="credit-risk", note=note, now=now)
    everything, reason = dict.fromkeys(("facet", "group", "metric")), "A rollback ships this week."
    muted = config.monitor("card_limits")
    muting.mute(muted, store, everything, until="7d", by="credit-risk", reason=reason)
    failing, file = config.monitor("fraud_holds"), "fraud_holds.parquet"
    logs[file].rename(columns={"decision": "verdict"}).to_parquet(path.with_name(file), index=False)
    try:
        scan_monitor(failing, store)
    except InputError as error:
        note_failure(config, store, failing, error)
    return config


def _log(story: _Story, end: datetime) -> pd.DataFrame:
    random, n = np.random.default_rng([2026, *story.name.encode()]), story.days * story.rows
    days_left = np.sort(random.uniform(0, story.days, n))[::-1]
    race = random.choice([*_RACES], n, p=[*_RACES.values()])
    released = (story.during[1] <= days_left) & (days_left < story.during[0])
    chance = 0.62 * np.where(released & (race == story.harmed), story.ratio, 1)
    last = pd.Timestamp(end - timedelta(days=story.quiet))
    return pd.DataFrame(
        {
            "decided_at": (last - pd.to_timedelta(days_left, unit="D")).floor("s"),
            "decision": np.where(random.random(n) < chance, "approved", "denied"),
            "race": race,
            "sex": random.choice(["male", "female"], n),
            "model_version": np.where(released, "v2", "v1"),
            "channel": random.choice(["web", "branch", "broker"], n, p=[0.6, 0.25, 0.15]),
        }
    )


def _monitor(story: _Story) -> dict[str, object]:
    return {
        "name": story.name,
        "owner": story.owner,
        "source": {"path": f"{story.name}.parquet", "time": "decided_at"},
        "decision": {"column": "decision", "favorable": ["approved"]},
        "facets": {"race": {"reference": "white"}, "sex": {"reference": "male"}},
        "segments": ["model_version", "channel"],
        "metrics": ["DI", "DPPL"],
        "window": {"every": "1d"},
        "schedule": "1d",
    }
