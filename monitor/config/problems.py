"""Validation failures, put as sentences that name the place, the value and the fix."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from monitor.config.document import NULL
from monitor.core.errors import InputError
from monitor.core.settings import KeyProblemError, Location, Place
from monitor.core.wording import listed, quoted, suggestion

_Model = TypeVar("_Model", bound=BaseModel)
_MOST_SHOWN = 4
_SECRET_KEYS = {"url", "store", "source", "attributes", "outcome"}
_SELECTORS = {"favorable", "unfavorable", "groups"}
_FIXES = {
    "model_type": "Write keys and values under it.",
    "dict_type": "Write keys and values under it.",
    "tuple_type": "Write a list, as in [a, b].",
    "list_type": "Write a list, with '- ' before each entry.",
    "string_type": "Write a single value.",
    "int_parsing": "Write a whole number, with no separators.",
    "decimal_parsing": "Write a number, as in 0.8.",
    "float_parsing": "Write a number, as in 0.05.",
    "too_short": "Add at least one entry.",
    "too_long": "The limit is {max_length} entries; split them over several monitors.",
}


def validated(
    model: type[_Model], raw: Any, place: Place, unset: Mapping[Location, InputError] | None = None
) -> _Model:
    """`unset` has the values whose variables are not filled in. Faults elsewhere come first."""
    try:
        valid = model.model_validate(raw)
    except ValidationError as error:
        details = [
            detail for detail in error.errors() if not (unset and _may_pass_once_set(detail, unset))
        ]
        if details:
            raise _explained(details, model, place) from None
    if unset:
        raise next(iter(unset.values()))
    return valid


def _may_pass_once_set(detail: ErrorDetails, unset: Collection[Location]) -> bool:
    if detail["type"] in ("extra_forbidden", "missing", "model_type", "dict_type"):
        return False
    at = (*detail["loc"], *getattr(detail.get("ctx", {}).get("error"), "location", ()))
    # Selectors are checked against each other, and a fault among them is their section's.
    selectors = any(keys[: len(at)] == at and _SELECTORS.intersection(keys) for keys in unset)
    shown = detail["msg"] + (detail["input"] if isinstance(detail["input"], str) else "")
    return at in unset or "${" in shown or (selectors and bool(at))


def _explained(details: list[ErrorDetails], model: type[BaseModel], place: Place) -> InputError:
    # A misspelled key is also a missing one; the misspelling is the useful report.
    details = sorted(details, key=lambda detail: detail["type"] != "extra_forbidden")
    sentences = [_sentence(detail, model, place) for detail in details[:_MOST_SHOWN]]
    if len(details) > _MOST_SHOWN:
        sentences.append(f"{len(details) - _MOST_SHOWN} more problems follow these.")
    return InputError(" ".join(sentences))


def _sentence(detail: ErrorDetails, model: type[BaseModel], place_of: Place) -> str:
    inside = tuple(step for step in detail["loc"] if step != "[key]")
    place = place_of(inside)
    context = detail.get("ctx", {})
    cause = context.get("error")
    if isinstance(cause, KeyProblemError):
        return f"{place_of((*inside, *cause.location))} {cause}"
    if detail["type"] == "missing":
        return f"{place} is missing. Add it."
    if detail["type"] == "extra_forbidden":
        keys = _keys_at(model, inside[:-1])
        hint = suggestion(str(inside[-1]), keys)
        return f"{place} is not a known key. {hint}The keys here are {listed(keys, most=20)}."
    fix = cause or _FIXES.get(detail["type"], "").format(**context)
    fix = fix or detail["msg"].replace("Input", "It").replace("String", "It") + "."
    secret = bool(inside) and (
        inside[-1] in _SECRET_KEYS
        or inside[0] == "notify"
        or ("users" in inside[:2] and inside[-1] != "role")
    )
    return f"{place} is {_shown(detail['input'], secret)}. {fix}"


def _shown(value: Any, secret: bool) -> str:
    if value in (None, NULL, "", [], {}):
        return "empty"
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a mapping"
    return "text" if secret or "://" in str(value) else quoted(str(value)[:80])


def _keys_at(model: type[BaseModel], location: Location) -> list[str]:
    """The keys of the section at a location. Steps that are no field are names or indexes."""
    steps = iter(location)
    for step in steps:
        by_key = {field.alias or name: field for name, field in model.model_fields.items()}
        annotation = by_key[str(step)].annotation
        options = get_args(annotation) or (annotation,)
        model = next(o for o in options if isinstance(o, type) and issubclass(o, BaseModel))
        if type(None) not in options and len(options) > 1:
            next(steps)
    return [field.alias or name for name, field in model.model_fields.items()]
