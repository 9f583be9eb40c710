"""Several channels: they share a warp, or each is aligned by itself, as it is for the other pages."""

from dataclasses import replace

import numpy as np
import pytest

import explorer as ex
from explorer.stats.preparation.description import preparation_description
from tests.alignment.known_warps import bump
from tests.alignment.test_page import handed_on
from tests.page_checks import assert_numbers_are_exported
from tests.sessions import assert_presentable, open_session

T = np.linspace(0, 1, 60)
METHODS = ("elastic", "shift", "landmarks")


def angle_and_moment(lag, n=24):
    """The second group's moment comes later by `lag`. The angles are the same whatever the lag."""
    rng, labels = np.random.default_rng(0), np.arange(n) % 2
    shifts, heights = rng.normal(0, 0.02, (n, 1)), rng.normal(1, 0.1, (2, n, 1))
    noise = rng.normal(0, 0.01, (2, n, len(T)))
    angle = heights[0] * bump(T, 0.45 + shifts, 0.1) + noise[0]
    moment = heights[1] * bump(T, 0.5 + shifts + lag * labels[:, None], 0.08) + noise[1]
    return ex.Curves({"angle": angle, "moment": moment}, T, labels)


LAGGED = angle_and_moment(0.05)


def test_a_lag_in_one_channel_makes_a_difference_in_another_only_under_a_shared_warp():
    def p_value(curves):
        return ex.mean_test(curves.channel("angle"), permutations=199).p_value

    assert p_value(LAGGED) > 0.2
    assert p_value(ex.prepare(LAGGED, align="elastic")) > 0.2
    assert p_value(ex.prepare(LAGGED, align="elastic", shared_warp=True)) < 0.01


@pytest.mark.parametrize("method", METHODS)
def test_each_channel_is_aligned_as_if_it_were_alone(method):
    fit = ex.align(LAGGED, method=method, shared_warp=False)
    for name in LAGGED.channels:
        alone = ex.align(ex.Curves(LAGGED.channel(name).values, T), method=method)
        np.testing.assert_array_equal(fit.warps_of(name), alone.warps)
        np.testing.assert_array_equal(fit.aligned.channel(name).values, alone.aligned.values)
        np.testing.assert_array_equal(
            fit.partly_aligned(0.5).channel(name).values, alone.partly_aligned(0.5).values
        )
        np.testing.assert_array_equal(fit.timing(channel=name).times, alone.timing().times)
        np.testing.assert_array_equal(
            fit.aligned.info[f"mean delay of {name}"], alone.aligned.info["mean delay"]
        )
    np.testing.assert_array_equal(fit.warps, fit.warps_of("angle"))


def test_the_lag_is_found_in_its_own_channel():
    fit = ex.align(LAGGED, shared_warp=False)
    angle, moment = (fit.timing(channel=name) for name in LAGGED.channels)
    assert moment.differences - angle.differences == pytest.approx([0.05], abs=0.002)
    assert (moment.channel, moment.feature) == ("moment", "the peak of moment")
    assert fit.timing("delay", channel="moment").quantity == "mean delay of moment"
    assert fit.timing("delay", channel="moment").p_value < 0.01 < fit.timing("delay").p_value
    assert "aligned separately" in preparation_description(fit.aligned)[-1]


def test_new_curves_get_each_channels_own_warp():
    fit, some = ex.align(LAGGED, shared_warp=False), LAGGED.select([1, 4])
    reordered = ex.Curves.of_channels({name: some.channel(name) for name in ("moment", "angle")})
    np.testing.assert_allclose(
        fit.transform(reordered).warps_of("moment"), fit.warps_of("moment")[[1, 4]], atol=1e-6
    )
    with pytest.raises(ex.InputError, match="lack moment"):
        fit.transform(some.channel("angle"))
    both, one = ex.fpca(fit.aligned), ex.fpca(fit.aligned.channel("moment"))
    for components, new in (both, some), (one, some), (one, some.channel("moment")):
        np.testing.assert_allclose(components.transform(new), components.scores[[1, 4]], atol=1e-5)


def test_landmarks_by_hand_are_the_first_channels():
    found, fit = (
        ex.align(LAGGED, method="landmarks", by_hand=own, shared_warp=False) for own in ([], [(2, 0.3)])
    )
    assert fit.landmark_times[1] == pytest.approx([0.3])
    np.testing.assert_array_equal(fit.warps_of("moment"), found.warps_of("moment"))


def test_a_flat_channel_stays_where_it_is():
    curves = ex.Curves({"flat": np.ones((LAGGED.n, len(T))), "angle": LAGGED.values}, T)
    fit = ex.align(curves, shared_warp=False)
    np.testing.assert_allclose(fit.warps, np.tile(T, (curves.n, 1)), atol=1e-12)
    assert fit.leading_channel == fit.timing().channel == "angle"
    with pytest.raises(ex.InputError, match="The channel 'flat'"):
        ex.align(curves, method="landmarks", shared_warp=False)


@pytest.mark.parametrize("shared", [False, True])
def test_long_gaps_are_refused_in_any_channel(shared):
    seen = (np.arange(len(T)) + np.arange(LAGGED.n)[:, None]) % 15 == 0
    moment = replace(LAGGED.channel("moment"), filled=~seen)
    with pytest.raises(ex.InputError, match="gap"):
        ex.align(ex.Curves.of_channels({"angle": LAGGED.first_channel, "moment": moment}), shared_warp=shared)


@pytest.mark.parametrize("shared", [False, True])
def test_the_page_hands_on_what_it_shows(shared):
    session = open_session("align", data="gait", pass_on="true", shared_warp=str(shared).lower())
    assert_presentable(session.frame())
    model = session.model
    expected = ex.align(ex.load_curves("gait"), shared_warp=shared).aligned
    for curves in handed_on(session), model.fit.aligned:
        np.testing.assert_array_equal(curves.channel("knee").values, expected.channel("knee").values)
    again = open_session("align", data=str(model.source.shown), workspace=model.workspace)
    assert again.model.shared_warp == shared


def test_the_page_times_each_channel():
    session = open_session("align", data="gait", view="timing", measure="delay-2", shared_warp="false")
    assert "The mean delays of knee run from" in session.frame().answer
    assert_numbers_are_exported(session, ["Time of each curve"])


def test_by_default_every_aligned_channel_is_read_at_the_one_warp():
    fit = ex.align(LAGGED)
    for name in LAGGED.channels:
        expected = [
            np.interp(*row)
            for row in zip(fit.warps, [T] * LAGGED.n, LAGGED.channel(name).values, strict=True)
        ]
        np.testing.assert_allclose(fit.aligned.channel(name).values, expected)


def test_the_page_parts_the_warps_when_it_hands_them_on_but_keeps_landmarks_set_for_one():
    session = open_session("align", data="gait")
    assert "in each channel" not in session.frame().answer
    assert "in each channel" in session.frame([{"pass_on": "true"}]).answer
    expected = ex.prepare(ex.load_curves("gait"), align="elastic").channel("knee").values
    np.testing.assert_array_equal(handed_on(session).channel("knee").values, expected)
    placed = open_session("align", data="gait", method="landmarks", landmarks="0.75")
    assert "in each channel" not in placed.frame([{"pass_on": "true"}]).answer


@pytest.mark.parametrize("part", [{"channel": "knee"}, {"n": "20"}, {"m": "10"}])
def test_looking_at_a_part_does_not_take_the_alignment_from_the_other_pages(part):
    session = open_session("align", data="gait", pass_on="true")
    frame = session.frame([part])
    expected = ex.prepare(ex.load_curves("gait"), align="elastic").channel("knee").values
    np.testing.assert_array_equal(handed_on(session).channel("knee").values, expected)
    assert "get all the curves, points and channels" in frame.caption
    assert "pass_on" in [control["name"] for control in frame.controls]
    frame = session.frame([{"method": "landmarks", "landmarks": "0.75"}])
    assert "do not get this alignment" in frame.caption
    assert session.model.source.shown is None  # the sample as it came
