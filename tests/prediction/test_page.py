"""The regression page: gestures, second files and the command."""

import csv
import io
import json

import numpy as np
import pytest

import explorer as ex
from explorer.app.export import export
from explorer.cli import main
from explorer.plots.gestures import Edited, Lassoed, Picked
from tests.data.files import file
from tests.page_checks import assert_fit_for_a_worker, assert_numbers_are_exported
from tests.sessions import assert_presentable, open_session

PETROL = ex.load_curves("gasoline").thinned(41)


def lab_file(rows=slice(50), gaps=(), **columns):
    table = PETROL.select(rows).to_frame().rename(columns={"octane": "RON (points)"})
    table.loc[list(gaps), "RON (points)"] = np.nan
    for name, entries in columns.items():
        table.insert(1, name, entries)
    return table.to_csv(index=False)


def table_rows(session, title):
    return list(csv.DictReader(io.StringIO(export(session.model, "csv", title).content.decode("utf-8-sig"))))


def test_the_slider_redraws_the_slope_and_the_error_together():
    session = open_session("regression", m=41)
    automatic = session.model.results()
    session.model.lam = 1e-2
    figures = {figure.name: figure for figure in session.frame().board.figures}
    stiff = session.model.results()
    assert stiff["df"] < automatic["df"]
    assert stiff["cv_rmse"] > 2 * automatic["cv_rmse"]
    *_, held_out, _, marker = figures["errors"].layers
    assert marker.y[0] == stiff["cv_rmse"] == pytest.approx(held_out.y[np.isclose(held_out.x, 1e-2)][0])


def test_points_are_dragged_and_a_loop_lights_up_curves():
    session = open_session("regression", method="points", m=41)
    frame = session.frame([Edited("curves", np.array([1203.0, 1378]), np.zeros(2), 0)])
    assert session.model.results()["points"].tolist() == [1200, 1380]
    assert "flatters" in frame.answer
    assert "needs a point" in session.frame([Edited("curves", np.empty(0), np.empty(0), 0)]).problems[0]
    frame = session.frame([Lassoed("measured", np.array([80, 85, 85, 80]), np.array([0, 0, 200, 200]))])
    low = np.flatnonzero(PETROL.info["octane"] < 85)
    assert session.model.selected == (low + 1).tolist()
    np.testing.assert_array_equal(frame.board.figures[0].layers[1].y, PETROL.values[low])


@pytest.mark.sweep
def test_a_file_with_gaps_and_a_split_and_then_new_curves(tmp_path):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    old.write_text(lab_file(gaps=[2, 7], Set=np.resize(["Train", "Train", "Test"], 50)))
    table = PETROL.select(slice(50, None)).to_frame().drop(columns="octane")
    table.iloc[0, 10:14] += 0.2
    table.iloc[9, 1:] = np.nan
    table.to_csv(new, index=False)
    session = open_session("regression", old, new_curves=new)
    frame = session.frame()
    assert "no RON for 2 curves" in frame.answer
    assert "split" in [control["name"] for control in frame.controls]
    assert [row["id"] for row in table_rows(session, "Curves without a response")] == ["3", "8"]
    session.model.configure({"split": "Set", "view": "predict"})
    assert_presentable(frame := session.frame())
    assert "unlike the training curves" in frame.answer
    first, *rest, empty = table_rows(session, "Predictions for new curves")
    assert (first["unlike the training curves"], empty["id"], empty["predicted RON (points)"]) == (
        "True",
        "60",
        "",
    )
    np.testing.assert_allclose(
        [float(row["predicted RON (points)"]) for row in rest], PETROL.info["octane"][51:59], atol=1
    )
    assert_numbers_are_exported(
        session, ["Predictions for new curves", "Curves without a response", "Held-out predictions"]
    )
    assert_fit_for_a_worker(session)


def test_new_curves_that_do_not_fit_leave_the_model_and_say_why():
    short = PETROL.select(slice(4), slice(20)).to_frame().to_csv(index=False)
    session = open_session("regression", view="predict", m=41, new_curves=file(short))
    assert "must cover the range" in session.frame().board.figures[-1].message
    assert "must cover" in session.model.results()["not_predicted"]


@pytest.mark.parametrize(
    ("data", "settings", "cause"),
    [("growth", {}, "no column of numbers"), ("tecator", {"response": "label"}, "holds text")],
)
def test_data_with_nothing_to_predict(data, settings, cause):
    assert cause in open_session("regression", data, **settings).frame().failure


def test_other_data_forget_the_response_and_the_settings_of_the_last():
    session = open_session("regression", "tecator", response="water", covariates=["protein"], lam=1e-3, m=20)
    assert session.model.results()["covariates"].keys() == {"protein"}
    session.model.data = "gasoline"
    assert (
        session.model.results()["cv_rmse"]
        == ex.regress(ex.load_curves("gasoline"), "octane", method="smooth").cv_rmse
    )


@pytest.mark.sweep
def test_a_click_picks_a_method_of_the_comparison():
    session = open_session("regression", view="compare", m=20)
    frame = session.frame([Picked("methods", 0.2, -4.1)])
    assert session.model.method == "pls"
    assert frame.board.figures[1].title.startswith("PLS")


def test_the_command(capsys):
    main(
        [
            "run",
            "regression",
            "--data",
            "tecator",
            "--set",
            "response=protein",
            "method=pcr",
            "n_components=9",
        ]
    )
    results = json.loads(capsys.readouterr().out)["results"]
    assert (
        results["cv_rmse"]
        == ex.regress(ex.load_curves("tecator"), "protein", method="pcr", n_components=9).cv_rmse
    )


@pytest.mark.integration
def test_a_dropped_file_dragged_points_and_a_second_file_in_the_browser(visitor, tmp_path):
    old, new = tmp_path / "lab.csv", tmp_path / "batch.csv"
    old.write_text(lab_file())
    new.write_text(lab_file(slice(50, None)))
    visitor.open("regression").drop(old).finished()
    assert "predicts RON" in (automatic := visitor.answer)
    visitor.slide("lam", 0.9)
    assert visitor.answer != automatic
    visitor.choose("method", "points")
    visitor.click("curves", 1000, 0.7)
    assert "1000" in visitor.control("points").input_value()
    with visitor.redrawing():
        visitor.page.get_by_text("Predict", exact=True).click()
    visitor.upload(new, "new_curves").finished()
    assert "For 10 curves, the predicted RON" in visitor.answer
    assert not visitor.cut_off()


@pytest.mark.parametrize("sample", ["gasoline", "tecator"])
def test_at_either_end_of_the_slider_the_slope_and_its_marker_are_in_view(sample):
    session = open_session("regression", sample)
    for end in session.model.param["lam"].softbounds:
        figures = {figure.name: figure for figure in session.frame([{"lam": str(end)}]).board.figures}
        assert figures["errors"].layers[-1].y[0] < figures["errors"].y.limits[1]
        assert np.abs(figures["slope"].data_limits(1)).max() > figures["slope"].y.limits[1] / 10
        assert "−0.00 " not in figures["measured"].note
