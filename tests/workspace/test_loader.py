"""Files that are refused, that need an answer, or that belong to other files."""

import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.app.catalogue import all_pages
from explorer.app.export.script import script
from explorer.app.loader_dialog import CONTROLS
from explorer.cli import main
from explorer.data.files import DataFile, bundle, open_file
from explorer.data.options import READING_OPTIONS, Choices
from explorer.data.reader import file_outline
from explorer.plots.data.preview import cells_figure
from explorer.ui.requests import Export
from tests.data.files import VALUES, file, long, turned, wide
from tests.workspace.visiting import Tab, as_file, study

CASES = Path(__file__).parents[1] / "cases"
TWO_WAYS = file([["", *range(400, 408)], *([1001 + row, *values] for row, values in enumerate(VALUES))])
STRAY = DataFile("stray.csv", study().content.replace(b"\ns3,sound,", b"\ns3,sound,oops"))
LIST = DataFile("shopping.txt", b"milk\neggs\nbread\n")
DATED = as_file(
    "days.csv",
    pd.DataFrame(
        {
            "day": [f"{day:02}/{month:02}/2019" for month in (2, 3) for day in range(1, 11)],
            "sales": np.arange(20) % 7,
        }
    ),
)
MEASURES = pd.DataFrame(
    {
        "id": [f"s{row}" for row in range(24, 0, -1)],
        "fat": np.arange(24.0, 0, -1) + 0.5,
        "farm": ["north", "north", "south", "south"] * 6,
    }
)


def option(tab, name):
    return next(control for control in tab.reply["controls"] if control["name"] == name)


def test_the_dialog_has_every_reading_option():
    assert READING_OPTIONS.keys() <= CONTROLS.keys()


@pytest.mark.parametrize(
    "refused", [STRAY, LIST, TWO_WAYS, DataFile("empty.csv", b""), DataFile("a.png", b"\x89PNG\0\1\2")]
)
def test_a_file_that_is_not_read_changes_nothing(refused):
    tab = Tab("data").drop(study()).set(derivative=1)
    before, used = (tab.frame.answer, tab.frame.query, tab.titles), tab.workspace.used()
    assert tab.drop(refused).reply["problem"]
    assert not re.search(r"\b[Ss]et (layout|values|header|encoding|separator)", tab.reply["problem"])
    assert (tab.frame.answer, tab.frame.query, tab.titles) == before
    assert tab.dialog("use").reply["problem"]
    assert (tab.dialog("cancel").frame.answer, tab.frame.query, tab.titles) == before
    assert tab.workspace.used() == used
    assert Tab("fpca", tab.workspace).model.source.data_name == "study.csv, prepared"


def test_a_question_is_answered_from_a_list_beside_the_preview():
    tab = Tab("fpca").drop(TWO_WAYS)
    assert "Answer under “Layout”" in tab.reply["problem"]
    assert "1001" in tab.reply["preview"]
    assert option(tab, "layout")["asked"]
    assert {"rows", "columns"} <= dict(option(tab, "layout")["options"]).keys()
    assert not tab.dialog("preview", layout="columns").reply["problem"]
    assert "background:#" in tab.reply["preview"]
    assert (tab.titles, tab.model.data) == ([], "growth")
    assert tab.dialog("use").model.source.curves.n == 8
    assert tab.reloaded().model.source.curves.n == 8


def test_dates_are_asked_about_on_a_page_for_tables():
    tab = Tab("spline").drop(DATED)
    assert "Answer under “Dates”" in tab.reply["problem"]
    table = tab.dialog("preview", dates="dmy").dialog("use").reloaded().model.source.table
    assert str(table["day"][1].date()) == "2019-02-02"
    assert str(table["day"][2].date()) == "2019-02-03"


@pytest.mark.parametrize("content", [wide(), turned(wide()), long(), VALUES.tolist()])
def test_every_answer_gives_a_preview_or_a_question(content):
    tab = Tab("data").drop(file(content)).open_dialog()
    opened = tab.reply
    for control in opened["controls"]:
        for value, _ in control.get("options", [("2", ""), ("x..", "")]):
            tab.reply = opened
            reply = tab.dialog("preview", **{control["name"]: value}).reply
            assert reply["account"] or reply["problem"].endswith((".", "?"))
            assert control["name"] in [one["name"] for one in reply["controls"]]


def test_reading_a_file_otherwise_keeps_what_still_fits_of_its_preparation():
    tab = Tab("data").drop(study()).set(exclude=3, start=404, derivative=1, classes="ill")
    tab.open_dialog().dialog("preview", grid="0..1").dialog("use")
    assert "lost its crop" in tab.reply["told"]
    assert tab.model.steps == {"exclude": [3], "derivative": 1, "classes": ["ill"]}
    assert tab.go_to("fpca").model.source.t_range == (0, 1)


def test_users_text_stays_text_in_the_dialog():
    reply = Tab("data").drop(file(wide(labels=["<b>x", "y"] * 3))).open_dialog().reply
    assert "&lt;b&gt;x" in reply["preview"]
    assert "<b>x" not in reply["preview"]


@pytest.mark.parametrize("name", ["fisher", "ica"])
def test_numbered_columns_are_curves_only_if_neighbours_are_alike(name):
    rng = np.random.default_rng(0)
    scales, common = np.exp(rng.normal(size=500)), rng.normal(size=(30, 1))
    noise = rng.normal(size=(30, 500))
    for values, are_curves in (((noise + 2 * common) * scales, False), (noise.cumsum(axis=1), True)):
        table = pd.DataFrame(values, columns=[f"V{at + 1}" for at in range(500)]).assign(
            status=["a", "b"] * 15
        )
        model = Tab(name).model
        model.data = as_file("genes.csv", table)
        assert model.source.has_curves == are_curves
        assert ("read as curves" in model.source.caption()) == are_curves
        assert model.source.whole.standardise != are_curves


def pairs(points):
    first, second = np.triu_indices(len(points), 1)
    distances = ((points[first] - points[second]) ** 2).sum(axis=1)
    return pd.DataFrame({"from": first + 1, "to": second + 1, "distance": distances})


def test_a_list_of_pairs_and_a_second_matrix_survive_a_reload():
    points = np.random.default_rng(0).normal(size=(12, 2))
    tab = Tab("distances?view=dependence").drop(as_file("a.csv", pairs(points)))
    tab.drop(as_file("b.csv", pairs(points**2)), "second_matrix")
    matrices = (ex.Dissimilarities(pairs(one)) for one in (points, points**2))
    expected = ex.distance_correlation(*matrices).statistic
    assert tab.reloaded().model.results()["distance_correlation"] == pytest.approx(expected)
    theirs = Tab(tab.address).drop(as_file("a.csv", pairs(points)))
    assert "b.csv" in theirs.frame.failure
    assert theirs.drop(as_file("b.csv", pairs(points**2))).frame.answer == tab.frame.answer


def test_a_new_curve_without_values_keeps_its_row_and_a_misfit_blocks_nothing(tmp_path, monkeypatch, capsys):
    new = pd.DataFrame(ex.read_curves(study(seed=5, n=4)).to_frame()).drop(columns="label")
    new.iloc[1, 1:] = np.nan
    tab = Tab("classify").drop(study()).set(derivative=0).drop(as_file("new.csv", new), "new_curves")
    [table] = tab.ask(Export("csv", "Predictions for new curves")).frame.downloads
    rows = [line.split(",")[:2] for line in table.content.decode("utf-8-sig").splitlines()[1:]]
    assert rows == [["s1", "sound"], ["s3", "sound"], ["s4", "ill"], ["s2", ""]]
    assert "s2" in tab.frame.caption
    monkeypatch.chdir(tmp_path)
    for one in (study(), as_file("new.csv", new), misfit := file(wide(), "misfit.csv")):
        Path(one.name).write_bytes(one.content)
    with pytest.warns(UserWarning, match="s2"):
        exec(script(tab.model), variables := {})
    assert variables["results"]["new"]["ids"].tolist() == ["s1", "s3", "s4", "s2"]

    tab.drop(misfit, "new_curves")
    assert tab.ask(Export("csv", "Errors of the methods")).frame.downloads
    assert "new" not in [figure.name for figure in tab.pick("None", "new_curves").frame.board.figures]
    assert (
        main(["run", "classify", "--data", "study.csv", "--set", "derivative=0", "new_curves=misfit.csv"])
        == 2
    )
    assert "not classified" in capsys.readouterr().err


def test_a_table_about_the_curves_is_offered_for_joining(tmp_path, monkeypatch, capsys):
    tab = Tab("data").drop(study()).set(exclude=2).drop(measures := as_file("measures.csv", MEASURES))
    assert tab.reply["verb"] == "Join"
    assert "fat" not in tab.model.source.curves.info
    curves = tab.dialog("preview", join_labels="farm").dialog("use").go_to("fpca").model.source.curves
    np.testing.assert_array_equal(curves.info["fat"], np.delete(np.arange(24) + 1.5, 1))
    assert curves.classes == ("north", "south")

    theirs = Tab(tab.go_to("fpca").address).drop(study())
    assert "measures.csv" in theirs.frame.failure
    assert theirs.drop(measures).model.source.curves.classes == ("north", "south")
    tab.reply = {"name": "data", "data": tab.frame.workspace["entries"][1]["data"]}
    assert "is joined to study.csv" in tab.dialog("remove").reply["problem"]

    monkeypatch.chdir(tmp_path)
    for one in (study(), measures):
        Path(one.name).write_bytes(one.content)
    exec(script(tab.model), variables := {})
    assert variables["results"]["classes"] == ("north", "south")
    capsys.readouterr()
    assert (
        main(["run", "data", "--data", "study.csv", "--join", "measures.csv", "--join-labels", "farm"]) == 0
    )
    assert json.loads(capsys.readouterr().out)["data"]["classes"] == ["north", "south"]


def test_several_files_are_one_data_set_whether_dropped_or_named_as_a_folder(monkeypatch):
    monkeypatch.chdir(folder := CASES / "one_file_each")
    dropped = bundle([DataFile(path.name, path.read_bytes()) for path in folder.iterdir()])
    tab = Tab("data").drop(dropped)
    assert tab.model.source.curves.classes == ("barley", "wheat")
    assert Tab(tab.address).drop(open_file(folder)).frame.answer == tab.frame.answer
    with pytest.warns(UserWarning, match="grid"):
        exec(script(tab.model), variables := {})
    np.testing.assert_array_equal(variables["results"]["curves"].values, tab.model.source.curves.values)


def test_a_file_dropped_on_a_page_without_data_waits_for_the_next():
    tab = Tab("geometry").drop(study())
    assert not all_pages()["geometry"].source.forms
    assert tab.go_to("fpca").model.source.curves.n == 24


def workbook(**sheets):
    with pd.ExcelWriter(packed := io.BytesIO()) as writer:
        for name, saved in sheets.items():
            table = pd.read_csv(io.BytesIO(saved.content)) if saved else pd.DataFrame()
            table.to_excel(writer, sheet_name=name, index=False)
    return DataFile("nir.xlsx", packed.getvalue())


def test_another_sheet_is_another_data_set_and_comes_back_with_its_file():
    book = workbook(Calibration=study(), Validation=study(n=8, seed=1))
    tab = Tab("data").drop(book).set(exclude=3)
    assert "Only the sheet Calibration was read, and not Validation." in tab.frame.caption
    assert tab.open_dialog().dialog("preview", sheet="Validation").reply["verb"] == "Add"
    assert tab.dialog("use").titles == ["nir.xlsx, prepared", "nir.xlsx: Validation"]
    assert tab.model.source.curves.n == 8
    assert "Only the sheet" not in tab.frame.caption
    elsewhere = Tab(tab.address).drop(book)
    assert (elsewhere.titles, elsewhere.frame.answer) == (["nir.xlsx: Validation"], tab.frame.answer)
    assert tab.pick("nir.xlsx, prepared").model.source.curves.n == 23
    assert len(tab.open_dialog().dialog("use", sheet="Validation").titles) == 2
    tab.workspace.release()
    assert all(entry["here"] for entry in tab.ask({}).drop(book).frame.workspace["entries"])


def test_naming_the_sheet_that_was_read_adds_nothing_and_empty_sheets_go_unmentioned():
    tab = Tab("data").drop(workbook(Calibration=study(), Sheet2=None))
    assert "sheet" not in tab.frame.caption
    assert tab.open_dialog().dialog("use", sheet="Calibration").titles == ["nir.xlsx"]


def test_each_quantity_of_a_long_table_is_a_data_set_that_names_the_other():
    visits = pd.DataFrame({"id": np.repeat(list("abcdef"), 8), "week": np.tile(np.arange(8), 6)})
    visits[["SBP", "DBP"]] = np.random.default_rng(0).normal([130, 80], 5, (48, 2))
    tab = Tab("data").drop(as_file("clinic.csv", visits)).dialog("use", values="SBP")
    assert "Not read from the file: DBP." in tab.frame.caption
    titles = tab.open_dialog().dialog("use", values="DBP").titles
    assert titles == ["clinic.csv", "clinic.csv: SBP", "clinic.csv: DBP"]  # the first has both, as channels
    assert tab.model.source.curves.values.mean() == pytest.approx(visits.DBP.mean())


@pytest.mark.parametrize(
    ("table", "size"),
    [
        (ex.load_table("iris"), "150 rows and 5"),
        (ex.load_table("mcycle"), "133 rows and 2"),
        (MEASURES[["id", "fat"]], "24 rows and 2"),
        (MEASURES[["id", "farm"]], "24 rows and 2"),
    ],
)
def test_a_mere_table_on_a_page_for_curves_is_called_one(table, size):
    tab = Tab("fpca").drop(as_file("lab.csv", table))
    assert tab.reply["problem"] == f"No curves were found in lab.csv: it is a table of {size} columns."
    assert tab.reply["offer"].startswith("Load another file, or choose “A table” under “Read as”")
    assert tab.dialog("use", form="table").titles == ["lab.csv"]


def test_a_file_that_may_hold_curves_gets_the_question_first():
    visits = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 2)), columns=["a", "b"])
    for doubtful in (TWO_WAYS, as_file("visits.csv", visits.assign(id=list("uvwx") * 6))):
        assert "Answer under" in Tab("fpca").drop(doubtful).reply["problem"]
    tab = Tab("fpca").drop(as_file("lab.csv", ex.load_table("iris"))).dialog("preview", layout="long")
    assert tab.reply["problem"].startswith("Which column holds t?")


def test_a_table_that_cannot_be_joined_gets_the_reason():
    twice = pd.concat([MEASURES, MEASURES[:1].assign(fat=3.0)])
    tab = Tab("data").drop(study()).drop(as_file("lab.csv", twice))
    assert "more than once" in tab.reply["problem"]
    strangers = MEASURES[["id", "fat"]].assign(id=[f"x{row}y" for row in range(100, 124)])
    assert "Read as" in tab.drop(as_file("other.csv", strangers)).reply["offer"]


@pytest.mark.parametrize("page", ["groups", "common-pca", "classify", "logistic", "fisher", "svm"])
@pytest.mark.sweep
@pytest.mark.filterwarnings("ignore:Curves with no row")
def test_curves_that_a_joined_table_lacks_are_no_class(page):
    tab = Tab("data").drop(study()).drop(as_file("lab.csv", MEASURES[2:])).dialog("use", join_labels="farm")
    assert "unlabelled" in tab.model.source.curves.classes
    frame = tab.go_to(page).frame
    assert not frame.failure
    assert "2 of 24" in frame.caption
    assert "unlabelled" not in f"{frame.answer} {frame.caption} {frame.controls}"


@pytest.mark.parametrize("method", [ex.pointwise_test, ex.mean_test, ex.common_pca, ex.classify])
def test_the_library_refuses_to_take_missing_labels_for_a_class(method):
    curves = ex.read_curves(study())
    lacking = ex.Curves(curves.values, curves.grid, ["unlabelled"] * 3 + curves.labels[3:].tolist())
    with pytest.raises(ex.InputError, match=r"3 curves have no class.*of_classes\('ill', 'sound'\)"):
        method(lacking)


def test_the_preview_keeps_a_files_decimal_commas_on_every_line():
    rows = [f"v1.{row};{row},25;0,123456789012;{row},75" for row in range(30)]
    outline = file_outline(DataFile("commas.csv", "\n".join(["id;1;2;3", *rows]).encode()), Choices.of())
    shown = [row[1:] for row in cells_figure(outline, None).table.rows[1:]]
    assert shown == [[f"v1.{row}", f"{row},25", "0,12346", f"{row},75"] for row in range(30)]
