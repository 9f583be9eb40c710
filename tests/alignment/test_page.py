"""The page align: its gestures, what it hands to other pages, and a file's way to a report."""

import csv
import io
from urllib.parse import parse_qsl

import numpy as np
import pytest

import explorer as ex
from explorer.app.export import export
from explorer.app.export.data_account import data_accounts
from explorer.plots.gestures import Edited, Picked
from explorer.sources.contents import Contents
from tests.page_checks import assert_fit_for_a_worker, assert_numbers_are_exported
from tests.sessions import assert_presentable, open_session

PINCH, GROWTH = ex.load_curves("pinch"), ex.load_curves("growth")
TABLES = ["Timing scores", "Means before and after", "Warps", "Aligned curves"]


def dragged(figure, *times):
    return Edited(figure, np.array(times), np.zeros(len(times)), 0)


def handed_on(session):
    return Contents.fetch(session.model.source.shown, session.model.workspace).curves()


@pytest.fixture
def children(tmp_path):
    GROWTH.to_frame().to_csv(path := tmp_path / "children.csv", index=False)
    return path


def test_the_slider_goes_from_the_raw_curves_to_the_aligned_ones():
    session = open_session("align")
    fit = session.model.fit
    for amount, expected in {"0": PINCH, "1": ex.align(PINCH).aligned}.items():
        drawn = session.frame([{"amount": amount}]).board.figures[0].layers[0].y
        np.testing.assert_array_equal(drawn, expected.values)
    assert session.model.fit is fit


def at_own_times(*, long_gap=False):
    values = PINCH.values.copy()
    rows, columns = np.indices(values.shape)
    values[((rows + columns) % 4 > 0) & (columns > 0) & (columns < PINCH.m - 1)] = np.nan
    if long_gap:
        values[0, 80:130] = np.nan
    return ex.Curves(values, PINCH.grid)


@pytest.mark.parametrize("amount", [0, 0.5, 1])
def test_curves_seen_at_their_own_times_are_drawn_joined(amount):
    session = open_session("align", at_own_times(), amount=amount)
    figure = session.frame().board.figures[0]
    crowd, _ = figure.layers
    np.testing.assert_array_equal(crowd.y, session.model.fit.partly_aligned(amount).values)
    assert (crowd.dash, figure.note) == ("solid", "joined across short gaps")


def test_a_long_gap_stays_dotted_among_joined_curves():
    curves = at_own_times(long_gap=True)
    crowd, dotted, *_ = open_session("align", curves, amount=0).frame().board.figures[0].layers
    np.testing.assert_array_equal(np.argwhere(np.isnan(crowd.y)), [[0, at] for at in range(77, 132)])
    assert (dotted.dash, len(dotted.y)) == ("dotted", 1)


def test_a_rare_gap_stays_dotted():
    values = PINCH.values.copy()
    values[0, 80] = np.nan
    board = open_session("align", ex.Curves(values, PINCH.grid), amount=0).frame().board
    assert [layer.label for layer in board.figures[0].layers] == ["", "filled in", "mean"]


@pytest.mark.sweep
def test_landmarks_are_dragged_added_and_kept_in_the_address():
    session = open_session("align", method="landmarks", amount=0)
    highest = np.unravel_index(PINCH.values.argmax(), PINCH.values.shape)
    session.frame([Picked("curves", PINCH.grid[highest[1]], PINCH.values.max())])
    assert session.model.curve == highest[0] + 1
    frame = session.frame([dragged("own", 0.15001)])
    reopened = open_session("align", **dict(parse_qsl(frame.query)))
    assert reopened.model.results()["landmark_times"][highest[0]] == pytest.approx([0.15])
    assert "placed by the analyst" in session.model.method_description()
    assert "same landmarks" in session.frame([dragged("own", 0.15, 0.2)]).problems[0]
    assert "needs a landmark" in session.frame([dragged("means")]).problems[0]
    assert session.frame([dragged("own", 0.4)]).query == frame.query
    assert_presentable(session.frame([dragged("means", 0.2, 0.108)]))
    assert (session.model.results()["landmark_times"].shape, session.model.by_hand) == ((20, 2), [])


def test_a_click_picks_the_feature_to_time():
    session = open_session("align", "simulated", view="timing", n=10)
    assert "peak 1" in session.frame().answer
    assert "peak 2" in session.frame([Picked("means", 0.68, 0)]).answer


@pytest.mark.parametrize(
    "settings", [{}, {"stiffness": 0.5}, {"method": "landmarks", "landmarks": [12.3], "by_hand": [(2, 14)]}]
)
@pytest.mark.sweep
def test_the_other_pages_get_what_the_page_shows(settings):
    session = open_session("align", "growth", **settings)
    assert session.model.source.shown is None
    session.model.pass_on = True
    fit, data = session.model.results(), str(session.model.source.shown)
    np.testing.assert_array_equal(handed_on(session).values, fit["aligned"].values)
    np.testing.assert_array_equal(
        open_session("data", data).model.source.curves.values, fit["aligned"].values
    )
    back = open_session("align", data)
    np.testing.assert_array_equal(back.model.results()["warps"], fit["warps"])
    assert str(back.model.source.shown) == data
    back.model.pass_on = False
    assert "mean delay" not in handed_on(back).info


def test_an_alignment_from_the_data_page_is_shown_and_not_repeated():
    data = open_session("data", "pinch", align="shift", normalise="centre").model.source.shown
    results = open_session("align", str(data)).model.results()
    np.testing.assert_array_equal(results["warps"], ex.align(PINCH, method="shift").warps)


@pytest.mark.sweep
def test_a_file_of_heights_gives_each_spurt_and_the_difference(children):
    session = open_session("align", children, view="timing")
    assert "2.05" in session.frame().answer
    assert "monotone" in session.model.method_description()
    table = export(session.model, "csv", "Time of each curve").content.decode("utf-8-sig")
    assert [row["id"] for row in csv.DictReader(io.StringIO(table))] == GROWTH.ids.tolist()
    assert_numbers_are_exported(session, ["Time of each curve", "Differences in timing", "Timing by class"])
    assert_fit_for_a_worker(session)


@pytest.mark.sweep
def test_new_children_and_new_curves_that_do_not_fit(children, tmp_path):
    GROWTH.select([4, 60]).to_frame().to_csv(new := tmp_path / "new.csv", index=False)
    session = open_session("align", children, view="new", new_curves=new)
    assert "2 new curves" in session.frame().answer
    np.testing.assert_allclose(
        session.model.results()["new"]["warps"], session.model.fit.warps[[4, 60]], atol=1e-4
    )
    assert_numbers_are_exported(session, TABLES)
    session.model.data = "pinch"
    assert "were not aligned" in session.frame().board.figures[-1].message


@pytest.mark.integration
def test_the_reason_for_a_warp_in_each_channel_is_in_view(visitor):
    visitor.open("align?data=gait&pass_on=True").finished().painted()
    assert "Each channel has its own warps" in visitor.page.locator("aside").inner_text()
    assert not visitor.cut_off()


@pytest.mark.integration
def test_from_a_dropped_file_to_a_dragged_landmark_and_the_next_page(visitor, children):
    visitor.open("align").drop(children).finished()
    visitor.choose("method", "landmarks")
    visitor.painted().drag(visitor.pixel("own", 13, 12), visitor.pixel("own", 15, 12))
    visitor.page.wait_for_url(lambda url: "by_hand=1:1" in url)
    with visitor.redrawing():
        visitor.control("pass_on").check()
    assert not visitor.cut_off()
    with visitor.redrawing():
        visitor.page.get_by_text("Timing", exact=True).click()
    assert "earlier for girl than for boy" in visitor.answer
    visitor.go_to("data")
    assert "smoothed monotonically, differentiated, aligned" in visitor.answer
    assert visitor.control("by_hand").input_value().startswith("1:1")


@pytest.mark.parametrize("pass_on", [False, True])
def test_a_report_tells_of_the_curves_before_their_alignment(pass_on):
    model = open_session("align", "gait", pass_on=pass_on, channel="knee").model
    model.apply({"data": str(model.source.shown or "gait"), "channel": "knee"})
    [account] = data_accounts(model, set())
    assert not account.preparation
    assert "curves of knee" in model.tab.fit.conclusion()
