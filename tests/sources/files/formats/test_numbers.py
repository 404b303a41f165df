import pytest

from monitor.core.errors import InputError


def column(*cells, delimiter=";"):
    return f"id{delimiter}x\n" + "".join(f'1{delimiter}"{cell}"\n' for cell in cells)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["0.7", "-3", "+2", "1e3", ".5"], [0.7, -3, 2, 1000, 0.5]),
        (["", "nan", "inf", "1e999", "n/a", "#DIV/0!", "about 5", "1.2.3"], [None] * 8),
        (["1.234", "0,5", "1.234.567,5", "1,5E-1"], [1234, 0.5, 1234567.5, 0.15]),
        (["1,234", "0.5", "12,34,567"], [1234, 0.5, 1234567]),
        (["1.234", "0.5"], [1.234, 0.5]),
        (["1\u202f234,5", "1’234"], [1234.5, 1234]),
        (["−3", "(4.5)", "5-", "１２", "$1,200.50", "71%"], [-3, -4.5, -5, 12, 1200.5, 0.71]),
    ],
)
def test_numbers_are_read_as_the_whole_column_spells_them(read, cells, numbers):
    assert read(column(*cells), "x", kind="numbers") == {"x": numbers}


def test_a_point_between_commas_is_a_decimal_point(read):
    assert read(column("1.234", delimiter=","), "x", kind="numbers") == {"x": [1.234]}


def test_another_column_can_settle_the_mark(read):
    assert read("score;x\n0,5;1.234\n", "x", kind="numbers") == {"x": [1234]}


@pytest.mark.parametrize(("cell", "delimiter"), [("1,234", ","), ("1,234", ";"), ("1.234", ";")])
def test_an_unsettled_mark_is_asked_for(read, cell, delimiter):
    with pytest.raises(InputError, match=r'row 3, column "x".*Set source\.decimal'):
        read(column("7", cell, delimiter=delimiter), "x", kind="numbers")


@pytest.mark.parametrize(("mark", "number"), [(",", 1.234), (".", 1234)])
def test_the_option_settles_the_mark(read, mark, number):
    assert read(column("1,234"), "x", kind="numbers", decimal=mark) == {"x": [number]}


def test_a_column_with_both_marks_is_refused(read):
    with pytest.raises(InputError, match="both decimal points and decimal commas"):
        read(column("1.234", "0.5", "0,5"), "x", kind="numbers")


def test_a_number_that_contradicts_the_option_is_refused(read):
    with pytest.raises(InputError, match=r"row 2.*change source\.decimal"):
        read(column("0.5"), "x", kind="numbers", decimal=",")


def test_text_takes_a_point_for_a_decimal_comma_and_keeps_other_commas(read):
    assert read(column("1,0", "Lee, Ann", "1,2,3"), "x") == {"x": ["1.0", "Lee, Ann", "1,2,3"]}
