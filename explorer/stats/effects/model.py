"""The linear model at every point: its rows, its estimates and their standard errors."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from explorer.stats.axis_words import point_text
from explorer.stats.checks import Array, InputError, ReadOnlyArrays
from explorer.stats.curves import Curves, require_varying
from explorer.stats.design import Design
from explorer.stats.effects.estimability import require_distinct, require_replication
from explorer.stats.effects.least_squares import ROUNDING, LeastSquares, NotEstimable, subject_correlation
from explorer.stats.effects.terms import Contrast, Term, complete_rows, design_matrix, read_terms
from explorer.stats.memo import cached_property
from explorer.stats.prediction.cases import random_subject_numbers
from explorer.stats.progress import report
from explorer.stats.resampling import value_ranks
from explorer.stats.visits import evidence, needs_visit_model, visit_model, visit_spacing, window_means

MOST_STORED = 20_000_000  # numbers in the design matrices of all the patterns of gaps
WIDEST_REACH = 1 / 4  # of the grid, on either side of a point


@dataclass(frozen=True, eq=False)
class Estimate(ReadOnlyArrays):
    """A contrast at every point, with the degrees of freedom of its t."""

    values: Array
    standard_errors: Array
    freedom: Array

    @cached_property
    def statistic(self) -> Array:
        """0/0 is 0, as at a point where all the curves agree."""
        floor = ROUNDING * np.abs(self.values) + np.finfo(float).tiny
        return self.values / np.maximum(self.standard_errors, floor)


@dataclass(frozen=True, eq=False)
class LinearModel:
    """`curves` are those with a value in every term's column, and `lacking` marks the others among those `given`.

    A group of the `design` is a combination of the predictors' values, so a cell's curves are trials. The `fits`, one
    for each pattern of gaps, are of the cells' means, less the `origin` and over the `scale` of each point. Sparse
    visits are pooled over `windows`, which has the number of grid points in each point's own.
    """

    given: Curves
    curves: Curves
    lacking: Mapping[str, Array]
    terms: tuple[Term, ...]
    contrasts: Mapping[str, Contrast]
    design: Design
    correlation: float
    fits: list[LeastSquares]
    origin: Array
    scale: Array
    windows: Array

    @property
    def unit(self) -> str:
        return _unit(self.design)

    @property
    def complete(self) -> Array:
        return complete_rows(self.given, self.lacking)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        return {name: self._estimate(contrast) for name, contrast in self.contrasts.items()}

    def _estimate(self, contrast: Contrast) -> Estimate:
        values, errors, freedom = np.empty((3, self.curves.m))
        for fit in self.fits:
            report()
            sandwich = fit.sandwich(contrast.weights)
            both = np.array([contrast.weights @ fit.coefficients, sandwich.standard_errors])
            values[fit.points], errors[fit.points] = np.where(abs(both) > ROUNDING * sandwich.length, both, 0)
            freedom[fit.points] = sandwich.freedom
        return Estimate(values * self.scale, errors * self.scale, freedom)

    def term(self, name: str) -> Term:
        return next(term for term in self.terms if term.name == name)

    def contrasts_of(self, term: str) -> list[Contrast]:
        return [contrast for contrast in self.contrasts.values() if contrast.term == term]

    def largest(self, term: str, among: Collection[str] = ()) -> Contrast:
        """Of the comparisons with these names, if there are any."""
        contrasts = [self.contrasts[name] for name in among] or self.contrasts_of(term)
        return max(contrasts, key=lambda own: np.abs(self.estimates[own.name].values).max())

    @property
    def leading_contrast(self) -> Contrast:
        """Of the clearest term. An interaction qualifies the terms in it, so it comes before them."""

        def rank(term: Term) -> tuple[int, float]:
            statistics = [self.estimates[own.name].statistic for own in self.contrasts_of(term.name)]
            return len(term.names), np.abs(statistics).max()

        return self.largest(max(self.terms, key=rank).name)

    def least_freedom(self, term: str) -> float:
        return min(float(self.estimates[own.name].freedom.min()) for own in self.contrasts_of(term))

    def between_share(self, term: str) -> float:
        fullest = max(self.fits, key=lambda fit: np.count_nonzero(fit.seen))
        return fullest.sandwich(self.contrasts_of(term)[0].weights).between_share

    def fitted_means(self, term: str) -> dict[str, Array]:
        """At each setting of a term's predictors, with other factors' levels weighing alike and numbers at their mean."""
        settings = {predictor.name: predictor.settings() for predictor in self.term(term).predictors}
        crossed = list(product(*settings.values()))
        values = {
            name: np.array([own[words[at]] for words in crossed])
            for at, (name, own) in enumerate(settings.items())
        }
        rows, means = design_matrix(self.terms, values), np.empty((len(crossed), self.curves.m))
        for fit in self.fits:
            means[:, fit.points] = rows @ fit.coefficients
        return dict(zip(map(", ".join, crossed), self.origin + self.scale * means, strict=True))


def linear_model(curves: Curves, terms: Any = None, factors: Any = None, split: Any = ()) -> LinearModel:
    require_varying(curves, 4)
    found, lacking = read_terms(curves, terms, factors, split)
    complete = complete_rows(curves, lacking)
    used = curves.select(complete) if lacking else curves
    predictors = {predictor.name: predictor.values for term in found for predictor in term.predictors}
    combination = value_ranks(np.column_stack(list(predictors.values())).astype(float))
    design = Design(used.design.subject, combination)
    require_replication(found, design.subject, _unit(design))
    order, subject = _cells_in_order(design, used.values)
    matrix = design_matrix(found, {name: own[design.first_rows[order]] for name, own in predictors.items()})
    require_distinct(found, matrix, "curve" if design.independent else "mean curve")

    origin, ranges = used.values.min(axis=0), np.ptp(used.values, axis=0)
    scale = np.where(ranges > 0, ranges, 1)

    def cell_means(values: Array) -> Array:
        return design.average((values - origin) / scale)[order]

    correlation = 0.0
    if design.paired:
        correlation = subject_correlation(matrix, cell_means(used.values), subject, used.weights)
    fits, windows = [], np.zeros(curves.m, int)
    for window, observed in _observed_values(curves):
        values, failures = cell_means(observed[complete]), []
        for points in _alike_in_gaps(values, np.flatnonzero(windows == 0), matrix.size):
            report()
            try:
                fits.append(LeastSquares.of(matrix, values, subject, correlation, points))
                windows[points] = window
            except NotEstimable as error:
                failures.append((points[0], error.subject))
        if not failures:
            return LinearModel(
                curves,
                used,
                lacking,
                found,
                _contrasts(found),
                design,
                correlation,
                fits,
                origin,
                scale,
                windows,
            )
    point, decisive = failures[0]
    if decisive is None or np.isnan(values[:, point]).any():
        raise _too_few_at(used, point)
    names = (used.ids if design.independent else used.subjects)[design.first_rows[order]]
    raise InputError(
        f"The {_unit(design)} {names[subject == decisive][0]} alone decides one of these effects, so its error "
        "cannot be estimated: leave out a term."
    )


def _observed_values(curves: Curves) -> Iterator[tuple[int, Array]]:
    """The width of a window around each point, and each curve's mean in it, or NaN.

    For sparse visits, wider windows follow, to serve the points at which too few subjects were seen. The common trend
    is taken out of a window first, or else a group that is seen later in it would seem to differ.
    """
    values = evidence(curves)
    if not needs_visit_model(curves):
        yield 1, values
        return
    trend, reach = visit_model(curves).mean, visit_spacing(curves) // 2
    while True:
        padded = np.pad(values - trend, [(0, 0), (reach, reach)], constant_values=np.nan)
        yield 2 * reach + 1, trend + window_means(padded, 2 * reach + 1)
        if (reach := max(2 * reach, 1)) > WIDEST_REACH * curves.m:
            return


def _unit(design: Design) -> str:
    return "curve" if design.independent else "subject"


def _too_few_at(curves: Curves, point: int) -> InputError:
    return InputError(
        f"At {point_text(curves.t_name, curves.grid, curves.grid[point])} too few curves were measured to estimate "
        "these effects: crop the range to leave that part out, or keep fewer terms."
    )


def _cells_in_order(design: Design, values: Array) -> tuple[Array, Array]:
    """The cells subject by subject, in an order that the order of the rows does not affect; and their subjects."""
    places = random_subject_numbers(design, values, 0)[design.first_rows]
    cells = design.cells
    order = np.lexsort((cells.group, cells.subject, places))
    return order, np.cumsum(np.diff(cells.subject[order], prepend=-1) != 0) - 1


def _alike_in_gaps(values: Array, points: Array, stored_for_each: int) -> list[Array]:
    """The `points`, in sets at which the same rows are missing."""
    if not (missing := np.isnan(values)[:, points]).any():
        return [points]
    pattern = value_ranks(1.0 * missing.T)
    if (patterns := pattern.max() + 1) * stored_for_each > MOST_STORED:
        raise InputError(
            f"The gaps in these curves call for {patterns:,} different fits, which is too many for their number: "
            "thin the grid, or leave out the curves with long gaps."
        )
    return [points[pattern == own] for own in range(patterns)]


def _contrasts(terms: tuple[Term, ...]) -> dict[str, Contrast]:
    *starts, coefficients = np.cumsum([1, *(term.width for term in terms)]).tolist()
    every = [
        own for term, start in zip(terms, starts, strict=True) for own in term.contrasts(start, coefficients)
    ]
    if len(named := {contrast.name: contrast for contrast in every}) < len(every):
        raise InputError("Two of these effects would have one name: rename a column or a level.")
    return named
