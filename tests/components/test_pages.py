"""The tabs of `fpca`, and the tab of `spline` on bases."""

import numpy as np
import pytest

import explorer as ex
from explorer.app.export import export
from explorer.plots.data import components
from explorer.plots.gestures import Lassoed, Picked
from tests.components.designs import conditions
from tests.components.waves import T, X, Y
from tests.page_checks import assert_fit_for_a_worker, assert_numbers_are_exported
from tests.sessions import assert_presentable, open_session

COMPONENTS = ["Eigenvalues", "Scores", "Mean and components"]
CORRELATIONS = ["Strongest correlations", "All correlations"]
BASIS = ["The fit", "The curve", "Coefficients", "Basis functions", "Scores along the number of functions"]
VIEWS = "components", "smoothed", "rotated", "together"


def figures(session, *requests):
    return {figure.name: figure for figure in session.frame(list(requests)).board.figures}


@pytest.mark.parametrize(
    ("page", "settings", "tables"),
    [
        ("fpca", {"data": "gait"}, [*COMPONENTS, "Rebuilt curve"]),
        ("fpca", {"data": "gait", "view": "smoothed"}, [*COMPONENTS, "Errors along λ"]),
        ("fpca", {"data": "gait", "view": "rotated", "smooth": True}, [*COMPONENTS, "Errors along λ"]),
        ("fpca", {"data": "gait", "view": "together"}, CORRELATIONS),
        ("fpca", {"data": "simulated", "n": 30, "m": 20, "view": "together"}, CORRELATIONS),
        ("spline", {"view": "bases", "basis": "fourier", "size": 7}, BASIS),
        ("spline", {"view": "bases", "data": "mcycle"}, BASIS),
    ],
)
@pytest.mark.sweep
def test_each_tab_exports_its_numbers(page, settings, tables):
    session = open_session(page, **settings)
    assert_numbers_are_exported(session, tables)
    assert_fit_for_a_worker(session)


def awkward_curves():
    rng = np.random.default_rng(0)
    three = {name: ex.Curves(values, T) for name, values in {"a": X, "<b>": Y, "c": X * Y}.items()}
    yield ex.Curves.of_channels(three)
    yield ex.Curves.of_channels({"flat": ex.Curves(0 * X, T), "b": three["a"]})
    yield conditions(rng)
    yield ex.Curves(np.outer(np.arange(6), T), T)
    yield ex.Curves(rng.standard_normal((2, 3)))
    yield ex.Curves(rng.standard_normal((20, 4)))
    yield ex.load_curves("cd4")


@pytest.mark.sweep
def test_every_tab_takes_awkward_curves():
    for curves in awkward_curves():
        session = open_session("fpca", curves)
        for view in VIEWS[: 3 + (len(curves.channels) > 1)]:
            for settings in {}, {"selected": "1,2", "lam": "1e9", "smooth": "true", "periodic": "true"}:
                assert_presentable(session.frame([{"view": view} | settings]))


@pytest.mark.sweep
def test_the_bases_take_every_sample():
    session = open_session("spline", view="bases")
    for data in session.model.source.built_in():
        for basis, periodic in ("bspline", "false"), ("bspline", "true"), ("fourier", "false"):
            frame = session.frame([{"data": data}, {"basis": basis, "periodic": periodic, "size": "12"}])
            assert_presentable(frame)
            assert "12 " in frame.answer, frame.failure


def test_scores_are_coloured_by_a_number_or_a_factor():
    session = open_session("fpca", "tecator", colour="fat")
    scores = figures(session)["scores"]
    dots = next(layer for layer in scores.layers if getattr(layer, "shade", None) is not None)
    assert np.corrcoef(dots.shade, ex.load_curves("tecator").info["fat"])[0, 1] > 0.999
    assert scores.color_bar.label == "fat"
    by_sex = figures(open_session("fpca", "dti_visits", colour="sex"))["scores"]
    assert {"female", "male"} <= {layer.label for layer in by_sex.layers}


def test_one_channel_can_be_picked():
    found = open_session("fpca", "gait", channel="knee").model.results()
    np.testing.assert_allclose(found["explained"], ex.fpca(ex.load_curves("gait").channel("knee")).explained)


def four_channels():
    """Component 1 lies in a and b, and component 2 in d and, less, in c."""
    first, second, third = np.linalg.qr(np.random.default_rng(0).standard_normal((200, 3)))[0].T
    scores = {"a": first, "b": first, "c": second + 0.5 * first + 0.5 * third, "d": second}
    return ex.Curves.of_channels({name: ex.Curves(np.outer(own, 1 + T), T) for name, own in scores.items()})


def channels_drawn(drawn, component):
    return [
        figure.title.split()[-1] for name, figure in drawn.items() if name.startswith(f"mode-{component}")
    ]


def test_each_component_is_drawn_in_the_channels_that_hold_most_of_it():
    session = open_session("fpca", four_channels())
    drawn = figures(session)
    assert [channels_drawn(drawn, j) for j in (1, 2)] == [["a", "b"], ["c", "d"]]
    assert channels_drawn(figures(session, {"view": "rotated", "varimax": "2"}), 2) == ["d"]
    drawn = figures(session, {"view": "smoothed", "lam": "1e-6"})
    keys = [{line.label: line.color for line in drawn[f"smoothed-{j}"].layers if line.label} for j in (1, 2)]
    assert [list(key) for key in keys] == [["a", "b"], ["c", "d"]]
    assert len({color for key in keys for color in key.values()}) == 4


def test_the_library_draws_the_channel_that_holds_most_of_a_component():
    drawn = {figure.name: figure for figure in components.board(ex.fpca(four_channels())).figures}
    assert channels_drawn(drawn, 1) == ["a", "b", "c"]
    assert channels_drawn(drawn, 2)[1:] == ["c", "d"]


def test_a_channel_that_is_named_is_drawn_whatever_it_holds():
    session = open_session("fpca", four_channels())
    assert channels_drawn(figures(session, {"first": "a"}), 2) == ["a", "d"]
    assert channels_drawn(figures(session, {"second": "b"}), 2) == ["a", "b"]


def test_a_visit_to_the_tab_together_leaves_the_channels_automatic():
    session = open_session("fpca", four_channels())
    assert_presentable(session.frame([{"view": "together"}]))
    assert (session.model.first, session.model.second) == ("a", "b")
    assert channels_drawn(figures(session, {"view": "components"}), 2) == ["c", "d"]


def test_clicks_and_loops_set_what_they_point_at():
    session = open_session("fpca", "gait", view="together")
    session.frame([Picked("correlations", 0.13, 0.87)])
    hip, knee = (ex.load_curves("gait").channel(name).values for name in ("hip", "knee"))
    assert session.model.results()["r"] == pytest.approx(np.corrcoef(hip[:, 2], knee[:, 17])[0, 1])
    session.frame([{"view": "smoothed"}, Picked("held-out", 1e-3, 0.4)])
    assert session.model.results()["lam"] == 1e-3
    right_half = Lassoed("scores", np.array([0, 99, 99, 0]), np.array([-99, -99, 99, 99]))
    session.frame([{"view": "rotated"}, right_half])
    found = session.model.results()
    assert found["selected"]["ids"].tolist() == found["ids"][found["scores"][:, 0] > 0].tolist()
    bases = open_session("spline", view="bases")
    bases.frame([Picked("score", 11.8, 0.1)])
    assert len(bases.model.results()["coefficients"]) == 12


@pytest.mark.sweep
def test_the_report_says_whether_hip_and_knee_vary_together():
    html = export(open_session("fpca", "gait", view="together").model, "html").content.decode()
    assert "hip and knee vary together" in html
    assert "Székely" in html
    assert html.count("<img") == 4


@pytest.mark.integration
def test_in_chromium_the_map_is_clicked(visitor):
    visitor.open("fpca?data=gait&view=together").finished()
    visitor.click("correlations", 0.125, 0.875)
    visitor.page.wait_for_url(lambda url: "s=0.125" in url and "t=0.875" in url)
    assert not visitor.cut_off()
