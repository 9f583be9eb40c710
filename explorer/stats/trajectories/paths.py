"""The paths of some subjects under a fitted law, whether or not it was fitted to them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, number_between, whole_number
from explorer.stats.curves import Curves
from explorer.stats.memo import cached_property
from explorer.stats.naming import CurveNaming
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.trajectories.cohort import Cohort, curve_ids, last_times
from explorer.stats.trajectories.forecasts import Forecasts
from explorer.stats.trajectories.law import Posterior
from explorer.stats.trajectories.subject import SubjectPath
from explorer.stats.words import count, paragraph


@dataclass(frozen=True, eq=False)
class Paths(Result):
    """Each subject's smooth path, given their own visits.

    Attributes
    ----------
    curves : Curves
        The subjects' visits.
    names : list of str
        Their ids as text. An id that comes again gets a number, as in "7 (2)".
    grid : ndarray
        The points t of the curves that the model was fitted to.
    fitted : ndarray
        Curves × points: the expected values.

    Methods
    -------
    band
    interval
    subject
    forecast
    """

    cohort: Cohort
    curves: Curves
    used: Array  # True for each value that was measured, at a time within the model's range
    remark: str

    @property
    def grid(self) -> Array:
        return self.cohort.grid

    @cached_property
    def group(self) -> Array:
        return self.cohort.group_of(self.curves.labels, self.curves.n)

    @cached_property
    def visit_counts(self) -> Array:
        return np.count_nonzero(self.used, axis=1)

    @cached_property
    def last_times(self) -> Array:
        return last_times(self.curves.grid, self.used)

    @cached_property
    def names(self) -> list[str]:
        return curve_ids(self.curves)

    @cached_property
    def naming(self) -> CurveNaming:
        """No filled value enters a path, so none is marked."""
        return replace(self.curves.naming, mostly_filled=np.zeros(self.curves.n, bool))

    @cached_property
    def posterior(self) -> Posterior:
        visits = np.where(self.used, self.curves.values, np.nan)
        return self.cohort.law.given(visits, self.curves.grid, self.group)

    @cached_property
    def fitted(self) -> Array:
        fitted = self.posterior.on(self.grid).expected()
        fitted.flags.writeable = False
        return fitted

    def band(self, level: float = 0.95) -> tuple[Array, Array]:
        """The lower and upper limits of each path, curves × points. They hold at each point by itself."""
        return self.posterior.on(self.grid).band(level)

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """The same for a further measurement, which adds the noise."""
        return self.posterior.on(self.grid).interval(level)

    def row_of(self, name: object) -> int:
        if str(name) not in self.names:
            raise InputError(f"No curve has the id {name!r}; the first are {', '.join(self.names[:5])}.")
        return self.names.index(str(name))

    def subject(
        self, name: object, *, known: int | None = None, ahead: float | None = None, level: float = 0.95
    ) -> SubjectPath:
        """The path of the subject with this id, from their first `known` visits, or else from all."""
        row = self.row_of(name)
        times, values = self.curves.grid[self.used[row]], self.curves.values[row, self.used[row]]
        return SubjectPath(
            self.cohort,
            f"subject {name}",
            int(self.group[row]),
            times,
            values,
            len(times) if known is None else whole_number("known", known, 0, len(times)),
            self.cohort.reach(ahead),
            number_between("level", level, 0, 1),
        )

    def forecast(self, ahead: float | None = None, *, level: float = 0.95) -> Forecasts:
        """For each subject, so far `ahead` of their last visit: by default a year, or else a fifth of the range."""
        ahead, level = self.cohort.reach(ahead), number_between("level", level, 0, 1)
        times = np.minimum(self.last_times + ahead, self.grid[-1])
        found = self.posterior.each_at(times)
        return Forecasts(
            self.cohort, self.naming, self.visit_counts, self.last_times, times, found, ahead, level
        )

    def conclusion(self) -> str:
        visits = count(int(self.visit_counts.sum()), "visit")
        return paragraph(f"The paths of {count(self.curves.n, 'curve')} rest on {visits}.", self.remark)

    def key_figures(self) -> dict[str, Any]:
        return {"curves": self.curves.n, "visits": int(self.visit_counts.sum())}

    def paths_table(self, level: float = 0.95) -> ResultTable:
        def columns() -> Columns:
            n, grid = self.curves.n, self.grid
            values = self.cohort.path_columns(self.posterior.on(grid), level)
            timed = self.cohort.curves.naming.per_point(np.tile(grid, n), values)
            return self.naming.per_curve(timed, np.repeat(np.arange(n), len(grid)))

        return ResultTable("All paths", "A row for each curve at each point, from all its visits.", columns)

    def tables(self) -> list[ResultTable]:
        return [*self.forecast().tables(), self.paths_table()]

    def method_description(self) -> str:
        return self.cohort.description()
