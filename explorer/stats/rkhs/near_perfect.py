"""How the error of the Gaussian rule falls with finer grids and more components.

With r components the shift m is replaced by m_r = Σ_{j≤r} ⟨m, eⱼ⟩eⱼ, which lies in H(K), and
the rule says class 1 when ⟨m_r, x⟩_K − ½‖m_r‖²_K > log((1 − p)/p).
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats import words
from explorer.stats.checks import (
    Array,
    InputError,
    ReadOnlyArrays,
    finite_vector,
    number_between,
    whole_number,
)
from explorer.stats.classes import assign_folds, positive_class, within_class_residuals
from explorer.stats.curves import Curves
from explorer.stats.grids import nested_subgrids
from explorer.stats.kernels import Kernel
from explorer.stats.memo import remembered
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs import near_perfect_tables
from explorer.stats.rkhs.bayes import error_at_distance, log_threshold, weighted_error
from explorer.stats.schedules import as_predictors
from explorer.stats.spectrum import Spectrum, plain_fpca, spectrum

ESTIMATED_COMPONENTS = 5


@dataclass(frozen=True, eq=False)
class Rules(ReadOnlyArrays):
    """The rules with r = 1, 2, … components on one grid."""

    spectrum: Spectrum
    distances: Array  # ‖m_r‖_K
    log_ratios: Array  # curves × r


@dataclass(frozen=True, eq=False)
class ErrorCurve(ReadOnlyArrays):
    sizes: Array
    bayes: Array
    empirical: Array


@dataclass(frozen=True, eq=False)
class NearPerfect(Result):
    """The errors of the Gaussian rule for two classes.

    Attributes
    ----------
    estimated : bool
        Whether the covariance and the means come from the sample.
    n_components : int
        How many components the rule uses.
    prior : float
        The share of the label that sorts last.
    distance : float
        The RKHS norm of those components of the mean difference.
    bayes_error : float
        The rule's error in theory. If `estimated`, it is that of the fitted Gaussian model, and too low.
    empirical_error : float
        Its error on the curves, which are held out if `estimated`.
    scores : ndarray
        For each curve, in standard deviations.
    threshold : float
        The score above which the rule names the label that sorts last.
    """

    given: Curves
    curves: Curves  # as the rule saw them
    shift: Array
    prior: float
    n_components: int
    kernel: Kernel | None
    seed: int
    rules: Rules
    by_components: ErrorCurve
    by_grid: ErrorCurve

    @property
    def estimated(self) -> bool:
        return self.kernel is None

    @property
    def distance(self) -> float:
        return float(self.rules.distances[self.n_components - 1])

    @property
    def bayes_error(self) -> float:
        return float(self.by_components.bayes[self.n_components - 1])

    @property
    def empirical_error(self) -> float:
        return float(self.by_components.empirical[self.n_components - 1])

    @property
    def scores(self) -> Array:
        """In standard deviations: the model gives the classes N(∓D/2, 1)."""
        return self.rules.log_ratios[:, self.n_components - 1] / max(self.distance, 1e-150)

    @property
    def threshold(self) -> float:
        return log_threshold(self.prior) / max(self.distance, 1e-150)

    def approximations(self, counts: ArrayLike) -> Array:
        """m_r on the grid, with a row for each r in `counts`."""
        pairs = self.rules.spectrum
        kept = np.arange(len(pairs.eigenvalues)) < np.reshape(counts, (-1, 1))
        return (kept * pairs.coefficients(self.shift)) @ pairs.components

    def conclusion(self) -> str:
        counted, theory = words.percent(self.empirical_error), words.percent(self.bayes_error)
        start = f"With {words.count(self.n_components, 'component')}, the Gaussian rule misclassifies {counted} of"
        if self.estimated:
            return f"{start} held-out curves; the fitted model predicts {theory}."
        return f"{start} these curves; its Bayes error is {theory}."

    def key_figures(self) -> dict[str, Any]:
        theory, counted = near_perfect_tables.error_names(self)
        return {
            "components": self.n_components,
            f"prior probability of {words.class_name(self.given.classes[1])}": self.prior,
            "RKHS distance between the means": self.distance,
            "threshold of the score": self.threshold,
            theory: self.bayes_error,
            counted: self.empirical_error,
        }

    def tables(self) -> list[ResultTable]:
        return near_perfect_tables.gaussian_rule_tables(self)

    def method_description(self) -> str:
        return near_perfect_tables.gaussian_rule_description(self)


@takes_one_channel
def near_perfect(
    curves: Curves,
    *,
    kernel: Kernel | None = None,
    shift: ArrayLike | None = None,
    prior: float | None = None,
    n_components: int | None = None,
    seed: int = 0,
) -> NearPerfect:
    """Find how the error of the Gaussian rule for two classes falls with a finer grid and with more components.

    Without `kernel` and `shift`, both are estimated and the errors are held out.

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
    n_components : int, optional
        By default, all of a known kernel's, and five of an estimated one's.
    seed : int
        Draws the folds.

    Returns
    -------
    NearPerfect

    Examples
    --------
    >>> fit = ex.near_perfect(ex.load_curves("growth"))
    >>> fit.n_components, fit.empirical_error < 0.1
    (5, True)
    """
    given, positive = curves, positive_class(curves)
    share = float(positive.mean()) if prior is None else number_between("prior", prior, 0, 1)
    subgrids = nested_subgrids(curves.m)
    if kernel is None and shift is None:
        curves = as_predictors(curves)
        mean = _mean_difference(curves.values, positive)
        levels = remembered(curves, ("gaussian rules", seed), lambda: _estimated_levels(curves, seed))
    elif kernel is None or shift is None:
        raise InputError("Give both kernel and shift, or neither.")
    else:
        mean = finite_vector("shift", shift, curves.m)
        levels = [
            _rules(spectrum(kernel, curves.grid[at]), mean[at], curves.values[:, at] - mean[at] / 2)
            for at in subgrids
        ]
    available = len(levels[-1].distances)
    default = min(ESTIMATED_COMPONENTS, available) if kernel is None else available
    count = default if n_components is None else whole_number("n_components", n_components, 1, available)

    def errors(sizes: ArrayLike, distances: ArrayLike, log_ratios: Array) -> ErrorCurve:
        mistakes = weighted_error(log_ratios > log_threshold(share), positive, share)
        return ErrorCurve(np.array(sizes), error_at_distance(distances, share), mistakes)

    full = levels[-1]
    by_components = errors(np.arange(1, available + 1), full.distances, full.log_ratios)
    by_grid = errors(
        [len(level.spectrum.grid) for level in levels],
        [level.distances[:count][-1] for level in levels],
        np.column_stack([level.log_ratios[:, :count][:, -1] for level in levels]),
    )
    return NearPerfect(given, curves, mean, share, count, kernel, seed, full, by_components, by_grid)


def _rules(pairs: Spectrum, shift: Array, from_midpoint: Array) -> Rules:
    coefficients = pairs.coefficients(shift)
    slope, terms = coefficients / pairs.eigenvalues, pairs.coefficients(from_midpoint)
    terms *= slope
    return Rules(pairs, np.sqrt(np.cumsum(coefficients * slope)), np.cumsum(terms, axis=1, out=terms))


def _mean_difference(values: Array, positive: Array) -> Array:
    return values[positive].mean(axis=0) - values[~positive].mean(axis=0)


def _learned_rules(grid: Array, training: Array, positive: Array, judged: Array) -> Rules:
    shift = _mean_difference(training, positive)
    pairs = plain_fpca(Curves(within_class_residuals(training, positive), grid))
    return _rules(pairs, shift, judged - training[~positive].mean(axis=0) - shift / 2)


def _estimated_levels(curves: Curves, seed: int) -> list[Rules]:
    positive, folds = positive_class(curves), assign_folds(curves, seed)
    levels = []
    for at in nested_subgrids(curves.m):
        grid, values = curves.grid[at], curves.values[:, at]
        if at.step > 1 and not within_class_residuals(values, positive).any():
            continue
        whole = _learned_rules(grid, values, positive, values[:0])
        tests = [folds == fold for fold in np.unique(folds)]
        parts = [_learned_rules(grid, values[~test], positive[~test], values[test]) for test in tests]
        common = min(len(rules.distances) for rules in (whole, *parts))
        held_out = np.empty((curves.n, common))
        for test, part in zip(tests, parts, strict=True):
            held_out[test] = part.log_ratios[:, :common]
        levels.append(Rules(whole.spectrum, whole.distances[:common], held_out))
    return levels
