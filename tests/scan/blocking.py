"""Holding a scan in the middle of its work, with a lock on the source's log."""

from contextlib import closing, contextmanager


@contextmanager
def log_locked(database):
    with closing(database.connect()) as connection:
        connection.cursor().execute("LOCK TABLE log")
        yield


def blocked_scans(database):
    """The server's process ids of biasmon's queries that wait for a lock."""
    rows = database.execute(
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() "
        "AND application_name = 'biasmon' AND wait_event_type = 'Lock'"
    )
    return {pid for (pid,) in rows}
