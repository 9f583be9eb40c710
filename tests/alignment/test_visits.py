"""What was measured stays measured when curves with gaps are moved, and nothing else becomes so."""

import numpy as np
import pytest

import explorer as ex
from explorer.stats.alignment.moving import moved

SAMPLE = ex.simulate_warped(n=24, m=96, noise=0.05).curves
GRID = SAMPLE.grid
SEEN = (np.arange(SAMPLE.m) + np.arange(SAMPLE.n)[:, None]) % 8 == 0
VISITS = ex.Curves(np.where(SEEN, SAMPLE.values, np.nan), GRID)


def alike(warp):
    return np.tile(warp, (SAMPLE.n, 1))


def test_each_visit_stays_one_visit_with_its_own_value():
    fit = ex.align(VISITS)
    aligned = fit.aligned
    assert VISITS.sparse
    np.testing.assert_array_equal(aligned.observed.sum(axis=1), SEEN.sum(axis=1))
    np.testing.assert_array_equal(aligned.values[aligned.observed], SAMPLE.values[SEEN])
    for warp, before, after in zip(fit.warps, SEEN, aligned.observed, strict=True):
        assert np.abs(np.interp(GRID[before], warp, GRID) - GRID[after]).max() <= 0.501 * np.diff(GRID).max()


@pytest.mark.parametrize("steps", [0, 3, -3])
def test_a_shift_loses_only_the_visits_that_leave_the_range(steps):
    filled = moved(VISITS, alike(GRID + steps * (GRID[1] - GRID[0])))["filled"]
    padded = np.pad(SEEN, [(0, 0), (3, 3)])
    np.testing.assert_array_equal(~filled, padded[:, 3 + steps :][:, : SAMPLE.m])


def test_visits_that_meet_are_averaged():
    squeezing = np.r_[GRID[0], np.linspace(GRID[40], GRID[-1], SAMPLE.m - 1)]
    assert moved(VISITS, alike(squeezing))["values"][0, 0] == pytest.approx(
        SAMPLE.values[0, [0, 8, 16]].mean()
    )


def test_a_stretched_dense_curve_gains_no_gaps():
    values = SAMPLE.values.copy()
    values[0, 8] = np.nan
    found = moved(curves := ex.Curves(values, GRID), alike(warp := GRID**2))
    np.testing.assert_allclose(found["values"], curves.at(warp.clip(GRID[0])))
    rows, columns = np.nonzero(found["filled"])
    assert set(rows) == {0}
    assert ((GRID[7] < warp[columns]) & (warp[columns] < GRID[9])).all()
