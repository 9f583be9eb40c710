"""Alignment and monotone smoothing as steps of preparation, which new curves are given too."""

import numpy as np
import pytest
from scipy.interpolate import BSpline
from scipy.optimize import lsq_linear

import explorer as ex
from explorer.stats.preparation.description import preparation_description

TRUTH = ex.simulate_warped(n=30, m=60)
OLD, NEW = TRUTH.curves.select(slice(24)), TRUTH.curves.select(slice(24, None))
GROWTH = ex.load_curves("growth")


def test_the_step_adds_timing_scores_and_is_described():
    prepared, fit = ex.prepare(OLD, align="elastic"), ex.align(OLD)
    np.testing.assert_array_equal(prepared.values, fit.aligned.values)
    np.testing.assert_allclose(prepared.info["mean delay"], (fit.warps - OLD.grid) @ OLD.weights, atol=1e-4)
    np.testing.assert_allclose(prepared.info["time of the main peak"], fit.timing().times)
    scores = ex.fpca(ex.Curves(fit.warps, OLD.grid)).scores[:, 1]
    assert abs(np.corrcoef(prepared.info["timing score 2"], scores)[0, 1]) > 0.999
    assert "elastic warps" in preparation_description(prepared)[-1]


def test_centring_comes_after_the_alignment():
    aligned = ex.align(OLD).aligned.values
    np.testing.assert_allclose(
        ex.prepare(OLD, align="elastic", normalise="centre").values, aligned - aligned.mean(axis=0)
    )


@pytest.mark.parametrize("method", ["elastic", "shift", "landmarks"])
def test_a_new_curve_gets_the_warp_that_it_had_in_training(method):
    fit = ex.align(ex.prepare(OLD, smooth=True), method=method)
    np.testing.assert_allclose(fit.transform(OLD.select([3])).warps[0], fit.warps[3], atol=1e-6)


def test_new_curves_are_brought_to_the_training_curves():
    fit = ex.align(OLD)
    true = [
        np.interp(np.interp(OLD.grid, TRUTH.warps[:24].mean(axis=0), OLD.grid), OLD.grid, warp)
        for warp in TRUTH.warps[24:]
    ]
    assert np.sqrt(np.mean((fit.transform(NEW).warps - true) ** 2)) < 0.1 * TRUTH.spread


def test_a_model_of_aligned_curves_aligns_new_ones_itself():
    components = ex.fpca(ex.prepare(OLD, align="elastic"))
    np.testing.assert_allclose(components.transform(OLD.select([5, 2])), components.scores[[5, 2]], atol=1e-6)
    with pytest.raises(ex.InputError, match="among themselves"):
        components.transform(ex.prepare(NEW, align="elastic"))


@pytest.mark.sweep
def test_a_model_of_one_channel_aligns_new_curves_by_all():
    gait = ex.load_curves("gait")
    components = ex.fpca(ex.prepare(gait, align="elastic", shared_warp=True).channel("knee"))
    np.testing.assert_allclose(
        components.transform(gait.select([1, 4])), components.scores[[1, 4]], atol=1e-5
    )
    with pytest.raises(ex.InputError, match="need all those channels"):
        components.transform(gait.channel("knee"))


@pytest.mark.sweep
def test_a_new_curve_of_a_few_visits_is_not_given_a_timing():
    values = NEW.values.copy()
    values[:, 5:50] = np.nan
    with pytest.raises(ex.InputError, match="gap"):
        ex.align(OLD).transform(ex.Curves(values, NEW.grid))


def test_no_child_shrinks():
    free, monotone = (
        ex.prepare(GROWTH, derivative=1, monotone=monotone).values for monotone in (False, True)
    )
    assert np.count_nonzero(free.min(axis=1) < 0) == 16
    assert monotone.min() >= 0
    assert np.abs(monotone - free)[:, GROWTH.grid < 14].max() < 0.05
    assert (np.diff(ex.smooth_curves(GROWTH, monotone=True).values) >= 0).all()


def test_a_monotone_spline_solves_the_constrained_problem():
    t, lam = np.linspace(0, 1, 20), 1e-6
    y = np.tanh(12 * t - 6) + np.random.default_rng(0).normal(0, 0.15, 20)
    basis, fine = BSpline(np.r_[0, 0, 0, t, 1, 1, 1], np.tri(22), 3), (np.arange(7000) + 0.5) / 7000
    rows = np.vstack([basis(t) / np.sqrt(20), np.sqrt(lam / 7000) * basis(fine, 2)])
    bounds = np.r_[-np.inf, np.zeros(21)], np.inf
    steps = lsq_linear(rows, np.r_[y / np.sqrt(20), 0 * fine], bounds, "bvls").x
    assert np.count_nonzero(steps == 0) > 2
    both = ex.smooth_curves(ex.Curves([y, -y], t), lam=lam, noise="independent", monotone=True).values
    np.testing.assert_allclose(both, np.outer([1, -1], basis(t) @ steps), atol=1e-5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"monotone": True, "smooth": False}, "way to smooth"),
        ({"monotone": True, "periodic": True}, "cannot be monotone"),
        ({"warp_stiffness": 1}, "choose one with align"),
        ({"align": True}, "align must be"),
    ],
)
def test_options_that_do_not_go_together(options, cause):
    with pytest.raises(ex.InputError, match=cause):
        ex.prepare(OLD, **options)
