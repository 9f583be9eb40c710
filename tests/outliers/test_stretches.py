"""Where a curve is odd, and outliers in several channels."""

import numpy as np
import pytest

import explorer as ex
from explorer.stats.rkhs.odd_stretches import PRICE_OF_LENGTH, most_telling
from tests.rkhs.outlier_samples import (
    SKEWED,
    UNSEEN,
    T,
    at_visits,
    gaussian,
    in_channels,
    tied_channels,
    with_faults,
)


def test_the_stretch_is_the_best_by_the_marginal_laws():
    """With a dozen points, every run is tried."""
    rng = np.random.default_rng(0)
    loadings, residuals = 2 * rng.normal(size=(4, 12)), rng.normal(size=12) + 4 * (np.arange(12) // 3 == 2)
    covariance = loadings.T @ loadings + np.eye(12)

    def square(kept):
        return residuals[kept] @ np.linalg.solve(covariance[np.ix_(kept, kept)], residuals[kept])

    runs = [np.isin(range(12), range(start, stop)) for stop in range(13) for start in range(stop)]
    shares = np.array([1 - square(~run) / square(np.ones(12, bool)) for run in runs])
    best = (shares - PRICE_OF_LENGTH * np.mean(runs, axis=1)).argmax()
    inside, share = most_telling(np.vstack([loadings, residuals])[:, None], np.ones(12))
    assert inside[0].tolist() == runs[best].tolist()
    assert share == pytest.approx(shares[best])


@pytest.mark.parametrize("draw", [gaussian, UNSEEN["warped waves"], UNSEEN["drug levels"]])
def test_a_planted_fault_is_named_with_its_size(draw):
    rng = np.random.default_rng(1)
    clean = draw(rng, 100)
    values, faults = with_faults(rng, clean, 10, 8)
    found = ex.outliers(ex.Curves(values, T))
    for row, fault in enumerate(faults):
        stretch = found.odd_stretch(row)
        assert (stretch.covers(T) != fault).sum() <= 1
        assert stretch.departure == pytest.approx((values - clean).max(), rel=0.35)


def test_a_curve_that_is_wild_everywhere_is_odd_throughout():
    rng = np.random.default_rng(2)
    values = gaussian(rng, 80)
    values[0] += 3 * (-1) ** np.arange(len(T))
    assert ex.outliers(ex.Curves(values, T)).odd_stretch(0).where == "throughout"


def test_units_do_not_move_a_stretch():
    growth = ex.load_curves("growth")
    years = ex.outliers(growth).odd_stretches()
    months = ex.outliers(
        ex.Curves(growth.values / 100 - 1, 12 * growth.grid + 9, growth.labels)
    ).odd_stretches()
    np.testing.assert_allclose([months.starts, months.stops], 12 * np.array([years.starts, years.stops]) + 9)
    np.testing.assert_allclose([months.shares, 100 * months.departures], [years.shares, years.departures])


@pytest.mark.sweep
def test_a_mistyped_visit_is_named():
    values, grid = at_visits(np.random.default_rng(3), 150)
    row = np.isfinite(values).sum(axis=1).argmax()
    visit = np.flatnonzero(np.isfinite(values[row]))[3]
    values[row, visit] += 3000
    stretch = ex.outliers(ex.Curves(values, grid)).odd_stretch(row)
    assert stretch.start == stretch.stop == grid[visit]


def test_with_no_flagged_curve_the_table_is_empty():
    stretches = ex.outliers(ex.load_curves("gait")).odd_stretches()
    assert stretches.to_frame().empty
    assert "No curve is flagged" in str(stretches)


def test_channels_that_go_against_each_other_are_found_only_jointly():
    curves = in_channels(*tied_channels(np.random.default_rng(5), 100))
    assert set(ex.outliers(curves).ranking[:3]) == {0, 1, 2}
    assert not any(ex.outliers(curves.channel(name)).flagged[:3].any() for name in curves.channels)


@pytest.mark.parametrize("draw", [gaussian, SKEWED["log-normal"]])
def test_the_unit_of_a_channel_changes_nothing(draw):
    rng = np.random.default_rng(6)
    first, (second, faults) = draw(rng, 100), with_faults(rng, gaussian(rng, 100), 12, 8)
    found, rescaled = (
        ex.outliers(in_channels(first, second)),
        ex.outliers(in_channels(1e6 * first + 5, second / 1e4)),
    )
    assert found.groups[0].logarithmic == (draw is not gaussian)
    np.testing.assert_allclose(rescaled.p_values, found.p_values, rtol=1e-5)
    stretch = rescaled.odd_stretch(0)
    assert stretch.channels == ("b",)
    assert (stretch.covers(T) != faults[0]).sum() <= 1
    assert stretch.departure == pytest.approx(12e-4, rel=0.3)


def test_a_wild_curve_does_not_hide_a_milder_one_in_its_channel():
    rng = np.random.default_rng(7)
    first, (second, _) = gaussian(rng, 100), with_faults(rng, gaussian(rng, 100), 8, 8)
    second[3] *= 1e4
    assert ex.outliers(in_channels(first, second)).flagged[:4].all()


def test_a_constant_channel_is_harmless():
    values = gaussian(np.random.default_rng(8), 50)
    curves = in_channels(np.ones_like(values), values)
    np.testing.assert_allclose(
        ex.outliers(curves).p_values, ex.outliers(curves.channel("b")).p_values, rtol=1e-6
    )


def test_new_curves_are_judged_in_all_channels():
    curves = in_channels(*tied_channels(np.random.default_rng(5), 103))
    found, new = ex.outliers(curves.select(slice(6, None))), curves.select(slice(6))
    assert found.unusual(new).tolist() == [True] * 3 + [False] * 3
    with pytest.raises(ex.InputError, match="lack"):
        found.unusual(new.channel("a"))
