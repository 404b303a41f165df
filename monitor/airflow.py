"""One Airflow DAG for each monitor.

Airflow parses this often, so the scan and all that it needs are imported inside the task. It
also parses it afresh for every try of a task, so a task's configuration is never stale.
"""

import os
import re
import zlib
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache, partial
from itertools import islice
from pathlib import Path

from airflow.sdk import DAG, task
from airflow.sdk.exceptions import AirflowFailException
from croniter import CroniterError, croniter
from cronsim import CronSim

from monitor.config import BrokenMonitor, Config, Monitor, load_config
from monitor.core.errors import BiasmonError, InputError, describe_crash
from monitor.core.wording import quoted

Counts = dict[str, str | float | None]

_RETRIES = 3
_RUNS_COMPARED = 62
_LONGEST_NAME = 200
_LONGEST_TAG = 100


def build_dags() -> list[DAG]:
    """A monitor with a bad configuration gets a DAG too, whose task fails with the reason.

    It mustn't raise instead: one import error makes Airflow stop every DAG in the file.
    """
    config = load_config(_config_path())
    broken = {entry.name: entry for entry in config.broken}  # a duplicate name is there twice
    return [
        *(_scanning_dag(config, monitor) for monitor in config.monitors),
        *(_failing_dag(config, entry) for entry in broken.values()),
    ]


def _config_path() -> Path:
    path = os.environ.get("BIASMON_CONFIG")
    if path and Path(path).is_file():
        return Path(path)
    problem = f"is {quoted(path)}, which is not a file" if path else "is not set"
    raise InputError(
        f"BIASMON_CONFIG {problem}. Set it to the absolute path of monitors.yml, for Airflow's "
        "DAG processor, scheduler and workers."
    )


def _scanning_dag(config: Config, monitor: Monitor) -> DAG:
    if isinstance(monitor.schedule, str) and not _means_the_same(monitor.schedule):
        error = InputError(
            f"{monitor.place('schedule')} is {quoted(monitor.schedule)}, which Airflow's cron "
            "doesn't accept, or reads in another way. Write the days as plain numbers or names, "
            "or give an interval: 1d."
        )
        return _failing_dag(config, BrokenMonitor(monitor.name, error))
    owner = monitor.owner[:_LONGEST_TAG]
    return _dag(
        monitor.name,
        partial(_scan, config, monitor),
        description=f"Scan the due windows of {monitor.name}",
        schedule=monitor.schedule,
        zone=monitor.zone,
        owner=owner,
        tag=owner,
    )


@cache
def _means_the_same(cron: str) -> bool:
    """Whether Airflow's parser gives the daemon's runs: by minute, by hour, and by day."""
    minute, hour, days = cron.split(maxsplit=2)
    start = datetime(2024, 1, 1, tzinfo=UTC)
    try:
        return all(
            ours == theirs
            for part in (f"{minute} * * * *", f"0 {hour} * * *", f"0 0 {days}")
            for ours, theirs in islice(
                zip(CronSim(part, start), croniter(part, start).all_next(datetime), strict=False),
                _RUNS_COMPARED,
            )
        )
    except CroniterError:
        return False


def _failing_dag(config: Config, broken: BrokenMonitor) -> DAG:
    return _dag(
        broken.name,
        partial(_scan, config, broken),
        description=str(broken.error),
        schedule=timedelta(hours=1),
        zone=UTC,
        owner="biasmon",
        tag="invalid-config",
    )


def _dag(
    name: str,
    work: Callable[[], Counts],
    *,
    description: str,
    schedule: str | timedelta,
    zone: tzinfo,
    owner: str,
    tag: str,
) -> DAG:
    # A closure, as Airflow would store a task's arguments and render them as templates.
    def scan() -> Counts:
        return work()

    with DAG(
        _dag_id(name),
        description=description,
        schedule=schedule,
        start_date=datetime(2020, 1, 1, tzinfo=zone),
        catchup=False,  # a scan finds what is due from the store, whatever its logical date
        max_active_runs=1,
        tags={"biasmon", tag},
        default_args={"owner": owner, "retries": _RETRIES},
        auto_register=False,
    ) as dag:
        task(multiple_outputs=False)(scan)()
    return dag


def _dag_id(name: str) -> str:
    safe = re.sub(r"[^\w.-]|\.(?=\.)", "_", name)[:_LONGEST_NAME]
    if safe != name:
        # Or a bad name, "a b", would take the place of a good one, "a_b".
        safe += f"_{zlib.crc32(name.encode()):08x}"
    return f"biasmon_{safe}"


def _scan(config: Config, entry: Monitor | BrokenMonitor) -> Counts:
    """Scan one monitor. The result, which becomes an XCom, holds counts only."""
    from monitor.outputs.notify.delivery import send_notifications
    from monitor.scan import scan_monitor
    from monitor.scan.failures import note_failure
    from monitor.store.connection import Store

    try:
        store = Store(config).prepare()
        try:
            if isinstance(entry, BrokenMonitor):
                raise entry.error
            return scan_monitor(entry, store).counts()
        except Exception as error:
            note_failure(config, store, entry, error)
            raise
        finally:
            send_notifications(config, store, [entry.name])
    except InputError as error:
        raise AirflowFailException(str(error)) from None  # a retry would fail the same way
    except BiasmonError:
        raise
    except Exception as error:
        if os.environ.get("BIASMON_DEBUG"):
            raise
        raise BiasmonError(describe_crash(error)) from None
