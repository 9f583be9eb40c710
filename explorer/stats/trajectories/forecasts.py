"""A forecast for every subject, a fixed time after their own last visit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from explorer.stats.checks import Array
from explorer.stats.naming import CurveNaming
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.results import Result
from explorer.stats.trajectories.cohort import Cohort
from explorer.stats.trajectories.law import PathValues
from explorer.stats.words import count, paragraph, some_listed


@dataclass(frozen=True, eq=False)
class Forecasts(Result):
    """What each subject's value is expected to be, so far `ahead` of their last visit.

    Attributes
    ----------
    ids, times : ndarray
        Each curve's id, and the time of its forecast.
    cut_short : ndarray
        True where the data end sooner than that. The forecast is then for their end.
    expected : ndarray
        The forecasts.
    band, interval : tuple of ndarray
        The lower and upper limits: for the path, and for a measurement, which adds the noise.
    """

    cohort: Cohort
    naming: CurveNaming
    visit_counts: Array
    last_times: Array
    times: Array
    found: PathValues
    ahead: float
    level: float

    @property
    def ids(self) -> Array:
        return self.naming.ids

    @property
    def cut_short(self) -> Array:
        return self.times < self.last_times + self.ahead

    @property
    def expected(self) -> Array:
        return self.found.expected()

    @property
    def band(self) -> tuple[Array, Array]:
        return self.found.band(self.level)

    @property
    def interval(self) -> tuple[Array, Array]:
        return self.found.interval(self.level)

    def conclusion(self) -> str:
        cohort, cut = self.cohort, self.ids[self.cut_short].tolist()
        return paragraph(
            f"The {cohort.quantity} is forecast for {count(len(self.times), 'curve')}, "
            f"{cohort.span_text(self.ahead)} after the last visit of each.",
            f"For {count(len(cut), 'curve')} ({some_listed(cut)}) that would be past the end of the data, so the "
            f"forecast is for {cohort.time_text(cohort.grid[-1])} instead."
            if cut
            else "",
        )

    def key_figures(self) -> dict[str, Any]:
        return {"forecasts": len(self.times), "cut short by the end of the data": int(self.cut_short.sum())}

    def tables(self) -> list[ResultTable]:
        def columns() -> Columns:
            own = {"visits": self.visit_counts, "time of the last visit": self.last_times}
            forecasts = self.cohort.path_columns(self.found, self.level)
            timed = self.cohort.curves.naming.per_point(self.times, forecasts)
            return self.naming.per_curve(
                side_by_side(own, timed, {"cut short by the end of the data": self.cut_short})
            )

        about = f"A row for each curve, {self.cohort.span_text(self.ahead)} after its last visit, from all its visits."
        return [ResultTable("Forecasts", about, columns)]

    def method_description(self) -> str:
        return self.cohort.description(self.level)
