"""Every method that reports an error rate, a p-value or a band. To add one, list it here with `@checked`."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import explorer as ex
from explorer.stats.memo import remembered
from tests.overview.noise import with_idle_columns

LEVEL = 0.05
PERMUTATIONS = 199


@dataclass(frozen=True)
class Promise:
    """What a rate should be, and the range in which it is acceptable. One study's rate varies by `least_spread`."""

    nominal: float
    low: float
    high: float
    least_spread: float


FALSE_ALARMS = Promise(LEVEL, 0, 0.07, 0.2)
BAND_MISSES = Promise(0.05, 0, 0.10, 0.2)
NOTHING_FOUND = Promise(0.05, 0, 0.10, 0.2)
CHANCE = Promise(0.5, 0.45, 1, 0.07)
FLAGGED = Promise(0.01, 0, 0.04, 0.02)


@dataclass(frozen=True)
class Method:
    """`rate` gives a share for one study. A `slow` method sees a fifth of the studies, and it may `refuse` designs."""

    title: str
    promise: Promise
    rate: Callable
    slow: bool
    refuses: tuple[str, ...]


METHODS = []
DENSE = ("independent", "repeated", "paired", "unbalanced", "skewed")


def checked(title, promise, *, slow=False, refuses=()):
    return lambda rate: METHODS.append(Method(title, promise, rate, slow, refuses))


def balanced_error(mistakes, curves):
    """Any rule that has learned nothing gets one half, whatever the sizes of the two classes."""
    return np.mean([mistakes[curves.labels == label].mean() for label in curves.classes])


def error_on_even_scale(error, curves):
    """Always naming the larger class becomes one half."""
    return error / (2 * np.bincount(curves.design.group).min() / curves.n)


def misses(band, truth):
    return np.mean((truth < band[0]) | (truth > band[1]))


def true_components(study, count):
    root = np.sqrt(study.curves.weights)
    eigenvalues, vectors = np.linalg.eigh(root[:, None] * study.covariance * root)
    return eigenvalues[::-1][:count], vectors.T[::-1][:count] / root


@checked("`pointwise_test`: any point marked", FALSE_ALARMS)
def _(study):
    return ex.pointwise_test(study.curves, permutations=PERMUTATIONS).p_values.min() <= LEVEL


@checked("`pointwise_test`: unadjusted p-values", FALSE_ALARMS)
def _(study):
    return np.mean(ex.pointwise_test(study.curves, permutations=19).unadjusted <= LEVEL)


@checked("`mean_test`", FALSE_ALARMS)
def _(study):
    return ex.mean_test(study.curves, permutations=PERMUTATIONS).p_value <= LEVEL


@checked("`effects`: band of the groups misses anywhere", FALSE_ALARMS)
def _(study):
    fit = ex.effects(study.curves, draws=PERMUTATIONS)
    return any(misses(fit.band(name), 0) for name in fit.estimates)


@checked("`effects`: a subject's null covariate marked", FALSE_ALARMS)
def _(study):
    curves = study.curves
    age = np.random.default_rng(int(1e6 * abs(curves.values[0, 0]))).random(curves.n)[curves.design.subject]
    aged = ex.Curves(
        curves.values,
        curves.grid,
        curves.labels,
        subjects=curves.subjects,
        filled=curves.filled,
        info={"age": age},
    )
    return ex.effects(aged, ["label", "age"], draws=PERMUTATIONS).p_values["age"].min() <= LEVEL


@checked("`effects`: trends of sparse visits differ", FALSE_ALARMS, refuses=DENSE)
def _(study):
    if (trends := ex.effects(study.curves, draws=PERMUTATIONS).trends) is None:
        raise ex.InputError("Only sparse visits have trends.")
    return any(misses(trends.band(name), 0) for name in trends.estimates)


@checked("`summarise`: intervals of the means", BAND_MISSES)
def _(study):
    summary = ex.summarise(study.curves)
    return np.mean(np.abs(summary.means - study.mean) > summary.margins())


@checked("`common_pca`: common components rejected", FALSE_ALARMS, refuses=("sparse",))
def _(study):
    return ex.common_pca(study.curves, n_components=2).ladder.p_values[-1] <= LEVEL


@checked("`common_pca`: verdict other than equal", FALSE_ALARMS, refuses=("sparse",))
def _(study):
    return ex.common_pca(study.two_classes).ladder.verdict(LEVEL) != "equal"


@checked("`common_pca`: intervals of the eigenvalues", BAND_MISSES, refuses=("sparse",))
def _(study):
    return misses(
        ex.common_pca(study.curves, n_components=2).eigenvalue_intervals()[:, -1],
        true_components(study, 2)[0],
    )


@checked("`common_pca`: bands of the components", BAND_MISSES, refuses=("sparse",))
def _(study):
    fit, truth = ex.common_pca(study.curves, n_components=2), true_components(study, 2)[1]
    return misses(fit.bands(), truth * np.sign((truth * fit.components).sum(axis=1, keepdims=True)))


@checked("`classify`: held-out error", CHANCE, slow=True)
def _(study):
    return balanced_error(ex.classify(study.two_classes).cv_mistakes, study.two_classes)


@checked("`classify`: interval below guessing", FALSE_ALARMS, slow=True)
def _(study):
    curves = study.two_classes
    return ex.classify(curves).cv_interval[1] < np.bincount(curves.design.group).min() / curves.n


def regression(study):
    """Of a skewed response that belongs to the subject, has nothing to do with the curves, and follows their schedule."""
    curves = study.two_classes

    def draw():
        rng, subject = (
            np.random.default_rng(curves.n + int(1e6 * curves.values[0, 0]) % 9973),
            curves.design.subject,
        )
        return rng.exponential(size=curves.n)[subject] + curves.sparse * curves.design.group

    return curves, remembered(curves, "null response", draw)


@checked("`regress`: held-out error", CHANCE, slow=True)
def _(study):
    return (1 - ex.regress(*regression(study)).validate().r_squared) / 2


@checked("`regress`: said to beat the mean", FALSE_ALARMS, slow=True)
def _(study):
    return ex.regress(*regression(study)).validate().beats_baseline


@checked("`regress`: band of the smooth slope", BAND_MISSES, slow=True)
def _(study):
    return misses(ex.regress(*regression(study), method="smooth").band(), 0)


@checked("`regress`: prediction intervals", BAND_MISSES, slow=True)
def _(study):
    """Of a response that is the curve's mean plus noise, on a quarter of the subjects, which the fit has not seen."""
    curves, noise = regression(study)
    y, new = curves.values.mean(axis=1) / curves.mean_variance**0.5 + noise / 3, curves.design.subject % 8 < 2
    return misses(ex.regress(curves.select(~new), y[~new]).predict_interval(curves.select(new)), y[new])


@checked("`logistic`: held-out error", CHANCE, slow=True)
def _(study):
    held_out = ex.logistic(study.two_classes, n_points=2).validate()
    return balanced_error((held_out.log_odds > 0) != held_out.positive, study.two_classes)


@checked("`logistic`: intervals of the slopes", BAND_MISSES, slow=True, refuses=("sparse",))
def _(study):
    curves = study.two_classes
    return misses(ex.logistic(curves, points=curves.grid[[8, 20]]).intervals()[1:].T, 0)


@checked("`l2_logistic`: held-out error", CHANCE, slow=True)
def _(study):
    held_out = ex.l2_logistic(study.two_classes, n_components=5).validate()
    return balanced_error((held_out.log_odds > 0) != held_out.positive, study.two_classes)


@checked("`shuffle_test`", FALSE_ALARMS)
def _(study):
    return ex.shuffle_test(study.two_classes, method="global", shuffles=99).p_value <= LEVEL


@checked("`discriminant`: held-out error", CHANCE, slow=True)
def _(study):
    return error_on_even_scale(ex.discriminant(study.two_classes).cv_error, study.two_classes)


@checked("`svm`: held-out error", CHANCE, slow=True)
def _(study):
    return error_on_even_scale(
        ex.svm(study.two_classes, lam=1e-3, width=4).held_out_error(), study.two_classes
    )


@checked("`lasso`: held-out error", CHANCE, slow=True)
def _(study):
    y = study.two_classes.design.group
    return ex.lasso_path(study.two_classes, y, nested=True).honest_error() / y.var() / 2


@checked("`distance_correlation`", FALSE_ALARMS)
def _(study):
    curves = study.two_classes
    return (
        ex.distance_correlation(curves, curves.labels.astype(str), permutations=PERMUTATIONS).p_value <= LEVEL
    )


@checked("`covariation`", FALSE_ALARMS, slow=True)
def _(study):
    """With a second channel that has the first one's subjects, visits and skew, and differs by class."""
    curves = study.curves
    rng, design = np.random.default_rng(int(1e6 * curves.values[0, 0]) % 9973), curves.design
    walks = rng.standard_normal((2, curves.n, curves.m)).cumsum(axis=2) / curves.m**0.5
    values = np.exp(walks[0, design.subject] / 2 + walks[1] / 6) + design.group[:, None]
    second = ex.Curves(np.where(curves.observed, values, np.nan), curves.grid)
    return ex.covariation(ex.Curves.of_channels({"x": curves, "y": second}), permutations=PERMUTATIONS).found


@checked("`covariance_posterior`: band of a slice", BAND_MISSES, refuses=("sparse",))
def _(study):
    curves, middle = study.two_classes, study.curves.m // 2
    found = ex.covariance_posterior(curves).slice(curves.grid[middle], draws=0)
    return misses((found.lower, found.upper), study.covariance[middle])


@checked("`posterior_functions`: band of the mean", BAND_MISSES, slow=True, refuses=("sparse",))
def _(study):
    return misses(
        ex.posterior_functions(ex.covariance_posterior(study.two_classes), draws=100).mean_band, study.mean
    )


def alignment(study):
    return remembered(study.curves, "null alignment", lambda: ex.align(study.curves))


@checked("`align`: classes differ in a peak's time", FALSE_ALARMS, slow=True, refuses=("sparse",))
def _(study):
    return alignment(study).timing().p_value <= LEVEL


@checked("`align`: classes differ in delay", FALSE_ALARMS, refuses=("sparse",))
def _(study):
    return alignment(study).timing("delay").p_value <= LEVEL


@checked("`outliers`: curves flagged", FLAGGED, slow=True)
def _(study):
    return ex.outliers(study.curves).flagged.mean()


@checked("`outliers`: curves flagged in two channels", FLAGGED, slow=True, refuses=("sparse",))
def _(study):
    """The second channel is skewed, tied to the first, and in another unit."""
    curves = study.curves
    second = replace(curves, values=1000 * np.sqrt(1 + (curves.values[:, ::-1] - study.mean[::-1]) ** 2))
    return ex.outliers(ex.Curves.of_channels({"first": curves, "second": second})).flagged.mean()


@checked("`mean_test`, after excluding the flagged", FALSE_ALARMS, slow=True)
def _(study):
    kept = study.curves.select(~ex.outliers(study.curves).flagged)
    return ex.mean_test(kept, permutations=PERMUTATIONS).p_value <= LEVEL


@checked("`cluster`: clusters found in one population", NOTHING_FOUND, slow=True)
def _(study):
    return ex.cluster(study.curves).n_clusters > 1


@checked("`first_look`: anything found", NOTHING_FOUND, slow=True)
def _(study):
    rng = np.random.default_rng(int(1e6 * abs(study.curves.values[0, 0])))
    return bool(ex.first_look(with_idle_columns(rng, study.curves)).findings)


def as_rows(study):
    """A long table of the visits, or of a fifth of the values of dense curves; and the true mean in each row."""
    curves = study.two_classes
    rng = np.random.default_rng(0)
    row, column = np.nonzero(curves.observed & (curves.sparse | (rng.random(curves.values.shape) < 0.2)))
    table = {"t": curves.grid[column], "y": curves.values[row, column], "subject": curves.design.subject[row]}
    return pd.DataFrame(table), study.mean[column]


@checked("`smoothing_spline`: band of the mean", BAND_MISSES, slow=True)
def _(study):
    table, truth = as_rows(study)
    return misses(
        ex.smoothing_spline(table["t"], table["y"], subjects=table["subject"]).band(table["t"]), truth
    )


@checked("`ss_anova`: band of a subject's null covariate", BAND_MISSES, slow=True)
def _(study):
    table = as_rows(study)[0]
    table["age"] = np.random.default_rng(len(table)).random(len(table))[table["subject"]]
    effect = ex.ss_anova(table, "y", ["t", "age"]).components["age"]
    return np.mean(np.abs(effect.values) > 1.96 * effect.sd)


@checked(
    "`posterior_functions`: interval of the first eigenvalue", BAND_MISSES, slow=True, refuses=("sparse",)
)
def _(study):
    found = ex.posterior_functions(ex.covariance_posterior(study.two_classes), draws=200)
    return misses(found.eigenvalue_intervals[:, 0], true_components(study, 1)[0])


def with_visits_hidden(study):
    """A fit to a quarter of the values of dense curves, or to the visits of sparse ones; and a fifth as many, held out."""
    curves = study.two_classes
    draws = np.random.default_rng(0).random(curves.values.shape) * (1 if curves.sparse else 3)
    draws[np.arange(curves.n), np.where(curves.observed, draws, np.inf).argmin(axis=1)] = (
        0  # each keeps a visit
    )
    visits = ex.Curves(
        curves.values,
        curves.grid,
        curves.labels,
        subjects=curves.subjects,
        filled=~curves.observed | (draws > 0.8),
    )
    return ex.trajectories(visits), curves.observed & (draws > 0.8) & (draws < 1)


@checked("`trajectories`: intervals for held-out visits", BAND_MISSES, slow=True)
def _(study):
    fit, held_out = with_visits_hidden(study)
    return misses(np.array(fit.interval())[:, held_out], study.two_classes.values[held_out])


@checked("`trajectories`: band of the mean", BAND_MISSES, slow=True)
def _(study):
    return misses(with_visits_hidden(study)[0].population.mean_band, study.mean)
