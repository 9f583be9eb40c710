"""Workbooks, NumPy arrays, the UCR archive, DataFrames, tables, and the limits."""

import datetime
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.data.bundled import bundled
from explorer.data.samples import TABLE_SAMPLES
from tests.data.files import (
    GRID,
    IDS,
    LABELS,
    OLD_WORKBOOK,
    VALUES,
    assert_clean,
    file,
    long,
    read,
    saved,
    text,
    turned,
    wide,
    workbook,
)

BARE = {"grid": np.linspace(0, 1, 8), "ids": None, "labels": None}


def test_a_workbook_opens_on_its_first_table_and_has_a_choice_of_sheet():
    content = workbook(
        About=[["Read me"]], Raw=[["Title"], [], *wide(GRID.tolist())], Twice=wide(values=2 * VALUES)
    )
    assert_clean(read(content))
    assert_clean(read(content, sheet="Twice"), values=2 * VALUES)
    assert_clean(read(content, sheet=3), values=2 * VALUES)
    with pytest.raises(ex.InputError, match="Set sheet to About or Raw or Twice"):
        read(content, sheet="Other")


def test_dates_and_times_in_a_workbook():
    assert_clean(read(workbook(A=wide([datetime.date(2024, 1, d) for d in range(1, 9)]))), grid=range(8))
    assert_clean(read(workbook(A=turned(wide([datetime.time(h) for h in range(8)])))), grid=range(8))


def test_the_old_excel_format():
    assert_clean(read(OLD_WORKBOOK))
    assert_clean(read(OLD_WORKBOOK, sheet="Dated"), grid=range(8))


def test_bytes_in_a_record_array_are_text_and_impossible_letters_are_refused():
    records = np.array(list(zip(IDS, VALUES[:, 0], strict=True)), [("id", "S4"), ("dose", float)])
    assert ex.read_table(file(saved(np.save, records)))["id"].tolist() == IDS
    for letter in (0xD800, 0x110000):
        labels = np.full(6, letter, "<u4").view("<U1")
        with pytest.raises(ex.InputError, match="cannot be read as a NumPy array"):
            read(saved(np.savez, X=VALUES, y=labels))


@pytest.mark.filterwarnings("error")
def test_a_signalling_nan_is_a_gap_like_any_other():
    values = VALUES.copy()
    values.view(np.uint64)[2, 3] = 0x7FF00000000007A2  # R's NA
    assert np.argwhere(read(saved(np.save, values)).filled).tolist() == [[2, 3]]
    assert ex.read_table(file(saved(np.save, values))).isna().to_numpy().sum() == 1


def test_numpy_files():
    assert_clean(read(saved(np.save, VALUES)), **BARE)
    assert_clean(read(saved(np.save, VALUES.T), layout="columns"), **BARE)
    assert_clean(read(saved(np.savez, values=VALUES, grid=GRID, labels=LABELS, ids=IDS)))
    assert_clean(read(saved(np.savez_compressed, X=VALUES.T, t=GRID, y=LABELS)), ids=None)
    assert_clean(read(saved(np.savez, X=VALUES, y=LABELS)), **BARE | {"labels": LABELS})
    assert_clean(read(saved(np.savez, **{name: column for name, *column in turned(long())})))
    both = saved(np.savez, train=VALUES, test=2 * VALUES)
    with pytest.raises(ex.InputError, match="Set sheet to train or test"):
        read(both)
    assert_clean(read(both, sheet="train"), **BARE)


def test_pickles_are_never_loaded():
    for save in (np.save, np.savez):
        with pytest.raises(ex.InputError, match="pickled"):
            read(saved(save, np.array([[{}, 1]], object)))


def test_the_ts_format():
    head = "# A remark\n@problemName Meat\n@timeStamps {}\n@classLabel true fat lean\n@data\n"
    series = [",".join(map(str, row)) for row in VALUES]
    plain = head.format("false") + text(zip(series, LABELS, strict=True), ":")
    assert_clean(read(plain), **BARE | {"labels": LABELS})
    assert read(plain.replace(str(VALUES[2, 3]), "?")).filled.sum() == 1
    double = head.format("false") + text(zip(series[::-1], series, LABELS, strict=True), ":")
    assert_clean(read(double).channel("dimension 2"), **BARE | {"labels": LABELS})
    with pytest.raises(ex.InputError, match="2 dimensions"):
        read(double, channels="none")
    assert_clean(read(double, sheet=2), **BARE | {"labels": LABELS})
    pairs = [",".join(f"({t},{y})" for t, y in zip(GRID, row, strict=True)) for row in VALUES]
    assert_clean(read(head.format("true") + text(zip(pairs, LABELS, strict=True), ":")), ids=list("123456"))


def test_curves_takes_a_dataframe():
    header, *body = wide()
    frame = pd.DataFrame(body, columns=header)
    assert_clean(ex.Curves(frame))
    assert_clean(ex.Curves(frame.set_index(["id", "label"])))
    assert_clean(ex.Curves(pd.DataFrame(long()[1:], columns=long()[0])))
    assert_clean(ex.Curves(pd.DataFrame(VALUES, index=IDS, columns=GRID), labels=LABELS))
    assert_clean(ex.Curves(pd.DataFrame(VALUES.T, index=GRID, columns=IDS)), labels=None)
    assert_clean(ex.Curves(pd.DataFrame(VALUES.T, index=GRID.astype(int), columns=IDS)), labels=None)
    days = pd.date_range("2024-01-01", periods=8)
    assert_clean(ex.Curves(pd.DataFrame(VALUES.T, index=days, columns=IDS)), grid=range(8), labels=None)
    assert_clean(ex.Curves(pd.DataFrame(VALUES)), **BARE)
    assert_clean(ex.Curves(pd.DataFrame(VALUES, index=IDS)), grid=range(8), labels=None)
    assert_clean(ex.Curves(pd.DataFrame(VALUES), GRID, LABELS, IDS))
    assert_clean(
        ex.Curves(frame.iloc[[0, 2, 5]]),
        ids=["ann", "cy", "flo"],
        labels=["fat"] * 3,
        values=VALUES[[0, 2, 5]],
    )


@pytest.mark.parametrize("name", TABLE_SAMPLES)
def test_a_clean_table_is_what_pandas_reads(name):
    table, expected = (
        ex.load_table(name),
        pd.read_csv(bundled("sample_data") / f"{name}.csv", dtype={"station": str}),
    )
    if "date" in expected:
        expected["date"] = pd.to_datetime(expected["date"])
    pd.testing.assert_frame_equal(table, expected, check_dtype=False)


@pytest.mark.parametrize(
    "content",
    [
        "Trial 4\n\nday;dose;site\n13.01.2024;1,5;A\n14.01.2024;2,25;B\n15.01.2024;NA;A\n",
        "Points,3\nday,dose,site\n(date),(mg),\n1/13/2024,1.5,A\n1/14/2024,2.25,B\n1/15/2024,,A\n",
        '"","day","dose","site"\n"1","2024-01-13",1.5,"A"\n"2","2024-01-14",2.25,"B"\n"3","2024-01-15",NA,"A"\n',
    ],
)
def test_tables_as_people_save_them(content):
    days = pd.date_range("2024-01-13", periods=3)
    expected = pd.DataFrame({"day": days, "dose": [1.5, 2.25, np.nan], "site": list("ABA")})
    table = ex.read_table(file(content))
    pd.testing.assert_frame_equal(table, expected, check_dtype=False)
    assert [kind.kind for kind in table.dtypes] == list("MfO")


@pytest.mark.parametrize("names", [["Oslo", "Rome", "Riga"], ["1", "2", "3"]])
def test_a_square_matrix_keeps_its_row_names(names):
    matrix = [[0, 2.5, 1], [2.5, 0, 2], [1, 2, 0]]
    table = ex.read_table(
        file([["", *names], *([name, *row] for name, row in zip(names, matrix, strict=True))])
    )
    assert list(table) == ["name", *names]
    assert table["name"].tolist() == names
    assert table[names].to_numpy().tolist() == matrix


def test_a_table_without_a_header_loses_no_row():
    assert ex.read_table(file("1,2.5\n2,3.5\n3,1\n")).shape == (3, 2)
    assert ex.read_table(file("x,y\n1,2.5\n2,3.5\n")).shape == (2, 2)
    with pytest.raises(ex.InputError, match="Line 2, column 2 holds 'high'"):
        ex.read_table(file("x,y\n1,high\n2,3.5\n3,4.5\n4,1.5\n"))


def test_past_a_limit_the_refusal_states_it(tmp_path):
    with (large := tmp_path / "large.csv").open("wb") as opened:
        opened.truncate(100_000_001)
    with pytest.raises(ex.InputError, match="limit of 100 MB"):
        ex.read_curves(large)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.filelist[0].file_size = 10**9
    for content, words in [
        ("id,1,2\n" + "a,1.5,2\n" * 100_001, "100,001 curves, and the limit is 100,000"),
        ([["id", *range(20_001)], ["a", *[0.5] * 20_001]], "20,001 points, and the limit is 20,000"),
        ("1,2\n" * 1000 + "3," * 60_000, "limit is 50,000,000"),
        (workbook(A={"A1": 1, "XFD1048576": 2}), "limit is 5,000,000"),
        (packed.getvalue(), "limit of 400 MB"),
        (
            saved(np.save, VALUES).replace(b"(6, 8), }          ", b"(600000, 800000), }"),
            "limit is 50,000,000",
        ),
        (saved(np.save, VALUES)[:200], "cut short"),
        (workbook(A=wide())[:900], "damaged"),
    ]:
        with pytest.raises(ex.InputError, match=words):
            read(content)
