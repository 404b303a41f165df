"""`biasmon serve` and `biasmon run`: the gauges and the console, without and with scans."""

import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.options import DEFAULT_CONFIG, ConfigPath

if TYPE_CHECKING:
    from monitor.config.load import WatchedConfig
    from monitor.store.connection import Store

Host = Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for all.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")]
HOST, PORT = "127.0.0.1", 9712


def serve(config_path: ConfigPath = DEFAULT_CONFIG, host: Host = HOST, port: Port = PORT) -> None:
    """Serve the console, the API, and the Prometheus gauges at /metrics."""
    stop = stop_on_signals()  # before the slow imports, so that an early signal is a clean stop
    from monitor.outputs.web.server import listen, serving

    config, store = _open(config_path)
    _on_hangup(config.reload)
    with serving(config, store, listen(host, port)):
        stop.wait()


def run(
    config_path: ConfigPath = DEFAULT_CONFIG,
    host: Host = HOST,
    port: Port = PORT,
    workers: Annotated[
        int, typer.Option(min=1, max=64, help="How many monitors to scan at once.")
    ] = 4,
) -> None:
    """Scan on schedule and notify owners, with no Airflow. It also serves, as `serve` does."""
    stop = stop_on_signals()
    from monitor.outputs.web.server import listen, serving_apart

    config, store = _open(config_path)
    with serving_apart(config, store, listen(host, port), stop) as reload_there:
        _on_hangup(config.reload, reload_there)
        from monitor.outputs.notify.delivery import delivering
        from monitor.scan.daemon import run_until

        with delivering(config, store) as after_scan:
            run_until(stop, config, store, workers, after_scan)


def _open(path: Path) -> tuple["WatchedConfig", "Store"]:
    from monitor.config.load import WatchedConfig
    from monitor.store.connection import Store

    config = WatchedConfig(path)
    return config, Store(config.current()).prepare()


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # From a thread of its own, as the interrupted code may hold the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    _on_hangup()  # until there is a configuration to read again
    return stop


def _on_hangup(*actions: Callable[[], None]) -> None:
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, lambda *_: [act() for act in actions])
