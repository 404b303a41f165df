"""The files of one configuration: following `include`, and noticing when any of them changes."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import Field

from monitor.config.document import NULL, Document, Part, expand, read_document
from monitor.config.monitor import BrokenMonitor
from monitor.config.problems import validated
from monitor.config.web import Web
from monitor.core import caps
from monitor.core.errors import InputError
from monitor.core.settings import Name, Names, Section
from monitor.core.wording import quoted

_Stamps = dict[Path, tuple[int, ...] | None]


class FileKeys(Section):
    store: Name | None = None
    store_schema: Name | None = None
    notify: dict[Name, Names] = Field(default={}, repr=False)
    web: Web = Web()
    include: Names = ()
    defaults: dict[str, Any] | None = None
    monitors: list[Any] = Field(default=[])


class ConfigFiles:
    """A fault in the main file raises. One in an included file stops only that file's monitors."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamps: dict[tuple[Path, str], _Stamps] = {}  # by folder and pattern
        self._last_good: dict[Path, tuple[Document, FileKeys]] = {}
        self._included_at: dict[str, str] = {}  # by real path
        self._bytes = self._values = 0

    def changed(self) -> bool:
        """Whether a file has been edited, added or removed since `read`."""
        return any(_matches(*named) != stamps for named, stamps in self._stamps.items())

    def read(self) -> tuple[FileKeys, list[list[Part] | BrokenMonitor]]:
        """The main file's keys, and each monitor after the defaults that apply to it."""
        self._stamps, self._included_at, self._bytes, self._values = {}, {}, 0, 0
        self._watch(self.path.parent, glob.escape(self.path.name))
        document, keys = _read(self.path)
        return keys, list(self._monitors(document, keys, [], [os.path.realpath(self.path)]))

    def _watch(self, folder: Path, pattern: str) -> list[Path]:
        """Stamped before they are read, so that an edit in between is noticed."""
        return list(self._stamps.setdefault((folder, pattern), _matches(folder, pattern)))

    def _monitors(
        self, document: Document, keys: FileKeys, defaults: list[Part], above: list[str]
    ) -> Iterator[list[Part] | BrokenMonitor]:
        if keys.defaults:
            defaults = [*defaults, Part(document, ("defaults",), keys.defaults)]
        self._count(document, len(keys.monitors) * sum(_size(part.value) for part in defaults))
        for index, raw in enumerate(keys.monitors):
            yield [*defaults, Part(document, ("monitors", index), raw)]
        own = {above[-1]}  # patterns may overlap, and may match the file that they are in
        for index, pattern in enumerate(keys.include):
            place = document.place(("include", index))
            try:
                paths = self._named_by(pattern, document.folder, place)
            except InputError as error:
                yield self._broken(document.folder / pattern, error)
                continue
            for path in paths:
                real = os.path.realpath(path)
                if real not in own or (real in above and not glob.has_magic(pattern)):
                    own.add(real)
                    yield from self._included(path, place, defaults, [*above, real])

    def _named_by(self, written: str, folder: Path, place: str) -> list[Path]:
        pattern = os.path.expanduser(expand(written, place, folder))  # noqa: PTH111
        if paths := self._watch(folder, pattern):
            return paths
        if (named := _tidy(folder / pattern)) in self._last_good:
            return [named]
        fix = f"Write a path or a pattern from {folder.absolute()}, or remove it."
        if os.path.isdir(named):  # noqa: PTH112
            fix = f"For the files in that folder, write {written.rstrip('/')}/*.yml."
        raise InputError(f"{place} is {quoted(written)}, which matches no file. {fix}")

    def _included(
        self, path: Path, place: str, defaults: list[Part], chain: list[str]
    ) -> Iterator[list[Part] | BrokenMonitor]:
        if problem := self._misplaced(chain):
            yield self._broken(path, InputError(f"{place} names {path}, {problem}"))
            return
        self._included_at[chain[-1]] = place
        try:
            self._last_good[path] = _read(path, included_at=place)
        except InputError as error:
            yield self._broken(path, error)
        if path in self._last_good:
            yield from self._monitors(*self._last_good[path], defaults, chain)

    def _misplaced(self, chain: list[str]) -> str | None:
        if chain[-1] in chain[:-1]:
            return "so the files include each other in a cycle. Remove this entry."
        if first := self._included_at.get(chain[-1]):
            return f"and so does {first}. Keep one of them."
        if len(chain) > caps.CONFIG_DEPTH:
            return f"past the limit of {caps.CONFIG_DEPTH} levels. Name it in the main file."
        return None

    def _count(self, document: Document, inherited: int) -> None:
        self._bytes += document.size
        self._values += _size(document.root) + inherited
        for total, most, what in (
            (self._bytes, caps.CONFIG_BYTES, "bytes"),
            (self._values, caps.CONFIG_VALUES, "values, counting defaults once for each monitor"),
        ):
            if total > most:
                raise InputError(
                    f"{document.name} takes the configuration past the limit of {most:,} {what}. "
                    "Split the monitors over several configurations, each with its own store."
                )

    def _broken(self, path: Path, error: InputError) -> BrokenMonitor:
        return BrokenMonitor(self.name_of(path), error, is_file=True)

    def name_of(self, path: Path) -> str:
        """As it would be written in the main file."""
        return Path(os.path.relpath(path, self.path.parent)).as_posix()


def _read(path: Path, included_at: str | None = None) -> tuple[Document, FileKeys]:
    document = read_document(path, included_at)
    root = document.root if isinstance(document.root, dict) else {}
    document.refuse_repeats(lambda at: len(at) < 2 or at[0] in ("notify", "web"))
    given = {key: value for key, value in root.items() if value not in (None, NULL)}
    keys = validated(FileKeys, given, document.place)
    if not given.keys() & {"monitors", "include"}:
        fix = "Add one, or draft the file with `biasmon init`."
        if included_at:
            fix = "Add one. Defaults reach only the monitors of their file, and of its includes."
        raise InputError(f"{path} has no 'monitors:' list. {fix}")
    if included_at and (
        shared := sorted(given.keys() & {"store", "store_schema", "notify", "web"})
    ):
        raise InputError(
            f"{document.place((shared[0],))} is in an included file, but all monitors share one "
            f"{'store' if 'store' in shared[0] else 'such section'}. Move it to the main file."
        )
    if "name" in (keys.defaults or ()):
        place = document.place(("defaults", "name"))
        raise InputError(f"{place} can't be shared. Give each monitor its own name.")
    return document, keys


def _matches(folder: Path, pattern: str) -> _Stamps:
    """Files in order of name. A pattern passes over hidden ones, such as an editor's."""
    paths = (_tidy(folder / name) for name in glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
    return {path: _stamp(path) for path in sorted(paths) if not os.path.isdir(path)}  # noqa: PTH112


def _tidy(path: Path) -> Path:
    """Without a step down and up again, unless that goes through a link."""
    short = os.path.normpath(path)
    return Path(short) if os.path.realpath(short) == os.path.realpath(path) else path


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _size(value: Any) -> int:
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + sum(map(_size, inside))
