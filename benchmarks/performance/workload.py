"""A synthetic log of a given size in Postgres, and the monitor that watches it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import yaml

from tests.servers.database import Database

START = datetime(2021, 1, 1, tzinfo=UTC)

_TABLES = """
SELECT setseed(0.5);
CREATE TABLE applicants AS
SELECT id, CASE WHEN random() < 0.5 THEN 'female' ELSE 'male' END AS sex,
       (ARRAY['white', 'hispanic', 'black', 'asian', 'other', 'native'])
           [width_bucket(random(), %(races)s::float8[])] AS race
FROM generate_series(1::bigint, %(people)s) AS id;
CREATE TABLE predictions AS
SELECT id, %(start)s + (id - 0.5) / %(rows)s * %(days)s * interval '24 hours' AS decided_at,
       1 + floor(random() * %(people)s)::bigint AS applicant_id, random() AS score,
       CASE WHEN random() < 0.6 THEN 'approved' ELSE 'denied' END AS decision,
       'product ' || floor(random() * %(strata)s) AS product
FROM generate_series(1::bigint, %(rows)s) AS id;
CREATE TABLE outcomes AS
SELECT id AS prediction_id, random() < 0.7 AS repaid FROM predictions WHERE random() < 0.8;
ALTER TABLE applicants ADD PRIMARY KEY (id);
ALTER TABLE predictions ADD PRIMARY KEY (id);
ALTER TABLE outcomes ADD PRIMARY KEY (prediction_id);
CREATE INDEX ON predictions (decided_at);
"""

JOIN = """
FROM predictions p LEFT JOIN applicants a ON a.id = p.applicant_id
LEFT JOIN outcomes o ON o.prediction_id = p.id
"""


@dataclass(frozen=True)
class Workload:
    source: Database
    rows: int
    days: int
    strata: int = 8
    races: tuple[float, ...] = (0, 0.58, 0.76, 0.90, 0.97)  # where each one's share starts

    def load(self) -> "Workload":
        sizes = {"rows": self.rows, "days": self.days, "people": self.rows // 10}
        shape = {"strata": self.strata, "races": list(self.races)}
        self.source.execute(_TABLES, sizes | shape | {"start": START})
        self.source.execute("VACUUM ANALYZE")
        return self

    def after(self, days: int) -> str:
        """A time for `scan --now` at which this many days have closed."""
        return (START + timedelta(days=days, hours=1)).isoformat()

    def monitor(self, name: str = "loans") -> dict[str, Any]:
        source = {"url": self.source.url, "table": "predictions", "id": "id", "time": "decided_at"}
        outcomes = {"table": "outcomes", "join": {"id": "prediction_id"}}
        return {
            "name": name,
            "source": source,
            "decision": {"column": "decision", "favorable": ["approved"]},
            "attributes": {"table": "applicants", "join": {"applicant_id": "id"}},
            "outcome": outcomes | {"column": "repaid", "favorable": [True]},
            "facets": {"sex": {"reference": "male"}, "race": {"reference": "white"}},
            "intersections": [["sex", "race"]],
            "strata": "product",
            "window": {"every": "1d"},
        }


def write_config(path: Path, store: Database, monitors: list[dict[str, Any]]) -> Path:
    path.write_text(yaml.safe_dump({"store": store.url, "monitors": monitors}, sort_keys=False))
    return path
