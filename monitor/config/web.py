"""The `web` section: where people reach biasmon, and who gets in."""

import re
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainValidator, field_validator

from monitor.core.settings import Name, Names, Section, as_list


def _parse_network(raw: Any) -> IPv4Network | IPv6Network:
    try:
        return ip_network(str(raw), strict=False)
    except ValueError:
        raise ValueError("Write an address or a network, such as 10.0.0.0/8.") from None


Network = Annotated[IPv4Network | IPv6Network, PlainValidator(_parse_network)]


class User(Section):
    token: Name = Field(repr=False)  # as written; it is filled in at each use
    role: Literal["viewer", "responder"] = "viewer"


class Proxy(Section):
    """One that signs people in, and names each in a header."""

    header: str = "X-Forwarded-User"
    networks: Annotated[tuple[Network, ...], BeforeValidator(as_list)] = Field(
        alias="from", min_length=1
    )
    responders: Names = ()

    @field_validator("header")
    @classmethod
    def _is_a_header(cls, name: str) -> str:
        if not re.fullmatch(r"[\w-]+", name, re.ASCII):
            raise ValueError("Write a header's name, such as X-Forwarded-User.")
        return name


class Web(Section):
    url: str | None = None  # for links in notifications
    users: dict[Name, User] = Field(default={})
    proxy: Proxy | None = None

    @field_validator("url")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"https?://[^\s@?#]+|.*\$\{.*", url):
            raise ValueError("Write the address that people open: https://biasmon.example.org")
        return url
