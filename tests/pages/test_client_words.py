"""Sentences, reports and scripts speak of the user's data in the user's own terms."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.app.catalogue import find_page
from explorer.app.export.data_account import data_accounts
from explorer.app.export.program import program
from explorer.app.export.report_section import section_of
from explorer.app.export.script import script
from explorer.plots.text import plain_text
from explorer.reactive.reads import recording
from explorer.sources.data_sets import CURVES, TABLE
from tests.pages.test_standing_alone import each_tab, own_curves, pages_for
from tests.sessions import open_session

TIME, GLUCOSE = "time (min)", "glucose (mg/dL)"
ADVICE = re.compile(
    r"(^|[.:;,] )(so )?(drop|turn|try|choose|click|drag|trust|do not) |\byour?\b", re.IGNORECASE
)


def long_table(points=13):
    random, times = np.random.default_rng(0), 15 * np.arange(points)
    rows = [
        (f"P{at:02}", arm, 30 + 7 * at % 41, t, 90 + 9 * (arm == 10) * (t in (30, 45)) + random.normal())
        for at, arm in enumerate([2, 10] * 12)
        for t in times
    ]
    return pd.DataFrame(rows, columns=["patient", "arm", "age", TIME, GLUCOSE])


def saved(table, tmp_path):
    table.to_csv(path := tmp_path / "study.csv", index=False)
    return path


def columns(model, title):
    return next(table for table in model.tables() if table.title == title).columns()


@pytest.mark.sweep
@pytest.mark.parametrize("name", pages_for(CURVES))
def test_no_sentence_or_figure_counts_the_days_of_a_date_axis(name):
    session = open_session(name, own_curves().with_names(t_name="days since 2023-01-02"))
    for frame in each_tab(session):
        tab = session.model.tab
        with recording():
            told = [tab.conclusion(), tab.caption() * tab.uses_data, tab.method_description()]
            told += [found.conclusion() for found in tab.findings() if found is not None]
        assert not [text for text in told if ADVICE.search(plain_text(text))]
        for figure in frame.board.figures:
            told += [figure.title, figure.note, figure.x.label, figure.y.label]
        assert not [text for text in told if "days since 2023" in text]


@pytest.mark.sweep
def test_a_report_opens_its_tables_with_where_the_means_differ(tmp_path):
    model = find_page("groups")(data=saved(long_table(), tmp_path), permutations=199)
    section = section_of(model, figures=())
    assert "the means differ from 30 to 45 min" in section.conclusion
    assert section.tables[0].title == "Where the means differ"
    assert "F statistic for equal means" in model.fit.to_frame()
    assert "mean of arm 2 (glucose, mg/dL)" in columns(model, "Group means")
    (account,) = data_accounts(model, set())
    assert "Their classes by arm are 2 (12 curves), 10 (12 curves)." in account.about


@pytest.mark.sweep
def test_the_points_of_curves_are_named_where_they_serve_as_columns(tmp_path):
    path = saved(long_table(), tmp_path)
    svm, lasso = (find_page(name)(data=path) for name in ("svm", "lasso"))
    at_45 = long_table().query(f"`{TIME}` == 45")[GLUCOSE]
    np.testing.assert_allclose(columns(svm, "Rows")[f"{GLUCOSE} at 45 min"], at_45)
    assert f"from {GLUCOSE} at 45 min and " in svm.method_description()
    assert svm.tab.board().figures[0].x.label == f"{GLUCOSE} at 45 min"
    assert columns(lasso, "Coefficients")["term"][4] == f"{GLUCOSE} at 45 min"
    assert lasso.results()["names"][3] == "45"


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["svm", "lasso", "fisher", "ica"])
def test_a_long_table_of_curves_gives_a_row_for_each_curve(name, tmp_path):
    path = saved(long_table(), tmp_path)
    assert find_page(name)(data=path).source.data_set.form == CURVES
    assert find_page(name)(data=path, form=TABLE).source.rows == 24 * (13 if name in ("svm", "lasso") else 1)


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("spline", long_table()),
        ("svm", long_table(points=4)),
        ("lasso", long_table().assign(insulin=np.sin(np.arange(24 * 13)))),
    ],
)
def test_a_table_of_visits_stays_a_table(name, table, tmp_path):
    assert find_page(name)(data=saved(table, tmp_path)).source.data_set.form == TABLE


@pytest.mark.sweep
def test_advice_is_for_the_page_and_not_for_the_report():
    session = open_session("lasso", replace(own_curves(), info={}))
    frame, section = session.frame(), section_of(session.model, figures=())
    assert "Drop a table" in frame.caption
    assert "stands in" in section.scope
    assert "Drop" not in section.scope
    assert section.conclusion.startswith("To predict glucose (mmol/l) at 31 weeks")


@pytest.mark.parametrize(
    ("ids", "gaps", "named"),
    [
        ({}, [3], "(row 4)"),
        ({}, [3, 8], "(rows 4, 9)"),
        ({"sample": [f"S{90 - at}" for at in range(30)]}, [3, 8], "(sample S87, S82)"),
        ({"patient": [f"P{at // 3}" for at in range(30)]}, [3], "(row 4)"),
    ],
)
def test_a_row_that_is_left_out_is_named_by_an_id_of_its_own(ids, gaps, named):
    table = pd.DataFrame(ids | {"x": np.arange(30.0) ** 1.5, "y": np.sin(np.arange(30.0))})
    table.loc[gaps, "y"] = np.nan
    source = find_page("inverse")(data=table).source
    assert f"of 30 rows {named}." in source.caption()
    assert source.describe()["left_out"][0]["names"] == [str(row + 1) for row in gaps]


@pytest.mark.sweep
@pytest.mark.parametrize(("name", "title"), [("lasso", "Coefficients"), ("inverse", "The fit")])
def test_a_scripts_tables_have_the_pages_names(name, title, tmp_path):
    days, noise = (
        pd.date_range("2022-03-01", periods=120, freq="3D"),
        np.random.default_rng(0).normal(size=120),
    )
    table = pd.DataFrame({"id": [f"r{at}" for at in range(120)], "day": days, "flow": noise})
    model = find_page(name)(data=saved(table, tmp_path))
    text, variables = script(model), {}
    assert not re.search(r"renamed|\.\d{13}", text), text
    exec(text, variables)
    found = variables[program([model]).analyses[0].findings[0].code]
    header, entries = next(iter(columns(model, title).items()))
    assert found.to_frame(title)[header].tolist() == entries.tolist()
    assert next(iter(found.to_frame("Fitted values" if name == "lasso" else title))) == "id"


def test_names_and_ids_must_fit():
    sample = ex.simulate_sparse(n=20, p=10, active=2)
    fit = ex.lasso(sample.x, sample.y, lam=0.1)
    with pytest.raises(ex.InputError, match="each of the 10 columns"):
        fit.with_names(["a"])
    with pytest.raises(ex.InputError, match="each of the 20 rows"):
        fit.with_ids(pd.DataFrame({"id": [1, 2]}))


@pytest.mark.sweep
def test_an_error_is_written_beside_its_method_and_not_at_a_limit(tmp_path):
    model = find_page("classify")(data=saved(long_table(), tmp_path))
    error = model.results()["cv_error"]
    figure = model.tab.board().figures[0]
    assert f"Automatic: {100 * error:.1f}%" in figure.y.ticks.values()


def test_a_tab_may_ask_its_own_question_and_a_report_heads_it_in_full():
    session = open_session("fpca", "gait")
    assert session.frame().question == session.model.question
    assert section_of(session.model, figures=()).heading == "Principal components"
    assert session.frame([{"view": "together"}]).question == "Do two channels vary together?"
    assert section_of(session.model, figures=()).question == "Do two channels vary together?"


def test_visits_that_were_moved_onto_a_grid_are_not_called_missing(tmp_path):
    random = np.random.default_rng(0)
    ids, days = np.repeat([f"P{at}" for at in range(60)], 6), random.uniform(0, 365, 360)
    table = pd.DataFrame({"patient": ids, "day": days, "weight": 70 + days / 99 + random.normal(size=360)})
    model = find_page("fpca")(data=saved(table, tmp_path))
    caption, (account,) = model.source.caption(), data_accounts(model, set())
    assert "each visit was moved" in caption
    assert re.search(r"On average a curve was measured at (5\.9|5\.8|6) of the points", caption)
    assert "missing" not in f"{caption} {account.about}".lower()


@pytest.mark.parametrize("name", ["classify", "regression"])
def test_a_model_that_only_guesses_shows_no_finding(name):
    noise, random = ex.simulate(ex.kernels.Brownian(), n=60, m=20), np.random.default_rng(1)
    curves = ex.Curves(noise.values, noise.grid, np.arange(60) % 2, info={"yield": random.normal(size=60)})
    figures = {figure.name: figure for figure in open_session(name, curves).frame().board.figures}
    assert figures["reliance"].note.startswith("no finding")
    if name == "classify":
        undecided, error = figures["deciding"].layers[:2]
        assert undecided.y[-1] == 1
        np.testing.assert_array_equal(np.isnan(error.y), undecided.y == 1)
