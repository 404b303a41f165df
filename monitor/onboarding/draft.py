"""The draft itself: YAML with a comment on every guess that a person should confirm."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from monitor.core.values import NO_VALUE, fold, says_unknown
from monitor.onboarding.guesses import (
    birth_columns,
    decision_column,
    id_column,
    is_retried,
    join_columns,
    model_column,
    named,
    outcome_column,
    outcome_columns,
    protected_columns,
    segment_columns,
    shadow_values,
    split_values,
    time_column,
)
from monitor.onboarding.profile import ColumnProfile, Profile
from monitor.sources.people import OFTEN, likely_keys

UNKNOWN = "CHANGE_ME"

_AGES = 'groups: {"62+": ">= 62", under 62: "< 62"}, reference: under 62'


def draft_config(
    log: Profile, attributes: Profile | None, outcomes: Profile | None, urls: Mapping[str, str]
) -> str:
    """`urls` says how each is to be written, which must be with no password."""
    stem = log.location.rsplit(".", 1)[-1] if log.url else Path(log.location).name.split(".")[0]
    decision, key = decision_column(log), id_column(log)
    join = join_columns(log, attributes, by_log_id=False) if attributes else None

    def located(own: Profile) -> Iterator[str]:
        if own.url and (own is log or own.url != log.url):
            yield f"  url: {scalar(urls[own.url])}"
        yield f"  {'table' if own.url else 'path'}: {scalar(own.location)}"

    body = [
        "source:",
        *located(log),
        *row_keys(time_column(log), key, needs_id=bool(log.url)),
        *_population(log, key),
        "decision:",
        *_column_and_values(decision),
    ]
    if attributes:
        body += ["attributes:", *located(attributes), _join(join)]
    if outcomes:
        body += [
            "outcome:",
            *located(outcomes),
            _join(join_columns(log, outcomes, by_log_id=True)),
        ]
        body += _column_and_values(outcome_column(outcomes))
        body += ["  matures_after: 0d  # how long outcomes take to arrive, such as 90d"]
    elif logged := outcome_columns(log):
        keys = f"{{column: {_name(logged[0])}, favorable: [{UNKNOWN}]}}"
        body += [f"# outcome: {keys}  # if it is what came of each decision"]
    body += [_person(log, join)]
    body += ["facets:", *_facets([attributes, log] if attributes else [log], decision)]
    body += ["# strata: product  # a column to condition CDDPL and McNemar pairs on"]
    segments = flow_list(column.name for column in segment_columns(log))
    start = "# segments: [model_version]" if segments == "[]" else f"segments: {segments}"
    body += [f"{start}  # where to look for an alert's cause"]
    limits = ["DI: {min: 0.8}", "AIR: {min: 0.8}", *(["EO: {max: 0.1}"] if outcomes else [])]
    return document("init", stem, body, f"{{{', '.join(limits)}}}", models=model_column(log))


def document(
    command: str,
    stem: str,
    body: Iterable[str],
    limits: str,
    remarks: Iterable[str] = (),
    models: ColumnProfile | None = None,
) -> str:
    """A file of one monitor, named after `stem`, or of one for each of the `models`.

    `remarks` become comments at the top.
    """
    head = [
        f"# Drafted by `biasmon {command}`. Confirm each commented line, then run `biasmon check`.",
        *(f"# {remark}" for remark in remarks),
        "# store: ${BIASMON_STORE_URL}  # Postgres; without it, a SQLite file beside this one",
    ]
    keys = [
        f"owner: {UNKNOWN}  # the team that Alertmanager pages",
        *body,
        "window: {every: 1d, timezone: UTC}  # or {rows: 5000}",
        'schedule: "*/15 * * * *"',
        "alerts:",
        f"  limits: {limits}",
    ]
    if models is None:
        lines = [
            "monitors:",
            f"  - name: {scalar(_monitor_name(stem))}",
            *(f"    {own}" for own in keys),
        ]
        return "\n".join([*head, *lines]) + "\n"
    lines = ["defaults:", *(f"  {own}" for own in keys)]
    lines += ["monitors:  # one for each model in the rows that were looked at"]
    uses = Counter[str]()
    for model in sorted(models.values):
        uses[name := _monitor_name(model)] += 1
        name += f".{uses[name]}" if uses[name] > 1 else ""
        source = f"{{where: {{{_name(models)}: {flow_list([model])}}}}}"
        lines += [f"  - {{name: {scalar(name)}, source: {source}}}"]
    return "\n".join([*head, *lines]) + "\n"


def _monitor_name(stem: str) -> str:
    return re.sub(r"\W+", "_", stem).strip("_").lower() or "decisions"


def scalar(text: str) -> str:
    plain = re.fullmatch(r"\w[\w./-]*|\$\{\w+\}", text) and text != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)


def flow_list(values: Iterable[str]) -> str:
    """Of the data's own values, in which ${...} is no variable."""
    return f"[{', '.join(scalar(own.replace('${', '$${')) for own in values)}]"


def _name(column: ColumnProfile | None) -> str:
    return scalar(column.name) if column else UNKNOWN


def row_keys(
    time: ColumnProfile | None, key: ColumnProfile | None, *, needs_id: bool
) -> Iterator[str]:
    if key or needs_id:
        yield f"  id: {_name(key)}"
    yield f"  time: {_name(time)}"
    if time and time.time_unit:
        yield f"  time_unit: {time.time_unit}  # since 1970"
    elif time and time.kind != "instant":
        yield "  timezone: UTC  # the zone that those times are written in"


def _population(log: Profile, key: ColumnProfile | None) -> Iterator[str]:
    shadows = [f"{scalar(n)}: {{not: {flow_list(own)}}}" for n, own in shadow_values(log).items()]
    if shadows:
        yield f"  where: {{{', '.join(shadows)}}}  # leaves out traffic that decided nothing"
    if is_retried(key):
        yield "  dedupe: first  # or last: of the rows that share an id, as retries do, one counts"


def _column_and_values(column: ColumnProfile | None) -> Iterator[str]:
    yield f"  column: {_name(column)}"
    confirm = "# what is good for the person"
    if column and not column.values:
        yield f'  favorable: ">= 0.5"  {confirm}'
        return
    favorable, unfavorable = split_values(column) if column else ([], [])
    seen = f"; the column holds {flow_list(column.values)}" if column else ""
    yield f"  favorable: {flow_list(favorable or [UNKNOWN])}  {confirm}{seen}"
    if favorable and unfavorable:
        yield f"  unfavorable: {flow_list(unfavorable)}"


def _join(join: tuple[str, str] | None) -> str:
    own, other = join or (UNKNOWN, UNKNOWN)
    none = "" if join else "; no likely pair shares a value"
    return f"  join: {{{scalar(own)}: {scalar(other)}}}  # log column: this table's column{none}"


def _person(log: Profile, join: tuple[str, str] | None) -> str:
    columns, row = {c.name: c for c in log.columns}, id_column(log)
    # A column of a few values is a kind of person; and the best guess at an id may be no row's.
    many = [name for name, column in columns.items() if not column.values]
    row_id = row.name if row and (row.repeats < OFTEN or is_retried(row)) else None
    keys = [key for key in likely_keys(many, join[:1] if join else (), row_id) if key in many]
    if key := next((columns[key] for key in keys if columns[key].repeats >= OFTEN), None):
        measured = f"the log has {key.repeats:.2f} rows for each value"
        return f"person: {_name(key)}  # counts each person once a window; {measured}"
    example = scalar(keys[0]) if keys else "customer_id"
    return f"# person: {example}  # if people repeat, so that each counts once a window"


def _facets(profiles: list[Profile], decision: ColumnProfile | None) -> Iterator[str]:
    columns = {c.name: c for profile in profiles[::-1] for c in protected_columns(profile)}
    for column in columns.values():
        if column.kind == "number" and named([column], "age"):
            yield f"  {_name(column)}: {{{_AGES}}}"
        elif groups := [own for own in column.values if not says_unknown(own)]:
            known = [own for own in groups if fold(own) not in NO_VALUE] or groups
            keys = f"reference: {scalar(known[0])}"
            if vague := [own for own in column.values if own not in groups]:
                keys += f", unknown: {flow_list(vague)}"
            yield f"  {_name(column)}: {{{keys}}}  # the largest group"
        elif column.blank or column.values:
            yield f"  {_name(column)}: {{}}  # no values yet, so no reference"
    born = [own for profile in profiles for own in birth_columns(profile)]
    if born and not named(columns.values(), "age"):
        yield f"  age: {{born: {_name(born[0])}, {_AGES}}}  # on the day of the decision"
    elif not columns:
        few = [c.name for p in profiles for c in p.columns if len(c.values) > 1 and c != decision]
        hint = f"a protected attribute; columns with few values: {flow_list(few)}"
        yield f"  {UNKNOWN}: {{}}  # {hint}"
