"""The three pages on the user's own data, their plots in Python, and their gestures."""

import json
import re

import numpy as np
import pandas as pd
import panel as pn
import pytest
from playwright.sync_api import expect

import explorer as ex
from explorer.app.export import handout
from explorer.app.export.json_report import report
from explorer.app.export.script import script
from explorer.data.bundled import bundled
from explorer.data.files import open_file
from explorer.plots.hdlss.ica import gallery_points
from explorer.plots.registry import board_of
from explorer.reactive.jobs import Run
from explorer.ui.requests import Export, Uploaded
from tests.page_checks import assert_fit_for_a_worker, assert_numbers_are_exported
from tests.sessions import assert_presentable, open_session

both_pages = pytest.mark.parametrize("page", ["fisher", "ica"])
ICA_TABLES = ["Directions", "Scores", "Loadings", "Errors", "Starts", "Convergence"]


def wide_table(d=80):
    toy = ex.two_gaussians(d=d, n=24)
    table = pd.DataFrame(toy.X, columns=[f"gene {chr(65 + at % 26)}{chr(97 + at // 26)}" for at in range(d)])
    return table.assign(status=np.where(toy.y, "<b>ill</b>", "well"), flat=1.0)


@both_pages
@pytest.mark.parametrize("d", [1, 3, 80])
def test_an_uploaded_table(page, d, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    wide_table(d).to_csv("genes.csv", index=False)
    session = open_session(page, live=True)
    frame = session.frame([Uploaded("data", open_file("genes.csv"))])
    session.close()
    assert_presentable(frame)
    assert not frame.failure
    assert_fit_for_a_worker(open_session(page, open_file("genes.csv")))
    assert (session.model.label, session.model.cases.d) == ("status", d + 1)
    model = open_session(page, (open_file("genes.csv"))).model
    exec(script(model), variables := {})
    np.testing.assert_allclose(variables["results"]["scores"], model.results()["scores"])


@both_pages
def test_uploaded_curves_stay_curves(page):
    session = open_session(page, live=True)
    assert not session.frame([Uploaded("data", open_file(bundled("sample_data") / "growth.csv"))]).failure
    assert session.model.cases.curves.grid[-1] == 18
    assert not session.frame([{"form": "table"}]).failure
    assert (session.model.cases.curves, session.model.cases.d) == (None, 31)
    session.close()


def test_a_gap_is_named_and_a_column_of_text_is_reported():
    table = wide_table(3)
    table.iloc[4, 1] = np.nan
    session = open_session("ica", (table.assign(site=["a", *"b" * 23])), form="table")
    assert "Row 5 has no finite value in column 'gene Ba'" in session.frame().failure
    frame = session.frame([{"label": "status", "columns": "gene Aa,gene Ca"}])
    assert "Left out, as not all numbers: site." in frame.caption


def test_without_labels_ica_works_and_fisher_says_why_not():
    own = ex.simulate(ex.kernels.Brownian(), n=30, m=20)
    assert "held-out" not in (frame := open_session("ica", own).frame()).answer
    assert not frame.failure
    assert "needs two classes" in open_session("fisher", own).frame().failure


@both_pages
def test_the_stand_in_is_declared(page):
    session = open_session(page, live=True, data="cortical_outline")
    assert "stand in for the corpus callosum outlines" in session.frame().caption
    session.close()


@pytest.mark.parametrize("text", ["inf", "∞", "32"])
def test_p_can_be_infinite(text):
    session = open_session("geometry", p=text)
    assert session.frame().query == "p=inf"
    assert json.loads(json.dumps(report(session.model)))["settings"]["p"] == "inf"
    assert session.model.p == session.model.norms.p == np.inf
    control = next(control for control in session.frame().controls if control["name"] == "p")
    assert (control["text"], control["value"]) == ("∞", 32)


@pytest.mark.parametrize("value", [0.5, 33, -np.inf, np.nan, "two"])
def test_no_other_p_lies_outside_the_slider(value):
    with pytest.raises(ex.InputError, match="from 1 to 32, or inf"):
        open_session("geometry").model.p = value


@pytest.mark.parametrize(
    ("page", "settings", "tables"),
    [
        ("geometry", {"p": "inf"}, ["Norms", "By dimension"]),
        ("geometry", {"view": "balls"}, ["Balls", "Volumes", "Norms at equal volume"]),
        ("geometry", {"view": "sphere"}, ["By dimension"]),
        ("geometry", {"view": "angles"}, ["Pairs", "By dimension"]),
        ("fisher", {"data": "iris"}, ["Direction", "Scores", "Error against d"]),
        (
            "fisher",
            {"view": "shuffled", "shuffles": 19},
            ["Direction", "Scores", "Shuffles", "First shuffle"],
        ),
        ("ica", {}, [*ICA_TABLES, "Kurtosis by angle", "Cases"]),
        ("ica", {"example": "planted"}, [*ICA_TABLES, "Recovery"]),
        ("ica", {"data": "iris", "view": "search"}, ICA_TABLES),
    ],
)
def test_each_tab_exports_its_tables_and_can_move_to_a_worker(page, settings, tables):
    session = open_session(page, **settings)
    assert_numbers_are_exported(session, tables)
    assert_fit_for_a_worker(session)


def handout_frames(page, monkeypatch, **settings):
    monkeypatch.setattr(handout, "STOPS", 2)
    monkeypatch.setattr(handout, "_figure_html", lambda figure: figure.name)
    session = open_session(page, **settings)
    assert ("html", "handout") in [entry[:2] for entry in session.frame().exports]
    frame = session.frame([Export("html", "handout")])
    assert not frame.problems
    return json.loads(re.search(r"const frames = (.*), pictures = ", frame.downloads[0].content.decode())[1])


@pytest.mark.parametrize(
    ("page", "settings", "stops"),
    [
        ("fisher", {"n": 10}, ["1", "60", "1000"]),
        ("fisher", {"data": "iris"}, ["1", "4"]),
        ("ica", {"angle": 40}, ["0", "40", "180"]),
        ("ica", {"data": "growth", "n_components": 3}, ["1", "3"]),
    ],
)
def test_a_handout_asks_for_no_setting_that_these_data_lack(page, settings, stops, monkeypatch):
    frames = handout_frames(page, monkeypatch, **settings)
    assert [frame["text"] for frame in frames] == stops
    assert all(frame["pictures"] for frame in frames)


def test_a_handouts_caption_follows_its_slider(monkeypatch):
    captions = [frame["caption"] for frame in handout_frames("fisher", monkeypatch, n=10)]
    assert captions == [f"10 cases in {d}." for d in ("1 dimension", "60 dimensions", "1,000 dimensions")]


@pytest.mark.parametrize(
    ("page", "settings"),
    [("fisher", {}), ("fisher", {"data": "growth"}), ("ica", {}), ("geometry", {"p": "inf"})],
)
def test_param_and_panel_can_list_settings_that_these_data_lack(page, settings):
    model = open_session(page, **settings).model
    model.param.update(seed=3)
    assert model.param.values()["seed"] == 3
    pane = pn.Param(model)
    pane.widget("seed").value = 4
    assert model.changed() == settings | {"seed": "4"}


def test_a_program_sets_the_model_and_reads_the_fit():
    fisher, ica = open_session("fisher").model, open_session("ica").model
    fisher.d = 5
    np.testing.assert_allclose(
        fisher.fit.coef, ex.discriminant(ex.two_gaussians(d=5).cases, method="global").coef
    )
    ica.data = curves = ex.load_curves("growth")
    ica.n_components = 3
    np.testing.assert_allclose(ica.fit.scores, ex.ica(curves, n_components=3, contrast="kurtosis").scores)


@pytest.mark.parametrize(
    ("page", "settings", "headline"),
    [
        ("fisher", {"n": 200, "d": 500, "method": "dwd"}, "d"),
        ("ica", {"data": "phoneme"}, "direction"),
        ("ica", {"data": "phoneme", "view": "search"}, "direction"),
    ],
)
def test_a_large_fit_goes_to_the_background_and_its_slider_stays(page, settings, headline, monkeypatch):
    monkeypatch.setattr(Run, "_work", lambda *_: None)
    frame = open_session(page, live=True, **settings).frame()
    assert_presentable(frame)
    assert frame.work["running"]
    assert frame.answer.removeprefix("The ").startswith(
        ("rule has not been fitted", "search has not finished")
    )
    assert frame.controls[0]["name"] == headline


def test_ica_has_a_tab_of_starts_only_outside_the_plane():
    session = open_session("ica", example="planted", view="search")
    assert "view" in [control["name"] for control in session.frame().controls]
    names = [control["name"] for control in session.frame([{"example": "slanted"}]).controls]
    assert names[0] == "angle"
    assert not {"view", "direction"} & set(names)


@pytest.mark.parametrize("view", ["norms", "balls", "sphere", "angles"])
def test_geometry_at_its_extremes(view):
    session = open_session("geometry", view=view)
    for distribution in "uniform", "student":
        for d, p in (1, 1), (2, "inf"), (100_000, 31), (100_000, "inf"), (9, 3):
            frame = session.frame([{"distribution": distribution, "d": str(d), "p": str(p)}])
            assert_presentable(frame)
            assert not frame.failure


def test_every_result_has_a_plot():
    vectors, toy, outlines = (
        ex.random_vectors(d=100),
        ex.two_gaussians(d=30),
        ex.load_curves("cortical_outline"),
    )
    results = [
        ex.norm_concentration(vectors, d=10),
        ex.sample_simplex(vectors, d=10),
        ex.unit_ball(d=3),
        ex.inscribed_sphere(d=3),
        ex.discriminant(toy.X, toy.y),
        ex.discriminant(outlines),
        ex.shuffle_test(toy.cases, shuffles=3),
        ex.error_by_dimension(toy, methods=["global"]),
        ex.ica(ex.split_x()),
        ex.minimise_kurtosis(outlines, n_components=3),
    ]
    for result in results:
        assert not any(figure.message for figure in board_of(result).figures)
        assert ex.plot(result) is not None


@pytest.mark.integration
def test_a_click_leads_from_a_direction_to_its_outlier(visitor):
    result = ex.ica(ex.load_curves("cortical_outline"), contrast="kurtosis")
    page = visitor.open("ica?data=cortical_outline").finished().page
    with visitor.redrawing():
        page.locator("[data-name=summary] tbody tr").nth(1).get_by_text(result.outliers[1]).click()
    expect(page.get_by_text(f"Case {result.outliers[1]}: the outlier behind it")).to_be_visible()
    rows, x, y = gallery_points(result)
    lowest = y[:, 3].argmin()
    visitor.click("gallery", x[lowest, 3], y[lowest, 3])
    expect(page.get_by_text(f"Case {result.cases.ids[rows[lowest]]} against the rest")).to_be_visible()
    assert visitor.answer.startswith("Direction 4")
