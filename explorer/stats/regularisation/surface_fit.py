"""A fitted thin plate or spline on the sphere."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.attributes import as_numbers
from explorer.stats.checks import Array, InputError, ReadOnlyArrays, whole_number
from explorer.stats.dates import round_dates, value_text
from explorer.stats.memo import remembered
from explorer.stats.regularisation import fit_words
from explorer.stats.regularisation.domains import (
    Plate,
    SiteBasis,
)
from explorer.stats.regularisation.fit import PenalisedFit, Probe
from explorer.stats.regularisation.fit_tables import grid_table, jump_figures, rows_table
from explorer.stats.regularisation.fit_words import smoothness
from explorer.stats.regularisation.regions import Region, region_of
from explorer.stats.regularisation.rows import DenseRows, blocks
from explorer.stats.regularisation.tuning import scores_table
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import listing, paragraph

MAP_SIDE = 40


@dataclass(frozen=True, eq=False)
class Field(ReadOnlyArrays):
    """`mean[i, j]` and `sd[i, j]` are at (`east[j]`, `north[i]`)."""

    east: Array
    north: Array
    mean: Array
    sd: Array


@dataclass(frozen=True, eq=False)
class SurfaceFit(PenalisedFit):
    """A thin-plate spline. λ refers to sites whose box has a longest side of 1.

    It has all that a `PenalisedFit` has.

    Attributes
    ----------
    jump_sizes, jump_sds : ndarray
        The step at each jump, and its posterior standard deviation.
    """

    basis: SiteBasis

    @property
    def jumps(self) -> tuple[Array, ...]:
        return self.basis.domain.jumps if isinstance(self.basis.domain, Plate) else ()

    @property
    def jump_sizes(self) -> Array:
        """The step in f on crossing each jump from left to right, looking from its first point to its second."""
        return self._steps @ self.solution.coef

    @property
    def jump_sds(self) -> Array:
        return np.sqrt(self.solution.variance(DenseRows(self._steps)))

    @property
    def _steps(self) -> Array:
        of_null = self.basis.functions.of_null
        return of_null[len(of_null) - len(self.jumps) :]

    def on_grid(self, *, side: int = MAP_SIDE) -> Field:
        """Over a box about the sites, or the whole globe. Further calls, at any λ, are quick."""
        return remembered(self, ("grid", side), lambda: self._field(whole_number("side", side, 2, 100)))

    def grid_points(self) -> Array:
        axes = (
            np.unique(round_dates(axis, np.ptp(axis))) if variable.is_date else axis
            for variable, axis in zip(self.data.predictors, self._axes(MAP_SIDE), strict=True)
        )
        return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)

    def conclusion(self) -> str:
        over = listing([each.name for each in self.data.predictors])
        return smoothness(self, f"The surface of {self.data.modelled} over {over}")

    def key_figures(self) -> dict[str, Any]:
        places = [f"to the right of the line {line}" for line in self._jump_texts()]
        jumps = jump_figures(self, places, self.jump_sizes, self.jump_sds) if places else {}
        return super().key_figures() | jumps

    def tables(self) -> list[ResultTable]:
        on_map = [grid_table(self, "The surface", "on a grid about the sites")] * (self.data.x.shape[1] == 2)
        return [rows_table(self, "The fit at the sites"), *on_map, scores_table(lambda: self.tuning)]

    def method_description(self) -> str:
        data, domain = self.data, self.basis.domain
        if isinstance(domain, Plate):
            kind = f"thin-plate spline of order {domain.order} (Duchon, 1977; Wahba, 1990)"
            scaled = "Each coordinate was" if np.ptp(domain.scale) else "All coordinates were"
            scale = f"{scaled} divided by {'its own' if np.ptp(domain.scale) else 'the longest'} range."
        else:
            kind, scale = f"spline of order {domain.order} on the sphere (Wahba, 1981)", ""
        return paragraph(
            f"A {kind} of {data.response.name} over {listing([each.name for each in data.predictors])} was fitted to "
            f"{fit_words.rows_used(self.data)}.",
            scale,
            *(f"It could step freely across the line {line}." for line in self._jump_texts()),
            fit_words.loss_sentence(self),
            fit_words.lam_sentence(self),
            fit_words.noise_sentence(self),
            fit_words.band_sentence(self),
        )

    def _jump_texts(self) -> list[str]:
        def text(point: Array) -> str:
            return f"({', '.join(map(value_text, self.data.predictors, point))})"

        return [f"from {text(start)} to {text(end)}" for start, end in self.jumps]

    def _field(self, side: int) -> Field:
        east, north, probe, rest = remembered(self.search, ("grid", side), lambda: self._probe(side))
        link = probe.mean(self.solution).reshape(len(north), -1)
        fit = self._posterior_fit()
        centre = probe.mean(fit.solution)
        variance = probe.variance(fit.solution) + rest * fit.solution.prior_scale
        sd = self.loss.spread(centre, fit._sd(centre, variance))
        return Field(east, north, self.loss.mean(link), sd.reshape(link.shape))

    def _axes(self, side: int) -> tuple[Array, Array]:
        if self.data.x.shape[1] != 2:
            raise InputError("A map needs sites with two coordinates: use predict for three.")
        east, north = self.data.x[self.data.used].T
        return _round_grid(east, side), _round_grid(north, side)

    def _probe(self, side: int) -> tuple[Array, Array, Probe, Array]:
        east, north = self._axes(side)
        points = np.stack(np.meshgrid(east, north), axis=-1).reshape(-1, 2)
        rows, rest = self.basis.rows_and_rest(self.basis.domain.sites(points))
        return east, north, Probe(self.search.problem, rows), rest

    def _points(self, x: Any) -> Array:
        points = np.atleast_2d(site_columns(x))
        if points.shape[1:] != self.data.x.shape[1:]:
            raise InputError(f"x must have {self.data.x.shape[1]} columns, not shape {points.shape}.")
        return points

    def _link(self, points: Array) -> Array:
        return self.basis.values(self.basis.domain.sites(points), self.solution.coef)

    def _variance(self, points: Array) -> Array:
        sites, parts = self.basis.domain.sites(points), []
        for part in blocks(len(sites), len(self.basis.knots)):
            rows, rest = self.basis.rows_and_rest(sites[part])
            parts.append(self.solution.variance(DenseRows(rows)) + rest * self.solution.prior_scale)
        return np.concatenate(parts)


def _round_grid(values: Array, size: int) -> Array:
    step = 10 ** np.floor(np.log10(np.ptp(values) / 7))
    return np.linspace(
        np.floor(values.min() / step + 1e-9) * step, np.ceil(values.max() / step - 1e-9) * step, size
    )


class SphereFit(SurfaceFit):
    """A spline on the sphere. Its methods take latitudes and longitudes as two arguments, or as two columns of one.

    It has all that a `PenalisedFit` has.

    Attributes
    ----------
    jump_sizes, jump_sds : ndarray
        Empty, since only a plane can have a jump.

    Methods
    -------
    predict
    predict_sd
    band
    """

    @property
    def region(self) -> Region | None:
        """None if the sites are spread over the whole globe."""
        return remembered(self.search, "region", lambda: region_of(self.data.x[self.data.used]))

    def predict(self, lat: Any, lon: Any = None) -> Array:
        """The estimate at new places."""
        return super().predict(paired(lat, lon))

    def predict_sd(self, lat: Any, lon: Any = None) -> Array:
        """The posterior standard deviation of the estimate at new places."""
        return super().predict_sd(paired(lat, lon))

    def band(self, lat: Any, lon: Any = None, *, level: float = 0.95) -> Array:
        """Two rows: the ends of Wahba's Bayesian intervals, whose coverage is `level` on average."""
        return super().band(paired(lat, lon), level=level)

    def grid_points(self) -> Array:
        """Only those near the sites, if they are regional."""
        points, region = super().grid_points(), self.region
        if region is None:
            return points
        lon, lat = points[region.is_near(*points.T)].T
        return np.column_stack([region.as_given(lon), lat])

    def _axes(self, side: int) -> tuple[Array, Array]:
        if (region := self.region) is not None:
            return region.axes(2 * side - 1 if region.goes_round else side, side)
        return np.linspace(-180, 180, 2 * side - 1), np.linspace(-90, 90, side)

    def _points(self, x: Any) -> Array:
        return super()._points(x)[:, ::-1]


def site_columns(x: Any) -> Array:
    """A table is converted a column at a time, since one may hold dates."""
    if not hasattr(x, "columns"):
        return as_numbers(x, name="x")
    return np.column_stack([as_numbers(x[name], name=str(name)) for name in x.columns])


def paired(lat: Any, lon: Any) -> Any:
    if lon is None:
        return site_columns(lat)
    north, east = as_numbers(lat, name="lat").ravel(), as_numbers(lon, name="lon").ravel()
    if len(north) != len(east):
        raise InputError(f"There are {len(north)} latitudes and {len(east)} longitudes.")
    return np.column_stack([north, east])
