"""The solver's parts, against dense linear algebra and general-purpose optimisers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import BSpline
from scipy.optimize import LinearConstraint, minimize

from explorer.stats.regularisation.kernel_basis import kernel_basis
from explorer.stats.regularisation.losses import SQUARED, Bernoulli, Huber, Poisson, Quantile
from explorer.stats.regularisation.rows import DenseRows
from explorer.stats.regularisation.several_lams import Scorer
from explorer.stats.regularisation.solver import solve
from explorer.stats.regularisation.spline_basis import SplineBasis
from explorer.stats.regularisation.tuning import Search, score, tune

LOSSES = [SQUARED, Bernoulli(), Poisson(), Huber(0.3), Quantile(0.8, 0.3, 0.05)]


@pytest.fixture
def small(rng):
    x = np.sort(rng.random(60))
    basis = SplineBasis(np.linspace(0, 1, 9))
    return x, basis, basis.problem(basis.rows(x))


def response(loss, x, rng):
    f = np.sin(6 * x)
    if loss.likelihood:
        return 1.0 * (
            rng.random(len(x)) < loss.mean(f) if isinstance(loss, Bernoulli) else rng.poisson(np.exp(f))
        )
    return f + 0.3 * rng.normal(size=len(x))


@pytest.mark.parametrize("order", [1, 2, 3])
def test_local_rows_are_the_b_splines_in_any_order_of_x(order, rng):
    basis, x = SplineBasis(np.r_[0, np.sort(rng.random(7)), 1], order), rng.random(50)
    rows = basis.rows(x)
    dense = DenseRows(BSpline.design_matrix(x, basis.padded_knots, basis.degree).toarray())
    weights, coef, matrix = (
        rng.random(50),
        rng.normal(size=basis.size),
        np.cov(rng.normal(size=(basis.size, 30))),
    )
    for method, argument in (
        ("gram", weights),
        ("times", coef),
        ("transposed_times", weights),
        ("quadratic", matrix),
    ):
        assert_allclose(getattr(rows, method)(argument), getattr(dense, method)(argument), atol=1e-12)


@pytest.mark.parametrize(("order", "integral"), [(1, 1), (2, 12), (3, 720)])
def test_the_penalty_is_the_integral_and_vanishes_on_the_null_space(order, integral):
    basis, x = SplineBasis(np.array([0, 0.1, 0.35, 0.5, 0.9, 1]), order), np.linspace(0, 1, 80)
    coef = np.linalg.lstsq(basis.rows(x).dense, x ** (2 * order - 1))[0]
    assert coef @ basis.penalty @ coef == pytest.approx(integral)
    assert_allclose(basis.penalty @ basis.null, 0, atol=1e-6)


@pytest.mark.parametrize(("loss", "criterion"), [(SQUARED, "GCV"), (Bernoulli(), "GACV"), (Poisson(), "ACV")])
def test_tune_takes_the_score_of_its_loss(loss, criterion, small, rng):
    x, _, problem = small
    assert tune(problem, response(loss, x, rng), loss).criterion == criterion


def test_the_smoother_and_both_scores_match_dense_algebra(small, rng):
    x, basis, problem = small
    y, design = response(SQUARED, x, rng), basis.rows(x).dense
    gcv, gml = Search(problem, y).tuning, Search(problem, y, criterion="GML").tuning
    lam = gcv.lams[40]
    hat = design @ np.linalg.solve(design.T @ design + 60 * lam * basis.penalty, design.T)
    rest = np.eye(60) - hat
    assert_allclose(problem.smooth(np.eye(60), lam), hat, atol=1e-10)
    assert gcv.dfs[40] == pytest.approx(np.trace(hat))
    assert gcv.scores[40] == pytest.approx(60 * np.sum((rest @ y) ** 2) / np.trace(rest) ** 2)
    assert gml.scores[40] == pytest.approx(
        y @ rest @ y / 60 / np.exp(np.log(np.linalg.eigvalsh(rest)[2:]).mean())
    )
    assert all(
        score(solve(problem, y, gcv.lam * factor)) > score(solve(problem, y, gcv.lam))
        for factor in (0.99, 1.01)
    )


@pytest.mark.parametrize("constrained", [False, True])
@pytest.mark.parametrize("loss", LOSSES, ids=lambda loss: type(loss).__name__)
def test_every_loss_reaches_the_minimum(loss, constrained, small, rng):
    x, basis, problem = small
    y, design, steps = response(loss, x, rng), basis.rows(x).dense, -np.diff(np.eye(basis.size), axis=0)

    def objective(coef):
        return loss.terms(y, design @ coef)[0].mean() + 1e-5 * coef @ basis.penalty @ coef

    ours = solve(problem, y, 1e-5, loss, constraints=steps if constrained else None).coef
    bounds = [LinearConstraint(steps, 0, np.inf)] * constrained
    theirs = minimize(objective, np.zeros(basis.size), method="SLSQP", constraints=bounds, tol=1e-13)
    assert objective(ours) == pytest.approx(theirs.fun, abs=1e-8)
    assert not constrained or (steps @ ours).min() > -1e-9


def test_the_leave_one_out_score_is_near_the_exact_one(small, rng):
    x, basis, problem = small
    y, left_out = response(loss := Poisson(), x, rng), []
    for row in range(60):
        others = basis.problem(basis.rows(np.delete(x, row)))
        left_out.append(
            basis.rows(x[[row]]).times(solve(others, np.delete(y, row), 1e-4 * 60 / 59, loss).coef)[0]
        )
    assert score(solve(problem, y, 1e-4, loss)) == pytest.approx(
        loss.terms(y, np.array(left_out))[0].mean(), rel=0.01
    )


def test_a_kernel_basis_solves_the_representer_equations(rng):
    x, new, y = rng.random(25), rng.random(5), rng.normal(size=25)

    def parts(points):
        return np.exp(-np.abs(points[:, None] - x)), np.ones((len(points), 1))

    kernel, null = parts(x)
    basis = kernel_basis(kernel, null)
    system = np.block([[kernel + 25 * 0.01 * np.eye(25), null], [null.T, np.zeros((1, 1))]])
    expected = np.hstack(parts(new)) @ np.linalg.solve(system, np.r_[y, 0])
    assert_allclose(basis.predict(solve(basis.problem, y, 0.01).coef, *parts(new)), expected)


@pytest.mark.parametrize("loss", LOSSES[:2], ids=["GCV", "GACV"])
def test_the_gradient_for_several_lams(loss, small, rng):
    x, _, problem = small
    y, design = response(loss, x, rng), problem.times(np.eye(len(problem.information)))
    scorer, ridge = Scorer(design, y, loss), 60 * 1e-4 * problem.roughness
    direction = rng.normal(size=len(ridge))
    assert scorer(ridge).score == pytest.approx(score(solve(problem, y, 1e-4, loss)), rel=1e-5)
    up, down = (scorer(ridge * np.exp(step * direction), 1.4).score for step in (0.01, -0.01))
    assert scorer(ridge, 1.4).gradient @ direction == pytest.approx((up - down) / 0.02, rel=2e-3)
