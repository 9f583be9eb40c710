"""The methods of `regress` against independent implementations, and its errors against their promises."""

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

import explorer as ex
from explorer.stats.design import Design
from explorer.stats.prediction.accuracy import Accuracy
from explorer.stats.prediction.smooth_slope import slope_basis
from explorer.stats.prediction.task import TITLES, Learner
from explorer.stats.progress import listening
from tests.calibration.designs import cd4_like
from tests.invariance import disguised

BROWNIAN = ex.kernels.Brownian()
PETROL, MEAT = ex.load_curves("gasoline"), ex.load_curves("tecator")
OCTANE = PETROL.info["octane"]
SMALL = ex.simulate_response(BROWNIAN, n=30, m=16).curves


def in_l2(curves):
    return curves.values * np.sqrt(curves.weights)


@pytest.mark.parametrize("count", [1, 6, 20])
@pytest.mark.parametrize("curves", [PETROL, MEAT], ids=["wide", "tall and ill-conditioned"])
def test_components_against_scikit_learn(curves, count):
    y = OCTANE if curves is PETROL else MEAT.info["fat"]
    peers = {
        "pls": PLSRegression(count, scale=False),
        "pcr": make_pipeline(PCA(count, svd_solver="full"), LinearRegression()),
    }
    for method, peer in peers.items():
        found = ex.regress(curves, y, method=method, n_components=count).predict(curves)
        np.testing.assert_allclose(found, peer.fit(in_l2(curves), y).predict(in_l2(curves)), atol=1e-3)


def test_leave_one_subject_out_pls_against_refits():
    subject, age = np.arange(30) // 2, np.random.default_rng(0).normal(size=30)
    curves = ex.Curves(SMALL.values, SMALL.grid, subjects=subject, info={"age": age})
    x, y = in_l2(curves), SMALL.info["y"] + age
    found = ex.regress(curves, y, method="pls", covariates=["age"]).path.residuals[:, :, 0]
    for held in subject[None] == np.arange(3)[:, None]:
        both = np.c_[y, x]
        left = both - LinearRegression().fit(age[~held, None], both[~held]).predict(age[:, None])
        for count in 1, 4, 9:
            peer = PLSRegression(count, scale=False).fit(left[~held, 1:], left[~held, 0])
            np.testing.assert_allclose(
                found[count - 1, held], left[held, 0] - peer.predict(left[held, 1:]), atol=1e-8
            )


def test_the_slopes_basis_is_orthonormal_in_the_displayed_norm():
    t = np.linspace(0, 1, 4001)
    basis = slope_basis(t)[:, :8].T
    means, rises = np.trapezoid(basis, t), basis[:, -1] - basis[:, 0]
    bends = np.diff(basis, 2) * 4000**2
    np.testing.assert_allclose(
        np.outer(means, means) + np.outer(rises, rises) + bends @ bends.T / 4000, np.eye(8), atol=2e-3
    )


def test_the_smooth_slope_and_its_band_are_a_gaussian_posterior():
    lam, y, n = 1e-4, SMALL.info["y"], SMALL.n
    fit, span = ex.regress(SMALL, "y", method="smooth", lam=lam), np.ptp(SMALL.grid)
    centred = SMALL.values - SMALL.values.mean(axis=0)
    basis = slope_basis((SMALL.grid - SMALL.grid[0]) / span) / np.sqrt(
        centred.var(axis=0) @ SMALL.weights * span
    )
    design = centred * SMALL.weights @ basis
    inverse = np.linalg.inv(design.T @ design + n * lam * np.eye(basis.shape[1]))
    np.testing.assert_allclose(fit.slope, basis @ inverse @ design.T @ y, atol=1e-9)
    np.testing.assert_allclose(fit.predict(SMALL), fit.intercept + SMALL.values * SMALL.weights @ fit.slope)
    hat = design @ inverse @ design.T + 1 / n
    variance = np.mean((y - hat @ y) ** 2 / (1 - hat.diagonal()))
    np.testing.assert_allclose(
        fit.band()[1] - fit.slope,
        1.959964 * np.sqrt(variance * np.diag(basis @ inverse @ basis.T)),
        rtol=1e-5,
    )
    assert fit.degrees_of_freedom == pytest.approx(hat.trace() - 1)


def test_copies_of_a_curve_do_not_narrow_the_band():
    once = ex.regress(SMALL, "y", method="smooth", lam=1e-4)
    thrice = ex.regress(SMALL.select(np.arange(90) // 3), "y", method="smooth", lam=1e-4)
    np.testing.assert_allclose(thrice.band(), once.band(), atol=1e-7)


def test_each_greedy_point_maximises_the_criterion():
    fit, y, chosen = ex.regress(SMALL, "y", method="points", n_points=4), SMALL.info["y"], []
    joint = np.cov(SMALL.values.T, y)

    def criterion(columns):
        return joint[-1, columns] @ np.linalg.solve(joint[np.ix_(columns, columns)], joint[-1, columns])

    for _ in range(4):
        chosen.append(max(set(range(16)) - set(chosen), key=lambda at: criterion([*chosen, at])))
    assert fit.points.tolist() == SMALL.grid[chosen].tolist()
    by_hand = ex.regress(SMALL, "y", method="points", points=fit.points - 0.01)
    for found in fit, by_hand:
        np.testing.assert_allclose(found.coef, LinearRegression().fit(SMALL.values[:, chosen], y).coef_)


def test_a_rough_slope_needs_points_and_a_smooth_one_does_not():
    for slope, better, worse in ("rough", "points", "smooth"), ("smooth", "smooth", "points"):
        truth = ex.simulate_response(BROWNIAN, slope=slope, m=40)
        fits = [ex.regress(truth.curves, "y", method=method) for method in (better, worse)]
        assert 0.3 < truth.true_rmse(fits[0]) < 0.34 < truth.true_rmse(fits[1])
    new = ex.simulate_response(BROWNIAN, n=4000, m=40, seed=1).curves
    assert np.sqrt(np.mean((fits[1].predict(new) - new.info["y"]) ** 2)) == pytest.approx(
        truth.true_rmse(fits[1]), rel=0.04
    )


def test_the_model_is_seen_to_rely_on_its_true_points():
    reliance = ex.regress(ex.simulate_response(BROWNIAN, slope="rough").curves, "y", method="points").reliance
    holding = np.searchsorted(reliance.edges, [0.25, 0.5, 0.75]) - 1
    assert reliance.shares[holding].sum() > 0.99
    [(start, stop)] = reliance.main_stretches
    assert start <= 0.5 <= stop < start + 0.05


@pytest.mark.parametrize("method", TITLES)
@pytest.mark.sweep
def test_units_origins_and_the_order_of_rows_change_nothing(method):
    other, order = disguised(SMALL, 2)
    first, second = (
        ex.regress(SMALL, "y", method=method),
        ex.regress(other, 1e4 * SMALL.info["y"][order] + 3e5, method=method),
    )
    np.testing.assert_allclose(
        (second.validate().predicted - 3e5) / 1e4, first.validate().predicted[order], atol=1e-3
    )


@pytest.mark.parametrize("method", TITLES)
@pytest.mark.sweep
def test_a_folds_predictions_use_nothing_from_that_fold(method):
    first = ex.regress(SMALL, "y", method=method)
    held = first.task.folds[0][1]
    kept, *spoilt = np.flatnonzero(held)
    values, y = SMALL.values.copy(), np.where(held, 50, SMALL.info["y"])
    values[spoilt, 1:] *= -3  # the first column fixes the order, and with it the folds
    second = ex.regress(ex.Curves(values, SMALL.grid), y, method=method)
    assert second.validate().predicted[kept] == pytest.approx(first.validate().predicted[kept], abs=1e-9)


def test_the_folds_are_fitted_only_when_the_error_is_read(monkeypatch):
    fits, fit = [], Learner.fit
    monkeypatch.setattr(Learner, "fit", lambda self, recipe: fits.append(self.cases.n) or fit(self, recipe))
    regression = ex.regress(SMALL.select(), "y", method="pcr")
    regression.predict(SMALL)
    assert fits == [30]
    assert regression.cv_rmse == regression.validate().rmse
    assert fits == [30, *[24] * 5]


@pytest.mark.sweep
def test_the_fat_of_meat_is_predicted_far_better_than_by_pls():
    seen = []
    with listening(lambda share, so_far: so_far and seen.append(len(so_far().methods))):
        comparison = ex.compare_regressions(MEAT, "fat")
    assert seen == [1, 2, 3, 4, 5, 6]
    assert comparison["auto"].cv_rmse < 1 < 2 < comparison["pls"].cv_rmse < 3.5
    assert "clearly worse" in comparison.conclusion()
    assert ((MEAT.info["fat"] > 20) == (MEAT.labels == "high")).all()


@pytest.mark.sweep
def test_an_arbitrary_response_on_replicated_scans_is_at_chance():
    sauce, ratios = ex.load_curves("mayonnaise").thinned(40), []
    for seed in range(4):
        y = np.random.default_rng(seed).normal(size=54)[sauce.design.subject]
        comparison = ex.compare_regressions(sauce, y)
        ratios.append(comparison.rmse / y.std())
        assert "not clearly better" in comparison.conclusion()
    assert np.mean(ratios, axis=0).min() > 0.98


@pytest.mark.sweep
def test_the_times_of_visits_do_not_give_the_response_away():
    explained = []
    for seed in range(4):
        curves = cd4_like(np.random.default_rng(seed), n=200, uneven=True).curves
        fit = ex.regress(curves, curves.observed.sum(axis=1), method="kernel")
        explained.append(fit.validate().r_squared)
    assert np.mean(explained) < 0.02
    assert "could not give the response away" in fit.method_description()


@pytest.mark.parametrize("trials", [1, 3])
@pytest.mark.sweep
def test_intervals_and_bands_cover_on_new_subjects_with_skewed_noise(trials):
    covered, banded, rmse_held = [], [], []
    for seed in range(100):
        truth, rng = (
            ex.simulate_response(BROWNIAN, noise=1e-9, n=260, m=20, seed=seed),
            np.random.default_rng(seed),
        )
        y, rows = (
            truth.curves.info["y"] + 0.3 * (rng.exponential(size=260) - 1),
            np.arange(60 * trials) // trials,
        )
        scans = truth.curves.values[rows] + 0.01 * rng.normal(size=(len(rows), 20))
        fit = ex.regress(ex.Curves(scans, truth.curves.grid, subjects=rows), y[rows], method="smooth")
        (low, high), band = fit.predict_interval(truth.curves.select(slice(60, None))), fit.band()
        covered.append((low <= y[60:]) & (y[60:] <= high))
        banded.append((band[0] <= truth.slope) & (truth.slope <= band[1]))
        low, high = fit.validate().rmse_interval
        rmse_held.append(low < np.hypot(truth.true_rmse(fit), 0.3) < high)
    assert 0.94 < np.mean(covered) < 0.97
    assert np.mean(banded) > 0.92
    assert np.mean(rmse_held) > 0.87


def test_accuracy_on_worked_values():
    measured, errors = np.arange(19.0), np.arange(1.0, 20) * (-1) ** np.arange(19)
    accuracy = Accuracy(measured, measured + errors, Design.of(19), in_folds=False)
    assert (accuracy.rmse**2, accuracy.bias, accuracy.r_squared) == pytest.approx(
        (130, 10 / 19, 1 - 130 / 30)
    )
    assert (accuracy.margin(0.5), accuracy.margin(0.9)) == pytest.approx((10, 18))
    assert accuracy.margin(0.99) == pytest.approx(2.860935 * 130**0.5)
    assert accuracy.bias_interval[1] - accuracy.bias == pytest.approx(2.100922 * errors.std(ddof=1) / 19**0.5)


def test_a_curve_unlike_the_training_curves_is_marked():
    old, new = MEAT.select(slice(150)), MEAT.select(slice(150, 190))
    spoilt = new.values + np.outer(np.arange(40) < 3, 0.3 * np.exp(-(((new.grid - 1000) / 6) ** 2)))
    spoilt = ex.Curves(spoilt, new.grid, new.labels)
    for fit in ex.regress(old, "fat", method="pcr"), ex.classify(old, method="rkvs", derivative=0):
        assert np.flatnonzero(fit.unusual(spoilt)).tolist() == [0, 1, 2]


def test_new_curves_are_prepared_alike_and_may_have_another_grid():
    fit = ex.regress(ex.prepare(MEAT, normalise="standardise"), "fat", method="pcr", n_components=8)
    np.testing.assert_allclose(fit.predict(MEAT.thinned(70)), fit.predict(fit.curves), atol=0.3)
    with pytest.raises(ex.InputError, match="must cover the range"):
        fit.predict(MEAT.select(columns=slice(50)))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "pls"}, "was chosen by cross-validation, leaving one curve out. Since an error"),
        ({"method": "pcr"}, "a larger model had to be clearly better."),
        ({"method": "smooth"}, "the λ with the least product was taken."),
        ({"method": "pls", "n_components": 2}, "2, was set by hand."),
    ],
)
def test_the_method_says_how_the_setting_was_chosen(options, words):
    assert (
        words in ex.regress(ex.load_curves("gasoline").thinned(20), "octane", **options).method_description()
    )
