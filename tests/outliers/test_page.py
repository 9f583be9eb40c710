"""The outliers page: gestures, the exclusion on its way to other pages and reports, and the command."""

import json

import numpy as np
import pytest

import explorer as ex
from explorer.app.export import export
from explorer.cli import main
from explorer.plots.gestures import CellPicked, Lassoed, Picked
from tests.page_checks import assert_fit_for_a_worker, assert_numbers_are_exported
from tests.rkhs.outlier_samples import T, gaussian, in_channels, with_faults
from tests.sessions import assert_presentable, open_session
from tests.walk.checks import assert_no_nan
from tests.workspace.visiting import Tab, as_file

GROWTH = ex.load_curves("growth")
FAULTY = ["s11", "s12", "s13"]


def sensor_file():
    values, _ = with_faults(rng := np.random.default_rng(0), gaussian(rng, 40), 12, 8)
    curves = ex.Curves(np.roll(values, 10, axis=0), T, ids=[f"s{row + 1}" for row in range(40)])
    return as_file("sensors.csv", curves.to_frame())


def test_trials_of_one_subject_are_told_apart():
    walking = ex.load_curves("walking_force")
    table = ex.outliers(walking).to_frame()
    assert not table.duplicated(["subject", "speed", "trial"]).any()
    assert walking.naming.curve_text(3) == "S1 (slow, trial 3)"
    assert (GROWTH.naming.trials, GROWTH.naming.short_text(0)) == ({}, "boy01")


@pytest.mark.parametrize(
    ("labels", "info", "names"),
    [
        (None, {}, ["a (no. 2 of 4)", "a (no. 4 of 4)"]),
        (list("uvwxu"), {}, ["a (v)", "a (x)"]),
        (list("uuvuu"), {}, ["a (u, no. 2 of 3)", "a (u, no. 3 of 3)"]),
        (None, {"score": [3, 1, 4, 2, 1], "visit": [1, 2, 3, 5, 4]}, ["a (visit 2)", "a (visit 5)"]),
        (
            None,
            {"visit": [1, 1, 2, 2, 1], "trial": [1, 2, 1, 2, 1]},
            ["a (visit 1, trial 2)", "a (visit 2, trial 2)"],
        ),
    ],
)
def test_a_curve_is_named_within_its_subject(labels, info, names):
    naming = ex.Curves(np.eye(5), labels=labels, ids=list("aaaab"), info=info).naming
    assert [naming.short_text(row) for row in (1, 3, 4)] == [*names, "b"]


def missing(tab, every):
    return sorted(set(every) - set(tab.model.source.curves.ids))


def report_of(tab):
    return export(tab.model, "html").content.decode()


def test_a_click_follows_a_curve_and_a_loop_selects_some():
    session, measured = open_session("outliers"), ex.directional_outlyingness(GROWTH)
    assert "boy35 is odd from 8.5 to 12.5 years" in session.frame().answer
    assert "boy18 is odd" in session.frame([CellPicked("ranked", 1, 0)]).answer
    assert "girl08 is not flagged" in session.frame([Picked("magnitude-shape", 5.3, 0.6)]).answer
    session.frame([Picked("curves", 18, 250)])
    assert session.model.curve - 1 == GROWTH.values[:, -1].argmax()
    session.frame([Lassoed("magnitude-shape", np.array([-9, -3, -3, -9]), np.array([0, 0, 9, 9]))])
    assert session.model.selected == (np.flatnonzero(measured.magnitude < -3) + 1).tolist() != []


def test_a_click_on_a_boxplot_stays_in_its_class():
    session = open_session("outliers", view="boxplot")
    session.frame([Picked("boxplot-2", 18, 250)])
    assert GROWTH.ids[session.model.curve - 1] == "girl08"
    session.frame([CellPicked("farthest", 1, 0)])
    assert GROWTH.ids[session.model.curve - 1] == "girl13"


@pytest.mark.sweep
def test_the_exclusion_reaches_other_pages_with_their_scripts_and_reports():
    here = Tab("outliers").set(exclude_flagged=True)
    assert "3 of 93" in here.frame.answer
    assert "chose to exclude the 3 flagged curves" in report_of(here)
    assert (
        '"excluded_from_other_pages": outliers.curves.ids[outliers.flagged]'
        in export(here.model, "py").content.decode()
    )
    there = here.go_to("fpca")
    assert missing(there, GROWTH.ids) == ["boy18", "boy35", "girl15"]
    assert "exclude=[18, 35, 54]" in export(there.model, "py").content.decode()
    assert "boy18, boy35, girl15 were excluded as outlying, at the 1% level." in report_of(there)
    edited = there.go_to("data").set(exclude="1,18,35").go_to("fpca")
    report = report_of(edited)
    assert "The curve boy01 was excluded by hand." in report
    assert "The curves boy18, boy35 were excluded as outlying" in report
    back = edited.go_to("outliers")
    assert "An earlier search excluded 2 curves" in back.frame.answer
    assert missing(back.set(bring_back=True).go_to("fpca"), GROWTH.ids) == ["boy01"]


@pytest.mark.sweep
def test_a_file_keeps_its_exclusion_until_it_is_undone():
    here = Tab("outliers").drop(sensor_file()).set(level=1e-4).set(exclude_flagged=True)
    ids = here.model.source.curves.ids
    assert missing(Tab("fpca", here.workspace), ids) == FAULTY
    back = here.go_to("fpca").go_to("outliers")
    assert "3 of 40" in back.frame.answer
    back.set(exclude_flagged=False)
    assert missing(Tab("fpca", here.workspace), ids) == []
    assert back.titles == ["sensors.csv"]


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ("growth;classes=girl;exclude=41-45", {}),
        ("growth;exclude=1-3;flagged=0.01:2", {"n": 50}),
        ("mayonnaise;exclude=1-4;average=true", {}),
        ("gait", {"channel": "hip"}),
    ],
)
@pytest.mark.sweep
def test_the_rows_that_go_are_those_of_the_flagged_curves(data, settings):
    here = Tab("outliers").set(data=data).set(level=0.1, exclude_flagged=True, **settings)
    found, whole = here.model.search.outliers, here.model.source.whole
    flagged = {row.tobytes() for row in found.curves.values[found.flagged]}
    assert flagged
    rest = [row for row in whole.values if row.tobytes() not in flagged]
    np.testing.assert_allclose(here.go_to("fpca").model.source.whole.values, rest)


def test_other_data_start_with_nothing_excluded():
    tab = Tab("outliers").set(exclude_flagged=True).set(data="gasoline")
    assert tab.frame.carry["query"] == "data=gasoline"


def test_a_spoiled_address_is_refused_in_words():
    assert "no valid flagged" in open_session("outliers", "growth;exclude=2;flagged=x:2").frame().failure


@pytest.mark.sweep
def test_many_channels_show_the_odd_one_first():
    rng = np.random.default_rng(1)
    faulty, _ = with_faults(rng, gaussian(rng, 60), 15, 8)
    session = open_session("outliers", in_channels(*gaussian(rng, 180).reshape(3, 60, -1), faulty))
    assert_presentable(frame := session.frame())
    assert "is odd in d from" in frame.answer
    assert "d (of 4 channels)" in frame.board.figures[0].title
    assert_presentable(session.frame([{"view": "boxplot"}]))


@pytest.mark.sweep
def test_the_exports_of_two_channels():
    session = open_session("outliers", "gait", level=0.06, exclude_flagged=True)
    assert_numbers_are_exported(session, ["Outliers", "Distances", "Odd stretches", "Magnitude and shape"])
    assert_fit_for_a_worker(session)
    session.model.view = "boxplot"
    assert_numbers_are_exported(session, ["Band depths", "Sun and Genton's boxplot"])


def test_the_command(capsys):
    main(["run", "outliers", "--data", "growth", "--set", "exclude_flagged=true"])
    results = json.loads(capsys.readouterr().out)["results"]
    assert results["excluded_from_other_pages"] == GROWTH.ids[ex.outliers(GROWTH).flagged].tolist()
    assert results["odd_stretches"]["starts"] == ex.outliers(GROWTH).odd_stretches().starts.tolist()


@pytest.mark.integration
def test_one_click_excludes_and_undo_brings_back_in_the_browser(visitor, tmp_path):
    (path := tmp_path / "sensors.csv").write_bytes(sensor_file().content)
    visitor.open("outliers").drop(path).finished()
    visitor.slide("level", 0.2)
    assert "3 of 40 curves" in visitor.answer
    visitor.settled_url()
    with visitor.redrawing():
        visitor.control("exclude_flagged").click()
    assert not visitor.cut_off()
    other = visitor.another_tab()
    assert "37 independent curves" in other.open("fpca").answer
    with visitor.redrawing():
        visitor.page.get_by_role("button", name="Undo").click()
    assert "3 of 40 curves" in visitor.answer
    assert "leave out" not in visitor.answer
    assert "40 independent curves" in other.open("fpca").answer
    other.page.close()


def test_a_class_of_a_few_curves_is_drawn_without_fences():
    curves = ex.load_curves("canadian_temperature")
    session = open_session(
        "outliers", curves, view="boxplot", curve=int((curves.labels == "Arctic").argmax()) + 1
    )
    [arctic] = [figure for figure in session.frame().board.figures if "Arctic" in figure.title]
    assert arctic.note == "too few for fences"
    assert_no_nan(session.frame())
