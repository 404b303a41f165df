"""The ten steps of Das et al., from a labelled table to all that the report shows."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TextIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from monitor.analysis.audit import counterfactuals
from monitor.analysis.audit.request import AuditRequest
from monitor.analysis.audit.run import Audit
from monitor.analysis.mitigation.training.extra import library
from monitor.analysis.mitigation.training.inputs import infer_inputs, unusable
from monitor.analysis.mitigation.training.labelled import (
    Labelled,
    audit_decisions,
    audit_outcomes,
    check_features,
    named_columns,
    read_labelled,
)
from monitor.analysis.mitigation.training.methods import Experiment
from monitor.analysis.mitigation.training.models import MODELS, Learner, build_estimator, quietly
from monitor.analysis.mitigation.training.settings import Settings, check_choice
from monitor.analysis.mitigation.training.splits import Dataset, deal
from monitor.analysis.mitigation.training.study import Study, run_study
from monitor.analysis.proxies.findings import Groups
from monitor.analysis.proxies.importance import Attributions
from monitor.analysis.proxies.run import Proxies, ProxyOptions, table_proxies
from monitor.analysis.proxies.shapley import shapley_values
from monitor.core.arrays import Floats, Indexes
from monitor.core.errors import InputError
from monitor.core.values import find_column
from monitor.core.wording import listed, quoted
from monitor.sources.files.formats import Table
from monitor.sources.files.frames import row_positions

_MOST_EXPLAINED = 500


@dataclass(frozen=True, eq=False)
class Flips:
    audit: Audit
    scores: Mapping[str, Floats]  # by each facet that the model reads


def flip(experiment: Experiment) -> Flips:
    dataset, model, rows = experiment.dataset, experiment.base.model, experiment.dataset.splits.test
    labelled, values = dataset.labelled, dataset.values.iloc[rows].reset_index(drop=True)
    read = [facet for facet in dataset.names if facet in dataset.inputs.columns]
    others = [name for name in dataset.inputs.columns if name not in read]
    unread = labelled.written[[facet for facet in dataset.names if facet not in read]]
    frame = values.join(unread.iloc[rows].reset_index(drop=True))

    def predict(frame: pd.DataFrame) -> Floats:
        return (model.score_inputs(frame[values.columns]) >= model.cutoff).astype(float)

    audit = audit_decisions(
        frame,
        replace(labelled.request, strata=None, features=others),
        labelled.good[rows],
        predict(frame) == 1,
        [*["CD1", "CD2", "CD3", "MCNEMAR_FLIP"] * bool(read), *["FT", "FT1"] * bool(others)],
        counterfactuals.Predictor(frame, predict).amend if read else None,
    )
    scores = {
        facet: model.score_inputs(_swapped(values, facet, dataset.codes[rows, index]))
        for index, facet in enumerate(dataset.names)
        if facet in read
    }
    return Flips(audit, scores)


def _swapped(values: pd.DataFrame, facet: str, codes: Indexes) -> pd.DataFrame:
    """Each group takes the reference's commonest value, and the reference the others'."""
    column, sides = values[facet].copy(), (codes == 0, codes > 0)
    for own, other in (sides, sides[::-1]):
        column[own] = values[facet][other].value_counts().index[0]
    return values.assign(**{facet: column})


@dataclass(frozen=True)
class Modelling:
    model: str = "logistic"
    features: Sequence[str] = ()  # none: every column that is not the outcome or excluded
    exclude: Sequence[str] = ()
    categorical: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Pipeline:
    model: str
    data: Audit  # of the outcomes, before any training
    study: Study
    flips: Flips
    proxies: Proxies
    notes: list[str]  # on how the table was read


def pipeline_methods(rebalance: str | None) -> list[str]:
    return [*filter(None, [rebalance]), "drop", "relabel", "cutoff", "group_cutoffs"]


def run_pipeline(
    request: AuditRequest,
    table: Table,
    modelling: Modelling,
    settings: Settings,
) -> Pipeline:
    check_choice(modelling.model, list(MODELS), request.option("model"))
    settings.check(request.option)
    library("xgboost" if modelling.model == "xgboost" else "sklearn")
    data = audit_outcomes(request, table)
    labelled, table = read_labelled(request, data), data.table
    settings = replace(settings, drop=named_columns(settings.drop, table, request.option("drop")))
    dataset, notes = _sample(labelled, table, modelling, settings)
    estimator = build_estimator(modelling.model, dataset.inputs)
    experiment = Experiment(
        dataset, Learner(estimator, labelled.favorable_label, settings.seed), settings
    )
    with quietly():
        study, flips, proxies = (
            run_study(experiment),
            flip(experiment),
            proxy_view(experiment, table),
        )
    notes = list(dict.fromkeys([*labelled.notes, *notes, *proxies.notes]))
    return Pipeline(modelling.model, data, study, flips, proxies, notes)


def _sample(
    labelled: Labelled, table: Table, modelling: Modelling, settings: Settings
) -> tuple[Dataset, list[str]]:
    option = labelled.request.option
    named = named_columns(modelling.features, table, option("feature"))
    barred = named_columns(modelling.exclude, table, option("exclude"))
    barred += named_columns(filter(None, [settings.person]), table, option("person"))
    others = [name for name in table.columns if name != labelled.request.outcome]
    columns = [name for name in named or others if name not in barred]
    check_features(labelled, columns, settings.drop)
    categorical = named_columns(modelling.categorical, table, option("categorical"))
    categorical += [own.column for own in labelled.plan.facets.values() if not own.bands]
    inputs, notes = infer_inputs(table, columns, categorical)
    values = inputs.read(table).iloc[labelled.positions].reset_index(drop=True)
    # An id would hide that two rows are copies. This looks at no outcome, and sets no model.
    alike = values.drop(columns=list(unusable(values)))
    splits, dealt = deal(labelled, alike if alike.shape[1] else values, table, settings)
    left_out = {
        name: why
        for name, why in unusable(values.iloc[splits.train]).items()
        if not (name in named and name in (inputs.numeric or ()))
    }
    if not (columns := [name for name in columns if name not in left_out]):
        raise InputError(
            f"No feature is left: {listed(left_out)} each look like an id, or have one value. "
            f"Name others with {option('feature')}."
        )
    notes |= {name: f"{name} is not a feature: {why}." for name, why in left_out.items()}
    numeric = [name for name in inputs.numeric or () if name in columns]
    kept = replace(inputs, columns=columns, numeric=numeric)
    return Dataset(labelled, kept, values[columns], splits), [*notes.values(), *dealt]


def proxy_view(experiment: Experiment, table: Table) -> Proxies:
    """Association is a fact about all the rows. Importance is measured on the test split."""
    dataset, settings = experiment.dataset, experiment.settings
    tested = dataset.labelled.positions[dataset.splits.test]

    def explain(hashes: NDArray[np.int64], _: Sequence[Groups]) -> Attributions:
        positions = row_positions(hashes)
        chosen = np.flatnonzero(np.isin(positions, tested))[:_MOST_EXPLAINED]
        rows = dataset.values.iloc[np.searchsorted(dataset.labelled.positions, positions[chosen])]
        background = experiment.unmitigated.training.values
        values = np.full((len(hashes), rows.shape[1]), np.nan)
        if len(chosen):
            score = experiment.base.model.score_inputs
            values[chosen] = shapley_values(score, rows, background, settings.seed)
        by_feature = dict(zip(dataset.inputs.columns, values.T, strict=True))
        return Attributions(by_feature, np.ones(len(hashes)))

    request = dataset.labelled.request
    return table_proxies(
        AuditRequest(request.facets, as_flags=request.as_flags),
        ProxyOptions(dataset.inputs.columns, person=settings.person, as_flags=request.as_flags),
        table,
        explain,
    )


def baseline_frame(study: Study, column: str, values: Sequence[object]) -> pd.DataFrame:
    """The test split's rows. Those that tuned the model would show less disparity than it has.

    `values` is what to write for a favorable decision, and for an unfavorable one.
    """
    dataset = study.experiment.dataset
    rows = dataset.labelled.written.iloc[dataset.splits.test].reset_index(drop=True)
    if (taken := find_column(column, rows.columns)) == dataset.labelled.plan.decision.column:
        rows = rows.drop(columns=taken)  # the model learned past decisions, and takes their place
    elif taken:
        raise InputError(
            f"The baseline's decision column would be {quoted(column)}, as a facet or the strata "
            "are. Rename one of the two."
        )
    rows.insert(0, column, np.where(study.trials["test"].decisions[study.chosen], *values))  # type: ignore[call-overload]
    return rows


def write_baseline(rows: pd.DataFrame, file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(map(_inert, rows.columns))
    writer.writerows(map(_inert, row) for row in rows.itertuples(index=False))


def _inert(value: object) -> str:
    """A space stops a spreadsheet from running a formula. A quote would rename the group."""
    text = "" if value is None or value != value else str(value)
    return f" {text}" if re.match(r"[=+@-]", text) and not re.fullmatch(r"-[\d.]+", text) else text
