"""A study's replicates, their means with Monte Carlo errors, and both as tidy tables."""

from collections import Counter
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.memo import cached_property
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.studies import reporting
from explorer.stats.studies.design import Design
from explorer.stats.studies.intervals import Support


@dataclass(frozen=True, eq=False)
class StudyResult(Result):
    """The replicates of a Monte Carlo study, and their means.

    Attributes
    ----------
    replicates : int
        How many are finished.
    cells : list of dict
        Every combination of the grid's values.
    measures : tuple of str
        The names of the numbers that the experiment gives.
    values : ndarray
        Replicates × cells × measures. A value is NaN where its replicate failed or left that measure out, and
        then enters no summary.
    mean, se, theory : ndarray
        Cells × measures: the means, their standard errors, and what theory says, or NaN.
    interval : ndarray
        The lower and the upper ends of each mean's 95% interval.
    slope, slope_se : ndarray
        Of log mean on the log of the grid's first setting, as combinations of the other settings × measures.
    failed : ndarray
        How many replicates failed in each cell.
    failures : dict of str to int
        Each reason with its count, the commonest first.
    summary : dict of str to ndarray
        Columns, with a row for each cell and measure.
    table : dict of str to ndarray
        Columns, with a row for each replicate, cell and measure.
    """

    design: Design
    measures: tuple[str, ...]
    values: Array
    failed_tasks: dict[int, str]

    @property
    def replicates(self) -> int:
        return len(self.values)

    @property
    def cells(self) -> list[dict[str, Any]]:
        return [dict(cell) for cell in self.design.cells]

    @property
    def failed(self) -> Array:
        """How many replicates failed, in each cell."""
        cells = self.values.shape[1]
        return np.bincount(np.fromiter(self.failed_tasks, int) % cells, minlength=cells)

    @property
    def failures(self) -> dict[str, int]:
        """Each reason with its count, the commonest first."""
        return dict(Counter(self.failed_tasks.values()).most_common())

    @property
    def count(self) -> Array:
        return (~np.isnan(self.values)).sum(axis=0)

    @property
    def mean(self) -> Array:
        return self._moments[0]

    @property
    def se(self) -> Array:
        return self._moments[1]

    @property
    def interval(self) -> Array:
        """The lower and upper ends of each mean's 95% interval."""
        cubes = np.nansum(self._in_errors(slice(None)) ** 3, axis=0)
        return self.support.interval(self.mean, self.se, self.count, cubes)

    @cached_property
    def support(self) -> Support:
        return Support.of(self.design.experiment, self.values)

    def _in_errors(self, cells: Any) -> Array:
        """The values less their mean, in its standard errors, so that no cube overflows."""
        return (self.values[:, cells] - self.mean[cells]) / _unit(self.se[cells])

    @property
    def theory(self) -> Array:
        """NaN where there is none."""
        rows = [
            [cell.get(name, np.nan) if isinstance(cell, dict) else cell for name in self.measures]
            for cell in self.design.expected
        ]
        return np.array(rows, float)

    @property
    def x(self) -> Array | None:
        """The values of the grid's first setting, if they are numbers."""
        values = next(iter(self.design.grid.values()), (None,))
        numeric = all(
            isinstance(v, Real) and not isinstance(v, bool) and np.isfinite(float(v)) for v in values
        )
        return np.array(values, float) if numeric else None

    @property
    def slope(self) -> Array:
        """Of log mean on log x, as combinations of the other settings × measures. NaN unless both are positive."""
        return self._slopes[0]

    @property
    def slope_se(self) -> Array:
        """By the delta method over whole replicates, since the cells of one share a seed."""
        return self._slopes[1]

    def running(self, cells: Any, counts: Array) -> tuple[Array, Array]:
        """The means and intervals that these `cells` had after each of `counts` replicates."""
        centred = self.values[:, cells] - self.mean[cells]
        known = np.nan_to_num(centred)
        size, total, squares = (x.cumsum(axis=0)[counts - 1] for x in (~np.isnan(centred), known, known**2))
        shift, se = _mean_and_error(size, total, squares)
        unit = _unit(self.se[cells])
        cubes = (np.nan_to_num(self._in_errors(cells)) ** 3).cumsum(axis=0)[counts - 1]
        cubes += shift / unit * (2 * size * (shift / unit) ** 2 - 3 * squares / unit**2)
        mean = self.mean[cells] + shift
        return mean, self.support.interval(mean, se, size, cubes * (unit / _unit(se)) ** 3)

    @property
    def summary(self) -> dict[str, Array]:
        """Columns, with a row for each cell and measure."""
        cell, measure = np.indices(self.mean.shape).reshape(2, -1)
        low, high = self.interval
        numbers = {"mean": self.mean, "se": self.se, "low": low, "high": high, "theory": self.theory}
        return (
            self._keys(cell, measure)
            | {name: values.ravel() for name, values in numbers.items()}
            | {"replicates": self.count.ravel(), "failed": self.failed[cell]}
        )

    @property
    def table(self) -> dict[str, Array]:
        """Columns, with a row for each replicate, cell and measure. A failed one has its reason and no value."""
        reasons = np.full(self.values.shape[:2], "", object)
        reasons.flat[list(self.failed_tasks)] = list(self.failed_tasks.values())
        replicate, cell, measure = np.nonzero(~np.isnan(self.values) | (reasons != "")[..., None])
        seeds = np.array([self.design.seed_of(index) for index in range(self.replicates)], np.int64)
        return self._keys(cell, measure) | {
            "replicate": replicate + 1,
            "seed": seeds[replicate],
            "value": self.values[replicate, cell, measure],
            "failure": reasons[replicate, cell],
        }

    def conclusion(self) -> str:
        return reporting.conclusion(self)

    def key_figures(self) -> dict[str, Any]:
        return {
            "replicates": self.replicates,
            "cells of the grid": len(self.design.cells),
            "failed fits": len(self.failed_tasks),
        }

    def tables(self) -> list[ResultTable]:
        return reporting.tables(self)

    def method_description(self) -> str:
        return reporting.method_description(self)

    def _keys(self, cell: Array, measure: Array) -> dict[str, Array]:
        return {name: values[cell] for name, values in self.design.columns().items()} | {
            "measure": np.array(self.measures, object)[measure]
        }

    @cached_property
    def _moments(self) -> Array:
        moments = _column_moments(self.values)
        moments.flags.writeable = False
        return moments

    @property
    def _slopes(self) -> Array:
        x, (replicates, cells, measures) = self.x, self.values.shape
        steps = len(next(iter(self.design.grid.values()), (None,)))
        shape = steps, cells // steps, measures
        if x is None or x.min() <= 0 or x.min() == x.max():
            return np.full((2, *shape[1:]), np.nan)
        spread = np.log(x) - np.log(x).mean()
        weights = spread / (spread @ spread)
        mean = np.where(self.mean > 0, self.mean, np.nan)
        influence = np.nan_to_num(self.values / mean - 1) * replicates / np.maximum(self.count, 1)
        slope = np.tensordot(weights, np.log(mean).reshape(shape), 1)
        se = _column_moments(np.tensordot(influence.reshape(replicates, *shape), weights, (1, 0)))[1]
        return np.array([slope, np.where(np.isnan(slope), np.nan, se)])


def _column_moments(values: Array) -> Array:
    size = (~np.isnan(values)).sum(axis=0)
    centre = np.nansum(values, axis=0) / np.maximum(size, 1)
    shift, se = _mean_and_error(size, np.zeros(size.shape), np.nansum((values - centre) ** 2, axis=0))
    return np.array([centre + shift, se])


def _mean_and_error(size: Array, total: Array, squares: Array) -> tuple[Array, Array]:
    """From sums of centred values. A mean needs one value, and its error two."""
    mean = total / np.where(size > 0, size, np.nan)
    return mean, np.sqrt(
        np.maximum(squares - total * mean, 0) / np.where(size > 1, size * (size - 1), np.nan)
    )


def _unit(se: Array) -> Array:
    return np.where(se > 0, se, 1)
