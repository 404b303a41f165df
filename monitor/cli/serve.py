"""`biasmon serve` and `biasmon run`: the gauges, without and with scans on schedule."""

import signal
import threading
from typing import Annotated

import typer

from monitor.cli.options import DEFAULT_CONFIG, ConfigPath

Host = Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for all.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The exporter's port.")]
_HOST, _PORT = "127.0.0.1", 9712


def serve(config_path: ConfigPath = DEFAULT_CONFIG, host: Host = _HOST, port: Port = _PORT) -> None:
    """Serve the Prometheus gauges at /metrics."""
    from monitor.config.load import WatchedConfig
    from monitor.outputs.prometheus.server import serving
    from monitor.store.connection import Store

    stop, config = stop_on_signals(), WatchedConfig(config_path)
    with serving(config, Store(config.current()).prepare(), host, port):
        stop.wait()


def run(config_path: ConfigPath = DEFAULT_CONFIG, host: Host = _HOST, port: Port = _PORT) -> None:
    """Scan on schedule and serve the gauges, with no Airflow, until SIGTERM."""

    stop = stop_on_signals()  # before the slow imports, so that an early signal is a clean stop
    from monitor.config.load import WatchedConfig
    from monitor.outputs.prometheus.server import serving
    from monitor.scan.daemon import run_until
    from monitor.store.connection import Store

    config = WatchedConfig(config_path)
    store = Store(config.current()).prepare()
    with serving(config, store, host, port):
        run_until(stop, config, store)


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # From a thread of its own, as the interrupted code may hold the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop
