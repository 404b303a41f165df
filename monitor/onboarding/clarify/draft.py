"""A monitor drafted from a Clarify analysis, with an account of what didn't fit."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from monitor.core import caps
from monitor.core.values import fold
from monitor.core.wording import listed, quoted
from monitor.metrics.catalogue import needs_outcomes
from monitor.onboarding.clarify.analysis import STAGES, Analysis, ClarifyFacet, ValuesOrThreshold
from monitor.onboarding.clarify.columns import (
    JSON_TYPES,
    Columns,
    Interpretation,
    in_data,
    name_columns,
    read_choice,
    spelled,
)
from monitor.onboarding.draft import UNKNOWN, document, flow_list, row_keys, scalar
from monitor.onboarding.profile import ColumnProfile, Profile

_REST = "everyone else"
_DEFAULT_THRESHOLD = Decimal("0.5")
_NO_EXPLANATIONS = "biasmon doesn't explain single predictions"
_WHY_UNREAD = {
    "dataset_uri": "biasmon reads local files and Postgres, so set source",
    "features": "biasmon reads flat columns, not JMESPath",
    "methods.shap": _NO_EXPLANATIONS,
    "methods.pdp": _NO_EXPLANATIONS,
    "methods.report": "it names and titles Clarify's own report",
}


@dataclass(frozen=True)
class Notes:
    dropped: list[str] = field(default_factory=list)
    to_confirm: list[str] = field(default_factory=list)

    def sections(self) -> dict[str, list[str]]:
        titled = {"Not carried over:": self.dropped, "To confirm:": self.to_confirm}
        return {title: notes for title, notes in titled.items() if notes}


def draft_monitor(analysis: Analysis, data: Profile | None) -> tuple[str, Notes]:
    columns, notes = name_columns(analysis, data), Notes()
    label = in_data(columns.label or columns.decision, data)
    favorable = _read(analysis.label_values_or_threshold, label, "label_values_or_threshold", notes)
    body = [
        *_source(analysis, columns, data, notes),
        *_decision(analysis, columns.decision, in_data(columns.decision, data), favorable, notes),
    ]
    if analysis.facet_dataset_uri:
        body += _attributes(columns.join, notes)
    if columns.label:
        body += [
            "outcome:",
            f"  column: {scalar(columns.label)}  # Clarify's label",
            f"  favorable: {_selector(favorable)}",
            "  matures_after: 0d  # how long outcomes take to arrive, such as 90d",
        ]
    body += ["facets:", *_facets(analysis, columns, data, notes)]
    if columns.strata:
        body += [f"strata: {scalar(columns.strata)}  # Clarify's group_variable"]
    if columns.features:
        body += [f"features: {flow_list(columns.features)}  # what people are matched on"]
    if codes := _metrics(analysis, columns, notes):
        body += [f"metrics: {flow_list(codes)}  # without this line, all that the counts allow"]
    for key in analysis.unread:
        why = _WHY_UNREAD.get(key, "biasmon has no such key")
        notes.dropped.append(f"{json.dumps(key)[1:-1]}: {why}.")
    limits = "{DI: {min: 0.8}}" if "DI" in codes or not codes else "{}"
    limits += "  # Clarify's file holds no limits, so choose your own"
    stem = Path(data.location).name.split(".")[0] if data else ""
    return document("import-clarify", stem, body, limits, _remarks(notes)), notes


def _remarks(notes: Notes) -> Iterator[str]:
    for title, own in notes.sections().items():
        yield title
        for note in own:
            yield from textwrap.wrap(note, 98, initial_indent="- ", subsequent_indent="  ")


def _read(
    choice: ValuesOrThreshold, column: ColumnProfile | None, key: str, notes: Notes
) -> Interpretation:
    meaning = read_choice(choice, column)
    if meaning.doubtful:
        number = meaning.above or meaning.values[0]
        value, threshold = f"the value {number}", f"every number above {number}"
        taken, other = (threshold, value) if meaning.above else (value, threshold)
        advice = "Edit it if so." if column else "Edit it if so, or let --data show which."
        notes.to_confirm.append(f"{key} is taken as {taken}, but may mean {other}. {advice}")
    return meaning


def _selector(meaning: Interpretation) -> str:
    return f'"> {meaning.above}"' if meaning.above else flow_list(meaning.values or [UNKNOWN])


def _source(
    analysis: Analysis, columns: Columns, data: Profile | None, notes: Notes
) -> Iterator[str]:
    yield "source:"
    where = scalar(data.location) if data else UNKNOWN
    yield f"  path: {where}  # the log of decisions; or url, table and id for Postgres"
    yield from row_keys(columns.time, columns.id, needs_id=False)
    if columns.time:
        notes.to_confirm.append(
            f"{quoted(columns.time.name)} is taken as the time of each decision."
        )
    if columns.id and not columns.join:
        notes.to_confirm.append(f"{quoted(columns.id.name)} is taken as the id of each decision.")
    if analysis.dataset_type in JSON_TYPES:
        notes.to_confirm.append(
            "The data is JSON: each column that the monitor names needs a flat key."
        )
    elif analysis.headers and not data:
        notes.to_confirm.append("A CSV file needs a header row, which Clarify could do without.")
    own_facets = () if analysis.facet_dataset_uri else columns.facets
    named = [columns.label, columns.decision, columns.strata, *own_facets, *columns.features]
    if UNKNOWN in (*named, *columns.facets, columns.join):
        notes.dropped.append(
            "Columns given by position, with no headers to name them: replace each "
            f"{UNKNOWN}, or run this again with --data."
        )
    lacking = [name for name in named if name and name != UNKNOWN and not in_data(name, data)]
    if data and lacking:
        notes.to_confirm.append(
            f"The data has no column {listed(dict.fromkeys(lacking), last='or')}."
        )


def _decision(
    analysis: Analysis,
    name: str | None,
    column: ColumnProfile | None,
    favorable: Interpretation,
    notes: Notes,
) -> Iterator[str]:
    threshold = _threshold(analysis, name, column, favorable)
    yield "decision:"
    if threshold is None:
        yield f"  column: {scalar(name or UNKNOWN)}  # the model's predicted label"
        yield f"  favorable: {_selector(favorable)}"
    else:
        yield f"  column: {scalar(name or UNKNOWN)}  # the model's probability of label 1"
        yield f"  favorable: {_score_rule(threshold, favorable, notes)}"
    if threshold is None and analysis.probability_threshold is not None:
        notes.dropped.append(
            "probability_threshold: the decision is taken to be a label already. If its column "
            f'holds probabilities, label 1 is "> {spelled(analysis.probability_threshold)}".'
        )
    if analysis.predictor:
        notes.dropped.append("predictor: biasmon calls no model, so log its decisions in a column.")
    if analysis.predicted_label_dataset_uri:
        notes.dropped.append("predicted_label_dataset_uri: join the decisions into the log.")
    if not name and list(analysis.methods) == ["pre_training_bias"]:
        notes.to_confirm.append(
            "The analysis has no decisions, and a monitor needs them. To check a training set "
            "once, use `biasmon audit` with --outcome."
        )


def _threshold(
    analysis: Analysis, name: str | None, column: ColumnProfile | None, favorable: Interpretation
) -> Decimal | None:
    """Where the model's output is cut, if it is a probability and not a label."""
    given = analysis.probability_threshold
    if name:
        scored = bool(column and column.kind == "number" and _has_fractions(column))
    elif analysis.predictor & {"label", "label_headers"}:
        scored = False
    else:
        scored = given is not None or "probability" in analysis.predictor
    if not scored or (given is None and not _binary(favorable)):
        return None
    return _DEFAULT_THRESHOLD if given is None else given


def _has_fractions(column: ColumnProfile) -> bool:
    return not column.values or any("." in fold(value) for value in column.values)


def _binary(favorable: Interpretation) -> str | None:
    """The favorable label, if it is 0 or 1."""
    values = {fold(value) for value in favorable.values}
    return values.pop() if values in ({"0"}, {"1"}) else None


def _score_rule(threshold: Decimal, favorable: Interpretation, notes: Notes) -> str:
    above, rest = (f'"{sign} {spelled(threshold)}"' for sign in (">", "<="))
    if label := _binary(favorable):
        return above if label == "1" else rest
    notes.to_confirm.append(
        f"decision.favorable is {above} if a high probability is good for the person, else {rest}."
    )
    return UNKNOWN


def _attributes(join: str | None, notes: Notes) -> Iterator[str]:
    key = scalar(join or UNKNOWN)
    yield "attributes:"
    yield f"  path: {UNKNOWN}  # the file of facets"
    yield f"  join: {{{key}: {key}}}  # log column: this table's column"
    notes.dropped.append("facet_dataset_uri: set attributes.path to a local copy.")


def _facets(
    analysis: Analysis, columns: Columns, data: Profile | None, notes: Notes
) -> Iterator[str]:
    pairs = list(zip(analysis.facet, columns.facets, strict=True))
    kept, surplus = pairs[: caps.FACETS_PER_MONITOR], pairs[caps.FACETS_PER_MONITOR :]
    used: set[str] = set()
    for facet, column in kept:
        stem = name = f"column_{facet.column}" if column == UNKNOWN else column
        copies = 1
        while name in used or (copies > 1 and name in columns.facets):
            copies += 1
            name = f"{stem}_{copies}"
        used.add(name)
        keys = [f"column: {scalar(column)}"] if name != column else []
        keys += _groups(facet, name, in_data(column, data), notes)
        yield f"  {scalar(name)}:{'' if keys else ' {}'}"
        yield from (f"    {key}" for key in keys)
    if surplus:
        notes.dropped.append(
            f"The facets {listed(column for _, column in surplus)}: a monitor takes "
            f"{caps.FACETS_PER_MONITOR}, so put these in another."
        )


def _groups(
    facet: ClarifyFacet, name: str, column: ColumnProfile | None, notes: Notes
) -> list[str]:
    meaning = _read(facet.choice, column, f"value_or_threshold of {quoted(name)}", notes)
    swap = "# name the other group if that is the favored one"
    if meaning.values:
        group = f"{scalar(','.join(meaning.values))}: {flow_list(meaning.values)}"
        return [f"groups: {{{group}, {_REST}: others}}", f"reference: {_REST}  {swap}"]
    if meaning.above or (column and column.kind == "number" and not column.values):
        bound = meaning.above or UNKNOWN
        over, rest = scalar(f"over {bound}"), scalar(f"up to {bound}")
        groups = f'{over}: "> {bound}", {rest}: "<= {bound}"'
        return [f"groups: {{{groups}}}", f"reference: {rest}  {swap}"]
    notes.to_confirm.append(
        f"Each value of {quoted(name)} is compared with one reference group, by default the "
        "largest. Clarify compared each with everyone else."
    )
    if column and column.values:
        return [f"reference: {scalar(column.values[0])}  # the largest group"]
    return []


def _metrics(analysis: Analysis, columns: Columns, notes: Notes) -> list[str]:
    asked: dict[str, str] = {}
    for stage, names in analysis.methods.items():
        known = STAGES[stage]
        wanted = [name.strip().upper() for name in names]
        asked |= known if "ALL" in wanted else {n: known[n] for n in wanted if n in known}
        if strangers := [name for name in wanted if name not in (*known, "ALL")]:
            notes.dropped.append(f"{listed(strangers)}: not among the metrics of {stage}.")
    needs = (
        ("label", columns.label, [n for n, code in asked.items() if needs_outcomes(code)]),
        ("group_variable", columns.strata, ["CDDL", "CDDPL"]),
        ("list of features, which headers or --data would give", columns.features, ["FT"]),
    )
    for what, given, needy in needs:
        if not given and (lost := [name for name in needy if asked.pop(name, None)]):
            notes.dropped.append(f"{', '.join(lost)}: there is no {what}.")
    return list(asked.values())
