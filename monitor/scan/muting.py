"""Muting a monitor's alerts for a time, and lifting a mute. Scans go on as before."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from monitor.alerting.data import DATA_ALERTS
from monitor.config import Monitor
from monitor.core.dates import parse_duration, parse_moment, split_period
from monitor.core.errors import InputError, LockedError
from monitor.core.results import Record
from monitor.core.wording import listed, quoted, suggestion
from monitor.scan.notifications import tell_owner
from monitor.store.connection import Store
from monitor.store.transaction import Transaction

LONGEST_MUTE = timedelta(days=366)


def mute(
    monitor: Monitor,
    store: Store,
    scope: Mapping[str, str | None],
    *,
    until: str,
    by: str,
    reason: str,
) -> Record:
    """`scope` has a facet, a group and a metric, of which None stands for all.

    `until` is a duration, or a time in the monitor's zone.
    """
    now = datetime.now(UTC)
    try:
        end = (
            now + parse_duration(until)
            if split_period(until)
            else monitor.instant(parse_moment(until))
        )
    except ValueError as fix:
        raise InputError(f"The mute's end is {quoted(until)}. {fix}") from None
    if not now < end <= now + LONGEST_MUTE:
        raise InputError(
            f"The mute would end on {end.astimezone(monitor.zone):%Y-%m-%d %H:%M %Z}. Give an "
            f"end that is in the future, and at most {LONGEST_MUTE.days} days away."
        )
    with store.noting(monitor.name) as transaction:
        scope = _as_stored(transaction, monitor, scope)
        if transaction.noted() is None:
            transaction.note_monitor(monitor.owner, monitor.zone.key)
        transaction.add_mute(**scope, at=now, until=end, by=by, reason=reason)
        return transaction.view.mutes([monitor.name], now)[-1].record(monitor.zone)


def unmute(
    monitor: Monitor,
    store: Store,
    ids: Sequence[int],
    scope: Mapping[str, str | None],
    *,
    by: str,
    reason: str,
) -> list[Record]:
    """Lift the mutes with these ids or this scope; given neither, all of the monitor's."""
    with store.noting(monitor.name) as transaction:
        now, wanted = datetime.now(UTC), {k: v.casefold() for k, v in scope.items() if v}
        chosen = [
            own.id
            for own in transaction.view.mutes([monitor.name], now)
            if (not ids or own.id in ids)
            and all((getattr(own, part) or "").casefold() == v for part, v in wanted.items())
        ]
        if not chosen or set(ids) - set(chosen):
            raise InputError(
                f"No mute of {monitor.name} that is in force matches. `biasmon status "
                f"{monitor.name}` lists them."
            )
        for mute_id in chosen:
            transaction.lift_mute(mute_id, by, reason, now)
        lifted = transaction.view.mutes([monitor.name], now - timedelta.resolution)
    tell_what_was_held(monitor, store)
    return [own.record(monitor.zone) for own in lifted if own.id in chosen]


def tell_what_was_held(monitor: Monitor, store: Store) -> None:
    """A scan that is under way does so itself."""
    if monitor.notifies:
        with suppress(LockedError), store.writing(monitor.name, wait=False) as transaction:
            tell_owner(transaction)


def _as_stored(
    transaction: Transaction, monitor: Monitor, scope: Mapping[str, str | None]
) -> dict[str, str | None]:
    """A misspelled name would mute nothing, in silence."""
    facet = _one_of(monitor, "facet", scope["facet"], [*monitor.all_facets])
    sizes, checks = (
        own([monitor.name]) for own in (transaction.view.latest_sizes, transaction.view.checks)
    )
    groups = [
        own.group_name for own in (*sizes, *checks) if own.group_name and facet in (None, own.facet)
    ]
    # A ticket may be of a check that is no longer configured.
    tickets = [own.metric for own in transaction.view.tickets() if own.monitor == monitor.name]
    metrics = [*(code for _, code in monitor.judged), *DATA_ALERTS, *tickets]
    return {
        "facet": facet,
        "group": _one_of(monitor, "group", scope["group"], groups) if groups else scope["group"],
        "metric": _one_of(monitor, "metric with an alert", scope["metric"], metrics),
    }


def _one_of(monitor: Monitor, what: str, name: str | None, known: Sequence[str]) -> str | None:
    by_case = {own.casefold(): own for own in known}
    if name is not None and name.casefold() not in by_case:
        raise InputError(
            f"{monitor.name} has no {what} {quoted(name)}. {suggestion(name, known)}"
            f"It has {listed(by_case.values(), most=20)}."
        )
    return name and by_case[name.casefold()]
