"""From bytes to cells: encodings, separators, exact numbers, sheets, and files that swell when unpacked."""

import io
import tracemalloc
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import explorer as ex
from explorer.data.bundled import bundled
from explorer.data.delimited import ENCODINGS
from explorer.data.formats import file_cells
from explorer.data.options import Choices, Unclear
from explorer.data.room import allowance
from tests.data.files import (
    GRID,
    IDS,
    LABELS,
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

CASES = Path(__file__).parents[1] / "cases"
HEADINGS = ",".join(f"{t} nm" for t in range(2000)) + "\n"
SHORT_ROWS = "".join(f"{row % 7}.5,{row % 9}.25\n" for row in range(3000))


def cells(content, **options):
    return file_cells(file(content), Choices.of(**options))


def peak_bytes(work):
    cells(wide())  # imports
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def merged(rows, *ranges):
    book = openpyxl.load_workbook(io.BytesIO(workbook(A=rows)))
    for cell_range in ranges:
        book.active.merge_cells(cell_range)
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_points_between_thousands():
    path = CASES / "long_thousands_points.csv"
    expected = pd.read_csv(path, sep=";", decimal=",", thousands=".")["value"]
    curves = ex.read_curves(path)
    assert curves.values[0, 0] == 1415.9
    np.testing.assert_allclose(np.sort(curves.values[~curves.filled]), np.sort(expected), rtol=1e-15)


def counts_with_points(reaching_a_thousand):
    counts = np.random.default_rng(5).integers(100, 1000, (90, 8))
    counts[reaching_a_thousand, 3] += 1000
    written = np.array([[f"{count:,}".replace(",", ".") for count in row] for row in counts])
    return counts, long(written, ids=range(1, 91), labels=LABELS * 15)


@pytest.mark.parametrize("separator", [";", "\t"])
@pytest.mark.parametrize("reaching_a_thousand", [slice(None), [50]], ids=["all", "one far from the ends"])
def test_whole_numbers_with_points_between_thousands_are_not_taken_for_fractions(
    separator, reaching_a_thousand
):
    counts, rows = counts_with_points(reaching_a_thousand)
    content = text(
        [[f"{cell:g}" if isinstance(cell, float) else cell for cell in row] for row in rows], separator
    )
    with pytest.raises(Unclear, match=r"In 1\.\d{3} the point may mark decimals or thousands"):
        read(content)
    np.testing.assert_array_equal(read(content, decimal="comma").values, counts)


def test_commas_between_thousands_are_not_taken_for_decimal_ones_beside_semicolons():
    counts, rows = counts_with_points(slice(None))
    content = text(rows, ";").replace(".0;", ";").replace(".", ",")
    with pytest.raises(Unclear, match="the comma may mark decimals or thousands"):
        read(content)
    np.testing.assert_array_equal(read(content, decimal="point").values, counts)


@pytest.mark.parametrize(("separator", "least"), [(",", 1), ("\t", 1), (" ", 1), (";", 0)])
def test_three_decimals_raise_no_question(separator, least):
    values = (VALUES - VALUES.min() + least + 0.1).round(3)
    rows = wide(values=np.char.mod("%.3f", values), ids=range(101, 107))
    np.testing.assert_array_equal(read(text(rows, separator)).values, values)


@pytest.mark.parametrize("middle", [1000, 10_000])
@pytest.mark.parametrize("step", [2, 2.5, 2.125])
@pytest.mark.parametrize("unit", ["", " nm"])
@pytest.mark.parametrize("marks", [",.", ".,", "\u00a0,", "'."])
def test_a_grid_may_have_marks_between_thousands(marks, unit, step, middle):
    grid, written = middle + step * np.arange(-3, 5), str.maketrans(",.", marks)
    rows = wide([f"{t:,.8g}{unit}" for t in grid])
    content = text(rows, "\t").translate(written)
    assert_clean(read(content, decimal="point" if marks[1] == "." else "comma"), grid=grid)


def with_a_grid_of_thousands(layout):
    """As rows, with the grid that they mean."""
    grid = 3986 + 2 * np.arange(8)
    headings = [f"{t:,} cm-1" for t in grid]
    if layout == "channels":
        headings = [f"{channel}_{t:,}" for channel in ("hip", "knee") for t in grid]
        return wide(headings, np.hstack([VALUES, VALUES])), grid
    if layout == "long":
        rows = long()
        place, names = rows[0].index("t"), dict(zip(GRID, headings, strict=True))
        for row in rows[1:]:
            row[place] = names[float(row[place])]
        return rows, grid
    return wide(headings), grid


@pytest.mark.parametrize("layout", ["wide", "long", "channels"])
@pytest.mark.parametrize("decimal", ["point", "comma"])
def test_a_grid_whose_mark_is_not_the_decimal_one_is_asked_about(layout, decimal):
    rows, grid = with_a_grid_of_thousands(layout)
    content = text(rows, "\t").translate(str.maketrans(",.", ".," if decimal == "comma" else ",."))
    options = {"channels": "headings"} if layout == "channels" else {}
    with pytest.raises(Unclear, match=r"In 3.986 the \w+ may mark decimals or thousands"):
        read(content, **options)
    curves = read(content, decimal=decimal, **options)
    first = curves.channel("hip") if layout == "channels" else curves
    np.testing.assert_array_equal(first.grid, grid)
    np.testing.assert_array_equal(first.values, VALUES)


@pytest.mark.parametrize("first", [0, 95, 1000, 99_990])
@pytest.mark.parametrize("step", [2.125, 1000])
@pytest.mark.parametrize("decimal", ["point", "comma"])
def test_every_point_of_a_grid_is_read_with_the_same_marks(first, step, decimal):
    grid = first + step * np.arange(8)
    content = text(wide([f"{t:,.12g} nm" for t in grid]), "\t")
    content = content.translate(str.maketrans(",.", ".," if decimal == "comma" else ",."))
    assert_clean(read(content, decimal=decimal), grid=grid)
    with suppress(Unclear):
        assert_clean(read(content), grid=grid)


def test_the_order_of_a_logarithmic_grid_shows_its_thousands():
    grid = np.array([1, 10, 100, 1000, 5000, 10_000, 100_000, 500_000])
    assert_clean(read(text(wide([f"{t:,} Hz" for t in grid]), "\t")), grid=grid)


THREE_DECIMALS = (VALUES - VALUES.min() + 1).round(3)


@pytest.mark.parametrize("options", [{}, {"decimal": "comma"}, {"decimal": "point"}])
def test_commas_typed_in_a_workbook_leave_its_numbers_alone(options):
    grid = np.arange(8) / 4
    rows = wide([f"{t:.2f}".replace(".", ",") for t in grid], THREE_DECIMALS)
    assert_clean(read(workbook(A=rows), **options), grid=grid, values=THREE_DECIMALS)


@pytest.mark.parametrize(("decimal", "factor"), [("comma", 1), ("point", 1000)])
def test_the_answer_about_a_workbooks_grid_leaves_its_numbers_alone(decimal, factor):
    grid = 1 + np.arange(8) / 4
    content = workbook(A=wide([f"{t:.3f} s".replace(".", ",") for t in grid], THREE_DECIMALS))
    with pytest.raises(Unclear, match="In 1,000 the comma"):
        read(content)
    assert_clean(read(content, decimal=decimal), grid=factor * grid, values=THREE_DECIMALS)


def test_fractions_among_hundreds_raise_no_question_in_a_workbook():
    values = np.random.default_rng(5).integers(100, 1000, VALUES.shape).astype(float)
    values[2, 3] = 1.102
    assert_clean(read(workbook(A=wide(values=values))), values=values)


@pytest.mark.parametrize("spelling", ["NA", "n/a", "#N/A", "#REF!"])
@pytest.mark.parametrize("line", [2, 400])
def test_a_missing_id_among_numbers_is_no_subject(spelling, line):
    rows = long(np.tile(VALUES, (15, 1)), ids=range(1, 91), labels=LABELS * 15)
    rows[line - 1][0] = spelling
    with pytest.raises(Unclear, match=f"a value but no id or no t in line {line}"):
        read(rows)


def test_initials_that_spell_a_gap_are_an_id():
    initials = ["AB", "NA", "CD", "ND", "EF", "GH"]
    assert_clean(read(long(ids=initials)), ids=initials)


def test_a_grid_in_full_precision_does_not_split():
    curves = ex.read_curves(CASES / "long_full_precision.csv")
    assert curves.values.shape == (10, 30)
    assert not curves.filled.any()


@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (";", ","), (" ", ".")])
def test_numbers_come_back_to_the_last_bit(separator, decimal):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(1000, 4)) * 10.0 ** rng.integers(-30, 30, (1000, 4))
    np.testing.assert_array_equal(
        cells(text(values.tolist(), separator).replace(".", decimal)).numbers[:, :4], values
    )


def test_text_in_no_usual_encoding_gets_a_list_of_code_pages():
    path = CASES / "central_european.csv"
    with pytest.raises(Unclear, match="encoding") as question:
        ex.read_curves(path)
    assert (question.value.option, question.value.answers) == ("encoding", ENCODINGS)
    curves = ex.read_curves(path, encoding="cp1250")
    np.testing.assert_array_equal(curves.values, pd.read_csv(path, sep=";", encoding="cp1250").iloc[:, 2:])
    assert set(curves.classes) == {"sladká", "kyslá chuť"}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_listed_encoding_can_be_chosen(encoding):
    name = "éяαאع麦".encode(encoding, "ignore").decode(encoding)
    labels = [f"a{name}", "b"] * 3
    assert_clean(read(text(wide(labels=labels)).encode(encoding), encoding=encoding), labels=labels)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("labels", [["très", "Größe"] * 3, ["5 µm ±", "20°"] * 3])
def test_colour_codes_leave_accented_names_alone(encoding, labels):
    rows = [[f"\x1b[1;31m{cell}\x1b[0m" for cell in row] for row in wide(labels=labels)]
    assert_clean(read(text(rows).encode(encoding)), labels=labels)


@pytest.mark.parametrize("name", ["😀€™", "±±§¶", "ÿ→∑", "麦яé", "①②"])
def test_utf8_wins_however_odd_its_letters(name):
    labels = [name, "b"] * 3
    assert_clean(read(wide(labels=labels)), labels=labels)


@pytest.mark.parametrize(
    ("separator", "style"),
    [
        (" ", "a;{}"),
        (" ", "a|{}"),
        (",", "a;{}"),
        (",", "Big old oak {}"),
        (";", "Smith, J{}"),
        ("\t", "a;{}"),
    ],
)
@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (2, 0, 1)])
def test_a_sign_inside_the_ids_is_no_separator(separator, style, order):
    ids = [style.format(number) for number in range(6)]
    rows = [[row[at] for at in order] for row in long(grid=GRID.astype(int), ids=ids)]
    assert_clean(read(text(rows, separator)), ids=ids, labels=None)


@pytest.mark.parametrize(
    ("line", "separator", "row"),
    [
        ("400,5 0,25", "space", [400.5, 0.25]),
        ("400,5;0,25", "semicolon", [400.5, 0.25]),
        ("400,5", "comma", [400, 5]),
        ("Plot 3,12", "comma", [np.nan, 12]),
        ("2024-01-05 10:00:00,1.5", "comma", [np.nan, 1.5]),
        ("398,5 µm,a;82,405", "comma", [398, np.nan, np.nan, 405]),
        ("0.25", "comma", [0.25]),
    ],
)
def test_narrow_tables(line, separator, row):
    found = cells(f"{line}\n" * 9)
    assert found.known["separator"] == separator
    np.testing.assert_array_equal(found.numbers[-1], row)


def test_pieces_that_differ_in_width_and_kind_make_one_table(monkeypatch):
    for name, size in {"BLOCK_BYTES": 300, "PIECE_ROWS": 20, "PIECE_CELLS": 1}.items():
        monkeypatch.setattr(f"explorer.data.bulk.{name}", size)
    rows = [[f"{at:04}", f"{at}.5", "7", f"{at}.25"][: 4 if at % 300 < 100 else 2] for at in range(900)]
    rows[350][2], rows[640][3], rows[700] = "word", "other", []
    for quote in ("", '"'):
        found = cells([[f"{quote}{cell}{quote}" for cell in row] for row in rows])
        assert [found.row(at) for at in range(900)] == [[*row, "", "", "", ""][:4] for row in rows]
        assert np.argwhere(found.is_word).tolist() == [[350, 2], [640, 3]]


@pytest.mark.parametrize("block", [50, 10**6])
def test_a_quoted_cell_may_hold_a_line_end(block, monkeypatch):
    for name, size in {"BLOCK_BYTES": block, "PIECE_ROWS": 20, "PIECE_CELLS": 1}.items():
        monkeypatch.setattr(f"explorer.data.bulk.{name}", size)
    table = ex.read_table(file("x,remark,y\n" + "".join(f'{at}.5,"two\nlines",{at}\n' for at in range(500))))
    assert table.to_numpy().tolist() == [[at + 0.5, "two lines", at] for at in range(500)]


def test_a_merged_label_belongs_to_each_of_its_rows():
    assert ex.read_curves(CASES / "merged_labels.xlsx").labels.tolist() == list("aaaabbbb")


def test_a_merged_label_belongs_to_each_of_its_columns_and_a_merged_title_stays_one():
    rows = [["Spectra"], ["label", "a", "", "", "b"], ["nm", *IDS], *turned(wide(GRID.tolist()))[2:]]
    assert_clean(read(merged(rows, "A1:G1", "B2:D2", "E2:G2")), labels=list("aaabbb"))


def test_a_table_away_from_the_corner_keeps_its_place():
    assert np.argwhere(cells(workbook(A={"C3": 1, "D5": 2})).numbers > 0).tolist() == [[2, 2], [4, 3]]


def test_a_hidden_sheet_is_read_only_if_it_is_picked():
    content = (CASES / "hidden_first_sheet.xlsx").read_bytes()
    assert read(content).values.max() < 5
    assert (cells(content).sheets, cells(content).known["sheet"]) == (["Sheet", "shown"], "shown")
    assert read(content, sheet="Sheet").values.min() > 90


def test_a_stray_cell_matters_only_on_its_own_sheet():
    content = (CASES / "far_other_sheet.xlsx").read_bytes()
    assert cells(content).numbers.shape == (9, 11)
    assert read(content).values.shape == (8, 10)
    with pytest.raises(Unclear, match="The sheet 'notes' is too large") as question:
        read(content, sheet="notes")
    assert list(question.value.answers) == ["Sheet"]


@pytest.mark.parametrize(
    ("content", "options", "option", "answer"),
    [
        (workbook(A=wide(), B=wide()), {"sheet": "C"}, "sheet", "B"),
        (saved(np.savez, train=VALUES, test=VALUES), {}, "sheet", "test"),
        ("@problemName A\n@data\n" + "1,2.5,2:4,6.5,5\n" * 6, {"channels": "none"}, "sheet", "2"),
        (text(wide(values=np.full((6, 8), "1,234")), "\t"), {}, "decimal", "comma"),
        (text(wide() + wide()[1:] * 60, ";").replace(".", ",") + "z;fat;1.234", {}, "decimal", "comma"),
        (text(wide(labels=["très"] * 6)).encode("cp1252"), {"encoding": "utf-8"}, "encoding", "cp1252"),
    ],
    ids=["workbook", "npz", "ts", "comma or thousands", "point or thousands", "encoding"],
)
def test_a_question_lists_its_answers_and_names_no_keyword(content, options, option, answer):
    with pytest.raises(Unclear) as question:
        read(content, **options)
    assert question.value.option == option
    assert question.value.answers[answer]
    assert "set " not in question.value.cause.lower()
    assert read(content, **{option: answer}).n >= 6


@pytest.mark.parametrize(
    ("content", "last"),
    [
        (HEADINGS + SHORT_ROWS, ["0 nm", "1 nm"]),
        ("A title\n" + HEADINGS.replace(" nm", "") + SHORT_ROWS, ["0", "1"]),
        (HEADINGS + SHORT_ROWS + "1,2" + "," * 1000 + "3\n", ["0 nm", "1 nm", "1001 nm"]),
        (HEADINGS + "1,2" + "," * 1000 + "3\n" + SHORT_ROWS, ["0 nm", "1 nm", "1001 nm"]),
    ],
    ids=["headings", "a grid under a title", "a far cell below", "a far cell above"],
)
def test_columns_with_nothing_below_the_header_cost_nothing(content, last):
    with allowance(1_000_000):
        assert peak_bytes(lambda: cells(content)) < 5_000_000
    found = cells(content)
    header = content.startswith("A title")
    assert found.row(header) == last
    assert found.known["header"] == str(header + 1)
    written = [float(cell) for line in content.splitlines()[header + 1 :] for cell in line.split(",") if cell]
    body = found.numbers[header + 1 :]
    assert body[~np.isnan(body)].tolist() == written
    assert found.left_out == [f"Left out as empty below the header: {2000 - len(last):,} of 2,000 columns."]


def test_a_long_first_curve_is_no_header():
    curve = np.random.default_rng(0).normal(size=2000).tolist()
    assert cells(text([curve]) + SHORT_ROWS[:6000].rpartition("\n")[0]).numbers[0].tolist() == curve


def test_a_long_first_series_is_no_header():
    found = cells(
        "@problemName A\n@data\n" + HEADINGS.replace(" nm", "") + SHORT_ROWS[:6000].rpartition("\n")[0]
    )
    assert found.numbers[0].tolist() == list(range(2000))


def test_empty_rows_below_the_table_cost_nothing():
    with allowance(100_000):
        assert_clean(read(text(wide()) + ",,,,,,,,,\n" * 100_000))


def repeated_text():
    with zipfile.ZipFile(io.BytesIO(workbook(A=[["a", 1]]))) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    rows = "".join(f'<row r="{at}"><c r="A{at}" t="s"><v>1</v></c></row>' for at in range(1, 2000))
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    parts["xl/sharedStrings.xml"] = f"<sst><si><t>b</t></si><si><t>{'a' * 30_000}</t></si></sst>"
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
        for name, part in parts.items():
            new.writestr(name, part)
    return packed.getvalue()


SWELLING = {
    "rows that end anywhere": lambda: SHORT_ROWS * 9 + "".join("," * at + "1\n" for at in range(300)),
    "one very long id": lambda: [
        *wide(),
        *wide()[1:] * 200,
        ["a" * 9000, LABELS[0], *VALUES[0]],
        *wide()[1:] * 99,
    ],
    "small integers": lambda: saved(np.savez_compressed, X=np.ones((4000, 1000), "i1")),
    "several vectors": lambda: saved(
        np.savez_compressed, **{name: np.ones(500_000, "i1") for name in "abcdef"}
    ),
    "wide text": lambda: saved(np.savez_compressed, X=VALUES, ids=np.zeros(6, "U1000000")),
    "rows of nothing": lambda: saved(np.save, np.ones((40_000_000, 0))),
    "one long series": lambda: "@problemName A\n@data\n" + HEADINGS.replace(" nm", "") + SHORT_ROWS,
    "a far cell": lambda: workbook(A={"A1": 1, "ALL4000": 2}),
    "a text that a sheet repeats": repeated_text,
}


@pytest.mark.parametrize("name", SWELLING)
def test_a_file_that_swells_is_refused_before_it_does(name):
    content = SWELLING[name]()

    def refused():
        with allowance(20_000_000), pytest.raises(ex.InputError, match="limit for a visitor is 20 MB"):
            read(content)

    assert peak_bytes(refused) < 10_000_000


def test_the_matrices_that_are_not_chosen_stay_packed():
    content = saved(np.savez_compressed, small=VALUES, large=np.ones((1000, 1000), "i1"))
    with allowance(100_000):
        np.testing.assert_array_equal(read(content, sheet="small").values, VALUES)


def test_utf_8_with_a_few_signs_among_numbers_is_not_taken_for_a_code_page(tmp_path):
    rows = (bundled("sample_data") / "gait.csv").read_text().splitlines(keepends=True)[:121]
    (path := tmp_path / "gait.csv").write_text("".join(rows).replace("-", "−"), encoding="utf-8")
    np.testing.assert_array_equal(ex.read_curves(path).values, ex.load_curves("gait").values[:6])
