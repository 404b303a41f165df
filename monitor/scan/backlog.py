"""A long scan is committed in chunks, but announces only at its end, as if it had been one."""

import json
from dataclasses import astuple, dataclass, field
from datetime import datetime
from typing import Self

from monitor.alerting.data import OUTCOME_COVERAGE, VANISHED_OUTCOME
from monitor.core.results import AlertDetail, AlertKey, Cause, Transition
from monitor.metrics.catalogue import needs_outcomes
from monitor.store.windows import StoredWindow, Windows


@dataclass(frozen=True)
class LastJudged:
    """The last windows that a series has had judged."""

    last: StoredWindow | None
    last_mature: StoredWindow | None

    @classmethod
    def so_far(cls, windows: Windows) -> "LastJudged":
        return cls(windows.last(), windows.last(judged_mature=True))

    def last_for(self, key: AlertKey) -> StoredWindow | None:
        waits = needs_outcomes(key.metric) or key in (OUTCOME_COVERAGE, VANISHED_OUTCOME)
        return self.last_mature if waits else self.last

    def is_news(self, transition: Transition) -> bool:
        last = self.last_for(transition.key)
        return self.last is not None and (not last or transition.position > last.window.position)


@dataclass
class Backlog:
    """What has been judged and not yet announced, and how things stood before that."""

    before: LastJudged
    cause: Cause
    new_series: bool  # the alerts on record are of another window definition
    transitions: list[Transition] = field(default_factory=list)

    def encode(self, windows: Windows) -> str:
        ends = [own and own.window.position for own in (self.before.last, self.before.last_mature)]
        parts = [windows.series_id, ends, self.cause, self.new_series]
        return json.dumps([*parts, [*map(astuple, self.transitions)]], default=datetime.isoformat)

    @classmethod
    def decode(cls, text: str, windows: Windows) -> Self | None:
        """None if it is of another series."""
        series_id, ends, cause, new_series, found = json.loads(text)
        if series_id != windows.series_id:
            return None
        last = (None if at is None else next(iter(windows.between(at, at)), None) for at in ends)
        transitions = [
            Transition(AlertKey(*key), on, at, datetime.fromisoformat(end), AlertDetail(*detail))
            for key, on, at, end, detail in found
        ]
        return cls(LastJudged(*last), cause, new_series, transitions)
