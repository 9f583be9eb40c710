"""A linear rule for two classes in any dimension, its held-out error, and what shuffled labels achieve."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats import progress
from explorer.stats.checks import Array, InputError, number_between, one_of, whole_number
from explorer.stats.design import require_given
from explorer.stats.hdlss import descriptions, discriminant_tables
from explorer.stats.hdlss.cases import SHUFFLES_AT_ONCE, Cases
from explorer.stats.hdlss.rules import (
    DEFAULT_PENALTY,
    LINEAR_IN_LABELS,
    METHODS,
    PILED,
    NoDirection,
    fit_rule,
    is_slow,
    linear_scores,
    spread_and_gap,
)
from explorer.stats.hdlss.span import span_of
from explorer.stats.hdlss.to_cases import as_cases
from explorer.stats.memo import cached_property, compute_now, remembered
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.words import class_name, count, p_value_text, percent

SPLITS = 5  # on a small sample, the luck of a single split can move p from 0.04 to 0.6


@dataclass(frozen=True, eq=False)
class Discriminant(Result):
    """A linear rule for two classes: `x @ coef + intercept > 0` gives the label that sorts last.

    Attributes
    ----------
    cases : Cases
        The training data.
    method : str
        How the rule was fitted.
    penalty : float
        Of the SVM and DWD.
    direction : ndarray
        Of length 1: for curves a function on the grid, and for standardised columns in their standard deviations.
    coef : ndarray
        A coefficient for each dimension, in the data's own units.
    intercept : float
        The score of a case that is 0 everywhere.
    scores, held_out_scores : ndarray
        Each case's signed distance from the boundary, under this rule and under one fitted to the other folds.
    gap : float
        The distance between the classes' mean scores.
    piled : bool
        Whether each class projects on a single point.
    training_error, cv_error : float
        The share of cases that `scores` and `held_out_scores` get wrong.

    Methods
    -------
    predict
    decision_function
    """

    cases: Cases
    method: str
    penalty: float
    seed: int
    coef: Array
    intercept: float
    scores: Array

    @property
    def direction(self) -> Array:
        """Of length 1: for curves a function on the grid, and for standardised columns in their deviations."""
        return self.change if self.cases.curves is not None else self.coef / self.cases.scale

    @property
    def change(self) -> Array:
        """A step of length 1 along the direction, in the data's own units."""
        return self.coef / self.cases.scale**2

    @property
    def positive(self) -> Array:
        return self.cases.class_index == 1

    @property
    def spread(self) -> float:
        """The standard deviation of the scores within the classes."""
        return spread_and_gap(self.scores, self.positive)[0]

    @property
    def gap(self) -> float:
        """The distance between the classes' mean scores."""
        return spread_and_gap(self.scores, self.positive)[1]

    @property
    def piled(self) -> bool:
        """Whether each class projects on a single point."""
        return self.spread <= PILED * self.gap

    @property
    def training_error(self) -> float:
        return _error(self.scores, self.positive)

    @cached_property
    def held_out_scores(self) -> Array:
        """Each case's score under the rule fitted to the other folds."""
        return _held_out(self)

    @property
    def cv_error(self) -> float:
        return _error(self.held_out_scores, self.positive)

    def decision_function(self, X: Any) -> Array:
        """Signed distances of new cases from the boundary, positive for the label that sorts last."""
        return self.cases.alike(X) @ self.coef + self.intercept

    def predict(self, X: Any) -> Array:
        """The labels of new cases."""
        return np.array(self.cases.classes)[(self.decision_function(X) > 0).astype(int)]

    @property
    def guessing_error(self) -> float:
        """Of always naming the larger class."""
        return float(min(self.positive.mean(), 1 - self.positive.mean()))

    def conclusion(self) -> str:
        first, second = map(class_name, self.cases.classes)
        training = f"gets {percent(self.training_error)} of its training cases wrong"
        if (error := self._quick_cv_error()) is None:
            held_out = "That flatters it, and it has not been cross-validated."
        else:
            held_out = (
                f"It gets {percent(error)} of held-out cases wrong, against {percent(self.guessing_error)} "
                "from always naming the larger class."
            )
        return (
            f"The rule ({METHODS[self.method]}) for {first} against {second} "
            f"{'piles each class on one point' if self.piled else training}. {held_out}"
        )

    def key_figures(self) -> dict[str, Any]:
        error = self._quick_cv_error()
        return self.cases.key_figures() | {
            "training error": self.training_error,
            **({} if error is None else {"held-out error": error}),
            "error of always naming the larger class": self.guessing_error,
            "gap between the classes' mean scores": self.gap,
            "standard deviation of the scores within classes": self.spread,
            "intercept of the score": self.intercept,
        }

    def tables(self) -> list[ResultTable]:
        return [discriminant_tables.direction(self), discriminant_tables.scores(self)]

    def method_description(self) -> str:
        return descriptions.of_rule(self)

    def _quick_cv_error(self) -> float | None:
        """Printing must not start a long cross-validation."""
        if "held_out_scores" in vars(self) or not is_slow(self.method, self.cases.n, self.cases.d):
            with suppress(InputError):  # a class may be too small
                return self.cv_error
        return None


@takes_one_channel
def discriminant(
    X: Any,
    y: ArrayLike | None = None,
    *,
    method: str = "dwd",
    penalty: float = DEFAULT_PENALTY,
    subjects: Any = None,
    seed: int = 0,
) -> Discriminant:
    """Fit a linear rule that tells two classes apart, in any number of dimensions.

    Parameters
    ----------
    X : Curves, Cases, DataFrame or array_like
        A row for each case.
    y : array_like, optional
        The labels, unless `X` has them.
    method : {"dwd", "within", "global", "mean-difference", "svm", "osp"}
        Distance-weighted discrimination, Fisher's rule with the within-class or the global covariance, the
        difference of the means, a support vector machine, or orthogonal subspace projection.
    penalty : float
        For the SVM and DWD, λ = `penalty` × total variance ÷ n.
    subjects : array_like, str or False, optional
        Whose each case is, as for `as_cases`. A subject's cases share a fold.
    seed : int
        Fixes the folds of `cv_error`, which is computed when it is first asked for.

    Returns
    -------
    Discriminant

    Examples
    --------
    >>> fit = ex.discriminant(ex.two_gaussians(d=39).cases, method="global")
    >>> fit.piled, fit.training_error
    (True, 0.0)
    """
    cases = two_classes(as_cases(X, y, subjects=subjects))
    method, penalty = one_of("method", method, METHODS), number_between("penalty", penalty, 1e-7, 1e7)
    span = cases.span
    w, b = fit_rule(method, span.coordinates, cases.class_index == 1, penalty)
    unit = w @ span.basis
    return Discriminant(
        cases,
        method,
        penalty,
        whole_number("seed", seed, 0),
        coef=unit * cases.scale,
        intercept=float(b - span.mean @ unit),
        scores=span.coordinates @ w + b,
    )


@takes_one_channel
def cross_validated_discriminant(X: Any, y: ArrayLike | None = None, **options: Any) -> Discriminant:
    """Fit `discriminant`, and cross-validate it at once instead of when first asked.

    Parameters
    ----------
    X : Curves, Cases, DataFrame or array_like
        A row for each case.
    y : array_like, optional
        The labels, unless `X` has them.
    **options : optional
        Those of `discriminant`.

    Returns
    -------
    Discriminant

    Examples
    --------
    >>> fit = ex.cross_validated_discriminant(ex.load_curves("growth"))
    >>> fit.cv_error < 0.1
    True
    """
    with progress.uncounted():
        fit = discriminant(X, y, **options)
    compute_now(fit, "held_out_scores")
    return fit


def two_classes(cases: Cases) -> Cases:
    require_given(cases.labels)
    if cases.labels is None:
        raise InputError("This method needs two classes, and these data have no labels.")
    if len(cases.classes) != 2:
        remedy = ": pick two, as with .of_classes(a, b)" if len(cases.classes) > 2 else ""
        raise InputError(f"This method needs two classes, and there are {len(cases.classes)}{remedy}.")
    return cases


@dataclass(frozen=True, eq=False)
class ShuffleTest(Result):
    """A permutation test of whether a linear rule does better with the true labels than with shuffled ones.

    Attributes
    ----------
    p_value : float
        The share of labellings, the true one included, with a held-out error as low as the true one's.
    fit : Discriminant
        The rule for the true labels. In a paired design it is fitted to the changes within subjects.
    cv_error : float
        The held-out error with the true labels: the mean over five splits into folds.
    training_errors, cv_errors : ndarray
        The errors under each shuffle.
    """

    fit: Discriminant
    first: Discriminant  # under the first shuffle
    training_errors: Array
    cv_errors: Array
    cv_error: float

    @property
    def p_value(self) -> float:
        """The share of labellings, the true one included, with a held-out error as low as the true one's."""
        return float((1 + (self.cv_errors <= self.cv_error + 1e-12).sum()) / (1 + len(self.cv_errors)))

    @property
    def verdict(self) -> str:
        """At the 5% level."""
        finding = (
            "the classes really differ" if self.p_value <= 0.05 else "no evidence that the classes differ"
        )
        return f"{p_value_text(self.p_value, len(self.cv_errors))}, {finding}"

    def conclusion(self) -> str:
        return (
            f"The held-out error{' within subjects' * self.fit.cases.design.paired} is {percent(self.cv_error)} "
            f"with the true labels, and {percent(self.cv_errors.mean())} on average over "
            f"{count(len(self.cv_errors), 'shuffle')}: {self.verdict}."
        )

    def key_figures(self) -> dict[str, Any]:
        within = ", within subjects" * self.fit.cases.design.paired
        return {
            "p-value of the shuffle test": self.p_value,
            "shuffles": len(self.cv_errors),
            f"held-out error with the true labels{within}, mean of {SPLITS} splits": self.cv_error,
            f"mean held-out error with shuffled labels{within}": self.cv_errors.mean(),
            f"training error with the true labels{within}": self.fit.training_error,
            f"mean training error with shuffled labels{within}": self.training_errors.mean(),
        }

    def tables(self) -> list[ResultTable]:
        return [discriminant_tables.shuffles(self), discriminant_tables.first_shuffle(self)]

    def method_description(self) -> str:
        return f"{self.fit.method_description()} {descriptions.of_shuffles(self, SPLITS)}"


@takes_one_channel
def shuffle_test(
    X: Any, y: ArrayLike | None = None, *, shuffles: int = 199, subjects: Any = None, **options: Any
) -> ShuffleTest:
    """Test whether a linear rule does better with the true labels than with shuffled ones.

    Parameters
    ----------
    X : Curves, Cases, DataFrame or array_like
        A row for each case.
    y : array_like, optional
        The labels, unless `X` has them.
    shuffles : int
        How often the fit and its cross-validation are repeated with shuffled labels.
    subjects : array_like, str or False, optional
        Whose each case is, as for `as_cases`. Labels are shuffled among the subjects, or within each that is in
        both classes, which is then compared with itself.
    **options : optional
        Those of `discriminant`.

    Returns
    -------
    ShuffleTest

    Examples
    --------
    >>> ex.shuffle_test(ex.load_curves("growth"), method="mean-difference", shuffles=99).p_value
    0.01
    """
    shuffles = whole_number("shuffles", shuffles, 1, 100_000)
    with progress.part(0, shuffles + 2):
        fit = cross_validated_discriminant(as_cases(X, y, subjects=subjects).within_subjects(), **options)
        cases, x, folds = fit.cases, fit.cases.span.coordinates, _spanned_folds(fit.cases, fit.seed)
        others = (_spanned_folds(cases, fit.seed + split) for split in range(1, SPLITS))
        true_errors = [_cv_errors(fit, split, fit.positive[None]) for split in chain([folds], others)]
    training, held_out, labellings = [], [], cases.shuffles(fit.seed)
    batch = SHUFFLES_AT_ONCE if fit.method in LINEAR_IN_LABELS else 1
    for done in range(0, shuffles, batch):
        with progress.part(done + 1, shuffles + 2):
            positives = np.array([*islice(labellings, min(batch, shuffles - done))]) == 1
            training.append(((_many_scores(fit, x, positives, x) > 0) != positives).mean(axis=1))
            held_out.append(_cv_errors(fit, folds, positives))
    with progress.part(shuffles + 1, shuffles + 2):
        first = cross_validated_discriminant(cases.shuffled(seed=fit.seed), **options)
    return ShuffleTest(
        fit, first, np.concatenate(training), np.concatenate(held_out), float(np.mean(true_errors))
    )


def _spanned_folds(cases: Cases, seed: int) -> list[tuple[Array, Array, Array]]:
    """For each fold, which cases it holds out, and `_in_span`. A scale that ignores the labels leaves a test exact."""
    folds = cases.folds(seed)
    return [(folds == fold, *_in_span(cases.span.coordinates, folds == fold)) for fold in np.unique(folds)]


def _cv_errors(fit: Discriminant, folds: list[tuple[Array, Array, Array]], positives: Array) -> Array:
    """For each row of `positives`, which is one labelling."""
    wrong = np.zeros(len(positives))
    for held, x, new in folds:
        progress.report()
        wrong += ((_many_scores(fit, x, positives[:, ~held], new) > 0) != positives[:, held]).sum(axis=1)
    return wrong / positives.shape[1]


def _many_scores(fit: Discriminant, x: Array, positives: Array, new: Array) -> Array:
    if (
        fit.method in LINEAR_IN_LABELS
        and (scores := linear_scores(fit.method, x, positives, new)) is not None
    ):
        return scores
    return np.array([_scores(fit, x, positive, new) for positive in positives])


def _error(scores: Array, positive: Array) -> float:
    return float(np.mean((scores > 0) != positive))


def _scores(fit: Discriminant, x: Array, positive: Array, new: Array) -> Array:
    try:
        w, b = fit_rule(fit.method, x, positive, fit.penalty)
    except NoDirection:
        return np.full(len(new), 1e-300 if positive.mean() > 0.5 else 0)  # the larger class
    return new @ w + b


def _held_out(fit: Discriminant) -> Array:
    cases, scores = fit.cases, np.empty(fit.cases.n)
    folds = cases.folds(fit.seed)
    for fold in (numbers := np.unique(folds)):
        with progress.part(fold, len(numbers)):
            progress.report(0)
            held = folds == fold
            x, new = _fold_coordinates(cases, held)
            scores[held] = _scores(fit, x, fit.positive[~held], new)
    return scores


def _fold_coordinates(cases: Cases, held: Array) -> tuple[Array, Array]:
    """Labels and methods play no part, so all share it."""

    def compute() -> tuple[Array, Array]:
        # Standardising belongs to the fit; without it the sample's own span already holds every fold.
        rows = cases.values * cases.select(~held).scale if cases.standardise else cases.span.coordinates
        return _in_span(rows, held)

    return remembered(cases, held.tobytes(), compute)


def _in_span(rows: Array, held: Array) -> tuple[Array, Array]:
    """The training and the held-out rows, in the span of the former."""
    span = span_of(rows[~held])
    return span.coordinates, span.project(rows[held])
