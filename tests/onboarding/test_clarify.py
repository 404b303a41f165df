"""Drafting a monitor from Clarify's analysis_config.json."""

import json
from dataclasses import dataclass

import pandas as pd
import pytest
import yaml

from monitor.cli.init import import_clarify
from monitor.config import load_config
from monitor.core.errors import InputError
from tests.project import day

HEADERS = ["target", "age", "sex", "income", "region", "predicted"]
ANALYSIS = {
    "version": "1.0",
    "dataset_type": "text/csv",
    "headers": HEADERS,
    "label": "target",
    "label_values_or_threshold": [1],
    "predicted_label": "predicted",
    "facet": [{"name_or_index": "sex", "value_or_threshold": ["F"]}],
}
ALL = {"pre_training_bias": {"methods": "all"}, "post_training_bias": {"methods": "all"}}


@dataclass
class Drafted:
    text: str
    err: str
    keys: dict


@pytest.fixture
def draft(files, capsys):
    """Imports ANALYSIS with these keys changed, and proves that the filled-in draft loads."""

    def run(data=None, **keys):
        path, log = files.folder / "analysis_config.json", files.folder / "log.csv"
        path.write_text(json.dumps({k: v for k, v in (ANALYSIS | keys).items() if v is not None}))
        if data is not None:
            pd.DataFrame(data).to_csv(log, index=False)
        import_clarify(path, None if data is None else log, files.config, force=True)
        text, (out, err) = files.config.read_text(encoding="utf-8"), capsys.readouterr()
        assert out == text + "\n"
        files.config.write_text(text.replace("CHANGE_ME", "7"), encoding="utf-8")
        assert [str(broken.error) for broken in load_config(files.config).broken] == []
        return Drafted(text, err, yaml.load(text, yaml.BaseLoader)["monitors"][0])

    return run


def facet(name, choice=None):
    return [{"name_or_index": name, "value_or_threshold": choice}]


def test_a_drafted_monitor_measures_what_the_analysis_described(draft, files):
    log = {
        "target": [1, 0, 1, 1, 1, 0, 0],
        "age": [41, 40, 40, 60, 30, 50, 20],
        "sex": ["F", "F", "M", "M", "X", "X", None],
        "income": [1, 2, 3, 4, 5, 6, 7],
        "region": "north",
        "predicted": [1, 0, 1, 1, 1, 0, 0],
        "decided_at": day(0, 12),
    }
    facets = facet("sex", ["F"]) + facet(1, 40)
    drafted = draft(log, facet=facets, group_variable="region", methods=ALL)
    assert drafted.keys["source"] == {"path": "log.csv", "time": "decided_at"}
    assert (drafted.keys["strata"], drafted.keys["features"]) == ("region", ["income"])
    assert len(drafted.keys["metrics"]) == 21
    files.scan(1)
    sex, age = (files.result("DI", facet=name) for name in ("sex", "age"))
    assert (sex["group"], sex["reference"], sex["n_unknown"]) == ("F", "everyone else", 1)
    assert sex["value"] == pytest.approx((1 / 2) / (3 / 4))
    assert (age["group"], age["value"]) == ("over 40", pytest.approx((2 / 3) / (2 / 4)))


def test_without_data_the_log_and_its_time_are_left_to_fill_in(draft):
    keys = draft().keys
    assert keys["source"] == {"path": "CHANGE_ME", "time": "CHANGE_ME"}
    assert keys["decision"] == {"column": "predicted", "favorable": ["1"]}
    assert (keys["outcome"]["column"], keys["outcome"]["favorable"]) == ("target", ["1"])
    assert "metrics" not in keys


def test_positions_count_from_zero_in_the_headers(draft):
    positions = {"label": 0, "predicted_label": 5, "group_variable": 4, "excluded_columns": [1]}
    keys = draft(facet=facet(2, ["F"]), **positions).keys
    assert (keys["outcome"]["column"], keys["decision"]["column"]) == ("target", "predicted")
    assert (list(keys["facets"]), keys["strata"], keys["features"]) == (
        ["sex"],
        "region",
        ["income"],
    )


def test_positions_without_headers_are_named_by_the_data_or_left_to_fill_in(draft):
    keys = {"headers": None, "label": 0, "facet": facet(1, ["F"])}
    blind = draft(**keys)
    assert blind.keys["outcome"]["column"] == "CHANGE_ME"
    assert blind.keys["facets"]["column_1"]["column"] == "CHANGE_ME"
    assert "given by position" in blind.err
    seen = draft({"paid": [1, 0], "sex": ["F", "M"]}, **keys)
    assert (seen.keys["outcome"]["column"], list(seen.keys["facets"])) == ("paid", ["sex"])
    assert 'The data has no column "predicted"' in seen.err


@pytest.mark.parametrize(
    ("choice", "held", "selector", "doubtful"),
    [
        (0, None, "> 0", False),
        (1e-7, None, "> 0.0000001", False),
        ([0.5], None, "> 0.5", False),
        ([40], None, "> 40", True),
        ([0], None, ["0"], True),
        ([1.0, 2], None, ["1", "2"], False),
        (["010", "NO", "a: b", "others"], None, ["010", "NO", "a: b", "others"], False),
        ([True], None, ["true"], False),
        ([1], range(30), "> 1", False),
        ([40], [40, 50], ["40"], False),
        ([0.5], [0, 1], "> 0.5", False),
        ([2], [1, 2, 3], ["2"], True),
        ([40], [30, 50, 60], "> 40", True),
        ([40], ["40", "unknown", "old"], ["40"], False),
    ],
)
def test_values_are_told_from_thresholds(draft, choice, held, selector, doubtful):
    data = held and {"age": held, "target": 1}
    drafted = draft(data, facet=facet("age", choice))
    age = drafted.keys["facets"]["age"]
    rest = "others" if isinstance(selector, list) else selector.replace(">", "<=")
    assert list(age["groups"].values()) == [selector, rest]
    assert age["groups"][age["reference"]] == rest
    assert ('value_or_threshold of "age" is taken as' in drafted.err) == doubtful


@pytest.mark.parametrize("choice", [None, []])
def test_a_facet_with_no_values_compares_each_with_a_reference_and_says_so(draft, choice):
    drafted = draft(facet=facet("sex", choice))
    assert drafted.keys["facets"] == {"sex": {}}
    assert "Clarify compared each with everyone else" in drafted.err
    seen = draft({"sex": ["F", "M", "M"], "age": 1}, facet=facet("sex", choice))
    assert seen.keys["facets"] == {"sex": {"reference": "M"}}


def test_a_continuous_facet_with_no_threshold_asks_for_one(draft):
    age = draft({"age": range(30), "sex": "F"}, facet=facet("age")).keys["facets"]["age"]
    assert list(age["groups"].values()) == ["> CHANGE_ME", "<= CHANGE_ME"]


def test_one_column_may_be_several_facets_up_to_the_limit(draft):
    drafted = draft(facet=[entry for bound in range(13) for entry in facet("age", bound)])
    assert list(drafted.keys["facets"]) == ["age", *(f"age_{n}" for n in range(2, 13))]
    assert drafted.keys["facets"]["age_2"]["column"] == "age"
    assert "a monitor takes 12" in drafted.err


@pytest.mark.parametrize(
    ("keys", "favorable"),
    [
        ({"probability_threshold": 0.8}, "> 0.8"),
        ({"probability_threshold": 0}, "> 0"),
        ({"probability_threshold": 0.8, "label_values_or_threshold": [0]}, "<= 0.8"),
        ({"probability_threshold": 0.8, "label_values_or_threshold": ["good"]}, "CHANGE_ME"),
        ({"predictor": {"probability": 1}}, "> 0.5"),
        ({"predictor": {"label": 0, "probability": 1}}, ["1"]),
        ({"label_values_or_threshold": 600}, "> 600"),
        ({"label_values_or_threshold": None}, ["CHANGE_ME"]),
    ],
)
def test_a_models_output_is_favorable_as_clarify_would_have_it(draft, keys, favorable):
    decision = draft(predicted_label=None, **keys).keys["decision"]
    assert decision == {"column": "CHANGE_ME", "favorable": favorable}


def test_the_probability_threshold_cuts_a_logged_column_only_if_it_holds_probabilities(draft):
    scores = draft({"target": [0, 1], "predicted": [0.2, 0.9]}, probability_threshold=0.7)
    assert scores.keys["decision"]["favorable"] == "> 0.7"
    labels = draft({"target": [0, 1], "predicted": [0, 1]}, probability_threshold=0.7)
    assert labels.keys["decision"]["favorable"] == ["1"]
    assert "probability_threshold: the decision is taken to be a label" in labels.err


def test_methods_become_metrics_under_the_catalogues_codes(draft):
    drafted = draft(methods={"post_training_bias": {"methods": ["RD", "SD", "CDDPL", "XYZ"]}})
    assert drafted.keys["metrics"] == ["TPR_GAP", "FPR_GAP"]
    assert drafted.keys["alerts"] == {"limits": {}}
    assert "CDDPL: there is no group_variable" in drafted.err
    assert '"XYZ": not among the metrics' in drafted.err


def test_metrics_that_lack_a_label_or_features_are_left_out(draft):
    drafted = draft(label=None, headers=None, methods=ALL)
    assert drafted.keys["metrics"] == ["CI", "DPPL", "DI"]
    assert "outcome" not in drafted.keys
    assert "FT: there is no list of features" in drafted.err


def test_an_analysis_of_a_training_set_points_to_audit(draft):
    drafted = draft(predicted_label=None, methods={"pre_training_bias": {"methods": ["DPL"]}})
    assert "`biasmon audit`" in drafted.err


def test_what_is_not_carried_over_is_on_stderr_and_in_comments(draft):
    drafted = draft(
        methods={"shap": {}, "pdp": {}, "report": {}},
        predictor={"endpoint_name": "loans"},
        dataset_uri="s3://bucket/data.csv",
        facet=[{"name_or_index": "sex", "values": ["F"]}],
        **{"odd\nkey": 1},
    )
    keys = ["methods.shap", "methods.pdp", "methods.report", "predictor", "dataset_uri"]
    for key in (*keys, "facet[0].values", "odd\\nkey"):
        assert f"\n- {key}: " in drafted.err
        assert f"\n# - {key}: " in drafted.text
    assert "Not carried over" not in draft().err


def test_json_labels_are_expressions_named_by_the_last_headers(draft):
    keys = draft(
        dataset_type="application/jsonlines",
        headers=["sex", "income", "paid", "approved"],
        label="data.label",
        predicted_label="data.output",
    ).keys
    assert (keys["outcome"]["column"], keys["decision"]["column"]) == ("paid", "approved")
    assert keys["features"] == ["income"]


def test_positions_in_separate_datasets_count_in_their_own_headers(draft):
    keys = draft(
        headers=["ref", "target", "income"],
        joinsource_name_or_index=0,
        facet_dataset_uri="s3://bucket/facets.csv",
        facet_headers=["ref", "sex"],
        facet=facet(1, ["F"]),
        predicted_label_dataset_uri="s3://bucket/predictions.csv",
        predicted_label_headers=["approved", "ref"],
        predicted_label=0,
    ).keys
    assert keys["attributes"] == {"path": "CHANGE_ME", "join": {"ref": "ref"}}
    assert (keys["source"]["id"], keys["decision"]["column"]) == ("ref", "approved")
    assert (list(keys["facets"]), keys["features"]) == (["sex"], ["income"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"facet": None}, "has no facet"),
        ({"facet": {"name_or_index": "sex"}}, "facet is an object. Give a list"),
        ({"facet": ["sex"]}, 'facet[0] is "sex". Give an object'),
        ({"facet": [{}]}, "facet[0].name_or_index is missing"),
        ({"facet": facet("sex", [None])}, "facet[0].value_or_threshold[0] is null"),
        ({"facet": facet("sexx")}, 'Did you mean "sex"?'),
        ({"label": 6}, "label is 6, but the columns run from 0 to 5"),
        ({"label": -1}, "label is -1"),
        ({"label": True}, "label is true"),
        ({"headers": "a,b"}, 'headers is "a,b". Give a list'),
        ({"probability_threshold": "0.5"}, "Give a number"),
        ({"label_values_or_threshold": [float("nan")]}, "is NaN"),
        ({"methods": {"pre_training_bias": {"methods": 3}}}, "pre_training_bias.methods is 3"),
        ({"data": {"F": ["M"], "north": ["south"]}}, "has none of the columns in headers"),
    ],
)
def test_a_bad_shape_is_refused_by_its_key_and_nothing_is_written(draft, files, keys, message):
    with pytest.raises(InputError) as refusal:
        draft(**keys)
    assert message in str(refusal.value)
    assert not files.config.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Can't read"),
        (b"", ":1: this is not valid JSON"),
        (b'{"label": 1,\n}', "this is not valid JSON"),
        (b"[]", "is a list. Give an object"),
        (b'{"a": "\xe9"}', "Save it as UTF-8"),
        (b"[" * 100_000, "can't be read as JSON"),
        (b" " * 2_000_001, "larger than the limit"),
    ],
    ids=["absent", "empty", "comma", "list", "legacy", "deep", "large"],
)
def test_a_file_that_is_no_json_object_is_refused(files, content, message):
    path = files.folder / "analysis_config.json"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        import_clarify(path, config_path=files.config)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_existing_configuration_is_replaced_only_by_force(files, encoding):
    path = files.folder / "analysis_config.json"
    path.write_text(json.dumps(ANALYSIS), encoding=encoding)
    files.config.write_text("mine")
    with pytest.raises(InputError, match="add --force"):
        import_clarify(path, config_path=files.config)
    assert files.config.read_text() == "mine"
    import_clarify(path, config_path=files.config, force=True)
    assert files.config.read_text().startswith("# Drafted by `biasmon import-clarify`")
