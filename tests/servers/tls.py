"""Certificates for servers on loopback."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.servers.process import server_directory, unprivileged_options
from tests.servers.programs import program


@contextmanager
def certificate(name: str = "IP:127.0.0.1") -> Iterator[tuple[Path, Path]]:
    """One that is its own authority, and its key. An unprivileged server can read both."""
    with server_directory("tls", {}) as directory:
        argv = [program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"]
        argv += ["-subj", "/CN=tests", "-addext", f"subjectAltName={name}"]
        argv += ["-out", "cert.pem", "-keyout", "key.pem"]
        subprocess.run(
            argv, check=True, capture_output=True, cwd=directory, **unprivileged_options()
        )
        yield directory / "cert.pem", directory / "key.pem"
