"""B-spline and Fourier bases, and least squares in them at every size."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer.stats.attributes import as_numbers
from explorer.stats.checks import Array, InputError, whole_number
from explorer.stats.lasso.bases import Basis
from explorer.stats.memo import cached_property
from explorer.stats.progress import report
from explorer.stats.regularisation.fit_words import DEGREES
from explorer.stats.regularisation.observations import Observations
from explorer.stats.regularisation.rows import DenseRows, LocalRows, whitened
from explorer.stats.regularisation.spline_basis import SplineBasis
from explorer.stats.regularisation.tuning import CAUTION
from explorer.stats.regularisation.whitening import Whitening
from explorer.stats.words import count

BSPLINE, FOURIER = KINDS = "bspline", "fourier"
MOST_FUNCTIONS = 200
MOST_FOURIER_CELLS = 40_000_000  # rows × functions
EVERY_SIZE_UP_TO, SIZE_STEP = 40, 1.05  # the numbers of B-splines that are tried
WORST_CONDITION = 1e10
EXACT_FIT = 1e-11  # of the total sum of squares: a smaller residual is rounding error


@dataclass(frozen=True, repr=False)
class RegressionBasis(Basis):
    """With the constant in its span. The functions take (x − `low`)/`span`, and `splines` is None for Fourier's."""

    span: float
    splines: SplineBasis | None

    @property
    def periodic(self) -> bool:
        return self.splines is None or self.splines.periodic

    @property
    def noun(self) -> str:
        if self.splines is None:
            return "Fourier function"
        return f"{'periodic ' * self.periodic}{DEGREES[self.splines.order]} B-spline"

    @property
    def knots(self) -> Array:
        return np.zeros(0) if self.splines is None else self.low + self.span * self.splines.knots

    def __call__(self, x: object) -> Array:
        points = as_numbers(x, name="x").ravel()
        return self.rows(np.nan_to_num(points, nan=self.low)).dense + 0 * points[:, None]

    def rows(self, x: Array) -> DenseRows | LocalRows:
        unit = (x - self.low) / self.span
        return DenseRows(_fourier(unit, self.size)) if self.splines is None else self.splines.rows(unit)

    def conclusion(self) -> str:
        return f"The basis is of {count(self.size, self.noun)} of {self.argument.name}."


def _fourier(unit: Array, size: int) -> Array:
    """1, sin 2πu, cos 2πu, sin 4πu, …"""
    waves = np.cumprod(np.broadcast_to(np.exp(2j * np.pi * unit)[:, None], (len(unit), size // 2)), axis=1)
    columns = np.ones((len(unit), size))
    columns[:, 1::2], columns[:, 2::2] = waves.imag, waves.real[:, : (size - 1) // 2]
    return columns


@dataclass(frozen=True, eq=False)
class LeastSquares:
    coefficients: Array
    score: float


@dataclass(frozen=True, eq=False)
class BasisSearch:
    """The fits of one response in one kind of basis. `distinct` has the different (x − least x)/`span`, in order."""

    data: Observations
    whitening: Whitening | None
    kind: str
    order: int
    periodic: bool
    span: float
    distinct: Array

    @property
    def size_range(self) -> tuple[int, int]:
        least, most = self._size_limits
        return least, len(self._fourier_fits) if self.kind == FOURIER else most

    @property
    def _size_limits(self) -> tuple[int, int]:
        """The rows may determine fewer functions than the most."""
        most = min(len(self.distinct), MOST_FUNCTIONS)
        if self.kind == FOURIER:
            return 1, min(most, max(MOST_FOURIER_CELLS // len(self.data.used), 1))
        return 2 * self.order, most

    def basis(self, size: int) -> RegressionBasis:
        splines = None
        if self.kind == BSPLINE:
            # Knots at quantiles leave data under every function, however unevenly x is spread.
            places = np.append(self.distinct, 1) if self.periodic else self.distinct
            intervals = size if self.periodic else size - (2 * self.order - 1)
            ranks = np.arange(len(places))
            knots = np.interp(np.linspace(0, ranks[-1], intervals + 1), ranks, places)
            splines = SplineBasis(knots, self.order, self.periodic)
        low, high = self.data.x[self.data.used[[0, -1]]].tolist()
        return RegressionBasis(self.kind, size, low, high, self.data.predictors[0], self.span, splines)

    def fit(self, size: int) -> LeastSquares:
        """It starts no search among the other sizes, but draws on one that was made."""
        size = whole_number("size", size, *self._size_limits)
        if "_fourier_fits" not in vars(self) and (fit := self._least_squares(size)) is not None:
            return fit
        if self.kind == FOURIER:
            return self._fourier_fits[whole_number("size", size, *self.size_range) - 1]
        raise InputError(
            f"These rows do not determine {count(size, self.basis(size).noun)}: take fewer, or a lower order."
        )

    @cached_property
    def tried(self) -> dict[int, LeastSquares]:
        """By size, up to half the number of rows."""
        least, most = self.size_range
        most = max(min(most, len(self.data.used) // 2), least)
        if self.kind == FOURIER:
            return dict(enumerate(self._fourier_fits[:most], 1))
        fits = {least: self.fit(least)}
        for size in _sizes_between(least, most):
            report((size / most) ** 2)
            if (fit := self._least_squares(size)) is not None:
                fits[size] = fit
        return fits

    @property
    def best_size(self) -> int:
        return min(self.tried, key=lambda size: self.tried[size].score)

    @cached_property
    def _level(self) -> float:
        """It is taken from y first, so that a large mean costs no digits and a constant is fitted exactly."""
        return float(np.median(self.data.y[self.data.used]))

    def _least_squares(self, size: int) -> LeastSquares | None:
        inverse, coordinates, total = self._orthonormalised(size)
        if len(coordinates) < size:
            return None
        # B-splines sum to 1, and the first Fourier function is 1.
        constant = np.ones(size) if self.kind == BSPLINE else np.arange(size) == 0
        return LeastSquares(coordinates @ inverse + self._level * constant, self._score(coordinates, total))

    @cached_property
    def _fourier_fits(self) -> list[LeastSquares]:
        """Each basis begins with the smaller ones, so one factorisation serves all."""
        inverse, coordinates, total = self._orthonormalised(self._size_limits[1])
        coefficients = np.cumsum(coordinates[:, None] * inverse, axis=0)
        coefficients[:, 0] += self._level
        return [
            LeastSquares(row[:size], self._score(coordinates[:size], total))
            for size, row in enumerate(coefficients, 1)
        ]

    def _orthonormalised(self, size: int) -> tuple[Array, Array, float]:
        """L⁻¹ for XᵀX = LLᵀ, L⁻¹Xᵀy and yᵀy, for as many of the first functions as the rows determine."""
        from scipy.linalg import lapack

        x, y = self.data.x[self.data.used], self.data.y[self.data.used] - self._level
        rows, y = whitened(self.basis(size).rows(x), y, self.whitening)
        gram = rows.gram()
        root, failure = lapack.dpotrf(gram, lower=True)
        factored = failure - 1 if failure else size
        inverse = lapack.dtrtri(root[:factored, :factored], lower=True)[0]
        conditions = gram.diagonal().max() * np.cumsum(np.sum(inverse.clip(-1e100, 1e100) ** 2, axis=1))
        kept = int(np.count_nonzero(conditions < WORST_CONDITION))
        inverse = inverse[:kept, :kept]
        return inverse, inverse @ rows.transposed_times(y)[:kept], float(y @ y)

    def _score(self, coordinates: Array, total: float) -> float:
        """GCV, with the charge for each function that keeps the smoothing spline from interpolating."""
        n, residual = len(self.data.used), max(total - float(coordinates @ coordinates), EXACT_FIT * total)
        return n * residual / max(n - CAUTION * len(coordinates), 1) ** 2


def _sizes_between(least: int, most: int) -> Iterator[int]:
    """After `least`, and up to `most`."""
    size = least
    while size < most:
        size = size + 1 if size < EVERY_SIZE_UP_TO else min(round(size * SIZE_STEP), most)
        yield size
