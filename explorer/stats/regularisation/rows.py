"""Observation functionals applied to a basis: the matrix X with Xᵢⱼ = Lᵢφⱼ, dense or with few entries a row."""

from dataclasses import dataclass
from functools import reduce
from itertools import combinations_with_replacement
from typing import Any, Protocol

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.memo import cached_property
from explorer.stats.regularisation.whitening import Whitening

CELLS_PER_BLOCK = 2_000_000


def blocks(n: int, width: int) -> list[slice]:
    """Slices of `n` rows, small enough that a temporary copy of one costs little memory."""
    step = max(CELLS_PER_BLOCK // max(width, 1), 1)
    return [slice(start, start + step) for start in range(0, max(n, 1), step)]


class Products(Protocol):
    """A matrix X as the solvers need it: its number of rows, Xβ, Xᵀv and XᵀWX."""

    @property
    def n(self) -> int: ...
    def times(self, coef: Array, /) -> Array: ...
    def transposed_times(self, values: Array, /) -> Array: ...
    def gram(self, weights: Array, /) -> Array: ...


@dataclass(frozen=True, eq=False)
class DenseRows:
    dense: Array

    @property
    def n(self) -> int:
        return len(self.dense)

    @property
    def size(self) -> int:
        return self.dense.shape[1]

    def times(self, coef: Array) -> Array:
        return self.dense @ coef

    def transposed_times(self, values: Array) -> Array:
        return self.dense.T @ values

    def gram(self, weights: Array | None = None) -> Array:
        """XᵀWX."""
        if weights is None:
            return self.dense.T @ self.dense
        scaled = (self.dense[part] * np.sqrt(weights[part, None]) for part in blocks(*self.dense.shape))
        return reduce(np.add, (block.T @ block for block in scaled))

    def quadratic(self, matrix: Array) -> Array:
        """The diagonal of X M Xᵀ."""
        parts = (self.dense[part] for part in blocks(*self.dense.shape))
        return np.concatenate([np.einsum("ij,ij->i", block @ matrix, block) for block in parts])


@dataclass(frozen=True, eq=False)
class LocalRows:
    """Runs of rows that touch the same few columns, as B-splines at sorted points do.

    `values` is width × n. Run r starts at row `starts[r]` and touches `columns[:, r]`.
    """

    values: Array
    starts: Array
    columns: Array
    size: int

    @property
    def n(self) -> int:
        return self.values.shape[1]

    @cached_property
    def lengths(self) -> Array:
        return np.concatenate([self.starts[1:], [self.n]]) - self.starts

    @cached_property
    def sparse(self) -> Any:
        from scipy.sparse import csr_array

        columns = np.repeat(self.columns.T, self.lengths, axis=0).ravel()
        row_starts = np.arange(self.n + 1) * len(self.values)
        return csr_array((self.values.T.ravel(), columns, row_starts), shape=(self.n, self.size))

    @property
    def dense(self) -> Array:
        return self.sparse.toarray()

    def times(self, coef: Array) -> Array:
        if coef.ndim > 1:
            return self.sparse @ coef
        return np.einsum("an,an->n", self.values, np.repeat(coef[self.columns], self.lengths, axis=1))

    def transposed_times(self, values: Array) -> Array:
        if values.ndim > 1:
            return self.sparse.T @ values
        sums = np.add.reduceat(self.values * values, self.starts, axis=1)
        return np.bincount(self.columns.ravel(), sums.ravel(), self.size)

    def gram(self, weights: Array | None = None) -> Array:
        weighted = self.values if weights is None else self.values * weights
        width = len(self.values)
        sums = np.empty((width, width, len(self.starts)))
        for a in range(width):
            sums[a, a:] = sums[a:, a] = np.add.reduceat(self.values[a:] * weighted[a], self.starts, axis=1)
        cells = self.columns[:, None] * self.size + self.columns
        return np.bincount(cells.ravel(), sums.ravel(), self.size**2).reshape(self.size, self.size)

    def quadratic(self, matrix: Array) -> Array:
        total = np.zeros(self.n)
        for a, b in combinations_with_replacement(range(len(self.values)), 2):
            entries = matrix[self.columns[a], self.columns[b]] * (1 if a == b else 2)
            total += np.repeat(entries, self.lengths) * self.values[a] * self.values[b]
        return total


@dataclass(frozen=True, eq=False)
class WhitenedRows:
    """WX, which is never held whole: correlation fills in the zeros of X."""

    plain: DenseRows | LocalRows
    whitening: Whitening

    @property
    def n(self) -> int:
        return self.plain.n

    @property
    def dense(self) -> Array:
        return self.whitening.times(self.plain.dense)

    def times(self, coef: Array) -> Array:
        return self.whitening.times(self.plain.times(coef))

    def transposed_times(self, values: Array) -> Array:
        return self.plain.transposed_times(self.whitening.transposed_times(values))

    def gram(self, weights: Array | None = None) -> Array:
        """Only squared loss is whitened, and Newton's method gives all its rows the same weight."""
        return self._gram if weights is None else weights[0] * self._gram

    def quadratic(self, matrix: Array) -> Array:
        return DenseRows(self.dense).quadratic(matrix)

    @cached_property
    def _gram(self) -> Array:
        if not self.whitening.noise.correlated:
            return self.plain.gram(self.whitening.series.weights)
        identity = np.eye(self.plain.size)
        gram = np.hstack(
            [self.transposed_times(self.times(identity[:, part])) for part in blocks(len(identity), self.n)]
        )
        return (gram + gram.T) / 2


Rows = DenseRows | LocalRows | WhitenedRows


def whitened(rows: DenseRows | LocalRows, y: Array, whitening: Whitening | None) -> tuple[Rows, Array]:
    return (rows, y) if whitening is None else (WhitenedRows(rows, whitening), whitening.times(y))


def unwhitened(rows: Rows) -> DenseRows | LocalRows:
    return rows.plain if isinstance(rows, WhitenedRows) else rows
