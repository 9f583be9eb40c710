"""`classify` and `regress` on several channels."""

import numpy as np
import pytest

import explorer as ex
from explorer.stats.prediction.joint import as_one_curve

GRID = np.linspace(0, 2, 21) ** 1.5


def walks(n=60, seed=0, channels=("hip", "knee")):
    rng = np.random.default_rng(seed)
    return {name: rng.normal(size=(n, len(GRID))).cumsum(axis=1) for name in channels}


def response(values):
    return 2 * values["hip"][:, 5] - values["knee"][:, 15]


def in_other_units(values):
    return {"hip": 1e4 * values["hip"] + 7, "knee": 1e-3 * values["knee"] - 1}


def test_the_integral_over_channels_laid_end_to_end_is_the_sum_of_theirs():
    values = walks(3)
    joined = as_one_curve(np.hstack(list(values.values())), GRID)
    apart = sum(np.trapezoid(own, GRID) for own in values.values()) / np.ptp(GRID)
    np.testing.assert_allclose(joined.values @ joined.weights, apart, atol=1e-7)


def test_points_are_found_in_their_channels_with_coefficients_in_their_own_units():
    values = walks(200)
    fit = ex.regress(ex.Curves(in_other_units(values), GRID), response(values), method="points", n_points=2)
    found = {
        name: (point, coef)
        for name, point, coef in zip(fit.point_channels, fit.points, fit.coef, strict=True)
    }
    assert found["hip"] == pytest.approx((GRID[5], 2e-4))
    assert found["knee"] == pytest.approx((GRID[15], -1e3))
    assert sorted(fit.to_frame("Points")["channel"]) == ["hip", "knee"]


@pytest.mark.parametrize("method", ["smooth", "pls", "pcr"])
def test_the_slopes_and_the_intercept_give_the_predictions(method):
    values, new = walks(), in_other_units(walks(4, seed=1))
    curves = ex.Curves(in_other_units(values), GRID)
    fit = ex.regress(curves, response(values), method=method)
    by_hand = fit.intercept + sum(
        np.trapezoid(own * slope, GRID) for own, slope in zip(new.values(), fit.slope, strict=True)
    )
    np.testing.assert_allclose(fit.predict(ex.Curves(new, GRID)), by_hand, rtol=1e-6)
    assert len(fit.to_frame("Slope")) == 2 * len(GRID)


@pytest.mark.sweep
@pytest.mark.parametrize("method", ["auto", "kernel", "smooth", "pls"])
def test_a_regression_minds_neither_the_channels_units_nor_their_order_in_new_curves(method):
    values, new = walks(), walks(5, seed=1)
    y = response(values) + np.random.default_rng(2).normal(size=60)
    plain = ex.regress(ex.Curves(values, GRID), y, method=method).predict(ex.Curves(new, GRID))
    turned = ex.Curves(dict(reversed(in_other_units(new).items())), GRID)
    other = ex.regress(ex.Curves(in_other_units(values), GRID), y, method=method).predict(turned)
    np.testing.assert_allclose(other, plain, atol=1e-3)


@pytest.mark.sweep
def test_classes_that_differ_only_in_how_the_channels_go_together_need_both():
    values, labels = walks(120), np.arange(120) % 2
    values["knee"] = (2 * labels[:, None] - 1) * values["hip"] + 0.2 * values["knee"]
    curves = ex.Curves(in_other_units(values), GRID, labels)
    assert ex.classify(curves).cv_error < 0.08
    assert ex.classify(curves.channel("knee")).cv_error > 0.35


@pytest.mark.sweep
@pytest.mark.parametrize("n_channels", [2, 12])
def test_a_classifier_finds_the_channel_and_the_stretch_that_matter(n_channels):
    names = [f"sensor {at}" for at in range(n_channels)]
    values, labels = walks(80, channels=names), np.arange(80) % 2
    values["sensor 1"][:, 9:12] += 8 * labels[:, None]
    comparison = ex.compare_classifiers(ex.Curves(values, GRID, labels), derivative=0)
    assert not comparison.refused
    assert comparison["auto"].cv_error < 0.05
    assert comparison["auto"].reliance.main_channel == "sensor 1"
    assert comparison["two-points"].point_channels.tolist() == ["sensor 1"] * 2
    assert "in sensor 1" in comparison["two-points"].conclusion()
    assert "were used together" in comparison.method_description()


@pytest.mark.sweep
def test_a_new_curve_that_is_odd_in_its_second_channel_is_marked():
    values, new = walks(100), walks(4, seed=1)
    new["knee"][2] += 30 * np.sin(5 * GRID)
    fit = ex.regress(ex.Curves(values, GRID), response(values), method="smooth")
    assert fit.unusual(ex.Curves(new, GRID)).tolist() == [False, False, True, False]


@pytest.mark.sweep
def test_gaps_in_one_channel_do_not_give_the_class_away():
    values, labels = walks(200), np.arange(200) % 2
    values["knee"][(labels[:, None] == 1) & (np.random.default_rng(3).random((200, 21)) < 0.8)] = np.nan
    values["knee"][:, 0] = walks(200, seed=4)["knee"][:, 0]
    assert ex.classify(ex.Curves(values, GRID, labels)).cv_error > 0.4


def test_new_curves_without_a_channel_and_points_by_hand_are_refused():
    values = walks()
    curves = ex.Curves(values, GRID)
    with pytest.raises(ex.InputError, match="lack knee"):
        ex.regress(curves, response(values), method="pls").predict(curves.channel("hip"))
    with pytest.raises(ex.InputError, match="choose a channel"):
        ex.regress(curves, response(values), method="points", points=[1])
