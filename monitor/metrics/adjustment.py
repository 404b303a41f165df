"""Each group's regression on one window's rows, reduced to sums that add across windows."""

from collections.abc import Iterator, Mapping
from math import exp, log

from monitor.core.arrays import Floats, Indexes, Mask, np
from monitor.core.cube import Counts, Cube, Sums, fit_name
from monitor.core.results import Unfit
from monitor.core.sample import Cases, Control
from monitor.metrics.comparison import FitSums
from monitor.metrics.references import reference_of
from monitor.metrics.regression import Design, UnfitError, least_squares, logit
from monitor.metrics.spec import Spec
from monitor.metrics.statistics import SEED, delong

MOST_CATEGORIES = 100
_ROWS_FOR_AUC, _BANDS = 20_000, 20  # the rows are of each group
_EXPECTED_FOR_A_ROW = 3  # so that alerts, which need 30 rows, need 10 of the rarer decision


def adjust(spec: Spec, cases: Cases, references: Mapping[str, str]) -> Cube:
    """Nothing in it is a row's own value: only counts, and estimates times their weights."""
    sums: Sums = {}
    missing = {name: np.isnan(own.values) for name, own in cases.controls.items()}
    incomplete = np.any(list(missing.values()), axis=0)
    for facet, parts in spec.all_facets.items():
        members, reference = cases.members(parts), reference_of(parts, references) or ""
        for term, response in cases.responses.items():
            usable = {}
            for group, rows in members.items():
                rows = rows[~np.isnan(response[rows])]
                usable[group] = rows[~incomplete[rows]]
                found = cases.size(rows), _size(cases, rows, incomplete), int(cases.share < 1)
                sums[facet, group, fit_name(term, "rows")] = found
                for name, lacks in missing.items():
                    if lost := _size(cases, rows, lacks):
                        sums[facet, group, fit_name(term, "missing", name)] = (lost,)
            others = usable.pop(reference, np.zeros(0, np.intp))
            binary = not term and spec.decision.type == "binary"
            for group, rows in usable.items():
                for key, own in _fitted(cases, response, rows, others, binary=binary):
                    sums[facet, group, fit_name(term, *key)] = own
    return Cube(sums=sums)


def _size(cases: Cases, rows: Indexes, among: Mask) -> int:
    return cases.size(rows[among[rows]])


def design_of(cases: Cases, group: Indexes, reference: Indexes) -> Design:
    if not (len(group) and len(reference)):
        empty = [name for name, own in cases.controls.items() if np.isnan(own.values).all()]
        raise UnfitError(Unfit.EMPTY, empty[0]) if empty else UnfitError(Unfit.FEW_PEOPLE)
    for name, own in cases.controls.items():
        if own.levels and len(own.levels) > MOST_CATEGORIES:
            raise UnfitError(Unfit.MANY_CATEGORIES, name)
    return Design(cases, group, reference)


def _fitted(
    cases: Cases, response: Floats, group: Indexes, reference: Indexes, *, binary: bool
) -> Iterator[tuple[tuple[str, ...], Counts]]:
    try:
        design = design_of(cases, group, reference)
        values = response[design.rows]
        fit = (logit if binary else least_squares)(design, values)
    except UnfitError as unfit:
        yield ("unfit", unfit.why.name, unfit.control), (1,)
        return
    (n_d, n_a), sign = design.sizes, 1 if binary else -1  # DPPL's, as the event is a denial
    # By size alone. Weighing windows by their precision would favor those with a small estimate.
    w = n_d * n_a / design.n / cases.share
    scarce = min(design.people(slice(design.split)), design.people(slice(design.split, None)))
    rate = raw_log_odds = 0.0
    shares = [1.0, 1.0]
    if binary:
        rate = design.mean(values)
        d, a = rate + fit.raw * n_a / design.n, rate - fit.raw * n_d / design.n
        raw_log_odds = log(d / (1 - d) * (1 - a) / a)
        # Alerts skip a thin window. Each of these rates is uncorrelated with its metric, so the
        # windows that are left don't lean one way.
        middle = 1 / (1 + (1 - a) / a * exp(-raw_log_odds * n_d / design.n))
        shares = [min(_EXPECTED_FOR_A_ROW * min(own, 1 - own), 1) for own in (middle, rate)]
    found = FitSums(
        windows=1,
        rows=round(n_d),
        reference_rows=round(n_a),
        scarce=scarce * shares[0],
        log_scarce=scarce * shares[1],
        weight=w,
        raw=w * sign * fit.raw,
        gap=w * sign * fit.gap.value,
        variance=w**2 * fit.gap.variance,
        skew=w**3 * sign * fit.gap.skew,
        raw_log_odds=w * raw_log_odds,
        log_odds=w * fit.log_odds.value,
        log_variance=w**2 * fit.log_odds.variance,
        log_skew=w**3 * fit.log_odds.skew,
        log_bias=w * fit.bias,
        rate=w * rate,
        partial_f=w * fit.partial_f,
    )
    yield ("fit",), _rounded(*found)
    random = np.random.default_rng(SEED)
    sides = [_drawn(cases, rows, random) for rows in (group, reference)]
    for name, part in fit.explained.items():
        auc, variance = _tells_apart(cases.controls[name], *sides)
        yield ("control", name), _rounded(w * sign * part, w * auc, w**2 * variance)


def _rounded(*values: float) -> Counts:
    """So that the last digits of a matrix product can't make a revision."""
    return tuple(own if isinstance(own, int) else float(f"{own:.10g}") for own in values)


def _drawn(cases: Cases, rows: Indexes, random: "np.random.Generator") -> Indexes:
    """In random order. A row with a count may come that many times, and a person comes once."""
    if cases.people is not None:
        keys = cases.people[rows]
        rows = np.union1d(rows[keys < 0], rows[np.unique(keys, return_index=True)[1]])
    elif cases.counts is not None:
        ends = cases.counts[rows].cumsum()
        chosen = random.choice(int(ends[-1]), min(int(ends[-1]), _ROWS_FOR_AUC), replace=False)
        return rows[ends.searchsorted(chosen, side="right")]
    return random.choice(rows, min(len(rows), _ROWS_FOR_AUC), replace=False)


def _tells_apart(control: Control, group: Indexes, reference: Indexes) -> tuple[float, float]:
    """How well it predicts the group, as an AUC: each half is ranked by the other half's shares."""
    codes = control.values[np.concatenate([group, reference])]
    if control.levels is None:
        edges = np.sort(codes)[np.arange(1, _BANDS) * len(codes) // _BANDS]
        codes = edges.searchsorted(codes, side="left") + edges.searchsorted(codes, side="right")
    sides = np.split(codes.astype(np.intp), [len(group)])
    halves = [
        np.array(
            [np.bincount(own[half::2], minlength=int(codes.max()) + 1) for own in sides], float
        )
        for half in (0, 1)
    ]
    if not np.sum(halves, axis=2).all():
        return 0.5, 0
    folds = []
    for (d, a), held in zip(halves, halves[::-1], strict=True):
        order = np.argsort((d + d.sum() / (d + a).sum()) / (d + a + 1), kind="stable")
        folds.append((held[0, order], held[1, order]))
    return delong(folds)
