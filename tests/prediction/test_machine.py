"""The kernel machine against refits, scikit-learn and its own definitions."""

import numpy as np
import pytest
from scipy.stats import chi2
from sklearn.kernel_ridge import KernelRidge

import explorer as ex
from explorer.stats.prediction import machine
from explorer.stats.prediction.averaging import risks, weigh
from explorer.stats.prediction.cases import Cases
from explorer.stats.prediction.filters import FilterBank
from explorer.stats.prediction.machine import CurveKernel, kernel_candidates
from explorer.stats.prediction.ridge import RidgePath
from explorer.stats.prediction.views import View

LAMS = np.array([10, 0.1, 1e-3])


def random_cases(subject, m=6, targets=2, covariates=1):
    rng, n = np.random.default_rng(0), len(subject)
    constant_first = np.c_[np.ones(n), rng.normal(size=(n, covariates))]
    values = rng.normal(size=(n, m))
    return Cases(
        values, np.linspace(0, 1, m), rng.normal(size=(n, targets)), constant_first, np.array(subject)
    )


def refitted_residuals(cases, kernel, lam):
    """Wahba's bordered system, solved afresh without each subject."""
    residuals, q = np.empty_like(cases.targets), cases.covariates.shape[1]
    for subject in range(cases.n_subjects):
        old = cases.subject != subject
        border = cases.covariates[old]
        system = np.block(
            [[kernel[old][:, old] + lam * np.eye(old.sum()), border], [border.T, np.zeros((q, q))]]
        )
        coef = np.linalg.solve(system, np.pad(cases.targets[old], [(0, q), (0, 0)]))
        residuals[~old] = cases.targets[~old] - np.c_[kernel[~old][:, old], cases.covariates[~old]] @ coef
    return residuals


@pytest.mark.parametrize(
    "subject",
    [np.arange(14), [0, 1, 2, 1, 3, 3, 3, 4, 0, 5, 6, 6], np.arange(48) % 4],
    ids=["independent", "unequal trials", "more trials than features"],
)
@pytest.mark.parametrize("m", [6, 60])
def test_held_out_residuals_are_those_of_refits_without_the_subject(subject, m):
    cases = random_cases(subject, m)
    linear = cases.values @ cases.values.T
    gaussian = np.exp(-np.square(cases.values[:, None] - cases.values).mean(axis=-1))
    paths = RidgePath.of_features(cases, cases.values), RidgePath.of_kernel(cases, gaussian)
    for path, kernel in zip(paths, (linear, gaussian), strict=True):
        expected = [refitted_residuals(cases, kernel, lam) for lam in LAMS]
        np.testing.assert_allclose(path.held_out_residuals(path.shrinkage(LAMS)), expected, atol=1e-4)


def test_a_gaussian_kernel_against_scikit_learn():
    cases, new = random_cases(np.arange(30), covariates=0), np.random.default_rng(1).normal(size=(5, 6))
    fit = kernel_candidates(cases, [CurveKernel("Gaussian", View())], np.array([0.3]))[0].finish()
    x = View()(np.r_[cases.values, new], cases.grid)
    squares = np.square(x[:, None] - x[:30]).sum(axis=-1)
    kernel = np.exp(-0.5 * squares / squares[:30].mean())
    # An unpenalised constant is the same as centring the kernel.
    kernel = kernel - kernel[:30].mean(axis=0)
    kernel -= kernel.mean(axis=1, keepdims=True)
    mean = cases.targets.mean(axis=0)
    peer = KernelRidge(0.3 * kernel[:30].trace() / 30, kernel="precomputed").fit(
        kernel[:30], cases.targets - mean
    )
    np.testing.assert_allclose(
        fit.predict(new, np.ones((5, 1))), mean + peer.predict(kernel[30:]), atol=1e-10
    )


def test_landmarks_that_span_the_curves_give_the_exact_fit(monkeypatch):
    cases, kernels = random_cases(np.arange(60) // 2), [CurveKernel("linear", View())]
    exact = kernel_candidates(cases, kernels)[0]
    monkeypatch.setattr(machine, "MOST_EXACT", 20)
    monkeypatch.setattr(machine, "LANDMARKS", 12)
    low_rank = kernel_candidates(cases, kernels)[0]
    assert len(low_rank.finish().coef) == 12
    np.testing.assert_allclose(low_rank.residuals, exact.residuals, atol=1e-8)
    np.testing.assert_allclose(
        *(own.finish().predict(cases.values, cases.covariates) for own in (exact, low_rank))
    )


@pytest.mark.parametrize("m", [5, 90])
def test_the_filters_count_what_a_plain_convolution_counts(m):
    values, grid = np.random.default_rng(0).normal(size=(4, m)).cumsum(axis=1), np.arange(m)
    bank = FilterBank.of(values, grid)
    scaled, expected = (values - values.mean(axis=1, keepdims=True)) / bank.spread, []
    for dilation, thresholds in zip(bank.dilations, bank.thresholds, strict=True):
        centres = dilation.start + np.arange(dilation.length)
        taps = centres[:, None] + dilation.step * np.arange(-4, 5)
        outputs = np.where((taps >= 0) & (taps < m), scaled[:, taps % m], 0) @ dilation.weights.T
        expected.append((outputs[..., None] > thresholds).mean(axis=1).reshape(4, -1))
    assert (np.abs(bank(values, grid) - np.hstack(expected)) > 1e-6).mean() < 1e-3


def test_views_against_closed_forms_on_an_uneven_grid():
    t = np.linspace(0, 1, 300) ** 1.5
    values = np.array([3 + 2 * t, 5 * t**2])
    np.testing.assert_allclose(View(1).curves(values, 7 * t)[0][0], 2)
    np.testing.assert_allclose(View(2).curves(values, 7 * t)[0][1], 10, rtol=1e-6)
    standard = View(0, standardised=True)(np.r_[values, 4 * values - 9, np.full((1, 300), 0.1)], t)
    np.testing.assert_allclose(standard[:2], standard[2:4], atol=1e-12)
    np.testing.assert_allclose(np.square(standard).sum(axis=1), [1, 1, 1, 1, 0], atol=1e-12)


def test_an_error_that_rests_on_one_direction_is_distrusted():
    """Held out, a fit that all but interpolates can have a tiny error by luck."""
    freedom = np.array([3, 5, 40])
    factors = risks(np.ones((3, 9, 1)), freedom, np.arange(9.0)[:, None])
    np.testing.assert_allclose(factors, freedom / chi2.ppf(0.1, freedom), rtol=0.02)
    cases = random_cases(np.arange(7), targets=1, covariates=0)
    path = RidgePath.of_kernel(cases, np.diag([1e-6, 1e-6, 1, 1, 1, 1, 1]))
    np.testing.assert_allclose(path.error_freedom(path.shrinkage(np.array([1e3, 1e-8]))), [6, 1], atol=0.01)


def test_weights_follow_the_risks():
    chosen, weights = weigh(np.array([1.2, 1.0, 9, 1.0]), 16)
    assert chosen.tolist() == [1, 3, 0]
    np.testing.assert_allclose(weights, np.array([1, 1, 1.2**-4]) / (2 + 1.2**-4), atol=1e-6)


def bursts(n, seed):
    """The classes differ in the frequency of a short burst, which comes at any time."""
    rng, t, labels = np.random.default_rng(seed), np.linspace(0, 1, 150), np.arange(n) % 2
    since = t - rng.uniform(0.15, 0.85, (n, 1))
    burst = np.exp(-((since / 0.06) ** 2)) * np.sin(2 * np.pi * np.where(labels, 12, 20)[:, None] * since)
    return ex.Curves(burst + 0.15 * rng.normal(size=burst.shape), t, labels)


def test_the_filter_kernel_finds_a_feature_that_shifts_in_t():
    fit, new = ex.classify(bursts(40, 0)), bursts(200, 1)
    assert next(iter(fit.weights)).startswith("filter kernel")
    assert (fit.predict(new) == new.labels).mean() > 0.95


@pytest.mark.sweep
def test_a_large_sample_is_screened_and_still_learns_a_bent_law(monkeypatch):
    for name, size in {"MOST_SCREENED": 60, "MOST_EXACT": 150, "LANDMARKS": 100}.items():
        monkeypatch.setattr(machine, name, size)
    curves = ex.simulate(ex.kernels.Matern(0.5), n=500, m=20)
    fit = ex.regress(curves, curves.values[:, 5] * curves.values[:, 14], method="kernel")
    assert len(fit.weights) <= machine.MOST_REFITTED
    assert fit.validate().r_squared > 0.9


@pytest.mark.parametrize("seed", range(4))
def test_a_kernel_of_nearly_low_rank_predicts_as_well_as_it_was_said_to(seed):
    """Curves with two degrees of freedom leave a Gaussian kernel many eigenvalues at the edge of rounding."""
    scores, grid = np.random.default_rng(seed).uniform(-1, 1, (2, 400, 1)), np.linspace(0, 1, 12)
    curves = ex.Curves(scores[0] + scores[1] * np.cos(np.pi * grid), grid)
    response = (np.sin(2 * scores[0]) * scores[1] ** 2).ravel()
    fit = ex.regress(curves.select(slice(300)), response[:300], method="kernel")
    errors = fit.predict(curves.select(slice(300, None))) - response[300:]
    assert np.sqrt(np.mean(errors**2)) < 0.002
