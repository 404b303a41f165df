from datetime import UTC, datetime, timedelta

from tests.project import Project, decisions
from tests.servers.postgres import Postgres
from tests.servers.process import wait_for


def test_a_lagging_standby_closes_no_window_past_its_replay_time(tmp_path):
    with Postgres() as primary:
        database = primary.create_database()
        with primary.standby() as standby:
            replica = standby.database(database.name)

            def caught_up(rows):
                query = "SELECT count(*) FROM pg_tables WHERE tablename = 'log'"
                return replica.execute(query)[0][0] and replica.execute(
                    "SELECT count(*) FROM log"
                ) == [(rows,)]

            project = Project(tmp_path, database)
            earlier = datetime.now(UTC) - timedelta(minutes=30)
            for hours in (1, 0):
                project.load(
                    decisions({"a": (2, 2), "d": (1, 2)}).assign(
                        at=earlier - timedelta(hours=hours)
                    )
                )
            wait_for(lambda: caught_up(8), "the standby to catch up")
            replica.execute("SELECT pg_wal_replay_pause()")
            wait_for(
                lambda: replica.execute("SELECT pg_get_wal_replay_pause_state()") == [("paused",)],
                "a pause",
            )
            end = datetime.now(UTC)
            project.load(decisions({"d": (2, 2)}, first_id=100).assign(at=earlier))
            start = (end - timedelta(hours=2)).isoformat()
            project.configure(
                source={"url": replica.url}, window={"every": "1h", "start": start, "settle": "0s"}
            )

            project.scan(end + timedelta(minutes=10))
            assert [r["rows"] for r in project.results(metric="DI")] == [4]

            replica.execute("SELECT pg_wal_replay_resume()")
            wait_for(lambda: caught_up(10), "the standby to catch up")
            project.scan(end + timedelta(minutes=10))
            assert [(r["rows"], r["revision"]) for r in project.results(metric="DI")] == [
                (4, 1),
                (6, 1),
            ]
