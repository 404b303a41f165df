"""Reading a log: windows go in, and cubes and samples come out."""

from contextlib import AbstractContextManager

from monitor.config import Monitor
from monitor.sources.files.index import FileIndex
from monitor.sources.plan import side_tables
from monitor.sources.snapshot import Snapshot


def open_snapshot(
    monitor: Monitor, index: FileIndex | None = None
) -> AbstractContextManager[Snapshot]:
    """`index` is brought up to date with any files."""
    # Imported here so that a scan of one database doesn't pay for loading DuckDB and pandas.
    sides = side_tables(monitor).values()
    if monitor.source.path or any(side.path or side.url for side in sides):
        from monitor.sources.embedded.snapshot import open_embedded

        return open_embedded(monitor, index)
    from monitor.sources.sql.snapshot import open_database

    return open_database(monitor)
