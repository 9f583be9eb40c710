"""The model of paths: against dense algebra, against the truth, against refund, and on awkward data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.stats import multivariate_normal, norm

import explorer as ex
from explorer.stats.trajectories.likelihood import Likelihood, Sample, Spread
from explorer.stats.trajectories.means import MeanPrior
from explorer.stats.visit_blocks import Splines, deviance_terms, visit_blocks
from explorer.stats.visits import visits
from tests.trajectories.studies import CD4, cd4_with_one_visit_hidden

FIT = ex.trajectories(CD4)
GRID = np.linspace(0, 1, 40)
SPLINES = Splines.on(GRID, 10)
BASIS = SPLINES.at(GRID)
COVARIANCE = ex.kernels.Matern(0.4)(SPLINES.centres, SPLINES.centres)


def mixed_visits():
    """Curves with one visit, with a few, and with more visits than splines."""
    rng = np.random.default_rng(0)
    seen = rng.random((12, 40)).argsort(axis=1) < np.array([1, 2, 3, 3, 4, 5, 8, 10, 11, 15, 30, 40])[:, None]
    return np.where(seen, rng.normal(size=seen.shape), np.nan), seen


def simulated(n=80, **options):
    return ex.simulate_visits(ex.kernels.Matern(0.4), n=n, m=30, **options)


def test_the_blocks_give_the_gaussian_deviance():
    values, seen = mixed_visits()
    found = np.add(
        *deviance_terms(visit_blocks(seen, BASIS), values, [COVARIANCE], np.array([0.3]), np.ones(12))
    )
    dense = BASIS @ COVARIANCE @ BASIS.T + 0.3 * np.eye(40)
    log_density = sum(
        multivariate_normal(cov=dense[np.ix_(own, own)]).logpdf(row[own])
        for row, own in zip(values, seen, strict=True)
    )
    assert found.item() == pytest.approx(-2 * log_density - seen.sum() * np.log(2 * np.pi))


def test_the_gradient_is_that_of_the_restricted_likelihood():
    values, _ = mixed_visits()
    sample, prior = Sample(values, BASIS, np.arange(12) % 2, np.ones(12)), MeanPrior.loose(SPLINES.centres, 2)
    spread = Spread(np.linalg.cholesky(COVARIANCE), 0.3)

    def deviance(step):
        at = Likelihood(sample, spread.moved(step))
        return at.volume + at.squares(values) + at.means(prior, values).deviance

    at = Likelihood(sample, spread)
    gradient = at.derivatives(at.means(prior, values), values)[0]
    for direction in np.random.default_rng(1).normal(size=(3, len(gradient))):
        slope = (deviance(1e-5 * direction) - deviance(-1e-5 * direction)) / 2e-5
        assert gradient @ direction == pytest.approx(-slope / 2, rel=1e-4)


def test_a_known_law_gives_the_conditional_normal_law():
    law, grid = FIT.cohort.law, CD4.grid
    law = replace(law, mean_errors=0 * law.mean_errors, covariance_errors=0 * law.covariance_errors)
    basis, seen = law.splines.at(grid), CD4.observed[4]
    mean, covariance = basis @ law.means[0], basis @ law.covariance @ basis.T
    gain = np.linalg.solve(
        covariance[np.ix_(seen, seen)] + law.noise * np.eye(seen.sum()), covariance[seen]
    ).T
    found = law.given(visits(CD4)[4:5], grid, np.zeros(1, int)).on(grid, 0)
    np.testing.assert_allclose(found.mean, mean + gain @ (law.scale(CD4.values[4]) - mean)[seen], atol=1e-9)
    np.testing.assert_allclose(found.variance, (covariance - gain @ covariance[seen]).diagonal())


def test_the_way_back_from_the_scale_is_an_expectation():
    scale = FIT.cohort.law.scale
    assert scale.log is not None
    np.testing.assert_allclose(scale.back(scale(CD4.values[:5])), CD4.values[:5])
    integral = quad(lambda z: scale.back(np.array(z)) * norm.pdf(z, -1.5, 0.8), -9, 9, points=[-2.3])[0]
    assert scale.back(np.array(-1.5), 0.64) == pytest.approx(integral, rel=1e-6)


@pytest.mark.sweep
def test_held_out_counts_are_predicted_as_well_as_by_refund():
    """`python -m benchmarks.trajectories peer` prints the errors of refund 0.1.37's fpca.sc on these splits."""
    refund, errors = [267.1, 265.2, 294.7, 278.3, 311.0, 233.2, 238.1, 265.8, 307.3, 239.9], []
    for table, hidden in map(cd4_with_one_visit_hidden, range(100, 110)):
        fit = ex.trajectories(ex.Curves(np.nan_to_num(table), CD4.grid, filled=np.isnan(table)))
        errors.append(np.sqrt(np.mean((fit.fitted - CD4.values)[hidden] ** 2)))
    assert np.mean(errors) < np.mean(refund)


@pytest.mark.sweep
@pytest.mark.parametrize("kernel", [ex.kernels.Matern(0.3), ex.kernels.Brownian(), ex.kernels.Gaussian(0.2)])
def test_bands_cover_the_true_paths(kernel):
    truths = [ex.simulate_visits(kernel, n=100, m=40, seed=seed) for seed in range(6)]
    assert 0.92 < np.mean([truth.coverage(ex.trajectories(truth.curves)) for truth in truths]) < 0.98


@pytest.mark.sweep
def test_the_mean_the_components_and_the_noise_are_found():
    truth = simulated(2000)
    population, true = (
        ex.trajectories(truth.curves).population,
        ex.spectrum(ex.kernels.Matern(0.4), truth.curves.grid),
    )
    assert population.noise == pytest.approx(0.3, rel=0.05)
    np.testing.assert_allclose(population.means[0], truth.mean, atol=0.1)
    np.testing.assert_allclose(population.eigenvalues[:3], true.eigenvalues[:3], rtol=0.15)
    assert (np.abs(true.coefficients(population.components[:3]).diagonal()) > 0.98).all()


@pytest.mark.sweep
def test_the_check_sees_neither_the_subject_nor_the_visit_that_it_forecasts():
    curves = simulated().curves
    held_out = ex.trajectories(curves).validate()
    row, folds = held_out.rows[0], held_out.folds
    fit, seen = ex.trajectories(curves.select(folds != folds[row])), curves.observed[row]
    times, values = curves.grid[seen], curves.values[row, seen]
    expected = fit.new_subject(times[:-1], values[:-1], ahead=times[-1] - times[-2]).forecast
    assert (held_out.predicted[0], held_out.measured[0], held_out.carried[0]) == pytest.approx(
        (expected, values[-1], values[-2])
    )


def test_units_origins_and_order_change_nothing():
    order = np.random.default_rng(0).permutation(CD4.n)
    other = ex.Curves(3e-4 * CD4.values[order] - 7, 30 * CD4.grid + 1000, filled=CD4.filled[order])
    np.testing.assert_allclose(
        (np.array(ex.trajectories(other).band()) + 7) / 3e-4, np.array(FIT.band())[:, order], atol=1e-3
    )


def test_filled_values_play_no_part():
    other = replace(CD4, values=np.where(CD4.filled, -5.0, CD4.values))
    np.testing.assert_array_equal(ex.trajectories(other).fitted, FIT.fitted)


def test_every_way_to_a_subject_agrees():
    seen, new = CD4.observed[2], ex.Curves(visits(CD4)[:3], CD4.grid)
    typed = FIT.new_subject(CD4.grid[seen][::-1], CD4.values[2, seen][::-1])
    np.testing.assert_allclose(FIT.predict(new), FIT.fitted[:3])
    np.testing.assert_allclose([typed.path, FIT.subject(3).path], [FIT.fitted[2]] * 2)
    assert (typed.forecast_time, typed.forecast) == pytest.approx((41, FIT.forecast().expected[2]))
    np.testing.assert_allclose(FIT.subject(3, known=0).path, FIT.population.means[0])


def test_the_band_narrows_with_each_visit_and_lies_within_the_interval():
    subject = ex.trajectories(simulated().curves).new_subject([0.1, 0.3, 0.5, 0.7, 0.9], [0, 1, 0, -1, 0])
    assert (np.diff(subject.stages[1]) < 0).all()
    (lowest, highest), (low, high) = subject.interval, subject.band
    assert (np.diff([lowest, low, subject.path, high, highest], axis=0) > 0).all()


def test_a_forecast_does_not_pass_the_end_of_the_data():
    late = FIT.new_subject([40], [500])
    assert late.forecast_time == 42
    assert "end too soon" in late.conclusion()
    np.testing.assert_array_equal(FIT.forecast().cut_short, FIT.last_times > 30)


def test_each_class_has_its_mean_and_a_subject_of_no_known_class_has_everybodys():
    curves, arms = simulated().curves, np.resize(["drug", "placebo"], 80)
    fit = ex.trajectories(replace(curves, values=curves.values + 3 * (arms == "drug")[:, None], labels=arms))
    drug, placebo, unknown = (
        fit.new_subject([], [], label=arm).path.mean() for arm in ("drug", "placebo", None)
    )
    assert (drug - placebo, unknown - placebo) == pytest.approx((3, 1.5), abs=0.5)
    assert "classes play no part" in fit.paths(curves.select(slice(2))).conclusion()


def test_new_visits_as_rows_at_one_time_or_out_of_range():
    rows = pd.DataFrame(
        {"subject": list("abbc"), CD4.t_name: [3, 3, 99, 3], CD4.value_name: [400, 700, 1, np.nan]}
    )
    paths = FIT.paths(rows)
    np.testing.assert_allclose(paths.fitted, [FIT.new_subject([3], [count]).path for count in (400, 700)])
    assert "outside the model's range: 1 visit" in paths.conclusion()
    assert "1 row" in paths.curves.notes[0]


def test_new_curves_are_prepared_alike_and_keep_their_dates():
    logged = ex.trajectories(ex.prepare(CD4, transform="log"))
    np.testing.assert_allclose(logged.predict(ex.Curves(visits(CD4)[:2], CD4.grid)), logged.fitted[:2])
    dated = ex.trajectories(replace(CD4, t_name="days since 2020-01-01"))
    later = ex.Curves(visits(CD4)[:2], CD4.grid - 10, t_name="days since 2020-01-11")
    np.testing.assert_allclose(dated.predict(later), dated.fitted[:2])


@pytest.mark.parametrize("n", [1, 3])
def test_fpca_scores_a_few_new_sparse_curves(n):
    pca, seen = ex.fpca(CD4, n_components=3), CD4.observed[:n].any(axis=0)
    for columns in slice(None), seen:
        new = ex.Curves(visits(CD4)[:n, columns], CD4.grid[columns])
        np.testing.assert_allclose(pca.transform(new), pca.scores[:n])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ex.trajectories(CD4.select(CD4.observed.sum(axis=1) == 1)), "two visits or more"),
        (lambda: ex.trajectories(ex.load_curves("tecator").select(slice(30))), "finer detail"),
        (lambda: ex.trajectories(ex.prepare(CD4.select(slice(20)), smooth=True)), "count as evidence"),
        (lambda: FIT.subject("nobody"), "No curve has the id"),
        (lambda: FIT.subject(1, known=4), "from 0 to 3"),
        (lambda: FIT.new_subject([50], [400]), "outside the data's range"),
        (lambda: FIT.new_subject([5], [400], label="x"), "No curve has the label"),
        (lambda: FIT.forecast(-1), "ahead must be"),
        (lambda: FIT.band(95), "level must be"),
        (lambda: FIT.predict(CD4.values), "Expected Curves"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(ex.InputError, match=cause):
        call()


AWKWARD = {
    "two points": lambda rng: ex.Curves(rng.normal(size=(12, 1)) + rng.normal(size=(12, 2))),
    "flat and free of noise": lambda rng: ex.Curves(np.tile(rng.normal(size=(12, 1)), 6)),
    "pure noise": lambda rng: ex.Curves(rng.normal(size=(12, 6))),
    "mostly zeros": lambda rng: ex.Curves(rng.poisson(0.1, (30, 6))),
    "a class of one": lambda rng: ex.Curves(rng.normal(size=(12, 6)), labels=[0] * 11 + [1]),
    "a class each": lambda rng: ex.Curves(rng.normal(size=(12, 6)), labels=range(12)),
    "ids that repeat": lambda rng: ex.Curves(rng.normal(size=(20, 6)), ids=np.arange(20) // 2),
    "cropped to no visit": lambda rng: CD4.select(slice(60), slice(25, None)),
}


@pytest.mark.sweep
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_give_finite_answers(name):
    fit = ex.trajectories(AWKWARD[name](np.random.default_rng(0)))
    low, high = fit.band()
    assert (low <= fit.fitted).all()
    assert (fit.fitted <= high).all()
    checks = [] if name == "a class each" else [fit.validate()]
    for result in fit, fit.subject(fit.names[-1]), *checks:
        assert np.isfinite(list(result.key_figures().values())).all()
        assert all(table.columns() for table in result.tables())
    if not checks:
        with pytest.raises(ex.InputError, match="several subjects"):
            fit.validate()


def test_a_small_sample_whose_completion_creeps_is_not_refused():
    truth = ex.simulate_visits(ex.kernels.IntegratedBrownian(), n=20, visits=5, seed=7)
    assert np.std(truth.curves.values - truth.paths) < 0.8 * np.std(truth.paths)
    assert truth.coverage(ex.trajectories(truth.curves)) > 0.85
