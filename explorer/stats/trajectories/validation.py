"""How well the last visit of a subject whom the fit has not seen is forecast from their earlier ones."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.headers import level_text, limit_columns, valued
from explorer.stats.progress import part
from explorer.stats.resampling import FOLDS, fold_numbers
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.trajectories.fitting import fit_law
from explorer.stats.trajectories.law import PathValues
from explorer.stats.trajectories.paths import Paths
from explorer.stats.words import count, paragraph, percent


@dataclass(frozen=True, eq=False)
class TrajectoryValidation(Result):
    """Forecasts of each subject's last visit from their earlier ones, by a model that was fitted to other subjects.

    Attributes
    ----------
    rows : ndarray
        The curves that were forecast: those with two visits or more.
    times, measured, predicted : ndarray
        The time of each one's last visit, its value, and the forecast.
    rmse : float
        The root mean square error of the forecasts.
    carried_rmse, mean_rmse : float
        That of carrying the visit before forward, and that of the mean path.

    Methods
    -------
    interval
    coverage
    """

    paths: Paths
    rows: Array
    times: Array
    measured: Array
    carried: Array
    from_mean: Array
    folds: Array  # of all the curves
    found: list[PathValues]  # for each fold that has a forecast, in order

    @classmethod
    def of(cls, paths: Paths, seed: int) -> TrajectoryValidation:
        curves, group, counts = paths.curves, paths.group, paths.visit_counts
        values, grid = np.where(paths.used, curves.values, np.nan), curves.grid
        folds = fold_numbers(
            curves.design, np.where(paths.used, curves.values, values[paths.used].min()), seed
        )
        # A class must keep a subject to learn from.
        learnable = [
            len(np.unique(folds[(group == own) & (counts > 0)])) > 1 for own in range(group.max() + 1)
        ]
        rows = np.flatnonzero((counts > 1) & np.array(learnable)[group])
        if not len(rows):
            raise InputError("The check needs a class with several subjects: choose other classes, or none.")
        rows = rows[np.argsort(folds[rows], kind="stable")]
        earlier, each = values[rows], np.arange(len(rows))
        last = _last_columns(earlier)
        earlier[each, last] = np.nan
        found, from_mean = [], []
        for fold in np.unique(folds[rows]):
            training, held = (folds != fold) & (counts > 0), folds[rows] == fold
            with part(int(fold), FOLDS):
                law = fit_law(values[training], grid, curves.design.select(training))
                own = np.searchsorted(np.unique(group[training]), group[rows[held]])
                found.append(law.given(earlier[held], grid, own).each_at(grid[last[held]]))
                from_mean.append(law.mean_paths(grid).expected()[own, last[held]])
        carried = earlier[each, _last_columns(earlier)]
        return cls(
            paths,
            rows,
            grid[last],
            values[rows, last],
            carried,
            np.concatenate(from_mean),
            folds,
            found,
        )

    @property
    def predicted(self) -> Array:
        return np.concatenate([found.expected() for found in self.found])

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """The lower and upper limits for each measurement."""
        low, high = np.hstack([found.interval(level) for found in self.found])
        return low, high

    def coverage(self, level: float = 0.95) -> float:
        """The share of the measurements that lie within their intervals."""
        low, high = self.interval(level)
        return float(np.mean((low <= self.measured) & (self.measured <= high)))

    def _rmse_of(self, forecasts: Array) -> float:
        return float(np.sqrt(np.mean((forecasts - self.measured) ** 2)))

    @property
    def rmse(self) -> float:
        return self._rmse_of(self.predicted)

    @property
    def carried_rmse(self) -> float:
        return self._rmse_of(self.carried)

    @property
    def mean_rmse(self) -> float:
        return self._rmse_of(self.from_mean)

    def conclusion(self, level: float = 0.95) -> str:
        own, carried, mean = (
            self.paths.cohort.amounts(error)[0] for error in (self.rmse, self.carried_rmse, self.mean_rmse)
        )
        return paragraph(
            f"The last visits of {count(len(self.rows), 'held-out curve')} are forecast with an RMSE of {own}, and "
            f"{percent(self.coverage(level))} of them lie in their {level_text(level)} intervals. Repeating the previous "
            f"visit has an RMSE of {carried}, and the mean path has {mean}.",
            "So the model forecasts worse than simply repeating the previous visit."
            * (self.rmse > self.carried_rmse and own != carried),
        )

    def key_figures(self, level: float = 0.95) -> dict[str, Any]:
        errors = {
            "RMSE of the forecasts": self.rmse,
            "RMSE of the visit before": self.carried_rmse,
            "RMSE of the mean path": self.mean_rmse,
        }
        return {
            "visits forecast": len(self.rows),
            **{valued(name, self.paths.naming): error for name, error in errors.items()},
            f"share within their {level_text(level)} intervals": self.coverage(level),
        }

    def tables(self, level: float = 0.95) -> list[ResultTable]:
        def columns() -> Columns:
            naming, name, order = self.paths.naming, self.paths.cohort.value_name, np.argsort(self.rows)
            own = {
                f"measured {name}": self.measured,
                f"expected {name}": self.predicted,
                **limit_columns(f"a measured {name}", self.interval(level), level),
                "fold": self.folds[self.rows] + 1,
            }
            timed = naming.per_point(self.times[order], {header: own[header][order] for header in own})
            return naming.per_curve(timed, self.rows[order])

        return [ResultTable("Held-out forecasts", "A row for each curve's last visit.", columns)]

    def method_description(self) -> str:
        return paragraph(
            self.paths.cohort.description(),
            f"For the check, the subjects were dealt into {FOLDS} folds (Stone, 1974). The whole fit was repeated "
            "without each fold, and the last visit of each of its curves was forecast from that curve's earlier visits.",
        )


def _last_columns(values: Array) -> Array:
    return values.shape[1] - 1 - np.isnan(values[:, ::-1]).argmin(axis=1)
