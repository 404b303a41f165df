"""YAML read strictly: every scalar is text, and every key remembers its line."""

import codecs
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from monitor.core import caps
from monitor.core.errors import InputError
from monitor.core.settings import Location

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NOTHING = {"", "~", "null"}

_REFERENCE = re.compile(r"\$(\$)?\{(\w+)(?::-([^}]*))?\}")


@dataclass
class Document:
    """A YAML file as dicts, lists, text and None."""

    name: str
    root: Any = None
    lines: dict[Location, int] = field(default_factory=dict)
    repeated_keys: list[tuple[Location, int]] = field(default_factory=list)

    def place(self, location: Location) -> str:
        """The file, line and path of a key: `monitors.yml:7: monitors[0].source.table`."""
        ancestors = (location[:depth] for depth in range(len(location), 0, -1))
        line = next((self.lines[known] for known in ancestors if known in self.lines), 1)
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location)
        return f"{self.name}:{line}: {path.removeprefix('.') or 'the file'}"


def read_document(path: Path) -> Document:
    document = Document(str(path))
    try:
        events = yaml.parse(_read_text(path), Loader=_PARSER)
        builder = _Builder(document, events)
        starts = (event for event in events if isinstance(event, yaml.NodeEvent))
        if (first := next(starts, None)) is not None:
            document.root = builder.build(first, ())
        if next(starts, None) is not None:
            raise InputError(f"{path} holds several YAML documents. Remove the extra '---' line.")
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


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(caps.CONFIG_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"Can't read the configuration {path}: {error.strerror}. Name the file with --config, "
            "or draft one with `biasmon init`."
        ) from None
    if len(content) > caps.CONFIG_BYTES:
        raise InputError(
            f"{path} is larger than the limit of {caps.CONFIG_BYTES:,} bytes. Split the monitors "
            "over several files, each with its own store."
        )
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if wide else ("utf-8-sig", "cp1252"):
        try:
            return content.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise InputError(f"{path} is not a text file. Save it as UTF-8.")


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Builder:
    """Builds values from parser events, refusing depth and alias blow-up before they cost."""

    def __init__(self, document: Document, events: Iterator[Any]) -> None:
        self._document = document
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0

    def build(self, event: Any, location: Location) -> Any:
        size_before = self._size
        self._size += 1
        if len(location) > caps.CONFIG_DEPTH:
            raise self._refuse(event, f"values nest deeper than the limit of {caps.CONFIG_DEPTH}")
        value: Any
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in _NOTHING else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(location)
        else:
            value = self._mapping(location)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - size_before
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise self._refuse(event, f"no anchor &{event.anchor} is complete before this alias")
        value, size = self._anchors[event.anchor]
        self._size += size
        if self._size > caps.CONFIG_VALUES:
            raise self._refuse(event, f"aliases expand past the limit of {caps.CONFIG_VALUES:,}")
        return value

    def _sequence(self, location: Location) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            here = (*location, len(items))
            self._document.lines[here] = _line(event)
            items.append(self.build(event, here))
        return items

    def _mapping(self, location: Location) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while not isinstance(key := next(self._events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self._refuse(key, "a key must be plain text")
            here, line = (*location, key.value), _line(key)
            if key.value in own:
                self._document.repeated_keys.append((here, self._document.lines[here]))
            self._document.lines[here] = line
            own[key.value] = self.build(next(self._events), here)
        inherited = own.pop("<<", [])
        for parent in inherited if isinstance(inherited, list) else [inherited]:
            if not isinstance(parent, dict):
                raise self._refuse(key, "'<<' merges mappings only")
            own = parent | own
        return own

    def _refuse(self, event: Any, problem: str) -> InputError:
        line = _line(event)
        return InputError(f"{self._document.name}:{line}: {problem}. Write the value out plainly.")


def expand(text: str, place: str) -> str:
    """The text with environment variables filled in. `$${NAME}` stays as `${NAME}`."""

    def value(match: re.Match[str]) -> str:
        escaped, name, default = match.groups()
        if escaped:
            return match[0][1:]
        found = os.environ.get(name) or default
        if found is None:
            raise InputError(
                f"{place} uses the environment variable {name}, which is not set. Set it, or "
                "write the value in the file."
            )
        return found

    return _REFERENCE.sub(value, text)
