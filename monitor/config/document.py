"""YAML read strictly: every scalar is text, and every key remembers its line."""

import codecs
import copy
import math
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import yaml

from monitor.core import caps
from monitor.core.errors import InputError
from monitor.core.settings import Location

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
NULL = object()  # `null` written out, which removes a default. A key left blank has None.
_NOTHING = {"": None, "~": NULL, "null": NULL}

_REFERENCE = re.compile(
    r"\$(\$)?\{(?:(\w+)|file:(?!-)((?:\$\{\w+\}|[^{}])*?))(?::-([^}]*))?\}",
)
# A URL with a NUL in its user name, in its password, or as an option's value.
_INSIDE_A_URL = re.compile(r"\s*[\w+]+://(?:[^/@:]*\0[^/@:]*:.*@|[^/@:]*:[^/@]*\0.*@|.*[?&]\w+=\0)")


@dataclass
class Document:
    """A YAML file as dicts, lists, text, None and NULL."""

    name: str
    size: int  # in bytes
    root: Any = None
    lines: dict[Location, int] = field(default_factory=dict)
    repeated_keys: list[tuple[Location, int]] = field(default_factory=list)

    def place(self, location: Location) -> str:
        """The file, line and path of a key: `monitors.yml:7: monitors[0].source.table`."""
        ancestors = (location[:depth] for depth in range(len(location), 0, -1))
        line = next((self.lines[known] for known in ancestors if known in self.lines), 1)
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location)
        return f"{self.name}:{line}: {path.removeprefix('.') or 'the file'}"

    @property
    def folder(self) -> Path:
        return Path(self.name).parent

    def refuse_repeats(self, among: Callable[[Location], bool]) -> None:
        for location, first_line in self.repeated_keys:
            if among(location):
                raise InputError(
                    f"{self.place(location)} is a duplicate of the key on line {first_line}. "
                    "Keep one of them."
                )


class Part(NamedTuple):
    """A value, and where it is written."""

    document: Document
    at: Location
    value: Any

    def place(self, keys: Location) -> str:
        return self.document.place((*self.at, *keys))

    def refuse_repeats(self) -> None:
        self.document.refuse_repeats(lambda location: location[: len(self.at)] == self.at)


def read_document(path: Path, included_at: str | None = None) -> Document:
    content = _read_bytes(path, included_at)
    document = Document(str(path), len(content))
    try:
        if node := yaml.compose(_decoded(content, path), Loader=_Composer):  # type: ignore[arg-type]
            document.root = _value(node, (), document, {})
    except _NotPlainError as error:
        problem, mark = error.args
        raise InputError(
            f"{path}:{mark.line + 1}: {problem}. Write the value out plainly."
        ) from None
    except yaml.composer.ComposerError:
        raise InputError(
            f"{path} holds several YAML documents. Remove the extra '---' line."
        ) from None
    except yaml.YAMLError as error:
        # The parser's own text quotes the line, which may hold a password.
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it holds a control character"
        raise InputError(
            f"{path}:{mark.line + 1 if mark else 1}: this is not valid YAML ({problem}). Indent "
            "with spaces, close every bracket, and put quotes around values that hold ': ', "
            "start with '>' or '*', or use ${...} inside braces."
        ) from None
    return document


def _read_bytes(path: Path, included_at: str | None) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(caps.CONFIG_BYTES + 1)
    except OSError as error:
        fix = "Name the file with --config, or draft one with `biasmon init`."
        fix = f"Make it readable, or remove {included_at}." if included_at else fix
        raise InputError(f"Can't read the configuration {path}: {error.strerror}. {fix}") from None
    if len(content) > caps.CONFIG_BYTES:
        raise InputError(
            f"{path} is larger than the limit of {caps.CONFIG_BYTES:,} bytes. Split the monitors "
            "over several configurations, each with its own store."
        )
    return content


def _decoded(content: bytes, path: Path) -> str:
    if content.isascii() and b"\0" not in content:
        return content.decode()
    from charset_normalizer import from_bytes  # slow to import

    # Judged as prose, as it is by default, some UTF-8 would pass for Windows-1252.
    fits = from_bytes(content, threshold=math.inf, cp_isolation=["utf_8", "utf_16", "cp1252"])
    if not fits:
        raise InputError(f"{path} is not a text file. Save it as UTF-8.")
    return str(max(fits, key=lambda fit: fit.multi_byte_usage))


class _NotPlainError(Exception):
    """Valid YAML that a configuration can't hold. Its arguments are the problem and its mark."""


class _Composer(yaml.composer.Composer, yaml.resolver.BaseResolver):
    """PyYAML's composer, refusing depth and alias blow-up before they cost."""

    def __init__(self, text: str) -> None:
        yaml.composer.Composer.__init__(self)
        yaml.resolver.BaseResolver.__init__(self)
        parser = _PARSER(text)
        self.check_event, self.peek_event = parser.check_event, parser.peek_event
        self.get_event, self.dispose = parser.get_event, parser.dispose
        self._complete: dict[str, tuple[yaml.Node, int]] = {}  # each anchor's node and size
        self._size = self._depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event, size_before = self.peek_event(), self._size
        if self._depth > caps.CONFIG_DEPTH:
            problem = f"values nest deeper than the limit of {caps.CONFIG_DEPTH}"
            raise _NotPlainError(problem, event.start_mark)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(self.get_event())
        # YAML lets an anchor be defined again, though PyYAML doesn't.
        self.anchors.clear()
        self._depth += 1
        is_key = isinstance(parent, yaml.MappingNode) and index is None
        self._size += 0 if is_key else 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        self._complete[event.anchor] = node, self._size - size_before
        return node

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._complete:
            problem = f"no anchor &{event.anchor} is complete before this alias"
            raise _NotPlainError(problem, event.start_mark)
        node, size = self._complete[event.anchor]
        self._size += 1 + size
        if self._size > caps.CONFIG_VALUES:
            problem = f"aliases expand past the limit of {caps.CONFIG_VALUES:,}"
            raise _NotPlainError(problem, event.start_mark)
        node = copy.copy(node)
        node.start_mark = event.start_mark
        return node


def _value(node: yaml.Node, at: Location, document: Document, seen: dict[int, Any]) -> Any:
    """A node as plain values, noting their lines. An alias shares what its anchor has in `seen`."""
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.style else _NOTHING.get(node.value, node.value)
    if id(node.value) not in seen:
        build = _sequence if isinstance(node, yaml.SequenceNode) else _mapping
        seen[id(node.value)] = build(node, at, document, seen)
    return seen[id(node.value)]


def _sequence(node: yaml.Node, at: Location, document: Document, seen: dict[int, Any]) -> Any:
    for index, item in enumerate(node.value):
        document.lines[*at, index] = item.start_mark.line + 1
    return [_value(item, (*at, index), document, seen) for index, item in enumerate(node.value)]


def _mapping(node: yaml.Node, at: Location, document: Document, seen: dict[int, Any]) -> Any:
    own: dict[str, Any] = {}
    for key, item in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _NotPlainError("a key must be plain text", key.start_mark)
        here = (*at, key.value)
        if key.value in own:
            document.repeated_keys.append((here, document.lines[here]))
        document.lines[here] = key.start_mark.line + 1
        own[key.value] = _value(item, here, document, seen)
    inherited = own.pop("<<", [])
    for parent in inherited if isinstance(inherited, list) else [inherited]:
        if not isinstance(parent, dict):
            raise _NotPlainError("'<<' merges mappings only", node.start_mark)
        own = parent | own
    return own


class UnsetVariableError(InputError):
    """What is written may be right, but this environment can't fill it in."""


def expand(text: str, place: str, folder: Path | None = None) -> str:
    """The text with `${NAME}` and `${file:PATH}` filled in. `$${NAME}` stays as `${NAME}`.

    A relative path leads from `folder`. Nothing is kept, so each call sees a rotated secret.
    """

    def value(match: re.Match[str]) -> str:
        escaped, name, path, default = match.groups()
        if escaped:
            return match[0][1:]
        if path is not None:
            secret = _secret(expand(path, place).strip(), default, place, folder)
            marked = _REFERENCE.sub(lambda own: "\0" if own.span() == match.span() else "x", text)
            return quote(secret, safe="") if _INSIDE_A_URL.match(marked) else secret
        found = os.environ.get(name) or default
        if found is None:
            raise UnsetVariableError(
                f"{place} uses the environment variable {name}, which is not set. Set it, or "
                "write the value in the file."
            )
        return found

    return _REFERENCE.sub(value, text)


def _secret(written: str, default: str | None, place: str, folder: Path | None) -> str:
    path = (folder or Path()) / os.path.expanduser(written)  # noqa: PTH111
    if not written or "\0" in written or not (folder or path.is_absolute()):
        raise InputError(f"{place} needs a file's whole path, as in ${{file:/run/secrets/url}}.")
    uses = f"{place} uses the file {path}, which"
    try:
        with path.open("rb") as file:
            content = file.read(caps.CONFIG_BYTES + 1)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and default is not None:
            return default
        raise UnsetVariableError(
            f"{uses} can't be read: {error.strerror}. Mount it there, readable by this user."
        ) from None
    # Never guessed, as a configuration's encoding is: a wrong guess would change a password.
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    secret = content.decode("utf-16" if is_wide else "utf-8-sig", "replace").rstrip("\r\n")
    if len(content) > caps.CONFIG_BYTES or "\ufffd" in secret or "\0" in secret:
        raise InputError(f"{uses} is not a short text. Save the value alone in it, as UTF-8.")
    if not secret and default is None:
        raise UnsetVariableError(f"{uses} is empty. Put the value in it.")
    return secret or default or ""
