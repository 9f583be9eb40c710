"""Intervals for shares and for quantities that cannot be negative."""

import numpy as np
import pytest
from scipy import stats

import explorer as ex
from explorer.stats.studies.design import Experiment, checked_design
from explorer.stats.studies.result import StudyResult

CELLS = 2000
SHARES = {
    "rare trial": (0.02, lambda rng, size: rng.random(size) < 0.02),
    "common trial": (0.9, lambda rng, size: rng.random(size) < 0.9),
    "rare among 100": (0.002, lambda rng, size: rng.binomial(100, 0.002, size) / 100),
    "a coverage": (0.95, lambda rng, size: rng.beta(9.5, 0.5, size)),
    "an error rate": (0.2, lambda rng, size: rng.beta(8, 32, size)),
}


def result_of(values, **experiment):
    """From replicates × cells."""
    grid = {"cell": range(values.shape[1])}
    design = checked_design(Experiment(lambda seed, cell: 0, "", **experiment), grid, {}, 0)
    return StudyResult(design, ("value",), values[..., None].astype(float), {})


@pytest.mark.parametrize("replicates", [2, 7, 30])
def test_trials_get_the_exact_binomial_interval(replicates):
    hits = np.arange(replicates + 1)
    found = result_of(np.arange(replicates)[:, None] < hits).interval[..., 0].T
    exact = [stats.binomtest(int(k), replicates).proportion_ci() for k in hits]
    np.testing.assert_allclose(found, exact, atol=1e-9)


@pytest.mark.parametrize("replicates", [5, 20, 100])
@pytest.mark.parametrize("kind", SHARES)
def test_a_shares_interval_covers_it_from_inside_0_and_1(kind, replicates):
    truth, draw = SHARES[kind]
    low, high = result_of(draw(np.random.default_rng(0), (replicates, CELLS)), percent=True).interval
    assert 0 <= low.min() <= high.max() <= 1
    assert np.mean((low <= truth) & (truth <= high)) > 0.93


def test_a_share_far_from_its_bounds_has_students_interval():
    values = np.random.default_rng(0).normal(0.5, 0.01, (12, 1))
    student = stats.ttest_1samp(values[:, 0], 0).confidence_interval()
    np.testing.assert_allclose(result_of(values, percent=True).interval.ravel(), student, atol=1e-4)
    np.testing.assert_allclose(result_of(0 * values + 0.3, percent=True).interval, 0.3, atol=1e-4)


def test_a_running_share_is_the_shorter_studys():
    values = np.random.default_rng(0).random((40, 50)) < 0.1
    running = result_of(values).running(slice(None), np.array([1, 6]))[1]
    assert np.isnan(running[:, 0]).all()
    np.testing.assert_allclose(running[:, 1], result_of(values[:6]).interval, atol=1e-9)


def test_a_bound_is_kept_if_it_is_known_or_enough_replicates_show_it():
    values = np.r_[0.9, np.full(11, 0.01)][:, None]
    assert result_of(values[:3], non_negative=True).interval[0] == 0
    assert result_of(values[:3]).interval[0] < 0
    assert result_of(values).interval[0] == 0
    assert result_of(1 - values).interval[1] == 1
    assert result_of(values - 0.02).interval[0] < -0.02


def test_a_false_alarm_rate_has_wilsons_interval():
    alarms = ex.familywise_error(ex.kernels.Brownian(), sizes=[4, 8], samples=20)
    for name, rates in alarms.rates().items():
        expected = [stats.binomtest(round(20 * rate), 20).proportion_ci(method="wilson") for rate in rates]
        np.testing.assert_allclose(np.column_stack(alarms.intervals(0.05)[name]), expected, atol=1e-6)
