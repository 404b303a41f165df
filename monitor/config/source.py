"""The sections that say where the data is."""

import codecs
from datetime import timedelta
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from monitor.core.settings import Duration, KeyProblemError, Name, Section, Zone
from monitor.core.wording import listed
from monitor.metrics.rows import Rows
from monitor.metrics.spec import Outcome


class FileFormat(Section):
    """What to assume about text files where they don't say it themselves."""

    encoding: str | None = None
    delimiter: str | None = Field(default=None, min_length=1, max_length=1)
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    sheet: str | None = None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError("Use an encoding such as utf-8, utf-16 or cp1252.") from None


class Relation(Section):
    """A table, a query or files."""

    url: Name | None = Field(default=None, repr=False)
    table: Name | None = None
    query: Name | None = None
    path: Name | None = None

    @property
    def given(self) -> list[str]:
        return [key for key in ("table", "query", "path") if getattr(self, key)]

    @model_validator(mode="after")
    def _at_most_one(self) -> Self:
        if len(self.given) > 1:
            raise KeyProblemError((), f"has {listed(self.given)}. Keep only one of them.")
        if self.path and self.url:
            raise KeyProblemError((), "has both url and path. Keep url for a database, or path.")
        return self


class Source(Relation, FileFormat, Rows):
    id: Name | None = None
    time: Name
    time_unit: Literal["s", "ms", "us", "ns"] | None = None  # of a number since 1970
    timezone: Zone | None = None
    dedupe: Literal["first", "last"] | None = None  # which of the rows that share an id counts
    dedupe_within: Duration = timedelta(days=2)
    statement_timeout: Duration = timedelta(minutes=15)
    lock_timeout: Duration = timedelta(seconds=15)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.path and not (self.url and self.given):
            raise KeyProblemError((), "needs url with table or query, or else path. Add them.")
        if (self.url or self.dedupe) and not self.id:
            raise KeyProblemError(("id",), "is missing. Name the column that identifies a row.")
        if "dedupe_within" in self.model_fields_set and not self.dedupe:
            raise KeyProblemError(("dedupe_within",), "needs dedupe. Set that to first or last.")
        return self

    @property
    def per_second(self) -> int | None:
        """The units of a time that is a number."""
        return self.time_unit and 1000 ** ("s", "ms", "us", "ns").index(self.time_unit)


class SideTable(Relation):
    join: dict[Name, Name] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _joined(self) -> Self:
        if self.given and not self.join:
            raise KeyProblemError(
                ("join",), "is missing. Add it as {log column: this table's column}."
            )
        if (self.join or self.url) and not self.given:
            raise KeyProblemError((), "has nothing to join. Add table, query or path.")
        return self


class Attributes(SideTable):
    valid_from: Name | None = None

    @model_validator(mode="after")
    def _located(self) -> Self:
        if not self.given:
            raise KeyProblemError((), "needs table, query or path. Add one, or drop the section.")
        return self


class JoinedOutcome(Outcome, SideTable):
    """Outcomes in the log itself, or in a table beside it."""
