"""One module for each SQL engine."""

import re
from importlib import import_module

from monitor.sources.sql.dialect import Dialect

# Each class is in the module of its name, which is loaded only for a URL that needs it.
_BY_SCHEME = {
    **dict.fromkeys(("postgresql", "postgres"), "Postgres"),
    **dict.fromkeys(("mysql", "mariadb"), "MySQL"),
    "duckdb": "DuckDB",
    "sqlite": "SQLite",
    "trino": "Trino",
    "sc": "Spark",
}


def dialect_for(url: str) -> Dialect:
    """What is no URL goes to Postgres, which refuses it and says how to write one."""
    scheme = re.match(r"(\w+)(\+\w+)?://", url.strip())
    name = _BY_SCHEME.get(scheme[1], "Portable") if scheme else "Postgres"
    dialect: Dialect = getattr(import_module(f"{__name__}.{name.lower()}"), name)()
    return dialect
