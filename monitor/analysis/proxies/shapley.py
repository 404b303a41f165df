"""A model's Shapley values, which are its SHAP attributions, on a few rows of each group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from monitor.analysis.proxies.findings import LEAST_ROWS, Groups
from monitor.analysis.proxies.importance import Attributions
from monitor.core.arrays import Floats
from monitor.core.errors import InputError
from monitor.core.values import find_column
from monitor.core.wording import listed
from monitor.sources.files.frames import row_positions

_BACKGROUND_ROWS = 50
_ROWS_A_GROUP, _ROWS_IN_ALL = 200, 2_000

_WALKS = 16
_CELLS_A_CALL = 2_000_000


@dataclass(frozen=True, eq=False)
class Explainer:
    inputs: pd.DataFrame
    score: Callable[[pd.DataFrame], Any]

    def __call__(self, hashes: NDArray[np.int64], facets: Sequence[Groups]) -> Attributions:
        """Small groups are oversampled, and weighted back, so that each has a mean to speak of."""
        size = len(hashes)
        groups = [rows for f in facets for rows in f.members.values() if len(rows) >= LEAST_ROWS]
        quota = max(LEAST_ROWS, min(_ROWS_A_GROUP, _ROWS_IN_ALL // max(1, len(groups))))
        chance = np.full(size, min(1.0, _ROWS_A_GROUP / size))
        for rows in groups:
            chance[rows] = np.maximum(chance[rows], min(1.0, quota / len(rows)))
        # Rows come in order of hash, so a row's place in that order is its lottery ticket.
        chosen = np.flatnonzero(np.arange(size) / size < chance)
        positions = row_positions(hashes)
        values = np.full((size, self.inputs.shape[1]), np.nan)
        explained, background = (
            self.inputs.iloc[own] for own in (positions[chosen], positions[:_BACKGROUND_ROWS])
        )
        values[chosen] = shapley_values(self._scores, explained, background, seed=0, whole=True)
        names = [str(column).strip() for column in self.inputs.columns]
        return Attributions(dict(zip(names, values.T, strict=True)), 1 / chance)

    def _scores(self, rows: pd.DataFrame) -> Floats:
        scores = np.asarray(self.score(rows))
        if scores.shape in ((len(rows), 1), (len(rows), 2)):
            scores = scores[:, -1]
        numeric = scores.dtype.kind in "biuf"
        if scores.shape != (len(rows),) or not (numeric and np.isfinite(scores).all()):
            raise InputError(
                f"model returned {scores.dtype} values in the shape {scores.shape} for "
                f"{len(rows):,} rows. Pass a function that returns one finite number for each "
                "row, such as the probability of one class."
            )
        return scores.astype(float)


def explainer(frame: pd.DataFrame, features: Sequence[str], model: Any) -> Explainer:
    methods = (getattr(model, n, None) for n in ("predict_proba", "decision_function", "predict"))
    if (score := next(filter(callable, (*methods, model)), None)) is None:
        raise InputError("model is neither an estimator nor a function. Pass one of those.")
    columns = {str(column).strip(): column for column in frame.columns}
    # A name that isn't found is reported when the frame is read.
    named = list(dict.fromkeys(filter(None, (find_column(name, columns) for name in features))))
    fitted = [str(name).strip() for name in getattr(model, "feature_names_in_", named)]
    if len(named) == len(features) and set(fitted) != set(named):
        raise InputError(
            f"model was fitted on {listed(fitted)}, but features is {listed(named)}. Make them "
            "the same, or pass a function from rows of the features to scores."
        )
    return Explainer(frame[[columns[n] for n in fitted if n in columns]], score)


def shapley_values(
    score: Callable[[pd.DataFrame], Floats],
    rows: pd.DataFrame,
    background: pd.DataFrame,
    seed: int,
    *,
    whole: bool = False,
) -> Floats:
    """A walk turns a background row into the explained one, a feature at a time, in random order.

    Each feature is credited with what its step did to the score (Strumbelj and Kononenko). Walks
    start from a sample of the background. With `whole`, they take an order and its reverse from
    each of its rows, which is exact unless three or more features interact.
    """
    random, (size, width) = np.random.default_rng(seed), rows.shape
    pool = pd.concat([rows, background], ignore_index=True)
    walks = 2 * len(background) if whole else _WALKS
    totals = np.zeros((size, width))
    every = np.arange(size * walks)
    parts = len(every) * width**2 // _CELLS_A_CALL + 1
    for part in np.array_split(every.reshape(-1, 2) if whole else every, parts):
        own, walk = np.divmod(part.ravel(), walks)
        start = size + (walk // 2 if whole else random.integers(len(background), size=len(own)))
        turn = random.random((len(own), width)).argsort(axis=1)
        if whole:
            turn[1::2] = width - 1 - turn[::2]
        # Row numbers are mixed in place of values, so every column keeps its type.
        changed = turn[:, None, :] < np.arange(width + 1)[:, None]
        picks = np.where(changed, own[:, None, None], start[:, None, None]).reshape(-1, width)
        columns = zip(pool.columns, picks.T, strict=True)
        mixed = pd.DataFrame({c: pool[c].take(at).reset_index(drop=True) for c, at in columns})
        steps = np.diff(score(mixed).reshape(len(own), width + 1), axis=1)
        np.add.at(totals, own, np.take_along_axis(steps, turn, axis=1))
    return totals / walks
