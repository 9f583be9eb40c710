"""Vectors of independent coordinates, which a rising dimension extends without changing."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, one_of, whole_number
from explorer.stats.grids import log_spaced
from explorer.stats.memo import cached_property
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import count

HIGHEST_DIMENSION = 100_000
MOST_COORDINATES = 100_000_000
STUDENT_DF = 5
_STUDENT_SCALE = math.sqrt(1 - 2 / STUDENT_DF)


@dataclass(frozen=True)
class Distribution:
    """Symmetric, with variance 1."""

    title: str
    draw: Callable[[np.random.Generator, tuple[int, int]], Array]
    log_moment: Callable[[float], float]  # log E|X|ᵖ
    exceeded: Callable[[Array], Array]  # the size that |X| exceeds with a given probability
    maximum_rate: str
    maximum: Callable[[Array], Array]  # that rate, as a function of d


def _gaussian_exceeded(tail: Array) -> Array:
    from scipy.special import ndtri

    return -ndtri(tail / 2)


def _student_exceeded(tail: Array) -> Array:
    from scipy.special import stdtrit

    return -_STUDENT_SCALE * stdtrit(STUDENT_DF, tail / 2)


def _student_log_moment(p: float) -> float:
    if p >= STUDENT_DF:
        return math.inf
    gammas = math.lgamma((p + 1) / 2) + math.lgamma((STUDENT_DF - p) / 2) - math.lgamma(STUDENT_DF / 2)
    return gammas + p / 2 * math.log(STUDENT_DF - 2) - math.log(math.pi) / 2


DISTRIBUTIONS = {
    "gaussian": Distribution(
        "Gaussian",
        lambda rng, shape: rng.standard_normal(shape, np.float32),
        lambda p: p / 2 * math.log(2) + math.lgamma((p + 1) / 2) - math.log(math.pi) / 2,
        _gaussian_exceeded,
        "√(2 log d)",
        lambda d: np.sqrt(2 * np.log(d)),
    ),
    "uniform": Distribution(
        "Uniform",
        lambda rng, shape: rng.uniform(-math.sqrt(3), math.sqrt(3), shape),
        lambda p: p / 2 * math.log(3) - math.log(p + 1),
        lambda tail: math.sqrt(3) * (1 - tail),
        "√3",
        lambda d: np.full(np.shape(d), math.sqrt(3)),
    ),
    "laplace": Distribution(
        "Laplace",
        lambda rng, shape: rng.laplace(0, math.sqrt(0.5), shape),
        lambda p: math.lgamma(p + 1) - p / 2 * math.log(2),
        lambda tail: -np.log(tail) / math.sqrt(2),
        "(log d)/√2",
        lambda d: np.log(d) / math.sqrt(2),
    ),
    "student": Distribution(
        "Student's t₅",
        lambda rng, shape: _STUDENT_SCALE * rng.standard_t(STUDENT_DF, shape),
        _student_log_moment,
        _student_exceeded,
        "1.4 d^(1/5)",
        # P(|T| > t) tends to 80√5/(3π t⁵).
        lambda d: _STUDENT_SCALE * (80 * math.sqrt(5) / (3 * math.pi) * d) ** 0.2,
    ),
}


@dataclass(frozen=True, eq=False)
class RandomVectors(Result):
    """Vectors of independent coordinates.

    Attributes
    ----------
    coordinates : ndarray
        Dimensions × vectors, in single precision.
    distribution : Distribution
        Of each coordinate; its `title` names it.
    dimensions : ndarray
        The values of d at which sums are kept, so that any d is quick.

    Methods
    -------
    split
    """

    coordinates: Array
    distribution: Distribution
    dimensions: Array
    seed: int

    @property
    def n(self) -> int:
        return self.coordinates.shape[1]

    @cached_property
    def blocks(self) -> list[Array]:
        """The coordinates from each of `dimensions` to the next."""
        return [self.coordinates[start:stop] for start, stop in pairwise([0, *self.dimensions])]

    @cached_property
    def block_log_sizes(self) -> list[tuple[Array, Array]]:
        return [log_sizes(block) for block in self.blocks]

    def split(self, d: int) -> tuple[int, Array]:
        """The position of the last of `dimensions` that is at most d, and the coordinates from there to d."""
        d = whole_number("d", d, 1, len(self.coordinates))
        position = int(np.searchsorted(self.dimensions, d, side="right")) - 1
        return position, self.coordinates[self.dimensions[position] : d]

    def conclusion(self) -> str:
        return (
            f"{self.n:,} vectors of {count(len(self.coordinates), 'independent coordinate')} "
            f"({self.distribution.title}), with mean 0 and variance 1."
        )

    def key_figures(self) -> dict[str, Any]:
        return {"vectors": self.n, "dimension d": len(self.coordinates)}

    def tables(self) -> list[ResultTable]:
        def coordinates() -> Columns:
            vectors = {f"vector {j}": column for j, column in enumerate(self.coordinates.T, 1)}
            return {"coordinate": np.arange(1, len(self.coordinates) + 1)} | vectors

        return [ResultTable("Coordinates", "A column for each vector.", coordinates)]

    def method_description(self) -> str:
        return (
            f"{self.n:,} vectors were simulated with the seed {self.seed}. Their coordinates were independent and had the "
            f"{self.distribution.title} distribution, scaled to mean 0 and variance 1."
        )


def random_vectors(
    *, n: int = 80, d: int = HIGHEST_DIMENSION, distribution: str = "gaussian", seed: int = 0
) -> RandomVectors:
    """Draw vectors of independent coordinates with mean 0 and variance 1.

    Parameters
    ----------
    n : int
        The number of vectors, from 3 to 500.
    d : int
        The number of coordinates.
    distribution : {"gaussian", "uniform", "laplace", "student"}
        Of each coordinate. Student's has 5 degrees of freedom.
    seed : int
        Fixes the draw.

    Returns
    -------
    RandomVectors

    Examples
    --------
    >>> ex.random_vectors(n=10, d=1000).coordinates.shape
    (1000, 10)
    """
    n, d = whole_number("n", n, 3, 500), whole_number("d", d, 1)
    if n * d > MOST_COORDINATES:
        raise InputError(f"n × d is {n * d:,}, and the limit is {MOST_COORDINATES:,}.")
    return _drawn(n, d, one_of("distribution", distribution, DISTRIBUTIONS), whole_number("seed", seed, 0))


def log_sizes(block: Array) -> tuple[Array, Array]:
    """log |x|/max |x| and max |x| by column: from these any power is quick to take, and cannot overflow."""
    sizes = np.maximum(np.abs(block), 1e-30)
    largest = sizes.max(axis=0)
    return np.log(sizes / largest), largest


# A room of visitors shares one sample, which takes 64 MB with its logarithms.
@lru_cache(maxsize=2)
def _drawn(n: int, d: int, name: str, seed: int) -> RandomVectors:
    rng, dimensions = np.random.default_rng(seed), log_spaced(d, 151)
    coordinates = np.empty((d, n), np.float32)
    for start, stop in pairwise([0, *dimensions]):
        coordinates[start:stop] = DISTRIBUTIONS[name].draw(rng, (stop - start, n))
    return RandomVectors(coordinates, DISTRIBUTIONS[name], dimensions, seed)
