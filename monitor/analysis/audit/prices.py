"""The unit of a price, and the ways in which a dearer one could pass a release gate."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from monitor.analysis.audit.request import AMOUNT, AuditRequest
from monitor.config.policy import Limit
from monitor.core.errors import InputError
from monitor.core.results import Record, warning_in
from monitor.core.values import words_of
from monitor.core.wording import listed, quoted
from monitor.sources.files.formats import Table

_UNITS = ("percent", "fraction", "bps", AMOUNT)
_RATE = re.compile(r"\b(rate|apr|spread|markup|pct|percent)\b|^interest$")
_NO_RATE = re.compile(r"\b(hour|hourly|day|daily|pay|wage|night|nightly|room|exchange)\b")


def with_units(request: AuditRequest, table: Table) -> tuple[AuditRequest, list[str]]:
    """A price that is named like an interest rate gets the unit that fits it, and a note."""
    units, notes = dict(request.prices), []
    for name, unit in request.prices.items():
        place = f"{request.option('price')} {name}"
        if unit and unit not in _UNITS:
            raise InputError(
                f"{place} has the unit {quoted(unit)}. Use {listed(_UNITS, last='or')}."
            )
        if not unit and (found := _likely_unit(name, table)):
            units[name] = found
            how = (
                f"{place}={AMOUNT}" if request.as_flags else f"{{{quoted(name)}: {quoted(AMOUNT)}}}"
            )
            notes.append(
                f"{name} is taken as a rate whose unit is {found}. If it isn't, give its unit, as "
                f"in {how}."
            )
    return replace(request, prices=units), notes


def _likely_unit(name: str, table: Table) -> str | None:
    words = words_of(name)
    if re.search(r"\b(bps?|basis points)\b", words):
        return "bps"
    if not _RATE.search(words) or _NO_RATE.search(words):
        return None
    for chunk in table.chunks([name]):
        sizes = np.abs(chunk.numbers(name))
        if len(sizes := sizes[sizes > 0]):
            high = np.quantile(sizes, 0.9)
            return "fraction" if high < 0.4 else "percent" if high < 100 else None
    return None


def price_warnings(records: Sequence[Record], limits: Mapping[str, Limit]) -> list[str]:
    return list(dict.fromkeys(own for record in records for own in _doubts(record, limits)))


def _doubts(record: Record, limits: Mapping[str, Limit]) -> Iterator[str]:
    code, _, term = record["metric"].partition(":")
    if code == "BPS" and (warning := warning_in(record["detail"])):
        yield f"Check the unit of {term}. {warning}"
    limit, value = limits.get(record["metric"]), record["value"]
    most = limit.max if limit and limit.min is None else None
    if term and code in ("DPPL", "ADJ_DPPL") and most is not None and -(value or 0) > most:
        yield (
            f"{code}:{term} is negative when a group pays more, as one does here, so its upper "
            f"limit lets that pass. Give it a lower limit, of {-most}."
        )
