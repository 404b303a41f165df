"""No message is lost, and one is repeated only if a kill falls between sending and recording."""

import time
from datetime import timedelta
from itertools import pairwise

import pandas as pd
import pytest

from monitor.config.load import WatchedConfig
from monitor.outputs.notify import delivery
from monitor.store.connection import Store
from tests.project import Project, day, days, decisions
from tests.scan.running import daemon
from tests.scenarios.notify.test_messages import BIASED, DI, FAIR, FIRING, RESOLVED
from tests.servers.postgres import Postgres
from tests.servers.process import wait_for
from tests.servers.receivers import webhook

OFTEN = {"window": {"rows": 1000}, "schedule": "1s"} | DI


def test_a_failing_route_holds_up_no_other_and_later_gets_everything_in_order(files, hook):
    files.load(pd.concat([days([0], BIASED), days(range(1, 6), FAIR)]))
    with webhook() as sound:
        hook.status, files.top = 500, {"notify": {"risk": [hook.url, sound.url]}}
        files.configure(**DI)
        ran = files.run("scan", "--now", day(1))
        assert (ran.status, "status 500" in ran.err, "s3cret" in ran.err) == (0, True, False)
        files.scan(6)
        assert (hook.titles, sound.titles) == ([], [FIRING, RESOLVED])
        (status,) = files.json("status")
        assert (
            "notify.risk[0]: the webhook answered with status 500" in status["notification_error"]
        )
        assert [status["notifications_waiting"]] == files.gauge("notifications_waiting") == [2]
        assert "s3cret" not in repr(files.dump())
        hook.status = 200
        wait_for(lambda: files.scan(6) and len(hook.taken) > 1, "the retry")
    assert hook.titles == sound.titles == [FIRING, RESOLVED]
    assert files.gauge("notifications_waiting") == [0]


def test_what_waits_outlasts_a_typo_and_reaches_a_new_owner_once(files, hook):
    files.load(decisions(BIASED))
    hook.status, files.top = 500, {"notify": {"risk": hook.url}}
    files.configure(**DI)
    files.scan(1)
    hook.status, files.top = 200, {"notify": {"rsik": hook.url}}
    files.configure(**DI)
    error = 'No route leads to "risk"'
    wait_for(lambda: files.scan(1) and error in files.json("status")[0]["notification_error"], "it")
    files.configure(owner="rsik", **DI)
    files.scan(1)
    assert (hook.titles, files.gauge("notifications_waiting")) == ([FIRING], [0])


def test_nothing_is_sent_that_could_not_be_recorded(production, hook):
    production.load(decisions(BIASED))
    hook.status, production.top = 500, {"notify": {"risk": hook.url}}
    production.configure(**DI)
    production.scan(1)
    hook.status, role = 200, f"reader_{production.database.name}"
    production.database.execute(
        f"UPDATE biasmon_outbox SET next_try = now(); CREATE ROLE {role}; "
        f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}"
    )
    production.store += f"?options=-crole%3D{role}"
    production.write(production.monitor(**DI))
    assert ("permission denied" in production.run("scan").err, hook.taken) == (True, [])


def test_an_event_and_its_message_are_written_together_or_not_at_all(production, hook):
    production.load(decisions(BIASED))
    production.top = {"notify": {"risk": hook.url}}
    production.configure(**DI)
    production.database.execute("ALTER TABLE biasmon_outbox ADD CONSTRAINT never CHECK (false)")
    assert (production.run("scan", "--now", day(1)).status, production.alerts()) == (1, [])
    production.database.execute("ALTER TABLE biasmon_outbox DROP CONSTRAINT never")
    production.scan(1)
    assert (len(production.alerts()), hook.titles) == (1, [FIRING])


@pytest.mark.slow
def test_a_kill_between_sending_and_recording_repeats_that_one_message(project, hook):
    project.load(decisions(BIASED))
    with webhook() as first:
        project.top = {"notify": {"risk": [first.url, hook.url]}}
        project.configure(**DI)
        with project.spawn("scan", "--now", day(1)) as process:
            hook.on_post = lambda: (process.kill(), process.wait())
            wait_for(lambda: process.poll() is not None, "the kill")
        hook.on_post = lambda: None
        wait_for(lambda: project.scan(1) and len(hook.taken) > 1, "the second try")
        project.scan(1)
    assert (first.titles, hook.titles) == ([FIRING], [FIRING, FIRING])


@pytest.mark.slow
def test_two_daemons_back_off_together_and_send_each_message_once(project, hook):
    project.load(decisions(BIASED))
    hook.status, project.top = 503, {"notify": {"risk": hook.url}}
    hook.on_post = lambda: time.sleep(0.1)
    project.write(project.monitor(name="m0", **OFTEN))
    project.ok("migrate")
    with daemon(project, log="one"), daemon(project, log="other"):
        wait_for(lambda: len(hook.refused) >= 4, "four tries")
        waits = [later - earlier for earlier, later in pairwise(hook.refused[:4])]
        assert [wait >= least for wait, least in zip(waits, (1, 2, 4), strict=True)] == [True] * 3
        hook.status = 200
        project.write(*(project.monitor(name=f"m{n}", **OFTEN) for n in range(12)))
        wait_for(lambda: len(hook.taken) >= 12, "every message")
        wait_for(lambda: not any(project.gauge("notifications_waiting")), "an empty outbox")
    assert sorted(own.partition(":")[0] for own in hook.titles) == sorted(
        f"m{n}" for n in range(12)
    )


@pytest.mark.slow
def test_owners_hear_of_a_store_that_stays_down_and_of_its_return(tmp_path, hook, monkeypatch):
    monkeypatch.setattr(delivery, "_OUTAGE_TO_TELL", timedelta(0))
    monkeypatch.setattr(delivery, "_IDLE_SECONDS", 0.1)
    with Postgres() as server:
        project = Project(tmp_path, store=server.url())
        project.top = {"notify": {"risk": hook.url}}
        project.configure()
        server.stop()
        config = WatchedConfig(project.config)
        with delivery.delivering(config, Store(config.current())):
            wait_for(lambda: hook.taken, "the news")
            server.start()
            wait_for(lambda: hook.taken[1:], "the all-clear")
    assert hook.titles == ["biasmon: the store can't be used", "biasmon: the store is back"]
