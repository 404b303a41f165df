"""Files to review: denied members beside approved members of the reference who look no better."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from monitor.analysis.audit.request import AuditRequest
from monitor.analysis.audit.run import Audit
from monitor.core.arrays import Floats, Indexes
from monitor.core.errors import InputError
from monitor.core.results import Record
from monitor.core.sample import Cases, combine_codes
from monitor.core.values import words_of
from monitor.core.wording import count, counted, quoted, series
from monitor.metrics.adjustment import design_of
from monitor.metrics.references import reference_of
from monitor.metrics.regression import Design, UnfitError, logit_coefficients
from monitor.sources.cases import table_cases
from monitor.sources.files.formats import Table

MOST_PAIRS = 500  # for each group
_MOST_TRIED, _CANDIDATES = 5_000, 20_000


@dataclass(frozen=True)
class FilePairs:
    fields: list[str]
    records: list[Record] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # one for each group


def file_pairs(audit: Audit, request: AuditRequest) -> FilePairs:
    spec, table, option = audit.spec, audit.table, request.option
    if not (spec.controls and spec.decision.type == "binary" and audit.has_decisions):
        raise InputError(
            f"{option('pairs')} compares binary decisions on legitimate factors. Name them with "
            f"{option('decision')} and {option('control')}."
        )
    key = request.id or _likely_id(table) or spec.person
    shown = ({"id": key} if key else {}) | {_heading(name): name for name in spec.controls}
    sides = [f"{side}{name}" for name in ("row", *shown) for side in ("", "reference_")]
    found = FilePairs(["facet", "group", "reference", *sides, "distance"])
    cases = table_cases(audit.plan, table)
    for facet in spec.all_facets:
        if facet in spec.estimators:
            found.notes.append(f"{facet} is inferred, so nobody is known to be in a group of it.")
        else:
            _add_facet(found, audit, cases, facet)
    rows = sorted({own[name] for own in found.records for name in ("row", "reference_row")})
    cells = dict(_cells(table, list(shown.values()), np.array(rows, np.intp)))
    for record in found.records:
        for side in ("", "reference_"):
            own = zip(shown, cells[record[f"{side}row"]], strict=True)
            record |= {f"{side}{name}": text for name, text in own}
    return found


def _heading(control: str) -> str:
    taken = control in ("facet", "group", "reference", "row", "id", "distance")
    return f"control:{control}" if taken or control.startswith("reference_") else control


def _likely_id(table: Table) -> str | None:
    """The first column that is named like an id, and whose values don't repeat."""
    for name in table.columns:
        if words_of(name).split()[-1:] in (["id"], ["uli"]):
            first = next(table.chunks([name])).text(name)
            if first.notna().all() and first.is_unique:
                return name
    return None


def _add_facet(found: FilePairs, audit: Audit, cases: Cases, facet: str) -> None:
    assert cases.positions is not None
    parts, denied = audit.spec.all_facets[facet], cases.responses[""]
    complete = ~np.any([np.isnan(own.values) for own in cases.controls.values()], axis=0)
    complete &= ~np.isnan(denied)
    members = {group: rows[complete[rows]] for group, rows in cases.members(parts).items()}
    reference = reference_of(parts, audit.references) or ""
    others = members.pop(reference, np.zeros(0, np.intp))
    for group, rows in members.items():
        try:
            design = design_of(cases, rows, others)
        except UnfitError as unfit:
            why = unfit.why.value.format(quoted(unfit.control))
            found.notes.append(f"{facet}: {group} has no pairs: {why}.")
            continue
        effects = _effects(design, denied[design.rows])
        pairs = list(_matches(design, effects, denied[design.rows] == 1))
        for own, partner, distance in pairs:
            numbers = (cases.positions[design.rows[[own, partner]]] + 1).tolist()
            found.records.append(
                {"facet": facet, "group": group, "reference": reference}
                | {"row": numbers[0], "reference_row": numbers[1], "distance": round(distance, 4)}
            )
        named = zip(design.owners[2:], effects[2 : 2 + len(design.numbers)], strict=False)
        worse = [f"{'higher' if e > 0 else 'lower'} {name}" for name, e in named if e]
        found.notes.append(
            f"{facet}: {group} has {counted(len(pairs), 'pair')}"
            f"{', which is the most that is listed,' * (len(pairs) == MOST_PAIRS)} for "
            f"{count(denied[rows].sum())} denied rows."
            + f" Taken as worse: {series(worse, 40)}."
            * bool(worse)
        )


def _effects(design: Design, denied: Floats) -> Floats:
    """ADJ_OR's coefficients. Where it has none, least squares still say which way is worse."""
    with suppress(UnfitError):
        return logit_coefficients(design, denied)[0]
    return np.asarray(np.linalg.lstsq(design.gram(), design.sums(denied))[0].round(12), float)


def _matches(
    design: Design, effects: Floats, denied: np.ndarray
) -> Iterator[tuple[int, int, float]]:
    """The best-qualified first, each with the nearest free partner who is no better in any way."""
    numbers = design.numbers
    risks, signs = effects[2 : 2 + len(numbers)] @ numbers, np.sign(effects[2 : 2 + len(numbers)])
    kinds = combine_codes(
        [np.zeros(len(denied), np.intp), *(c for c, _ in design.categories.values())]
    )
    members = np.flatnonzero(denied[: design.split])
    members = members[design.times(effects)[members].argsort(kind="stable")][:_MOST_TRIED]
    free = design.split + np.flatnonzero(~denied[design.split :])
    free = free[np.lexsort([risks[free], kinds[free]])]
    edges = kinds[free].searchsorted(np.arange(kinds.max() + 2))
    ordered, taken, made = risks[free], np.zeros(len(denied), bool), 0
    for own in members.tolist():
        start, end = edges[kinds[own]], edges[kinds[own] + 1]
        start += ordered[start:end].searchsorted(risks[own] - 1e-9)  # no safer one can be worse
        for at in range(start, end, _CANDIDATES):
            near = free[at : min(at + _CANDIDATES, end)]
            near = near[~taken[near]]
            for column, sign in zip(numbers, signs, strict=True):
                near = near[sign * (column[near] - column[own]) >= 0]
            if len(near):
                apart = np.sqrt(((numbers[:, near].T - numbers[:, own]) ** 2).sum(axis=1))
                taken[partner := int(near[apart.argmin()])], made = True, made + 1
                yield own, partner, float(apart.min())
                break
        if made == MOST_PAIRS:
            return


def _cells(
    table: Table, columns: Sequence[str], rows: Indexes
) -> Iterator[tuple[int, Sequence[str | None]]]:
    """These rows' cells, as the table has them. Rows count from 1."""
    done = 0
    for chunk in table.chunks(columns):
        own = rows[(rows > done) & (rows <= done + len(chunk))]
        texts = [chunk.cells(name).take(own - done - 1).to_pylist() for name in columns]
        yield from zip(own.tolist(), zip(*texts, strict=True), strict=True)
        done += len(chunk)
