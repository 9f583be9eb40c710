"""A page never leaves out a row, a column or a group without saying so."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.app.catalogue import all_pages
from explorer.app.export.json_report import report
from explorer.sources.classes import GroupSource, TwoClassSource
from explorer.sources.curves import CurveSource
from explorer.sources.omissions import Omission, sentences
from explorer.sources.tables import TableSource
from tests.sessions import assert_presentable, open_session
from tests.workspace.visiting import as_file

SIZES = {"ash": 16, "birch": 14, "cedar": 12, "yew": 1}
CURVES, POINTS, ROWS, MEASURES = sum(SIZES.values()), 24, 60, 25
NOTE = "Left out by the reader: a row of totals."
EVERY_TAB = [
    (name, view if len(page.declared_tabs) > 1 else None)
    for name, page in all_pages().items()
    for view in page.declared_tabs
]
SERIES_TABS = ("prior", "chains")
# These are offered only for a simulation, or only for a file.
WITHOUT_OBJECTS = [("groups", "alarms"), ("regression", "slopes"), ("data", "reading")]


def tabs_on(kind):
    return [(name, view) for name, view in EVERY_TAB if isinstance(all_pages()[name].source, kind)]


def awkward_curves():
    """Three classes and a fourth of one curve."""
    labels = np.repeat(list(SIZES), list(SIZES.values()))
    values = np.random.default_rng(0).normal(size=(CURVES, POINTS)).cumsum(axis=1)
    return ex.Curves(values + (labels == "ash")[:, None], np.arange(POINTS) + 400, labels, notes=[NOTE])


def awkward_table(gaps=True):
    """An id, many measurements of which each has its own gaps, a constant, dates, free text and three classes."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(ROWS, MEASURES))
    if gaps:
        values[np.arange(MEASURES) * 2, np.arange(MEASURES)] = np.nan
    measures = pd.DataFrame(values, columns=[f"gene {letter}" for letter in "abcdefghijklmnopqrstuvwxy"])
    others = {
        "dose": 1.5,
        "day": pd.date_range("2024-01-01", periods=ROWS),
        "remark": rng.choice([f"note {letter}" for letter in "abcdefghijklmnopqrstuvwxy"], ROWS),
        "class": np.repeat(["ash", "birch", "cedar"], [24, 20, 16]),
        "yield": rng.normal(size=ROWS),
    }
    table = pd.concat(
        [pd.DataFrame({"patient_id": np.arange(ROWS) + 101}), measures.assign(**others)], axis=1
    )
    table.attrs["notes"] = (NOTE,)
    return table


def shown(name, view, data, **settings):
    """The model, its caption, and the counts of its report by unit and reason, each of which the caption has too."""
    session = open_session(name, data, **({"view": view} if view else {}), **settings)
    assert_presentable(frame := session.frame())
    assert not frame.failure
    left_out = report(session.model)["data"].get("left_out", [])
    for entry in left_out:
        assert all(name in frame.caption for name in entry["names"])
        is_named_in_full = entry["unit"] == "column" and entry["count"] == len(entry["names"])
        assert (
            is_named_in_full or f"{entry['count']:,} of {entry['total']:,} {entry['unit']}" in frame.caption
        )
    return session.model, frame.caption, {(one["unit"], one["reason"]): one["count"] for one in left_out}


def total(counts, unit):
    return sum(count for (own, _), count in counts.items() if own == unit)


def fitted_rows_and_columns(name, view, model):
    """From the fit itself, and not from what the page declares."""
    fit = model.fit
    match name, view:
        case (("spline" | "inverse" | "surfaces" | "anova"), _):
            return len(fit.data.used), 1 + fit.data.x.reshape(ROWS, -1).shape[1]
        case "svm", _:
            return len(fit.sample.x), 1 + len(fit.sample.names)
        case "lasso", "variables":
            return len(fit.path.x), 1 + len(fit.path.names)
        case "lasso", _:
            return len(fit.y if view == "spikes" else fit.path.y), 2
        case "distances", "dependence":
            return fit.n, 2
        case "distances", _:
            return len(fit.coordinates) + (view == "place"), 20 + 1
    return model.cases.n, 1 + model.cases.d


def test_every_page_is_covered_below_or_takes_no_data():
    covered = {name for name, _ in tabs_on(CurveSource | TableSource)}
    assert all("data" not in page.setting_names for name, page in all_pages().items() if name not in covered)


@pytest.mark.sweep
@pytest.mark.parametrize(("name", "view"), tabs_on(TableSource))
def test_a_page_accounts_for_every_row_and_column_of_a_table(name, view):
    takes_gaps = name not in ("fisher", "ica")
    settings = {"distances": {"objects": 20}, "fisher": {"d": 5}}.get(name, {})
    model, caption, counts = shown(name, view, table := awkward_table(takes_gaps), **settings)
    rows, columns = fitted_rows_and_columns(name, view, model)
    assert (total(counts, "row"), total(counts, "column")) == (ROWS - rows, table.shape[1] - columns)
    assert (("row", "gap") in counts) == takes_gaps
    assert total(counts, "class") == (name == "fisher")
    assert "Taken as ids: patient_id." in caption
    assert NOTE in caption
    assert model.source.describe()["notes"] == [NOTE]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("name", "view"), [tab for tab in tabs_on(CurveSource) if tab not in WITHOUT_OBJECTS]
)
def test_a_page_accounts_for_every_curve_point_and_class(name, view):
    curves, settings = awkward_curves(), {"n": 24, "m": 12}
    if name == "data":
        settings = {"exclude": "1-3", "stop": 411}
    elif name == "classify" or view == "outliers":  # these refuse a class of one curve
        curves = curves.select(slice(-1))
    elif name == "regression":
        curves = replace(curves, info={"height": curves.values[:, 5]})
    elif view == "together":
        curves = ex.Curves.of_channels({"hip": curves, "knee": ex.Curves(curves.values**2, curves.grid)})
    elif name == "covariance" and view in SERIES_TABS:
        settings |= {"prior": "series", "working_points": 6, "draws": 200}
    model, caption, counts = shown(name, view, curves, **settings)
    if "made-up sample" in caption:
        assert (name, counts) == ("separation", {})
        return
    used, source = model.source.curves, model.source
    points = settings.get("working_points", used.m)
    assert (total(counts, "curve"), total(counts, "point")) == (curves.n - used.n, POINTS - points)
    assert total(counts, "class") == 2 * isinstance(source, TwoClassSource)
    assert total(counts, "group") == isinstance(source, GroupSource)
    assert ("cedar, yew" in caption) == isinstance(source, TwoClassSource)
    assert NOTE in caption


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("name", "view"), [tab for tab in tabs_on(TableSource) if tab[0] in ("fisher", "ica", "distances")]
)
def test_a_page_for_either_kind_accounts_for_curves(name, view):
    settings = {"distances": {"objects": 20}, "fisher": {"d": 10}}.get(name, {})
    curves = awkward_curves().select(slice(-1))
    _, caption, counts = shown(name, view, curves, **settings)
    expected = {
        "fisher": {
            ("class", "not chosen"): 1,
            ("curve", "not chosen"): 12,
            ("point", "thinned"): POINTS - 10,
        },
        "distances": {} if view == "dependence" else {("curve", "random"): curves.n - 20},
    }
    assert counts == expected.get(name, {})
    assert NOTE in caption


@pytest.mark.parametrize("name", ["fpca", "lasso", "ica"])
def test_what_the_preparation_left_out_is_told_on_other_pages(name):
    first = open_session("data", awkward_curves(), exclude="1-3", stop=419).model
    model = open_session(name, str(first.source.shown), live=True, workspace=first.workspace).model
    assert "Left out in preparation: 3 of 43 curves; 4 of 24 points." in model.source.caption()


def test_the_spline_counts_each_row_once():
    table = pd.DataFrame({"x": np.arange(30.0) ** 1.5, "y": np.sin(np.arange(30.0)), "w": 1.5})
    table.loc[[2, 3], "w"], table.loc[3, "y"] = 0, np.nan
    model, caption, counts = shown("spline", None, table, weights="w", removed="4,10")
    assert counts == {("row", "gap"): 1, ("row", "removed"): 1, ("row", "no weight"): 1}
    assert "Removed by hand: 1 of 30 rows (row 10)." in caption
    assert model.fit.n == 27


@pytest.mark.sweep
def test_the_svm_tells_of_both_its_random_subsets():
    x = np.random.default_rng(0).normal(size=(2400, 2))
    table = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "class": ["u", "v"] * 1200})
    model, _, counts = shown("svm", None, table, kernel="linear")
    used, tuned_on = len(model.fit.sample.x), len(model.tunings["hinge"].validation.folds)
    assert counts == {("row", "random"): 2400 - used, ("row", "not tuned on"): used - tuned_on}


def test_two_matrices_are_compared_on_the_objects_that_they_share():
    places = dict(zip("abcdefghijkl", np.random.default_rng(0).normal(size=12), strict=True))

    def matrix(names, power):
        entries = {one: [abs(places[one] - places[other]) ** power for other in names] for one in names}
        return pd.DataFrame({"name": list(names), **entries})

    second = as_file("second.csv", matrix("lkjihgfedc", 2))
    model, caption, _ = shown("distances", "dependence", matrix("abcdefghijk", 1), second_matrix=second)
    assert "not in the second matrix: 2 of 11 objects (a, b)." in caption
    assert "only in the second matrix: 1 of 10 objects (l)." in caption
    shared = (ex.Dissimilarities(matrix("cdefghijk", power)) for power in (1, 2))
    assert model.fit.statistic == pytest.approx(ex.distance_correlation(*shared).statistic)
    apart = open_session("distances", matrix("abcd", 1), view="dependence", second_matrix=second)
    assert "they share 2" in apart.frame().failure


def test_an_object_without_an_outcome_is_embedded_and_not_learnt_from():
    table = awkward_table(gaps=False)[["gene a", "gene b", "yield"]][:20]
    table.loc[[4, 7], "yield"] = np.nan
    model, caption, _ = shown("distances", "place", table, outcome="yield", lam=1)
    assert "for want of an outcome: 2 of 20 objects (5, 8)." in caption
    assert model.tab.predictor[0].path.left_out == 2


def test_a_caption_stays_short_whatever_the_names():
    [sentence] = sentences([Omission.of("not chosen", "column", ["x" * 500] * 9000, 9002)])
    assert sentence.startswith("Left out: 9,000 of 9,002 columns (xxx")
    assert len(sentence) < 120
