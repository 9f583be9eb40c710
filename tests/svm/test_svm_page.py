from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import explorer as ex
from explorer.app.export.script import script
from explorer.plots.gestures import Edited
from explorer.plots.registry import board_of
from tests.sessions import assert_presentable, open_session


def test_added_points_keep_their_classes_when_one_is_removed(capsys):
    session = open_session("svm", lam=0.001, n=40)
    session.frame([Edited("boundary", np.array([0.1]), np.array([0.2]), 0)])
    session.frame([{"new_class": "2"}, Edited("boundary", np.array([0.1, 1]), np.array([0.2, 1]), 1)])
    assert session.model.results()["labels"][40:].tolist() == [1, 2]
    session.frame([Edited("boundary", np.array([1.0]), np.array([1.0]), 0)])
    exec(script(session.model), variables := {})
    assert variables["results"]["labels"][40:].tolist() == [2]
    assert variables["results"]["x"][40:].tolist() == [[1, 1]]


def clicked(x, y):
    return Edited("boundary", np.array([x]), np.array([y]), 0)


def test_an_added_point_keeps_its_class_however_the_classes_are_merged():
    session = open_session("svm", data="iris", kernel="linear", positive="setosa", new_class="setosa")
    session.frame([clicked(4.0, 1.0)])
    for change, label in [
        ({}, "setosa"),
        ({"positive": "virginica"}, "not virginica"),
        ({"view": "classes"}, "setosa"),
        ({"view": "losses", "positive": "setosa"}, "setosa"),
    ]:
        assert_presentable(session.frame([change]))
        rows = session.model.fit.sample
        assert (rows.x[150:].tolist(), rows.labels[150:].tolist()) == ([[4, 1]], [label])


@pytest.mark.parametrize(
    ("view", "example", "tab_that_takes_it", "tab_that_does_not"),
    [
        ("margins", "", "losses", "classes"),
        ("margins", "ring", "losses", "classes"),
        ("losses", "", "margins", "classes"),
        ("classes", "three-clouds", "classes", "margins"),
    ],
)
def test_added_points_stay_with_their_example(view, example, tab_that_takes_it, tab_that_does_not):
    session = open_session("svm", view=view, example=example, n=30, kernel="linear", new_class="2")
    model = session.model
    session.frame([clicked(0.5, 0.25)])
    first = model.fit.sample
    assert first.labels[30:].tolist() == [2]
    for tab in tab_that_takes_it, tab_that_does_not, view:
        assert_presentable(frame := session.frame([{"view": tab}]))
        assert not frame.failure
        if tab == tab_that_does_not:
            assert len(model.fit.sample.x) == 30
        else:
            np.testing.assert_array_equal(model.fit.sample.x, first.x)
            np.testing.assert_array_equal(model.fit.sample.labels, first.labels)
        assert open_session("svm", **dict(parse_qsl(frame.query))).frame().answer == frame.answer


def test_another_example_starts_without_added_points():
    session = open_session("svm", n=30, kernel="linear")
    session.frame([clicked(0.5, 0.25)])
    assert "added" not in session.frame([{"example": "ring"}]).query


@pytest.mark.parametrize("view", ["margins", "losses", "classes"])
@pytest.mark.parametrize("columns", ["day", "day,size", "day,size,same"])
def test_an_untidy_table_in_every_view(view, columns):
    rng = np.random.default_rng(0)
    kind = pd.Series(rng.choice(["a", "b", "<i>c"], 45))
    day = pd.date_range("2024-01-01", periods=45)
    table = pd.DataFrame(
        {"day": day, "size": rng.normal(size=45), "same": 1, "kind": kind.mask(kind.index == 3)}
    )
    frame = open_session("svm", (table), view=view, columns=columns, kernel="linear", added="19730:0").frame()
    assert_presentable(frame)
    assert not frame.failure
    assert "Left out for a gap: 1" in frame.caption
    assert all(tick.startswith("2024-0") for tick in frame.board.figures[0].x.ticks.values())


def test_a_result_has_plots():
    sample = ex.simulate_labelled(n=40)
    figures = board_of(ex.svm(sample.x, sample.y, width=1)).figures
    assert [figure.name for figure in figures] == ["boundary", "margins", "validation"]


@pytest.mark.integration
def test_a_click_adds_a_point_and_another_takes_it_away(visitor):
    visitor.open("svm?lam=0.001").finished().click("boundary", 1.5, 0.9)
    expect(visitor.page.locator(".answer")).to_contain_text("of the 121")
    visitor.click("boundary", 1.5, 0.9)
    expect(visitor.page.locator(".answer")).to_contain_text("of the 120")


def test_a_samples_usual_columns_never_include_the_class():
    assert "bmi" not in open_session("svm", "wesdr", label="bmi").model.columns
