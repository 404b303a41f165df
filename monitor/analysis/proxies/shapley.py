"""A model's SHAP values on a few rows of each group."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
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
_COALITIONS = 128  # beyond two for each feature; every one of them for up to seven features

_WALKS = 16
_CELLS_A_CALL = 2_000_000


@dataclass(frozen=True, eq=False)
class Explainer:
    inputs: pd.DataFrame
    score: Callable[[pd.DataFrame], Any]
    kernel: Any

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
        values[chosen] = self._explain(positions[chosen], positions[:_BACKGROUND_ROWS])
        names = [str(column).strip() for column in self.inputs.columns]
        return Attributions(dict(zip(names, values.T, strict=True)), 1 / chance)

    def _explain(self, rows: NDArray[np.int64], background: NDArray[np.int64]) -> Floats:
        """SHAP mixes row numbers in place of values, so every column keeps its type."""
        pool, width = self.inputs.iloc[np.concatenate([background, rows])], self.inputs.shape[1]

        def mixed(numbers: Floats) -> Floats:
            picks = zip(pool.columns, numbers.astype(np.intp).T, strict=True)
            return self._scores(
                pd.DataFrame({c: pool[c].take(own).reset_index(drop=True) for c, own in picks})
            )

        numbers = np.tile(np.arange(len(pool), dtype=float)[:, None], width)
        with _seeded():
            values = self.kernel(mixed, numbers[: len(background)]).shap_values(
                numbers[len(background) :],
                nsamples=2 * width + _COALITIONS,
                l1_reg=False,
                silent=True,
            )
        return np.asarray(values).reshape(len(rows), width)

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
    try:
        from shap import KernelExplainer
    except ImportError:
        raise InputError(
            'model needs the shap package. Run pip install ".[shap]" in a clone of biasmon, or '
            "pass attributions."
        ) from None
    return Explainer(frame[[columns[n] for n in fitted if n in columns]], score, KernelExplainer)


@contextmanager
def _seeded() -> Iterator[None]:
    """SHAP draws on numpy's global generator, which is the caller's."""
    state = np.random.get_state()
    np.random.seed(0)
    try:
        yield
    finally:
        np.random.set_state(state)


def shapley_values(
    score: Callable[[pd.DataFrame], Floats], rows: pd.DataFrame, background: pd.DataFrame, seed: int
) -> Floats:
    """A walk turns a background row into the explained one, a feature at a time, in random order.

    Each feature is credited with what its step did to the score (Strumbelj and Kononenko).
    """
    random, (size, width) = np.random.default_rng(seed), rows.shape
    pool = pd.concat([rows, background], ignore_index=True)
    totals = np.zeros((size, width))
    walks = np.arange(size).repeat(_WALKS)
    for own in np.array_split(walks, len(walks) * width**2 // _CELLS_A_CALL + 1):
        start = size + random.integers(len(background), size=len(own))
        turn = random.random((len(own), width)).argsort(axis=1)
        changed = turn[:, None, :] < np.arange(width + 1)[:, None]
        picks = np.where(changed, own[:, None, None], start[:, None, None]).reshape(-1, width)
        columns = zip(pool.columns, picks.T, strict=True)
        mixed = pd.DataFrame({c: pool[c].take(at).reset_index(drop=True) for c, at in columns})
        steps = np.diff(score(mixed).reshape(len(own), width + 1), axis=1)
        np.add.at(totals, own, np.take_along_axis(steps, turn, axis=1))
    return totals / _WALKS
