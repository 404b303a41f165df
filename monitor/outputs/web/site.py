"""What every route is given, and how it refuses."""

import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from monitor.config import Config, Monitor
from monitor.config.load import WatchedConfig
from monitor.config.monitor import Reporting
from monitor.core.dates import parse_moment
from monitor.core.errors import InputError
from monitor.core.wording import quoted
from monitor.store.connection import Store
from monitor.store.reading import ReadModel

LONGEST_NOTE = 2_000  # characters
LONGEST_BODY = 32_768  # bytes
LONGEST_QUERY = 4_096
LARGEST_ID = 2**63 - 1


@dataclass(frozen=True)
class Site:
    watched: WatchedConfig
    store: Store
    on_loopback: bool
    key: bytes = field(default_factory=secrets.token_bytes, repr=False)  # signs cookies and forms
    wrong_tokens: MovingWindowRateLimiter = field(
        default_factory=lambda: MovingWindowRateLimiter(MemoryStorage())
    )

    @property
    def config(self) -> Config:
        return self.watched.current()

    def require_known(self, view: ReadModel, name: str) -> None:
        """A monitor that is no longer configured can still be read."""
        if name not in self.config.names and name not in view.monitors:
            raise HTTPException(HTTPStatus.NOT_FOUND, f"There is no monitor {quoted(name)}.")

    def configured(self, name: str) -> Monitor:
        if name not in self.config.names:
            said = f"No monitor {quoted(name)} is configured."
            raise HTTPException(HTTPStatus.NOT_FOUND, said)
        return self.config.monitor(name)

    def reporting(self, name: str) -> Reporting:
        """With no configuration to give its min_cell, the default may suppress too little."""
        if name not in self.config.names:
            raise InputError(
                f"{name} is no longer configured, so nothing says which of its groups are too "
                f"small to show. Use `biasmon report {name} --min-cell N`."
            )
        return self.config.monitor(name).report

    def is_https(self, request: Request) -> bool:
        """As the browser sees it. biasmon itself speaks only HTTP."""
        public = urlsplit(self.config.web_url() or "")
        by_name = (public.scheme, public.netloc) == ("https", request.headers.get("host"))
        return by_name or request.headers.get("x-forwarded-proto") == "https"


async def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


Here = Annotated[Site, Depends(site_of)]


def monitor_of_event(view: ReadModel, event_id: int) -> str:
    if not (name := view.monitor_of_event(event_id)):
        raise HTTPException(HTTPStatus.NOT_FOUND, f"There is no alert {event_id}.")
    return name


def moment(text: str | None, name: str, zone: tzinfo = UTC) -> datetime | None:
    """A form sends a field that was left blank as empty text."""
    try:
        parsed = parse_moment(text) if text else None
    except ValueError as fix:
        raise InputError(f"{name} is {quoted(text)}. {fix} In a URL, a + is %2B.") from None
    return parsed and (parsed if parsed.tzinfo else parsed.replace(tzinfo=zone))


def period(
    start: str | None, end: str | None, zone: tzinfo
) -> tuple[datetime | None, datetime | None]:
    since, until = moment(start, "from", zone), moment(end, "to", zone)
    if since and until and since >= until:
        raise InputError("The end is not after the start. It is not included: name the day after.")
    return since, until
