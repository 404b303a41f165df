"""The log, LEFT JOINed to its side tables so that each decision stays exactly one row."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from monitor.core.windows import Window
from monitor.sources.plan import CONFLICTING, LOG, Field, Plan
from monitor.sources.sql.dialect import Dialect, Expression, SqlTable, as_text
from monitor.sources.sql.expressions import TEXTUAL, Column, age_band
from monitor.sources.sql.keys import KeyPair
from monitor.sources.sql.population import LogRows
from monitor.sources.sql.timeline import Timeline

KeyRanges = Mapping[str, tuple[int, int]]  # least and greatest value of the log's integer keys


@dataclass
class Joiner:
    population: LogRows
    relations: Mapping[str, SqlTable]
    keys: Mapping[str, Sequence[KeyPair]]
    # Side tables are joined as they are until a total shows that some key repeats.
    expect_duplicates: bool = field(init=False)
    # Rows are arriving, and the engine has no snapshot. So a query reads the log just once, and
    # takes nothing from an earlier query.
    in_flux: bool = field(init=False, default=False)

    def __post_init__(self) -> None:
        counted = {field.relation for field in self.plan.counted}
        self.expect_duplicates = not counted.issuperset(self.plan.joins)  # no total would show it
        self.expect_duplicates |= not self.dialect.has_snapshots
        if self.dialect.has_loose_equality:  # MariaDB indexes a computed key only once it's grouped
            pairs = (pair for own in self.keys.values() for pair in own)
            self.expect_duplicates |= not all(pair.keeps_uniqueness for pair in pairs)

    @property
    def dialect(self) -> Dialect:
        return self.population.columns.dialect

    @property
    def plan(self) -> Plan:
        return self.population.plan

    @property
    def timeline(self) -> Timeline:
        return self.population.timeline

    def reducing(self) -> "Joiner":
        """A copy that expects duplicates from the start, for a query that can't be tried again."""
        other = replace(self)
        other.expect_duplicates, other.in_flux = True, not self.dialect.has_snapshots
        return other

    def may_multiply(self, relation: str) -> bool:
        """Whether a plain join to this side table could turn one decision into several rows."""
        dated = self.plan.joins[relation].valid_from
        return not (dated or self.expect_duplicates or self._is_unique(relation))

    def _is_unique(self, relation: str) -> bool:
        apart = {pair.other for pair in self.keys[relation] if pair.keeps_uniqueness}
        return self.relations[relation].is_unique(apart)

    def rows(
        self,
        fields: Sequence[Field],
        windows: Sequence[Window],
        extra: Callable[[sa.FromClause], list[Expression]],
        ranges: KeyRanges | None = None,
        chosen: Callable[[sa.FromClause], Expression] = lambda _: sa.true(),
    ) -> sa.Select[tuple[object, ...]]:
        """The `extra` columns and the fields, for the `chosen` rows of these windows."""

        def wanted() -> tuple[sa.FromClause, Expression]:
            log = self.population.rows(windows)
            return log, sa.and_(self.timeline.within(log, windows), chosen(log))

        log, condition = wanted()
        columns = {f.name: self.read(f, log) for f in fields if f.relation == LOG}
        source: sa.FromClause = log
        for relation, join in self.plan.joins.items():
            if not (own := [f for f in fields if f.relation == relation]):
                continue
            side = self._side(relation, own, wanted, {} if self.in_flux else ranges or {})
            matches = [key == side.c[f"key_{i}"] for i, key in enumerate(self._keys(relation, log))]
            if join.valid_from:
                moment = self._in_side_terms(relation, self.timeline.moment(log), join.valid_from)
                matches += [
                    moment >= side.c.since,
                    side.c.until.is_(None) | (moment < side.c.until),
                ]
            source = source.outerjoin(side, sa.and_(*matches))
            for found in own:
                value: Expression = side.c[found.name]
                if found.identifies:
                    value = sa.func.nullif(as_text(value), CONFLICTING)
                columns[found.name] = value
        for born in (own for own in fields if own.born):
            columns[born.name] = self._aged(born, columns[born.name], log)
        labelled = [columns[field.name].label(field.name) for field in fields]
        return sa.select(*extra(log), *labelled).select_from(source).where(condition)

    def column(self, relation: str, rows: sa.FromClause, name: str) -> Column:
        return self.population.columns.of(self.relations[relation], rows, name)

    def read(self, field: Field, rows: sa.FromClause) -> Expression:
        first, *others = (self.column(field.relation, rows, name) for name in field.columns)
        if (
            field in self.plan.numeric
            and first.kind in TEXTUAL
            and not (field.bands or field.hashed)
        ):
            return first.feature()
        return first.read(field, *others)

    def _aged(self, field: Field, born: Expression, log: sa.FromClause) -> Expression:
        band = age_band(field, sa.cast(born, sa.Integer), self.timeline.day(log))
        return sa.case((as_text(born) == CONFLICTING, CONFLICTING), else_=as_text(band))

    def _keys(self, relation: str, rows: sa.FromClause, *, side: bool = False) -> list[Expression]:
        return [
            key
            for pair in self.keys[relation]
            for key in pair.expressions(
                self.column(relation, rows, pair.other)
                if side
                else self.column(LOG, rows, pair.own)
            )
        ]

    def _side(
        self,
        relation: str,
        fields: Sequence[Field],
        wanted: Callable[[], tuple[sa.FromClause, Expression]],
        ranges: KeyRanges,
    ) -> sa.Subquery:
        join, described = self.plan.joins[relation], self.relations[relation]
        side = described.rows()
        keys = self._keys(relation, side, side=True)
        query = sa.select(*(key.label(f"key_{i}") for i, key in enumerate(keys))).where(
            *(
                side.c[other].between(*ranges[own])
                for own, other in join.keys
                if own in ranges and described.kinds[other] == "integer"
            ),
            *(
                KeyPair.is_given(self.column(relation, side, other), self.plan.spec.no_value)
                for _, other in join.keys
            ),
        )
        values = [self.read(field, side).label(field.name) for field in fields]
        if not join.valid_from and (self._is_unique(relation) or not self.expect_duplicates):
            return query.add_columns(*values).subquery()
        if not self.in_flux:
            log, condition = wanted()
            needed = sa.select(*self._keys(relation, log)).where(condition)
            query = query.where(sa.tuple_(*keys).in_(needed))
        for own, value in zip(fields, values, strict=True):
            meaning = _meaning(own, Column(self.dialect, value, described.kinds[own.column]))
            query = query.add_columns(value, meaning.label(f"{own.name}_meaning"))
        if join.valid_from:
            earliest: Expression = sa.literal_column(self.dialect.earliest_time)
            since = side.c[described.read_as(join.valid_from, "time")]
            query = query.add_columns(sa.func.coalesce(since, earliest).label("since"))
        rows = self.dialect.fenced(query)  # so that each value is folded once
        by = list(rows.c)[: len(keys)]
        agreed = (_agreed(self.dialect, field, rows).label(field.name) for field in fields)
        query = sa.select(*by, *agreed).group_by(*by)
        if join.valid_from:
            until = sa.func.lead(rows.c.since).over(partition_by=by, order_by=rows.c.since)
            query = query.add_columns(rows.c.since, until.label("until")).group_by(rows.c.since)
        return query.subquery()

    def _in_side_terms(self, relation: str, moment: Expression, valid_from: str) -> Expression:
        """The decision's time, comparable with `valid_from` whatever the connection's zone."""
        side = self.relations[relation]
        zone = self.timeline.zone_of(side, side.read_as(valid_from, "time"), relation, "valid_from")
        if zone and not self.timeline.zone:
            return self.dialect.in_zone(moment, zone)
        if self.timeline.zone and not zone:
            return self.dialect.from_zone(moment, self.timeline.zone)
        return moment


def _meaning(field: Field, column: Column) -> Expression:
    """Text that is equal for all spellings of a value."""
    text = column.dialect.bytewise(as_text(column.value))
    one_spelling = field.scaled or field.bands or field.digits or column.kind == "integer"
    return text if one_spelling else column.dialect.folded(text)


def _agreed(dialect: Dialect, field: Field, rows: sa.Subquery) -> Expression:
    """The one value that a key's rows state, or the mark of a conflict. Missing ones state none."""
    value = rows.c[field.name]
    if field.scaled:
        return sa.case((sa.func.min(value) == sa.func.max(value), sa.func.min(value)))
    folded: Expression = rows.c[f"{field.name}_meaning"]
    text = dialect.bytewise(as_text(value))
    least: Expression = sa.func.min(text)
    if not (field.bands or field.digits):
        stated, text = folded.not_in(sorted(field.no_value)), dialect.trimmed(text)
        folded = sa.case((stated, folded))
        # A word such as NULL is kept if it is all there is, as it is where no key repeats.
        least = sa.func.coalesce(sa.func.min(sa.case((stated, text))), sa.func.min(text))
    return sa.case((sa.func.min(folded) != sa.func.max(folded), CONFLICTING), else_=least)
