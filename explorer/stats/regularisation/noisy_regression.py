"""Fits a table's rows under what is known of their noise: weights, subjects, and correlation along x."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.regularisation.fit import Grown, grow, noise_of
from explorer.stats.regularisation.losses import SQUARED, Adjusted, Loss
from explorer.stats.regularisation.noise_choice import checked_noise, likeliest_noise
from explorer.stats.regularisation.noise_screen import hints_at_correlation
from explorer.stats.regularisation.noise_search import Candidate, Model
from explorer.stats.regularisation.problem import Problem
from explorer.stats.regularisation.rows import DenseRows, LocalRows, Rows, WhitenedRows, blocks, whitened
from explorer.stats.regularisation.solver import Solution
from explorer.stats.regularisation.spline_basis import hides_structure
from explorer.stats.regularisation.tuning import Search
from explorer.stats.regularisation.whitening import INDEPENDENT, Noise, Series, Whitening

Basis = TypeVar("Basis")
ALIKE = 3.5  # standard errors of the correlation of neighbouring residuals


def misses_structure(solution: Solution, knots: int) -> bool:
    """Whether the residuals show structure finer than the knots."""
    rows, residuals = solution.problem.rows, solution.terms.slope
    if isinstance(rows, WhitenedRows) and rows.whitening.noise.correlated:
        residuals = residuals[rows.whitening.series.order.argsort()]
    elif solution.loss.design_effects is not None:
        return False  # the noise is such structure
    elif residuals[1:] @ residuals[:-1] * np.sqrt(len(residuals)) > ALIKE * (residuals @ residuals):
        return True  # among a few hundred rows, sums over stretches are too few to show fast waves
    return hides_structure(residuals, knots)


@dataclass(frozen=True, eq=False)
class Level(Generic[Basis]):
    """One size of basis: its rows X, what makes a problem of X or WX, and the part of y that needs no fitting."""

    basis: Basis
    rows: DenseRows | LocalRows
    problem: Callable[[Rows], Problem]
    offset: Array | None = None


@dataclass(frozen=True, eq=False)
class NoisyRegression(Generic[Basis]):
    """`level` takes a number of knots, which grows through `counts` until the fit uses at most `share` of them."""

    series: Series
    y: Array
    level: Callable[[int], Level[Basis]]
    counts: list[int]
    share: float
    guarded: bool = True
    criterion: str = ""
    loss: Loss = SQUARED
    weights: Array | None = None  # as given, for a likelihood, where their size matters

    def fitted(self, noise: str | Noise, lam: float | None) -> Grown[Basis]:
        """The noise does not depend on `lam`, so giving the tuned λ gives the tuned fit."""
        noise = checked_noise(noise)
        if self.loss is not SQUARED:
            return self._adjusted(noise, lam)
        if isinstance(noise, Noise):
            return self._whitened(noise, lam)
        independent = self._whitened(INDEPENDENT, lam)
        found = self._noise(independent, tuned=lam is None, insist=noise == "correlated")
        return independent if found is None else self._whitened(found.noise, lam)

    def whitening(self, noise: Noise) -> Whitening | None:
        return Whitening(self.series, noise) if noise.correlated or self.series.weights is not None else None

    def criterion_under(self, noise: Noise) -> str:
        """λ comes from the same likelihood as the correlation."""
        return "GML" if noise.correlated else self.criterion

    def _noise(self, independent: Grown[Basis], *, tuned: bool, insist: bool) -> Candidate | None:
        if self.series.subject is None and not insist:
            if not self._hints(independent.solution):
                return None
            if not tuned:
                return self._noise(self._whitened(INDEPENDENT, None), tuned=True, insist=False)
        y = self._departure(self.level(independent.knots))
        return likeliest_noise(self._model, independent.knots, self.series, y[:, None], insist=insist)

    def _whitened(self, noise: Noise, lam: float | None) -> Grown[Basis]:
        whitening, criterion = self.whitening(noise), self.criterion_under(noise)

        def build(count: int) -> tuple[Basis, Search]:
            level = self.level(count)
            rows, y = whitened(level.rows, self._departure(level), whitening)
            return level.basis, Search(level.problem(rows), y, SQUARED, self.guarded, criterion)

        return grow(self.counts, build, lam, self.share, misses_structure)

    def _adjusted(self, noise: str | Noise, lam: float | None) -> Grown[Basis]:
        """The noise is that of a response to which squared loss can be applied."""
        grown = self._under_loss(INDEPENDENT, 1, lam)
        if not isinstance(noise, Noise):
            evened = replace(self, y=self.loss.evened(self.y, grown.solution.values), loss=SQUARED)
            noise = noise_of(evened.fitted(noise, None).solution)
        if noise.correlated:
            grown = self._under_loss(noise, 1, lam)
        excess = self._overdispersion(grown.solution)
        if excess > 1 and lam:  # a given λ may leave a misfit, which would pass for it
            excess = self._overdispersion(grown.search.chosen())
        return grown if excess == 1 else self._under_loss(noise, excess, lam)

    def _overdispersion(self, fit: Solution) -> float:
        return self.loss.excess_variance(
            self.y, fit.values, fit.df, 1.0 if self.weights is None else self.weights
        )

    def _under_loss(self, noise: Noise, overdispersion: float, lam: float | None) -> Grown[Basis]:
        weights = self.weights if self.loss.likelihood else self.series.weights

        def build(count: int) -> tuple[Basis, Search]:
            level = self.level(count)
            problem, loss, effects = level.problem(level.rows), self.loss, None
            if noise.correlated:
                along, identity = (
                    Whitening(self.series, noise).design_effects,
                    np.eye(len(problem.information)),
                )
                effects = np.concatenate(
                    [along(problem.times(identity[:, part])) for part in blocks(len(identity), problem.n)]
                )
            if noise.correlated or weights is not None or overdispersion > 1:
                loss = Adjusted(loss, weights, noise, effects, overdispersion)
            return level.basis, Search(problem, self.y, loss, self.guarded)

        return grow(self.counts, build, lam, self.share, misses_structure)

    def _departure(self, level: Level[Basis]) -> Array:
        return self.y if level.offset is None else self.y - level.offset

    def _model(self, rows: Array, count: int) -> Model:
        level = self.level(count)
        design = (
            level.rows.dense[rows] if isinstance(level.rows, DenseRows) else level.rows.sparse[rows].toarray()
        )
        return Model(design, level.problem)

    def _hints(self, solution: Solution) -> bool:
        y, residuals = self.y[:, None], solution.terms.slope[:, None] / 2
        if not self.series.in_order:
            y, residuals = y[self.series.order], residuals[self.series.order]
        return hints_at_correlation(
            solution.problem, y, residuals, solution.coordinates[:, None], np.array([solution.lam])
        )
