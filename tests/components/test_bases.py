"""Least squares in a B-spline or Fourier basis. test_fpca.py compares both with R."""

import numpy as np
import pytest
from scipy.interpolate import make_lsq_spline

import explorer as ex

RNG = np.random.default_rng(0)
X = np.sort(RNG.beta(1, 3, 150)) * 7 + 100
Y = np.sin(X) + RNG.normal(0, 0.2, 150)
BOTH = pytest.mark.parametrize("kind", ["bspline", "fourier"])


@pytest.mark.parametrize("order", [1, 2, 3])
def test_weighted_b_splines_are_scipys(order):
    weights, degree = np.linspace(1, 9, 150), 2 * order - 1
    fit = ex.basis_fit(X, Y, size=11, order=order, weights=weights, noise="independent")
    knots = np.r_[[X[0]] * (degree + 1), fit.basis.knots[1:-1], [X[-1]] * (degree + 1)]
    np.testing.assert_allclose(fit.fitted, make_lsq_spline(X, Y, knots, degree, weights**0.5)(X), atol=1e-8)
    np.testing.assert_allclose(fit.basis(X).sum(axis=1), 1)


def test_fourier_coefficients_are_recovered_and_no_more_are_chosen():
    x = np.arange(60.0)
    fit = ex.basis_fit(
        x, 3 + 2 * np.sin(x * np.pi / 30) - np.cos(x * np.pi / 15), kind="fourier", noise="independent"
    )
    np.testing.assert_allclose(fit.coefficients, [3, 2, 0, 0, -1], atol=1e-9)
    np.testing.assert_allclose(fit.predict(x + 60), fit.fitted)


@pytest.mark.parametrize("size", [1, 4, 9])
def test_a_given_number_of_fourier_functions_is_least_squares_with_or_without_a_search(size):
    options = {"kind": "fourier", "noise": "independent"}
    given, searched = ex.basis_fit(X, Y, size=size, **options), ex.basis_fit(X, Y, **options).at(size)
    expected = np.linalg.lstsq(given.basis(X), Y)[0]
    np.testing.assert_allclose([given.coefficients, searched.coefficients], [expected] * 2, atol=1e-9)
    assert given.score == pytest.approx(searched.score)


@BOTH
def test_the_score_is_gcv_and_no_unit_changes_the_choice(kind):
    fit = ex.basis_fit(X, Y, kind=kind, noise="independent")
    assert fit.score == pytest.approx(150 * np.sum((Y - fit.fitted) ** 2) / (150 - 1.4 * fit.size) ** 2)
    other = ex.basis_fit(1e6 * X[::-1], Y[::-1] / 1e6 + 1, kind=kind, noise="independent")
    assert other.size == fit.size == fit.sizes[fit.scores.argmin()]


@BOTH
@pytest.mark.sweep
def test_correlated_noise_is_not_taken_for_the_curve(kind):
    table = ex.simulate_scatter(curve="seasons", n=365, rho=0.7).table
    careful, naive = (
        ex.basis_fit(table["x"], table["y"], kind=kind, noise=way) for way in ("auto", "independent")
    )
    assert careful.size < 15 < 40 < naive.size


@BOTH
def test_gaps_are_counted_and_a_constant_takes_the_fewest_functions(kind):
    fit = ex.basis_fit(X, np.r_[np.nan, np.full(149, 0.1)], kind=kind)
    assert (fit.size, fit.n_missing) == (fit.sizes[0], 1)
    np.testing.assert_allclose(fit.fitted, 0.1)


@pytest.mark.parametrize(
    ("x", "options", "words"),
    [
        (X, {"size": 3}, "size"),
        (X, {"kind": "haar"}, "kind"),
        (np.arange(150) % 3, {}, "4 distinct values"),
        (X, {"kind": "fourier", "size": 140}, r"from 1 to \d+, not 140"),
    ],
)
def test_what_cannot_be_fitted_is_refused(x, options, words):
    with pytest.raises(ex.InputError, match=words):
        ex.basis_fit(x, Y, **options)
