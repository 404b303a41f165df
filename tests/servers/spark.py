"""A private Spark Connect server, with two executor processes."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch
from uuid import uuid4

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tests.servers.process import free_port, server_directory, serving
from tests.servers.programs import SPARK_HOME, program
from tests.servers.tables import Tables


@dataclass(frozen=True)
class SparkTables(Tables):
    session: Any
    folder: Path

    quote = "`"

    def execute(self, sql: str) -> list[tuple[Any, ...]]:
        return [tuple(row) for row in self.session.sql(sql).collect()]

    def load(self, table: str, frame: pd.DataFrame) -> None:
        """As one more Parquet file. Dictionaries become structs."""
        folder = self.folder / table.encode().hex()
        folder.mkdir(exist_ok=True, parents=True)
        rows = pa.Table.from_pandas(frame, preserve_index=False)
        pq.write_table(rows, folder / f"{uuid4()}.parquet", coerce_timestamps="us")
        name = self.name(table)
        self.execute(f"CREATE TABLE IF NOT EXISTS {name} USING parquet LOCATION '{folder}'")


@contextmanager
def spark() -> Iterator[Callable[[], SparkTables]]:
    """What empties the default database, which is the only one that a URL can lead to."""
    # In a worker of pytest-xdist, which has no main file, PySpark would look for its own tests.
    with patch.object(sys, "ps1", "", create=True), _serving_spark() as create:
        yield create


@contextmanager
def _serving_spark() -> Iterator[Callable[[], SparkTables]]:
    from pyspark.sql.connect.session import SparkSession

    port = free_port()
    url = f"sc://127.0.0.1:{port}"
    quick = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"
    settings = {
        "connect.grpc.binding.address": "127.0.0.1",
        "connect.grpc.binding.port": port,
        "driver.host": "127.0.0.1",
        "driver.extraJavaOptions": quick,
        "executor.extraJavaOptions": quick,
        "ui.enabled": "false",
        "sql.shuffle.partitions": 2,
        # It exposes code that assumes the server is on UTC.
        "sql.session.timeZone": "America/St_Johns",
    }
    with server_directory("spark", {}) as directory:
        environment = {
            "PATH": f"{Path(program('java')).parent}:{os.defpath}",
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_SCALA_VERSION": "2.13",
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
            "SPARK_LOCAL_DIRS": str(directory),
        }
        argv = [
            *("bash", SPARK_HOME / "bin" / "spark-submit", "--master=local-cluster[2,1,1024]"),
            "--class=org.apache.spark.sql.connect.service.SparkConnectServer",
            *(f"--conf=spark.{name}={value}" for name, value in settings.items()),
        ]
        with serving("Spark", argv, directory, port, lambda: True, environment):
            session = SparkSession.builder.remote(url).create()

            def emptied() -> SparkTables:
                tables = SparkTables(url, url, session, directory / uuid4().hex)
                for own in session.catalog.listTables():
                    kind = "VIEW" if own.tableType == "VIEW" else "TABLE"
                    tables.execute(f"DROP {kind} {tables.name(own.name)}")
                return tables

            try:
                yield emptied
            finally:
                session.stop()
