"""Who gets in: anyone on this machine, the holder of a token, or whoever a trusted proxy names."""

import getpass
import hmac
import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from ipaddress import IPv6Address, ip_address
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request
from limits import RateLimitItemPerMinute

from monitor.config import Config
from monitor.config.document import expand
from monitor.config.web import Proxy
from monitor.core.errors import InputError
from monitor.core.logs import log
from monitor.onboarding.note import CheckNote
from monitor.outputs.web.site import Here, Site

_WRONG_TOKENS = RateLimitItemPerMinute(10)  # from one address
_SHORTEST_TOKEN = 16
_OF_PROXIES = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
NOT_SET_UP = (
    "The console and the API are off, as biasmon listens beyond loopback and nobody may sign in. "
    "To turn them on, add web.users with a token for each person, or web.proxy, to monitors.yml."
)


@dataclass(frozen=True)
class Visitor:
    name: str
    responds: bool
    signed_in: bool = False  # with a cookie, so they can sign out


def visitor(request: Request, site: Here) -> Visitor:
    web = site.config.web
    if not (web.users or web.proxy):
        return _local_visitor(request, site)
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    # A proxy may pass on a token of its own, so its word comes first.
    if web.proxy and (name := _named_by(web.proxy, request)):
        return Visitor(name, name in web.proxy.responders)
    if scheme.lower() == "bearer":
        name = check_token(request, site, token)
        return Visitor(name, web.users[name].role == "responder")
    for name, mark in _marks(site):
        if request.session.get("user") == [name, mark]:
            return Visitor(name, web.users[name].role == "responder", signed_in=True)
    how = "Send a token as Authorization: Bearer." if web.users else "Come through the proxy."
    raise _unknown(f"You are not signed in. {how}")


Viewer = Annotated[Visitor, Depends(visitor)]


def responder(request: Request, site: Here, who: Viewer) -> Visitor:
    origin, ours = request.headers.get("origin"), urlsplit(site.config.web_url() or "").netloc
    if origin and origin.partition("://")[2] not in (request.headers.get("host"), ours or None):
        said = "This request came from another site. Behind a proxy, set web.url."
        raise HTTPException(HTTPStatus.FORBIDDEN, said)
    if not who.responds:
        said = f"{who.name} is a viewer. Only a responder can acknowledge or mute."
        raise HTTPException(HTTPStatus.FORBIDDEN, said)
    return who


Responder = Annotated[Visitor, Depends(responder)]


def check_token(request: Request, site: Site, token: str) -> str:
    """Its holder's name. Past the limit no token is even compared, or guessing could go on."""
    address = _address(request, site.config.web.proxy)
    if not site.wrong_tokens.test(_WRONG_TOKENS, address):
        said = "There have been too many wrong tokens from this address. Wait a minute."
        raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, said, {"Retry-After": "60"})
    given = _mark(site, token.strip())
    if names := [name for name, mark in _marks(site) if hmac.compare_digest(mark, given)]:
        return names[0]
    site.wrong_tokens.hit(_WRONG_TOKENS, address)
    log("wrong_token", level=logging.WARNING, address=address)
    raise _unknown("That token is not one of those under web.users.")


def sign_in(request: Request, site: Site, token: str) -> None:
    """The cookie holds a keyed digest of the token, so a new token ends its sessions."""
    name = check_token(request, site, token)
    request.session.clear()
    request.session["user"] = [name, dict(_marks(site))[name]]


def check_tokens(config: Config, *, offline: bool) -> Iterator[CheckNote]:
    holders: dict[str, str] = {}
    for name in config.web.users:
        place = f"web.users.{name}.token"
        try:
            token = _token_of(config, name)
        except InputError as error:
            yield from () if offline else [CheckNote.of("web", error)]
            continue
        if len(token) < _SHORTEST_TOKEN:
            fix = "Make one with `openssl rand -hex 24`."
            yield CheckNote(
                "warning", "web", f"{place} is under {_SHORTEST_TOKEN} characters. {fix}"
            )
        if (first := holders.setdefault(token, name)) != name:
            said = (
                f"{place} is also that of {first}, who would get the credit. Give each their own."
            )
            yield CheckNote("warning", "web", said)


def _token_of(config: Config, name: str) -> str:
    place = f"{config.path}: web.users.{name}.token"
    return expand(config.web.users[name].token, place, config.path.parent).strip()


def _marks(site: Site) -> Iterator[tuple[str, str]]:
    """Someone whose token can't be read, or is empty, can't get in."""
    config = site.config
    for name in config.web.users:
        with suppress(InputError):
            if token := _token_of(config, name):
                yield name, _mark(site, token)


def _mark(site: Site, token: str) -> str:
    return hmac.digest(site.key, token.encode(errors="replace"), "sha256").hex()


def _local_visitor(request: Request, site: Site) -> Visitor:
    if not site.on_loopback:
        raise HTTPException(HTTPStatus.FORBIDDEN, NOT_SET_UP)
    if not site.watched.readable:  # the edit may have been to add the first user
        said = "The configuration can't be read, so it is not known who may come in. See the log."
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, said)
    if any(name in request.headers for name in _OF_PROXIES):
        said = "This request came through a proxy. To allow that, set web.users or web.proxy."
        raise HTTPException(HTTPStatus.FORBIDDEN, said)
    # Another site's name can be made to lead here, and its pages could then read ours.
    if not _is_local(request.headers.get("host", "")):
        raise HTTPException(
            HTTPStatus.FORBIDDEN,
            "With no web.users or web.proxy, only localhost and loopback addresses are answered.",
        )
    with suppress(KeyError, OSError):
        return Visitor(getpass.getuser(), responds=True)
    return Visitor("local", responds=True)


def _is_local(host: str) -> bool:
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ip_address(name).is_loopback
    return False


def _named_by(proxy: Proxy, request: Request) -> str | None:
    """With two such headers, one may be the visitor's own."""
    names = request.headers.getlist(proxy.header) if _is_from(proxy, request) else []
    return names[0].encode("latin-1").decode(errors="replace").strip() if len(names) == 1 else None


def _is_from(proxy: Proxy, request: Request) -> bool:
    peer = ip_address(request.client.host if request.client else "0.0.0.0")
    peer = (peer.ipv4_mapped if isinstance(peer, IPv6Address) else None) or peer
    return any(peer in network for network in proxy.networks)


def _address(request: Request, proxy: Proxy | None) -> str:
    if proxy and _is_from(proxy, request):
        with suppress(ValueError, IndexError):
            hops = request.headers.getlist("x-forwarded-for")[-1]
            return str(ip_address(hops.rpartition(",")[2].strip()))
    return request.client.host if request.client else ""


def _unknown(message: str) -> HTTPException:
    return HTTPException(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})
