"""The RKHS logistic model: β = Σ βⱼK(tⱼ, ·) gives logit P = β₀ + Σ βⱼx(tⱼ)."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats import words
from explorer.stats.checks import Array, InputError, finite_vector, number_between, whole_number
from explorer.stats.classes import assign_folds, positive_class, shuffled_positions, within_class_residuals
from explorer.stats.curves import Curves
from explorer.stats.grids import interpolate
from explorer.stats.memo import cached_property, remembered
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.progress import part, report
from explorer.stats.resampling import FOLDS
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs import logistic_tables
from explorer.stats.rkhs.diagnostics import LogisticValidation
from explorer.stats.rkhs.firth import DesignMatrix, estimate, first_iterates
from explorer.stats.rkhs.linear_rules import LinearRule
from explorer.stats.rkhs.point_validation import MOST_POINTS_TRIED, PointValidation
from explorer.stats.rkhs.profile_intervals import profile_intervals
from explorer.stats.rkhs.selection import GreedyPath
from explorer.stats.rkhs.separation import SeparationError, is_separated
from explorer.stats.rkhs.wording import contrast, places
from explorer.stats.schedules import as_predictors

MOST_POINTS = 40
MOST_JACKKNIFE_FITS = 50
CHOSEN_IN_FOLDS = {"hand": "", "count": "the points", "cross-validation": "the points and their number"}


@dataclass(frozen=True, eq=False)
class PointStability(Result):
    """How often each point was chosen on random halves of the sample.

    Attributes
    ----------
    grid : ndarray
        The points t.
    shares : ndarray
        For each, the share of the halves in which it was chosen.
    resamples : int
        The number of halves.
    """

    curves: Curves
    shares: Array
    resamples: int

    @property
    def grid(self) -> Array:
        return self.curves.grid

    def conclusion(self) -> str:
        return (
            f"The point chosen most often is {places(self.curves, self.grid[[self.shares.argmax()]])}, in "
            f"{self.shares.max():.0%} of {self.resamples:,} random halves; "
            f"{words.count(int((self.shares > 0).sum()), 'point')} got chosen at least once."
        )

    def key_figures(self) -> dict[str, Any]:
        best = self.curves.naming.per_point(self.grid[[self.shares.argmax()]], {})
        return {
            "random halves": self.resamples,
            **{f"{name} chosen most often": np.asarray(entries)[0] for name, entries in best.items()},
            "share of the halves that chose it": self.shares.max(),
        }

    def tables(self) -> list[ResultTable]:
        def shares() -> Columns:
            return self.curves.naming.per_point(self.grid, {"share of the halves that chose it": self.shares})

        about = f"A row for each point. As many points were chosen afresh on each of {self.resamples:,} random halves."
        return [ResultTable("How often chosen", about, shares)]

    def method_description(self) -> str:
        units = "curves" if self.curves.design.independent else "subjects"
        return f"To test their stability, the points were chosen afresh on {self.resamples:,} random halves of the {units}."


@dataclass(frozen=True, eq=False)
class LogisticFit(LinearRule):
    """A logistic model that reads the curves at a few points.

    Attributes
    ----------
    points : ndarray
        The points tⱼ, in the order in which they were chosen.
    coef : ndarray
        The coefficient of each point in the log-odds of the label that sorts last.
    intercept : float
        The constant of those log-odds.
    classes : ndarray
        The two labels in sorted order, which is that of the columns of `predict_proba`.
    slope : ndarray
        β(t) on the grid.
    cv_error : float
        The held-out error of the whole procedure: each fold chooses its own points, and their number.
    firth, balanced, refine : bool
        As they were given.
    chosen_by : str
        "hand", "count" (greedily, with their number given) or "cross-validation".

    Methods
    -------
    predict
    predict_proba
    log_odds
    intervals
    validate
    stability
    """

    firth: bool
    balanced: bool
    refine: bool
    chosen_by: str
    seed: int

    @cached_property
    def sections(self) -> Array:
        """K(tⱼ, ·) as rows, K being the pooled covariance within the classes."""
        residuals = within_class_residuals(self.curves.values, self.positive)
        return interpolate(residuals, self.curves.grid, self.points).T @ residuals / (self.curves.n - 1)

    @property
    def slope(self) -> Array:
        return self.coef @ self.sections

    @cached_property
    def profiles(self) -> Array:
        """Row j: the log-likelihood against the place of point j, −∞ where it would add nothing.

        For greedy points the earlier ones are held; for refined ones and those placed by hand, all the others.
        """
        path = _greedy_path(self.curves, self.balanced)
        if self.chosen_by == "hand" or self.refine:
            return path.profiles_given_others(self.curves.at(self.points))
        return path.profiles(len(self.points))

    @cached_property
    def _design(self) -> DesignMatrix:
        return DesignMatrix.of(self.curves.at(self.points), self.positive, self.balanced)

    def iterates(self, *, firth: bool) -> Array:
        """The first iterates of either estimator at these points, as rows (intercept first)."""
        return first_iterates(self._design, firth=firth)

    def intervals(self, *, confidence: float = 0.95) -> Array:
        """Profile-likelihood intervals: a row (low, high) for the intercept and for each point.

        If subjects have several curves, each interval is widened to the jackknife's over subjects.
        """
        if self.given.sparse:
            raise InputError(
                "Intervals would take the filled values of sparse curves for measured ones: "
                "use pointwise_test (the groups page) to see where the classes differ."
            )
        if self.chosen_by != "hand":
            raise InputError(
                "Intervals would be too narrow at points that were chosen from these curves: "
                "give points that were fixed in advance."
            )
        if self.balanced:
            raise InputError("The class-balanced likelihood gives no valid intervals: turn it off.")
        confidence = number_between("confidence", confidence, 0, 1)
        coef = np.r_[self.intercept, self.coef]
        ends = profile_intervals(self._design, coef, firth=self.firth, confidence=confidence)
        if self.curves.design.independent:
            return ends
        margin = self._jackknife_margin(confidence)
        return np.column_stack([np.minimum(ends[:, 0], coef - margin), np.maximum(ends[:, 1], coef + margin)])

    def _jackknife_margin(self, confidence: float) -> Array:
        from scipy.special import stdtrit

        assign_folds(self.curves, self.seed)  # refuses classes with too few subjects
        parts = shuffled_positions(self.curves, self.seed) % MOST_JACKKNIFE_FITS
        columns = self.curves.at(self.points)
        count = parts.max() + 1
        fits = [
            _estimate(columns[parts != left], self.positive[parts != left], True, False)
            for left in range(count)
        ]
        return stdtrit(count - 1, (1 + confidence) / 2) * np.sqrt(count - 1) * np.std(fits, axis=0)

    @cached_property
    def cv_error(self) -> float:
        return float(((self._held_out() > 0) != self.positive).mean())

    def validate(self) -> LogisticValidation:
        """The held-out predictions behind `cv_error`, and the errors of Firth's greedy fits by their size."""
        counts = max(len(self.points), MOST_POINTS_TRIED)
        errors: list[float] = []
        with part(0, 2):
            choices = CHOSEN_IN_FOLDS[self.chosen_by]
            so_far = partial(
                LogisticValidation,
                self.given,
                self._held_out(),
                self.seed,
                choices,
                "number of points, chosen greedily",
            )
        with suppress(InputError):  # a larger fit that fails only ends the curve early
            for count in range(1, counts + 1):
                report(
                    (counts + count - 1) / (2 * counts),
                    partial(so_far, np.arange(1, count), np.array(errors)),
                )
                with part(counts + count - 1, 2 * counts):
                    errors.append((self._validation.margins(count) <= 0).mean())
        return so_far(np.arange(1, len(errors) + 1), np.array(errors))

    def stability(self, *, resamples: int = 100) -> PointStability:
        """Choose as many points afresh on random halves of each class."""
        resamples, curves = whole_number("resamples", resamples, 1, 10_000), self.curves
        assign_folds(curves, self.seed)  # refuses classes too small to halve
        counts = np.zeros(curves.m)
        for done in range(1, resamples + 1):
            half = shuffled_positions(curves, 10_000 * self.seed + done) % 2 == 0
            path = GreedyPath(curves.values[half], self.positive[half], self.balanced)
            with part(done - 1, resamples):
                counts[path.model(len(self.points), self.refine).columns] += 1
            report(done / resamples, partial(PointStability, curves, counts / done, done))
        return PointStability(curves, counts / resamples, resamples)

    @property
    def _validation(self) -> PointValidation:
        return PointValidation.of(self.curves, self.seed, self.balanced, self.refine)

    def _held_out(self) -> Array:
        """Without Firth, a fold that has no maximum-likelihood estimate uses Firth's."""
        validation, log_odds = self._validation, np.empty(self.curves.n)
        for fold in range(FOLDS):
            report(fold / FOLDS)
            held = validation.folds == fold
            if self.chosen_by == "hand":
                columns = self.curves.at(self.points)
                coef = _estimate(columns[~held], self.positive[~held], True, self.balanced)
            else:
                with part(2 * fold, 2 * FOLDS):
                    count = len(self.points) if self.chosen_by == "count" else validation.best_count(fold)
                with part(2 * fold + 1, 2 * FOLDS):
                    model = validation.model_without(count, fold)
                columns, coef = self.curves.values[:, model.columns], model.coefficients
            if not self.firth:
                with suppress(SeparationError):
                    coef = _estimate(columns[~held], self.positive[~held], False, self.balanced)
            log_odds[held] = coef[0] + columns[held] @ coef[1:]
        return log_odds

    def conclusion(self) -> str:
        return (
            f"The model gives the odds of {contrast(self.given)} from the curves at {places(self.given, self.points)}. "
            f"{self._training_sentence()}"
        )

    def key_figures(self) -> dict[str, Any]:
        return super().key_figures() | {"points": len(self.points)}

    def tables(self) -> list[ResultTable]:
        return [
            logistic_tables.points_table(self),
            self._probabilities_table(),
            logistic_tables.slope_table(self),
            logistic_tables.profiles_table(self),
        ]

    def method_description(self) -> str:
        return logistic_tables.method_description(self)


@takes_one_channel
def logistic(
    curves: Curves,
    *,
    n_points: int | None = None,
    points: ArrayLike | None = None,
    firth: bool = True,
    balanced: bool = False,
    refine: bool = False,
    seed: int = 0,
) -> LogisticFit:
    """Fit a logistic regression of two classes on the curves' values at a few points.

    With neither `points` nor `n_points`, cross-validation picks the number of points.

    Parameters
    ----------
    curves : Curves
        With two classes. The model gives the log-odds of the label that sorts last.
    n_points : int, optional
        How many points to choose greedily.
    points : array_like, optional
        The points to fit at.
    firth : bool
        Whether to add Firth's penalty. Without it, separated classes raise SeparationError.
    balanced : bool
        Whether to give both classes the same weight.
    refine : bool
        Whether to move each chosen point to its best place given the others.
    seed : int
        Draws the folds.

    Returns
    -------
    LogisticFit

    Examples
    --------
    >>> growth = ex.load_curves("growth")
    >>> fit = ex.logistic(growth, points=[12, 18])
    >>> fit.to_frame()["term"].tolist()
    ['intercept', 'height (cm) at 12 years', 'height (cm) at 18 years']
    >>> fit.classes.tolist(), fit.predict_proba(growth).shape
    (['boy', 'girl'], (93, 2))
    """
    given, curves = curves, as_predictors(curves)
    positive, balanced, refine = positive_class(curves), bool(balanced), bool(refine)
    if points is not None:
        if n_points is not None:
            raise InputError("Give either points or n_points, not both.")
        chosen_by, at = "hand", finite_vector("points", points)
        whole_number("The number of points", len(at), 1, MOST_POINTS)
    else:
        chosen_by = "cross-validation" if n_points is None else "count"
        parts = 2 if n_points is None else 1
        if n_points is None:
            with part(0, parts):
                count = PointValidation.of(curves, seed, balanced, refine).best_count()
        else:
            count = whole_number("n_points", n_points, 1, MOST_POINTS)
        with part(parts - 1, parts):
            at = curves.grid[_greedy_path(curves, balanced).model(count, refine).columns]
        if len(at) < (n_points or 0):
            raise InputError(f"These curves have room for {len(at)} points, not {n_points}: ask for fewer.")
    coef = remembered(  # with the path, since a dragged point would crowd out what the curves remember
        _greedy_path(curves, balanced),
        (at.tobytes(), bool(firth)),
        lambda: _estimate(curves.at(at), positive, firth, balanced),
    )
    return LogisticFit(
        given, at, coef[1:].copy(), float(coef[0]), bool(firth), balanced, refine, chosen_by, seed
    )


def _greedy_path(curves: Curves, balanced: bool) -> GreedyPath:
    return remembered(
        curves, ("greedy path", balanced), lambda: GreedyPath(curves.values, positive_class(curves), balanced)
    )


def _estimate(columns: Array, positive: Array, firth: bool, balanced: bool) -> Array:
    design = DesignMatrix.of(columns, positive, balanced)
    if not firth and is_separated(design.basis):
        raise SeparationError(
            "The classes are separated at these points, so no maximum-likelihood estimate exists: "
            "use Firth's estimate, which stays finite."
        )
    return estimate(design, firth=firth)
