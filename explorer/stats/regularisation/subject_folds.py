"""Scores and variances for rows that come several to a subject, from fits that each leave some subjects out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.design import Design, means_by, sums_by
from explorer.stats.memo import cached_property
from explorer.stats.regularisation.losses import Loss
from explorer.stats.regularisation.rows import DenseRows
from explorer.stats.regularisation.several_lams import Scored, Scorer
from explorer.stats.regularisation.solver import NotConverged, Solution, newton
from explorer.stats.resampling import FEWEST_SUBJECTS, shuffled_places

MOST_FOLDS = 20
MOST_CORRELATION = 0.99
# On the unpenalised columns, which a fold may leave undetermined, or with classes that are separated.
LEAST_RIDGE, LEAST_LOGISTIC_RIDGE = 1e-8, 1e-2


@dataclass(frozen=True, eq=False)
class SubjectFolds:
    """Each row's `fold`, and the working `correlation` of two rows of one subject."""

    design: Design
    fold: Array
    correlation: float = 0

    @classmethod
    def of(cls, design: Design, values: Array) -> "SubjectFolds":
        if design.n_subjects < FEWEST_SUBJECTS:
            raise InputError(
                f"Holding out subjects needs at least {FEWEST_SUBJECTS}, and there are {design.n_subjects}: "
                "make their column a term of the model instead."
            )
        return cls(design, shuffled_places(design, values, 0) % MOST_FOLDS)

    @cached_property
    def held_out(self) -> list[Array]:
        return [self.fold == number for number in np.unique(self.fold)]

    def whitened(self, values: Array) -> Array:
        """Less a share of each subject's mean, so that least squares is that of a model with random intercepts."""
        if not self.correlation:
            return values
        subject, odds = self.design.subject, self.correlation / (1 - self.correlation)
        share = 1 - 1 / np.sqrt(1 + odds * np.bincount(subject))
        return values - (means_by(subject, values).T * share).T[subject]

    def correlated_as(self, residuals: Array) -> "SubjectFolds":
        subject = self.design.subject
        within = ((residuals - means_by(subject, residuals)[subject]) ** 2).sum()
        variance = max(float(np.mean(residuals**2)), 1e-300)
        correlation = 1 - within / (self.design.n - self.design.n_subjects) / variance
        return SubjectFolds(self.design, self.fold, float(np.clip(correlation, 0, MOST_CORRELATION)))


class SubjectScorer(Scorer):
    """The mean cost on held-out subjects. `refits` has the coefficients of each fold's fit at the last ridge."""

    def __init__(self, design: Array, y: Array, loss: Loss, folds: SubjectFolds) -> None:
        super().__init__(design, y, loss)
        self.y, self.folds, self.moments = y, folds, self.rows.transposed_times(y)
        self.parts = [DenseRows(design[rows]) for rows in folds.held_out]
        self.refits = np.zeros((len(self.parts), design.shape[1]))

    def __call__(self, ridge: Array, caution: float = 1) -> Scored:
        """A held-out score needs no `caution`: it does not fall as the fit nears interpolation."""
        costs, gradient = self._validate(ridge)
        if self.loss.likelihood:
            self.coef, inverse, _ = newton(self.rows, self.y, self.loss, ridge, self.coef)
        else:
            inverse = np.linalg.inv(self.gram + np.diag(ridge))
        return Scored(max(float(costs.mean()), 1e-300), gradient, 1 - ridge * inverse.diagonal())

    def subject_costs(self, ridge: Array) -> Array:
        return sums_by(self.folds.design.subject, self._validate(ridge)[0])

    def residuals(self, ridge: Array) -> Array:
        return self.y - np.vecdot(self.rows.dense, self.refitted(ridge)[self.folds.fold])

    def refitted(self, ridge: Array) -> Array:
        """Folds × coefficients."""
        self._validate(ridge)
        return self.refits.copy()

    def _validate(self, ridge: Array) -> tuple[Array, Array]:
        """Each row's held-out cost, and the gradient of their mean by the log of each ridge."""
        costs, gradient = np.empty(len(self.y)), np.zeros(len(ridge))
        held = np.where(ridge > 0, ridge, LEAST_LOGISTIC_RIDGE if self.loss.likelihood else LEAST_RIDGE)
        for number, (rows, part) in enumerate(zip(self.folds.held_out, self.parts, strict=True)):
            coef, solve = self._refit(number, held)
            self.refits[number] = coef
            costs[rows], slope, _ = self.loss.terms(self.y[rows], part.times(coef))
            gradient -= solve(part.transposed_times(slope)) * coef
        return costs, ridge * gradient / len(costs)

    def _refit(self, number: int, ridge: Array) -> tuple[Array, Callable[[Array], Array]]:
        """The coefficients without one fold, and a function that divides by half that fit's Hessian."""
        from scipy.linalg import lapack

        rows, part = self.folds.held_out[number], self.parts[number]
        if self.loss.likelihood:
            rest = DenseRows(self.rows.dense[~rows])
            start = self.refits[number] if self.refits[number].any() else self.refits[number - 1]
            coef, inverse, _ = newton(rest, self.y[~rows], self.loss, ridge, start)
            return coef, inverse.dot
        root, failure = lapack.dpotrf((self.gram - part.gram() + np.diag(ridge)).T, overwrite_a=True)
        if failure:
            raise NotConverged

        def solve(vector: Array) -> Array:
            return lapack.dpotrs(root, vector)[0]

        return solve(self.moments - part.transposed_times(self.y[rows])), solve


@dataclass(frozen=True, eq=False)
class Jackknife:
    """How much a fit varies as subjects are left out, against how much it would if its model of the noise held."""

    deviations: Array  # folds × coefficients
    expected: Array  # the coefficients' sampling covariance under that model

    @classmethod
    def of(cls, solution: Solution, ridge: Array, folds: SubjectFolds) -> "Jackknife":
        from scipy.special import ndtri, stdtrit

        scorer = SubjectScorer(solution.problem.rows.dense, solution.y, solution.loss, folds)
        refits = scorer.refitted(ridge)
        count = len(refits)
        student = stdtrit(count - 1, 0.975) / ndtri(0.975)
        inverse = solution.coef_inverse
        return cls(
            student * np.sqrt(1 - 1 / count) * (refits - refits.mean(axis=0)),
            solution.dispersion * inverse @ scorer.rows.gram(solution.terms.curvature / 2) @ inverse,
        )

    def excess(self, rows: Array) -> Array:
        """The variance of each functional that the model of the noise overlooks."""
        seen = ((rows @ self.deviations.T) ** 2).sum(axis=1)
        return np.maximum(seen - DenseRows(rows).quadratic(self.expected), 0)
