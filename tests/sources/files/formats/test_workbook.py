import gzip
import io
import traceback
from datetime import date, datetime
from zipfile import ZipFile

import pytest
import xlwt
from openpyxl import Workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from monitor.core.errors import InputError

TABLE = [["id", "sex", "hired"], [1, "f", True], [2, " m ", False]]
READ = {"id": ["1", "2"], "sex": ["f", "m"], "hired": ["true", "false"]}


def workbook(*sheets, merge=(), formats=None, epoch=None, hidden=(), edit=(b"", b"")):
    """A workbook's bytes. `edit` replaces XML, to write what only other programs do."""
    book = Workbook()
    book.epoch = epoch or book.epoch
    for number, rows in enumerate(sheets, start=1):
        sheet = book.create_sheet(f"S{number}")
        sheet.sheet_state = "hidden" if number in hidden else "visible"
        for row in rows:
            sheet.append(row)
    for cells in merge:
        sheet.merge_cells(cells)
    for cell, number_format in (formats or {}).items():
        sheet[cell].number_format = number_format
    saved, edited = io.BytesIO(), io.BytesIO()
    book.save(saved)
    with ZipFile(saved) as source, ZipFile(edited, "w") as target:
        assert any(edit[0] in source.read(name) for name in source.namelist())
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(*edit))
    return edited.getvalue()


LAYOUTS = {
    "plain": lambda: workbook(TABLE),
    "gzipped": lambda: gzip.compress(workbook(TABLE)),
    "titles": lambda: workbook([["Hires"], ["On", date(2024, 3, 1)], [], *TABLE], merge=["A1:C1"]),
    "blank rows": lambda: workbook([*TABLE[:2], [], [" "], TABLE[2], [""]]),
    "indented": lambda: workbook([[], *([None, None, *row] for row in TABLE)]),
    "repeated header": lambda: workbook([*TABLE[:2], TABLE[0], TABLE[2]]),
    "cover sheet": lambda: workbook([["Report", "Hires"], ["By", "HR"]], TABLE),
    "hidden sheet": lambda: workbook(TABLE[:2], TABLE, hidden=[1]),
    "wrong dimensions": lambda: workbook(TABLE, edit=(b'ref="A1:C3"', b'ref="A1:A1"')),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("expected", [(), ("id", "sex")])
def test_the_table_is_found_however_the_workbook_is_laid_out(read, layout, expected):
    assert read(LAYOUTS[layout](), expected=expected) == READ


def test_the_sheet_is_the_one_named_or_the_first_with_the_expected_columns(read):
    content = workbook([["id", "b", "c"], [7, 8, 9]], TABLE, [TABLE[0], [3, "x", True]])
    assert read(content, expected=["id", "sex"]) == READ
    assert read(content, "id", expected=["id", "sex"], sheet="s3") == {"id": ["3"]}
    with pytest.raises(InputError, match=r'no sheet "Data"\. Set source\.sheet to .*"S2" or "S3"'):
        read(content, sheet="Data")


@pytest.mark.parametrize("epoch", [None, CALENDAR_MAC_1904])
def test_a_typed_date_needs_no_zone_but_a_typed_time_does(read, epoch):
    dates = workbook([["t"], [date(2024, 3, 1)], ["2024-03-02"]], epoch=epoch)
    assert read(dates, kind="times") == {"t": [datetime(2024, 3, 1), datetime(2024, 3, 2)]}
    times = workbook([["t"], [datetime(2024, 3, 1)], [datetime(2024, 3, 1, 9, 30)]], epoch=epoch)
    expected = [datetime(2024, 3, 1, 5), datetime(2024, 3, 1, 14, 30)]
    assert read(times, kind="times", timezone="America/New_York") == {"t": expected}
    with pytest.raises(InputError, match='row 2, column "t": the time has no UTC offset'):
        read(times, kind="times")


def test_numbers_may_be_typed_or_text_and_an_error_is_missing(read):
    rows = [["x", "id"], [1.234, 7], ["2,5", "008"], ["#DIV/0!", 9]]
    content = workbook(rows, formats={"B2": "000"})
    assert read(content, "x", kind="numbers") == {"x": [1.234, 2.5, None]}
    assert read(content) == {"x": ["1.234", "2.5", None], "id": ["007", "008", "9"]}


def test_a_formula_reads_as_its_saved_value_and_is_refused_without_one(read):
    rows = [["id", "x"], [1, "=1+1"]]
    assert read(workbook(rows, edit=(b"<v />", b"<v>2</v>")), "x") == {"x": ["2"]}
    assert read(workbook(rows), "id") == {"id": ["1"]}
    for content in (workbook(rows), workbook(rows, edit=(b"<v />", b"<v>0</v>"))):
        with pytest.raises(InputError, match='row 2, column "x": the formula has no saved value'):
            read(content)


def test_cells_merged_down_a_column_share_their_value(read):
    content = workbook([["id", "sex"], [1, "f"], [2], [3]], merge=["B2:B3"])
    assert read(content, "sex") == {"sex": ["f", "f", None]}


def test_a_code_longer_than_a_float_keeps_its_digits(read):
    content = workbook([["id", "x"], [77, "a"]], edit=(b"<v>77</v>", b"<v>12345678901234567</v>"))
    assert read(content, "id") == {"id": ["12345678901234567"]}


def test_an_xls_workbook_is_read(read):
    book, saved = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("S1")
    for number, row in enumerate(TABLE):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    sheet.write(0, 3, "t")
    sheet.write_merge(1, 2, 3, 3, date(2024, 3, 1), xlwt.easyxf(num_format_str="yyyy-mm-dd"))
    book.save(saved)
    assert read(saved.getvalue(), *READ) == READ
    assert read(saved.getvalue(), "t", kind="times") == {"t": [datetime(2024, 3, 1)] * 2}


def ods(rows, span=1):
    """An .ods file's bytes, with text in every cell."""
    cell = f'<table:table-cell office:value-type="string" table:number-rows-spanned="{span}">'
    table = "".join(
        "<table:table-row>"
        + "".join(f"{cell}<text:p>{value}</text:p></table:table-cell>" for value in row)
        + "</table:table-row>"
        for row in rows
    )
    saved = io.BytesIO()
    with ZipFile(saved, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S1">{table}</table:table>')
    return saved.getvalue()


def test_an_ods_workbook_is_read(read):
    assert read(ods([["id", "sex"], [1, "f"]])) == {"id": ["1"], "sex": ["f"]}


FAULTS = {
    "merged down a column": lambda: ods([["id", "sex"], [1, "SECRET"]], span=2),
    "stray cell": lambda: workbook([*TABLE, ["SECRET"]], edit=(b'r="A4"', b'r="XFD1048576"')),
    "is empty": lambda: workbook([]),
    "no header row": lambda: workbook([[1, "SECRET"], [2, "x"]]),
    "row of totals": lambda: workbook([*TABLE, ["Total", None, 1]]),
    "row 5 is a lone cell": lambda: workbook([*TABLE, [], ["SECRET"]]),
    "row 4 has cells merged": lambda: workbook([*TABLE, ["SECRET"]], merge=["A4:C4"]),
    "doesn't settle which": lambda: workbook([["x", "y"], ["1.234", "SECRET"]]),
    "not a readable Excel": lambda: workbook(TABLE, edit=(b"<v>2</v>", b"<v>SECRET</v>")),
    "damaged, incomplete": lambda: workbook(TABLE)[:-200],
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_faulty_workbook_is_refused_without_quoting_a_row(read, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(FAULTS[message](), kind="numbers")
    assert "SECRET" not in "".join(traceback.format_exception(refusal.value))
