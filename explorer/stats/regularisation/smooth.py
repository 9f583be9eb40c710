"""Smooths every curve of a sample, each with its own λ, from one factorisation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from explorer.stats import words
from explorer.stats.checks import Array, InputError, number_between, true_or_false, whole_number
from explorer.stats.curves import Curves, require_curves
from explorer.stats.memo import remembered
from explorer.stats.naming import CurveNaming
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.progress import report
from explorer.stats.regularisation.fit import checked_lam, knot_counts
from explorer.stats.regularisation.fit_words import CRITERIA, DEGREES, GUARD
from explorer.stats.regularisation.monotone import directions, ordered_coefficients, usually_rising
from explorer.stats.regularisation.noise_choice import checked_noise, likeliest_noise
from explorer.stats.regularisation.noise_screen import (
    LONGEST_IN_CURVES,
    hints_at_correlation,
    is_rough_by_nature,
)
from explorer.stats.regularisation.noise_search import Candidate, Model
from explorer.stats.regularisation.problem import Problem
from explorer.stats.regularisation.rows import whitened
from explorer.stats.regularisation.solver import beyond_null_space
from explorer.stats.regularisation.spline_basis import (
    USABLE_SHARE,
    SplineBasis,
    first_knot_count,
    hides_structure,
    place_knots,
)
from explorer.stats.regularisation.tuning import search_spectrum
from explorer.stats.regularisation.whitening import INDEPENDENT, Noise, Series, Whitening
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.words import paragraph

MOST_SHARED_KNOTS = 1000
MOST_JUDGED = 12  # curves
ROUNDING = 1e-6  # of a period


@dataclass(frozen=True, eq=False)
class CurveSplines(Result):
    """A smoothing spline for each curve.

    Attributes
    ----------
    lam, df : ndarray
        Each curve's λ, for t scaled to [0, 1], and its degrees of freedom.
    noise : object
        What the curves' noise was taken to be: its `kind`, and the correlation `rho` of neighbours.
    """

    lam: Array
    df: Array
    basis: SplineBasis
    coef: Array
    noise: Noise
    grid: Array
    period: float | None
    lam_given: bool
    naming: CurveNaming

    def values(self, derivative: int = 0) -> Array:
        """Curves × points."""
        span = self.period or np.ptp(self.grid)
        return (
            self.basis.rows((self.grid - self.grid[0]) / span, derivative).times(self.coef).T
            / span**derivative
        )

    def conclusion(self) -> str:
        low, high = f"{self.df.min():,.1f}", f"{self.df.max():,.1f}"
        return (
            f"The splines of {words.count(len(self.df), 'curve')} have {low if low == high else f'from {low} to {high}'} "
            f"degrees of freedom. The noise is taken to be {self.noise.kind}."
        )

    def key_figures(self) -> dict[str, Any]:
        correlation = {"correlation of neighbouring errors": self.noise.rho} if self.noise.correlated else {}
        return {"curves": len(self.df), "median degrees of freedom": np.median(self.df)} | correlation

    def tables(self) -> list[ResultTable]:
        columns = {"smoothing parameter λ": self.lam, "degrees of freedom": self.df}
        about = "A row for each curve. λ refers to the range, or the period, scaled to length 1."
        return [ResultTable("Smoothing of each curve", about, lambda: self.naming.per_curve(columns))]

    def method_description(self) -> str:
        correlated = self.noise.correlated
        choice = f"Its own smoothing parameter was chosen by {CRITERIA['GML'] if correlated else CRITERIA['GCV'] + GUARD}."
        return paragraph(
            f"Each curve was smoothed by a {DEGREES[self.basis.order]} smoothing spline (Wahba, 1990).",
            "" if self.period is None else f"Its period was {self.period:.6g}.",
            f"The smoothing parameter was set to λ = {words.number(self.lam[0])}."
            if self.lam_given
            else choice,
            f"The errors were taken to be {self.noise.kind}"
            f"{f', with a correlation of {self.noise.rho:.2f} between neighbours (Wang, 1998)' * correlated}.",
        )


@takes_one_channel
def curve_splines(
    curves: Curves,
    *,
    lam: float | None = None,
    order: int = 2,
    period: float | None = None,
    noise: str | Noise = "auto",
) -> CurveSplines:
    """Fit a smoothing spline to each curve, and report its `lam` and `df`.

    Parameters
    ----------
    curves : Curves
        The sample.
    lam : float, optional
        One λ for all. Without it, guarded GCV chooses one for each curve.
    order : int
        1 (linear), 2 (cubic) or 3 (quintic).
    period : float, optional
        Makes each curve one cycle of this length: the range of the grid if the last point repeats the first, and
        else usually one step more.
    noise : str
        As in `smoothing_spline`, with one correlation for all the curves.

    Returns
    -------
    CurveSplines

    Examples
    --------
    >>> ex.curve_splines(ex.load_curves("growth")).df.shape
    (93,)
    """
    lam, noise = checked_lam(lam), curve_noise(curves, order=order, period=period, noise=noise)
    order = int(order)
    return _tuned(curves, order, period, noise) if lam is None else _fit(curves, lam, order, period, noise)


def curve_noise(curves: Curves, *, order: int, period: float | None, noise: str | Noise = "auto") -> Noise:
    """What `curve_splines` takes the noise to be."""
    _check(curves, order, period)
    if isinstance(noise := checked_noise(noise), Noise):
        return noise
    search = partial(_shared_noise, curves, int(order), period, insist=noise == "correlated")
    return remembered(curves, ("noise", noise, order, period), search)


def smooth_curves(
    curves: Curves,
    *,
    lam: float | None = None,
    derivative: int = 0,
    order: int = 2,
    period: float | None = None,
    noise: str | Noise = "auto",
    monotone: bool = False,
) -> Curves:
    """Replace each curve by its smoothing spline, or by a derivative of that.

    Parameters
    ----------
    curves : Curves
        The sample.
    derivative : int
        0, 1 or 2, in the grid's own units.
    lam, order, period, noise : optional
        As in `curve_splines`.
    monotone : bool
        Keep each spline from ever falling, or, if its curve clearly falls, from ever rising. A curve with no clear
        trend goes the way of most.

    Returns
    -------
    Curves

    Examples
    --------
    >>> speed = ex.smooth_curves(ex.load_curves("growth"), derivative=1)
    >>> speed.values.shape
    (93, 31)
    """
    if isinstance(curves, Curves) and curves.further_channels:
        options: dict[str, Any] = {"lam": lam, "order": order, "period": period, "noise": noise}
        return curves.by_channel(partial(smooth_curves, derivative=derivative, monotone=monotone, **options))
    splines = curve_splines(curves, lam=lam, order=order, period=period, noise=noise)
    derivative = whole_number("derivative", derivative, 0, min(order, 2))
    if true_or_false("monotone", monotone):
        return replace(
            curves, values=monotone_values(curves, splines, derivative, usually_rising(curves.values))
        )
    return replace(curves, values=splines.values(derivative))


def monotone_values(curves: Curves, splines: CurveSplines, derivative: int, rising: bool) -> Array:
    """The `splines` of these curves, fitted again at the same λ to be monotone. `rising` decides unclear cases."""
    if splines.period is not None:
        raise InputError("A cycle ends where it began, so it cannot be monotone: choose one or the other.")
    level = _level_of(curves, splines)
    signs = directions(curves.values, splines.values(), rising)
    coef = ordered_coefficients(level.problem, splines.lam, level.coordinates(splines.lam), signs)
    values = signs[:, None] * replace(splines, coef=coef).values(derivative)
    if derivative < 2:  # rounding must not undo the constraint
        values = np.maximum(values, 0) if derivative else np.maximum.accumulate(values, axis=1)
    return signs[:, None] * values


def _check(curves: Curves, order: int, period: float | None) -> None:
    require_curves(curves)
    if curves.m < whole_number("order", order, 1, 3) + 2:
        raise InputError(
            f"Smoothing needs at least {order + 2} points on each curve, and there are {curves.m}."
        )
    span = np.ptp(curves.grid)
    if period is not None and number_between("period", period, 0, 1e100) < span * (1 - ROUNDING):
        raise InputError(f"period must be at least the range of the grid, {span:g}, not {period:g}.")


def _points(curves: Curves, period: float | None) -> tuple[Array, Array]:
    """The grid on [0, 1], and a column for each curve. A cycle's last point, if it repeats the first, joins it."""
    grid, values = (curves.grid - curves.grid[0]) / (period or np.ptp(curves.grid)), curves.values.T
    if period is None or grid[-1] < 1 - ROUNDING:
        return grid, values
    return grid[:-1], np.vstack([(values[0] + values[-1]) / 2, values[1:-1]])


@dataclass(frozen=True, eq=False)
class _Level:
    """One size of basis, with the coordinates of each curve's unpenalised part and of the rest."""

    knots: int
    basis: SplineBasis
    problem: Problem
    flat: Array
    rest: Array

    def coordinates(self, lams: Array, columns: slice = slice(None)) -> Array:
        return self.flat[:, columns] + self.rest[:, columns] / self.problem.precision(lams[columns]).T


def _whitening(curves: Curves, points: int, noise: Noise) -> Whitening | None:
    return Whitening(Series(curves.grid[:points]), noise) if noise.correlated else None


def _levels(curves: Curves, order: int, period: float | None, noise: Noise) -> Iterator[_Level]:
    """With ever more knots."""
    grid, values = _points(curves, period)

    def level(count: int) -> _Level:
        basis = SplineBasis(place_knots(grid, count), order, period is not None)
        rows, seen = whitened(basis.rows(grid), values, _whitening(curves, len(grid), noise))
        report()
        problem = basis.problem(rows)
        report()
        flat, residuals = beyond_null_space(problem, np.ascontiguousarray(seen))
        return _Level(
            count,
            basis,
            problem,
            flat,
            problem.transposed_times(residuals) * (problem.information > 0)[:, None],
        )

    for count in knot_counts(first_knot_count(len(grid), order), min(len(grid), MOST_SHARED_KNOTS)):
        yield remembered(curves, ("spline level", count, order, period, noise), partial(level, count))


def _level_of(curves: Curves, splines: CurveSplines) -> _Level:
    levels = _levels(curves, splines.basis.order, splines.period, splines.noise)
    return next(level for level in levels if level.basis.size == splines.basis.size)


def _tuned(curves: Curves, order: int, period: float | None, noise: Noise) -> CurveSplines:
    return remembered(
        curves, ("splines", order, period, noise), partial(_fit, curves, None, order, period, noise)
    )


def _fit(curves: Curves, lam: float | None, order: int, period: float | None, noise: Noise) -> CurveSplines:
    values = _points(curves, period)[1]
    if (whitening := _whitening(curves, len(values), noise)) is not None:
        values = whitening.times(values)
    for level in _levels(curves, order, period, noise):
        report()
        count, problem = level.knots, level.problem
        if lam is None:
            residuals = values - problem.times(level.flat)
            lams = search_spectrum(problem, residuals, guarded=True, likelihood=noise.correlated).chosen
        else:
            lams = np.full(curves.n, lam)
        report()
        df, coef = problem.df(lams), problem.expand(level.coordinates(lams))
        if count == min(len(values), MOST_SHARED_KNOTS) or (
            df.max() <= USABLE_SHARE[order] * count
            and (lam or not hides_structure(values - problem.rows.times(coef), count))
        ):
            break
    return CurveSplines(
        lams, df, level.basis, coef, noise, curves.grid, period, lam is not None, curves.naming
    )


def _shared_noise(curves: Curves, order: int, period: float | None, *, insist: bool) -> Noise:
    """Judged by a few of the curves."""
    grid, values = _points(curves, period)
    few = slice(None, None, -(-curves.n // MOST_JUDGED))
    y = np.ascontiguousarray(values[:, few])
    if not insist and is_rough_by_nature(y):
        return INDEPENDENT
    rough = _tuned(curves, order, period, INDEPENDENT)
    level = _level_of(curves, rough)
    residuals = y - level.problem.rows.times(rough.coef[:, few])
    coordinates = level.coordinates(rough.lam, few)
    if not (insist or hints_at_correlation(level.problem, y, residuals, coordinates, rough.lam[few])):
        return INDEPENDENT

    def model_of(rows: Array, count: int) -> Model:
        basis = SplineBasis(place_knots(grid, count), order, period is not None)
        return Model(basis.rows(grid[rows]).dense, basis.problem)

    found = likeliest_noise(model_of, level.knots, Series(curves.grid[: len(grid)]), y, insist=insist)
    return INDEPENDENT if found is None or (not insist and _is_the_curves_own(found)) else found.noise


def _is_the_curves_own(found: Candidate) -> bool:
    """Roughness is no noise if it lasts as a random path's does, or if the curves have most of it in common."""
    residuals, count = found.residuals, found.y.shape[1]
    common = np.mean(residuals.mean(axis=1) ** 2) > (1 + 1 / count) / 2 * np.mean(residuals**2)
    return bool(found.noise.length > LONGEST_IN_CURVES * found.series.span or (common and count > 1))
