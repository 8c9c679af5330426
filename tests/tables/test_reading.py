import numpy as np
import openpyxl
import pytest
from support.score_tables import ROWS, table_text

from edgeghost.errors import TableError
from edgeghost.tables import read_table, reading
from edgeghost.tables.numbers import numbers

CLEAN = table_text()
DECIMAL_COMMAS = table_text([(name, label, f"{score}".replace(".", ",")) for name, label, score in ROWS], separator=";")
PERCENT = table_text([(name, label, f"{score:.0%}") for name, label, score in ROWS], separator="\t")
SAVED = {
    "clean": CLEAN.encode(),
    "byte order mark": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "semicolons": DECIMAL_COMMAS.encode(),
    "Excel's hint": f"sep=;\n{DECIMAL_COMMAS}".encode(),
    "percent, UTF-16": PERCENT.encode("utf-16"),
    "bars": table_text(separator=" | ").encode(),
    "quoted": table_text([[f'"{cell}"' for cell in row] for row in ROWS], separator=", ").encode(),
    "titles": f"Patrol; north, east,,\nCrew,A,Shift,B,Day,C\n,,\n{CLEAN}\n\n,,\n".encode(),
    "shouting": CLEAN.replace("file,label,score", "FILE, Label ,SCORE:").encode(),
    "joined": (table_text(ROWS[:50]) + table_text(ROWS[50:])).encode(),
    "index column": table_text([(n, *row) for n, row in enumerate(ROWS)], ("", "file", "label", "score")).encode(),
    "Windows": CLEAN.replace("photo", "café").encode("cp1252"),
}


def read(tmp_path, content, **options):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, **{"expect": ["label", "score"], **options})


def assert_clean(table):
    assert table.text("label") == [label for _, label, _ in ROWS]
    assert numbers(table, "score").tolist() == [score for *_, score in ROWS]


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it_gives_the_clean_result(tmp_path, form):
    assert_clean(read(tmp_path, SAVED[form]))


@pytest.mark.parametrize(
    ("encoding", "positive", "negative", "options"),
    [
        ("utf-8", "猫", "狗", {}),
        ("gbk", "猫", "狗", {"labels": ["猫"]}),
        ("cp1252", "Kätzchen", "Hündin", {}),
        ("cp1251", "кошка", "собака", {}),
        ("cp932", "猫", "犬", {"encoding": "cp932"}),
    ],
)
def test_code_pages(tmp_path, encoding, positive, negative, options):
    content = CLEAN.replace("cat", positive).replace("dog", negative).encode(encoding)
    assert set(read(tmp_path, content, **options).text("label")) == {positive, negative}


def test_neither_a_title_nor_an_item_is_taken_for_the_header(tmp_path):
    table = read(tmp_path, "Score\nkind,p\nother,0.1\ntarget,0.9\n", expect=["score", "target"])
    assert (table.header, table.text("kind")) == (("kind", "p"), ["other", "target"])


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_gives_the_sheet_that_fits(tmp_path):
    scores = [["Patrol"], [], ["file", "label", "score"], *ROWS]
    path = workbook(tmp_path / "a.xlsx", Notes=[["Read", "me"]], Scores=scores)
    table = read_table(path, expect=["label"])
    assert_clean(table)
    assert table.rows[0] == 4


def test_two_likely_sheets_need_a_choice(tmp_path):
    path = workbook(tmp_path / "a.xlsx", May=[["label", "p"], ["cat"]], June=[["label", "p"], ["dog"]])
    with pytest.raises(TableError, match=r"May, June\. Use --sheet"):
        read_table(path, expect=["label"])
    assert read_table(path, expect=["label"], sheet="june").text("label") == ["dog"]


def column(tmp_path, cells, heading="score"):
    return numbers(read(tmp_path, table_text([("cat", cell) for cell in cells], ("label", heading), "\t")), heading)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["57%", "7,5 %", "0,29"], [0.57, 0.075, 0.29]),
        (["−1.5", "1e-3", "+.5", "０.８"], [-1.5, 0.001, 0.5, 0.8]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0.5", "1,234,567.5"], [1234, 0.5, 1234567.5]),
        (["1.234,5", "1 234,5", "1,5E-2"], [1234.5, 1234.5, 0.015]),
        (["1.234", "", "n/a", "NaN"], [1.234, np.nan, np.nan, np.nan]),
    ],
)
def test_numbers_as_people_write_them(tmp_path, cells, values):
    np.testing.assert_array_equal(column(tmp_path, cells), values)


@pytest.mark.parametrize("cells", [["80", "0.5"], ["0.8", "0.005"], ["80%", "0.5%"]])
def test_a_percent_sign_in_the_heading(tmp_path, cells):
    assert column(tmp_path, cells, "score (%)").tolist() == [0.8, 0.005]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        *((["0.5", cell], "row 3: .* is not a number") for cell in ("high", "inf", "0_8", "0.8.1", "1,2,3", "#DIV/0!")),
        (["7", "1,234"], "row 3: '1,234' .* decimal mark or a thousands mark"),
        (["80%", "75"], "row 3: '75' .* has no % sign"),
        (["1e999"], "row 2: .* too large"),
    ],
)
def test_a_doubtful_number_is_named_with_its_row(tmp_path, cells, message):
    with pytest.raises(TableError, match=message):
        column(tmp_path, cells)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("cat,0.9\ndog,0.1\n", "no header row"),
        ("label,score\n\ncat,0,9\n", "row 3: it has 3 cells, and the header has 2"),
        ('label,score\ncat,0.9\n"dog,0.1\ncat,0.8\n', "row 3: a quotation mark"),
        ("truth,score\ncat,0.9\n", "no column named 'label'. Its columns are: truth, score"),
        ("label,label\ncat,dog\n", "2 columns named 'label'"),
        (b"PK\x03\x04 cut off", "can't be read as a workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "Save it as CSV"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused(tmp_path, content, message):
    with pytest.raises(TableError, match=message):
        read(tmp_path, content).text("label")


def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "LARGEST_MB", 0.001)
    with pytest.raises(TableError, match=r"holds over 0\.001 MB"):
        read(tmp_path, CLEAN)
