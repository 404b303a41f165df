"""What earlier scans learned of a monitor's files, so that the next reads only those it must."""

import json
from dataclasses import asdict, dataclass, field
from typing import NamedTuple


class Span(NamedTuple):
    """One file of a log. Times are microseconds since 1970, and None if there is none."""

    decisions: int  # which number the rows of the files after it
    first: int | None
    last: int | None
    first_wanted: int | None  # of the rows that pass `where`


@dataclass
class FileIndex:
    """Files go by their `Stamp.key`. It holds no row, no path, and only configured columns."""

    settings: str = ""  # a digest of those that it holds under
    headers: dict[str, list[str]] = field(default_factory=dict)
    spans: dict[str, Span] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)  # as last read, by window's position

    def encode(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))

    @classmethod
    def decode(cls, text: str | None, settings: str) -> "FileIndex":
        if (stored := json.loads(text or "{}")).get("settings") != settings:
            return cls(settings)
        return cls(**stored | {"spans": {key: Span(*own) for key, own in stored["spans"].items()}})
