"""One read-only, repeatable-read transaction on the source."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from monitor.core.postgres import postgres_engine, postgres_failure, postgres_url, set_local

_LONGEST_TIMEOUT = 2**31 - 1  # milliseconds


@contextmanager
def connect(url_text: str, place: str, timeout: timedelta) -> Iterator[sa.Connection]:
    url = postgres_url(url_text, place)
    engine = postgres_engine(
        url, isolation_level="REPEATABLE READ", execution_options={"postgresql_readonly": True}
    )
    on_linux = sa.func.version().contains("linux")
    try:
        with engine.connect() as connection:
            set_local(
                connection,
                statement_timeout=str(min(timeout // timedelta(milliseconds=1), _LONGEST_TIMEOUT)),
                timezone="UTC",
                # The planner expects far more groups than a cube has, and would not go parallel.
                parallel_tuple_cost="0",
                # Ends the query of a scanner that was killed. Other platforms may refuse it.
                client_connection_check_interval=sa.case((on_linux, "5s"), else_="0"),
            )
            yield connection
    except DBAPIError as error:
        failure = postgres_failure(error, url, "the source")
        raise type(failure)(f"{place}: {failure}") from None
