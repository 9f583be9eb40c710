"""The trajectories page: its gestures, a clinic's own files, and the command."""

import json

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.app.export import export
from explorer.cli import main
from explorer.plots.gestures import Edited, Picked
from tests.page_checks import assert_fit_for_a_worker, assert_numbers_are_exported
from tests.sessions import assert_presentable, open_session

HEADER = "patient,arm,month,count (cells/µL)\n"


@pytest.fixture
def clinic(tmp_path):
    rng, rows = np.random.default_rng(0), []
    for number in range(40):
        level, slope = rng.normal(500, 100), rng.normal(-2, 2)
        for month in [0, *np.sort(rng.choice(np.arange(1, 37), 3, replace=False))]:
            count = round(level + slope * month + rng.normal(0, 30))
            rows.append((f"P{number}", ["drug", "placebo"][number % 2], month, count))
    path = tmp_path / "clinic.csv"
    pd.DataFrame(rows, columns=HEADER.strip().split(",")).to_csv(path, index=False)
    return path


def beside(clinic, rows):
    path = clinic.with_name("new.csv")
    path.write_text(HEADER + rows, encoding="utf-8")
    return path


def test_the_slider_narrows_the_band_on_an_axis_that_holds_still():
    session = open_session("trajectories", n=60)
    whole, axis = session.model.results(), session.frame().board.figures[0].y
    figure = session.frame([{"known": "1"}]).board.figures[0]
    assert figure.y == axis
    assert [len(layer.x) for layer in figure.layers[-2:]] == [1, whole["known"] - 1]
    assert session.model.results()["width"] > whole["width"]


def test_a_click_picks_a_subject_with_all_their_visits():
    session = open_session("trajectories", n=60, known=1)
    fit = session.model.fitting.result
    row = fit.fitted[:, 30].argmax()
    session.frame([Picked("all", fit.grid[30], fit.fitted[row, 30])])
    assert (session.model.subject, session.model.known) == (fit.names[row], fit.visit_counts[row])


def test_visits_are_placed_by_hand_and_all_can_be_removed():
    session = open_session("trajectories", n=60, view="new")
    session.frame([Edited("path", np.array([3.0, 50]), np.array([400.0, 300]), 1)])
    assert session.model.visits == [(3, 400), (42, 300)]
    assert_presentable(frame := session.frame([Edited("path", np.empty(0), np.empty(0), 0)]))
    assert "With no visit known" in frame.answer


def dated_visits(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        (
            f"P{number}",
            np.datetime64("2024-01-01") + np.timedelta64(day, "D"),
            round(level + rng.normal(0, 20)),
        )
        for number, level in enumerate(rng.normal(500, 50, 80))
        for day in np.sort(rng.choice(700, 5, replace=False))
    ]
    pd.DataFrame(rows, columns=["patient", "date", "count"]).to_csv(
        path := tmp_path / "dated.csv", index=False
    )
    return path


def test_on_a_calendar_visits_are_typed_as_dates_and_a_slip_is_pointed_out(tmp_path):
    session = open_session("trajectories", dated_visits(tmp_path), view="new")
    assert "only an example" in session.frame().answer
    frame = session.frame([{"visits": "2024-03-01:450"}])
    assert [own["text"] for own in frame.controls if own["name"] == "visits"] == ["2024-03-01:450"]
    assert "at 2024-07-19 (140 days after the last visit)" in frame.answer
    assert "example" not in frame.answer
    assert "outside" not in frame.answer
    assert "A visit lies outside" in session.frame([{"visits": "2024-03-01:4500"}]).answer


def test_visits_that_were_moved_onto_a_grid_are_owned_up_to(tmp_path, clinic):
    with pytest.warns(UserWarning, match="each visit was moved"):
        curves = ex.read_curves(dated_visits(tmp_path))
    notes = " ".join(curves.notes)
    assert f"leaves {400 - curves.observed.sum()} visits fewer" in notes
    assert "moved" not in " ".join(ex.read_curves(clinic).notes)


@pytest.mark.sweep
def test_a_patients_count_in_a_year_goes_from_a_file_to_a_report(clinic, capsys):
    session = open_session("trajectories", clinic, subject="P7", ahead=12)
    expected = ex.trajectories(ex.read_curves(clinic)).subject("P7")
    report = export(session.model, "html").content.decode()
    assert expected.forecast_text in report
    assert "Prasad" in report
    tables = ["Subject's path", "Subject's visits", "Visit by visit", "Forecasts", "All paths"]
    assert_numbers_are_exported(session, tables)
    capsys.readouterr()  # the script printed its summary
    main(["run", "trajectories", "--data", str(clinic), "--set", "subject=P7"])
    assert json.loads(capsys.readouterr().out)["results"]["forecast"] == pytest.approx(expected.forecast)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "rest", ["", "N2,placebo,0,700\nN3,drug,0,250\n", "N2,placebo,3,700\nN3,drug,1,250\nN3,drug,14,300\n"]
)
def test_a_file_of_new_patients_with_one_visit_or_more(clinic, rest):
    session = open_session(
        "trajectories", clinic, view="new", new_curves=beside(clinic, "N1,drug,0,400\n" + rest)
    )
    assert_presentable(frame := session.frame())
    assert "subject N1" in frame.answer
    crowd = session.model.tab.board().rows[1][0]
    assert {layer.label for layer in crowd.layers} - {""} == ({"drug", "placebo"} if rest else {"drug"})
    typed = session.model.fitting.result.new_subject([0], [400], label="drug")
    assert session.model.results()["forecasts"]["expected"][0] == pytest.approx(typed.forecast)
    assert_numbers_are_exported(
        session, ["Forecasts", "Subject's path", "Subject's visits", "Visit by visit", "All paths"]
    )
    assert_fit_for_a_worker(session)


@pytest.mark.integration
def test_in_chromium_from_a_dropped_file_to_new_patients(visitor, clinic):
    visitor.open("trajectories").drop(clinic)
    before = visitor.answer
    visitor.click("all", 18, 650)
    assert visitor.answer != before
    with visitor.redrawing():
        visitor.page.locator("aside").get_by_text("New", exact=True).click()
    visitor.click("path", 25, 450)
    assert "From 2 visits" in visitor.answer
    visitor.upload([beside(clinic, "N1,drug,0,400\nN2,placebo,0,700\n")], "new_curves")
    assert "subject N1 at month 12" in visitor.finished().answer
