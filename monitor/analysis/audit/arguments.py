"""What Python callers pass for columns and values, as the text that flags would give."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from monitor.analysis.audit.request import SINGLE_COLUMNS, AuditRequest, Favorable
from monitor.core.cube import crossing
from monitor.core.errors import InputError
from monitor.core.values import find_path
from monitor.sources.files.formats.cells import spelled


class Arguments:
    """Errors never quote an argument that is not a name, as it may hold the rows."""

    def __init__(self, frame: object) -> None:
        self._frame = require_frame(frame)
        self._names = list(map(str, self._frame.columns))

    def column(self, option: str, given: object) -> str | None:
        """A name, or one of the frame's own columns."""
        if self._is_own(given):
            return str(given.name)  # type: ignore[attr-defined]
        if not isinstance(given, Hashable) or isinstance(given, Iterator):
            raise InputError(
                f"{option} is not a column's name. To use values that the frame lacks, add them "
                'with frame.assign(name=values), and pass "name".'
            )
        return None if given is None else str(given)

    def columns(self, option: str, given: object) -> list[str]:
        each = (
            [own for _, own in given.items()] if isinstance(given, pd.DataFrame) else items(given)
        )
        rows = isinstance(given, np.ndarray) and given.dtype.kind in "fb" and given.size > 0
        if rows or self._is_own(given) or self._is_one_a_row(each):
            each = [given if isinstance(given, pd.Series) else each]
        return [name for own in each if (name := self.column(option, own)) is not None]

    def values(self, option: str, given: object) -> Favorable:
        """A rule or a value stays one, and several are a list."""
        if given is None:
            return None
        texts = [spelled(value) or "" for value in items(given)]
        if len(set(texts)) < len(texts) == len(self._frame):
            raise InputError(f"{option} has a value for each row. Pass each value once.")
        return texts[0] if _is_single(given) else texts

    def request(
        self,
        facets: object,
        *,
        unknown: object,
        literal: object,
        strata: object = None,
        **keys: Any,
    ) -> AuditRequest:
        """`keys` are further fields of the request, with columns and values as they were passed."""
        for name in keys.keys() & SINGLE_COLUMNS:
            keys[name] = self.column(name, keys[name])
        for name in keys.keys() & {"features", "reasons"}:
            keys[name] = self.columns(name, keys[name])
        for name in keys.keys() & {"prices", "controls"}:
            keys[name] = self._qualified(name, keys[name])
        for name in keys.keys() & {"favorable", "unfavorable", "outcome_favorable"}:
            keys[name] = self.values(name, keys[name])
        listed = mapping("unknown", unknown, '{"race": ["declined"]}')
        return AuditRequest(
            dict.fromkeys(keys.get("inferred", ())) | self._references(facets),
            unknown={name: names(self.values("unknown", own)) for name, own in listed.items()},
            literal=names(literal),
            strata=crossing(self.columns("strata", strata)),
            **keys,
        )

    def where(self, given: object) -> dict[str, object]:
        def condition(own: object) -> object:
            if isinstance(own, Mapping):
                return {key: condition(inner) for key, inner in own.items()}
            return self.values("where", own)

        listed = mapping("where", given, '{"product": ["card"]}')
        return {column: condition(own) for column, own in listed.items()}

    @staticmethod
    def limits(given: Any) -> Any:
        """With NumPy's numbers as text, so that float32's 0.8 stays 0.8."""
        if isinstance(given, Mapping):
            return {key: Arguments.limits(own) for key, own in given.items()}
        return str(given) if isinstance(given, np.generic) else given

    def inferred(self, probabilities: object, estimator: str) -> dict[str, dict[str, Any]]:
        option, example = "probabilities", '{"race": {"white": "p_white", "black": "p_black"}}'

        def by_group(own: object) -> dict[str, str | None]:
            return {g: self.column(option, c) for g, c in mapping(option, own, example).items()}

        return {
            facet: {option: by_group(own), "estimator": estimator}
            for facet, own in mapping(option, probabilities, example).items()
        }

    def _qualified(self, option: str, given: object) -> dict[str, str | None]:
        """Columns, or a mapping from each to a word about it."""
        if not isinstance(given, Mapping):
            return dict.fromkeys(self.columns(option, given))
        if not all(isinstance(own, str | None) for own in given.values()):
            raise InputError(f"{option} maps a column to a word or None. Put values in the frame.")
        return {str(name): own for name, own in given.items()}

    def _references(self, facets: object) -> dict[str, str | None]:
        if not isinstance(facets, Mapping):
            return dict.fromkeys(self.columns("facets", facets))
        given = {str(name): items(own) for name, own in facets.items()}
        if any(len(own) > 1 for own in given.values()):
            raise InputError(
                'facets takes one reference for each column, as in {"sex": "male"}. Any values '
                "of the facet itself go in the frame."
            )
        return {name: spelled(own[0]) if own else None for name, own in given.items()}

    def _is_own(self, given: Any) -> bool:
        named = isinstance(given, pd.Series) and given.name in self._frame
        return named and given.equals(self._frame[given.name])

    def _is_one_a_row(self, each: list[Any]) -> bool:
        """As against a list of names that happens to be as long as the frame."""
        named = (self._is_own(own) or find_path(str(own), self._names) for own in each)
        return len(each) == len(self._frame) > 1 and not any(named)


def require_frame(frame: object) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise InputError("frame is not a pandas DataFrame. Convert it to one.")
    return frame


def _is_single(given: object) -> bool:
    alone = isinstance(given, str | bytes) or not isinstance(given, Iterable)
    return alone or getattr(given, "ndim", None) == 0


def items(given: Any) -> list[Any]:
    if isinstance(given, np.ndarray):
        return list(given.ravel())
    return [given] * (given is not None) if _is_single(given) else list(given)


def names(given: object) -> list[str]:
    return list(map(str, items(given)))


def mapping(option: str, given: object, example: str) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        raise InputError(f"{option} has another shape than it should. Write it as in {example}.")
    return {str(key): own for key, own in (given or {}).items()}
