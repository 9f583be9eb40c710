"""Marron's expanding-dimension example, and each rule's error as dimensions are added."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats import progress
from explorer.stats.checks import Array, InputError, number_between, one_of, whole_number
from explorer.stats.grids import log_spaced
from explorer.stats.hdlss import descriptions, discriminant_tables
from explorer.stats.hdlss.cases import Cases
from explorer.stats.hdlss.discriminant import Discriminant, discriminant, two_classes
from explorer.stats.hdlss.rules import DEFAULT_PENALTY, METHODS
from explorer.stats.hdlss.to_cases import as_cases
from explorer.stats.hdlss.vectors import MOST_COORDINATES
from explorer.stats.memo import cached_property
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.words import percent

NEW_CASES = 120


@dataclass(frozen=True, eq=False)
class TwoGaussians(Result):
    """Classes 0 and 1 are N(∓shift, 1) in the first coordinate and N(0, noise²) in the others.

    Attributes
    ----------
    cases : Cases
        The sample.
    X, y : ndarray
        Its values, as cases × dimensions, and its labels.
    n, d : int
        The numbers of cases and of dimensions.
    bayes_error : float
        The least error that any rule can have on new data.

    Methods
    -------
    true_error
    angle
    """

    n: int
    d: int
    shift: float
    noise: float
    seed: int

    @cached_property
    def cases(self) -> Cases:
        return self._draw(self.n, 0)

    @cached_property
    def new_cases(self) -> Cases:
        return self._draw(NEW_CASES, 1)

    @property
    def X(self) -> Array:
        return self.cases.values

    @property
    def y(self) -> Array:
        return np.asarray(self.cases.labels)

    @property
    def bayes_error(self) -> float:
        return _below(-self.shift)

    def score_law(self, fit: Discriminant) -> tuple[float, float, float]:
        """A new case's score is normal: its means in the two classes, and its standard deviation."""
        if len(fit.coef) != self.d:
            raise InputError(f"The rule has {len(fit.coef)} dimensions, and the example {self.d}.")
        apart = self.shift * fit.coef[0]
        sd = math.hypot(fit.coef[0], self.noise * np.linalg.norm(fit.coef[1:]))
        return fit.intercept - apart, fit.intercept + apart, sd

    def true_error(self, fit: Discriminant) -> float:
        """The exact error of a fitted rule on new data."""
        low, high, sd = self.score_law(fit)
        return (_below(low / sd) + _below(-high / sd)) / 2

    def angle(self, fit: Discriminant) -> float:
        """Degrees between the fitted direction and the best, which is the first axis."""
        return math.degrees(math.atan2(np.linalg.norm(fit.coef[1:]), fit.coef[0]))

    def conclusion(self) -> str:
        return (
            f"{self.cases.conclusion()} The classes differ in the first coordinate alone, and no rule can get fewer "
            f"than {percent(self.bayes_error)} of new cases wrong."
        )

    def key_figures(self) -> dict[str, Any]:
        return self.cases.key_figures() | {"Bayes error": self.bayes_error}

    def tables(self) -> list[ResultTable]:
        return self.cases.tables()

    def method_description(self) -> str:
        return descriptions.of_example(self)

    def _draw(self, n: int, stream: int) -> Cases:
        # A coordinate at a time, so that a higher d only adds to the sample.
        values = np.random.default_rng([self.seed, stream]).standard_normal((self.d, n)).T
        labels = (np.arange(n) >= n // 2).astype(int)
        values[:, 1:] *= self.noise
        values[:, 0] += self.shift * (2 * labels - 1)
        return Cases.numbered(values, labels)


def two_gaussians(
    *, d: int, n: int = 40, shift: float = 1, noise: float = 0.6, seed: int = 0
) -> TwoGaussians:
    """Simulate Marron's two classes, which differ in the first of `d` coordinates alone.

    Parameters
    ----------
    d : int
        The dimension. With the same `seed`, a higher one adds coordinates to the same sample.
    n : int
        The number of cases, half of them in each class.
    shift : float
        The classes' means in the first coordinate are ∓ this.
    noise : float
        The standard deviation of the other coordinates.
    seed : int
        Fixes the draw.

    Returns
    -------
    TwoGaussians

    Examples
    --------
    >>> example = ex.two_gaussians(d=100)
    >>> example.X.shape, round(example.bayes_error, 3)
    ((40, 100), 0.159)
    """
    n, d = whole_number("n", n, 4), whole_number("d", d, 1)
    if max(n, NEW_CASES) * d > MOST_COORDINATES:
        raise InputError(f"d must be at most {MOST_COORDINATES // max(n, NEW_CASES):,} for {n:,} cases.")
    shift, noise = number_between("shift", shift, 0), number_between("noise", noise, 0)
    return TwoGaussians(n, d, shift, noise, whole_number("seed", seed, 0))


@dataclass(frozen=True, eq=False)
class DimensionSweep(Result):
    """The errors of linear rules as dimensions are added.

    Attributes
    ----------
    dimensions : ndarray
        The values of d.
    errors : dict of str to ndarray
        Each method's error at each d, or NaN where it cannot be fitted. For `two_gaussians` it is exact, and for
        data it is cross-validated.
    training_errors : dict of str to ndarray
        The same on the training cases.
    angles : dict of str to ndarray, or None
        For `two_gaussians`, the degrees between the fitted and the best direction.
    bayes_error : float or None
        For `two_gaussians`, the least error that any rule can have.
    """

    cases: Cases
    dimensions: Array
    errors: dict[str, Array]
    training_errors: dict[str, Array]
    penalty: float
    seed: int
    example: TwoGaussians | None = None
    angles: dict[str, Array] | None = None
    repeats: int = 1

    @property
    def n(self) -> int:
        return self.cases.n

    @property
    def bayes_error(self) -> float | None:
        return None if self.example is None else self.example.bayes_error

    @property
    def fitted_methods(self) -> list[str]:
        """Those that could be fitted at some d."""
        return [method for method, errors in self.errors.items() if not np.isnan(errors).all()]

    @property
    def error_name(self) -> str:
        return "held-out error" if self.example is None else "error on new data"

    def conclusion(self) -> str:
        place = f"At d = {self.dimensions[-1]:,}"
        last = sorted(
            (line[-1], METHODS[name]) for name, line in self.errors.items() if np.isfinite(line[-1])
        )
        if not last:
            return f"{place} none of the rules can be fitted."
        least, greatest = (f"{percent(error)} ({method})" for error, method in (last[0], last[-1]))
        extent = f"is {least}" if len(last) == 1 else f"runs from {least} to {greatest}"
        return f"{place} the {self.error_name} {extent}."

    def key_figures(self) -> dict[str, Any]:
        figures = {"cases": self.n, "highest dimension": self.dimensions[-1]}
        return figures | ({} if self.example is None else {"Bayes error": self.bayes_error})

    def tables(self) -> list[ResultTable]:
        return [discriminant_tables.errors_by_dimension(self)]

    def method_description(self) -> str:
        data, sweep = descriptions.of_cases(self.cases), descriptions.of_sweep(self)
        if self.example is not None:
            return f"{self.example.method_description()} {data} {sweep}"
        return f"{data} {sweep} {descriptions.of_folds(self.cases, self.seed)}"


@takes_one_channel
def error_by_dimension(
    X: Any,
    y: ArrayLike | None = None,
    *,
    methods: Sequence[str] = tuple(METHODS),
    penalty: float = DEFAULT_PENALTY,
    repeats: int = 1,
    subjects: Any = None,
    seed: int = 0,
) -> DimensionSweep:
    """Trace the error of each linear rule as dimensions are added.

    Parameters
    ----------
    X : Curves, Cases, DataFrame, array_like or TwoGaussians
        The rules are fitted to its first d columns, or to d evenly spread points of curves.
    y : array_like, optional
        The labels, unless `X` has them.
    methods : sequence of str
        Those of `discriminant`. By default, all.
    penalty : float
        Of the SVM and DWD.
    repeats : int
        For `two_gaussians`, how many samples are averaged.
    subjects : array_like, str or False, optional
        Whose each case is, as for `as_cases`. A subject's cases share a fold.
    seed : int
        Fixes the folds.

    Returns
    -------
    DimensionSweep

    Examples
    --------
    >>> sweep = ex.error_by_dimension(ex.two_gaussians(d=100), methods=["global"])
    >>> print(sweep.training_errors["global"][-1], sweep.errors["global"][-1] > sweep.bayes_error)
    0.0 True
    """
    methods = [one_of("method", method, METHODS) for method in methods]
    repeats, seed = whole_number("repeats", repeats, 1, 10_000), whole_number("seed", seed, 0)
    penalty = number_between("penalty", penalty, 1e-7, 1e7)
    if isinstance(X, TwoGaussians):
        return _example_sweep(X, methods, penalty, repeats)
    cases = two_classes(as_cases(X, y, subjects=subjects))
    # Held-out errors peak where d is the size of a training fold.
    trained = round(np.mean([(cases.folds(seed) != fold).sum() for fold in np.unique(cases.folds(seed))]))
    dimensions = _dimensions(cases.d, 14, trained + np.array([-8, -2, 6]), cases.n - 1)
    dimensions = dimensions[dimensions >= (1 if cases.curves is None else 2)]
    found = np.full((2, len(methods), len(dimensions)), np.nan)
    for step, d in enumerate(dimensions):
        thinned = cases.thinned(d)
        for row, method in enumerate(methods):
            with progress.part(step * len(methods) + row, found[0].size), suppress(InputError):
                rule = discriminant(thinned, method=method, penalty=penalty, seed=seed)
                found[:, row, step] = rule.cv_error, rule.training_error
    errors, training = (dict(zip(methods, part, strict=True)) for part in found)
    return DimensionSweep(cases, dimensions, errors, training, penalty, seed)


def _example_sweep(example: TwoGaussians, methods: list[str], penalty: float, repeats: int) -> DimensionSweep:
    dimensions = _dimensions(example.d, 25, example.n + np.array([-10, -6, -4, -3, -2, -1, 0, 2, 5, 9]))
    found = np.full((repeats, 3, len(methods), len(dimensions)), np.nan)
    for repeat in range(repeats):
        for step, d in enumerate(dimensions):
            progress.report((repeat + step / len(dimensions)) / repeats)
            sample = replace(example, d=int(d), seed=example.seed + repeat)
            for row, method in enumerate(methods):
                with progress.uncounted(), suppress(InputError):
                    rule = discriminant(sample.cases, method=method, penalty=penalty)
                    found[repeat, :, row, step] = (
                        sample.true_error(rule),
                        rule.training_error,
                        sample.angle(rule),
                    )
    errors, training, angles = (dict(zip(methods, part, strict=True)) for part in found.mean(axis=0))
    return DimensionSweep(
        example.cases, dimensions, errors, training, penalty, example.seed, example, angles, repeats
    )


def _dimensions(highest: int, count: int, *also: ArrayLike) -> Array:
    return np.unique(np.clip(np.r_[log_spaced(highest, count), *also], 1, highest))


def _below(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2
