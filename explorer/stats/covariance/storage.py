"""Curves kept as m numbers each: values on a grid, or coefficients in a basis."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.checks import Array, InputError, one_of, whole_number
from explorer.stats.curves import Curves, centre, require_varying
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import count

STORAGES = {
    "grid": "evenly spread values",
    "bspline": "least-squares coefficients of cubic B-splines",
    "fourier": "least-squares coefficients of orthonormal Fourier functions",
}
SMALLEST_ORDER = 4
LARGEST_ORDER = 1000


@dataclass(frozen=True, eq=False)
class StoredCurves(Result):
    """Curves that were reduced to m numbers each.

    Attributes
    ----------
    numbers : ndarray
        Curves × m.
    curves : Curves
        The functions that the numbers stand for.
    original : Curves
        The curves that they were made from.
    basis, reader : ndarray or None
        The basis functions as columns, and what turns values on the original grid into coefficients. Grid values
        have neither.

    Methods
    -------
    functional
    """

    numbers: Array
    curves: Curves
    original: Curves
    storage: str
    basis: Array | None = None
    reader: Array | None = None

    def functional(self, weights: Array) -> Array:
        """Turns weights on a stored curve's values into weights on the values that it was made from."""
        return weights if self.basis is None else weights @ self.basis @ self.reader

    def conclusion(self) -> str:
        return (
            f"Each of {count(self.curves.n, 'curve')} at {self.original.m:,} points is kept as "
            f"{self.numbers.shape[1]:,} {STORAGES[self.storage]}."
        )

    def tables(self) -> list[ResultTable]:
        def numbers() -> Columns:
            curves = self.curves
            if self.storage == "grid":
                headers = curves.value_names(curves.grid)
            else:
                kind = "B-spline" if self.storage == "bspline" else "Fourier"
                headers = [f"{kind} coefficient {j + 1}" for j in range(self.numbers.shape[1])]
            return curves.naming.per_curve(dict(zip(headers, self.numbers.T, strict=True)))

        return [
            ResultTable(
                "Stored numbers", f"A row for each curve, with its {STORAGES[self.storage]}.", numbers
            )
        ]


def largest_order(curves: Curves, storage: str) -> int:
    """A basis needs two points for each function, or it would swing freely between them."""
    one_of("storage", storage, STORAGES)
    points_each = 1 if storage == "grid" else 2
    if curves.m < 2 * SMALLEST_ORDER * points_each:
        raise InputError(
            f"Coarsening these curves takes at least {2 * SMALLEST_ORDER * points_each} points, "
            f"and they have {curves.m}: choose data on a finer grid."
        )
    return min(curves.m // points_each, LARGEST_ORDER)


@takes_one_channel
def stored_as(curves: Curves, *, m: int, storage: str = "grid") -> StoredCurves:
    """Reduce each curve to `m` numbers.

    Parameters
    ----------
    curves : Curves
        Two or more.
    m : int
        From 4 to the size of the grid, or to half of that for a basis; and at most 1,000.
    storage : {"grid", "bspline", "fourier"}
        Evenly spread values, or the coefficients of a least-squares fit by cubic B-splines or by orthonormal
        Fourier functions.

    Returns
    -------
    StoredCurves

    Examples
    --------
    >>> ex.stored_as(ex.load_curves("growth"), m=8, storage="bspline").numbers.shape
    (93, 8)
    """
    require_varying(curves, 2)
    m = whole_number("m", m, SMALLEST_ORDER, largest_order(curves, storage))
    if storage == "grid":
        thinned = curves.thinned(m)
        return StoredCurves(thinned.values, thinned, curves, storage)
    length = curves.grid[-1] - curves.grid[0]
    position = (curves.grid - curves.grid[0]) / length
    basis = _bsplines(position, m) if storage == "bspline" else _fourier(position, m) / np.sqrt(length)
    weighted = basis.T * curves.weights
    gram = weighted @ basis
    # The ridge matters only where a wide gap in the grid leaves the basis undetermined.
    reader = np.linalg.inv(gram + 1e-12 * np.diag(gram.diagonal())) @ weighted
    numbers = centre(curves.values) @ reader.T + reader @ curves.values.mean(axis=0)
    return StoredCurves(numbers, replace(curves, values=numbers @ basis.T), curves, storage, basis, reader)


def _bsplines(position: Array, count: int) -> Array:
    from scipy.interpolate import BSpline

    knots = np.r_[0, 0, 0, np.quantile(position, np.linspace(0, 1, count - 2)), 1, 1, 1]
    return BSpline.design_matrix(position, knots, 3).toarray()


def _fourier(position: Array, count: int) -> Array:
    """1, √2 sin 2πt, √2 cos 2πt, √2 sin 4πt, …"""
    order = np.arange(count)
    waves = np.cos(2 * np.pi * np.outer(position, (order + 1) // 2) - np.pi / 2 * (order % 2))
    return waves * np.where(order == 0, 1, np.sqrt(2))
