"""The chapter's gestures, uploads and plots."""

import csv
import io
import pickle
import re
import threading
import time
from urllib.parse import parse_qsl

import numpy as np
import pytest
from playwright.sync_api import expect

import explorer as ex
from explorer.app.catalogue import find_page
from explorer.app.export import export
from explorer.app.export.script import script
from explorer.data.files import open_file
from explorer.plots.gestures import Edited, Picked
from explorer.plots.layers import Handles
from explorer.stats.rkhs.point_validation import PointValidation
from explorer.ui.requests import Uploaded
from tests.data.files import file, wide
from tests.sessions import assert_presentable, flattened, open_session

GROWTH = ex.load_curves("growth")
NEW_CURVES = GROWTH.select(slice(5)).to_frame().to_csv(index=False)


@pytest.fixture
def new_file(tmp_path):
    """Five of the children without labels, at other ages."""
    path, ages = tmp_path / "new.csv", np.linspace(1, 18, 35)
    rows = [[name, *values] for name, values in zip(GROWTH.ids[::20], GROWTH.at(ages)[::20], strict=True)]
    path.write_text("\n".join(",".join(map(str, row)) for row in [["id", *ages], *rows]))
    return path


def test_predictions_for_a_file_on_another_grid(new_file):
    session = open_session("classify", data="growth", derivative="0", new_curves=new_file)
    assert_presentable(session.frame())
    content = export(session.model, "csv", "Predictions for new curves").content
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [row["predicted class"] for row in rows] == GROWTH.labels[::20].tolist()
    exec(script(session.model), variables := {})
    assert variables["results"]["new"]["predicted"].tolist() == GROWTH.labels[::20].tolist()


@pytest.mark.parametrize("adding", ["0", "1"])
def test_a_new_point_keeps_its_class_while_it_is_dragged(adding):
    session = open_session("separation", adding=adding, gap=0)
    model = session.model
    before, (x, y) = [model.class_0, model.class_1], np.transpose(model.tab.sample)
    for place in 3.1, 4.1:
        session.frame([Edited("plane", np.r_[x, place], np.r_[y, 1.9], len(x))])
    before[int(adding)] += [(4, 2)]
    assert [model.class_0, model.class_1] == before


NO_HANDLES = np.empty(0), np.empty(0), 0


def test_removing_the_last_point_of_f_leaves_the_zero_function():
    session = open_session("kernels", f="0.5:1")
    assert_presentable(frame := session.frame([Edited("builder", *NO_HANDLES)]))
    assert session.model.f == []
    assert not len(frame.board.figures[0].layers[-1].x)
    reopened = open_session("kernels", **dict(parse_qsl(frame.query)))
    assert reopened.frame().answer == frame.answer
    exec(script(session.model), variables := {})
    assert variables["results"]["squared_norm"] == variables["results"]["loeve_variance"] == 0
    session.frame([Edited("builder", np.array([0.25]), np.array([1.0]), 0)])
    assert session.model.f == [(0.25, 4)]


@pytest.mark.parametrize(
    "settings",
    [{"view": "operator"}, {"data": "growth"}, {"data": "cd4"}, {"data": "growth", "kernel": "matern"}],
)
def test_the_zero_function_lies_in_every_space(settings):
    session = open_session("kernels", f=[], **settings)
    assert_presentable(frame := session.frame())
    assert not frame.failure
    assert not session.model.results()["function_partial_sums"].any()


def test_the_last_point_of_the_logistic_model_stays():
    session = open_session("logistic", points="0.5")
    frame = session.frame([Edited("points", *NO_HANDLES)])
    assert frame.problems == ["The model needs a point: add another before removing this one."]
    assert session.model.fit.points.tolist() == session.model.points == [0.5]


def test_the_last_two_points_of_a_class_stay():
    session = open_session("separation", class_0="-1:0,-2:1", class_1="1:0,2:1", gap=0)
    frame = session.frame([Edited("plane", np.array([-2, 1, 2]), np.array([1, 0, 1]), 0)])
    assert "at least two are needed" in frame.problems[0]
    assert session.model.class_0 == [(-1, 0), (-2, 1)]


def test_only_tables_that_exist_are_offered(new_file):
    def offered(frame):
        return [part for form, part, _ in frame.exports if form == "csv" and part]

    session = open_session("classify", data="growth", derivative="0", m=8)
    before = offered(session.frame())
    assert "Predictions for new curves" not in before
    assert "Predictions for new curves" in offered(
        session.frame([Uploaded("new_curves", open_file(new_file))])
    )
    frame = session.frame([Uploaded("new_curves", file(wide()))])
    assert "850" in next(figure for figure in frame.board.figures if figure.name == "new").message
    assert offered(frame) == before
    assert "850" in session.model.results()["not_classified"]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("kernels", {"view": "functions"}),
        ("kernels", {"view": "operator"}),
        ("near-perfect", {"view": "bayes"}),
        ("near-perfect", {"view": "learned"}),
        ("separation", {"view": "plane"}),
        ("separation", {"view": "signs"}),
        pytest.param("separation", {"view": "existence", "m": 5, "n": 10}, marks=pytest.mark.sweep),
        pytest.param("separation", {"view": "limit"}, marks=pytest.mark.sweep),
        ("groups", {"view": "tests"}),
        ("groups", {"view": "alarms", "samples": 50}),
        ("classify", {"data": "growth", "derivative": "0", "m": 8, "new_curves": file(NEW_CURVES)}),
    ],
)
def test_a_tab_can_move_to_a_worker_and_its_script_needs_only_the_library(
    name, settings, tmp_path, monkeypatch
):
    session = open_session(name, **settings)
    frame, moved = session.frame(), find_page(name)(session.model.workspace)
    moved.choose(pickle.loads(pickle.dumps(session.model.chosen)))
    assert moved.answer() == pickle.loads(pickle.dumps(frame)).answer
    assert all(export(moved, form, part).content for form, part, _ in frame.exports if form == "csv")
    (tmp_path / "mine.csv").write_text(NEW_CURVES)
    monkeypatch.chdir(tmp_path)
    code = script(moved)
    assert "dashboard" not in code
    exec(code, variables := {})
    expected = {key: value for key, value in flattened(moved.results()) if value is not None}
    np.testing.assert_equal(dict(flattened(variables["results"])), expected)


def test_clicks_find_a_separating_instant_and_an_outlier():
    session = open_session("separation", view="signs", depth=0)
    found = session.model.fit.separating_depth
    session.frame([Picked("gaps", 0.2 - found, 0)])
    assert session.model.depth == found
    session = open_session("mahalanobis", view="outliers", curve=1)
    session.frame([Picked("p-values", 2.6, 10)])
    assert session.model.curve - 1 == session.model.tab.outliers.ranking[0]


def test_the_automatic_number_of_points_is_found_in_the_background(monkeypatch):
    go_on, best_count = threading.Event(), PointValidation.best_count
    monkeypatch.setattr(PointValidation, "best_count", lambda *args: go_on.wait() and best_count(*args))
    session = open_session("logistic", live=True, data="growth", n_points="auto")
    for view in "l2", "checks", "fit":
        assert_presentable(frame := session.frame([{"view": view}]))
        assert "The choice of the number of points is under way" in frame.answer
    go_on.set()
    while session.frame().answer == frame.answer:
        time.sleep(0.05)
    assert session.model.fit.points.tolist() == ex.logistic(GROWTH).points.tolist()
    session.close()


def test_every_result_has_plots():
    fit = ex.logistic(GROWTH, n_points=2)
    for result in (
        *(fit, fit.validate(), fit.stability(resamples=2), ex.l2_logistic(GROWTH, n_components=3)),
        *(
            ex.outliers(GROWTH),
            ex.invariance(GROWTH),
            ex.select_points(GROWTH, n_points=3),
            ex.learned_rules(GROWTH),
        ),
        *(ex.centroid_rule(GROWTH, n_components=3), ex.compare_classifiers(GROWTH, derivative=0)),
        *(
            ex.separation(GROWTH.at([18]), GROWTH.labels),
            ex.sign_choice(),
            ex.existence_limit(repeats=1),
            ex.mle_existence(GROWTH.thinned(4), repeats=1),
        ),
    ):
        assert ex.plot(result).traverse()


@pytest.mark.integration
def test_dragging_a_point_changes_the_verdict(visitor):
    visitor.open("separation")
    for start, end, verdict in (0.5, 0, "Quasi-separation"), (0, -2, "Overlap"):
        visitor.drag(visitor.pixel("plane", start, 0), visitor.pixel("plane", end, 0))
        expect(visitor.page.locator(".answer")).to_contain_text(verdict, timeout=30_000)


@pytest.mark.integration
def test_a_click_on_the_last_point_brings_no_others_back(visitor):
    page = visitor.open("kernels?f=0.5:1").page
    visitor.click("builder", 0.5, 0.5)
    expect(page.locator("[data-name=builder] h2")).to_contain_text(re.compile(r"= 0(?![.\d])"))
    visitor.click("builder", 0.25, 1)
    assert re.fullmatch(r"0\.25:[\d.]+", visitor.control("f").input_value())

    session = open_session("logistic", points="0.5")
    figure = next(figure for figure in session.frame().board.figures if figure.gesture == "edit")
    handles = next(layer for layer in figure.layers if isinstance(layer, Handles))
    before = visitor.open("logistic?points=0.5").finished().answer
    for _ in range(2):  # the handle is still there to be clicked
        visitor.click(figure.name, handles.x[0], handles.y[0])
        expect(page.locator(".problems")).to_contain_text("The model needs a point")
        assert visitor.answer == before


@pytest.mark.integration
def test_the_ranked_table_leads_to_a_curve(visitor):
    row = visitor.open("mahalanobis?view=outliers").page.locator("[data-name=ranked] tbody tr").nth(2)
    name = row.locator("button").nth(1).inner_text()
    with visitor.redrawing():
        row.locator("button").first.click()
    assert f"Curve {name}:" in visitor.answer


@pytest.mark.integration
def test_a_method_a_cell_and_new_curves(visitor, new_file):
    page = visitor.open("classify?data=growth&derivative=0").finished().page
    visitor.click("errors", 0.05, -3)
    assert visitor.answer.startswith("Variable selection")
    with visitor.redrawing():
        page.locator("[data-name=confusion] tbody tr").first.locator("button").nth(2).click()
    expect(page.locator("[data-name=curves] h2")).to_contain_text("of boy called girl")
    visitor.upload(new_file, "new_curves")
    expect(page.locator("[data-name=new] tbody tr")).to_have_count(5, timeout=30_000)
