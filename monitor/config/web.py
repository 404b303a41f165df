"""The `web` section: where people reach biasmon."""

import re

from pydantic import field_validator

from monitor.core.settings import Section


class Web(Section):
    url: str | None = None  # for links in notifications

    @field_validator("url")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"https?://[^\s@?#]+|.*\$\{.*", url):
            raise ValueError("Write the address that people open: https://biasmon.example.org")
        return url
