import datetime
import math
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dkrlvoc.datasets.covariates import read_covariates
from dkrlvoc.datasets.keys import SheetKeys
from dkrlvoc.datasets.sheets import saved_rows
from dkrlvoc.datasets.sheets.sheet import read_sheet
from dkrlvoc.errors import InputError

CLEAN = "id,label,size,depth\n007,sévère,1250.5,2.345\n008,healthy,-0.25,\n009,healthy,3,1.5\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [
    ["id", "label", "size", "depth"],
    ["007", "sévère", 1250.5, 2.345],
    ["008", "healthy", -0.25, None],
    ["009", "healthy", 3, 1.5],
]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_sheet(path, SheetKeys(**options))

    return read


def workbook(folder, merged=None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if merged:
            sheet.merge_cells(merged)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def assert_clean(sheet):
    assert len(sheet.columns) == 4
    assert sheet.text(sheet.find("id")).tolist() == ["007", "008", "009"]
    assert sheet.text(sheet.find("label")).tolist() == ["sévère", "healthy", "healthy"]
    assert sheet.numbers(sheet.find("size")).tolist() == [1250.5, -0.25, 3]
    np.testing.assert_array_equal(sheet.numbers(sheet.find("depth")), [2.345, np.nan, 1.5])


SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "decimal commas": GERMAN,
    "grouped points": GERMAN.replace("1250", "1.250"),
    "grouped commas": CLEAN.replace("1250.5", '"1,250.5"'),
    "grouped spaces": GERMAN.replace("1250", "1\u202f250"),
    "declared separator": "sep=;\n" + GERMAN,
    "title": "Visits, spring\n\n" + CLEAN,
    "padded title": "Visits,,,\nExported,2024,,\n,,,\n" + CLEAN,
    "wide title": "Study,Smith,2024\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " , ").replace("sévère", '"sévère"'),
    "capitals": CLEAN.replace("id,label,size", "ID,Label,SIZE"),
    "short row": CLEAN.replace(",\n", "\n"),
    "totals": CLEAN + "Total,,1253.25,3.845\nSD,,1,1\n\nSource: the clinic's records\n",
    "repeated header": CLEAN.replace("009", "id,label,size,depth\n009"),
    "units": CLEAN.replace("007", ",,[ml],(mm)\n007"),
    "minus sign": CLEAN.replace("-", "−"),
    **{f"missing as {word}": CLEAN.replace(",\n", f",{word}\n") for word in ("NA", "n/a", "?", "-", "#DIV/0!")},
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_give_the_clean_table(read, form):
    assert_clean(read(SAVED[form]))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("word", ["é", "Müller", "Ñandú", "µg/l ±2 °C", "Søren’s", "Straße", "Àçê€"])
@pytest.mark.parametrize("rows_before", [0, 3000])
def test_one_accented_word_is_decoded(read, encoding, word, rows_before):
    content = "name,x\n" + "a,0.5\n" * rows_before + f"{word},1\n"
    assert read(content.encode(encoding)).text("name").iloc[-1] == word


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.sampled_from([",.", "\t.", ";,"]))
def test_floats_come_back_exactly(tmp_path_factory, values, style):
    separator, decimal = style
    path = tmp_path_factory.getbasetemp() / "floats.csv"
    text = "x|y\n" + "".join(f"{value!r}|0.5\n" for value in values)
    path.write_text(text.replace(".", decimal).replace("|", separator))
    assert read_sheet(path, SheetKeys()).numbers("x").tolist() == values


@pytest.mark.parametrize(
    ("content", "point", "comma"),
    [("a;x\nk;1.234\n", 1.234, 1234), ('a,x\nk,"1,234"\n', 1234, 1.234), ("a\tx\nk\t1,234\n", 1234, 1.234)],
)
def test_ambiguous_numbers_need_the_decimal_key(read, content, point, comma):
    with pytest.raises(InputError, match=r"line 2.*`decimal`"):
        read(content).numbers("x")
    assert read(content, decimal=".").numbers("x")[0] == point
    assert read(content, decimal=",").numbers("x")[0] == comma


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("a\tx\nk\t2.345\n", 2.345),
        ('a,x\n0.5,"2,345"\n', 2345),
        ("a;x\n0,5;2,345\n", 2.345),
        ("a;x\n0,5;2.345\n", 2345),
    ],
)
def test_the_rest_of_the_file_settles_a_mark(read, content, value):
    assert read(content).numbers("x")[0] == value


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tx\nk\t2.345\nl\t2,5\n", "line 2.*`decimal`"),
        ("a\tx\nk\t2.345\nl\t2,500\n", "line 2.*`decimal`"),
        ("a\tx\nk\t2.5\nl\t2,5\n", "line 3.*`decimal`"),
        ("a,x\nk,1\nl,inf\n", "line 3: 'inf'"),
        ("a,x\nk,1\nl,1_0\n", "line 3: '1_0'"),
        ('a,x\n"k\nk",1\n\nl,<5\n', "line 5: '<5'"),
        ("a,x\nk,2024-01-02\n", "text or dates"),
        ("x,x\n1,2\n", "two different columns"),
        ("a,x\nk,1\nl,1,5\nm,2\n", "line 3 has 3 cells"),
        ('a,x\n"k,1\nl,2\n', "line 2: a quotation mark"),
        ("1.5,2\n3,4\n", "`header_row`"),
        ("a,x\n", "no rows"),
        ("", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "`encoding`"),
        (b"PK\x03\x04 cut short", "workbook"),
        (b"\xd0\xcf\x11\xe0 cut short", "workbook"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        read(content).numbers("x")


def test_keys_settle_what_cannot_be_guessed(read):
    sheet = read("Title\nимя:400:402\nб:1:2\n".encode("cp1251"), encoding="cp1251", separator=":", header_row=2)
    assert (sheet.columns, sheet.lines) == (["имя", "400", "402"], [3])


@pytest.mark.parametrize("last", ["Max", "Average"])
def test_a_sample_named_like_a_summary_is_kept(read, last):
    assert len(read(f"name,x\nAverage,1\nAnn,2\n{last},3\n")) == 3


def test_a_wrong_column_names_the_key_and_the_nearest(read):
    with pytest.raises(InputError, match=r"`label`.*Did you mean 'label'"):
        read(CLEAN).require("lable", "label")


def test_covariates_are_numbers_or_levels(read):
    covariates = read_covariates(read("sex,age\nF,30\n f,\nNA,41\nF,50\n"), {"sex": "", "age": ""})
    assert covariates["sex"].tolist() == ["F", "F", "", "F"]
    assert math.isnan(covariates["age"][1])


def test_workbook_with_a_title_a_margin_and_an_error(tmp_path):
    rows = [[], ["Visits"], *([None, *("#N/A" if cell is None else cell for cell in row)] for row in ROWS)]
    sheet = read_sheet(workbook(tmp_path, visits=rows), SheetKeys())
    assert_clean(sheet)
    assert sheet.lines == [4, 5, 6]


def test_workbook_cells_keep_their_meaning(tmp_path):
    rows = [["id", "day", "x"], [7, datetime.date(2024, 1, 2), 1.234], [8.0, datetime.date(2024, 1, 3), "2,5"]]
    sheet = read_sheet(workbook(tmp_path, visits=rows), SheetKeys())
    assert sheet.text("id").tolist() == ["7", "8"]
    assert sheet.numbers("x").tolist() == [1.234, 2.5]
    with pytest.raises(InputError, match="dates, such as '2024-01-02'"):
        sheet.numbers("day")


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    rows = [[], [None, "x", "patient"], [None, 1, "A"], [None, 2], [None, 3]]
    assert read_sheet(workbook(tmp_path, merged="C3:C4", visits=rows), SheetKeys()).text("patient").tolist() == [
        "A",
        "A",
        "",
    ]


def test_several_sheets_need_the_sheet_key(tmp_path):
    path = workbook(tmp_path, notes=[["Read me"]], visits=ROWS)
    with pytest.raises(InputError, match=r"notes, visits.*`sheet`"):
        read_sheet(path, SheetKeys())
    with pytest.raises(InputError, match="Did you mean 'visits'"):
        read_sheet(path, SheetKeys(sheet="visit"))
    assert_clean(read_sheet(path, SheetKeys(sheet="Visits")))


def test_a_far_cell_is_refused_before_its_rectangle_is_allocated(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD900000"] = 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match=r"too large.*cells"):
        read_sheet(tmp_path / "far.xlsx", SheetKeys())


def test_a_workbook_is_limited_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(saved_rows, "MAX_UNPACKED_BYTES", 100_000)
    path = workbook(tmp_path, visits=ROWS)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 100_000)
    with pytest.raises(InputError, match="bytes unpacked"):
        read_sheet(path, SheetKeys())


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_CELLS", "MAX_ROWS", "MAX_COLUMNS"])
def test_text_beyond_a_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(saved_rows, limit, 2)
    with pytest.raises(InputError, match="too large"):
        read(CLEAN)


def test_real_tables_need_no_options(real_data):
    paths = [*real_data.glob("published_splits/*.csv"), *real_data.glob("freesurfer/tables_*/*.[ct]sv")]
    assert len(paths) > 10
    for path in paths:
        header, *lines = (line for line in path.read_text().splitlines() if line.strip(","))
        sheet = read_sheet(path, SheetKeys())
        assert len(sheet) == len(lines)
        separator = "\t" if path.suffix == ".tsv" else ","
        column = header.split(separator)[2].strip('"')
        written = [line.split(separator)[2] for line in lines]
        if path.name != "participants.tsv":
            expected = [math.nan if cell in ("", "NA") else float(cell) for cell in written]
            np.testing.assert_array_equal(sheet.numbers(column), expected)
