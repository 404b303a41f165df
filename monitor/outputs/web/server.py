"""Listening on a port, and serving from a thread or from a process of its own."""

import logging
import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address

from monitor.config.load import WatchedConfig
from monitor.core.errors import BiasmonError, describe
from monitor.core.logs import log
from monitor.store.connection import Store

_MOST_CONNECTIONS = 500
_GRACE_SECONDS = 2


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        why = (error.strerror or "").partition(" (")[0]
        raise BiasmonError(
            f"Can't listen on {host} port {port}: {why}. Choose another with --host and --port."
        ) from None


@contextmanager
def serving(config: WatchedConfig, store: Store, listener: socket.socket) -> Iterator[None]:
    """From a background thread."""
    import uvicorn

    from monitor.outputs.web.app import make_app

    host, port = listener.getsockname()[:2]
    app = make_app(config, store, on_loopback=ip_address(host).is_loopback)
    server = uvicorn.Server(
        uvicorn.Config(
            app,
            # Its logs would quote URLs and exceptions, and its proxy headers would hide the peer.
            log_config=None,
            log_level="critical",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            lifespan="off",
            loop="asyncio",
            http="h11",
            ws="none",
            limit_concurrency=_MOST_CONNECTIONS,
            timeout_graceful_shutdown=_GRACE_SECONDS - 1,
        )
    )
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    log("serving", host=host, port=port, path="/metrics")
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(_GRACE_SECONDS)


@contextmanager
def serving_apart(
    config: WatchedConfig, store: Store, listener: socket.socket, stop: threading.Event
) -> Iterator[Callable[[], None]]:
    """From a child process, so that readers take no turns from scans in Python's interpreter.

    It ends with this process, and this one stops if it dies. Call this before any thread starts.
    It yields a function that has the child read the configuration again.
    """
    orders, sender = os.pipe()
    if not (child := os.fork()):
        os.close(sender)
        _serve_until_closed(orders, config, store, listener)
    os.close(orders)
    listener.close()
    died = threading.Event()

    def watch() -> None:
        os.waitpid(child, 0)
        if not stop.is_set():
            died.set()
            stop.set()

    def reload() -> None:
        with suppress(OSError):
            os.write(sender, b".")

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield reload
    finally:
        stop.set()
        os.close(sender)
        watcher.join(_GRACE_SECONDS)
    if died.is_set():
        raise BiasmonError(
            "The process that serves the gauges has died. Start `biasmon run` again."
        )


def _serve_until_closed(
    orders: int, config: WatchedConfig, store: Store, listener: socket.socket
) -> None:
    def obey() -> None:
        while os.read(orders, 1):
            config.reload()
        os._exit(0)

    try:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)  # a terminal sends these to both processes
        os.nice(10)
        config.quiet = True
        threading.Thread(target=obey, daemon=True).start()
        with serving(config, store, listener):
            threading.Event().wait()
    except Exception as error:
        log("serving_failed", level=logging.ERROR, error=describe(error))
    finally:
        os._exit(1)
