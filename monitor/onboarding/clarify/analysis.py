"""Clarify's analysis_config.json, read and checked for shape."""

import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

from monitor.core import caps
from monitor.core.errors import InputError

T = TypeVar("T")
Locator = str | int  # a column's name, or its position counted from 0
Value = str | Decimal
ValuesOrThreshold = tuple[Value, ...] | Decimal  # listed values, or a bare threshold

_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")

# RD is TPR_a - TPR_d. SD is TNR_d - TNR_a, which is FPR_a - FPR_d. So neither changes sign.
_CODES = {"RD": "TPR_GAP", "SD": "FPR_GAP"}

_NAMES = {
    "pre_training_bias": "CI DPL KL JS LP TVD KS CDDL",
    "post_training_bias": "DPPL DI DCA DCR SD RD DAR DRR AD TE CDDPL FT GE",
}

STAGES = {
    stage: {name: _CODES.get(name, name) for name in names.split()}
    for stage, names in _NAMES.items()
}


@dataclass(frozen=True)
class ClarifyFacet:
    column: Locator
    choice: ValuesOrThreshold  # empty: each value in turn


@dataclass(frozen=True)
class Analysis:
    """Fields have Clarify's names. One that the file lacks is None, or empty."""

    file: str
    dataset_type: str | None
    headers: tuple[str, ...]
    label: Locator | None
    label_values_or_threshold: ValuesOrThreshold
    predicted_label: Locator | None
    predicted_label_dataset_uri: str | None
    predicted_label_headers: tuple[str, ...]
    probability_threshold: Decimal | None
    facet: tuple[ClarifyFacet, ...]
    facet_dataset_uri: str | None
    facet_headers: tuple[str, ...]
    group_variable: Locator | None
    joinsource_name_or_index: Locator | None
    excluded_columns: tuple[Locator, ...]
    methods: Mapping[str, tuple[str, ...]]  # the metrics that each stage names
    predictor: frozenset[str]  # only its keys: the values say how to call a model
    unread: tuple[str, ...]  # every other key, as a path


class _Object:
    """A JSON object that knows its place in the file, and which of its keys nobody read."""

    def __init__(self, raw: Any, place: str, joint: str = ".") -> None:
        if not isinstance(raw, dict):
            raise _misshapen(raw, place, "an object, in braces")
        self.left, self._prefix = dict(raw), place + joint

    def take(self, key: str, read: Callable[[Any, str], T]) -> T | None:
        raw = self.left.pop(key, None)
        return None if raw is None else read(raw, self._prefix + key)

    def take_all(self, key: str, read: Callable[[Any, str], T]) -> tuple[T, ...]:
        return self.take(key, lambda raw, place: _each(raw, place, read)) or ()


def read_analysis(path: Path) -> Analysis:
    top = _Object(_read_json(path), str(path), ": ")
    entries = top.take_all("facet", _Object)
    if not entries:
        raise InputError(
            f"{path} has no facet, so it describes no bias analysis. Name the analysis_config.json "
            "of a bias job, not its analysis.json, or draft from the data with `biasmon init`."
        )
    facets = tuple(_facet(entry, f"{path}: facet[{n}]") for n, entry in enumerate(entries))
    methods = top.take("methods", _Object) or _Object({}, "")
    stages = {stage: found for stage in STAGES if (found := methods.take(stage, _Object))}
    predictor = top.take("predictor", _Object)
    top.left.pop("version", None)
    objects = {"": top, "methods.": methods}
    objects |= {f"methods.{stage}.": found for stage, found in stages.items()}
    objects |= {f"facet[{n}].": entry for n, entry in enumerate(entries)}
    return Analysis(
        file=str(path),
        dataset_type=top.take("dataset_type", _text),
        headers=top.take_all("headers", _header),
        label=top.take("label", _locator),
        label_values_or_threshold=_chosen(top, "label_values_or_threshold"),
        predicted_label=top.take("predicted_label", _locator),
        predicted_label_dataset_uri=top.take("predicted_label_dataset_uri", _text),
        predicted_label_headers=top.take_all("predicted_label_headers", _header),
        probability_threshold=top.take("probability_threshold", _number),
        facet=facets,
        facet_dataset_uri=top.take("facet_dataset_uri", _text),
        facet_headers=top.take_all("facet_headers", _header),
        group_variable=top.take("group_variable", _locator),
        joinsource_name_or_index=top.take("joinsource_name_or_index", _locator),
        excluded_columns=top.take_all("excluded_columns", _locator),
        methods={stage: o.take("methods", _methods) or ("all",) for stage, o in stages.items()},
        predictor=frozenset(predictor.left if predictor else ()),
        # Last, as every line above takes a key away.
        unread=tuple(prefix + key for prefix, found in objects.items() for key in found.left),
    )


def _read_json(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            content = file.read(caps.CONFIG_BYTES + 1)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from None
    if len(content) > caps.CONFIG_BYTES:
        raise InputError(
            f"{path} is larger than the limit of {caps.CONFIG_BYTES:,} bytes. Name the analysis "
            "configuration, not the data; or remove its SHAP baseline, which isn't needed."
        )
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}:{error.lineno}: this is not valid JSON ({error.msg}, at column {error.colno})."
            " Use double quotes, and no comments or trailing commas."
        ) from None
    except (ValueError, RecursionError):
        raise InputError(f"{path} can't be read as JSON. Save it as UTF-8 text.") from None


def _misshapen(raw: Any, place: str, wanted: str) -> InputError:
    kinds: dict[type, str] = {dict: "an object", list: "a list"}
    return InputError(f"{place} is {kinds.get(type(raw)) or json.dumps(raw)[:60]}. Give {wanted}.")


def _each(raw: Any, place: str, read: Callable[[Any, str], T]) -> tuple[T, ...]:
    if not isinstance(raw, list):
        raise _misshapen(raw, place, "a list, in square brackets")
    return tuple(read(item, f"{place}[{index}]") for index, item in enumerate(raw))


def _text(raw: Any, place: str, wanted: str = "a line of text, in quotes") -> str:
    if not isinstance(raw, str) or not raw.strip() or _UNWRITABLE.search(raw):
        raise _misshapen(raw, place, wanted)
    return raw


def _header(raw: Any, place: str) -> str:
    """Blank for the unnamed index column that pandas exports."""
    return "" if raw == "" else _text(raw, place, "a column's name, in quotes")


def _locator(raw: Any, place: str) -> Locator:
    if type(raw) is int and raw >= 0:
        return raw
    return _text(raw, place, "a column's name, or its position counted from 0")


def _number(raw: Any, place: str) -> Decimal:
    if type(raw) is int or (type(raw) is float and math.isfinite(raw)):
        return Decimal(repr(raw))
    raise _misshapen(raw, place, "a number, without quotes")


def _value(raw: Any, place: str) -> Value:
    if isinstance(raw, bool):
        return json.dumps(raw)
    if isinstance(raw, int | float):
        return _number(raw, place)
    return _text(raw, place, "text or a number; a blank always counts as unknown")


def _choice(raw: Any, place: str) -> ValuesOrThreshold:
    if isinstance(raw, list):
        return _each(raw, place, _value)
    value = _value(raw, place)
    return value if isinstance(value, Decimal) else (value,)


def _chosen(parent: _Object, key: str) -> ValuesOrThreshold:
    choice = parent.take(key, _choice)
    return () if choice is None else choice


def _facet(entry: _Object, place: str) -> ClarifyFacet:
    column = entry.take("name_or_index", _locator)
    if column is None:
        raise InputError(f"{place}.name_or_index is missing. Give a column's name or position.")
    return ClarifyFacet(column, _chosen(entry, "value_or_threshold"))


def _methods(raw: Any, place: str) -> tuple[str, ...]:
    return _each([raw] if isinstance(raw, str) else raw, place, _text)
