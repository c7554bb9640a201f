"""Grids as CSV."""

from pathlib import Path

import numpy as np
import pytest
from command import assert_same, fails, noise, ramp, saved, succeeds, values_of, warns, written

CLEAN = "1.5,2,3\n4,-5,nan\n"
FORMS = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "title and headings": "Heights, 2024 survey\n\na,b,c\n" + CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "savetxt": "# a note\n1.5e0 2 3\n4 -5 nan\n",
    "margins": ",,,,\n,1.5,2,3,\n\n,4,-5,nan,\n",
    "labels": "site,a,b,c\nnorth,1.5,2,3\nsouth,4,-5,nan\n",
    "pandas": ",0,1,2\n0,1.5,2,3\n1,4,-5,nan\n",
    "R": '"","V1","V2","V3"\n"1",1.5,2,3\n"2",4,-5,NaN\n',
    "R's table": '"V1" "V2" "V3"\n"1" 1.5 2 3\n"2" 4 -5 NaN\n',
    "pandas with an empty column": ",a,b,c,d\n0,1.5,2,3,\n1,4,-5,nan,\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_grid(form):
    assert_same(values_of(written("a.csv", FORMS[form])), np.array([[1.5, 2, 3], [4, -5, np.nan]]))


@pytest.mark.parametrize("content", ["a,b\n1,2\n,\n3,4\n,\n", 'a\n1\n""\n3\n'])
def test_a_row_of_empty_cells_inside_the_grid_is_warned_of(content):
    assert "a.csv:3: a row of empty" in warns("convert", written("a.csv", content), "b.npy")
    assert len(np.load("b.npy")) == 2


def test_a_last_row_of_totals_is_left_out_with_a_warning():
    path = written("a.csv", "site,a,b\ntotal,1,2\nsouth,3,4\nTotal,4,6\n")
    assert "a.csv:4: the row of totals" in warns("convert", path, "b.npy")
    assert np.load("b.npy").tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    "content",
    [
        'Heights\n"1,0",2\n"3,0",4\n',
        '"Heights"\n"1,0",2\n"3,0",4\n',
        ",Table one,,units\n1,2,,\n3,4,,\n",
        ",a,b\n1,2\n3,4\n",
        "stat,a,b\nmean,1,2\nsum,3,4\n",
    ],
)
def test_values_are_not_taken_for_labels_or_totals(content):
    assert values_of(written("a.csv", content)).tolist() == [[1, 2], [3, 4]]


def test_a_grid_in_a_margin_may_start_with_a_count():
    assert values_of(written("a.csv", ",0,1\n,2,3\n")).tolist() == [[0, 1], [2, 3]]


@pytest.mark.parametrize("shape", [(3, 4), (5,), (1, 3)])
@pytest.mark.parametrize("dtype", ["f8", "i4"])
def test_a_grid_comes_back_exactly(shape, dtype):
    values = noise(*shape, dtype=dtype)
    succeeds("convert", saved("a.npy", values), "a.csv")
    assert_same(values_of("a.csv"), values.astype("f8"))
    assert_same(np.loadtxt("a.csv", delimiter=","), values.astype("f8").squeeze())


def test_a_slice_of_a_volume_is_written_as_rows():
    succeeds("convert", saved("a.npy", ramp(2, 3, 1)), "a.csv")
    assert Path("a.csv").read_text() == "0,10,20\n100,110,120\n"


def test_columns_may_be_channels():
    table = written("a.csv", "lift,drag\n0,10\n1,30\n")
    assert succeeds("sample", table, written("p.csv", "0.5\n"), "--channels") == "0.5,20\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1,2\n3\n", ":2: the row does not fill the same 2 columns as line 1"),
        (",7,8\n1,2,3\n", ":2: the row does not fill the same 2 columns as line 1"),
        ("1,2,3\n\n4,,6\n", ":3: column 2 is empty"),
        ("a,b\n1,2\nx,4\n", ":3: 'x' in column 1 is not a number"),
        ("x,2\n3,4\n", ":2: the first column has a word on line 1"),
        ("a,b\n,2\n3,4\n", ":2: column 1 is empty"),
        ("just words\n", ": the file is text, with no row of numbers"),
    ],
)
def test_what_is_wrong_is_named_with_its_line(content, cause):
    assert "a.csv" + cause in fails("info", written("a.csv", content))


def test_a_volume_is_refused():
    assert "CSV holds rows and columns" in fails("convert", saved("a.npy", ramp(2, 2, 2)), "a.csv")
