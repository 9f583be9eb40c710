"""How two channels of the same curves vary together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.axis_words import axis_title, point_text
from explorer.stats.checks import Array, InputError
from explorer.stats.curves import Curves, centre, require_curves, require_varying
from explorer.stats.grids import spread_indices
from explorer.stats.preparation.summary import SURFACE_POINTS
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import some_listed


@dataclass(frozen=True, eq=False)
class CrossCorrelation(Result):
    """The correlation of one channel at s with another at t, across the curves.

    Attributes
    ----------
    channels : tuple of str
        The names of the two.
    grid : ndarray
        At most 120 of the curves' points.
    covariance, correlation : ndarray
        A row for each point of the first channel, and a column for each point of the second. The correlation is 0
        wherever one of them does not vary.
    at_same_t : ndarray
        The diagonal of `correlation`.
    strongest : tuple of float
        The correlation that is farthest from 0, with its point in the first channel and in the second.
    """

    curves: Curves
    channels: tuple[str, str]
    grid: Array
    covariance: Array
    correlation: Array

    @property
    def at_same_t(self) -> Array:
        return self.correlation.diagonal()

    @property
    def strongest(self) -> tuple[float, float, float]:
        row, column = np.unravel_index(np.abs(self.correlation).argmax(), self.correlation.shape)
        return float(self.correlation[row, column]), float(self.grid[row]), float(self.grid[column])

    def conclusion(self) -> str:
        (first, second), (strongest, *points) = self.channels, self.strongest
        s, t = (point_text(self.curves.t_name, self.grid, point) for point in points)
        extremes = f"runs from {self.at_same_t.min():.2f} to {self.at_same_t.max():.2f}"
        if s == t:
            return f"At the same point, the correlation of {first} and {second} {extremes}; it is strongest at {s}."
        return (
            f"At the same point, the correlation of {first} and {second} {extremes}. The strongest of all, "
            f"{strongest:.2f}, is between {first} at {s} and {second} at {t}."
        )

    def key_figures(self) -> dict[str, Any]:
        return {
            "curves": self.curves.n,
            "lowest correlation at the same point": self.at_same_t.min(),
            "highest correlation at the same point": self.at_same_t.max(),
            "strongest correlation of any two points": self.strongest[0],
        }

    def tables(self) -> list[ResultTable]:
        (first, second), naming = self.channels, self.curves.naming

        def pairs() -> Columns:
            columns = {}
            for channel, points in zip(
                self.channels, np.meshgrid(self.grid, self.grid, indexing="ij"), strict=True
            ):
                places = naming.per_point(points.ravel(), {})
                columns |= {f"{header} in {channel}": entries for header, entries in places.items()}
            return columns | {"covariance": self.covariance.ravel(), "correlation": self.correlation.ravel()}

        return [
            ResultTable(
                "Correlation at the same point",
                f"A row for each point, with the correlation of {first} and {second} there.",
                lambda: naming.per_point(self.grid, {f"correlation of {first} and {second}": self.at_same_t}),
            ),
            ResultTable(
                "Cross-correlation", f"A row for each point of {first} with each of {second}.", pairs
            ),
        ]

    def method_description(self) -> str:
        curves, (first, second) = self.curves, self.channels
        pooled = " The classes were pooled, so that their differences count too." * (len(curves.classes) > 1)
        return (
            f"The cross-correlation of {first} and {second} (Ramsay and Silverman, 2005) was Pearson's, across all the "
            f"{curves.n:,} single curves, for each pair of {len(self.grid):,} points of {axis_title(curves.t_name)}."
            f"{pooled} The strongest was picked from all those pairs, and so overstates the true one there."
        )


def cross_correlation(curves: Curves, *, channels: Sequence[str] | None = None) -> CrossCorrelation:
    """Correlate one channel at each point with another at each point.

    It describes the curves. `distance_correlation` of the two channels tests whether they depend on each other.

    Parameters
    ----------
    curves : Curves
        At least three, with several channels. Sparse curves are refused.
    channels : pair of str, optional
        By default the first two.

    Returns
    -------
    CrossCorrelation

    Examples
    --------
    >>> found = ex.cross_correlation(ex.load_curves("gait"))
    >>> found.channels, round(found.strongest[0], 2)
    (('hip', 'knee'), 0.63)
    """
    require_curves(curves)
    names = tuple(curves.channels[:2] if channels is None else channels)
    if isinstance(channels, str) or len(names) != 2 or names[0] == names[1]:
        raise InputError(
            f"This takes two different channels, and the curves have {some_listed(curves.channels)}."
        )
    columns, deviations = spread_indices(curves.m, SURFACE_POINTS), []
    for own in map(curves.channel, names):
        require_varying(own, 3)
        if own.sparse:
            raise InputError(
                "Much of these curves is filled in, channel by channel, so their correlation at two points would "
                "come from the filling: crop them to a range in which most were measured."
            )
        deviations.append(centre(own.values.take(columns, axis=1)) / np.sqrt(curves.n - 1))
    covariance = deviations[0].T @ deviations[1]
    sd_products = np.outer(*(np.linalg.norm(own, axis=0) for own in deviations))
    correlation = np.divide(covariance, sd_products, out=np.zeros_like(covariance), where=sd_products > 0)
    return CrossCorrelation(curves, (names[0], names[1]), curves.grid[columns], covariance, correlation)
