import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import norm
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

import explorer as ex
from explorer.stats.svm import interior
from explorer.stats.svm.hinges import sum_to_zero
from explorer.stats.svm.machines import Space
from tests.svm.conic import least_objective

MOONS, IRIS = ex.simulate_labelled(n=60), ex.load_table("iris")
POINTS = (MOONS.x - MOONS.x.mean(axis=0)) / MOONS.x.std(axis=0)


def test_two_points_have_their_closed_form():
    """With x = ±1, f = wx costs (1 − w)₊ + λw², which is least at min(1, 1/2λ)."""
    for lam, slope in ((0.1, 1), (2, 0.25)):
        fit = ex.svm([-1, 1], ["a", "b"], lam=lam, kernel="linear")
        np.testing.assert_allclose(fit.decision_function([1, -1]), [slope, -slope], atol=1e-5)


@pytest.mark.parametrize(("kernel", "lam"), [("gaussian", 1e-2), ("gaussian", 1e-4), ("linear", 1e-2)])
def test_the_binary_machine_is_libsvms(kernel, lam):
    fit = ex.svm(MOONS.x, MOONS.y, lam=lam, width=0.8, kernel=kernel)
    options = {"kernel": kernel.replace("gaussian", "rbf"), "gamma": 0.5 / 0.8**2, "tol": 1e-8}
    peer = SVC(C=1 / (2 * 60 * lam), **options).fit(POINTS, MOONS.y)
    np.testing.assert_allclose(fit.decision_function(MOONS.x), peer.decision_function(POINTS), atol=5e-3)
    assert np.flatnonzero(fit.support).tolist() == sorted(peer.support_)


def test_libsvm_gives_one_machine_from_the_kernel_matrix_and_from_the_points(monkeypatch):
    sample = ex.simulate_labelled("ring", n=200)
    from_matrix = ex.svm(sample.x, sample.y, lam=0.003, width=0.3)
    monkeypatch.setattr("explorer.stats.svm.machines.MOST_KERNEL_MATRIX_ROWS", 0)
    from_points = ex.svm(sample.x, sample.y, lam=0.003, width=0.3)
    np.testing.assert_allclose(from_matrix.fitted, from_points.fitted, atol=1e-6)


def test_for_two_classes_sum_to_zero_is_the_ordinary_machine():
    design = Space(POINTS, 0.8).basis.design
    ordinary = ex.svm(MOONS.x, MOONS.y, lam=0.003, width=0.8)
    np.testing.assert_allclose(
        design @ sum_to_zero(design, MOONS.y - 1, 2, 0.003), ordinary.fitted, atol=5e-3
    )


def test_separable_classes_converge_at_every_penalty():
    """On some of these folds, predictor-corrector steps alone go round in a cycle."""
    petals = IRIS[["petal_length", "petal_width"]]
    tuning = ex.tune_svm(petals, IRIS.species, kernel="linear", strategy="one-against-rest", nested=True)
    assert tuning.honest_error() < 0.08


def test_cautious_steps_alone_reach_libsvms_machine(monkeypatch):
    monkeypatch.setattr(interior, "MOST_BOLD_STEPS", 0)
    fit = ex.svm(MOONS.x, MOONS.y, lam=0.01, kernel="linear")
    peer = SVC(C=1 / (2 * 60 * 0.01), kernel="linear", tol=1e-8).fit(POINTS, MOONS.y)
    np.testing.assert_allclose(fit.decision_function(MOONS.x), peer.decision_function(POINTS), atol=5e-3)


@pytest.mark.parametrize(("k", "lam"), [(3, 0.05), (3, 1e-5), (5, 1e-3)])
def test_sum_to_zero_reaches_clarabels_objective(k, lam):
    index = (
        (MOONS.x[:, 0] + 0.4 * MOONS.x[:, 1]).argsort().argsort() * k // 60 + (np.arange(60) % 9 == 0)
    ) % k
    fit = ex.svm(MOONS.x, index, lam=lam, width=0.8)
    machine, wrong = fit.machine, index[:, None] != np.arange(k)
    norms = np.trace(machine.coef.T @ rbf_kernel(machine.centres, gamma=0.5 / 0.8**2) @ machine.coef)
    reached = np.maximum(fit.fitted + 1 / (k - 1), 0)[wrong].sum() / 60 + lam / 2 * norms
    assert reached == pytest.approx(
        least_objective(rbf_kernel(POINTS, gamma=0.5 / 0.8**2), index, lam), rel=1e-4
    )
    np.testing.assert_allclose(fit.scores(5 * MOONS.x).sum(axis=1), 0, atol=1e-6)


@pytest.mark.parametrize(
    ("loss", "cost"), [("logistic", lambda m: np.logaddexp(0, -m)), ("exponential", lambda m: np.exp(-m))]
)
def test_smooth_losses_reach_a_general_optimisers_minimum(loss, cost):
    values, vectors = np.linalg.eigh(rbf_kernel(POINTS, gamma=0.5))
    design, sign = np.c_[np.ones(60), vectors * np.sqrt(values.clip(0))], 2 * MOONS.y - 3
    best = minimize(
        lambda w: cost(sign * (design @ w)).mean() + 0.01 * w[1:] @ w[1:], np.zeros(61), tol=1e-9
    ).x
    fit = ex.svm(MOONS.x, MOONS.y, lam=0.01, width=1, loss=loss)
    np.testing.assert_allclose(fit.decision_function(MOONS.x), design @ best, atol=1e-3)


def test_what_each_loss_estimates():
    """At two values of x the class probabilities are exactly 0.2 and 0.7."""
    x, y = np.repeat([0, 1], 10), np.r_[np.arange(10) < 2, np.arange(10) < 7]
    odds = np.log([0.2 / 0.8, 0.7 / 0.3])
    for loss, target in (("hinge", [-1, 1]), ("logistic", odds), ("exponential", odds / 2)):
        fit = ex.svm(x, y, lam=1e-6, width=0.5, loss=loss)
        np.testing.assert_allclose(fit.decision_function([0, 1]), target, atol=1e-3)
        if loss != "hinge":
            np.testing.assert_allclose(fit.predict_proba([0, 1]), [[0.8, 0.2], [0.3, 0.7]], atol=1e-3)


def test_without_a_majority_only_sum_to_zero_names_the_likeliest_class():
    x, y = np.repeat([0, 1], 20), np.repeat([0, 1, 2, 0, 1, 2], [14, 3, 3, 6, 8, 6])
    together, apart = (
        ex.svm(x, y, lam=1e-5, width=0.5, strategy=way) for way in ("sum-to-zero", "one-against-rest")
    )
    np.testing.assert_allclose(together.scores([0, 1]), [[1, -0.5, -0.5], [-0.5, 1, -0.5]], atol=1e-3)
    np.testing.assert_allclose(apart.scores([0, 1]), [[1, -1, -1], [-1, -1, -1]], atol=1e-3)


def test_the_bayes_error_of_two_clouds_and_a_tuned_machine():
    sample = ex.simulate_labelled("clouds", n=150)
    assert sample.bayes_error == pytest.approx(norm.cdf(-np.hypot(0.7, 0.4) / 0.5), abs=1e-3)
    fit = ex.svm(sample.x, sample.y)
    assert fit.lam == fit.tuning.lam
    assert sample.bayes_error <= sample.error(fit) < sample.bayes_error + 0.025


def test_units_order_and_gaps_change_nothing():
    usual = ex.svm(MOONS.x, MOONS.y, width=0.8)
    table = pd.DataFrame(
        np.vstack([MOONS.x * [1e-3, 86_400] + [5, 1.7e9], [[np.nan, 1], [1, 1]]]), columns=["a", "b"]
    )
    labels = pd.Series([*np.array(["no", "yes"])[MOONS.y - 1], "no", None])
    fit = ex.svm(table[::-1], labels[::-1], width=0.8)
    assert (fit.lam, fit.sample.left_out) == (usual.lam, 2)
    np.testing.assert_allclose(fit.scores(table[["b", "a"]][:60]), usual.fitted, atol=0.02)


def test_the_honest_error_of_noise_is_chance_even_with_repeated_rows():
    errors = []
    for seed in range(4):
        x = np.tile(np.random.default_rng(seed).normal(size=(30, 10)), (2, 1))
        errors.append(ex.tune_svm(x, np.arange(60) % 2, width=2, loss="logistic", nested=True).honest_error())
    assert 0.38 < np.mean(errors) < 0.68


@pytest.mark.parametrize("kernel", ["gaussian", "linear"])
def test_scores_on_a_grid_are_the_scores_of_its_points(kernel):
    rows = ex.labelled_rows(IRIS.drop(columns="species"), IRIS.species)
    fit, across, up = ex.svm(rows, lam=0.01, width=1, kernel=kernel), np.arange(4.0, 8), np.arange(2.0, 5)
    points = rows.on_slice(np.stack(np.meshgrid(across, up), axis=-1))
    np.testing.assert_allclose(fit.scores_on_grid(across, up), fit.scores(points), atol=1e-6)


def test_curves_are_classified():
    curves = ex.load_curves("growth")
    fit = ex.svm(curves, kernel="linear")
    assert (fit.predict(curves) != curves.labels).mean() == fit.training_error < 0.06


@pytest.mark.parametrize(
    ("x", "y", "options", "words"),
    [
        (MOONS.x, np.ones(60), {}, "2 to 8 classes"),
        (MOONS.x, MOONS.x[:, 0], {}, "have 60"),
        (0 * MOONS.x, MOONS.y, {}, "constant"),
        (MOONS.x, np.arange(60) < 2, {}, "at least 3 rows of each class"),
        (IRIS, IRIS.species, {}, "'species' must be real numbers"),
        (MOONS.x, MOONS.y, {"loss": "squared"}, "loss must be one of"),
        (MOONS.x, MOONS.y, {"lam": 0}, "lam must be"),
    ],
)
def test_bad_input_gets_a_sentence(x, y, options, words):
    with pytest.raises(ex.InputError, match=words):
        ex.svm(x, y, **options)
