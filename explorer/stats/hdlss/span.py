"""Coordinates in the span of a sample, where every method's cost is free of the dimension."""

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, InputError, ReadOnlyArrays
from explorer.stats.curves import centre

MOST_OF_BOTH = 2000  # each fold costs the cube of this
# Below this share of the largest, a singular value is rounding error.
NEGLIGIBLE = 1e-11
# The matrix of inner products is several times quicker than an SVD, and loses twice the digits.
WELL_CONDITIONED = 1e-6


@dataclass(frozen=True, eq=False)
class Span(ReadOnlyArrays):
    """The rows are `mean + coordinates @ basis`. The coordinates are principal component scores."""

    mean: Array
    basis: Array
    coordinates: Array

    @property
    def rank(self) -> int:
        return len(self.basis)

    def project(self, rows: Array) -> Array:
        return (rows - self.mean) @ self.basis.T


def span_of(rows: Array) -> Span:
    """Time and memory are linear in the number of columns."""
    n, d = rows.shape
    if min(n, d) > MOST_OF_BOTH:
        raise InputError(f"Either the cases or the dimensions must number at most {MOST_OF_BOTH:,}.")
    centred = centre(rows)
    coordinates, basis = _factors(centred)
    coordinates, basis = coordinates[:, : n - 1], basis[: n - 1]
    # A sign that follows the cases, so that it depends on neither their order nor the solver.
    signs = np.where(np.einsum("ij,ij->j", coordinates, np.abs(coordinates)) < 0, -1.0, 1.0)
    basis *= signs[:, None]
    return Span(rows[0] - centred[0], basis, coordinates * signs)


def _factors(centred: Array) -> tuple[Array, Array]:
    wide = centred.shape[1] >= len(centred)
    short = centred if wide else centred.T
    squares, vectors = np.linalg.eigh(short @ short.T)
    squares, vectors = squares[::-1], np.ascontiguousarray(vectors.T[::-1])
    clear = squares > WELL_CONDITIONED * squares[0]
    # Repeated rows and constant columns leave nothing at all along the other eigenvectors.
    if np.linalg.norm(vectors[~clear] @ short) <= NEGLIGIBLE * np.sqrt(squares[0]):
        vectors, sizes = vectors[clear], np.sqrt(squares[clear])
        if wide:
            return vectors.T * sizes, vectors / sizes[:, None] @ centred
        return (vectors @ short).T, vectors  # with contiguous columns, along which a long table is summed
    left, sizes, right = np.linalg.svd(short.T, full_matrices=False)
    if wide:
        left, right = right.T, left.T
    kept = sizes > NEGLIGIBLE * sizes[0]
    return (left * sizes)[:, kept], right[kept]
