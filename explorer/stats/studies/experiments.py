"""The built-in experiments. Each draws its data from the simulation that its method's page uses."""

from statistics import NormalDist
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.covariance.common_axes import direction_variances
from explorer.stats.covariance.common_components import common_pca
from explorer.stats.covariance.error_table import covariance_errors
from explorer.stats.covariance.inverse_wishart import DEFAULT_DELTA
from explorer.stats.covariance.simulation import simulate_common_components, sine_components
from explorer.stats.kernels import Brownian, OrnsteinUhlenbeck
from explorer.stats.regularisation.examples import simulate_scatter
from explorer.stats.regularisation.spline import smoothing_spline
from explorer.stats.rkhs.class_models import simulate_classes
from explorer.stats.rkhs.classify import classify
from explorer.stats.rkhs.contamination import MODELS, contaminated
from explorer.stats.rkhs.logistic import logistic
from explorer.stats.rkhs.outliers import outliers
from explorer.stats.simulate import unit_grid
from explorer.stats.studies.design import Experiment, Measures

TEST_CURVES = 200
TRUE_POINTS = 3
ESTIMATORS = {"sample": "sample covariance", "fixed": "δ fixed", "2m": "dₘ = 2m", "mixture": "mixture"}
PROPOSALS = {"pooled": "Proposal 1", "efficient": "Proposal 2"}
METHOD_NAMES = {
    "firth": "Firth logistic",
    "mle": "plain logistic",
    "rkvs": "RKVS",
    "centroid": "centroid rule",
    "mahalanobis": "Mahalanobis",
    "l2-logistic": "L² logistic",
    "neighbours": "neighbours",
}
CURVE_NAMES = {"wahba": "Wahba's test function", "cycle": "a cycle", "peaks": "two peaks", "jump": "a jump"}
SPLINE_FITS = (
    "Each replicate drew n points from a known function ({curve}) with Gaussian noise of standard deviation {noise}, "
    "for n = {n}. It fitted a smoothing spline of order {order} (Wahba, 1990), with λ chosen by generalised "
    "cross-validation (Craven and Wahba, 1979). "
)


def _scatter(seed: int, n: int, noise: float, curve: str) -> tuple[Array, Array, Array]:
    """x, y and the true values."""
    example = simulate_scatter(curve=curve, n=n, noise=noise, seed=seed)
    return example.table["x"], example.table["y"], example.truth(example.table["x"])


def _risk(fit: Any, truth: Array) -> float:
    return float(np.mean((fit.fitted - truth) ** 2))


def _least_risk(fit: Any, truth: Array) -> float:
    """Over the λ that were searched, and the chosen one, which lies between two of them."""
    return min(fit.risks(truth).min(), _risk(fit, truth))


def spline_errors(
    *, seed: int, n: int = 100, order: int = 2, noise: float = 0.2, curve: str = "wahba"
) -> Measures:
    x, y, truth = _scatter(seed, n, noise, curve)
    fit = smoothing_spline(x, y, order=order, noise="independent")
    return {"λ by GCV": _risk(fit, truth), "best λ": _least_risk(fit, truth)}


def gcv_inefficiency(
    *, seed: int, n: int = 100, order: int = 2, noise: float = 0.2, curve: str = "wahba"
) -> Measures:
    x, y, truth = _scatter(seed, n, noise, curve)
    fits = {
        kind: smoothing_spline(x, y, order=order, noise="independent", tuning=kind)
        for kind in ("guarded", "plain")
    }
    least = min(_least_risk(fit, truth) for fit in fits.values())
    return {f"{kind} GCV": _risk(fit, truth) / least for kind, fit in fits.items()}


def band_coverage(
    *, seed: int, n: int = 100, order: int = 2, noise: float = 0.2, curve: str = "wahba", level: float = 0.95
) -> Measures:
    x, y, truth = _scatter(seed, n, noise, curve)
    low, high = smoothing_spline(x, y, order=order, noise="independent").band(x, level=level)
    covered = (low <= truth) & (truth <= high)
    return {
        "average over x": covered.mean(),
        "at the sharpest bend": covered[1 + np.abs(np.diff(truth, 2)).argmax()],
    }


def classifier_error(
    *,
    seed: int,
    n: int = 100,
    method: str = "firth",
    signal: float = 2.5,
    difference: str = "points",
    m: int = 40,
) -> Measures:
    """On new curves. "firth" and "mle" are logistic fits at three points; `classify`'s methods are tuned."""
    if difference not in ("points", "smooth"):
        raise InputError(f"difference must be 'points' or 'smooth', not {difference!r}.")
    curves = simulate_classes(
        Brownian(), difference=difference, signal=signal, n=TEST_CURVES + n, m=m, seed=seed
    )
    new = np.arange(curves.n) < TEST_CURVES
    test, training = curves.select(new), curves.select(~new)
    rule = (
        logistic(training, n_points=TRUE_POINTS, firth=method == "firth")
        if method in ("firth", "mle")
        else classify(training, method=method, derivative=0, seed=seed)
    )
    return {"error": np.mean(rule.predict(test) != test.labels)}


def outlier_rates(
    *, seed: int, share: float = 0.1, model: int = 3, level: float = 0.01, n: int = 100
) -> Measures:
    example = contaminated(model, n=n, share=share, seed=seed)
    flagged, planted = outliers(example.curves, level=level).flagged, example.planted
    missed = {"outliers missed": 1 - flagged[planted].mean()} if planted.any() else {}
    return {"false alarms": flagged[~planted].mean()} | missed


def prior_errors(*, seed: int, m: int = 30, n: int = 50, delta: float = DEFAULT_DELTA) -> Measures:
    """Cox's setting: Brownian curves, and his base covariance as it stands."""
    table = covariance_errors(
        Brownian(), n=n, sizes=[m], samples=1, seed=seed, delta=delta, match_variance=False
    )
    return {ESTIMATORS[name]: error for name, error in zip(table.estimators, table.mean[0], strict=True)}


def exact_prior_errors(*, m: int, n: int, delta: float) -> Measures:
    """(aB + S)/(a + n − 1) has the bias a(B − V)/(a + n − 1), and Var Sₛₜ = (n − 1)(VₛₛVₜₜ + Vₛₜ²)."""
    grid = unit_grid(m)
    truth, base = Brownian()(grid, grid), OrnsteinUhlenbeck()(grid, grid)
    bias, variance = np.mean((base - truth) ** 2), truth.diagonal().mean() ** 2 + np.mean(truth**2)
    weights = {"sample": 0, "fixed": delta - 2, "2m": m - 1}
    return {
        ESTIMATORS[name]: (a**2 * bias + (n - 1) * variance) / (a + n - 1) ** 2 for name, a in weights.items()
    }


def _eigenvalues(scale: float) -> Array:
    return np.array([[4, 2, 0.5], [40, 2.5, 2]]) * [[1], [scale]]


def component_strays(*, seed: int, n: int = 400, scale: float = 1.0) -> Measures:
    """n⟨φ̂₂, φ₃⟩², φ̂₂ being the estimate nearest to φ₂."""
    curves = simulate_common_components(_eigenvalues(scale), n=n, m=20, seed=seed)
    weighted, strays = sine_components(3, curves.grid) * curves.weights, {}
    for method, name in PROPOSALS.items():
        _, second, third = weighted @ common_pca(curves, method=method).components.T
        strays[name] = n * third[np.abs(second).argmax()] ** 2
    return strays


def limiting_strays(*, n: int, scale: float) -> Measures:
    variances = direction_variances(_eigenvalues(scale))
    return {name: getattr(variances, method)[1, 2] for method, name in PROPOSALS.items()}


EXPERIMENTS = {
    "rate": Experiment(
        spline_errors,
        "The spline's convergence rate",
        "mean squared error",
        {"n": (25, 50, 100, 200, 400, 800)},
        rate=lambda order, **_: -2 * order / (2 * order + 1),
        non_negative=True,
        log=True,
        measured="mean squared error of a spline fitted to n points",
        description=SPLINE_FITS
        + "Its mean squared error at those points was compared with the least that any λ gave.",
        value_names={"curve": CURVE_NAMES},
        axis_name="sample size n",
    ),
    "gcv": Experiment(
        gcv_inefficiency,
        "GCV's inefficiency",
        "error over the least possible",
        {"n": (16, 32, 64, 128, 256, 512)},
        theory=lambda **_: 1,
        theory_name="limit",
        non_negative=True,
        log=True,
        measured="mean squared error of a spline fitted to n points, over the least for any λ",
        description=SPLINE_FITS
        + "Its mean squared error, with and without our guard against interpolation, was "
        "divided by the least that any λ gave.",
        value_names={"curve": CURVE_NAMES},
        axis_name="sample size n",
    ),
    "coverage": Experiment(
        band_coverage,
        "Coverage of the spline's band",
        "share covered",
        {"n": (16, 32, 64, 128, 256, 512)},
        theory=lambda level, **_: level,
        theory_name="nominal",
        percent=True,
        log=False,
        measured="share of true values in the band of a spline fitted to n points",
        description=SPLINE_FITS
        + "The coverage of its pointwise band, at the level {level}, was recorded over all "
        "the points and at the function's sharpest bend.",
        value_names={"curve": CURVE_NAMES},
        axis_name="sample size n",
    ),
    "classifiers": Experiment(
        classifier_error,
        "Classifiers and the Bayes error",
        "error on new curves",
        {"n": (20, 50, 120, 300), "method": ("firth", "mle", "centroid", "neighbours")},
        theory=lambda signal, **_: NormalDist().cdf(-signal / 2),
        theory_name="Bayes error",
        percent=True,
        log=False,
        measured="share of new curves misclassified after training on n curves",
        description="Each replicate drew n Brownian curves of {m} points, for n = {n}, in two classes whose means "
        "differed {difference} by {signal} in the RKHS norm (Bueno-Larraz, 2019). Each classifier ({method}) was "
        f"trained on them and tested on {TEST_CURVES} new curves. A Firth or plain logistic model chose "
        f"{TRUE_POINTS} points, and any other was tuned by cross-validation.",
        value_names={
            "method": METHOD_NAMES,
            "difference": {"points": "at a few points", "smooth": "smoothly"},
        },
        axis_name="training curves n",
    ),
    "outliers": Experiment(
        outlier_rates,
        "Outlier rates",
        "rate",
        {"share": (0, 0.05, 0.1, 0.15, 0.2, 0.25)},
        theory=lambda level, **_: {"false alarms": level},
        theory_name="level",
        percent=True,
        log=False,
        measured="share of clean curves flagged, or of planted outliers missed",
        description="Each replicate drew {n} curves, among which a share ({share}) were outliers with {model}. Curves "
        "were flagged by their functional Mahalanobis distance (Bueno-Larraz, 2019) at the level {level}.",
        value_names={"model": {number: title.partition(": ")[2] for number, title in MODELS.items()}},
        axis_name="share of outliers planted",
    ),
    "priors": Experiment(
        prior_errors,
        "The covariance priors' error",
        "mean squared error",
        {"m": (5, 10, 20, 40, 80)},
        theory=exact_prior_errors,
        theory_name="exact",
        non_negative=True,
        log=True,
        measured="mean squared error of a covariance on m grid points",
        description="Each replicate drew {n} Brownian curves at m points, for m = {m}. It measured the mean squared "
        "error of their sample covariance, and of the posterior means under three inverse Wishart priors about an "
        "Ornstein–Uhlenbeck covariance: one of the fixed strength δ = {delta}, one with 2m degrees of freedom, and a "
        "mixture.",
        axis_name="grid points m",
    ),
    "components": Experiment(
        component_strays,
        "Common components' efficiency",
        "n⟨φ̂₂, φ₃⟩²",
        {"n": (50, 100, 200, 400, 800)},
        theory=limiting_strays,
        theory_name="limit",
        non_negative=True,
        log=False,
        measured="n × squared inner product of the estimated second component with the true third",
        description="Each replicate drew two groups of curves with common principal components, for the sample size "
        "n = {n}. Their eigenvalues were (4, 2, 0.5) and ρ(40, 2.5, 2), with ρ = {scale}. Under both proposals of "
        "Boente, Rodriguez and Sued (2010), it measured how far the estimated second component strayed towards the "
        "true third.",
        axis_name="sample size n",
    ),
}
