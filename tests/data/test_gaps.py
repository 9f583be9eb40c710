"""Filling gaps and completing sparse curves."""

import numpy as np
import pytest

import explorer as ex
from tests.data.files import read
from tests.invariance import several_seeds

T = np.linspace(0, 1, 50)
SHAPES = np.array([np.ones(50), 0.7 * np.sin(2 * np.pi * T), 0.4 * np.cos(2 * np.pi * T)])
MEAN = 5 + 3 * T**2


def sample(seed, n=200, seen=6, noise=0.1):
    random = np.random.default_rng(seed)
    truth = MEAN + random.normal(size=(n, 3)) @ SHAPES
    hidden = random.random(truth.shape).argsort(axis=1) >= seen
    return truth, np.where(hidden, np.nan, truth + noise * random.normal(size=truth.shape))


def error(values, truth, where):
    return np.sqrt(np.mean((values - truth)[where] ** 2))


def interpolated(values, grid):
    return np.array([np.interp(grid, grid[~np.isnan(row)], row[~np.isnan(row)]) for row in values])


def test_short_gaps_are_straight_lines_on_the_uneven_grid():
    growth = ex.load_curves("growth")
    values = growth.values.copy()
    values[0, 4], values[7, 20:22] = np.nan, np.nan
    curves = ex.Curves(values, growth.grid)
    np.testing.assert_allclose(curves.values, interpolated(values, growth.grid))
    np.testing.assert_array_equal(curves.filled, np.isnan(values))


@several_seeds
def test_sparse_curves_come_close_to_the_conditional_expectation_under_the_true_law(seed):
    truth, values = sample(seed)
    covariance, hidden = SHAPES.T @ SHAPES, np.isnan(values)
    best = [
        MEAN + covariance[:, at] @ np.linalg.solve(covariance[at][:, at] + 0.01 * np.eye(6), (row - MEAN)[at])
        for row, at in zip(values, ~hidden, strict=True)
    ]
    curves = ex.Curves(values, T)
    assert error(curves.values, truth, hidden) < 1.3 * error(np.array(best), truth, hidden)
    np.testing.assert_array_equal(curves.values[~hidden], values[~hidden])


@pytest.mark.parametrize(("name", "gain"), [("growth", 3), ("tecator", 4), ("canadian_temperature", 3)])
def test_long_gaps_in_real_curves_beat_interpolation(name, gain):
    whole = ex.load_curves(name)
    values, length = whole.values.copy(), whole.m // 3
    for row, start in enumerate(np.random.default_rng(0).integers(0, whole.m - length + 1, whole.n // 2)):
        values[2 * row, start : start + length] = np.nan
    hidden = np.isnan(values)
    ours = error(ex.Curves(values, whole.grid).values, whole.values, hidden)
    assert gain * ours < error(interpolated(values, whole.grid), whole.values, hidden)


def test_completion_does_not_depend_on_units_or_order():
    _, values = sample(0, n=60)
    moved = ex.Curves(1e5 * values[::-1] - 7e6, 400 + 300 * T).values[::-1]
    np.testing.assert_allclose((moved + 7e6) / 1e5, ex.Curves(values, T).values, rtol=1e-6)


@pytest.mark.parametrize(("each", "tolerance"), [(7, 0.1), (120, 0.01)])
def test_curves_with_their_own_times(each, tolerance):
    random = np.random.default_rng(1)
    weights, times = random.normal(size=(80, 2)), random.random((80, each))

    def curve(row, t):
        return 2 * t + weights[row, 0] + weights[row, 1] * np.sin(3 * t)

    rows = [[f"c{row}", t, curve(row, t)] for row in range(80) for t in times[row]]
    curves = read([["id", "t", "value"], *rows])
    truth = np.array([curve(row, curves.grid) for row in range(80)])
    assert error(curves.values, truth, slice(None)) < tolerance
    assert (curves.filled.mean() > 0.9) == (each == 7)


def test_degenerate_samples():
    flat = np.where(np.isnan(sample(0, n=8)[1]), np.nan, 3.0)
    assert (ex.Curves(flat).values == 3).all()
    same = np.where(np.isnan(sample(0, n=40, seen=25)[1]), np.nan, MEAN)
    np.testing.assert_allclose(ex.Curves(same).values, np.tile(MEAN, (40, 1)), atol=0.02)
    assert ex.Curves([[np.nan, 1, 2, 3]]).values.tolist() == [[1, 1, 2, 3]]
    assert np.isfinite(ex.Curves([[1, np.nan], [2, 3], [3, 5], [np.nan, 2], [0, 0]]).values).all()
    few, dense = ex.Curves(sample(0, n=3)[1]), ex.fpca(ex.Curves(sample(0)[0]))
    for method in ex.fpca, ex.summarise, ex.prepare, dense.transform:
        with pytest.raises(ex.InputError, match="at least 5 curves"):
            method(few)
    with pytest.raises(ex.InputError, match="Curve 2 has no values"):
        ex.Curves([[1, 2], [np.nan, np.nan]])
