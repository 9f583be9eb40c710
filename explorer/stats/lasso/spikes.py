"""A smooth curve under an RKHS penalty, plus spikes under an ℓ₁ penalty.

Minimise (1/n) Σ (yᵢ − f(xᵢ) − sᵢ)² + λ∫f″² + (2τ/n) Σ |sᵢ|. For a given f the best sᵢ is the residual shrunk
towards 0 by τ, and what is then left is Huber's loss with its corner at τ. So the penalised solver finds f.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from explorer.stats.attributes import as_numbers, require_same_rows, variable_of
from explorer.stats.checks import Array, InputError, number_between
from explorer.stats.design import Design
from explorer.stats.lasso import descriptions
from explorer.stats.naming import Variable, with_unit
from explorer.stats.progress import report
from explorer.stats.regularisation.losses import Huber
from explorer.stats.regularisation.problem import Problem
from explorer.stats.regularisation.solver import Solution, least_squares, solve
from explorer.stats.regularisation.spline_basis import (
    USABLE_SHARE,
    SplineBasis,
    first_knot_count,
    hides_structure,
    place_knots,
)
from explorer.stats.regularisation.tuning import Tuning, tune
from explorer.stats.resampling import fold_numbers
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.row_naming import RowNaming
from explorer.stats.words import count, number

MOST_KNOTS = 500
MOST_ROWS = 200_000
ROUNDS = 20
MAD_TO_SD = 1.4826

Tuner = Callable[[Problem, Array], Tuning]


@dataclass(frozen=True, eq=False)
class SmoothWithSpikes(Result):
    """A series as a smooth curve plus a few spikes. Its arrays are in order of x.

    Attributes
    ----------
    x, y : ndarray
        The complete rows. Dates are days since 1970.
    rows : ndarray
        Each point's place in the input.
    smooth, spikes, fitted : ndarray
        The two parts, and their sum.
    flagged : ndarray
        True where there is a spike.
    plain : ndarray
        The spline that is chosen when no spikes are allowed.
    sigma, threshold : float
        The noise's standard deviation, and the multiple of it at which a spike begins: τ = `threshold` × `sigma`.
    lam, df : float
        The smoothing parameter, for x scaled to [0, 1], and the curve's degrees of freedom.
    left_out : int
        How many rows had a gap.
    design : Design
        Which rows share a subject.
    basis : SplineBasis
        The splines in which the curve lies.

    Methods
    -------
    predict
    refit
    """

    x: Array
    y: Array
    naming: RowNaming
    argument: Variable
    response: Variable
    left_out: int
    design: Design
    sigma: float
    threshold: float
    plain: Array
    tuning: Tuning
    basis: SplineBasis
    solution: Solution  # for (y − its median)/sigma

    @property
    def rows(self) -> Array:
        return self.naming.rows

    @property
    def names(self) -> tuple[str, str]:
        return self.argument.name, self.response.name

    @property
    def universal_threshold(self) -> float:
        return _universal_threshold(len(self.x))

    @property
    def lam(self) -> float:
        return self.solution.lam

    @property
    def df(self) -> float:
        return self.solution.df

    @property
    def smooth(self) -> Array:
        return np.median(self.y) + self.sigma * self.solution.values

    @property
    def spikes(self) -> Array:
        residuals = self.solution.y - self.solution.values
        return self.sigma * (residuals - np.clip(residuals, -self.threshold, self.threshold))

    @property
    def flagged(self) -> Array:
        return self.spikes != 0

    @property
    def fitted(self) -> Array:
        return self.smooth + self.spikes

    def predict(self, x: Any) -> Array:
        """The smooth part at new values of x."""
        unit = (as_numbers(x, name="x").ravel() - self.x[0]) / np.ptp(self.x)
        return np.median(self.y) + self.sigma * self.basis.rows(unit).times(self.solution.coef)

    def refit(self, *, lam: float | None = None, threshold: float | None = None) -> SmoothWithSpikes:
        """The fit at another λ or threshold, with the same σ. What is not given stays as it is."""
        lam = self.lam if lam is None else number_between("lam", lam, 0, 1e100)
        threshold = self.threshold if threshold is None else number_between("threshold", threshold, 0)
        old = self.solution
        return replace(
            self, threshold=threshold, solution=solve(old.problem, old.y, lam, Huber(threshold), start=old)
        )

    def conclusion(self) -> str:
        return (
            f"The {len(self.y):,} values of {self.names[1]} hold {count(int(self.flagged.sum()), 'spike')} beyond "
            f"{number(self.threshold)}σ, around a curve of {number(self.df)} degrees of freedom."
        )

    def key_figures(self) -> dict[str, Any]:
        return {
            "spikes": int(self.flagged.sum()),
            with_unit("noise standard deviation σ", self.names[1]): self.sigma,
            "threshold τ/σ": self.threshold,
            "smoothing λ": self.lam,
            "degrees of freedom": self.df,
            "rows used": len(self.y),
            "rows left out for a gap": self.left_out,
        }

    def tables(self, beside: Columns | None = None) -> list[ResultTable]:
        """The columns `beside` have an entry for each point, and join the first table."""
        name, given = self.response.name, self.response.as_given

        def parts() -> Columns:
            columns = {
                f"smooth part of {name}": given(self.smooth),
                f"spike in {name}": self.spikes,
                "residual from the smooth part, in σ": (self.y - self.smooth) / self.sigma,
                f"spline of {name} with no spikes allowed": given(self.plain),
            }
            return self.naming.per_row(
                self.argument.column(self.x), self.response.column(self.y), columns, beside or {}
            )

        def spikes() -> Columns:
            largest = np.argsort(-np.abs(self.spikes), kind="stable")[: self.flagged.sum()]
            return {header: np.asarray(entries)[largest] for header, entries in parts().items()}

        def smoothing() -> Columns:
            return {
                "smoothing λ": self.tuning.lams,
                f"{self.tuning.criterion} score ÷ σ²": self.tuning.scores,
            }

        meaning = "A spike is what a residual has beyond the threshold τ."
        listed = ResultTable("Spikes", f"The rows with a spike, the largest first. {meaning}", spikes)
        return [
            ResultTable(
                "Curve and spikes", f"Every complete row, in order of {self.names[0]}. {meaning}", parts
            ),
            *([listed] if self.flagged.any() else []),
            ResultTable(
                "Choice of λ",
                "The score of each λ on the data less their spikes, at the automatic τ.",
                smoothing,
            ),
        ]

    def method_description(self) -> str:
        return descriptions.of_spikes(self)


def smooth_with_spikes(
    x: Any, y: Any, *, lam: float | None = None, threshold: float | None = None, subjects: Any = None
) -> SmoothWithSpikes:
    """Split a series into a smooth curve and a few spikes.

    Parameters
    ----------
    x, y : array or Series
        The argument, as numbers or dates, and the response. Rows with a gap are left out.
    lam : float, optional
        The smoothing parameter. By default GCV chooses it, on the data less their spikes.
    threshold : float, optional
        A residual beyond so many times the noise becomes a spike. By default √(2 log n), which noise alone seldom passes.
    subjects : array, optional
        Whose each row is. λ is then chosen on held-out subjects, and the noise includes their differences.

    Returns
    -------
    SmoothWithSpikes

    Examples
    --------
    >>> signal = ex.simulate_signal(signal="smooth", noise=0.1, spikes=4)
    >>> fit = ex.smooth_with_spikes(signal["x"], signal["y"], threshold=5)
    >>> int(fit.flagged.sum())
    4
    """
    given, argument, response = y, variable_of(x, "x"), variable_of(y, "y")
    names = argument.name, response.name
    x, y = as_numbers(x, name=names[0]), as_numbers(y, name=names[1])
    if x.ndim != 1 or y.ndim != 1:
        raise InputError("x and y must each be a single column.")
    require_same_rows(x, y)
    rows = np.flatnonzero(~np.isnan(x) & ~np.isnan(y))
    rows, total = rows[np.lexsort((y[rows], x[rows]))], len(x)
    x, y, design = x[rows], y[rows], Design.of(total, None if subjects is False else subjects)
    if (distinct := len(np.unique(x))) < 10 or len(x) > MOST_ROWS:
        raise InputError(
            f"The fit needs at least 10 different values of {names[0]} and at most {MOST_ROWS:,} rows; "
            f"there are {distinct:,} in {len(x):,}."
        )
    if not np.ptp(y):
        raise InputError(f"The response {names[1]} is constant, so there is nothing to fit.")
    design = design.select(rows)
    by_subject = 1 < design.n_subjects < design.n
    unit, universal = (x - x[0]) / np.ptp(x), _universal_threshold(len(x))
    centred, sigma = y - np.median(y), _noise(unit, y)
    knots, most = first_knot_count(distinct, 2), min(distinct, MOST_KNOTS)
    while True:
        basis = SplineBasis(place_knots(np.unique(unit), knots))
        problem = basis.problem(basis.rows(unit))
        tuner: Tuner = tune
        if by_subject:
            tuner = HeldOutSubjects(basis, unit, fold_numbers(design, np.c_[x, y], 0))
            # Neighbours may be one subject's, and then hide how much the subjects differ.
            residuals = np.abs(centred - problem.smooth(centred, tuner(problem, centred).lam))
            sigma = max(sigma, MAD_TO_SD * float(np.median(residuals)))
        _, pilot, clipped = _tuned(problem, centred / sigma, universal, tuner)
        too_coarse = pilot.df > USABLE_SHARE[2] * knots or (
            not by_subject and hides_structure(clipped, knots)
        )
        if knots >= most or not too_coarse:
            break
        knots = min(3 * knots, most)
    if (inliers := clipped[np.abs(clipped) < universal]).size > 2 * pilot.df:
        sigma *= max(float(np.sqrt(inliers @ inliers / (inliers.size - pilot.df))), 0.1)
    tuning, solution, _ = _tuned(problem, centred / sigma, universal, tuner)
    solution = replace(solution, y=centred / sigma)  # a start, which `refit` makes exact
    plain = np.median(y) + sigma * solve(problem, solution.y, tuner(problem, solution.y).lam).values
    result = SmoothWithSpikes(
        x=x,
        y=y,
        naming=RowNaming.of(given, total).select(rows),
        argument=argument,
        response=response,
        left_out=total - len(x),
        design=design,
        sigma=sigma,
        threshold=universal,
        plain=plain,
        tuning=tuning,
        basis=basis,
        solution=solution,
    )
    return result.refit(lam=lam, threshold=threshold)


class HeldOutSubjects:
    """Chooses λ on held-out subjects, where GCV would follow each subject's own level.

    `unit` is x on [0, 1], in order. Each fold is factorised once, for every response and λ.
    """

    def __init__(self, basis: SplineBasis, unit: Array, folds: Array) -> None:
        tests = [folds == fold for fold in np.unique(folds)]
        self.folds = [
            (test, basis.problem(basis.rows(unit[~test])), basis.rows(unit[test])) for test in tests
        ]

    def __call__(self, problem: Problem, y: Array) -> Tuning:
        tried = tune(problem, y)
        scores = np.zeros(len(tried.lams))
        for test, training, rows in self.folds:
            coefs = training.expand(least_squares(training, y[~test], training.precision(tried.lams)).T)
            scores += [((y[test] - rows.times(coef)) ** 2).sum() / len(y) for coef in coefs.T]
        return replace(tried, criterion="CV", scores=scores, lam=float(tried.lams[scores.argmin()]))


def _universal_threshold(n: int) -> float:
    return float(np.sqrt(2 * np.log(n)))


def _tuned(problem: Problem, z: Array, threshold: float, tuner: Tuner) -> tuple[Tuning, Solution, Array]:
    """Takes the spikes out and smooths the rest, in turn. Also gives the residuals without their spikes."""
    fitted = np.median(sliding_window_view(np.pad(z, 3, "reflect"), 7), axis=1)
    for _ in range(ROUNDS):
        report()
        cleaned = fitted + np.clip(z - fitted, -threshold, threshold)
        tuning = tuner(problem, cleaned)
        solution = solve(problem, cleaned, tuning.lam)
        moved, fitted = np.abs(solution.values - fitted).max(), solution.values
        if moved < 1e-3:
            break
    return tuning, solution, np.clip(z - fitted, -threshold, threshold)


def _noise(x: Array, y: Array) -> float:
    """A first σ, from how far each point is from the line through its neighbours: blind to the trend and to spikes."""
    order = np.lexsort((np.random.default_rng(0).random(len(x)), x))  # ties must not be in order of y
    x, y = x[order], y[order]
    span = x[2:] - x[:-2]
    share = np.where(span > 0, (x[2:] - x[1:-1]) / np.where(span > 0, span, 1), 0.5)
    residuals = np.abs(share * y[:-2] + (1 - share) * y[2:] - y[1:-1]) / np.sqrt(
        1 + share**2 + (1 - share) ** 2
    )
    return float(max(MAD_TO_SD * np.median(residuals), 0.1 * np.mean(residuals), 1e-6 * y.std()))
