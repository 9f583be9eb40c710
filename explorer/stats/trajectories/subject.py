"""One subject's path, from some or all of their visits."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.headers import level_text
from explorer.stats.memo import cached_property
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.trajectories.cohort import Cohort
from explorer.stats.trajectories.law import PathValues, Posterior
from explorer.stats.words import count, paragraph

MOST_STAGES = 40  # numbers of known visits at which the band's width is given


@dataclass(frozen=True, eq=False)
class SubjectPath(Result):
    """One subject's smooth path, with a forecast.

    Attributes
    ----------
    times, values : ndarray
        The subject's visits, in order of time.
    known : int
        How many of the first visits were used.
    grid, path : ndarray
        The points t, and the expected value at each.
    band, interval : tuple of ndarray
        The lower and upper limits at each point: for the path, and for a measurement, which adds the noise.
    forecast_time : float
        So far `ahead` of the last visit, known or not; or the end of the data, if that comes first.
    forecast : float
        The expected value at that time.
    forecast_band, forecast_interval : tuple of float
        The limits at that time, for the path and for a measurement.
    width : float
        The band's width, averaged over t.
    """

    cohort: Cohort
    name: str
    group: int
    times: Array
    values: Array
    known: int
    ahead: float
    level: float

    @property
    def grid(self) -> Array:
        return self.cohort.grid

    def _given_first(self, counts: Array) -> Posterior:
        """A row for each number of known visits. The spare time keeps the table from being empty."""
        times, values = np.r_[self.times, self.grid[-1]], np.r_[self.values, np.nan]
        visits = np.where(np.arange(len(times)) < counts[:, None], values, np.nan)
        return self.cohort.law.given(visits, times, np.full(len(counts), self.group))

    @cached_property
    def _posterior(self) -> Posterior:
        return self._given_first(np.array([self.known]))

    @cached_property
    def _on_grid(self) -> PathValues:
        return self._posterior.on(self.grid, 0)

    @cached_property
    def _at_forecast(self) -> PathValues:
        return self._posterior.each_at(np.array([self.forecast_time]))

    @property
    def path(self) -> Array:
        return self._on_grid.expected()

    @property
    def band(self) -> tuple[Array, Array]:
        return self._on_grid.band(self.level)

    @property
    def interval(self) -> tuple[Array, Array]:
        return self._on_grid.interval(self.level)

    @property
    def width(self) -> float:
        return float(self._mean_width(self._on_grid))

    @property
    def _wanted_time(self) -> float:
        return float(self.times[-1] if len(self.times) else self.grid[0]) + self.ahead

    @property
    def forecast_time(self) -> float:
        return min(self._wanted_time, float(self.grid[-1]))

    @property
    def forecast(self) -> float:
        return self._at_forecast.expected().item()

    @property
    def forecast_band(self) -> tuple[float, float]:
        low, high = self._at_forecast.band(self.level)
        return low.item(), high.item()

    @property
    def forecast_interval(self) -> tuple[float, float]:
        low, high = self._at_forecast.interval(self.level)
        return low.item(), high.item()

    @property
    def forecast_text(self) -> str:
        return self.cohort.amounts(*self.forecast_interval, self.forecast)[-1]

    def _mean_width(self, found: PathValues) -> Array:
        low, high = found.band(self.level)
        return np.average(high - low, axis=-1, weights=self.cohort.curves.weights)

    @cached_property
    def stages(self) -> tuple[Array, Array, PathValues]:
        """Numbers of known visits from 0 to all; and for each, the band's mean width and the forecast."""
        counts = np.union1d(np.linspace(0, len(self.times), MOST_STAGES).round().astype(int), [self.known])
        posterior = self._given_first(counts)
        forecasts = posterior.each_at(np.full(len(counts), self.forecast_time))
        return counts, self._mean_width(posterior.on(self.grid)), forecasts

    def _evidence_words(self) -> str:
        total = len(self.times)
        if not self.known:
            return "With no visit known"
        if self.known == total:
            return f"From {count(total, 'visit')}"
        return f"From the first {f'{self.known} ' * (self.known > 1)}of {total} visits"

    def conclusion(self) -> str:
        cohort, level, when = self.cohort, level_text(self.level), self.cohort.time_text(self.forecast_time)
        low, high = self.forecast_interval
        if low < 0 < high and cohort.is_never_negative:
            low = 0
        is_cut_short = self.forecast_time < self._wanted_time
        if len(self.times) and self.ahead and not is_cut_short:
            when += f" ({cohort.span_text(self.ahead)} after the last visit)"
        return paragraph(
            f"The data end too soon for a forecast {cohort.span_text(self.ahead)} ahead, so this one is for their end."
            * is_cut_short,
            f"{self._evidence_words()}, the {cohort.quantity} of {self.name} at {when} is expected "
            f"to be {self.forecast_text}.",
            "A measurement then lies between {} and {}, with probability {}.".format(
                *cohort.amounts(low, high), level
            ),
            self._caution(),
        )

    def _caution(self) -> str:
        least, most = self.cohort.value_range
        if ((least <= self.values) & (self.values <= most)).all():
            return ""
        return "A visit lies outside the data's values, {} to {}, so check it, and trust this less.".format(
            *self.cohort.amounts(least, most)
        )

    def key_figures(self) -> dict[str, Any]:
        at_forecast = self.cohort.path_columns(self._at_forecast, self.level)
        return {
            "visits": len(self.times),
            "visits used": self.known,
            "time of the forecast": self.forecast_time,
            **{header: np.asarray(entry).item() for header, entry in at_forecast.items()},
            "mean width of the band": self.width,
        }

    def tables(self) -> list[ResultTable]:
        cohort, naming = self.cohort, self.cohort.curves.naming

        def path() -> Columns:
            return naming.per_point(self.grid, cohort.path_columns(self._on_grid, self.level))

        def visits() -> Columns:
            used = np.arange(len(self.times)) < self.known
            return naming.per_point(self.times, {f"measured {cohort.value_name}": self.values, "used": used})

        def stages() -> Columns:
            counts, widths, forecasts = self.stages
            columns = cohort.path_columns(forecasts, self.level)
            return {"visits used": counts, "mean width of the band": widths, **columns}

        return [
            ResultTable("Subject's path", f"The path of {self.name}, with a row for each point.", path),
            *([ResultTable("Subject's visits", "A row for each visit.", visits)] if len(self.times) else []),
            ResultTable("Visit by visit", "The forecast from each number of the first visits.", stages),
        ]

    def method_description(self) -> str:
        return self.cohort.description(self.level)
