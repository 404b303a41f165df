"""Where a result's rows went: read, left out and why, and analysed."""

from collections.abc import Mapping
from math import inf

from monitor.core.cube import NO_ROWS, SCORE, Cube, State, fit_name, slot, term_dimension
from monitor.core.results import Record
from monitor.core.wording import quoted, series
from monitor.metrics.catalogue import split_code
from monitor.metrics.rows import DUPLICATES
from monitor.metrics.spec import Spec

# In the order in which they apply, as a row may have several faults.
WHY_LEFT_OUT = {
    "where": "outside the population",
    "duplicates": "that repeat an id",
    "unknown_group": "with an unknown group",
    "repeats": "that repeat a person",
    "invalid_decision": "with an invalid decision",
    "no_outcome": "with no valid outcome",
    "no_value": "with no value to compare",
    "no_control": "with a missing control",
}


def accounts(spec: Spec, cube: Cube, facet: str, code: str, *, mature: bool) -> Record:
    """For all the groups of a facet, under one metric. What is read is the sum of the rest."""
    metric, term = split_code(code)
    groups = cube.groups(facet)
    counts = [sum(own) for own in zip(NO_ROWS, *groups.values(), strict=True)]
    decisions, outcomes = [State.FAVORABLE, State.UNFAVORABLE], list(State)
    decisions += [State.INVALID] * bool(term or "decision" not in metric.inputs)
    left: list[float] = [cube.rows_read, cube.rows + cube.left_out.get(DUPLICATES, 0), cube.rows]
    left += [cube.rows - cube.unknown_rows(facet), sum(counts)]
    left.append(sum(counts[slot(d, o)] for d in decisions for o in outcomes))
    if "outcome" in metric.inputs and spec.outcome and not term:
        assumed = mature and spec.outcome.missing != "unknown"
        outcomes = [State.FAVORABLE, State.UNFAVORABLE, *[State.MISSING] * assumed]
    left.append(sum(counts[slot(d, o)] for d in decisions for o in outcomes))
    left.append(min(left[-1], _with_values(spec, cube, facet, code)))
    left.append(left[-1] * (_complete(cube, facet, term) if "controls" in metric.inputs else 1))
    left = [round(n) for n in left]
    lost = zip(WHY_LEFT_OUT, left, left[1:], strict=False)
    return {
        "read": left[0],
        "left_out": {why: before - after for why, before, after in lost if before > after},
        "analysed": left[-1],
    }


def _with_values(spec: Spec, cube: Cube, facet: str, code: str) -> float:
    """The people who have the score or the term that a metric compares, if it compares one."""
    metric, term = split_code(code)
    scored = {"score", "number"} & set(metric.inputs) and spec.decision.type != "number"
    margin = cube.margins.get((facet, term_dimension(term) if term else SCORE))
    if margin is None or not (term or scored):
        return inf
    return sum(
        sum(counts)
        for (group, value), counts in margin.items()
        if group is not None and value is not None and not value.startswith("[null")
    )


def _complete(cube: Cube, facet: str, term: str) -> float:
    """The share of the rows that a regression was offered which have every control."""
    found = [cube.sums.get((facet, g, fit_name(term, "rows")), (0, 0)) for g in cube.groups(facet)]
    return 1 - sum(own[1] for own in found) / max(sum(own[0] for own in found), 1)


def in_words(own: Record) -> str:
    lost = [f"{n:,} {WHY_LEFT_OUT[why]}" for why, n in own["left_out"].items()]
    return f"{own['read']:,} read, less {series(lost)}, leaves {own['analysed']:,} analysed"


def by_condition(left_out: Mapping[str, int]) -> str:
    """Rows outside the population, each under the first of its columns to leave it out."""
    return ", ".join(
        f"{n:,} {WHY_LEFT_OUT['duplicates'] if column == DUPLICATES else 'by ' + quoted(column)}"
        for column, n in left_out.items()
    )
