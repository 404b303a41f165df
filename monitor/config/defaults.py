"""A monitor merged over its `defaults`, with each value remembering where it is written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from monitor.config.document import NULL, Document, Part
from monitor.core.settings import Location

_RELATION = ("table query path", "url path")
# By section, keys that exclude each other. To set one drops those that are inherited.
_RIVALS: dict[Location, tuple[str, ...]] = {
    ("source",): _RELATION,
    ("attributes",): _RELATION,
    ("outcome",): _RELATION,
    ("window",): ("every rows",),
    ("facets", "*"): ("column born bisg probabilities",),
    ("alerts", "drift", "baseline"): ("windows from path", "windows to path"),
}
# Mappings that are one value. Two joins merged would be a join on both keys.
_WHOLE = {
    ("attributes", "join"),
    ("outcome", "join"),
    ("source", "where", "*"),
    ("facets", "*", "groups"),
    ("facets", "*", "probabilities"),
}


@dataclass
class Merged:
    """One monitor's keys. Locations are from the monitor down."""

    value: Any = None
    _parts: dict[Location, Part] = field(default_factory=dict)  # the last to write at each

    @classmethod
    def of(cls, parts: Sequence[Part]) -> "Merged":
        """Each part over those before it."""
        merged = cls()
        for part in parts:
            merged.value = merged._over(merged.value, part.value, part, ())
        return merged

    def place(self, keys: Location) -> str:
        return self._part(keys).place(keys)

    def document(self, keys: Location) -> Document:
        return self._part(keys).document

    def _part(self, keys: Location) -> Part:
        ancestors = (keys[:depth] for depth in range(len(keys), -1, -1))
        return next(self._parts[known] for known in ancestors if known in self._parts)

    def _over(self, under: Any, own: Any, part: Part, at: Location) -> Any:
        if at == ("facets",) and isinstance(under, list) and isinstance(own, dict):
            under = dict.fromkeys(map(str, under))
        if not (isinstance(under, dict) and isinstance(own, dict)) or generic(at) in _WHOLE:
            if under is not None:
                self._forget(at)
            self._parts[at] = part
            return own
        for key in under:
            self._parts.setdefault((*at, key), self._part(at))
        self._parts[at] = part
        given = {key for key, value in own.items() if value not in (None, NULL)}
        rivals = [set(keys.split()) for keys in _RIVALS.get(generic(at), ())]
        dropped = {key for keys in rivals if keys & given for key in keys - given}
        dropped |= {key for key in under if own.get(key) is NULL}
        merged = dict(under)
        for key, value in own.items():
            if value is not None or key not in under:  # `sex:` names a facet, and changes nothing
                merged[key] = self._over(under.get(key), value, part, (*at, key))
        for key in dropped & merged.keys():
            del merged[key]
            self._forget((*at, key))
        return merged

    def _forget(self, at: Location) -> None:
        self._parts = {keys: part for keys, part in self._parts.items() if keys[: len(at)] != at}


def generic(at: Location) -> Location:
    """A location with * for the name of a facet, or of a column under `where`."""
    for section in (("facets",), ("source", "where")):
        if at[: len(section)] == section != at:
            return (*section, "*", *at[len(section) + 1 :])
    return at
