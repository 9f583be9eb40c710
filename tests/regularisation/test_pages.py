"""What is particular to these pages: editing points, the jump, turning, and a visitor's own table."""

import threading
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import explorer as ex
from explorer.app.export.script import script
from explorer.plots.gestures import Edited
from explorer.plots.registry import board_of
from explorer.reactive.settings import NONE
from tests.sessions import assert_presentable, open_session


@pytest.fixture
def own_file(tmp_path, rng):
    lon, lat = rng.uniform(-170, 170, 90), rng.uniform(-60, 60, 90)
    heat = np.where(np.arange(90) == 5, np.nan, np.cos(np.radians(lat)) + 0.05 * rng.normal(size=90))
    days = pd.date_range("2024-01-01", periods=90)
    table = pd.DataFrame(
        {"day": days, "Longitude": lon, "Latitude": lat, "kind": list("abc") * 30, "<b>heat": heat}
    )
    table.to_csv(path := tmp_path / "stations.csv", index=False)
    return path


@pytest.mark.parametrize(
    ("page", "settings"),
    [
        ("spline", {"y": "<b>heat", "jump": True}),
        ("inverse", {"y": "<b>heat"}),
        ("surfaces", {}),
        ("surfaces", {"east": "day", "domain": "plane", "jump": True}),
        ("anova", {"variables": "day,Latitude,kind", "interactions": "Latitude:kind,day:Latitude"}),
        ("anova", {"view": "whole", "east": "Longitude", "north": "Latitude"}),
    ],
)
def test_an_own_table_with_dates_text_and_a_gap(page, settings, own_file, capsys):
    session = open_session(page)
    session.model.configure({"file": own_file} | settings)
    frame = session.frame()
    assert not frame.failure
    assert_presentable(frame)
    assert "Left out for a gap: 1 row." in frame.answer
    exec(script(session.model), variables := {})
    assert variables["results"]["df"] == pytest.approx(session.model.results()["df"])


@pytest.mark.parametrize(
    ("page", "method", "n"),
    [
        ("spline", "smoothing_spline", 1001),
        ("inverse", "inverse_spline", 501),
        ("surfaces", "thin_plate", 301),
    ],
)
def test_a_large_table_is_fitted_in_the_background_and_its_script_agrees(page, method, n, monkeypatch):
    model = open_session(page, n=n).model
    exec(script(model), variables := {})
    assert variables["results"]["df"] == pytest.approx(model.results()["df"])

    may_finish = threading.Event()
    monkeypatch.setattr(ex, method, lambda *_, **__: may_finish.wait(30) and model.fit)
    session = open_session(page, live=True, n=n)
    waiting = session.frame()
    may_finish.set()
    assert waiting.answer == "The choice of λ is under way."
    assert (waiting.failure, waiting.work["running"]) == ("", True)
    assert waiting.controls[0]["name"] == "lam"
    session.close()


def test_the_verdict_on_interactions():
    session = open_session("anova", data="simulated")
    assert session.frame().answer.startswith("<b>The variables act together</b>: without x1 × x2")
    assert session.frame([{"variables": "x2,x3", "interactions": "x2:x3"}]).answer.startswith(
        "<b>The variables act alone</b>"
    )


def test_the_ends_of_a_cliff_are_dragged_and_kept_on_the_map():
    session = open_session("surfaces", surface="cliff")
    right = session.model.results()["score"]
    frame = session.frame([Edited("map", np.array([0.45, 1.7]), np.array([0.2, 0.812345]), 1)])
    assert "line=0.45:0.2,1:0.812" in frame.query
    assert session.model.results()["score"] > 1.2 * right
    assert session.frame([Edited("map", np.array([0.45]), np.array([0.2]), 1)]).query == frame.query


def test_every_result_has_plots(rng):
    sites, y = rng.random((40, 3)), rng.normal(size=40)
    results = [
        ex.smoothing_spline(sites[:, 0], y, lam=1e-3),
        ex.smoothing_spline(sites[:, :2], y),
        ex.smoothing_spline(sites, y),
        ex.sphere_spline(80 * sites[:, 0], 300 * sites[:, 1], y),
        ex.inverse_spline(sites[:, 0], y),
    ]
    assert all(figure.is_plot for result in results for figure in board_of(result).figures)


@pytest.mark.parametrize("name", ["interactions", "linear"])
def test_the_last_entry_can_be_unticked(name):
    session = open_session("anova")
    assert len(getattr(session.model, name)) == 1
    frame = session.frame([{name: NONE}])
    assert [control["value"] for control in frame.controls if control["name"] == name] == [[]]
    assert ("With no interaction in the model" in frame.answer) == (name == "interactions")
    assert bool(session.model.results()["slopes"]) == (name != "linear")
    assert getattr(open_session("anova", **dict(parse_qsl(frame.query))).model, name) == []


def test_a_single_main_effect_has_no_control_for_interactions():
    frame = open_session("anova", variables="dur").frame()
    assert "interactions" not in [control["name"] for control in frame.controls]


@pytest.mark.integration
def test_in_chromium_the_last_interaction_stays_unticked(visitor):
    page = visitor.open("anova?data=simulated&n=60").finished().page
    page.get_by_role("checkbox", name="x1:x2").click()
    expect(page.locator(".answer")).to_contain_text("With no interaction in the model")
    expect(page.get_by_role("checkbox", name="x1:x2")).not_to_be_checked()


@pytest.mark.integration
def test_in_chromium_points_and_the_jump_follow_the_pointer(visitor):
    x, y = ex.simulate_scatter().table.values()
    page, row = visitor.open("spline?jump=true").page, int(y.argmin())
    visitor.click("fit", 2.5, -1.2)
    page.wait_for_url(lambda url: "added=2." in url)
    visitor.drag(visitor.pixel("fit", x[row], y[row]), visitor.pixel("fit", 1.2, -1.2))
    page.wait_for_url(lambda url: f"removed={row + 1}" in url)
    middle = (y.max() + np.sort(y)[1]) / 2
    visitor.drag(visitor.pixel("fit", 1.8, middle), visitor.pixel("fit", 2.25, middle))
    page.wait_for_url(lambda url: "place=2.2" in url)
    assert f"removed={row + 1}" in page.url


@pytest.mark.integration
def test_in_chromium_the_globe_turns_and_a_click_sets_lam(visitor):
    page = visitor.open("surfaces?domain=sphere&n=60").finished().page
    visitor.drag(visitor.pixel("solid", 0, 0), visitor.pixel("solid", 0.6, 0))
    page.wait_for_url(lambda url: "azimuth=" in url)
    page.wait_for_timeout(400)
    page.mouse.click(visitor.pixel("score", 1e-3, 1)[0], visitor.pixel("sd", 0, 0)[1])
    page.wait_for_url(lambda url: "lam=0.00" in url)


def test_the_spline_page_says_what_it_took_the_noise_to_be():
    session = open_session("spline", curve="seasons")
    answer = session.frame().answer
    assert "Marginal likelihood (GML)" in answer
    assert "taken to be <b>correlated</b> (0.68 between neighbours)" in answer
    found = session.model.results()
    assert found["lam"] == pytest.approx(found["tuning"]["lams"][found["tuning"]["scores"].argmin()], rel=0.2)
    assert "taken to be independent" in session.frame([{"noise_is": "independent"}]).answer


def test_weights_and_subjects_follow_edited_points_into_the_script(tmp_path):
    table = ex.load_table("cd4").head(400).assign(readings=np.arange(400) % 4)
    table.assign(subject="S" + table["subject"].astype(str)).to_csv(
        path := tmp_path / "visits.csv", index=False
    )
    session = open_session("spline")
    session.model.configure({"file": path, "weights": "readings"})
    frame = session.frame([{"added": "10:2000", "removed": "2,3"}])
    assert "within subjects" in frame.answer
    assert "Left out for a gap or a weight of 0: 100 rows." in frame.answer
    assert "Design: " in frame.answer
    exec(text := script(session.model), variables := {})
    assert "S12" not in text
    np.testing.assert_allclose(variables["results"]["band_low"], session.model.results()["band_low"])
