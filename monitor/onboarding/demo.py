"""The demo: a synthetic lending log in files or in Postgres, and a configuration that monitors it.

No real person is in it. Creditworthiness is drawn alike for every group, so the first model is
fair by construction; the second takes points off the scores of Black applicants.
"""

import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from monitor.core.errors import InputError
from monitor.core.postgres import has_password, postgres_engine, postgres_failure, postgres_url

DAYS = 100
RELEASE_DAY = 70
OUTCOME_DAYS = 14
_ROWS_A_DAY = 1_500
_PENALTY = 0.55  # standard deviations of creditworthiness

SCHEMA = "biasmon_demo"
URL_VARIABLE = "BIASMON_DEMO_URL"
REPORT = "report.html"
MARK = "Written by `biasmon demo`, which replaces it on each run. The data is synthetic."
_STORE_FILES = ("biasmon.sqlite", "biasmon.sqlite-wal", "biasmon.sqlite-shm")

_CONFIG = """\
# {mark}
{store}monitors:
  - name: loan_approval
    owner: credit-risk
    source:
      {url}{predictions}
      id: id
      time: decided_at
    decision: {{column: decision, favorable: [approved], unfavorable: [denied]}}
    attributes:
      {applicants}
      join: {{applicant_id: id}}
    outcome:
      {outcomes}
      join: {{id: prediction_id}}
      column: repaid
      favorable: [true]
      matures_after: {maturity}d
    facets:
      sex: {{reference: male}}
      race: {{reference: white}}
      age: {{groups: {{"62+": ">= 62", under 62: "< 62"}}, reference: under 62}}
    strata: product
    segments: [model_version, channel]
    score: score
    features: [income, debt_ratio]
    metrics: [DPPL, DI, TPR_GAP, FPR_GAP, EO, DD, CDDPL, MCNEMAR]  # without this line, all
    window: {{every: 1d, timezone: UTC}}
    schedule: "*/15 * * * *"
    alerts:
      limits: {{DI: {{min: 0.8}}, EO: {{max: 0.1}}}}
      drift: {{baseline: {{windows: 28}}, tolerance: {{DPPL: 0.02}}}}
"""


def lending_tables(end: datetime) -> dict[str, pd.DataFrame]:
    """Predictions, applicants and outcomes for the days up to `end`: the same but for the dates."""
    random, n = np.random.default_rng(2026), DAYS * _ROWS_A_DAY

    def drawn(**shares: float) -> "np.typing.NDArray[np.str_]":
        return random.choice(list(shares), n, p=list(shares.values()))

    ids = np.arange(1, n + 1)
    seconds = np.sort(random.integers(0, DAYS * 86_400, n))
    decided_at = pd.Timestamp(end - timedelta(days=DAYS)) + pd.to_timedelta(seconds, unit="s")
    race = drawn(white=0.58, black=0.16, hispanic=0.17, asian=0.09)
    product = drawn(card=0.5, auto=0.3, mortgage=0.2)
    income, debt = random.normal(size=(2, n))
    merit = 0.6 * income - 0.6 * debt + 0.53 * random.normal(size=n)
    released = seconds >= RELEASE_DAY * 86_400
    points = merit + 0.35 - 0.3 * (product == "mortgage") - _PENALTY * released * (race == "black")
    predictions = pd.DataFrame(
        {
            "id": ids,
            "decided_at": decided_at,
            "applicant_id": ids + 1_000_000,
            "decision": np.where(points >= 0, "approved", "denied"),
            "score": np.floor(660 + 40 * points).astype(int),
            "product": product,
            "model_version": np.where(released, "v2", "v1"),
            "channel": drawn(web=0.6, branch=0.25, broker=0.15),
            "income": (58_000 * np.exp(0.4 * income)).round(-2),
            "debt_ratio": (0.33 + 0.08 * debt).clip(0.01).round(3),
        }
    )
    applicants = pd.DataFrame(
        {
            "id": ids + 1_000_000,
            "sex": drawn(male=0.52, female=0.48),
            "race": race,
            "age": random.integers(19, 76, n),
        }
    )
    # A credit bureau reports on denied applicants too, which makes error rates identifiable.
    repaid = merit + 0.8 * random.normal(size=n) > -0.6
    reported = (random.random(n) < 0.85) & (seconds < (DAYS - OUTCOME_DAYS) * 86_400)
    return {
        "predictions": predictions,
        "applicants": applicants[random.random(n) < 0.98],
        "outcomes": pd.DataFrame({"prediction_id": ids, "repaid": repaid})[reported],
    }


def set_up(config: Path, tables: Mapping[str, pd.DataFrame], url: str | None) -> None:
    """Write the configuration and the data, replacing an earlier demo's and nothing else."""
    with replacing(
        config, [REPORT, *(f"{name}.parquet" for name in tables if not url)], store=not url
    ):
        if url:
            _load(url, tables)
        config.write_text(_config_text(list(tables), url), encoding="utf-8")
        for name, frame in () if url else tables.items():
            frame.to_parquet(config.with_name(f"{name}.parquet"), index=False)


@contextmanager
def replacing(config: Path, files: list[str], *, store: bool = True) -> Iterator[None]:
    """For writing these beside `config`, unless they are someone else's. It drops the `store`."""
    folder, stale = config.parent, _STORE_FILES if store else ()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        ours = config.is_file() and MARK.encode() in config.read_bytes()
        if not ours and any((folder / name).exists() for name in (config.name, *files, *stale)):
            raise InputError(
                f"{folder} holds files that the demo didn't write. Choose an empty folder with "
                "--dir."
            )
        for name in stale:
            (folder / name).unlink(missing_ok=True)
        yield
    except OSError as error:
        raise InputError(
            f"Can't write the demo in {folder}: {error.strerror}. Choose another folder with --dir."
        ) from None


def _config_text(names: list[str], url: str | None) -> str:
    if url:
        written = f"${{{URL_VARIABLE}}}" if has_password(url) else json.dumps(url)
        where = {name: f"table: {SCHEMA}.{name}" for name in names}
        head = {
            "store": f"store: {written}\nstore_schema: {SCHEMA}\n",
            "url": f"url: {written}\n      ",
        }
    else:
        where, head = {name: f"path: {name}.parquet" for name in names}, {"store": "", "url": ""}
    return _CONFIG.format(mark=MARK, maturity=OUTCOME_DAYS, **head, **where)


def _load(url_text: str, tables: Mapping[str, pd.DataFrame]) -> None:
    url = postgres_url(url_text, "--url")
    try:
        with postgres_engine(url).begin() as connection:
            _replace_schema(connection)
            for name, frame in tables.items():
                frame.head(0).to_sql(name, connection, schema=SCHEMA, index=False)
                rows = io.StringIO(frame.to_csv(header=False, index=False))
                cursor = connection.connection.cursor()
                cursor.copy_expert(f"COPY {SCHEMA}.{name} FROM STDIN (FORMAT csv)", rows)
                key = frame.columns[0]
                connection.exec_driver_sql(f"ALTER TABLE {SCHEMA}.{name} ADD PRIMARY KEY ({key})")
                connection.exec_driver_sql(f"ANALYZE {SCHEMA}.{name}")
            connection.exec_driver_sql(f"CREATE INDEX ON {SCHEMA}.predictions (decided_at)")
    except DBAPIError as error:
        raise postgres_failure(error, url, "the demo's database") from None


def _replace_schema(connection: sa.Connection) -> None:
    comment = "SELECT obj_description(oid, 'pg_namespace') FROM pg_namespace WHERE nspname = :name"
    found = connection.execute(sa.text(comment), {"name": SCHEMA}).first()
    if found and found[0] != MARK:
        raise InputError(
            f"The database has a schema {SCHEMA} that the demo didn't create. Rename it, or give "
            "--url another database."
        )
    connection.execute(sa.schema.DropSchema(SCHEMA, cascade=True, if_exists=True))
    connection.execute(sa.schema.CreateSchema(SCHEMA))
    connection.execute(sa.text(f"COMMENT ON SCHEMA {SCHEMA} IS :mark"), {"mark": MARK})
