from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from monitor.core.errors import InputError


@pytest.mark.parametrize(
    ("cells", "text", "numbers"),
    [
        (pa.array([1, None]), ["1", None], [1, None]),
        (pa.array([1.0, np.nan, np.inf]), ["1", None, "inf"], [1, None, None]),
        (pa.array([12345678901.0, 1e-7]), ["12345678901", "1e-7"], [12345678901, 1e-7]),
        (pa.array([0.7, 1, None], pa.float32()), ["0.7", "1", None], [0.7, 1, None]),
        (pa.array(np.array([0.7], np.float16)), ["0.7"], [0.7]),
        (pa.array([Decimal("1.234"), None]), ["1.234", None], [1.234, None]),
        (pa.array([True, False, None]), ["true", "false", None], [None] * 3),
        (pa.array([" 1.234", "", "NULL"]), ["1.234", None, "NULL"], [1.234, None, None]),
        (pa.array(["a ", None, "2"]).dictionary_encode(), ["a", None, "2"], [None, None, 2]),
        (pa.array([b"a"]), ["a"], [None]),
        (pa.nulls(1), [None], [None]),
    ],
)
def test_typed_cells_read_as_text_and_as_numbers(read, cells, text, numbers):
    assert read(cells) == {"x": text}
    assert read(cells, kind="numbers") == {"x": numbers}


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (datetime(2024, 3, 15, 4, tzinfo=UTC), pa.timestamp("ns", "Asia/Tokyo")),
        (datetime(2024, 3, 15), pa.timestamp("ms")),
        (date(2024, 3, 15), pa.date32()),
        ("15/03/2024", pa.string()),
        (20240315, pa.int32()),
    ],
)
def test_typed_times_come_back_in_utc(read, value, kind):
    result = read(pa.array([value, None], kind), kind="times", timezone="America/New_York")
    assert result == {"x": [datetime(2024, 3, 15, 4), None]}


def test_a_timestamp_with_no_zone_needs_one(read):
    with pytest.raises(InputError, match=r"row 2.*Set source\.timezone"):
        read(pa.array([None, datetime(2024, 3, 15, 4)]), kind="times")


def test_a_nested_column_is_refused(read):
    with pytest.raises(InputError, match='column "x" holds list'):
        read(pa.array([[1]]))
