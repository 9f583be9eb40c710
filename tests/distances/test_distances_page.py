import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import cdist

import explorer as ex
from explorer.app.export import export, handout
from explorer.app.export.script import script
from explorer.data.files import open_file
from tests.sessions import assert_presentable, open_session

NAMES = [f"<b>site {row}" for row in range(24)]
POINTS = np.random.default_rng(0).normal(size=(24, 2))


def saved(path, points, **columns):
    pd.DataFrame(cdist(points, points), NAMES, NAMES).assign(**columns).to_csv(path)
    return path


@pytest.mark.parametrize("view", ["embed", "place", "dependence"])
def test_a_matrix_works_as_an_upload_and_as_the_data(view, tmp_path, capsys):
    path = saved(tmp_path / "sites.csv", POINTS, height=POINTS[:, 0])
    uploaded = open_session("distances", matrix=path, view=view, square=True)
    dropped = open_session("distances", (open_file(path)), view=view, square=True)
    frame = uploaded.frame()
    assert_presentable(frame)
    assert not frame.failure
    assert frame.answer == dropped.frame().answer
    assert "<b>site" not in frame.answer
    exec(script(uploaded.model), variables := {})
    found = variables["results"]
    if view == "place":
        assert found["prediction"] == pytest.approx(POINTS[0, 0], abs=0.02)
    else:
        assert found.get("dimension") == 2 or found["p_value"] == 0.001


def test_two_matrices_and_a_typed_object(tmp_path):
    first, second = saved(tmp_path / "a.csv", POINTS), saved(tmp_path / "b.csv", POINTS**2)
    assert "second matrix" in open_session("distances", matrix=first, view="dependence").frame().failure
    model = open_session("distances", matrix=first, second_matrix=second, view="dependence").model
    expected = ex.distance_correlation(POINTS, POINTS**2).statistic
    assert model.results()["distance_correlation"] == pytest.approx(expected)
    typed = [(row + 1, np.linalg.norm(POINTS[row] - POINTS[7])) for row in range(24)]
    session = open_session("distances", matrix=first, view="place", square=True, typed=typed)
    assert_presentable(frame := session.frame())
    assert "site 7" in frame.answer
    np.testing.assert_allclose(session.model.tab.placed, session.model.fit.coordinates[7], atol=0.02)
    assert "negative" in session.frame([{"typed": "1:-2,2:1"}]).failure


@pytest.mark.parametrize("view", ["embed", "place", "dependence"])
@pytest.mark.parametrize("data", ["electricity", "growth"])
def test_real_data_in_every_view(view, data):
    frame = open_session("distances", data=data, view=view, objects=20).frame()
    assert_presentable(frame)
    assert not frame.failure


@pytest.mark.parametrize(
    ("settings", "slider"),
    [
        ({}, "Trace penalty λ"),
        ({"view": "place", "data": "iris", "objects": 15}, "Trace penalty λ"),
        ({"view": "dependence", "n": 30}, "Noise"),
    ],
)
def test_a_handout_has_the_tabs_first_slider(settings, slider, monkeypatch):
    monkeypatch.setattr(handout, "STOPS", 2)
    monkeypatch.setattr(handout, "_figure_html", lambda figure: figure.name)
    session = open_session("distances", **settings)
    frame = session.frame()
    assert ("html", "handout") in [entry[:2] for entry in frame.exports]
    page = export(session.model, "html", "handout").content.decode()
    assert slider in page
    assert all(figure.name in page for figure in frame.board.figures)


def test_a_file_that_is_no_matrix_leaves_the_data_alone(tmp_path):
    model = open_session("distances", data="iris").model
    (path := tmp_path / "words.csv").write_text("a,b\nx,y\nz,w\n")
    with pytest.raises(ex.InputError):
        model.configure({"matrix": path})
    assert (model.data, model.workspace.used()) == ("iris", 0)


def test_ones_own_table_is_embedded_as_it_is():
    model = open_session("distances", (pd.DataFrame(POINTS, columns=["a", "b"]))).model
    assert model.source.kind == "table"
    assert model.observed is model.source.dissimilarities


def test_dates_are_named_on_their_axis():
    table = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=24), "size": POINTS[:, 0]})
    scatter = open_session("distances", (table), view="dependence").frame().board.figures[0]
    assert all(tick.startswith("2024-01") for tick in scatter.x.ticks.values())
    assert scatter.y.ticks is None


@pytest.mark.integration
def test_clicks_choose_the_new_person_and_the_column(visitor):
    place = ex.simulate_pedigree().place[2]
    visitor.open("distances?view=place").finished().click("pedigree", place, -2)
    expect(visitor.page.locator(".answer")).to_contain_text("object 3 is placed")
    with visitor.redrawing():
        visitor.page.locator("aside").get_by_text("Correlate").click()
    visitor.page.locator(".board").get_by_role("button", name="independent").click()
    expect(visitor.page.locator(".answer")).to_contain_text("no evidence")


def partly_labelled():
    """The curves without a label lie far from the rest, so as a class they would be plain to see."""
    curves = ex.simulate(ex.kernels.Brownian(), n=36, m=12)
    labels = np.array(["a", "b", "unlabelled"] * 12)
    return ex.Curves(curves.values + 9 * (labels == "unlabelled")[:, None], curves.grid, labels)


def test_curves_without_a_label_are_not_correlated_as_a_class():
    known = partly_labelled().of_classes("a", "b")
    session = open_session("distances", partly_labelled(), view="dependence")
    assert "Left out for having no class: 12 of 36 curves" in session.frame().caption
    found, expected = session.model.results(), ex.distance_correlation(known, known.labels)
    assert (found["n"], found["distance_correlation"]) == (24, pytest.approx(expected.statistic))
    halves = session.frame([{"against": "halves"}])
    assert "no class" not in halves.caption
    assert session.model.results()["n"] == 36


def test_curves_without_a_label_are_embedded_and_not_learnt_as_a_class():
    session = open_session("distances", partly_labelled(), view="place", new=3, lam=1)
    frame = session.frame()
    assert_presentable(frame)
    assert "for want of an outcome: 12 of 36" in frame.caption
    assert list(session.model.tab.predictor[0].classes) == ["a", "b"]
    assert len(session.model.results()["ids"]) == 35


@pytest.mark.parametrize("view", ["place", "dependence"])
def test_the_script_leaves_out_the_curves_without_a_label(view, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    partly_labelled().to_frame().replace({"unlabelled": None}).to_csv("some.csv", index=False)
    text = script(open_session("distances", open_file(tmp_path / "some.csv"), view=view, lam=1).model)
    assert {"place": '== "unlabelled"', "dependence": 'of_classes("a", "b")'}[view] in text
    assert "dashboard" not in text
    exec(text, {})
