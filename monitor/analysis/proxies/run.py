"""Searching a table, an audit or a monitor's period for proxies."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from monitor.analysis.audit.request import AuditRequest, as_spec, check_columns
from monitor.analysis.audit.run import Audit
from monitor.analysis.people import copies, first_of_each
from monitor.analysis.proxies.findings import Groups, ProxyFinding, Together, find_proxies
from monitor.analysis.proxies.importance import Attributions
from monitor.config import Monitor
from monitor.core.arrays import Indexes
from monitor.core.cube import Cube
from monitor.core.errors import InputError
from monitor.core.results import Record
from monitor.core.sample import Sample
from monitor.core.values import find_column
from monitor.core.wording import listed, quoted
from monitor.metrics.compare import extend_roster
from monitor.metrics.references import reference_of, references_in
from monitor.metrics.spec import Spec
from monitor.sources.files.formats import Table
from monitor.sources.plan import (
    LOG,
    Field,
    Plan,
    as_features,
    further_field,
    person_fields,
)
from monitor.sources.population import Population, draw, logged_period, whole_table

SAMPLE_ROWS = 50_000
_Spec = TypeVar("_Spec", bound=Spec)
PROXY_FIELDS = tuple(field.name for field in fields(ProxyFinding))

_LARGEST_ATTRIBUTION = 1e100  # its square still fits a float

# From the hashes of the sampled rows, and the groups that they fall in.
Explain = Callable[[NDArray[np.int64], Sequence[Groups]], Attributions]


@dataclass(frozen=True)
class ProxyOptions:
    features: Sequence[str] = ()
    attributions: Mapping[str, str] = dataclasses.field(default_factory=dict)  # by feature
    prefix: str | None = None
    person: str | None = None
    not_features: Sequence[str] = ()  # left out when a table's other columns are the features
    as_flags: bool = True

    def option(self, name: str) -> str:
        return f"--{name}" if self.as_flags else name + "s" * (name != "person")


@dataclass(frozen=True)
class ProxyColumns:
    features: dict[str, Field]
    attributions: dict[str, Field]  # by feature
    person: list[Field]
    notes: list[str]


@dataclass(frozen=True)
class Proxies:
    records: list[Record]  # with PROXY_FIELDS
    rows: int  # in the table or the period
    used: int  # after sampling, and taking one row for each person
    period: tuple[datetime, datetime] | None
    notes: list[str]


def table_proxies(
    request: AuditRequest,
    options: ProxyOptions,
    table: Table,
    explain: Explain | None = None,
) -> Proxies:
    if not request.facets:
        raise InputError(f"Name a protected attribute with {request.option('facet')}.")
    check_columns(request, table)
    # A spec has a decision. A facet stands in for it, and is never read as one.
    spec = _bare(as_spec(replace(request, decision=next(iter(request.facets)), favorable="?")))
    return _search(whole_table(spec, table), options, options.option("feature"), explain)


def audit_proxies(audit: Audit, options: ProxyOptions | None = None) -> Proxies | None:
    """For the audit's own facets and features. None if it has no features."""
    options = replace(options or ProxyOptions(), features=audit.spec.features)
    if not options.features:
        return None
    source = whole_table(_bare(audit.spec), audit.table)
    return _search(source, options, options.option("feature"))


def monitor_proxies(
    monitor: Monitor,
    options: ProxyOptions,
    since: datetime | None,
    until: datetime | None,
    now: datetime,
) -> Proxies:
    if not monitor.facets:
        raise InputError(f"{monitor.name} has no facets to find proxies of. Add one to it.")
    place = options.option("feature") if options.features else monitor.place("features")
    options = replace(options, features=options.features or monitor.features)
    if not (options.features or options.prefix):
        raise InputError(f"{place} is missing. List the model's inputs there, or use --feature.")
    monitor = monitor.without("person") if options.person else monitor
    return _search(logged_period(_bare(monitor), since, until, now), options, place)


def _bare(spec: _Spec) -> _Spec:
    """Without the joins and breakdowns that a search for proxies has no use for."""
    unread = ("outcome", "strata", "score", "terms", "segments", "features", "metrics")
    return spec.without(*unread).with_decision_alone()


def _search(
    source: AbstractContextManager[Population],
    options: ProxyOptions,
    place: str,
    explain: Explain | None = None,
) -> Proxies:
    with source as population:  # closed before the slow part, so no transaction waits on it
        plan = population.snapshot.plan
        columns = choose_columns(plan, options, place)
        carried = {r.name: r for r in (*columns.attributions.values(), *columns.person)}
        cube, rows = draw(population, SAMPLE_ROWS, columns.features, carried)
    kept, notes = _people(rows, columns, options)
    if plan.person and (repeats := cube.rows - cube.people):
        why = f"repeat another's {quoted(plan.person.column)}"
        notes.append(f"{repeats:,} rows {why}, so each such person counts once.")
    if inferred := listed(plan.inferred) if plan.inferred else None:
        why = f"A proxy is judged against each person's group, and {inferred} is inferred"
        if plan.inferred.keys() == plan.facets.keys():
            raise InputError(f"{why}. Use a facet that is recorded.")
        notes.append(f"{why}, so it is left out.")
    facets = list(_groups(plan, cube, rows, kept, columns))
    if explain:
        attributions = explain(rows.hashes[kept], facets)
    else:
        attributions = _logged(rows, kept, columns, notes)
    features = {name: feature[kept] for name, feature in rows.features.items()}
    for groups in facets:
        if unknown := len(kept) - sum(map(len, groups.members.values())):
            notes.append(f"{unknown:,} rows have no known {groups.facet}, and are left out of it.")
    records = [asdict(f) for f in find_proxies(facets, features, attributions, _together())]
    return Proxies(records, cube.rows, len(kept), population.period, [*columns.notes, *notes])


def _people(
    rows: Sample, columns: ProxyColumns, options: ProxyOptions
) -> tuple[Indexes, list[str]]:
    first, notes = first_of_each([rows.hashes]), []
    if columns.person:
        again = first & ~first_of_each([rows.carried[r.name] for r in columns.person])
        why = f"repeat another's {listed(r.column for r in columns.person)}"
        advice = ""
    else:
        codes = [codes for codes, _ in rows.facets.values()]
        again = first & copies(list(rows.features.values()), codes)
        why = "match another on every feature and facet"
        advice = f" If they are different people, name an id with {options.option('person')}."
    if again.any():
        notes.append(f"{again.sum():,} rows {why}, so each such person counts once.{advice}")
    return np.flatnonzero(first & ~again), notes


def _groups(
    plan: Plan, cube: Cube, rows: Sample, kept: Indexes, columns: ProxyColumns
) -> Iterator[Groups]:
    """A group that the sample missed is still listed, with no rows."""
    spec = plan.spec
    references = references_in(spec, cube)
    roster = extend_roster(spec, {}, cube)
    for facet, parts in spec.all_facets.items():
        if facet in spec.estimators:
            continue
        sampled = rows.members(parts)
        members = {g: np.flatnonzero(np.isin(kept, sampled.get(g, []))) for g in roster[facet]}
        own = {plan.facets[part].label for part in parts}
        itself = [name for name, field in columns.features.items() if field.label in own]
        yield Groups(facet, members, reference_of(parts, references), itself)


def _logged(rows: Sample, kept: Indexes, columns: ProxyColumns, notes: list[str]) -> Attributions:
    values = {}
    for feature, field in columns.attributions.items():
        numbers = rows.carried[field.name][kept]
        usable = np.abs(numbers) < _LARGEST_ATTRIBUTION
        values[feature] = np.where(usable, numbers, np.nan)
        if not usable.any():
            raise InputError(
                f"{field.label} holds no numbers, so it can't be the attributions of {feature}. "
                "Name another column."
            )
        if blank := (~usable).sum():
            notes.append(f"{field.label} has no number in {blank:,} rows, which it leaves out.")
    return Attributions(values, np.ones(len(kept)))


def _together() -> Together:
    try:
        from monitor.analysis.proxies.together import predict_group
    except ImportError:
        return lambda *_: 'needs scikit-learn: run pip install ".[analysis]" in a clone of biasmon'
    return predict_group


def choose_columns(plan: Plan, options: ProxyOptions, place: str) -> ProxyColumns:
    """`place` is where the features were named."""
    logged, notes = dict(options.attributions), []
    person = person_fields(plan, options.person, options.option("person"))
    if options.prefix:
        prefixed, unused = _prefixed(plan, options)
        logged = {f: c for f, c in prefixed.items() if not find_column(f, logged)} | logged
        if unused:
            notes.append(f"No feature goes with {listed(unused)}, so shares leave that out.")
    taken = [*logged.values(), *options.not_features, *(field.column for field in person)]
    names = options.features or (logged if options.prefix else _other_columns(plan, taken))
    wanted = dict.fromkeys(names, place)
    wanted = dict.fromkeys(logged, options.option("attribution")) | wanted
    found = {name: further_field(plan, "", name, where) for name, where in wanted.items()}
    if not found:
        raise InputError(f"There are no features to rank. Name them with {place}.")
    features = as_features(found.values())
    option = options.option("attribution")
    attributions = {
        found[name].column: further_field(plan, f"attribution_{i}", column, option)
        for i, (name, column) in enumerate(sorted(logged.items()))
    }
    return ProxyColumns(features, attributions, person, notes)


def _prefixed(plan: Plan, options: ProxyOptions) -> tuple[dict[str, str], list[str]]:
    """Each feature's column under the prefix, and the columns under it that have no feature."""
    prefix = options.prefix or ""
    columns = [column for schema in plan.schemas.values() for column in schema.columns]
    candidates = options.features or list(dict.fromkeys(columns))
    owners = {
        column: find_column(column[len(prefix) :], candidates)
        for column in columns
        if column.casefold().startswith(prefix.casefold())
    }
    if not any(owners.values()):
        raise InputError(
            f"--attribution-prefix is {quoted(prefix)}, but no column is called that and then a "
            f"feature's name. The columns are {listed(columns, most=30)}. Correct it, or pair "
            "them with --attribution FEATURE=COL."
        )
    return {f: c for c, f in owners.items() if f}, [c for c, f in owners.items() if not f]


def _other_columns(plan: Plan, taken: Sequence[str]) -> list[str]:
    columns = plan.schemas[LOG].columns
    barred = {find_column(name, columns) for name in taken}
    barred |= {field.column for field in plan.facets.values()}
    return [column for column in columns if column not in barred]
