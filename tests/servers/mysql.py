"""A private MariaDB or MySQL server, with the loose collation that each has by default."""

import itertools
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from tests.servers.postgres import PASSWORD
from tests.servers.process import free_port, server_directory, serving
from tests.servers.programs import program
from tests.servers.tables import Tables

_HASHING = "lib/plugin/component_classic_hashing.so"  # which has MD5, from MySQL 9.6 on


class MysqlTables(Tables):
    types = Tables.types | {
        "instant": "TIMESTAMP(6) NULL",
        "naive": "DATETIME(6)",
        "text": "VARCHAR(200)",
    }
    quote = "`"

    def literal(self, value: Any) -> str:
        return super().literal(value).replace("\\", "\\\\")


@contextmanager
def mysql(scheme: str, *settings: str) -> Iterator[Callable[[], MysqlTables]]:
    """What makes a new, empty database. The scheme is mariadb or mysql."""
    port, numbers = free_port(), itertools.count(1)
    user = f"CREATE USER tests@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
    files = {"init.sql": user + "GRANT ALL ON *.* TO tests@'127.0.0.1' WITH GRANT OPTION;\n"}
    if scheme == "mysql" and (Path(program("mysqld")).parents[1] / _HASHING).exists():
        files["init.sql"] += "INSTALL COMPONENT 'file://component_classic_hashing';\n"

    def database(name: str) -> MysqlTables:
        rest = f"://tests:{PASSWORD}@127.0.0.1:{port}/{name}"
        return MysqlTables(
            scheme + rest, f"mysql+pymysql{rest}?init_command=SET time_zone='%2B0:00'"
        )

    def answers() -> object:
        try:
            return database("").execute("SELECT 1")
        except sa.exc.OperationalError as error:
            raise ConnectionError(error) from error

    def create() -> MysqlTables:
        database("").execute(f"CREATE DATABASE {(name := f'test_{next(numbers)}')}")
        return database(name)

    with server_directory(scheme, files) as directory:
        options = ["--no-defaults", f"--datadir={directory}/data", "--innodb-flush-method=nosync"]
        options += ["--user=nobody"] * (os.geteuid() == 0)
        if scheme == "mariadb":
            server, install = [program("mariadbd"), *options], [program("mariadb-install-db")]
            install += [*options, "--skip-test-db", "--skip-name-resolve"]
        else:
            server = [program("mysqld"), *options, "--mysqlx=OFF", "--skip-log-bin"]
            install = [*server, "--initialize-insecure"]
        subprocess.run(install, check=True, capture_output=True, timeout=300)
        server += [
            *(f"--port={port}", "--bind-address=127.0.0.1", f"--socket={directory}/socket"),
            *(f"--init-file={directory}/init.sql", "--skip-name-resolve"),
            "--character-set-server=utf8mb4",
            # It exposes code that assumes the server is on UTC.
            "--default-time-zone=-03:30",
            *settings,
        ]
        with serving(scheme, server, directory, port, answers):
            yield create
