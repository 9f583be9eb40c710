"""Each curve's own time of a peak, and the comparison of classes."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.interpolate import PchipInterpolator, make_smoothing_spline
from scipy.signal import find_peaks

import explorer as ex
from tests.alignment.known_warps import bump

T = np.linspace(0, 10, 80)
TIMES = np.random.default_rng(0).normal(5, 0.6, 18)
GROWTH = ex.load_curves("growth")


def timing(labels, subjects=None):
    return ex.align(ex.Curves(bump(T, TIMES[:, None], 0.8), T, labels, subjects=subjects)).timing()


def spurts(heights):
    return ex.align(ex.prepare(heights, derivative=1, monotone=True)).timing()


@pytest.mark.parametrize("stiffness", [None, 1])
def test_the_times_are_the_curves_own_however_stiff_the_warps(stiffness):
    found = ex.align(ex.Curves(bump(T, TIMES[:, None], 0.8), T), stiffness=stiffness).timing()
    np.testing.assert_allclose(found.times, TIMES, atol=0.005)


@pytest.mark.parametrize("paired", [False, True])
def test_two_classes_are_compared_as_scipy_does(paired):
    found = timing(np.arange(18) >= 9, np.arange(18) % 9 if paired else None)
    first, second = found.times[:9], found.times[9:]
    test = stats.ttest_rel(second, first) if paired else stats.ttest_ind(second, first, equal_var=False)
    assert found.p_value == pytest.approx(test.pvalue)
    np.testing.assert_allclose(found.intervals[0], test.confidence_interval())


def test_trials_are_averaged_and_pairs_of_classes_are_counted():
    found = timing(np.arange(18) // 6, np.arange(18) // 2)
    means = found.times.reshape(3, 3, 2).mean(axis=2)
    alone = [stats.ttest_ind(means[a], means[b], equal_var=False).pvalue for a, b in [(0, 1), (0, 2), (1, 2)]]
    np.testing.assert_allclose(found.p_values, np.minimum(3 * np.array(alone), 1))


def test_of_two_peaks_on_one_hill_each_curve_gives_the_same_one():
    second = ex.align(ex.load_curves("walking_force")).timing(76)
    assert 65 < second.times.min() < second.times.max() < 85


def test_each_childs_spurt_agrees_with_scipys_spline():
    ages, expected = np.linspace(9, 17.5, 851), []
    for heights in GROWTH.values[::3]:
        velocity = make_smoothing_spline(GROWTH.grid, heights, lam=0.1).derivative()(ages)
        tops = find_peaks(velocity)[0]
        expected.append(ages[tops[velocity[tops].argmax()]])
    found = spurts(GROWTH)
    np.testing.assert_allclose(found.times[::3], expected, atol=0.3)
    assert "years earlier for girl than for boy" in found.conclusion()


@pytest.mark.parametrize(("step", "jitter", "shrinkage"), [(0.5, 0.08, 0.05), (1, 0.25, 0.15)])
@pytest.mark.sweep
def test_children_who_are_measured_at_their_own_ages(step, jitter, shrinkage):
    rng, visits = np.random.default_rng(0), []
    for child, sex, heights in zip(GROWTH.ids, GROWTH.labels, GROWTH.values, strict=True):
        ages = np.arange(2.0, 18, step)
        ages += rng.uniform(-jitter, jitter, len(ages))
        measured = PchipInterpolator(GROWTH.grid, heights)(ages) + rng.normal(0, 0.3, len(ages))
        visits.append(pd.DataFrame({"child": child, "sex": sex, "age": ages, "height": measured}))
    found, expected = spurts(ex.Curves(pd.concat(visits))), spurts(GROWTH)
    assert np.median(np.abs(found.times - expected.times)) < 0.2
    assert found.differences == pytest.approx(expected.differences, rel=shrinkage)
    assert ("Between visits" in found.conclusion()) == (step == 1)


def test_a_peak_of_a_derivative_is_named_as_one():
    assert "the peak of the slope of height" in spurts(GROWTH).conclusion()


def test_a_time_may_lie_at_either_end_but_not_beyond():
    fit = ex.align(ex.Curves(bump(T, TIMES[:, None], 0.8), T))
    for end in T[[0, -1]]:
        np.testing.assert_allclose(fit.timing(end).times, end, atol=0.01)
    with pytest.raises(ex.InputError, match="a time from 0 to 10"):
        fit.timing(11)
