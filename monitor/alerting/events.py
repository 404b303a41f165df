"""What to add to the record of events, which is never rewritten, after a replay.

A replay may tell a different story from the one already announced. An incident that only moves by
a few windows is not announced again; one that was missed is added; and whatever else differs is
corrected at the newest window, so each alert's last event always gives its present state.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from monitor.core.results import AlertDetail, AlertEvent, AlertKey, Cause, Transition
from monitor.core.windows import Window

Order = tuple[datetime, int]

_CORRECTIONS = {
    "config": "the configuration changed",
    "backfill": "the window definition changed",
    "upgrade": "biasmon was upgraded",
    "baseline": "a new baseline was accepted",
    "end": "the monitor reached its end",
}


@dataclass(frozen=True)
class Replay:
    transitions: Sequence[Transition]
    firing: Mapping[AlertKey, AlertDetail]  # after the last window
    latest: Callable[[AlertKey], Window]  # the last window that counts for an alert
    cause: Cause  # of going over windows that were judged before
    is_news: Callable[[Transition], bool]  # whether its window counts for the first time
    ended: bool = False  # the monitor has reached `window.end`


def announce(replay: Replay, record: Iterable[AlertEvent]) -> list[AlertEvent]:
    announced: dict[AlertKey, list[AlertEvent]] = defaultdict(list)
    for event in record:
        announced[event.transition.key].append(event)
    found: dict[AlertKey, list[Transition]] = defaultdict(list)
    for transition in replay.transitions:
        found[transition.key].append(transition)
    return [
        event
        for key in sorted({*announced, *found, *replay.firing})
        for event in _reconcile(replay, key, found[key], announced[key])
    ]


def _order(transition: Transition) -> Order:
    return transition.window_end, transition.position


def _reconcile(
    replay: Replay, key: AlertKey, found: list[Transition], announced: list[AlertEvent]
) -> Iterator[AlertEvent]:
    def recorded(transition: Transition, *, over: bool) -> AlertEvent:
        cause: Cause = "window" if replay.is_news(transition) else replay.cause
        backfilled = cause == "backfill" and transition.position < replay.latest(key).position
        return AlertEvent(transition, cause, over or backfilled, _order(transition))

    frontier = announced[-1].order if announced else None
    firing = bool(announced) and announced[-1].transition.firing
    if found and not found[0].firing:  # it ends an incident that began before the replay
        ending, found = found[0], found[1:]
        if firing and frontier and _order(ending) > frontier:
            firing, frontier = False, _order(ending)
            yield recorded(ending, over=False)
    for index in range(0, len(found), 2):
        start, end = found[index], next(iter(found[index + 1 : index + 2]), None)
        if frontier and end and _order(end) <= frontier:
            if not _overlaps(announced, _order(start), _order(end)):
                yield from (recorded(transition, over=True) for transition in (start, end))
            continue
        opened = not firing and (frontier is None or _order(start) > frontier)
        if opened and not (end or key in replay.firing):
            continue  # it was still on when the monitor ended
        if opened:
            firing, frontier = True, _order(start)
            yield recorded(start, over=end is not None)
        if firing and end:
            firing, frontier = False, _order(end)
            yield recorded(end, over=opened)
    if firing != (key in replay.firing):
        yield _correction(replay, key, frontier)


def _overlaps(announced: list[AlertEvent], start: Order, end: Order) -> bool:
    before = [a for a in announced if a.order < start]
    was_firing = bool(before) and before[-1].transition.firing
    return was_firing or any(start <= a.order <= end for a in announced)


def correction_message(cause: str) -> str:
    return f"No longer firing since {_CORRECTIONS.get(cause, 'the last scan')}."


def _correction(replay: Replay, key: AlertKey, frontier: Order | None) -> AlertEvent:
    why = correction_message("end" if replay.ended and key.kind == "data" else replay.cause)
    detail = replay.firing.get(key, AlertDetail(None, None, why))
    latest = replay.latest(key)
    transition = Transition(key, key in replay.firing, latest.position, latest.end, detail)
    order = max(_order(transition), frontier or _order(transition))
    return AlertEvent(transition, replay.cause, False, order)
