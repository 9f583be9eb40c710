"""How the Lᵖ norm of a random vector concentrates as its dimension grows."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array
from explorer.stats.hdlss.balls import LANDMARK_EXPONENTS, checked_exponent, log_ball_volume, p_text
from explorer.stats.hdlss.vectors import RandomVectors, log_sizes
from explorer.stats.memo import remembered
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import count, number, percent


@dataclass(frozen=True, eq=False)
class NormConcentration(Result):
    """The Lᵖ norms of random vectors.

    Attributes
    ----------
    vectors : RandomVectors
        The sample.
    d : int
        How many coordinates were used.
    p : float
        The exponent.
    norms, scaled : ndarray
        Each vector's ‖X‖ₚ, and that over d^(1/p).
    limit : float or None
        (E|X|ᵖ)^(1/p), to which `scaled` tends, or None if it grows without end.
    """

    vectors: RandomVectors
    d: int
    p: float
    norms: Array
    paths: Array  # a row of norms for each of `vectors.dimensions`

    @property
    def relative_sd(self) -> float:
        return float(self.norms.std() / self.norms.mean())

    @property
    def scaled(self) -> Array:
        """‖X‖ₚ/d^(1/p)"""
        return self.norms / self.d ** (1 / self.p)

    @property
    def scaled_paths(self) -> Array:
        return self.paths / self.vectors.dimensions[:, None] ** (1 / self.p)

    @property
    def spreads(self) -> Array:
        """The interquartile range of `scaled` at each of `vectors.dimensions`."""
        low, high = np.quantile(self.scaled_paths, [0.25, 0.75], axis=1)
        return high - low

    @property
    def limit(self) -> float | None:
        """(E|X|ᵖ)^(1/p), to which `scaled` tends. None if it grows without end."""
        law = self.vectors.distribution
        if self.p == math.inf:
            with np.errstate(divide="ignore"):
                limit = abs(float(law.exceeded(np.zeros(1))[0]))
        else:
            limit = math.exp(law.log_moment(self.p) / self.p)
        return limit if math.isfinite(limit) else None

    @property
    def equal_volume_norms(self) -> Array:
        """The norms in units of the radius of the Lᵖ ball of volume 1."""
        return self.norms * np.exp(log_ball_volume(self.d, self.p) / self.d)

    @property
    def equal_volume_path(self) -> Array:
        """Their mean at each of `vectors.dimensions`."""
        d = self.vectors.dimensions
        return self.paths.mean(axis=1) * np.exp(log_ball_volume(d, self.p) / d)

    @property
    def equal_volume_limit(self) -> float | None:
        """2Γ(1 + 1/p)(pe)^(1/p)(E|X|ᵖ)^(1/p), by Stirling's formula."""
        if self.limit is None:
            return None
        stirling = 1 if self.p == math.inf else (self.p * math.e) ** (1 / self.p)
        return 2 * math.gamma(1 + 1 / self.p) * stirling * self.limit

    def quantile(self, share: float, d: ArrayLike) -> Array | None:
        """Of `scaled` in theory: exact for p = ∞, else by the central limit theorem, if that applies."""
        from scipy.special import ndtri

        law, p, d = self.vectors.distribution, self.p, np.asarray(d)
        if p == math.inf:
            return law.exceeded(-np.expm1(math.log(share) / d))
        if self.limit is None or (excess := law.log_moment(2 * p) - 2 * law.log_moment(p)) > 500:
            return None
        return self.limit * (1 + ndtri(share) * np.sqrt(math.expm1(excess) / d) / p)

    def landmarks(self) -> list[NormConcentration]:
        """The same vectors under the L¹, L² and maximum norms."""
        return [norm_concentration(self.vectors, d=1, p=p) for p in LANDMARK_EXPONENTS]

    def conclusion(self) -> str:
        tendency = "grows without end" if self.limit is None else f"tends to {number(self.limit)}"
        return (
            f"In {count(self.d, 'dimension')} the L{p_text(self.p)} norm of {self.vectors.n} vectors is "
            f"{number(self.norms.mean())}, give or take {percent(self.relative_sd)}. Divided by d^(1/p) it is "
            f"{number(self.scaled.mean())}, and {tendency}."
        )

    def key_figures(self) -> dict[str, Any]:
        return {
            "vectors": self.vectors.n,
            "dimension d": self.d,
            "exponent p": self.p,
            "mean norm": self.norms.mean(),
            "standard deviation of the norms over their mean": self.relative_sd,
            "mean of norm ÷ d^(1/p)": self.scaled.mean(),
            "limit of norm ÷ d^(1/p)": math.inf if self.limit is None else self.limit,
        }

    def tables(self) -> list[ResultTable]:
        norm = f"L{p_text(self.p)} norm"

        def norms() -> Columns:
            return {
                "vector": np.arange(1, self.vectors.n + 1),
                f"{norm} in {count(self.d, 'dimension')}": self.norms,
                f"{norm} ÷ d^(1/p)": self.scaled,
            }

        def by_dimension() -> Columns:
            d = self.vectors.dimensions
            columns = {"dimension d": d} | {
                f"mean L{p_text(other.p)} norm": other.paths.mean(axis=1)
                for other in [self, *self.landmarks()]
            }
            columns[f"mean of {norm} ÷ d^(1/p)"] = self.scaled_paths.mean(axis=1)
            columns[f"interquartile range of {norm} ÷ d^(1/p)"] = self.spreads
            for share in 0.025, 0.25, 0.75, 0.975:
                if (quantile := self.quantile(share, d)) is not None:
                    columns[f"{100 * share:g}% point of {norm} ÷ d^(1/p) in theory"] = quantile
            return columns

        return [
            ResultTable("Norms", "A row for each vector.", norms),
            ResultTable(
                "By dimension", "The norms of the same vectors as coordinates are added.", by_dimension
            ),
        ]

    def equal_volume_table(self) -> ResultTable:
        def columns() -> Columns:
            return {"dimension d": self.vectors.dimensions} | {
                f"mean L{p_text(other.p)} norm, in radii of the ball of volume 1": other.equal_volume_path
                for other in [self, *self.landmarks()]
            }

        return ResultTable("Norms at equal volume", "The same vectors as coordinates are added.", columns)

    def method_description(self) -> str:
        if self.p == math.inf:
            theory = "the exact distribution of the largest coordinate"
        elif self.limit is None:
            theory = "no limit, since E|X|ᵖ is infinite"
        else:
            theory = "the limit (E|X|ᵖ)^(1/p), which follows from the law of large numbers"
        return (
            f"{self.vectors.method_description()} The L{p_text(self.p)} norm of their first "
            f"{count(self.d, 'coordinate')} was divided by d^(1/p), which extends Hall, Marron and Neeman (2005). "
            f"Theory gives it {theory}."
        )


def norm_concentration(vectors: RandomVectors, *, d: int, p: float = 2) -> NormConcentration:
    """Compute the Lᵖ norms of random vectors, which concentrate as the dimension grows.

    Parameters
    ----------
    vectors : RandomVectors
        From `random_vectors`.
    d : int
        How many of their coordinates to use.
    p : float
        The exponent, from 1 to infinity.

    Returns
    -------
    NormConcentration

    Examples
    --------
    >>> found = ex.norm_concentration(ex.random_vectors(d=1000), d=900)
    >>> print(found.norms.mean().round())
    30.0
    """
    p = checked_exponent(p)
    position, rest = vectors.split(d)
    paths = remembered(vectors, p, lambda: _paths(vectors, p))
    norms = _joined([paths[position], _norms(*log_sizes(rest), p)], p)[-1] if len(rest) else paths[position]
    return NormConcentration(vectors, int(d), p, norms, paths)


def _paths(vectors: RandomVectors, p: float) -> Array:
    return _joined([_norms(logs, largest, p) for logs, largest in vectors.block_log_sizes], p)


def _joined(parts: list[Array], p: float) -> Array:
    """From the norms of consecutive blocks, those of the first block, the first two, …"""
    norms = np.array(parts, float)
    if p == math.inf:
        return np.maximum.accumulate(norms)
    return np.exp(np.logaddexp.accumulate(p * np.log(norms)) / p)


def _norms(logs: Array, largest: Array, p: float) -> Array:
    if p == math.inf:
        return largest
    powers = logs * np.float32(p)
    # Numbers next to underflow are slow.
    np.exp(np.maximum(powers, -60, out=powers), out=powers)
    return largest * (np.ones(len(powers), np.float32) @ powers).astype(float) ** (1 / p)
