"""Reproducing-kernel variable selection (RKVS): the points T that maximise m_TᵀK_T⁻¹m_T, with Fisher's rule."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError, ReadOnlyArrays, finite_vector, whole_number
from explorer.stats.classes import class_index, class_means, within_class_residuals
from explorer.stats.curves import Curves
from explorer.stats.intake import Intake
from explorer.stats.kernel_words import kernel_words
from explorer.stats.kernels import Kernel, require_kernel
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.wording import gaps_sentence, places
from explorer.stats.schedules import as_predictors
from explorer.stats.words import class_name, number, paragraph

MOST_POINTS = 200
# Unexplained variance, as a share of a point's total, below which it repeats the points already chosen.
REPEATS = 1e-12


@dataclass(frozen=True, eq=False)
class Pivots(ReadOnlyArrays):
    """Chosen columns, with the map that whitens the values there, one coordinate for each in turn."""

    columns: Array
    centre: Array
    whitening: Array  # lower triangular
    means: Array  # classes × coordinates
    priors: Array

    def scores(self, at_columns: Array) -> Array:
        """Fisher's rule: log posteriors up to a constant, as counts × curves × classes."""
        white = (at_columns - self.centre) @ self.whitening.T
        terms = (white.T[:, :, None] - self.means.T[:, None] / 2) * self.means.T[:, None]
        return np.cumsum(terms, axis=0) + np.log(self.priors)

    @property
    def distances(self) -> Array:
        """For 1, 2, … points, the Mahalanobis distance between the means (its root mean square over pairs)."""
        spread = np.cumsum(self.priors @ self.means**2)
        return np.sqrt(2 * spread / (1 - self.priors @ self.priors))

    def linear_rules(self) -> tuple[Array, Array]:
        """For two classes: the intercepts, and the coefficients as rows, with 1, 2, … points."""
        coef = np.cumsum((self.means[1] - self.means[0])[:, None] * self.whitening, axis=0)
        at_zero = self.scores(np.zeros((1, len(self.columns))))[:, 0]
        return at_zero[:, 1] - at_zero[:, 0], coef


@dataclass(frozen=True, eq=False)
class PointSelection(Result):
    """The points that best separate the class means, with Fisher's rule at them.

    Attributes
    ----------
    points : ndarray
        In the order in which they were chosen.
    distances : ndarray
        The Mahalanobis distance between the class means with 1, 2, … of them.
    classes : ndarray
        The labels in sorted order.
    coef : ndarray
        For two classes, the coefficient of each point in the log-odds of the label that sorts last.
    intercept : float
        The constant of those log-odds.

    Methods
    -------
    predict
    """

    curves: Curves
    points: Array
    distances: Array
    pivots: Pivots
    kernel: Kernel | None

    @property
    def classes(self) -> Array:
        return np.array(self.curves.classes)

    @property
    def coef(self) -> Array:
        """K_T⁻¹m_T, for two classes."""
        return self._linear_rules()[1][-1]

    @property
    def intercept(self) -> float:
        return float(self._linear_rules()[0][-1])

    def _linear_rules(self) -> tuple[Array, Array]:
        if len(self.curves.classes) != 2:
            raise InputError("Only a rule for two classes has one vector of coefficients.")
        return self.pivots.linear_rules()

    def predict(self, curves: Curves) -> Array:
        """The likeliest class of each new curve."""
        scores = self.pivots.scores(Intake.of(self.curves).take_at(curves, self.points))[-1]
        return self.classes[scores.argmax(axis=1)]

    def conclusion(self) -> str:
        return (
            f"At {places(self.curves, self.points)}, the class means are {number(self.distances[-1])} standard "
            f"deviations apart{' in the sample that chose them' * (self.kernel is None)}."
        )

    def key_figures(self) -> dict[str, Any]:
        figures = {"curves": self.curves.n, "points": len(self.points)}
        return figures | ({"intercept": self.intercept} if len(self.classes) == 2 else {})

    def tables(self) -> list[ResultTable]:
        def points() -> Columns:
            columns = {"distance between the class means so far": self.distances}
            if len(self.classes) == 2:
                columns[f"coefficient in the log-odds of {class_name(self.curves.classes[1])}"] = self.coef
            return {
                "step": np.arange(1, len(self.points) + 1),
                **self.curves.naming.per_point(self.points, columns),
            }

        about = "The points in the order chosen. The distance is Mahalanobis's, and any coefficients are the final rule's."
        return [ResultTable("Points", about, points)]

    def method_description(self) -> str:
        known = (
            ""
            if self.kernel is None
            else f"The mean difference was known, and so was {kernel_words(self.kernel)}."
        )
        return paragraph(
            "Points were added one at a time, each where it most raised the Mahalanobis distance between the class "
            f"means (Berrendero, Cuevas and Torrecilla, 2018), until there were {len(self.points)}.",
            known
            or paragraph(
                gaps_sentence(self.curves), "The means and the pooled covariance were the sample's."
            ),
            "The extension to more than two classes is FDA Explorer's own." * (len(self.classes) > 2),
        )


@takes_one_channel
def select_points(
    curves: Curves, *, n_points: int, kernel: Kernel | None = None, shift: ArrayLike | None = None
) -> PointSelection:
    """Choose the points that best separate the class means (RKVS), and fit Fisher's rule at them.

    Parameters
    ----------
    curves : Curves
        With two or more classes.
    n_points : int
        How many points to choose.
    kernel : Kernel, optional
        For two classes, their true covariance, to select with in place of the estimate.
    shift : array_like, optional
        Their true mean difference on the grid. Give it with `kernel`, or give neither.

    Returns
    -------
    PointSelection

    Examples
    --------
    >>> ex.select_points(ex.load_curves("growth"), n_points=2).points[0].item()
    18.0
    """
    index, count = class_index(curves), whole_number("n_points", n_points, 1, MOST_POINTS)
    if kernel is None and shift is None:
        pivots = learned_pivots(as_predictors(curves).values, index, count)
    elif kernel is None or shift is None or len(curves.classes) != 2:
        raise InputError("Give both kernel and shift, for two classes, or neither.")
    else:
        pivots = known_pivots(
            kernel, finite_vector("shift", shift, curves.m), curves.grid, index.mean(), count
        )
    if len(pivots.columns) < count:
        raise InputError(
            f"These curves have room for {len(pivots.columns)} points, not {count}: ask for fewer."
        )
    return PointSelection(curves, curves.grid[pivots.columns], pivots.distances, pivots, kernel)


def learned_pivots(values: Array, index: Array, count: int) -> Pivots:
    """Up to `count` columns, under the pooled covariance, of which only those columns are ever formed."""
    n, priors = len(values), np.bincount(index) / len(values)
    residuals = within_class_residuals(values, index)
    variance = np.einsum("nm,nm->m", residuals, residuals) / (n - 1)
    means = class_means(values - values[0], index)  # exactly 0 where all the curves agree
    count = min(count, max(n - len(priors), 1))
    return greedy_pivots(
        lambda at: residuals[:, at] @ residuals / (n - 1), variance, values[0], means, priors, count
    )


def known_pivots(kernel: Kernel, shift: Array, grid: Array, prior: float, count: int) -> Pivots:
    require_kernel("kernel", kernel)
    means, priors = np.outer([0, 1], shift), np.array([1 - prior, prior])
    return greedy_pivots(
        lambda at: kernel(grid[at], grid)[0], kernel.variance(grid), means[0], means, priors, count
    )


def greedy_pivots(
    covariance: Callable[[int], Array],
    variance: Array,
    origin: Array,
    means: Array,
    priors: Array,
    count: int,
) -> Pivots:
    """A Cholesky factorisation whose pivot is the point that adds most to the distance between the means."""
    centre = priors @ means
    left = means - centre
    total = variance + priors @ left**2
    factor, white = np.zeros((count, len(total))), np.zeros((len(priors), count))
    columns: list[int] = []
    for step in range(count):
        between = priors @ left**2
        usable = variance + between > REPEATS * total
        usable[columns] = False
        if not usable.any():
            break
        # The floor keeps a point that separates the classes without any noise finite, and first.
        noise = np.maximum(variance, REPEATS / 100 * total)
        best = int(np.divide(between, noise, out=np.full(len(total), -1.0), where=usable).argmax())
        sd = np.sqrt(noise[best])
        if variance[best] == noise[best]:
            factor[step] = (covariance(best) - factor[:step, best] @ factor[:step]) / sd
        factor[step, best], white[:, step] = sd, left[:, best] / sd
        variance, left = variance - factor[step] ** 2, left - np.outer(white[:, step], factor[step])
        columns.append(best)
    if not columns:
        raise InputError("All the curves are identical, so no point tells the classes apart.")
    found = len(columns)
    triangle = np.tril(factor[:found, columns].T)
    scale = triangle.diagonal()[:, None]
    whitening = np.tril(np.linalg.inv(triangle / scale)) / scale.T
    return Pivots(np.array(columns), (origin + centre)[columns], whitening, white[:, :found], priors)
