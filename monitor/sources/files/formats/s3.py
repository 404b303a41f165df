"""Objects in S3, or in a service like it. Credentials are found as AWS's tools find them."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from pyarrow import fs

from monitor.core.errors import BiasmonError, InputError


def address(path: Path) -> str | None:
    """`bucket/key`, if the path was written as s3://, whichever folder was then put before it."""
    _, found, rest = f"/{path.as_posix()}".partition("/s3:/")
    return rest if found else None


def objects(name: str) -> list[Any]:
    """The object of that name, else all under that prefix or matching that pattern."""
    parts = name.split("/")
    fixed = next((at for at, own in enumerate(parts) if glob.escape(own) != own), len(parts))
    with reachable(name):
        if (exact := _filesystem().get_file_info(name)).is_file:
            return [exact]
        root = fs.FileSelector("/".join(parts[:fixed]), recursive=True, allow_not_found=True)
        found = _filesystem().get_file_info(root) if fixed else []
    pattern = parts if fixed < len(parts) else [*parts, "**"]
    files = [own for own in found if own.is_file and _fits(own.path.split("/"), pattern)]
    if not files:
        raise InputError(f"No object matches s3://{name}. Check the bucket and the path.")
    return sorted(files, key=lambda own: own.path.split("/"))


def _fits(parts: list[str], pattern: list[str]) -> bool:
    """As on a disk, where only ** crosses a slash."""
    if not (parts and pattern):
        return not parts and not pattern
    if pattern[0] == "**":
        return (
            _fits(parts, pattern[1:]) or _fits(parts[1:], pattern[1:]) or _fits(parts[1:], pattern)
        )
    return fnmatchcase(parts[0], pattern[0]) and _fits(parts[1:], pattern[1:])


def open_object(name: str) -> Any:
    return _filesystem().open_input_file(name)


@contextmanager
def reachable(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        code = re.search(r"AWS Error ([A-Z_]+(?: \(HTTP status \d+\))?)", str(error))
        raise BiasmonError(
            f"s3://{name} can't be read ({code[1] if code else 'it may have been removed'}). Check "
            "AWS_REGION, AWS_ENDPOINT_URL and the credentials, which need s3:ListBucket and "
            "s3:GetObject. The next scan tries again."
        ) from None


def _filesystem() -> Any:
    return _client(frozenset(own for own in os.environ.items() if own[0].startswith("AWS_")))


@cache
def _client(environment: frozenset[tuple[str, str]]) -> Any:
    given = dict(environment)
    endpoint = given.get("AWS_ENDPOINT_URL_S3") or given.get("AWS_ENDPOINT_URL")
    return fs.S3FileSystem(endpoint_override=endpoint, connect_timeout=10, request_timeout=60)
