"""A webhook and a mail server on loopback, which keep the notifications that they are sent."""

import email
import email.policy
import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from aiosmtpd.controller import Controller

from tests.servers.process import free_port


@dataclass
class Webhook:
    port: int
    status: int = 200
    on_post: Callable[[], object] = lambda: None  # called before it answers
    taken: list[dict[str, Any]] = field(default_factory=list)
    refused: list[float] = field(default_factory=list)  # when

    @property
    def url(self) -> str:
        return f"json://127.0.0.1:{self.port}/hook/s3cret-token"

    @property
    def titles(self) -> list[str]:
        return [own["title"] for own in self.taken]


@contextmanager
def webhook() -> Iterator[Webhook]:
    hook = Webhook(free_port())

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            with suppress(ConnectionError, ValueError):  # the sender was killed
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if (status := hook.status) == 200:
                    hook.taken.append(body)
                else:
                    hook.refused.append(time.monotonic())
                hook.on_post()
                self.send_response(status)
                self.end_headers()

        def log_message(self, *arguments: Any) -> None:
            """The hook is the log."""

    with ThreadingHTTPServer(("127.0.0.1", hook.port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield hook
        finally:
            server.shutdown()


@dataclass
class Mailbox:
    port: int
    mail: list[EmailMessage] = field(default_factory=list)

    @property
    def url(self) -> str:
        return f"mailto://127.0.0.1:{self.port}?from=biasmon@example.org&to=risk@example.org"

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:  # noqa: N802
        self.mail.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@contextmanager
def mailbox() -> Iterator[Mailbox]:
    box = Mailbox(free_port())
    server = Controller(box, "127.0.0.1", box.port, server_hostname="localhost")
    server.start()
    try:
        yield box
    finally:
        server.stop()
