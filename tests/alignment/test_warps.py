"""Warps against known ones, their invariants, and curves that should be left alone."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime

import explorer as ex
from explorer.stats.alignment import elastic
from explorer.stats.alignment.slopes import SlopeReader
from tests.alignment.known_warps import bump, spread_left, warped

T = np.linspace(0, 1, 100)
METHODS = ("elastic", "shift", "landmarks")
SAMPLE = ex.simulate_warped(n=12, m=60).curves
# The least that scikit-fda 0.10.1 leaves, on raw or smoothed curves: python -m benchmarks.alignment
PEERS = {
    ("two broad peaks", 0.03): 0.140,
    ("two broad peaks", 0.1): 0.240,
    ("two peaks", 0.03): 0.188,
    ("two narrow peaks", 0.1): 0.443,
    ("five peaks", 0.03): 0.078,
    ("three waves", 0.1): 0.053,
    ("a spurt on a slope", 0.03): 0.193,
}


@pytest.mark.parametrize(("case", "noise"), PEERS)
def test_known_warps_are_found_better_than_by_scikit_fda(case, noise):
    curves, clocks = warped(case, noise, seed=100)
    assert spread_left(ex.align(curves).warps, clocks) < 0.7 * PEERS[case, noise]


@pytest.mark.sweep
def test_no_curve_locks_to_the_wrong_peak():
    for seed in range(5):
        curves, clocks = warped("two narrow peaks", 0.05, seed)
        left = np.array(
            [np.interp(*pair) for pair in zip(ex.align(curves).warps, [T] * 50, clocks, strict=True)]
        )
        assert np.abs(left - left.mean(axis=0))[:, 35:65].max() < 0.03


@pytest.mark.parametrize("method", METHODS)
def test_aligned_curves_are_the_curves_at_their_warps(method):
    grid = 5 + 20 * np.linspace(0, 1, 60) ** 1.3
    fit = ex.align(ex.Curves(SAMPLE.values, grid), method=method)
    for values, warp, aligned in zip(SAMPLE.values, fit.warps, fit.aligned.values, strict=True):
        np.testing.assert_allclose(aligned, np.interp(warp, grid, values), atol=1e-12)
    assert (np.diff(fit.warps) > 0).all()
    np.testing.assert_allclose(fit.warps.mean(axis=0), grid, atol=0.01)
    assert method == "shift" or (fit.warps[:, [0, -1]] == [5, 25]).all()
    halfway = np.interp((grid + fit.warps[0]) / 2, grid, SAMPLE.values[0])
    np.testing.assert_allclose(fit.partly_aligned(0.5).values[0], halfway, atol=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_units_and_the_order_of_the_curves_do_not_matter(method):
    fit = ex.align(SAMPLE, method=method)
    other = ex.align(ex.Curves(7 + 1e-4 * SAMPLE.values[::-1], 1900 + 50 * SAMPLE.grid), method=method)
    np.testing.assert_allclose((other.warps[::-1] - 1900) / 50, fit.warps, atol=1e-4)
    assert other.timing_share == pytest.approx(fit.timing_share, abs=1e-4)


def test_the_gradient_is_that_of_the_misfit():
    slopes = SlopeReader.of([SAMPLE.values], SAMPLE.grid, np.ones(1)).slopes([SAMPLE.values])
    template, theta = slopes.roots()[1], np.random.default_rng(0).normal(0, 0.2, elastic.RAMPS)

    def residuals(theta):
        return elastic._residuals(slopes[:1], theta[None], template).ravel()

    jacobian = approx_fprime(theta, residuals, 1e-8)
    gram, gradient = elastic._normal_equations(slopes[:1], theta[None], template)
    np.testing.assert_allclose(gradient[0], jacobian.T @ residuals(theta) / slopes.cells, atol=1e-5)
    np.testing.assert_allclose(gram[0], jacobian.T @ jacobian / slopes.cells, atol=1e-5)


@pytest.mark.parametrize(
    "shape",
    [lambda t: bump(t, 0.5, 0.05), lambda t: np.sin(4 * np.pi * t), lambda t: np.tanh(10 * t - 5)],
    ids=["peak", "waves", "step"],
)
def test_shifts_are_recovered(shape):
    shifts = np.linspace(-0.15, 0.15, 11)[:, None]
    fit = ex.align(ex.Curves(shape(T - shifts), T), method="shift")
    np.testing.assert_allclose(fit.warps, T + shifts, atol=0.002)


def test_a_shift_does_not_take_one_peak_for_another():
    truth = ex.simulate_warped(n=30)
    assert truth.error(ex.align(truth.curves, method="shift")) < 0.7 * truth.spread


@pytest.mark.sweep
def test_narrow_peaks_on_a_fine_grid_and_a_broad_hump():
    rng, t = np.random.default_rng(0), np.linspace(0, 1, 2000)
    drifts = rng.normal(0, 0.01, (20, 1))
    peaks = sum(bump(t, at + drifts * (1 + at), 0.002) for at in (0.2, 0.33, 0.6, 0.8))
    fit = ex.align(ex.Curves(peaks + 0.5 * bump(t, 0.5, 0.3) + rng.normal(0, 0.02, peaks.shape), t))
    assert np.std(fit.warps[:, 1200] - 1.6 * drifts[:, 0]) < 0.0005


def test_the_shares_are_those_of_what_was_simulated():
    assert ex.align(ex.simulate_warped(n=20, amplitude=0, noise=0).curves).timing_share > 0.995
    assert ex.align(ex.simulate_warped(n=20, timing=0, noise=0).curves).amplitude_share > 0.995


def test_a_stiffer_warp_moves_less():
    moves = [ex.align(SAMPLE, stiffness=stiffness).typical_move for stiffness in (1e-3, 1, 10, 1e4)]
    assert (np.diff(moves) < 0).all()
    assert moves[-1] < 1e-4


@pytest.mark.parametrize("noise", [0, 0.1, 0.3])
@pytest.mark.parametrize("shape", [bump(T, 0.5, 0.06), np.sin(2 * np.pi * T)], ids=["peak", "wave"])
def test_curves_that_are_aligned_already_stay_put(shape, noise):
    rng = np.random.default_rng(1)
    values = (
        rng.normal(1, 0.2, (30, 1)) * shape + rng.normal(0, 0.3, (30, 1)) + noise * rng.normal(size=(30, 100))
    )
    assert ex.align(ex.Curves(values, T)).typical_move < 0.005  # half a step of the grid


@pytest.mark.sweep
def test_noise_is_not_pinched_into_steps():
    rng = np.random.default_rng(2)
    for values in rng.normal(size=(30, 100)), rng.normal(size=(30, 100)).cumsum(axis=1):
        assert np.abs(ex.align(ex.Curves(values, T)).warps - T).max() < 0.01
    truth = ex.simulate_warped(noise=0.3)
    ratios = np.diff(ex.align(truth.curves).warps) / np.diff(truth.warps)
    assert 0.5 < ratios.min() < ratios.max() < 2.5


@pytest.mark.parametrize("method", METHODS)
def test_flat_curves_keep_their_place_and_disturb_no_others(method):
    flat = np.vstack([np.full((3, 60), 0.4), np.random.default_rng(0).normal(0, 0.02, (1, 60))])
    fit = ex.align(ex.Curves(np.vstack([SAMPLE.values, flat]), SAMPLE.grid), method=method)
    np.testing.assert_allclose(fit.warps[-4:] - SAMPLE.grid, 0, atol=1e-12)
    np.testing.assert_allclose(fit.warps[:-4], ex.align(SAMPLE, method=method).warps, atol=0.01)
    assert np.isnan(fit.timing().times).tolist() == [False] * 12 + [True] * 4


def test_a_sample_of_flat_curves():
    fit = ex.align(curves := ex.Curves(np.arange(4)[:, None] * np.ones(20)))
    np.testing.assert_allclose(fit.aligned.values, curves.values)
    assert (fit.timing_share, fit.has_moved) == (0, False)
    with pytest.raises(ex.InputError, match="flat"):
        fit.timing()


def test_channels_share_a_warp_whatever_their_units():
    shifts = np.linspace(-0.05, 0.05, 9)[:, None]
    early, late = bump(T, 0.25 + shifts, 0.05), bump(T, 0.75 - shifts, 0.05)
    fit, scaled = (
        ex.align(ex.Curves.of_channels({"a": ex.Curves(early, T), "b": ex.Curves(unit * late, T)}))
        for unit in (1, 1e5)
    )
    np.testing.assert_allclose(scaled.warps, fit.warps, atol=1e-4)
    assert np.ptp(fit.aligned.channel("a").values, axis=0).max() < 0.03
    assert np.ptp(fit.aligned.channel("b").values, axis=0).max() < 0.03
    np.testing.assert_allclose(fit.timing(channel="b").times, 0.75 - shifts[:, 0], atol=0.001)


def test_landmarks_go_to_their_mean_and_one_by_hand_overrules_the_found_one():
    found = ex.align(SAMPLE, method="landmarks")
    fit = ex.align(SAMPLE, method="landmarks", by_hand=[(2, 0.6), (2, 0.2)])
    np.testing.assert_allclose(fit.landmark_times[1], [0.2, 0.6])
    np.testing.assert_array_equal(fit.landmark_times[2:], found.landmark_times[2:])
    reached = [np.interp(fit.landmarks, SAMPLE.grid, warp) for warp in fit.warps]
    np.testing.assert_allclose(reached, fit.landmark_times, atol=0.001)
    np.testing.assert_allclose(
        ex.align(SAMPLE, method="landmarks", landmarks=fit.landmark_times).warps, fit.warps
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "dtw"}, "method must be"),
        ({"stiffness": 0}, "stiffness"),
        ({"method": "shift", "stiffness": 1}, "Only elastic"),
        ({"landmarks": [0.3]}, "only by the method"),
        ({"method": "landmarks", "landmarks": [1]}, "strictly between"),
        ({"method": "landmarks", "landmarks": [0.3, 0.3]}, "same time"),
        ({"method": "landmarks", "by_hand": [(13, 0.3)]}, "row number"),
        ({"method": "landmarks", "by_hand": [(1, 0.3)]}, "must be 2 times"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ex.InputError, match=cause):
        ex.align(SAMPLE, **options)


@pytest.mark.sweep
def test_a_few_visits_are_refused():
    with pytest.raises(ex.InputError, match="no gap over 16%"):
        ex.align(ex.load_curves("cd4"))
