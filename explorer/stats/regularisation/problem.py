"""The part of a penalised problem that does not depend on y, factorised once for every λ.

With f = Σ βⱼφⱼ, every model here minimises (1/n) Σ C(yᵢ, (Xβ)ᵢ) + λβᵀSβ. The kernel gives the φⱼ and S,
the observation functionals give X, and the loss gives C.
"""

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.regularisation.rows import Rows

# The data say nothing of a direction whose share of data, against penalty, is below this.
UNSEEN = 1e-11
UNDETERMINED = (
    "The data do not determine the part of the model that is not penalised: "
    "there are too few distinct points, or one term repeats another."
)


@dataclass(frozen=True, eq=False)
class Problem:
    """Demmler and Reinsch's form: with β = Va, both XᵀX = diag(`information`) and S = diag(`roughness`) in a.

    The first `free` directions span the null space. `vectors` is V, or None for the identity.
    """

    rows: Rows
    information: Array
    roughness: Array
    free: int
    vectors: Array | None = None

    @property
    def n(self) -> int:
        return self.rows.n

    @property
    def strengths(self) -> Array:
        """For each penalised direction that the data see, the λ that halves it."""
        information, roughness = self.information[self.free :], self.roughness[self.free :]
        return (information / roughness)[information > 0] / self.n

    def expand(self, coordinates: Array) -> Array:
        return coordinates if self.vectors is None else self.vectors @ coordinates

    def reduce(self, vector: Array) -> Array:
        return vector if self.vectors is None else self.vectors.T @ vector

    def times(self, coordinates: Array) -> Array:
        """XVa."""
        return self.rows.times(self.expand(coordinates))

    def transposed_times(self, y: Array) -> Array:
        """VᵀXᵀy."""
        return self.reduce(self.rows.transposed_times(y))

    def gram(self, weights: Array) -> Array:
        """VᵀXᵀWXV."""
        return self.reduce(self.reduce(self.rows.gram(weights)).T)

    def precision(self, lam: float | Array) -> Array:
        """The diagonal of XᵀX + nλS; for many λ, a row each."""
        return self.information + self.n * np.multiply.outer(lam, self.roughness)

    def df(self, lam: float | Array) -> Array:
        return (self.information / self.precision(lam)).sum(axis=-1)

    def smooth(self, y: Array, lam: float) -> Array:
        """A(λ)y, the fitted values under squared loss. `y` may have many columns; the identity gives A itself."""
        return self.times((self.transposed_times(y).T * (self.information > 0) / self.precision(lam)).T)


def factorise(rows: Rows, penalty: Array, null: Array) -> Problem:
    """`penalty` is S, and the columns of `null` are coefficients that span its null space."""
    from scipy.linalg import lapack

    gram, (size, free) = rows.gram(), null.shape
    flat = _orthonormal(null, gram)
    # The null space stands in for `free` of the φⱼ, so that rounding in S cannot penalise it.
    sizes = flat.T * np.sqrt(gram.diagonal())
    kept = np.sort(lapack.dgeqp3(sizes)[1][free:]) - 1 if free else np.arange(size)
    overlap = gram[kept] @ flat
    data, penalty = gram[kept][:, kept], penalty[kept][:, kept]
    balance = _balance(data.diagonal() / penalty.diagonal())
    data = data - overlap @ overlap.T
    shares, directions = np.zeros(0), np.zeros((0, 0))
    if len(kept):
        shares, directions, failure = lapack.dsygvd(data, data + balance * penalty)
        if failure:
            raise InputError("The points are spread too unevenly to fit: transform them, say by a logarithm.")
    shares, directions = shares[::-1], directions[:, ::-1]
    vectors = np.hstack([flat, -flat @ (overlap.T @ directions)])
    vectors[kept, free:] += directions
    information = np.concatenate([np.ones(free), np.where(shares > UNSEEN, shares, 0)])
    roughness = np.concatenate([np.zeros(free), np.maximum(1 - shares, 1e-16) / balance])
    return Problem(rows, information, roughness, free, vectors)


def _balance(ratios: Array) -> float:
    """A weight for the penalty that keeps both ends of the spectrum, many decades apart, above rounding."""
    # Whitening leaves a trace in columns without data.
    ratios = np.sort(ratios[ratios > 1e-100 * ratios.max(initial=0)])
    return 100 * ratios[len(ratios) // 2] if len(ratios) else 1.0


def _orthonormal(null: Array, gram: Array) -> Array:
    """Gram and Schmidt's process in the data's inner product, so that the first column keeps its direction."""
    from scipy.linalg import lapack

    if not null.shape[1]:
        return null
    inner = null.T @ gram @ null
    root, failure = lapack.dpotrf(inner)
    if failure or (root.diagonal() ** 2 < 1e-12 * inner.diagonal()).any():
        raise InputError(UNDETERMINED)
    return null @ lapack.dtrtri(root)[0]
