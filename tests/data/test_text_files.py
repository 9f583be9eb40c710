"""Text as people save it gives the curves of a clean file, or a sentence that names the cause."""

import numpy as np
import pytest

import explorer as ex
from explorer.data.options import Unclear
from tests.data.files import GRID, IDS, LABELS, VALUES, assert_clean, file, long, read, text, turned, wide
from tests.fuzz.reader import a_mangled_file_gives_data_or_a_sentence

HEADER, *BODY = wide()
EVEN = np.linspace(0, 1, 8)
CLASSES = [1, -1, 1, -1, -1, 1]
NUMBERS = VALUES.tolist()
GERMAN = text(wide(), ";").replace(".", ",")


def beside(*columns):
    """VALUES with other columns before them."""
    return [list(row) for row in zip(*columns, *VALUES.T.tolist(), strict=True)]


SAME = {
    "clean": wide(),
    "tabs": text(wide(), "\t"),
    "spaces": text(wide(), "   "),
    "bars": text(wide(), "|"),
    "a space after each comma": text(wide(), ", "),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "decimal commas in quotes": text([[f'"{cell}"'.replace(".", ",") for cell in row] for row in wide()]),
    "a title with commas above semicolons": "Meat, chopped, 2024\n\n" + GERMAN,
    "byte-order mark": text(wide()).encode("utf-8-sig"),
    "UTF-16": text(wide(), "\t", "\r\n").encode("utf-16"),
    "UTF-16 without its mark": text(wide(), "\t").encode("utf-16-le"),
    "old Mac line ends": text(wide(), end="\r"),
    "trailing separators": text(wide(), end=",,\n") + ",,,\n",
    "blank rows": [HEADER, [], *BODY[:3], [""] * 10, *BODY[3:]],
    "metadata": [["Spectra"], ["Points", 8], ["Operator", "Bo"], [], *wide()],
    "a long preamble": [*([f"# setting {i}", i] for i in range(150)), *wide()],
    "units below": [HEADER, ["", "", *["AU"] * 8], *BODY],
    "a heading above": [["", "", "Absorbance", *[""] * 7], *wide()],
    "channels above": [["", "", *(f"ch{j}" for j in range(8))], *wide()],
    "channel numbers above": [["", "", *range(1, 9)], *wide()],
    "the grid below the names": [["id", "label", *(f"V{j}" for j in range(8))], ["", "", *GRID], *BODY],
    "a repeated header": [*wide()[:4], HEADER, *BODY[3:]],
    "totals": [*wide(), ["Total", "", *VALUES.sum(axis=0)], ["Source: ours"]],
    "an unnamed index": [[number or "", *row] for number, row in enumerate(wide())],
    "R's short header": text([HEADER, *([i, *row] for i, row in enumerate(BODY, 1))], " "),
    "other descriptions": [
        ["age", "id", "weight", "label", *GRID, "batch"],
        *([30 + i, row[0], 70.5 - i, *row[1:], i % 3] for i, row in enumerate(BODY)),
    ],
    "unfamiliar names": [["Tier", "Futter", *GRID], *BODY],
    "the label last": [[row[0], *row[2:], row[1]] for row in wide()],
    "descending": [[*row[:2], *row[:1:-1]] for row in wide()],
    "out of order": [[row[j] for j in (0, 1, 5, 2, 9, 3, 4, 8, 7, 6)] for row in wide()],
    "labels in other case": wide(labels=["fat", "Lean ", " FAT", "lean", "lean", "fat"]),
    "X850": wide([f"X{t:g}" for t in GRID]),
    "850 nm": wide([f"{t:g} nm" for t in GRID]),
    "850 cm-1": wide([f"{t:g} cm-1" for t in GRID]),
    "t_850.0": wide([f"t_{t}" for t in GRID]),
    "NIR2-850": wide([f"NIR2-{t:g}" for t in GRID]),
    "in columns": [["wavelength", *IDS], ["label", *LABELS], *turned(wide())[2:]],
    "in columns, t last, with remarks": [
        [*IDS, "nm", "Remarks"],
        [*LABELS, "label", ""],
        *([*row[1:], row[0], "ok"] for row in turned(wide())[2:]),
    ],
    "turned as it is": turned(wide()),
    "in columns, the label first": [["", *LABELS], ["nm", *IDS], *turned(wide())[2:]],
    "long": long(),
    "long, other order": [[row[j] for j in (3, 2, 0, 1)] for row in long()],
    "long, other names": [["mouse", "age (days)", "mass", "diet"], *long()[1:]],
    "long, unfamiliar names": [["a", "b", "c", "d"], *long()[1:]],
    "long, no header": long()[1:],
    "long, with an index": [[number or "", *row] for number, row in enumerate(long())],
    "long, labels written once": [row if row[1] in ("t", 850) else [*row[:3], ""] for row in long()],
}


@pytest.mark.parametrize("form", SAME)
def test_these_forms_give_the_clean_curves(form):
    assert_clean(read(SAME[form]))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (NUMBERS, {"grid": EVEN, "ids": None, "labels": None}),
        ([list(GRID), *NUMBERS], {"ids": None, "labels": None}),
        (turned([list(GRID), *NUMBERS]), {"ids": None, "labels": None}),
        (BODY, {"grid": EVEN}),
        (text(beside(CLASSES), "\t"), {"grid": EVEN, "ids": None, "labels": CLASSES}),
        (text(beside([f"  {c:.7e}" for c in CLASSES]), " "), {"grid": EVEN, "ids": None, "labels": CLASSES}),
        (
            [[*row, c] for row, c in zip(NUMBERS, CLASSES, strict=True)],
            {"grid": EVEN, "ids": None, "labels": CLASSES},
        ),
        (
            beside([17, 4, 90, 33, 8, 61]),
            {"grid": EVEN, "ids": ["17", "4", "90", "33", "8", "61"], "labels": None},
        ),
        ([["", *range(8)], *beside(range(6))], {"grid": range(8), "ids": list("012345"), "labels": None}),
        ([[f"V{j}" for j in range(1, 9)], *NUMBERS], {"grid": range(1, 9), "ids": None, "labels": None}),
        (wide(ids=["007", "07", "7", "1.10", "1.1", "NA"]), {"ids": ["007", "07", "7", "1.10", "1.1", "NA"]}),
        (wide(ids=list("aabbcc")), {"ids": list("aabbcc")}),
        (wide(labels=["None", "x"] * 3), {"labels": ["None", "x"] * 3}),
        (wide(labels=["a", "", "b"] * 2), {"labels": ["a", "unlabelled", "b"] * 2}),
        (text(wide(labels=["très", "Größe"] * 3)).encode("cp1252"), {"labels": ["très", "Größe"] * 3}),
        (wide(["X.1", "X.0.5", "X0", "X0.5", "X1", "X1.5", "X2", "X2.5"]), {"grid": np.arange(-1, 3, 0.5)}),
        (wide([f"t{j}" for j in range(-2, 6)]), {"grid": range(-2, 6)}),
        (wide([f"2024-02-{d}" for d in range(22, 30)]), {"grid": range(8)}),
        (wide([f"X2024.02.{d}" for d in range(22, 30)]), {"grid": range(8)}),
        (wide([f"{d}/03/2024" for d in range(8, 16)]), {"grid": range(8)}),
        (wide([f"3/{d}/24" for d in range(8, 16)]), {"grid": range(8)}),
        (wide([f"{h}:30" for h in range(8, 16)]), {"grid": np.arange(8.5, 16)}),
        (wide([f"{h % 24:02}:00" for h in range(20, 28)]), {"grid": range(20, 28)}),
        (wide(["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug"]), {"grid": range(1, 9)}),
        (
            [["time", *range(101, 107)], *turned(wide())[2:]],
            {"ids": [str(i) for i in range(101, 107)], "labels": None},
        ),
        (
            [["t", *(f"s{i}" for i in range(6))], ["class", *CLASSES], *turned(wide())[2:]],
            {"ids": [f"s{i}" for i in range(6)], "labels": CLASSES},
        ),
        (
            [["date", *IDS], *([f"2024-01-0{j + 1}", *row] for j, row in enumerate(VALUES.T))],
            {"grid": range(8), "labels": None},
        ),
        (
            turned(
                [row for name, y in zip(IDS, NUMBERS, strict=True) for row in (["nm", *GRID], [name, *y])]
            ),
            {"labels": None},
        ),
        (
            turned(wide(ids=range(1, 7), labels=CLASSES, values=(100 * VALUES).round())),
            {"ids": list("123456"), "labels": CLASSES, "values": (100 * VALUES).round()},
        ),
        (
            long(ids=[f"a;{i}" for i in range(6)], labels=[0] * 6),
            {"ids": [f"a;{i}" for i in range(6)], "labels": [0] * 6},
        ),
        (long(ids=[1, 1, 2, 2, 3, 3]), {"ids": list("112233")}),
        ([row[:3] for row in long(ids=range(6))[1:]], {"ids": list("012345"), "labels": None}),
    ],
)
def test_grids_ids_and_labels(content, expected):
    assert_clean(read(content), **expected)


def test_rising_curves_without_a_header_keep_their_first_row():
    growth = ex.load_curves("growth")
    np.testing.assert_array_equal(read(growth.values.tolist()).values, growth.values)
    headed = read([growth.grid.tolist(), *growth.values.tolist()])
    np.testing.assert_array_equal(headed.grid, growth.grid)
    assert headed.n == growth.n


def test_whole_numbers_without_a_header_are_not_taken_for_classes():
    outlines = ex.load_curves("cortical_outline").values[:, :60].astype(int)
    assert read(outlines.tolist()).labels is None
    classed = read(np.c_[np.arange(68) % 2, outlines].tolist())
    assert (classed.classes, classed.m) == ((0, 1), 60)


@pytest.mark.parametrize("spelling", ["", "NA", "n/a", "NaN", "#N/A", "null", "-", ".", "?", "#DIV/0!"])
@pytest.mark.parametrize("row", [1, 290])
def test_a_missing_value_is_interpolated_and_marked(spelling, row):
    rows = [list(line) for line in [HEADER, *BODY * 50]]
    rows[row][5] = spelling
    curves = read(rows)
    assert np.argwhere(curves.filled).tolist() == [[row - 1, 3]]
    assert curves.values[row - 1, 3] == pytest.approx((rows[row][4] + rows[row][6]) / 2)


def test_a_row_without_values_is_announced(tmp_path):
    (path := tmp_path / "mine.csv").write_text(text([*wide()[:3], ["gus", "fat", *["NA"] * 8], *BODY[2:]]))
    with pytest.warns(UserWarning, match=r"no values: 1 of 7 curves \(gus\)"):
        assert_clean(ex.read_curves(path))


TWO_WAYS = [["", *range(400, 408)], *beside(range(1001, 1007))]


@pytest.mark.parametrize(
    ("content", "option", "answer", "shape"),
    [
        (TWO_WAYS, "layout", "columns", (8, 6)),
        (TWO_WAYS, "layout", "rows", (6, 8)),
        (beside(range(1, 7)), "layout", "rows", (6, 8)),
        ([["id", "label", *"abcdefgh"], *BODY], "layout", "rows", (6, 8)),
        (wide([f"0{d}/01/2024" for d in range(1, 9)]), "dates", "mdy", (6, 8)),
        (text(wide(values=np.full((6, 8), "1,234")), "\t"), "decimal", "point", (6, 8)),
        (
            wide([f"{part}{j}" for part in ("mean", "sd") for j in range(4)]),
            "values",
            "sd0..sd3",
            (6, 4),
        ),
        ([["id", "t", "a", "sd"], *([*row[:3], -row[2]] for row in long()[1:])], "values", "a", (6, 8)),
        ([[1, 3, 4, 9, 11, 20, 22, 40], *(VALUES.cumsum(axis=1) + 100).tolist()], "header", 1, (6, 8)),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(content, option, answer, shape):
    with pytest.raises(Unclear, match=rf"[sS]et {option} to") as question:
        read(content)
    assert question.value.option == option
    assert read(content, **{option: answer}).values.shape == shape
    assert str(answer) in question.value.answers or option == "decimal"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("Dear Bo,\nhere are the data.\nAnn\n", "no table of numbers"),
        ([HEADER], "no table of numbers"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        (text(wide()).replace(str(VALUES[0, 0]), "about 2"), "Line 2, column 3 holds 'about 2'"),
        (text([HEADER, *BODY * 50, ["z", "fat", "<0.1", *NUMBERS[0][1:]]]), "Line 302, column 3"),
        (text(wide()).replace(str(VALUES[1, 2]), "inf"), "Curve bo is infinite at 854"),
        (text(wide()).replace(str(VALUES[1, 2]), "1.8e307"), r"Curve bo is beyond ±1e\+50 at 854"),
        (text(wide()).replace(str(VALUES[1, 2]), "1\x002"), "Line 3, column 5 holds '1 2'"),
        (text(wide()).replace(",856,", ",85b,"), "'85b' is not a grid point"),
        (text(wide()).replace(",850,", ",start,"), "'start' is not a grid point"),
        (text(wide()).replace(",856,", ",854,"), "854 more than once"),
        ([HEADER, *BODY * 50, [*BODY[0], 1.5]], r"no heading \(line 302\)"),
        (text([HEADER, *BODY * 50]) + '"x,fat,1\n', "quotation mark"),
        ([*long(), *long(values=2 * VALUES)[1:]], "two values at one t, as in line 50"),
        ([*long(), ["ann", 866, 9, "lean"]], "more than one label"),
        ([*long(), ["ann", "", 9, "fat"]], "no id or no t in line 50"),
    ],
)
def test_a_bad_file_gets_a_sentence_with_its_name(content, words):
    with pytest.raises(ex.InputError, match=rf"^mine\.csv: .*{words}"):
        read(content)


def test_each_choice_can_be_overruled():
    rows = SAME["other descriptions"]
    curves = read(rows, ids="age", labels="batch", values=("852.0", "860.0"), grid=(0, 2))
    ages = [str(age) for age in range(30, 36)]
    assert_clean(curves, np.linspace(0, 2, 5), ages, [0, 1, 2] * 2, VALUES[:, 1:6])
    assert_clean(read(rows, ids="none", labels="none"), ids=None, labels=None)
    assert read([list(GRID), *NUMBERS], header="none").n == 7
    assert read(text(wide(labels=["да", "нет"] * 3)).encode("cp1251"), encoding="cp1251").classes == (
        "да",
        "нет",
    )
    for option in ("layout", "header", "ids", "labels", "grid", "values", "separator", "encoding"):
        with pytest.raises(ex.InputError, match=option):
            read(rows, **{option: "nonsense"})


@pytest.mark.parametrize("form", SAME)
def test_each_form_when_mangled_gives_data_or_a_sentence(form):
    content = file(SAME[form]).content
    a_mangled_file_gives_data_or_a_sentence(np.random.default_rng(list(form.encode())), content)


@pytest.mark.parametrize("separator", [",", " "])
def test_a_file_parsed_in_pieces_loses_and_repeats_no_row(separator, monkeypatch):
    monkeypatch.setattr("explorer.data.bulk.BLOCK_BYTES", 1000)
    monkeypatch.setattr("os.cpu_count", lambda: 4)
    ids = [str(row) if row % 500 else f"s{row}" for row in range(1, 1201)]
    values = np.random.default_rng(0).normal(size=(1200, 8))
    rows = [row for line in wide(None, values, ids, LABELS * 200) for row in (line, [])]
    assert_clean(read(text(rows, separator, "\r\n")), ids=ids, labels=LABELS * 200, values=values)


@pytest.mark.parametrize("name", ["growth", "canadian_temperature", "dti_corpus_callosum"])
def test_where_both_edges_are_numbers_the_smooth_direction_is_the_grid(name):
    values = ex.load_curves(name).thinned(31).values[:30]
    for corner, first in (("", 0), ("year", 1990)):
        for table in (values, values.T):
            rows = [[first + row, *entries] for row, entries in enumerate(table.tolist())]
            np.testing.assert_array_equal(read([[corner, *range(table.shape[1])], *rows]).values, values)


def test_where_neither_direction_is_smooth_the_reader_asks():
    noise = np.random.default_rng(0).normal(size=(20, 12)).tolist()
    rows = [[1990 + row, *entries] for row, entries in enumerate(noise)]
    with pytest.raises(Unclear, match="Set layout to rows or columns"):
        read([["year", *range(1, 13)], *rows])
    assert read([["year", *(f"s{i}" for i in range(9))], *(row[:10] for row in rows)]).n == 9


def test_a_small_matrix_of_whole_numbers_is_all_values():
    assert read("1,2,3\n4,5,7\n2,2,1\n").values.shape == (3, 3)


@pytest.mark.parametrize("separator", [";", ",", "\t", "|"])
@pytest.mark.parametrize("name", ["Probe {} ä", "plot {} of 9 in row 2"])
def test_numbers_within_names_do_not_make_spaces_the_separator(separator, name):
    ids = [name.format(number) for number in range(1, 5)]
    rows = [["5 µm", one, t, 0.5 * t + row] for row, one in enumerate(ids) for t in range(3)]
    curves = read("\n".join(separator.join(map(str, row)) for row in [["label", "id", "t", "value"], *rows]))
    assert curves.ids.tolist() == ids
    np.testing.assert_array_equal(curves.values, np.arange(4)[:, None] + [0, 0.5, 1])


def test_a_cell_may_hold_a_tab_in_a_table_that_is_mostly_empty():
    rows = [f"s{row // 4},{row % 4},{row}.5,a" for row in range(6000)]
    rows[5001] += "\tb"
    table = ex.read_table(file("\n".join(["id,t,value,note" + "," * 3000, *rows])))
    assert (table.shape, table.note.nunique()) == ((6000, 4), 2)


MARKS = {
    "({})": "minus sign",
    "{}-": "minus sign",
    "<{}": "beyond a limit",
    "{}%": "without their unit",
    "{} mV": "without their unit",
    "${}": "without their unit",
}


@pytest.mark.parametrize("mark", MARKS)
@pytest.mark.parametrize("share", [0.1, 0.7, 1])
@pytest.mark.parametrize("layout", ["rows", "columns", "long"])
def test_numbers_with_a_mark_are_named_however_many_there_are(mark, share, layout):
    values = VALUES.astype(object)
    is_marked = np.random.default_rng(0).random(values.shape) < share
    values[is_marked] = [mark.format(value) for value in VALUES[is_marked]]
    rows = wide(values=values)
    content = {"rows": rows, "columns": turned(rows), "long": long(values)}[layout]
    with pytest.raises(ex.InputError, match=rf"Line \d+, column \d+ holds .* not a number: .*{MARKS[mark]}"):
        read(content)


def test_a_long_table_whose_values_are_mostly_a_word_names_the_word():
    values = np.where(np.quantile(VALUES, 0.7) < VALUES, VALUES.astype(object), "BDL")
    with pytest.raises(ex.InputError, match="holds 'BDL', which is not a number"):
        read(long(values))


def test_values_below_a_limit_do_not_give_way_to_another_column():
    header, *body = long(np.where(np.quantile(VALUES, 0.7) < VALUES, VALUES.astype(object), "<0.5"))
    with pytest.raises(ex.InputError, match=r"holds '<0\.5'"):
        read([[*header, "weight"], *([*row, 60 + at / 7] for at, row in enumerate(body))])
