"""One module for each SQL engine."""

import re

from monitor.sources.sql.dialect import Dialect


def dialect_for(url: str) -> Dialect:
    """Any other URL goes to Postgres, which refuses it and says how to write one."""
    if re.split("[+:]", url.strip())[0] == "duckdb":
        from monitor.sources.sql.dialects.duckdb import DuckDB

        return DuckDB()
    from monitor.sources.sql.dialects.postgres import Postgres

    return Postgres()
