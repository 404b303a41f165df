import gzip
import json
import traceback
from datetime import datetime

import pytest

from monitor.core.errors import InputError

ROWS = [{"id": 1, "sex": "é"}, {"sex": " m ", "id": 2, "late": True}, {"id": 3, "sex": None}]
LINES = "\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS)


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        "\ufeff\n" + LINES.replace("\n", "\r\n \r\n") + "\n\n",
        LINES.replace("\n", "\n\ufeff"),
        LINES.replace('"sex": " m', '"Sex": " m'),
        LINES.encode("utf-16"),
        gzip.compress(LINES.encode(), mtime=0),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
    ],
)
def test_every_way_of_saving_the_objects_gives_the_same_table(read, content):
    expected = {"id": ["1", "2", "3"], "sex": ["é", "m", None], "late": [None, "true", None]}
    assert read(content) == expected


def test_a_key_may_change_type_from_line_to_line(read):
    cells = ["1.234", '"2,5"', "1.0", "false", "NaN", "9007199254740993", '{"a": 1}', "[1]"]
    content = "".join(f'{{"x": {cell}}}\n' for cell in cells)
    text = ["1.234", "2,5", "1", "false", None, "9007199254740993", '{"a": 1}', "[1]"]
    assert read(content, "x")["x"] == text
    assert read(content, "x", kind="numbers")["x"] == [1.234, 2.5, 1, None, None, 2**53, None, None]


def test_nested_keys_are_joined_with_dots(read):
    assert read('{"id": 1, "user": {"sex": "f"}}\n{"id": 2}') == {
        "id": ["1", "2"],
        "user.sex": ["f", None],
    }


def test_times_may_be_text_or_unix_numbers(read):
    content = '{"t": "2024-03-01T01:00:00+01:00"}\n{"t": 1709251200}\n{"t": 1709251200000}'
    assert read(content, kind="times") == {"t": [datetime(2024, 3, 1)] * 3}


def test_a_header_in_brackets_is_not_json(read):
    assert read("[id],[sex]\n1,f\n") == {"[id]": ["1"], "[sex]": ["f"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": null}\n\n{"a": "SECRET"}', 'row 3, column "a"'),
        ('[{"a": null}, {"a": "SECRET"}]', 'row 2, column "a"'),
        ('{"a": 1}\n\n{"a": "SECRET', "line 3: the object that starts here is not valid"),
        ('{"a": 1}\n{"a": "SECRET"\n{"a": 2}\n', "line 2: the object that starts here"),
        ("{'a': 'SECRET'}\n", "line 1: the object that starts here"),
        ('{"a": 1}\n"SECRET"\n', "line 2: a row is not a JSON object"),
        ('started\n{"a": "SECRET", "b": "x"}\n', "line 1: a row is not a JSON object"),
        ('[["a"], ["SECRET"]]', "a row is not a JSON object"),
        ('[{"a": "SECRET"},\n', "before its array is closed"),
        ('{"a": "SECRET", "a": 2}', "line 1 has a key twice"),
        ('{"a.b": "SECRET", "a": {"b": 2}}', "row 1 has a key twice"),
        ('{"count": 1, "data": [{"a": "SECRET"}]}', "with the rows inside it"),
        ('{"a": {"SECRET": 1}}', "with the rows inside it"),
        ("[]", "is empty"),
    ],
)
def test_faulty_json_is_refused_without_quoting_a_row(read, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(content, kind="times")
    assert "SECRET" not in "".join(traceback.format_exception(refusal.value))
