"""M_α is unchanged by isometries of L², but not, as its finite-dimensional form is, by all invertible maps."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.stats.checks import Array, number_from, one_of
from explorer.stats.curves import Curves
from explorer.stats.grids import unit_positions
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.mahalanobis import Mahalanobis, mahalanobis
from explorer.stats.words import number, percent

ISOMETRIES = {
    "rotation": "Rotate x(t) into its mirror image",
    "shift": "Shift time in a circle",
    "flip": "Flip the sign of the end",
}
DESCRIPTIONS = {
    "rotation": "a rotation of each curve towards its mirror image",
    "shift": "a circular shift of time",
    "flip": "a change of sign at the end of each curve",
}
STEEPEST_TILT = 4


@dataclass(frozen=True, eq=False)
class Invariance(Result):
    """The distances of the same curves, all at one α.

    Attributes
    ----------
    original, isometric, tilted : Mahalanobis
        As given, after the isometry, and after the tilt.

    Methods
    -------
    largest_change
    """

    original: Mahalanobis
    isometric: Mahalanobis
    tilted: Mahalanobis
    isometry: str
    amount: float

    def largest_change(self, after: Mahalanobis) -> float:
        """The largest change of a distance in `isometric` or `tilted`, as a share of the mean distance."""
        return float(np.abs(after.distances - self.original.distances).max() / self.original.distances.mean())

    def conclusion(self) -> str:
        return (
            "The isometry keeps every distance, up to rounding error. "
            f"The tilt moves one by {percent(self.largest_change(self.tilted))} of the mean distance."
        )

    def key_figures(self) -> dict[str, Any]:
        return self.original.key_figures() | {
            "largest change by the isometry, over the mean distance": self.largest_change(self.isometric),
            "largest change by the tilt, over the mean distance": self.largest_change(self.tilted),
        }

    def tables(self) -> list[ResultTable]:
        def distances() -> Columns:
            return self.original.curves.naming.per_curve(
                {
                    "Mahalanobis distance": self.original.distances,
                    "distance after the isometry": self.isometric.distances,
                    "distance after the tilt": self.tilted.distances,
                }
            )

        about = f"Each curve's distance from the mean, always at α = {number(self.original.alpha)}."
        return [ResultTable("Distances", about, distances)]

    def method_description(self) -> str:
        return (
            f"{self.original.method_description()} The distances were computed again, at the same α, after an isometry "
            f"({DESCRIPTIONS[self.isometry]}, by {self.amount:.0%} of its range) and after a tilt that multiplied the "
            f"curves {number(np.exp(STEEPEST_TILT * self.amount))} times as much at their start as at their end."
        )


@takes_one_channel
def invariance(
    curves: Curves, *, isometry: str = "rotation", amount: float = 0.5, alpha: float | None = None
) -> Invariance:
    """Compare the α-Mahalanobis distances before and after an isometry, which keeps them, and a tilt, which does not.

    The tilt multiplies the curves by an exponential in t.

    Parameters
    ----------
    curves : Curves
        At least three.
    isometry : str
        "rotation", "shift" or "flip".
    amount : float
        From 0 to 1: how far both maps go.
    alpha : float, optional
        As in `mahalanobis`.

    Returns
    -------
    Invariance

    Examples
    --------
    >>> maps = ex.invariance(ex.load_curves("growth"))
    >>> maps.largest_change(maps.isometric) < 1e-6 < maps.largest_change(maps.tilted)
    True
    """
    one_of("isometry", isometry, ISOMETRIES)
    number_from("amount", amount, 0, 1)
    original, root = mahalanobis(curves, alpha=alpha), np.sqrt(curves.weights)
    position = unit_positions(curves.grid)
    # With the root of the quadrature weights taken in, an isometry is an orthogonal matrix on any grid.
    moved = _orthogonal_map(curves.values * root, isometry, amount) / root
    tilted = curves.values * np.exp(STEEPEST_TILT * amount * (0.5 - position))
    after = [mahalanobis(replace(curves, values=values), alpha=original.alpha) for values in (moved, tilted)]
    return Invariance(original, after[0], after[1], isometry, amount)


def _orthogonal_map(values: Array, isometry: str, amount: float) -> Array:
    m = values.shape[1]
    if isometry == "shift":
        return np.roll(values, round(amount * m), axis=1)
    if isometry == "flip":
        return values * np.where(np.arange(m) < round((1 - amount) * m), 1, -1)
    side, angle = np.sign((m - 1) / 2 - np.arange(m)), amount * np.pi / 2
    return np.where(side == 0, values, np.cos(angle) * values + np.sin(angle) * side * values[:, ::-1])
