import json
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, ndtr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import explorer as ex
from tests.invariance import disguised, several_seeds

REFERENCE = json.loads((Path(__file__).parents[1] / "reference" / "firth_and_chisq.json").read_text())
BROWNIAN = ex.kernels.Brownian()
GROWTH = ex.load_curves("growth")


@pytest.mark.parametrize("case", REFERENCE["firth"])
def test_firth_against_r(case):
    curves = ex.load_curves(case["file"].removesuffix(".csv"))
    fit = ex.logistic(curves, points=case["points"])
    sign = 1 if case["positive"] == curves.classes[1] else -1
    assert sign * np.r_[fit.intercept, fit.coef] == pytest.approx(case["coef"], rel=1e-5)


def test_firth_on_a_two_by_two_table_adds_a_half_to_each_cell():
    x = np.repeat([0.0, 1.0], [5, 7])
    fit = ex.logistic(ex.Curves(np.c_[x, x], labels=x), points=[0])
    assert (fit.intercept, fit.coef[0]) == pytest.approx((np.log(0.5 / 5.5), np.log(7.5 / 0.5 * 5.5 / 0.5)))


def test_the_mle_against_scikit_learn():
    fit = ex.logistic(GROWTH, points=[12, 18], firth=False)
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(
        1e3 * GROWTH.at([12, 18]), GROWTH.labels
    )
    np.testing.assert_allclose(
        fit.predict_proba(GROWTH), peer.predict_proba(1e3 * GROWTH.at([12, 18])), atol=1e-6
    )


def test_greedy_points_against_a_plain_loop():
    curves = ex.simulate(BROWNIAN, n=60, m=10, shift=lambda t: np.sin(6 * t) / 2)
    signs, chosen = 2 * curves.labels - 1, []

    def likelihood_at_firth_fit(columns):
        design = np.c_[np.ones(curves.n), curves.values[:, columns]]

        def likelihood(coef):
            return -np.logaddexp(0, -signs * (design @ coef)).sum()

        def loss(coef):
            p = expit(design @ coef)
            return -likelihood(coef) - np.linalg.slogdet(design.T * (p * (1 - p)) @ design)[1] / 2

        return likelihood(minimize(loss, np.zeros(design.shape[1])).x)

    for _ in range(3):
        chosen.append(max(set(range(10)) - set(chosen), key=lambda j: likelihood_at_firth_fit([*chosen, j])))
    assert ex.logistic(curves, n_points=3).points.tolist() == curves.grid[chosen].tolist()


def test_gaussian_classes_give_the_true_coefficients():
    curves = ex.simulate(
        BROWNIAN, n=8000, m=20, shift=lambda t: abs(t - 0.25) - 2 * abs(t - 0.5) + abs(t - 0.75)
    )
    fit = ex.logistic(curves, points=[0.25, 0.5, 0.75])
    assert fit.coef == pytest.approx([-2, 4, -2], abs=0.25)
    assert fit.cv_error == pytest.approx(0.23975, abs=0.015)


def test_separated_classes_have_no_mle_and_a_finite_firth_fit():
    curves = ex.simulate(BROWNIAN, n=30, m=20, shift=lambda t: 20 * t)
    with pytest.raises(ex.SeparationError, match="no maximum-likelihood estimate"):
        ex.logistic(curves, n_points=1, firth=False)
    fit = ex.logistic(curves, n_points=1)
    assert (fit.predict(curves) == curves.labels).all()
    assert abs(fit.iterates(firth=False)[-1, 1]) > 4 * abs(fit.coef[0])


@several_seeds
def test_units_origin_and_order_change_nothing(seed):
    other, order = disguised(GROWTH, seed)
    first, second = ex.logistic(GROWTH), ex.logistic(other)
    assert (
        np.searchsorted(GROWTH.grid, first.points).tolist()
        == np.searchsorted(other.grid, second.points).tolist()
    )
    np.testing.assert_allclose(second.predict_proba(other), first.predict_proba(GROWTH)[order], atol=1e-6)
    assert first.cv_error == second.cv_error


def test_a_finer_grid_keeps_the_points():
    truth = ex.rkhs_function(BROWNIAN, points=[0.3, 0.7], coef=[-4, 4])
    for m in (50, 200):
        points = ex.logistic(ex.simulate(BROWNIAN, n=400, m=m, shift=truth), n_points=2).points
        assert sorted(points) == pytest.approx([0.3, 0.7], abs=0.06)


def test_the_held_out_error_is_at_chance_without_a_signal():
    errors = [
        ex.logistic(ex.simulate(BROWNIAN, n=40, m=60, seed=seed, shift=np.zeros(60)), n_points=4).cv_error
        for seed in range(8)
    ]
    assert np.mean(errors) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("case", [case for case in REFERENCE["firth"] if "profile_lower_95" in case])
def test_profile_intervals_against_r(case):
    curves = ex.load_curves(case["file"].removesuffix(".csv"))
    sign = 1 if case["positive"] == curves.classes[1] else -1
    expected = np.sort(sign * np.c_[case["profile_lower_95"], case["profile_upper_95"]], axis=1)
    np.testing.assert_allclose(ex.logistic(curves, points=case["points"]).intervals(), expected, rtol=1e-4)


def test_unpenalised_intervals_approach_walds_and_chosen_points_get_none():
    curves = ex.simulate(BROWNIAN, n=3000, m=10, shift=lambda t: t)
    fit = ex.logistic(curves, points=[0.5, 1], firth=False)
    design, p = np.c_[np.ones(3000), curves.at(fit.points)], fit.predict_proba(curves)[:, 1]
    errors = np.sqrt(np.linalg.inv(design.T * (p * (1 - p)) @ design).diagonal())
    np.testing.assert_allclose(np.ptp(fit.intervals(), axis=1), 2 * 1.96 * errors, rtol=0.01)
    with pytest.raises(ex.InputError, match="chosen from these curves"):
        ex.logistic(curves, n_points=1).intervals()


def test_the_balanced_likelihood_against_scikit_learn():
    fit, x = ex.logistic(GROWTH, points=[12, 18], firth=False, balanced=True), GROWTH.at([12, 18])
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-12, class_weight="balanced").fit(
        1e3 * x, GROWTH.labels
    )
    np.testing.assert_allclose(fit.predict_proba(GROWTH), peer.predict_proba(1e3 * x), atol=1e-5)


def test_roc_and_calibration():
    fit = ex.logistic(ex.simulate(BROWNIAN, n=2000, m=10, shift=lambda t: t), n_points=1)
    held_out = fit.validate()
    assert held_out.error == fit.cv_error == held_out.errors[0]
    assert held_out.auc == pytest.approx(roc_auc_score(held_out.positive, held_out.log_odds))
    assert held_out.auc == pytest.approx(ndtr(2**-0.5), abs=0.03)
    np.testing.assert_allclose(held_out.calibration.observed, held_out.calibration.predicted, atol=0.08)


def test_the_ridge_against_scikit_learn():
    fit, x = ex.l2_logistic(GROWTH, ridge=1e-3), GROWTH.values * np.sqrt(GROWTH.weights)
    x = x / np.sqrt(GROWTH.n * 1e-3 * x.var(axis=0, ddof=1).sum())  # so that the default penalty is ours
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(x, GROWTH.labels)
    np.testing.assert_allclose(fit.predict_proba(GROWTH), peer.predict_proba(x), atol=1e-3)
    assert ex.l2_logistic(GROWTH).cv_error < 0.07


def test_the_three_cases_of_the_gaussian_theorem():
    for name, expected in {"both": [True, True], "rkhs": [True, False], "neither": [False, False]}.items():
        coarse, fine = (ex.gaussian_case(BROWNIAN, np.arange(1, m + 1) / m, case=name) for m in (50, 200))
        growth = fine.rkhs_sums[-1] / coarse.rkhs_sums[-1], fine.l2_sums[-1] / coarse.l2_sums[-1]
        assert [ratio < 1.1 for ratio in growth] == expected
    case = ex.gaussian_case(BROWNIAN, np.arange(1, 31) / 30, case="both")
    fit = ex.l2_logistic(ex.simulate(BROWNIAN, n=4000, m=30, shift=case.shift), n_components=5)
    assert np.corrcoef(fit.slope, case.l2_slope)[0, 1] > 0.98
    assert fit.true_error(BROWNIAN, case.shift) == pytest.approx(case.bayes_error, abs=0.002)
    np.testing.assert_allclose(fit.rkhs_slope, case.shift, atol=0.15)


def test_a_search_that_fails_only_by_rounding_still_gives_its_interval(monkeypatch):
    from scipy import optimize

    def giving_up(iterations):
        def search(*arguments, options, **others):
            found = minimize(*arguments, options=options | {"maxiter": iterations}, **others)
            return optimize.OptimizeResult(found, success=False)

        return search

    fit, minimize = ex.logistic(ex.load_curves("growth"), points=[12, 18]), optimize.minimize
    expected = fit.intervals()
    monkeypatch.setattr(optimize, "minimize", giving_up(500))
    np.testing.assert_allclose(fit.intervals(), expected)
    monkeypatch.setattr(optimize, "minimize", giving_up(1))
    with pytest.raises(ex.InputError, match="too flat"):
        fit.intervals()
