import numpy as np
import pytest

import explorer as ex
from explorer.stats.covariance.ladder import MODELS, FluryLadder
from explorer.stats.covariance.simulation import sine_components
from explorer.stats.grids import trapezoid_weights
from tests.covariance.coverage import EIGENVALUES, coverage
from tests.invariance import disguised, several_seeds

ROOT = np.sqrt(trapezoid_weights(np.linspace(0, 1, 4)))


def iris(method):
    """Dividing by the root of the quadrature weights makes them all 1."""
    table = ex.load_table("iris")
    curves = ex.Curves(table.iloc[:, :4].to_numpy() / ROOT, labels=table["species"])
    return ex.common_pca(curves, n_components=4, method=method, moments="gaussian")


@pytest.mark.parametrize(("method", "ratio"), [("flury", 63.91), ("pooled", 86.61), ("efficient", 65.39)])
def test_likelihood_ratios_on_iris(method, ratio):
    """Of the common components against unrelated covariances. Flury's estimator has the least."""
    fit = iris(method)
    lost = np.log(fit.eigenvalues).sum(axis=1) - np.linalg.slogdet(fit.covariances)[1]
    assert fit.freedom @ lost == pytest.approx(ratio, abs=0.01)


def test_flurys_vector_and_the_ladder_on_iris():
    fit = iris("flury")
    assert fit.components[0] * ROOT == pytest.approx([0.7367, 0.2468, 0.6047, 0.1753], abs=1e-4)
    assert list(fit.ladder.df) == [2, 6, 12]
    assert fit.ladder.statistics[-1] == pytest.approx(63.91, abs=0.005)
    own = [np.cov((fit.curves.values * ROOT)[fit.index == group].T) for group in range(3)]
    boxs_m = 49 * (3 * np.linalg.slogdet(np.mean(own, axis=0))[1] - np.linalg.slogdet(own)[1].sum())
    assert fit.ladder.statistics.sum() == pytest.approx(boxs_m)


def test_proposal_two_solves_its_equations_with_orthonormal_functions():
    curves = ex.load_curves("phoneme").thinned(40)
    first, fit = (ex.common_pca(curves, n_components=4, method=method) for method in ("pooled", "efficient"))
    np.testing.assert_allclose(fit.components * curves.weights @ fit.components.T, np.eye(4), atol=1e-10)
    weights = 1 / first.eigenvalues[:, None] - 1 / first.eigenvalues[:, :, None]
    scores = curves.values * curves.weights @ fit.components.T
    covariances = [np.cov(scores[curves.labels == label].T) for label in curves.classes]
    np.testing.assert_allclose((weights * covariances).mean(axis=0), 0, atol=1e-7)


def test_the_two_variances_in_theory_and_in_simulation():
    study = ex.common_pca_efficiency([[4, 2, 0.5], [40, 2.5, 2]], sizes=[2000, 2000], samples=6000)
    assert (study.theory.pooled[1, 2], study.theory.efficient[1, 2]) == pytest.approx((3, 0.870), abs=5e-4)
    np.testing.assert_allclose(study.simulated.pooled, study.theory.pooled, rtol=0.07)
    np.testing.assert_allclose(study.simulated.efficient, study.theory.efficient, rtol=0.07)


@pytest.mark.parametrize("method", ["pooled", "efficient"])
def test_gaussian_standard_errors_are_the_formulas(method):
    curves = ex.simulate_common_components(np.array(EIGENVALUES)[:, :3], n=40_000, m=8)
    fit = ex.common_pca(curves, method=method, moments="gaussian")
    variances = getattr(ex.direction_variances(fit.eigenvalues), method)
    # The scores' sample correlations, about 0.7% here, enter the errors but not the formula.
    np.testing.assert_allclose(
        fit.component_se**2 * (curves.n - 2), variances @ fit.components**2, rtol=0.015, atol=1e-9
    )
    np.testing.assert_allclose(fit.own_components, [sine_components(3, curves.grid)] * 2, atol=0.15)


@pytest.mark.parametrize(
    ("method", "moments", "tails"),
    [("pooled", "gaussian", None), ("efficient", "estimated", None), ("flury", "estimated", 9)],
)
@pytest.mark.sweep
def test_intervals_cover_at_large_n(method, moments, tails):
    assert coverage(method, moments, tails, samples=300) == pytest.approx((0.95, 0.95), abs=0.02)


def test_heavy_tails_scale_the_variances_and_can_reverse_their_order():
    table = [[2, 0.5], [2.5, 2]]
    plain, heavy = (ex.direction_variances(table, fourth_moments=[both] * 2) for both in (1, 1.4))
    np.testing.assert_allclose(
        [heavy.pooled, heavy.efficient], 1.4 * np.array([plain.pooled, plain.efficient])
    )
    uneven = ex.direction_variances(table, fourth_moments=[9, 1])
    assert (uneven.pooled[0, 1], uneven.efficient[0, 1]) == pytest.approx((7, 10.15 / 1.15**2))


def test_the_eigenvalues_of_t_curves_are_correlated():
    """For a t law with ν degrees of freedom, E fⱼ²fₛ² = (ν − 2)/(ν − 4), and E f⁴ is three times that."""
    fit = ex.common_pca(ex.simulate_common_components(EIGENVALUES, n=100_000, m=6, tails=14))
    relative = fit.eigenvalue_covariances / fit.eigenvalues[:, None] / fit.eigenvalues[:, :, None]
    np.testing.assert_allclose(50_000 * relative.mean(axis=0), 0.2 + 2.4 * np.eye(3), rtol=0.04, atol=0.03)


@pytest.mark.parametrize("name", ["growth", "canadian_temperature"])
def test_each_groups_own_components_are_among_those_of_its_fpca(name):
    curves = ex.load_curves(name)
    for label, own in zip(curves.classes, ex.common_pca(curves, n_components=2).own_components, strict=True):
        cosines = ex.fpca(curves.of_classes(label)).coefficients(own)
        np.testing.assert_allclose(np.abs(cosines).max(axis=1), 1, atol=1e-6)


def test_gaussian_moments_undercover_heavy_tails():
    assert max(coverage("efficient", "gaussian", 6, samples=100)) < 0.9


@pytest.mark.parametrize(
    ("second", "twist", "verdict"),
    [
        ([4, 2, 0.5], 0, "equal"),
        ([12, 6, 1.5], 0, "proportional"),
        ([40, 2.5, 2], 0, "common"),
        ([40, 2.5, 2], 30, "unrelated"),
    ],
)
def test_the_ladder_finds_each_model(second, twist, verdict):
    samples = (
        ex.simulate_common_components([[4, 2, 0.5], second], n=600, m=5, twist=twist, seed=s)
        for s in range(20)
    )
    assert sum(ex.common_pca(curves).ladder.verdict(0.01) == verdict for curves in samples) >= 18


@pytest.mark.parametrize(("n", "tails"), [(60, None), (300, 9)])
@pytest.mark.sweep
def test_the_ladder_holds_its_level_for_modest_groups_and_heavy_tails(n, tails):
    samples = (
        ex.simulate_common_components([[9, 2, 0.4]] * 2, n=n, m=5, tails=tails, seed=s) for s in range(250)
    )
    rejected = np.mean(
        [ex.common_pca(curves, method="pooled").ladder.p_values <= 0.1 for curves in samples], axis=0
    )
    assert rejected == pytest.approx(0.1, abs=0.06)


@pytest.mark.parametrize(
    ("df", "p_values", "overall", "verdict"),
    [
        ([1, 2, 3], [0.5, 0.03, 0.04], [0.09, 0.09, 0.09], "equal"),
        ([1, 2, 3], [0.001, 0.03, 0.5], [0.003, 0.06, 0.5], "proportional"),
        ([1, 2, 3], [0.9, 0.001, 0.04], [0.003, 0.003, 0.04], "unrelated"),
        ([1, 0, 0], [0.04, 1, 1], [0.04, 1, 1], "proportional"),
    ],
)
def test_the_steps_of_the_ladder_share_its_level(df, p_values, overall, verdict):
    ladder = FluryLadder(np.zeros(3), np.array(df), np.array(p_values), 0.0)
    assert ladder.overall_p_values == pytest.approx(overall)
    assert ladder.verdict() == verdict


@pytest.mark.parametrize(
    ("second", "truth"), [([9, 2, 0.4], "equal"), ([36, 8, 1.6], "proportional"), ([60, 2, 0.2], "common")]
)
@pytest.mark.sweep
def test_the_verdict_seldom_passes_the_true_model(second, truth):
    samples = (ex.simulate_common_components([[9, 2, 0.4], second], n=200, m=5, seed=s) for s in range(500))
    reached = np.array([MODELS.index(ex.common_pca(curves).ladder.verdict()) for curves in samples])
    assert 0.02 < np.mean(reached > MODELS.index(truth)) <= 0.07


def test_close_eigenvalues_are_named():
    crossing = ex.simulate_common_components([[20, 4, 1, 0.1], [20, 1, 4, 0.1]], n=400, m=10)
    assert ex.common_pca(crossing, method="pooled").too_close.tolist() == [[2, 3]]
    assert not ex.common_pca(crossing).too_close.size
    tied_with_the_next = ex.simulate_common_components([[20, 4, 4], [9, 1, 1]], n=400, m=10)
    assert ex.common_pca(tied_with_the_next, n_components=2).too_close.tolist() == [[2, 3]]


def test_a_small_group_gets_a_sentence_that_says_what_would_work():
    temperature = ex.load_curves("canadian_temperature")
    with pytest.raises(ex.InputError, match=r"'Arctic' has 3 curves.*at most 2, or leave"):
        ex.common_pca(temperature, n_components=3)
    assert ex.common_pca(temperature, n_components=2).eigenvalues.shape == (4, 2)
    assert ex.common_pca(temperature, n_components=1).ladder.p_values[1:].tolist() == [1, 1]


@several_seeds
def test_units_origin_and_order_change_nothing(seed):
    growth = ex.load_curves("growth")
    first, second = (ex.common_pca(curves) for curves in (growth, disguised(growth, seed)[0]))
    np.testing.assert_allclose(second.ladder.p_values, first.ladder.p_values, rtol=1e-5)
    np.testing.assert_allclose(
        second.bands() / second.components[0, 0], first.bands() / first.components[0, 0], atol=1e-5
    )
