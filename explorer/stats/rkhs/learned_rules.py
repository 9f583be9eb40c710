"""Two rules that learn near-perfect classification from a sample: RKVS, and Delaigle and Hall's centroid rule."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import (
    Array,
    InputError,
    ReadOnlyArrays,
    finite_vector,
    number_between,
    whole_number,
)
from explorer.stats.classes import assign_folds, positive_class
from explorer.stats.curves import Curves
from explorer.stats.kernels import Kernel
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.resampling import FOLDS
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs import near_perfect_tables
from explorer.stats.rkhs.bayes import (
    bayes_error,
    error_at_distance,
    linear_rule_errors,
    log_threshold,
    weighted_error,
)
from explorer.stats.rkhs.linear_rules import LinearRule
from explorer.stats.rkhs.methods import Training, centroid_weights
from explorer.stats.rkhs.variable_selection import Pivots, known_pivots, learned_pivots
from explorer.stats.rkhs.wording import contrast, gaps_sentence
from explorer.stats.schedules import as_predictors
from explorer.stats.spectrum import spectrum
from explorer.stats.words import class_name, count, paragraph, percent

LARGEST_SIZE = 30
Rules = tuple[Array, Array]  # intercepts, and coefficients on the grid as rows, for sizes 1, 2, …


@dataclass(frozen=True, eq=False)
class Ideal(ReadOnlyArrays):
    """What the two rules reach when K and the shift are known."""

    bayes_error: float
    points: Array
    selection_errors: Array
    centroid_errors: Array
    approximations: Array  # row k − 1: the shift's projection on the sections at the first k points


@dataclass(frozen=True, eq=False)
class LearnedRules(Result):
    """The errors of variable selection (RKVS) and of the centroid rule, as they grow.

    Attributes
    ----------
    points : ndarray
        Those that RKVS chooses, in their order.
    selection_errors, centroid_errors : ndarray
        With 1, 2, … points or components. They are exact if the laws are known, and otherwise held out.
    prior : float
        The share of the label that sorts last, for which the errors hold.
    """

    given: Curves
    shift: Array
    points: Array
    selection_errors: Array
    centroid_errors: Array
    directions: Array  # row r − 1: the function on which the centroid rule projects
    ideal: Ideal | None
    kernel: Kernel | None
    prior: float
    seed: int

    @property
    def error_name(self) -> str:
        return "held-out error" if self.ideal is None else "true error"

    def conclusion(self) -> str:
        selection, centroid = self.selection_errors, self.centroid_errors
        return (
            f"The least {self.error_name} of variable selection is {percent(selection.min())}, with "
            f"{count(int(selection.argmin()) + 1, 'point')}; that of the centroid rule is {percent(centroid.min())}, with "
            f"{count(int(centroid.argmin()) + 1, 'component')}."
        ) + " The least of many held-out errors flatters its rule." * (self.ideal is None)

    def key_figures(self) -> dict[str, Any]:
        best = {} if self.ideal is None else {"Bayes error": self.ideal.bayes_error}
        return {
            "curves": self.given.n,
            f"prior probability of {class_name(self.given.classes[1])}": self.prior,
        } | best

    def tables(self) -> list[ResultTable]:
        return [near_perfect_tables.learned_rules_table(self), near_perfect_tables.directions_table(self)]

    def method_description(self) -> str:
        return near_perfect_tables.learned_rules_description(self)


@dataclass(frozen=True, eq=False)
class CentroidRule(LinearRule):
    """Delaigle and Hall's centroid classifier.

    Attributes
    ----------
    points, coef : ndarray
        The grid, and the coefficient of each of its points in the log-odds of the label that sorts last.
    intercept : float
        The constant of those log-odds, which take the classes to be Gaussian and equally likely.
    classes : ndarray
        The two labels in sorted order, which is that of the columns of `predict_proba`.
    n_components : int
        How many components it uses.

    Methods
    -------
    predict
    predict_proba
    log_odds
    """

    n_components: int

    def conclusion(self) -> str:
        return (
            f"The rule gives the odds of {contrast(self.given)} from {count(self.n_components, 'component')}. "
            f"{self._training_sentence()}"
        )

    def key_figures(self) -> dict[str, Any]:
        return super().key_figures() | {"components": self.n_components}

    def tables(self) -> list[ResultTable]:
        return [self._whole_curve_table("Direction", "direction ψ"), self._probabilities_table()]

    def method_description(self) -> str:
        return paragraph(
            f"The centroid rule (Delaigle and Hall, 2012) was trained on {self.given.n:,} curves, with "
            f"{count(self.n_components, 'component')} of their pooled covariance. It names the nearer class mean, "
            "whatever the sizes of the classes.",
            gaps_sentence(self.given),
        )


@takes_one_channel
def centroid_rule(curves: Curves, *, n_components: int) -> CentroidRule:
    """Train Delaigle and Hall's centroid classifier for two classes.

    It projects on Σⱼ (⟨m, eⱼ⟩/λⱼ)eⱼ, m being the mean difference, and names the nearer class mean, whatever the
    classes' sizes.

    Parameters
    ----------
    curves : Curves
        With two classes.
    n_components : int
        The number of terms in the sum.

    Returns
    -------
    CentroidRule

    Examples
    --------
    >>> growth = ex.load_curves("growth")
    >>> ex.centroid_rule(growth, n_components=3).predict(growth)[[0, -1]].tolist()
    ['boy', 'girl']
    """
    training = Training(as_predictors(curves), positive_class(curves).astype(int))
    kept = whole_number("n_components", n_components, 1, len(training.within.eigenvalues))
    intercepts, coef = _centroid_rules(training, kept)
    return CentroidRule(curves, curves.grid, coef[-1], float(intercepts[-1]), kept)


@takes_one_channel
def learned_rules(
    curves: Curves,
    *,
    kernel: Kernel | None = None,
    shift: ArrayLike | None = None,
    prior: float | None = None,
    seed: int = 0,
) -> LearnedRules:
    """Find the errors of RKVS and of the centroid rule, trained on two classes, as points or components are added.

    With `kernel` and `shift` the errors on new curves are exact; otherwise they are held out.

    Parameters
    ----------
    curves : Curves
        With two classes.
    kernel : Kernel, optional
        The true covariance. Give it with `shift`, or give neither.
    shift : array_like, optional
        The true mean of the second class on the grid; that of the first is 0.
    prior : float, optional
        The share of the label that sorts last. By default, its share of the sample.
    seed : int
        Draws the folds.

    Returns
    -------
    LearnedRules

    Examples
    --------
    >>> ex.learned_rules(ex.load_curves("growth")).points[0].item()
    18.0
    """
    given, positive, curves = curves, positive_class(curves), as_predictors(curves)
    share = float(positive.mean()) if prior is None else number_between("prior", prior, 0, 1)
    training = Training(curves, positive.astype(int))
    most = min(LARGEST_SIZE, len(training.within.eigenvalues))
    pivots = learned_pivots(curves.values, training.index, most)
    most = len(pivots.columns)
    rules = _fisher_rules(pivots, curves.m, most, share), _centroid_rules(training, most)
    if kernel is None and shift is None:
        mean, ideal = training.means[1] - training.means[0], None
        errors = _held_out(curves, most, share, seed)
    elif kernel is None or shift is None:
        raise InputError("Give both kernel and shift, or neither.")
    else:
        mean, covariance = finite_vector("shift", shift, curves.m), kernel(curves.grid, curves.grid)
        errors = np.array([linear_rule_errors(covariance, mean, *rule, share) for rule in rules])
        ideal = _ideal(kernel, covariance, mean, curves.grid, share, most)
    points, directions = curves.grid[pivots.columns], rules[1][1] / curves.weights
    return LearnedRules(given, mean, points, errors[0], errors[1], directions, ideal, kernel, share, seed)


def _centroid_rules(training: Training, most: int) -> Rules:
    pairs, (first, second) = training.within, training.means
    weights = centroid_weights(pairs.eigenvalues, np.arange(1, most + 1))
    coef = (weights * pairs.coefficients(second - first)) @ pairs.components * training.curves.weights
    return -coef @ (first + second) / 2, coef


def _fisher_rules(pivots: Pivots, m: int, most: int, prior: float) -> Rules:
    """If there are fewer than `most` points, the last rule is repeated."""
    intercepts, at_points = pivots.linear_rules()
    coef = np.zeros((len(intercepts), m))
    coef[:, pivots.columns] = at_points
    rows = np.minimum(np.arange(most), len(intercepts) - 1)
    return intercepts[rows] + log_threshold(pivots.priors[1]) - log_threshold(prior), coef[rows]


def _held_out(curves: Curves, most: int, prior: float, seed: int) -> Array:
    positive, folds = positive_class(curves), assign_folds(curves, seed)
    says_one = np.empty((2, most, curves.n), bool)
    for fold in range(FOLDS):
        held = folds == fold
        training = Training(curves.select(~held), positive[~held].astype(int))
        pivots = learned_pivots(training.curves.values, training.index, most)
        rules = _fisher_rules(pivots, curves.m, most, prior), _centroid_rules(training, most)
        says_one[..., held] = [
            intercepts[:, None] + coef @ curves.values[held].T > 0 for intercepts, coef in rules
        ]
    return weighted_error(np.moveaxis(says_one, -1, 0), positive, prior)


def _ideal(kernel: Kernel, covariance: Array, shift: Array, grid: Array, prior: float, most: int) -> Ideal:
    pivots = known_pivots(kernel, shift, grid, prior, most)
    rows = np.minimum(np.arange(most), len(pivots.columns) - 1)
    distances = np.sqrt(spectrum(kernel, grid).partial_norms(shift)[:most])
    return Ideal(
        bayes_error=bayes_error(kernel, shift, grid, prior=prior),
        points=grid[pivots.columns],
        selection_errors=error_at_distance(pivots.distances[rows], prior),
        centroid_errors=error_at_distance(distances, 0.5),  # it ignores the prior
        approximations=pivots.linear_rules()[1][rows] @ covariance[pivots.columns],
    )
