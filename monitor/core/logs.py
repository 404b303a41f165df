"""Structured logs: one event a line on stderr, as key=value text or as JSON."""

import json
import logging
import re
import sys
import warnings
from datetime import UTC, datetime
from typing import Any

_LOGGER = logging.getLogger("biasmon")


def log(event: str, *, level: int = logging.INFO, **fields: Any) -> None:
    """Record an event. Fields are names and counts, never rows or URLs."""
    fields = {"event": event} | fields
    _LOGGER.log(level, "%s", _as_text(fields), extra={"fields": fields})


def configure_logging(*, as_json: bool, level: int) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter(as_json))
    _LOGGER.handlers = [handler]
    _LOGGER.setLevel(level)
    _LOGGER.propagate = False
    warnings.showwarning = _log_warning


def _log_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
    """By type only, as a library's warning may quote a value."""
    log("python_warning", level=logging.WARNING, type=category.__name__)


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        head = {"time": time, "level": record.levelname.lower()}
        fields = head | record.__dict__["fields"]
        return json.dumps(fields, default=str) if self._as_json else _as_text(fields)


def _as_text(fields: dict[str, Any]) -> str:
    def spelled(value: Any) -> str:
        plain = re.fullmatch(r"[\w.:+/-]+", str(value))
        return str(value) if plain else json.dumps(str(value), ensure_ascii=False)

    return " ".join(f"{name}={spelled(value)}" for name, value in fields.items())
