"""Ports, waiting, and child processes that end with the test that started them."""

import os
import pwd
import random
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

# Below the ephemeral range, so that no outgoing connection takes a port before its server does.
_PORTS = range(20000, 32768)
_GRACE_SECONDS = 10


def free_port() -> int:
    """A free TCP port on loopback that no other test process will be given."""
    for port in random.SystemRandom().sample(_PORTS, 200):
        with socket.socket(type=socket.SOCK_DGRAM) as claim, socket.socket() as probe:
            try:
                claim.bind(("127.0.0.1", port))
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            # The UDP port of the same number serves as a lock, held until this process exits.
            claim.detach()
            return port
    raise OSError(f"No free port between {_PORTS[0]} and {_PORTS[-1]}.")


def wait_for(condition: Callable[[], T], what: str, timeout: float = 60) -> T:
    """Polls until the condition gives something true, and returns that.

    An OSError, such as a refused connection or urllib's errors, counts as "not yet".
    """
    deadline = time.monotonic() + timeout
    while True:
        failure = None
        try:
            if result := condition():
                return result
        except OSError as error:
            failure = error
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited {timeout:g} s for {what}.") from failure
        time.sleep(0.05)


@contextmanager
def running(
    argv: Sequence[str | Path],
    log_path: Path,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    *,
    unprivileged: bool = False,
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a program with its output appended to a log, then ends its whole process group."""
    with log_path.open("ab") as log:
        process = subprocess.Popen(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            env=env,
            cwd=cwd,
            start_new_session=True,
            **(unprivileged_options() if unprivileged else {}),
        )
    try:
        yield process
    finally:
        try:
            _signal_group(process, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)
        finally:
            # Even after a clean exit, because children can outlive their leader.
            _signal_group(process, signal.SIGKILL)
            process.wait()


@contextmanager
def serving(
    name: str,
    argv: Sequence[str | Path],
    directory: Path,
    port: int,
    answers: Callable[[], object],
    env: Mapping[str, str] | None = None,
) -> Iterator[None]:
    """Runs a server whose data is of no value, from when it answers until it is killed."""
    log_path = directory / "log"
    with running(argv, log_path, env, directory) as process:

        def is_up() -> object:
            if process.poll() is not None:
                raise RuntimeError(f"{name} exited:\n{log_path.read_text()[-4000:]}")
            socket.create_connection(("127.0.0.1", port), timeout=10).close()
            return answers()

        try:
            wait_for(is_up, f"{name} to answer", timeout=300)
            yield
        finally:
            _signal_group(process, signal.SIGKILL)


def _signal_group(process: subprocess.Popen[bytes], number: signal.Signals) -> None:
    # macOS answers "not permitted" when only zombies are left in the group.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)


def unprivileged_options() -> dict[str, Any]:
    """Options for subprocess that give up root, which Postgres and PgBouncer refuse to run as."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@contextmanager
def server_directory(name: str, files: Mapping[str, str]) -> Iterator[Path]:
    """A temporary directory holding these files, owned by the unprivileged user.

    pytest's tmp_path won't do: its parents are closed to other users.
    """
    with tempfile.TemporaryDirectory(prefix=f"biasmon-{name}-") as temporary:
        directory = Path(temporary)
        for file_name, text in files.items():
            (directory / file_name).write_text(text, encoding="utf-8")
        if owner := unprivileged_options():
            for path in [*directory.iterdir(), directory]:
                os.chown(path, owner["user"], owner["group"])
        yield directory
