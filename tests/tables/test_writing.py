import csv
import io
from itertools import count

import pytest

from edgeghost.tables import read_table, write_csv


def written(rows):
    stream = io.StringIO(newline="")
    assert write_csv(stream, ["a", "b"], rows) == len(rows)
    return stream.getvalue()


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1+1", "\t1", "\r1", "＝1"])
def test_text_is_never_a_live_formula(text):
    assert list(csv.reader(io.StringIO(written([(text, 1)]), newline="")))[1] == [f"'{text}", "1"]


def test_numbers_stay_numbers_with_every_digit():
    assert written([(-1, 0.1 + 0.2), (None, -1e-30)]) == "a,b\n-1,0.30000000000000004\n,-1e-30\n"


def test_what_is_written_reads_back(tmp_path):
    names = ["=1+1", '猫, "é"', "two\nlines", "a\r=1", "'quoted'"]
    path = tmp_path / "names.csv"
    path.write_bytes(written([(name, 1) for name in names]).encode())
    assert read_table(path, expect=["a"]).text("a") == names


def test_rows_are_written_as_they_come():
    stream = io.StringIO()

    def rows():
        for number in count():
            if stream.tell():
                return
            yield number, number

    assert write_csv(stream, ["a", "b"], rows()) < 10_000
