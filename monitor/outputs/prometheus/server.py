"""Serving the gauges over HTTP, and the runbook that notifications link to."""

import logging
import re
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt

from monitor.config.load import WatchedConfig
from monitor.core.errors import BiasmonError, describe
from monitor.core.installation import shipped
from monitor.core.logs import log
from monitor.outputs.prometheus.collector import StoreCollector
from monitor.store.connection import Store

_PATIENCE_SECONDS = 2  # for the store, unless a scrape says how long it will wait
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>biasmon runbook</title>
<style>
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 50rem; margin: auto; padding: 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #8886; }
pre, table { display: block; overflow-x: auto; }
pre { padding: .75rem; background: #8882; }
code { font-size: .9em; }
table { border-collapse: collapse; }
th, td { border: 1px solid #8886; padding: .3rem .6rem; text-align: left; vertical-align: top; }
</style>
"""


@contextmanager
def serving(config: WatchedConfig, store: Store, host: str, port: int) -> Iterator[None]:
    """Serve `/metrics`, `/runbook`, `/healthz` and `/readyz` from a background thread."""
    collector = StoreCollector(config, store)
    try:
        server = _Server(host, port, collector)
    except OSError as error:
        raise BiasmonError(
            f"Can't listen on {host} port {port}: {error.strerror}. Choose another with --host "
            "and --port."
        ) from None
    with suppress(BiasmonError):  # so that the first scrape is as quick as the rest
        collector.page(_PATIENCE_SECONDS)
    threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
    log("serving", host=host, port=server.server_address[1], path="/metrics")
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()


class _Server(ThreadingHTTPServer):
    def __init__(self, host: str, port: int, collector: StoreCollector) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.collector = collector
        super().__init__((host, port), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30

    def handle(self) -> None:
        with suppress(ConnectionError):  # the scraper gave up
            super().handle()

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        status, body = self._answer(path)
        self.send_response(status)
        kind = "text/html" if path == "/runbook" else "text/plain; version=0.0.4"
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _answer(self, path: str) -> tuple[HTTPStatus, bytes]:
        if path == "/healthz":
            return HTTPStatus.OK, b"ok\n"
        if path == "/runbook":
            return HTTPStatus.OK, runbook_page()
        if path not in ("/metrics", "/readyz"):
            return HTTPStatus.NOT_FOUND, b"The gauges are at /metrics.\n"
        seconds = float(_PATIENCE_SECONDS)
        with suppress(ValueError):
            seconds = min(
                float(self.headers.get("X-Prometheus-Scrape-Timeout-Seconds", "")) / 3, 20
            )
        try:
            page = self.server.collector.page(seconds)
        except Exception as error:
            # An empty page would read as "every alert has resolved", so the scrape must fail.
            log("scrape_failed", level=logging.ERROR, error=describe(error))
            return HTTPStatus.SERVICE_UNAVAILABLE, b"The store can't be read; see the log.\n"
        if path == "/metrics":
            return HTTPStatus.OK, page.text
        if page.stale:
            return HTTPStatus.SERVICE_UNAVAILABLE, b"The store is locked, or slow to answer.\n"
        return HTTPStatus.OK, b"ok\n"

    def log_message(self, format: str, *args: Any) -> None:
        """Scrapes are too frequent to log."""


@cache
def runbook_page() -> bytes:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    source = (shipped("docs") / "runbook.md").read_text(encoding="utf-8")
    # The other pages aren't served, so links to them become their paths.
    source = re.sub(r"\[([^]]+)\]\(([\w/-]+\.md)[^)]*\)", r"\1 (`docs/\2`)", source)
    tokens = markdown.parse(source)
    for token, title in pairwise(tokens):
        if token.type == "heading_open":  # the anchors that GitHub gives the same file
            token.attrSet("id", re.sub(r"[^\w -]", "", title.content.lower()).replace(" ", "-"))
    return f"{_HEAD}{markdown.renderer.render(tokens, markdown.options, {})}".encode()
