import numpy as np
import pytest
from numpy.testing import assert_allclose

import explorer as ex
from explorer.stats.regularisation.cycles import ends_meet, period_of
from tests.sessions import open_session

GRIDS = {
    "midpoints": ((np.arange(20) + 0.5) / 20, 1),
    "percent": (np.arange(101.0), 100),
    "closed and coarse": (np.arange(0, 25.0, 2), 24),
    "hours": (np.arange(24.0), 24),
    "days": (np.arange(1, 366.0), 365),
}


def waves(grid, period, phases, derivative=0):
    rate = 2 * np.pi / period
    return rate**derivative * np.cos(rate * grid + np.c_[phases] + derivative * np.pi / 2)


@pytest.mark.parametrize("name", GRIDS)
@pytest.mark.parametrize("phases", [[0.0], [0.0, 1.0, 2.5, 4.0]])
def test_a_cycle_is_recognised_and_its_derivatives_are_right_at_the_ends(name, phases):
    grid, period = GRIDS[name]
    curves = ex.Curves(waves(grid, period, phases), grid)
    assert ends_meet(curves)
    assert period_of(curves) == pytest.approx(period)
    for derivative in 0, 1, 2:
        truth = waves(grid, period, phases, derivative)
        found = ex.smooth_curves(curves, derivative=derivative, order=3, period=period)
        assert_allclose(found.values, truth, atol=0.01 * truth.max())


@pytest.mark.parametrize("name", ["midpoints", "percent", "hours"])
def test_with_noise_the_ends_are_as_good_as_the_middle(name, rng):
    (grid, period), phases = GRIDS[name], rng.uniform(0, 7, 200)
    curves = ex.Curves(waves(grid, period, phases) + 0.02 * rng.normal(size=(200, len(grid))), grid)
    assert period_of(curves) == pytest.approx(period)
    truth = waves(grid, period, phases, 2)
    cyclic, plain = (
        (ex.smooth_curves(curves, derivative=2, order=3, period=each).values - truth).std(axis=0)
        for each in (period, None)
    )
    assert cyclic[[0, -1]].max() < 1.5 * np.median(cyclic) < plain[[0, -1]].min()


def test_a_copy_of_the_first_point_changes_nothing(rng):
    values = waves(np.arange(50), 50, [0.0, 1.0, 2.0]) + 0.3 * rng.normal(size=(3, 50))
    closed = ex.Curves(np.c_[values, values[:, 0]], np.arange(51))
    assert period_of(closed) == 50
    smooth = ex.smooth_curves(closed, period=50).values
    assert_allclose(smooth[0], ex.smoothing_spline(np.arange(50), values[0], period=50).predict(closed.grid))


def test_real_cycles_are_told_from_other_curves(rng):
    for name, period in ("canadian_temperature", 365), ("cortical_outline", 360):
        assert ends_meet(ex.load_curves(name))
        assert period_of(ex.load_curves(name)) == pytest.approx(period)
    for name in "growth", "tecator", "phoneme":
        assert not ends_meet(ex.load_curves(name))
    for m in 10, 20, 200:
        assert not ends_meet(ex.Curves(rng.normal(size=(30, m)).cumsum(axis=1)))
        assert not ends_meet(ex.Curves(rng.normal(size=(30, m))))


def test_a_period_shorter_than_the_grid_is_refused():
    with pytest.raises(ex.InputError, match="at least the range of the grid, 17"):
        ex.smooth_curves(ex.load_curves("growth"), period=12)


@pytest.mark.parametrize(
    "name", ["wavenumber (cm-1)", "Wavelength", "ν (cm⁻¹)", "λ [nm]", "Raman shift", "δ (ppm)", "m/z"]
)
def test_a_spectrum_is_no_cycle(name):
    gait = ex.load_curves("gait").first_channel
    assert ends_meet(gait.with_names(t_name="time since the environment changed (min)"))
    assert not ends_meet(gait.with_names(t_name=name))


@pytest.mark.parametrize("step", ["derivative=1", "baseline=linear"])
def test_ends_that_only_a_preparation_levels_are_no_sign_of_cycles(step, tmp_path):
    t, sizes = np.linspace(0, 1, 60), np.random.default_rng(0).uniform(1, 2, (2, 12, 1))
    peaks = ex.Curves(sizes[0] * t + sizes[1] * np.exp(-(((t - 0.5) / 0.1) ** 2)), t)
    peaks.to_frame().to_csv(tmp_path / "peaks.csv", index=False)
    model = open_session("fpca", tmp_path / "peaks.csv", view="smoothed").model
    model.apply({"data": f"{model.address()['data']};{step}"})
    assert ends_meet(model.source.curves)
    assert not model.periodic


def test_the_slopes_of_cycles_are_cycles():
    assert open_session("fpca", "gait;derivative=1;periodic=true", view="smoothed").model.periodic
