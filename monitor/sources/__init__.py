"""Reading a log: windows go in, and cubes and samples come out."""

from contextlib import AbstractContextManager

from monitor.config import Monitor
from monitor.sources.snapshot import Snapshot


def open_snapshot(monitor: Monitor) -> AbstractContextManager[Snapshot]:
    # Imported here so that a scan of a database doesn't pay for loading pandas and pyarrow.
    if monitor.source.path:
        from monitor.sources.files.snapshot import open_files

        return open_files(monitor)
    from monitor.sources.sql.snapshot import open_database

    return open_database(monitor)
