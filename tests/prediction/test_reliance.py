"""Where a model looks, on spectra whose bands are known; and the room for its slope in a plot."""

import numpy as np
import pytest

import explorer as ex
from explorer.plots.layers import Band
from explorer.plots.prediction.regression import model_figure
from explorer.stats.prediction.reliance import Reliance, measure_reliance
from tests.alignment.known_warps import bump

T = np.linspace(0, 1, 200)
NARROW, BROAD = bump(T, 0.125, 0.014), 0.6 * bump(T, 0.53, 0.03)


def spectra(seed, n=54):
    """The analyte has a narrow band and a broad one. Water, a baseline and scatter interfere."""
    rng = np.random.default_rng(seed)
    amount, water, offset, tilt, scatter = rng.normal(size=(5, n, 1))
    values = 0.3 + 0.4 * bump(T, 0.15, 0.045) + 0.15 * bump(T, 0.86, 0.05)
    values = values + 0.03 * (5 + amount) * (NARROW + BROAD)
    values += 0.03 * (12 + water) * (bump(T, 0.24, 0.022) + 0.5 * bump(T, 0.58, 0.04))
    values = values * (1 + 0.06 * scatter) + 0.03 * offset + 0.02 * tilt * T
    values += rng.normal(0, 0.0007, values.shape)
    return ex.Curves(values, T, info={"amount": amount[:, 0] + rng.normal(0, 0.06, n)})


def share_near(reliance, place):
    middles = (reliance.edges[1:] + reliance.edges[:-1]) / 2
    return reliance.shares[np.abs(middles - place) < 0.08].sum()


@pytest.mark.parametrize("seed", range(3))
def test_each_band_gets_the_share_of_the_prediction_that_it_supplies(seed):
    fit = ex.regress(spectra(seed), "amount", method="smooth")
    supplied = np.array([NARROW, BROAD]) @ fit.value_coef
    found = [share_near(fit.reliance, place) for place in (0.125, 0.53)]
    np.testing.assert_allclose(found, supplied / supplied.sum(), atol=0.12)


@pytest.mark.parametrize("normalise", ["standardise", "msc"])
def test_a_broad_band_is_seen_although_its_neighbours_predict_it(normalise):
    fit = ex.regress(ex.prepare(spectra(0), normalise=normalise), "amount", method="smooth")
    assert any(start <= 0.53 <= stop for start, stop in fit.reliance.main_stretches)


def test_for_curves_of_one_shape_a_share_is_the_integral_of_the_slope_times_the_shape():
    amount = np.random.default_rng(0).normal(size=30)
    curves = ex.Curves(np.outer(amount, 1 + T), T)
    cases = ex.regress(curves, amount, method="pcr").task.learner.cases
    shares = measure_reliance(lambda values: values @ T[:, None], cases, curves).shares
    exact = (T * (1 + T)).reshape(20, -1).sum(axis=1)
    np.testing.assert_allclose(shares, exact / exact.sum())


def test_a_model_of_a_stretchs_energy_is_seen_to_rely_on_it():
    curves = ex.Curves(np.random.default_rng(0).normal(size=(80, len(T))), T)
    cases = ex.regress(curves, curves.values[:, 0], method="pcr").task.learner.cases
    found = measure_reliance(lambda values: (values[:, 60:70] ** 2).sum(axis=1, keepdims=True), cases, curves)
    assert found.shares[6] == pytest.approx(1)


@pytest.mark.parametrize("lam", [None, 1e-5, 100])
@pytest.mark.parametrize("channels", [1, 2])
def test_the_band_of_the_slope_lies_inside_its_plot(lam, channels):
    tecator = ex.load_curves("tecator")
    each = {"spectrum": tecator, "slope": ex.prepare(tecator, derivative=1, smooth=False)}
    curves = ex.Curves.of_channels(dict(list(each.items())[:channels]))
    figure = model_figure(ex.regress(curves, "fat", method="smooth", lam=lam))
    bands = [layer for layer in figure.layers if isinstance(layer, Band)]
    assert len(bands) == channels
    assert max(np.abs([band.low, band.high]).max() for band in bands) < 0.95 * figure.y.limits[1]


def test_a_peak_that_straddles_two_stretches_is_named_whole():
    shares = np.zeros((1, 20))
    shares[0, [6, 7, 12, 16]] = 0.28, 0.37, 0.04, 0.31
    found = Reliance("t", np.arange(200.0), np.arange(0, 201, 10), ("x",), shares)
    assert found.main_stretches == [(60, 79), (160, 169)]
