from math import isnan

import pytest

from monitor.core.values import parse_number


@pytest.mark.parametrize(("text", "number"), [("12", 12), (" -1.5 ", -1.5), ("1e3", 1000)])
def test_plain_numbers_are_read(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", [None, "", "nan", "inf", "1e999", "2024_01", "twelve"])
def test_codes_words_and_infinities_are_no_numbers(text):
    assert isnan(parse_number(text))
