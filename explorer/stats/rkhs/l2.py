"""The L² logistic model, logit P = β₀ + ∫b(t)x(t)dt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError, number_between, whole_number
from explorer.stats.classes import positive_class, within_class_residuals
from explorer.stats.curves import Curves
from explorer.stats.headers import valued
from explorer.stats.memo import remembered
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.progress import part, report
from explorer.stats.resampling import FOLDS
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.rkhs.diagnostics import LogisticValidation
from explorer.stats.rkhs.firth import DesignMatrix, estimate
from explorer.stats.rkhs.linear_rules import LinearRule
from explorer.stats.rkhs.ridge import RIDGES, ridge_path
from explorer.stats.rkhs.tuning import Folds, Recipe
from explorer.stats.rkhs.wording import contrast, folds_phrase, gaps_sentence
from explorer.stats.schedules import as_predictors
from explorer.stats.spectrum import plain_fpca
from explorer.stats.words import count, number, paragraph

MOST_COMPONENTS = 40
COMPONENTS_VALIDATED = np.array([1, 2, 3, 5, 8, 13, 20])
_RIDGE = [Recipe("l2-logistic", 0)]


@dataclass(frozen=True, eq=False)
class L2LogisticFit(LinearRule):
    """A logistic model that reads the whole curve.

    Attributes
    ----------
    slope : ndarray
        b(t) on the grid.
    points, coef : ndarray
        The grid, and the coefficient of each of its points in the log-odds of the label that sorts last.
    intercept : float
        The constant of those log-odds.
    classes : ndarray
        The two labels in sorted order, which is that of the columns of `predict_proba`.
    n_components : int or None
        The number of principal components, unless there is a ridge.
    ridge : float or None
        The ridge, as a share of the curves' total variance.
    tuned : bool
        Whether cross-validation chose the ridge.
    cv_error : float
        The held-out error.

    Methods
    -------
    predict
    predict_proba
    log_odds
    validate
    """

    n_components: int | None
    ridge: float | None
    tuned: bool
    seed: int

    @property
    def slope(self) -> Array:
        return self.coef / self.curves.weights

    @property
    def rkhs_slope(self) -> Array:
        """Kb, with the pooled covariance: the same rule as a slope β of the RKHS model."""
        residuals = within_class_residuals(self.curves.values, self.positive)
        return residuals @ self.coef @ residuals / (self.curves.n - 1)

    @property
    def cv_error(self) -> float:
        return self.validate().error

    def validate(self) -> LogisticValidation:
        """Held-out predictions, and the errors over a range of components or ridges."""
        folds, by_ridge = Folds.of(self.curves, self.seed), self.n_components is None
        sizes = (
            RIDGES
            if by_ridge
            else COMPONENTS_VALIDATED[: 1 + (self.curves.n / 4 > COMPONENTS_VALIDATED).sum()]
        )
        if self.tuned:
            with part(0, 3):
                folds.prepare(_RIDGE, nested=True)
        owns = [
            RIDGES[folds.choose(_RIDGE, fold).position] if self.tuned else self.ridge or self.n_components
            for fold in range(FOLDS)
        ]
        # Only the model's own size changes as a slider moves, so the rest is kept.
        parts = remembered(
            self.curves,
            ("l2 folds", self.seed),
            lambda: [self.curves.select(folds.folds != fold) for fold in range(FOLDS)],
        )

        def held_out(paths: Sequence[ArrayLike]) -> Array:
            log_odds = np.empty((np.size(paths[0]), self.curves.n))
            for fold, (training, path) in enumerate(zip(parts, paths, strict=True)):
                report(fold / FOLDS)
                held = folds.folds == fold
                intercepts, coef = _fits(training, self.positive[~held], np.ravel(path), by_ridge)
                log_odds[:, held] = intercepts[:, None] + coef @ self.curves.values[held].T
            return log_odds

        with part(1, 3):
            others = remembered(
                self.curves, ("l2 path", self.seed, by_ridge), lambda: held_out([sizes] * FOLDS)
            )
        with part(2, 3):
            (log_odds,) = held_out(np.array(owns).tolist())
        errors = ((others > 0) != self.positive).mean(axis=1)
        size_name = "ridge" if by_ridge else "number of components"
        return LogisticValidation(
            self.given, log_odds, self.seed, "the ridge" * self.tuned, size_name, sizes, errors
        )

    @property
    def _taming(self) -> str:
        if self.ridge is None:
            return count(self.n_components or 0, "principal component")
        return f"a ridge of {number(self.ridge, 2)} times the total variance"

    def conclusion(self) -> str:
        return (
            f"The model gives the odds of {contrast(self.given)} from the whole curve, with {self._taming}. "
            f"{self._training_sentence()}"
        )

    def key_figures(self) -> dict[str, Any]:
        size = {"components": self.n_components} if self.ridge is None else {"ridge": self.ridge}
        return super().key_figures() | size

    def tables(self) -> list[ResultTable]:
        def in_rkhs() -> Columns:
            header = valued(f"slope β for {contrast(self.given)}", self.given.naming)
            return self.given.naming.per_point(self.points, {header: self.rkhs_slope})

        about = "The same rule as a slope of the RKHS model: β = Kb, with the pooled covariance K."
        return [
            self._whole_curve_table("Slope", "slope in L²"),
            self._probabilities_table(),
            ResultTable("Slope in H(K)", about, in_rkhs),
        ]

    def method_description(self) -> str:
        penalty = " and the penalty of Firth (1993)" * (self.ridge is None)
        return paragraph(
            f"In the L² model, the log-odds of {contrast(self.given)} were an integral of the whole curve times a slope "
            f"(Ramsay and Silverman, 2005), which was fitted to {self.given.n:,} curves with {self._taming}{penalty}.",
            gaps_sentence(self.given),
            f"The ridge had the best Brier score (Brier, 1950) in {folds_phrase(self.given, self.seed)}."
            * self.tuned,
        )


@takes_one_channel
def l2_logistic(
    curves: Curves, *, n_components: int | None = None, ridge: float | None = None, seed: int = 0
) -> L2LogisticFit:
    """Fit a logistic regression of two classes on the whole curve, with a slope in L².

    With neither `n_components` nor `ridge`, cross-validation picks a ridge.

    Parameters
    ----------
    curves : Curves
        With two classes. The model gives the log-odds of the label that sorts last.
    n_components : int, optional
        Makes it Firth's fit on so many principal components.
    ridge : float, optional
        The penalty on the slope's norm, as a share of the curves' total variance.
    seed : int
        Draws the folds.

    Returns
    -------
    L2LogisticFit

    Examples
    --------
    >>> growth = ex.load_curves("growth")
    >>> fit = ex.l2_logistic(growth, n_components=3)
    >>> fit.predict(growth)[[0, -1]].tolist()
    ['boy', 'girl']
    """
    given, curves = curves, as_predictors(curves)
    positive, tuned = positive_class(curves), n_components is None and ridge is None
    if n_components is not None:
        if ridge is not None:
            raise InputError("Give either n_components or ridge, not both.")
        size: float = whole_number("n_components", n_components, 1, most_components(curves))
    elif tuned:
        folds = Folds.of(curves, seed)
        size = ridge = float(RIDGES[folds.choose(folds.prepare(_RIDGE, nested=False)).position])
    else:
        size = ridge = number_between("ridge", ridge, 1e-13, 1e6)
    intercepts, coef = _fits(curves, positive, np.array([size]), n_components is None)
    return L2LogisticFit(given, curves.grid, coef[0], float(intercepts[0]), n_components, ridge, tuned, seed)


def most_components(curves: Curves) -> int:
    return max(min(MOST_COMPONENTS, len(plain_fpca(as_predictors(curves)).eigenvalues), curves.n - 2), 1)


def _fits(curves: Curves, positive: Array, sizes: Array, by_ridge: bool) -> tuple[Array, Array]:
    """Intercepts, and coefficients of the values on the grid as rows."""
    pairs = plain_fpca(curves)
    if by_ridge:
        at_mean, slopes = ridge_path(pairs, positive, sizes)
    else:
        counts = np.minimum(sizes, most_components(curves))
        fits = [estimate(DesignMatrix.of(pairs.scores[:, :kept], positive), firth=True) for kept in counts]
        at_mean = np.array([fit[0] for fit in fits])
        slopes = np.array([fit[1:] @ pairs.components[: len(fit) - 1] for fit in fits])
    coef = slopes * curves.weights
    return at_mean - coef @ pairs.mean, coef
