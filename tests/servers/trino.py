"""A private Trino server, whose one catalog is in its memory."""

import itertools
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.request import urlopen

import pandas as pd
import sqlalchemy as sa

from tests.servers.process import free_port, server_directory, serving
from tests.servers.programs import TRINO_HOME, program
from tests.servers.tables import Tables, kind_of


class TrinoTables(Tables):
    types = Tables.types | {
        "instant": "TIMESTAMP(6) WITH TIME ZONE",
        "naive": "TIMESTAMP(6)",
        "text": "VARCHAR",
    }

    def values(self, frame: pd.DataFrame) -> str:
        """As one JSON text, since Trino takes half a minute to plan a thousand VALUES."""
        rows = [
            [None if pd.isna(v) else json.dumps(v) if isinstance(v, dict) else str(v) for v in row]
            for row in frame.astype(object).itertuples(index=False)
        ]
        columns = (
            f"json_parse(r[{at}])" if kind == "json" else f"CAST(r[{at}] AS {self.types[kind]})"
            for at, kind in enumerate((kind_of(frame[name]) for name in frame), 1)
        )
        every = f"CAST(JSON {self.literal(json.dumps(rows))} AS array(array(varchar)))"
        return f"SELECT {', '.join(columns)} FROM UNNEST({every}) t (r)"


@contextmanager
def trino() -> Iterator[Callable[[], TrinoTables]]:
    """What makes a new, empty schema."""
    port, numbers = free_port(), itertools.count(1)
    settings = {
        "node.environment": "tests",
        "node.id": "tests",
        "node.bind-ip": "127.0.0.1",
        "node.internal-address": "127.0.0.1",
        "http-server.http.port": port,
        "http-server.log.enabled": "false",
        "discovery.uri": f"http://127.0.0.1:{port}",
        "plugin.dir": "plugin",
        "catalog.config-dir": "catalog",
    }
    files = {"config.properties": "".join(f"{k}={v}\n" for k, v in settings.items())}

    def schema(name: str) -> TrinoTables:
        url = f"trino://tests@127.0.0.1:{port}/memory/{name}"
        return TrinoTables(url, url)

    def answers() -> object:
        with urlopen(f"http://127.0.0.1:{port}/v1/info", timeout=30) as info:
            if json.load(info)["starting"]:
                return False
        try:
            schema("default").load("probe", pd.DataFrame({"n": [1]}))
            schema("default").execute("SELECT n, count(*) FROM probe GROUP BY n")
        except sa.exc.DBAPIError as error:  # until it has found itself as a worker
            raise ConnectionError(error) from error
        return True

    def create() -> TrinoTables:
        schema("default").execute(f"CREATE SCHEMA {(name := f'test_{next(numbers)}')}")
        return schema(name)

    with server_directory("trino", files) as directory:
        for folder in ("plugin", "catalog"):
            (directory / folder).mkdir()
        (directory / "plugin" / "memory").symlink_to(TRINO_HOME / "plugin" / "memory")
        (directory / "catalog" / "memory.properties").write_text("connector.name=memory\n")
        argv = [
            program("java"),
            *(
                "-Xmx2g",
                "-XX:+UseG1GC",
                "-XX:TieredStopAtLevel=1",
                "-XX:ReservedCodeCacheSize=256m",
            ),
            *("-Djdk.attach.allowAttachSelf=true", "-Duser.timezone=America/St_Johns"),
            *("-Dconfig=config.properties", "-cp", f"{TRINO_HOME}/lib/*"),
            "io.trino.server.TrinoServer",
        ]
        with serving("Trino", argv, directory, port, answers):
            yield create
