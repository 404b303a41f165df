"""A private Postgres server that a test may stop, crash or replicate."""

import hashlib
import hmac
import itertools
import os
import shutil
import signal
import subprocess
import sys
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self
from urllib.parse import quote

import psycopg2

from tests.servers.database import Database
from tests.servers.process import (
    free_port,
    running,
    server_directory,
    unprivileged_options,
    wait_for,
)
from tests.servers.programs import postgres_program

__all__ = ["Database", "Postgres"]

USER = "postgres"
# The same with or without URL encoding, so that one search finds any leak.
PASSWORD = "never-print-me-7f3a9c"

_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
_STOP_SIGNALS = {"smart": signal.SIGTERM, "fast": signal.SIGINT, "immediate": signal.SIGQUIT}
_DEFAULT_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "fsync": "off",
    # A half-hour offset with daylight saving exposes code that assumes the server is on UTC.
    "timezone": "America/St_Johns",
}


class Postgres:
    """A new cluster, running inside the `with` block and deleted after it."""

    user = USER
    password = PASSWORD

    def __init__(self, settings: Mapping[str, object] | None = None) -> None:
        self.port = free_port()
        self._settings = {**_DEFAULT_SETTINGS, **(settings or {}), "port": self.port}
        self._database_numbers = itertools.count(1)
        self._process: subprocess.Popen[bytes] | None = None
        self._process_scope = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self._directory = cleanup.enter_context(
                server_directory("postgres", {"password": _quick_verifier(PASSWORD), "log": ""})
            )
            self._create_cluster()
            self._write_settings()
            cleanup.callback(self.stop, "immediate")
            self.start()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def url(self, database: str = "postgres", user: str = USER, password: str = PASSWORD) -> str:
        login = f"{quote(user, safe='')}:{quote(password, safe='')}"
        return f"postgresql://{login}@127.0.0.1:{self.port}/{quote(database, safe='')}"

    def database(self, name: str = "postgres") -> Database:
        """An existing database, such as a standby's copy of one made on its primary."""
        return Database(name, self.url(name))

    def create_database(self) -> Database:
        name = f"test_{next(self._database_numbers)}"
        self.database().execute(f"CREATE DATABASE {name}")
        return self.database(name)

    def drop_database(self, database: Database) -> None:
        """Drops a database, even one that a test left connections to."""
        self.database().execute(f'DROP DATABASE IF EXISTS "{database.name}" WITH (FORCE)')

    def start(self) -> None:
        """Starts the server, unless it is running, and waits until it answers queries."""
        if self._process is None:
            argv = [postgres_program("postgres"), "-D", "data"]
            log_path = self._directory / "log"
            self._process = self._process_scope.enter_context(
                running(argv, log_path, _environment(), self._directory, unprivileged=True)
            )
        wait_for(self._answers, "Postgres to accept connections")

    def stop(self, mode: str = "fast") -> None:
        """Stops the server in one of pg_ctl's modes: smart, fast, or immediate (a crash)."""
        stop_signal = _STOP_SIGNALS[mode]
        if self._process is not None:
            self._process.send_signal(stop_signal)
            self._process.wait(60)
            self._process_scope.close()
            self._process = None

    def restart(self, mode: str = "immediate") -> None:
        self.stop(mode)
        self.start()

    def require_tls(self, certificate: Path, key: Path) -> None:
        """From now on, a connection without TLS is refused."""
        data = self._directory / "data"
        for source, name in ((certificate, "server.crt"), (key, "server.key")):
            shutil.copy(source, data / name)
            os.chown(data / name, data.stat().st_uid, data.stat().st_gid)
            (data / name).chmod(0o600)
        (data / "pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 scram-sha-256\n")
        self.database().execute("ALTER SYSTEM SET ssl = on")
        self.restart("fast")

    def log_text(self) -> str:
        return (self._directory / "log").read_text(encoding="utf-8", errors="replace")

    @contextmanager
    def standby(self, settings: Mapping[str, object] | None = None) -> Iterator["Postgres"]:
        """A hot standby that is streaming from this server."""
        with _Standby(self, {**self._settings, **(settings or {})}) as standby:
            streaming = "SELECT 1 FROM pg_stat_wal_receiver WHERE status = 'streaming'"
            wait_for(lambda: standby.database().execute(streaming), "the standby to stream")
            yield standby

    def _create_cluster(self) -> None:
        self._fill_data_directory(
            "initdb",
            f"--username={USER}",
            "--pwfile=password",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            f"--locale={_LOCALE}",
        )

    def _fill_data_directory(self, name: str, *arguments: str) -> None:
        result = subprocess.run(
            [postgres_program(name), "--pgdata=data", "--no-sync", *arguments],
            capture_output=True,
            text=True,
            env=_environment(),
            cwd=self._directory,
            timeout=120,
            **unprivileged_options(),
        )
        if result.returncode:
            raise RuntimeError(f"{name} failed:\n{result.stderr}")

    def _write_settings(self) -> None:
        # In the file, not on the command line, so that ALTER SYSTEM can override them.
        with (self._directory / "data" / "postgresql.conf").open("a", encoding="utf-8") as file:
            for name, value in self._settings.items():
                escaped = str(value).replace("\\", "\\\\").replace("'", "''")
                file.write(f"{name} = '{escaped}'\n")

    def _answers(self) -> bool:
        if self._process is None or self._process.poll() is not None:
            raise RuntimeError(f"Postgres exited:\n{self.log_text()}")
        try:
            return bool(self.database().execute("SELECT 1"))
        except psycopg2.OperationalError as error:
            raise ConnectionError(error) from error


class _Standby(Postgres):
    def __init__(self, primary: Postgres, settings: Mapping[str, object]) -> None:
        super().__init__(settings)
        self._primary = primary

    def _create_cluster(self) -> None:
        self._fill_data_directory(
            "pg_basebackup",
            f"--dbname={self._primary.url()}",
            "--write-recovery-conf",
            "--checkpoint=fast",
        )


def _quick_verifier(password: str) -> str:
    """A SCRAM secret of one round. The usual 4,096 are most of the cost of a connection."""
    salt = os.urandom(16)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, 1)
    client, server = (hmac.digest(salted, key, "sha256") for key in (b"Client Key", b"Server Key"))
    parts = (salt, hashlib.sha256(client).digest(), server)
    return "SCRAM-SHA-256$1:{}${}:{}".format(*(b64encode(part).decode() for part in parts))


def _environment() -> dict[str, str]:
    # The developer's own PG* and locale variables must not reach the server.
    return {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": _LOCALE}
