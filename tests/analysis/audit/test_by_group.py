"""Each group's own figures, and an inferred facet's two estimates. The data is synthetic."""

import json

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fair
from sklearn.metrics import accuracy_score, precision_score

import monitor
from tests.project import Project

FLAGS = (
    "audit",
    "loans.csv",
    "--decision",
    "decision",
    "--favorable",
    "approved",
    "--facet",
    "sex",
)


def test_it_agrees_with_fairlearns_metric_frame():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {"race": random.choice(list("abc"), 900), "sex": random.choice(list("fm"), 900)}
    ).assign(y=random.integers(0, 2, 900), said=random.integers(0, 2, 900))
    names = ["count", "selection_rate", "true_positive_rate", "false_positive_rate"]
    names += ["false_negative_rate", "true_negative_rate"]
    wanted = {name: getattr(fair, name) for name in names}
    wanted |= {"accuracy": accuracy_score, "precision": precision_score}
    found = monitor.audit(
        frame,
        facets=["race", "sex"],
        intersections=[["race", "sex"]],
        decision="said",
        outcome="y",
        favorable=1,
        metrics=["DI"],
    ).by_group.set_index(["facet", "group"])
    for facet, groups in (("race", frame["race"]), ("race & sex", frame.race + " & " + frame.sex)):
        theirs = fair.MetricFrame(
            metrics=wanted, y_true=frame["y"], y_pred=frame["said"], sensitive_features=groups
        ).by_group
        assert found.loc[facet].loc[theirs.index, list(wanted)].to_numpy() == pytest.approx(
            theirs.to_numpy()
        )


def test_the_command_prints_it_beside_the_metrics_or_as_data(folder):
    project, outcomes = Project(folder), ("--outcome", "repaid", "--outcome-favorable", "1")
    said = " ".join(project.ok(*FLAGS, *outcomes, "--by-group").split())
    assert "sex: male 20 15 0.750" in said
    assert "DPPL" in said
    women, men = project.json(*FLAGS, *outcomes, "--price", "rate", "--by-group")
    assert [men[name] for name in ("tp", "fp", "fn", "tn", "mean:rate")] == [10, 5, 0, 5, 5.5]
    assert women["false_positive_rate"] == 7 / 15


def test_outcomes_of_the_approved_alone_give_precision_and_no_error_rates(loans):
    loans["repaid"] = loans["repaid"].where(loans["decision"] == "approved")
    found = monitor.audit(
        loans,
        facets="sex",
        decision="decision",
        favorable="approved",
        outcome="repaid",
        outcome_favorable=1,
    ).by_group.set_index("group")
    assert found.loc["male", "precision"] == 10 / 15
    assert found["true_positive_rate"].isna().all()
    assert found.loc["male", "reason"].startswith("not identifiable")


def test_numbers_have_means_and_categories_have_rates(loans):
    number = monitor.audit(loans, facets="sex", decision="rate", type="number").by_group
    labels = monitor.audit(loans, facets="sex", decision="decision", type="categories").by_group
    assert list(number["mean_prediction"]) == [7, 5.5]
    assert list(labels["rate:denied"]) == [0.4, 0.25]


def mixed_places():
    """Places that are 25% and 75% black. White people's rate is 0.8, and black people's 0.5."""
    approved = [1] * 725 + [0] * 275 + [1] * 575 + [0] * 425
    return pd.DataFrame({"p_black": [0.25] * 1000 + [0.75] * 1000, "decision": approved})


def test_an_inferred_facet_has_both_estimates_and_says_when_they_disagree(tmp_path):
    mixed_places().to_csv(path := tmp_path / "people.csv", index=False)
    flags = ["audit", path, "--decision", "decision", "--favorable", "1", "--facet", "race=white"]
    flags += ["--probability", "black=p_black", "--probability", "white=others", "--metric", "DI"]
    ran = Project(tmp_path).run(*flags, "-f", "json")
    both = json.loads(ran.out)[0]["detail"]["estimates"]
    assert both["weighted"]["value"] == pytest.approx(612.5 / 687.5)
    assert both["corrected"]["value"] == pytest.approx(0.5 / 0.8)
    assert "weighted gives 0.891, within it; corrected gives 0.625, outside it" in ran.err
    ran = Project(tmp_path).run(*flags, "--limit", "DI>=0.5", "--by-group")
    assert ("0.891 (" in ran.out, "0.625 (" in ran.out, "disagree" in ran.err) == (
        True,
        True,
        False,
    )
