"""`biasmon serve` and `biasmon run`: the gauges, without and with scans on schedule."""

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
Port = Annotated[int, typer.Option(min=0, max=65535, help="The exporter's port.")]
_HOST, _PORT = "127.0.0.1", 9712


def serve(config_path: ConfigPath = DEFAULT_CONFIG, host: Host = _HOST, port: Port = _PORT) -> None:
    """Serve the Prometheus gauges at /metrics."""
    stop = stop_on_signals()  # before the slow imports, so that an early signal is a clean stop
    from monitor.outputs.prometheus.server import serving

    with serving(*_open(config_path), host, port):
        stop.wait()


def run(
    config_path: ConfigPath = DEFAULT_CONFIG,
    host: Host = _HOST,
    port: Port = _PORT,
    workers: Annotated[
        int, typer.Option(min=1, max=64, help="How many monitors to scan at once.")
    ] = 4,
) -> None:
    """Scan on schedule, notify owners and serve the gauges, with no Airflow, until SIGTERM."""
    stop = stop_on_signals()
    from monitor.outputs.notify.delivery import delivering
    from monitor.outputs.prometheus.server import serving
    from monitor.scan.daemon import run_until

    config, store = _open(config_path)
    with serving(config, store, host, port), delivering(config, store) as after_scan:
        run_until(stop, config, store, workers, after_scan)


def _open(path: Path) -> tuple["WatchedConfig", "Store"]:
    from monitor.config.load import WatchedConfig
    from monitor.store.connection import Store

    config = WatchedConfig(path)
    _on_hangup(lambda *_: config.reload())
    return config, Store(config.current()).prepare()


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # From a thread of its own, as the interrupted code may hold the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    _on_hangup(lambda *_: None)  # until there is a configuration to read again
    return stop


def _on_hangup(handler: Callable[..., None]) -> None:
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, handler)
