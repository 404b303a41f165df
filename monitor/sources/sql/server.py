"""An engine behind a SQLAlchemy driver: its URL, its relations, and its failures in words."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from importlib.util import find_spec
from typing import Any, ClassVar, Literal

import sqlalchemy as sa

from monitor.config.source import Relation
from monitor.core.errors import BadRowError, BiasmonError, InputError, LockedError
from monitor.sources.sql.dialect import Expression, Index, SqlTable, SqlType
from monitor.sources.sql.relations import as_subquery, name_parts, unique_columns
from monitor.sources.sql.standard import Standard
from monitor.sources.sql.views import selecting

Cause = Literal["connection", "timeout", "lock", "privilege", "query", "row", "other"]

_FAILURES: dict[Cause, tuple[type[BiasmonError], str]] = {
    "connection": (
        BiasmonError,
        "Can't connect to {}, or the connection was lost: {}. Check that the server is up and "
        "that the URL and credentials are right. The next scan catches up by itself.",
    ),
    "timeout": (
        BiasmonError,
        "A query on {} was cancelled: {}. Index or partition the log by its time, look for a "
        "blocking lock, or raise source.statement_timeout.",
    ),
    "lock": (
        LockedError,
        "A table of {} is locked: {}. End the transaction that holds it, or raise "
        "source.lock_timeout. The next scan catches up by itself.",
    ),
    "privilege": (BiasmonError, "{} refused: {}. Grant the user that privilege."),
    "query": (InputError, "{} refused a query: {}. Mend the configuration to match."),
    "row": (
        BadRowError,
        "{} can't read a value: {}. Mend the row, or have the query or view test values before it "
        "casts them.",
    ),
    "other": (BiasmonError, "{} failed: {}. See the server's log; the next scan tries again."),
}


class Server(Standard):
    has_snapshots = False
    earliest_time = "TIMESTAMP '1800-01-01 00:00:00'"

    title: str  # the engine's name, for messages
    example: ClassVar[str]  # of a URL
    extra: ClassVar[tuple[str, str] | None] = None  # its name, and the module that it installs
    kinds: ClassVar[Mapping[str, SqlType]] = {}  # by a pattern for the engine's name of a type

    @contextmanager
    def connect(self, url: str, place: str, timeout: timedelta) -> Iterator[sa.Connection]:
        if self.extra and not find_spec(self.extra[1]):
            raise InputError(
                f"{place} needs a driver for {self.title}. Run "
                f'pip install ".[{self.extra[0]}]" in a clone of biasmon.'
            )
        self.place = place
        try:
            self.url = self.parsed(url.strip())
            engine = self.engine(
                timeout, poolclass=sa.NullPool, hide_parameters=True, enable_from_linting=False
            )
        except (sa.exc.ArgumentError, ValueError, TypeError):
            raise self._not_a_url() from None
        sa.event.listen(engine, "handle_error", lambda own: self._fail(own.original_exception))
        try:
            connection = engine.connect()
        except (ValueError, TypeError):  # an option that the driver doesn't take
            raise self._not_a_url() from None
        except OSError as error:
            raise self.failure("connection", error.strerror or type(error).__name__) from None
        with connection:
            self.prepare(connection, timeout)
            yield connection

    def parsed(self, text: str) -> sa.URL:
        url = sa.make_url(text)
        # An unescaped @ in a password spills the rest of it into the host, database or options.
        if url.password and text.partition("://")[2].partition(":")[2].count("@") > 1:
            raise ValueError
        return url

    def _not_a_url(self) -> InputError:
        return InputError(
            f"{self.place} is not a URL that {self.title} takes. Write {self.example}, with any "
            "@, :, / or % in the password or an option percent-encoded."
        )

    @abstractmethod
    def engine(self, timeout: timedelta, **options: Any) -> sa.Engine:
        """For `self.url`."""

    def prepare(self, connection: sa.Connection, timeout: timedelta) -> None:
        """Makes the session read-only, on UTC and limited in time, where the engine can."""

    @abstractmethod
    def diagnose(self, error: Exception) -> tuple[Cause, str]:
        """Why the driver failed, and what it said, unless that could quote a row."""

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, Exception) and not isinstance(error, BiasmonError):
            raise self.failure(*self.diagnose(error))

    def failure(self, cause: Cause, said: str) -> BiasmonError:
        url, (kind, wording) = self.url, _FAILURES[cause]
        said = (said.strip() or "no reason given").splitlines()[0][:400].rstrip(".")
        secret = re.compile("pass|pwd|secret|token|key|credential|header|connect", re.IGNORECASE)
        options = [
            v for key, own in url.normalized_query.items() if secret.search(key) for v in own
        ]
        for own in sorted(filter(None, [url.password, *options]), key=len, reverse=True):
            said = said.replace(own, "***")
        address = f"{url.host}{f':{url.port}' if url.port else ''}" if url.host else url.database
        return kind(f"{self.place}: {wording.format(f'{self.title} at {address}', said)}")

    def describe(self, connection: sa.Connection, relation: Relation, place: str) -> SqlTable:
        usual, self.place = self.place, place
        try:
            return self._described(connection, relation)
        finally:
            self.place = usual

    def _described(self, connection: sa.Connection, relation: Relation) -> SqlTable:
        *within, name = name_parts(relation.table or "query")
        prefix = ".".join(map(connection.dialect.identifier_preparer.quote, within))

        def having(columns: Iterable[str]) -> SqlTable:
            named: list[Any] = [sa.column(self.named(own)) for own in columns]
            if relation.query:
                return SqlTable(name, as_subquery(relation.query).columns(*named), {}, None)
            schema = sa.quoted_name(prefix, False) if prefix else None
            return SqlTable(name, sa.table(self.named(name), *named, schema=schema), {}, None)

        types = unique_columns(self.columns(connection, relation, having([]).rows()), self.place)
        table = having(types)
        rows = table.rows()
        read = {column: self.converted(rows.c[column], own) for column, own in types.items()}
        if any(own is not rows.c[column] for column, own in read.items()):
            table = replace(table, selectable=selecting(read))
        kinds = {column: self._kind_of(own) for column, own in types.items()}
        return replace(table, kinds=kinds, indexes=self.indexes(connection, relation), types=types)

    def _kind_of(self, name: str) -> SqlType:
        return next((k for own, k in self.kinds.items() if re.fullmatch(own, name)), "other")

    def named(self, name: str) -> str:
        return sa.quoted_name(name, True)

    @abstractmethod
    def columns(
        self, connection: sa.Connection, relation: Relation, rows: sa.FromClause
    ) -> list[tuple[str, str]]:
        """Each one's name, and that of its type. `rows` is the relation, with no columns yet."""

    def converted(self, column: Expression, type_name: str) -> Expression:
        """A column as the kind that its type is taken for."""
        return column

    def indexes(self, connection: sa.Connection, relation: Relation) -> tuple[Index, ...] | None:
        return None

    def answer(self, connection: sa.Connection, question: Expression) -> Any:
        """None if the engine doesn't know how."""
        try:
            return connection.scalar(sa.select(question))
        except (InputError, sa.exc.CompileError):
            return None

    def bytewise(self, text: Expression) -> Expression:
        return text
