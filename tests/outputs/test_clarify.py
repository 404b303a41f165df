"""Results in the shape of Clarify's analysis.json."""

import pandas as pd
import pytest

from monitor.metrics.catalogue import METRICS, canonical_code
from monitor.onboarding.clarify.analysis import STAGES
from monitor.outputs.clarify import clarify_report
from tests.project import day

PRE, POST = "pre_training_bias_metrics", "post_training_bias_metrics"


def record(metric, value=0.25, facet="sex", group="f", reason=None):
    return {"facet": facet, "group": group, "metric": metric, "value": value, "reason": reason}


def metrics(report, section, facet="sex"):
    (entry,) = report[section]["facets"][facet]
    return {metric["name"]: metric for metric in entry["metrics"]}


def test_records_are_nested_by_facet_and_group():
    places = [("race", "b", 0.5), ("sex", "f", 0.75), ("race", "c", 0.0)]
    report = clarify_report([record("DI", v, f, g) for f, g, v in places], "repaid", "1")

    def entry(group, value):
        metric = {"name": "DI", "description": "Disparate impact (DI)", "value": value}
        return {"value_or_threshold": group, "metrics": [metric]}

    facets = {"race": [entry("b", 0.5), entry("c", 0.0)], "sex": [entry("f", 0.75)]}
    assert report == {POST: {"label": "repaid", "label_value_or_threshold": "1", "facets": facets}}


def test_the_whole_catalogue_gives_exactly_clarifys_metrics():
    report = clarify_report([record(code) for code in METRICS], "repaid", "1")
    assert " ".join(sorted(metrics(report, PRE))) == "CDDL CI DPL JS KL KS LP TVD"
    assert (
        " ".join(sorted(metrics(report, POST))) == "AD CDDPL DAR DCA DCR DI DPPL DRR FT GE RD SD TE"
    )


def test_each_of_clarifys_names_means_the_same_in_a_configuration():
    for codes in STAGES.values():
        assert {name: canonical_code(name) for name in codes} == codes


def test_metrics_that_clarify_lacks_leave_no_empty_section():
    assert clarify_report([record("EO"), record("MCNEMAR")], None, None) == {}


def test_an_undefined_value_is_null_with_its_reason():
    found = metrics(clarify_report([record("DI", None, reason="no rows")], None, None), POST)["DI"]
    assert (found["value"], found["error"]) == (None, "no rows")


def test_the_fliptest_keeps_its_sign_and_says_so():
    found = metrics(clarify_report([record("FT", 0.1)], None, None), POST)["FT"]
    assert found["value"] == 0.1
    assert "opposite of Clarify's sign" in found["description"]


def test_rd_and_sd_have_the_values_of_the_examples_in_the_aws_guide(files):
    counts = {"a": (20, 5, 10, 65), "d": (18, 7, 5, 20)}
    cells = [(0, 0), (0, 1), (1, 0), (1, 1)]
    rows = [
        (g, *c) for g in counts for c, n in zip(cells, counts[g], strict=True) for _ in range(n)
    ]
    log = pd.DataFrame(rows, columns=["g", "decision", "repaid"])
    files.load(log.assign(id=log.index, at=day(0, 12)))
    files.configure(outcome={"column": "repaid", "favorable": [1]})
    files.scan(1)
    found = metrics(clarify_report(files.results(), "repaid", "1"), POST, "g")
    assert found["RD"]["value"] == pytest.approx(65 / 70 - 20 / 27)
    assert found["SD"]["value"] == pytest.approx(18 / 23 - 20 / 30)
