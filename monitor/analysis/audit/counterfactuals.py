"""Asking a model what it would decide if only the protected attribute were different."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from monitor.core.arrays import Floats, Mask
from monitor.core.cube import State
from monitor.core.errors import InputError
from monitor.core.values import Range, find_column, fold
from monitor.core.wording import listed
from monitor.metrics.comparison import Comparison, Counterfactuals
from monitor.metrics.spec import Spec
from monitor.sources.files import frames
from monitor.sources.files.formats import ReadOptions, frame_table
from monitor.sources.meanings import group_reader, state_reader
from monitor.sources.plan import LOG, Field, Plan


@dataclass(eq=False)
class Predictor:
    frame: pd.DataFrame
    predict: Callable[[pd.DataFrame], Any]

    def amend(self, plan: Plan, comparison: Comparison) -> Comparison:
        """Each of the two groups is given the other's commonest value. Intersections are left."""
        if (facet := plan.spec.facets.get(comparison.facet)) is None:
            return comparison
        column = self._column(comparison.facet)
        read = group_reader(facet, plan.facets[comparison.facet].no_value)
        raw = _spelled(self.frame[column], list(facet.groups.values()))
        groups = np.array([read(value)[0] for value in raw], object)
        weights = self._weights(plan)
        sides = [
            (groups == g) & (weights > 0)
            for g in (comparison.group_name, comparison.reference_name)
        ]
        if not all(map(np.any, sides)):
            return comparison
        d, a = (
            self._flip(
                plan.spec,
                own,
                weights[own],
                column,
                self.frame[column][other].value_counts().index[0],
            )
            for own, other in (sides, sides[::-1])
        )
        return replace(comparison, counterfactuals=(d, a))

    def _flip(
        self, spec: Spec, chosen: Mask, weights: Floats, column: Any, value: Any
    ) -> Counterfactuals:
        rows = self.frame[chosen]
        flipped = rows.copy()
        flipped[column] = pd.Series(value, rows.index, rows[column].dtype)
        before, after = self._decide(spec, rows), self._decide(spec, flipped)
        valid = (before != State.INVALID) & (after != State.INVALID)
        changed = valid & (before != after)
        lost = changed & (before == State.FAVORABLE)
        return Counterfactuals(*(round(weights @ own) for own in (valid, lost, changed & ~lost)))

    def _weights(self, plan: Plan) -> Floats:
        """What each row counts for: its decisions, or its share of a person."""
        fields = [*plan.identifying, *plan.counting, *(own.field for own in plan.filters)]
        if not fields:
            return np.ones(len(self.frame))
        parts = []
        for chunk in frame_table(self.frame, ReadOptions()).chunks([f.column for f in fields]):
            wanted = frames.passes(chunk, plan.filters)
            n = wanted * (frames.counts(chunk, plan.count, wanted) if plan.count else 1)
            parts.append(
                pd.DataFrame({"n": n, "who": plan.person and frames.read(chunk, plan.person)})
            )
        rows = pd.concat(parts, ignore_index=True)
        theirs = rows.groupby("who")["n"].transform("sum").fillna(1).clip(lower=1)
        return (rows["n"] / theirs).to_numpy(float)

    def decisions(self, rows: pd.DataFrame) -> NDArray[Any]:
        returned = self.predict(rows.copy())
        if isinstance(returned, pd.Series | pd.DataFrame) and _reordered(
            returned.index, rows.index
        ):
            raise InputError(
                "predict returned the rows' index in another order, so it is unclear which "
                "decision is whose. Return an array, in the order of the rows."
            )
        decided = np.asarray(returned)
        if decided.shape not in ((len(rows),), (len(rows), 1)):
            raise InputError(
                f"predict returned the shape {decided.shape} for {len(rows):,} rows. Return one "
                "decision for each row, spelled as the decision column is."
            )
        return decided.ravel()

    def _decide(self, spec: Spec, rows: pd.DataFrame) -> NDArray[np.int64]:
        section = spec.decision
        raw = _spelled(pd.Series(self.decisions(rows)), [section.favorable, section.unfavorable])
        return np.array(list(map(state_reader(section, State.INVALID), raw)))

    def verify(self, spec: Spec) -> None:
        """Decisions spelled another way would all count as denials, and so never seem to flip."""
        logged = _spelled(self.frame[self._column(spec.decision.column)], [])
        known = {fold(value) for value in logged if value is not None}
        returned = _spelled(pd.Series(self.decisions(self.frame)), [])
        seen = sorted({fold(value) for value in returned if value is not None})
        if known.isdisjoint(seen) and State.FAVORABLE not in self._decide(spec, self.frame):
            raise InputError(
                f"predict returned {listed(seen, most=4)}, which {spec.decision.column} never "
                "holds. Return decisions spelled as that column's are."
            )

    def _column(self, name: str) -> Any:
        names = {str(column).strip(): column for column in self.frame.columns}
        if (found := find_column(name, names)) is None:
            raise InputError(f"predict needs {name} as a column of its own. Add it to the frame.")
        return names[found]


def _spelled(values: "pd.Series[Any]", selectors: list[Any]) -> list[str | None]:
    """Values as a source would report them."""
    bands = tuple(selector for selector in selectors if isinstance(selector, Range))
    field = Field("value", LOG, "value", "", "", bands)
    table = frame_table(values.to_frame("value"), ReadOptions())
    texts = [frames.read(chunk, field) for chunk in table.chunks(["value"])]
    return [value if isinstance(value, str) else None for text in texts for value in text]


def _reordered(returned: "pd.Index[Any]", given: "pd.Index[Any]") -> bool:
    same_rows = len(returned) == len(given) and bool(returned.isin(given).all())
    return same_rows and not returned.equals(given)
