"""monitor.mitigate, with estimators of several kinds."""

import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import demographic_parity_difference, equalized_odds_difference
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from statsmodels.stats.proportion import proportion_confint

import monitor
from tests.analysis.mitigation.lending import loans

pytestmark = pytest.mark.filterwarnings("ignore:The test split")

FEATURES = ["woman", "income", "debt"]
FRAME = loans()


def mitigate(estimator=None, frame=FRAME, **options):
    usual = {"outcome": "repaid", "favorable": 1, "facets": {"sex": "male"}, "features": FEATURES}
    estimator = LogisticRegression() if estimator is None else estimator
    return monitor.mitigate(estimator, frame, **(usual | options))


def by_name():
    encode = make_column_transformer(
        (OneHotEncoder(), ["sex", "shop"]), (StandardScaler(), ["income", "debt"])
    )
    return make_pipeline(encode, LogisticRegression())


NAMED = {"features": ["sex", "shop", "income", "debt"], "drop": "shop"}


@pytest.fixture(scope="module")
def result():
    return mitigate(by_name(), **NAMED)


def test_every_figure_is_what_sklearn_and_fairlearn_find_on_the_test_rows(result):
    test = FRAME[result.split == "test"]
    assert set(result.summary["split"]) == set(result.metrics["split"]) == {"test"}
    assert len(result.summary) == 7
    metrics = result.metrics.set_index(["method", "metric"])["value"]
    for row in result.summary.itertuples():
        model = result.models[row.method]
        pair, by = (test["repaid"], model.predict(test) * 1), {"sensitive_features": test["sex"]}
        assert row.accuracy == pytest.approx(accuracy_score(*pair))
        assert (row.accuracy_low, row.accuracy_high) == pytest.approx(
            proportion_confint(accuracy_score(*pair, normalize=False), len(test), method="wilson")
        )
        assert row.auc == pytest.approx(roc_auc_score(test["repaid"], model.scores(test)))
        assert row.disparity == pytest.approx(demographic_parity_difference(*pair, **by))
        assert metrics[row.method, "EO"] == pytest.approx(equalized_odds_difference(*pair, **by))


def test_the_methods_that_can_close_the_gap_do_so_on_new_rows(result):
    new = loans(20_000, seed=1)
    gaps = {
        method: demographic_parity_difference(
            new["repaid"], model.predict(new), sensitive_features=new["sex"]
        )
        for method, model in result.models.items()
    }
    assert gaps["unmitigated"] > 0.2
    assert max(gaps[m] for m in ("reweight", "smote", "relabel", "group_cutoffs")) < 0.1
    assert gaps["drop"] > 0.15  # income still stands in for sex


def test_cutoffs_by_group_carry_the_legal_note_and_are_never_chosen():
    found = mitigate(methods="group_cutoffs")
    assert "unlawful in lending and hiring" in found.summary["note"].iloc[-1]
    assert any("unlawful" in note for note in found.notes)
    assert found.chosen == "unmitigated"


def test_a_dropped_model_is_one_fitted_without_the_columns_and_never_asks_for_them(result):
    train, kept = FRAME[result.split == "train"], ["income", "debt"]
    plain = make_pipeline(StandardScaler(), LogisticRegression()).fit(train[kept], train["repaid"])
    model = pickle.loads(pickle.dumps(result.models["drop"]))
    assert model.scores(FRAME[kept]) == pytest.approx(
        plain.predict_proba(FRAME[kept])[:, 1], abs=0.005
    )


def test_the_test_rows_reach_no_model_and_no_choice(result):
    changed, test = FRAME.copy(), result.split == "test"
    changed.loc[test, ["income", "debt"]] *= -3
    other = mitigate(by_name(), changed, **NAMED)
    assert other.chosen == result.chosen
    assert other.summary["accuracy"].max() < 0.5
    for method, model in result.models.items():
        assert np.array_equal(other.models[method].scores(FRAME), model.scores(FRAME))
        assert np.array_equal(other.models[method].predict(FRAME), model.predict(FRAME))


def test_it_repeats_and_leaves_the_estimator_and_the_frame_alone():
    estimator, frame = SGDClassifier(), FRAME.copy()  # random, and with margins for scores
    first, second = (mitigate(estimator, frame, methods=["smote", "cutoff"]) for _ in range(2))
    pd.testing.assert_frame_equal(first.summary, second.summary)
    pd.testing.assert_frame_equal(frame, FRAME)
    assert vars(estimator) == vars(SGDClassifier())


def test_a_pipeline_that_takes_no_weights_is_resampled():
    neighbours = make_pipeline(StandardScaler(), KNeighborsClassifier(25))
    summary = mitigate(neighbours, methods="reweight", training_figures=True).summary
    assert summary["split"].tolist() == ["test", "test", "train", "train"]
    assert "by resampling" in summary["setting"][1]
    assert summary["disparity_change_high"][1] < 0


def test_zero_as_the_favorable_label_keeps_its_meaning_for_class_weights():
    frame = FRAME.assign(default=1 - FRAME["repaid"]).set_axis([7] * len(FRAME))
    frame.iloc[:10, -1] = np.nan
    estimator = LogisticRegression(class_weight={1: 3})
    found = mitigate(estimator, frame, outcome="default", favorable=0, methods="cutoff")
    train = frame[(found.split == "train").to_numpy()]
    expected = estimator.fit(train[FEATURES], train["default"]).predict(frame[FEATURES]) == 0
    assert np.array_equal(found.models["unmitigated"].predict(frame), expected)
    assert found.split.isna().sum() == 10


def test_a_model_with_no_scores_skips_the_methods_that_need_them():
    class Rule:
        def fit(self, rows, labels):
            return self

        def predict(self, rows):
            return rows["income"] > rows["debt"]

    found = mitigate(Rule(), methods=["reweight", "relabel", "cutoff"])
    assert list(found.models) == ["unmitigated", "reweight"]
    assert "relabel wasn't tried: the estimator has neither" in " ".join(found.notes)


def test_several_facets_a_rule_and_a_min_max_objective():
    frame = FRAME.assign(age=20 + np.arange(len(FRAME)) % 60)
    frame.loc[:20, "sex"] = None
    with pytest.warns(UserWarning, match="sex is unknown in 21 rows"):
        found = mitigate(
            frame=frame,
            facets={"sex": "male", "age": "< 62"},
            minimize={"DPPL": 2, "EO": 1},
            combine="max",
            methods="group_cutoffs",
        )
    own = found.metrics[found.metrics["metric"].isin(["DPPL", "EO"])]
    worst = (own["value"].abs() * own["metric"].map({"DPPL": 2, "EO": 1})).groupby(own["method"])
    assert found.summary.set_index("method")["disparity"].to_dict() == pytest.approx(
        worst.max().to_dict()
    )


def test_it_says_when_the_test_split_is_too_small_or_the_floor_out_of_reach():
    with pytest.warns(UserWarning, match="too small|floor|leaves out"):
        notes = " ".join(mitigate(frame=FRAME[:150], min_accuracy=0.99).notes)
    assert "too small to tell" in notes
    assert "under the accuracy floor of 0.99" in notes


def test_copies_of_a_row_stay_in_one_split():
    found = mitigate(frame=pd.concat([FRAME[:500]] * 2), methods="reweight")
    assert found.split[:500].tolist() == found.split[500:].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["rewieght"]}, 'Did you mean "reweight"'),
        ({"features": ["income", "repaid"]}, "which is the outcome"),
        ({"features": ["incme"]}, 'Did you mean "income"'),
        ({"features": ["shop"]}, "Pipeline that encodes"),
        ({"drop": "shop"}, "which the model doesn't read"),
        ({"favorable": None}, "Say which is good"),
        ({"favorable": [0, 1]}, "at least 5 of each kind"),
        ({"minimize": "KL"}, "not a function of two confusion"),
        ({"test_size": 20}, "between 0 and 0.45"),
        ({"frame": FRAME[:30]}, "too few to fit"),
        ({"estimator": LogisticRegression}, "Pass a classifier"),
        ({"estimator": LinearRegression()}, "not a regressor"),
    ],
)
def test_bad_arguments_name_their_fix(options, message):
    with pytest.raises(monitor.InputError, match=message):
        mitigate(**options)


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "imblearn", None)
    with pytest.raises(monitor.InputError, match=r'imbalanced-learn.*install ".\[mitigation\]"'):
        mitigate()
