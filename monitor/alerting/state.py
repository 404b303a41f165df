"""All that the fold carries from one window to the next, and its form as a checkpoint."""

import json
from dataclasses import astuple, dataclass, field
from datetime import datetime
from typing import Self

from monitor.alerting.detector import Detector
from monitor.core.results import AlertDetail, AlertKey
from monitor.metrics.compare import Roster


@dataclass
class FoldState:
    roster: Roster = field(default_factory=dict)
    detectors: dict[tuple[AlertKey, str, int], Detector] = field(default_factory=dict)
    memory: dict[AlertKey, list[float]] = field(default_factory=dict)  # of the data checks
    firing: dict[AlertKey, AlertDetail] = field(default_factory=dict)
    last_end: datetime | None = None

    def encode(self) -> str:
        return json.dumps(
            {
                "roster": self.roster,
                "detectors": [
                    [*side, d.sums, d.firing, d.information] for side, d in self.detectors.items()
                ],
                "memory": list(self.memory.items()),
                "firing": [[key, astuple(detail)] for key, detail in self.firing.items()],
                "last_end": self.last_end and self.last_end.isoformat(),
            },
            separators=(",", ":"),
        )

    @classmethod
    def decode(cls, text: str) -> Self:
        document = json.loads(text)
        return cls(
            document["roster"],
            {
                (AlertKey(*key), part, direction): Detector(tuple(sums), firing, information)
                for key, part, direction, sums, firing, information in document["detectors"]
            },
            {AlertKey(*key): numbers for key, numbers in document["memory"]},
            {AlertKey(*key): AlertDetail(*detail) for key, detail in document["firing"]},
            document["last_end"] and datetime.fromisoformat(document["last_end"]),
        )
