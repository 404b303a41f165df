"""Storing why a scan failed, in words that quote nothing from the source."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from monitor.config import BrokenMonitor, Config, Monitor
from monitor.core.errors import BiasmonError, describe
from monitor.scan.notifications import tell_owner
from monitor.store.connection import Store

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_LEFT_OUT = "(not shown)"


def note_failure(
    config: Config, store: Store, entry: Monitor | BrokenMonitor, error: BaseException
) -> None:
    """Nothing is stored if the store can't be written, or another scan is at work."""
    with suppress(BiasmonError), store.writing(entry.name, wait=False) as transaction:
        row, now, said = transaction.noted(), datetime.now(UTC), describe(error).replace("\0", "")
        if isinstance(entry, Monitor):
            owner, zone, said = entry.owner, entry.zone.key, _without_values(said, entry)
        elif row:
            owner, zone = row.owner, row.timezone
        else:
            return
        transaction.note_monitor(
            owner,
            zone,
            last_error=said,
            last_error_at=now,
            failing_since=(row and row.failing_since) or now,
            failures=((row and row.failures) or 0) + 1,
        )
        if config.notify.get(owner):
            tell_owner(transaction)


def _without_values(message: str, monitor: Monitor) -> str:
    """An error may list what a column holds. Of what it quotes, the monitor's own words stay."""
    settings = repr(monitor)

    def kept(found: re.Match[str]) -> str:
        is_own = re.search(rf"(?<!\w){re.escape(found[1])}(?!\w)", settings)
        return found[0] if is_own else _LEFT_OUT

    hidden = re.escape(_LEFT_OUT)
    shorter = re.sub(rf"{hidden}((, | and | or ){hidden})+", _LEFT_OUT, _QUOTED.sub(kept, message))
    return shorter + " `biasmon check` gives the whole message." * (shorter != message)
