"""A point of the axis reads as a date, or as a number with its unit."""

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.plots.columns import points_axis
from explorer.plots.registry import board_of
from explorer.stats.axis_words import point_texts, points_text, stretch_text, value_texts
from explorer.stats.headers import squared, valued
from tests.sessions import open_session

GRID = np.arange(0.0, 70, 7)


@pytest.mark.parametrize(
    ("t_name", "points", "stretch", "value"),
    [
        ("t", "t = 7 and 21", "from t = 7 to 21", "x(7)"),
        ("position", "position = 7 and 21", "from position = 7 to 21", "value at position = 7"),
        ("week", "week 7 and 21", "from week 7 to 21", "value at week 7"),
        ("Hours", "7 and 21 hours", "from 7 to 21 hours", "value at 7 hours"),
        ("time (min)", "7 and 21 min", "from 7 to 21 min", "value at 7 min"),
        ("stance (%)", "7 and 21%", "from 7 to 21%", "value at 7%"),
        (
            "days since 2023-01-02",
            "2023-01-09 and 2023-01-23",
            "from 2023-01-09 to 2023-01-23",
            "value at 2023-01-09",
        ),
        (
            "shift (hours since 2023-01-02)",
            "2023-01-02 07:00 and 2023-01-02 21:00",
            "from 2023-01-02 07:00 to 2023-01-02 21:00",
            "value at 2023-01-02 07:00",
        ),
    ],
)
def test_points_in_words(t_name, points, stretch, value):
    assert points_text(t_name, GRID, [7, 21]) == points
    assert stretch_text(t_name, GRID, 7, 21) == stretch
    assert value_texts("x(t)", t_name, GRID, [7]) == [value]


@pytest.mark.parametrize("t_name", ["t", "days since 2023-01-02", "hours since 2023-01-02"])
@pytest.mark.parametrize("step", [1e-4, 1 / 3, 1, 5.571, 400])
def test_the_points_of_a_grid_all_read_differently(t_name, step):
    grid = 0.5 + step * np.arange(30)
    assert len(set(point_texts(t_name, grid, grid))) == len(grid)


@pytest.mark.parametrize(("unit", "per_day"), [("days", 1), ("hours", 24)])
def test_a_date_tick_stands_at_its_date(unit, per_day):
    axis = points_axis(f"{unit} since 2023-01-02", (0, 273 * per_day))
    assert axis.label == "date"
    assert len(axis.ticks) > 1
    for place, name in axis.ticks.items():
        assert np.datetime64(name, "D") - np.datetime64("2023-01-02") == np.timedelta64(
            round(place / per_day), "D"
        )


def test_both_axes_of_a_kernel_have_dates():
    curves = ex.Curves(np.random.default_rng(0).normal(size=(20, 10)), GRID, t_name="days since 2023-01-02")
    figures = {figure.name: figure for figure in open_session("kernels", curves).frame().board.figures}
    assert figures["covariance"].x.dated
    assert figures["covariance"].y == figures["covariance"].x


def test_a_classifier_may_skip_crowded_dates():
    days = pd.date_range("2023-01-02", periods=40, freq="7D")
    table = pd.DataFrame({"day": days, "dose": np.sin(np.arange(40)), "group": ["a", "b"] * 20})
    axis = board_of(ex.svm(table[["day", "dose"]], table["group"], lam=0.1, width=1)).figures[0].x
    assert (axis.label, bool(axis.ticks), axis.may_skip_ticks) == ("day", True, True)


def test_an_axis_beyond_the_calendar_keeps_its_numbers():
    assert points_axis("days since 2023-01-02", (0, 1e9)).ticks is None


@pytest.mark.parametrize(
    ("name", "mean", "variance"),
    [
        ("x(t)", "mean", "variance"),
        ("sales", "mean (sales)", "variance of sales"),
        ("glucose (mg/dL)", "mean (glucose, mg/dL)", "variance of glucose ((mg/dL)²)"),
    ],
)
def test_a_header_names_the_quantity_and_its_unit(name, mean, variance):
    naming = ex.Curves([[1, 2], [3, 5]], value_name=name).naming
    assert (valued("mean", naming), squared("variance", naming)) == (mean, variance)
