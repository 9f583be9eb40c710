"""A mixture of inverse Wisharts over base kernels, their scales and δ: Cox's open problem.

The weights are marginal likelihoods of a few smooth features of each curve. On the whole grid they would
be decided by the finest wiggles, more so as m grows, and those say little about the covariance surface.
Even so, a base can fit most features and miss the leading two, where most of the error lies. So each
strong prior must also beat a weak one on those two alone, and hands it the weight that it loses.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from explorer.stats import kernels
from explorer.stats.checks import Array, ReadOnlyArrays
from explorer.stats.covariance.bases import degrees_of_freedom, deviations, mean_variance, sample_covariance
from explorer.stats.covariance.inverse_wishart import (
    InverseWishart,
    draw_inverse_wisharts,
    equal_tails,
    square_root,
    streams,
)
from explorer.stats.covariance.posterior_base import CovariancePosterior
from explorer.stats.curves import Curves
from explorer.stats.grids import spread_indices, trapezoid_weights
from explorer.stats.memo import cached_property
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.words import percent

RANGES = (0.05, 0.2, 1)
BASES: dict[str, kernels.Kernel] = {
    "Brownian motion": kernels.Brownian(),
    "Brownian bridge": kernels.BrownianBridge(),
    "Integrated Brownian": kernels.IntegratedBrownian(),
    **{f"Ornstein–Uhlenbeck {reach}": kernels.OrnsteinUhlenbeck(reach) for reach in RANGES},
    **{f"Matérn {reach}": kernels.Matern(reach) for reach in RANGES},
    # At range 1 most features of a Gaussian kernel's paths are lost to rounding.
    **{f"Gaussian {reach}": kernels.Gaussian(reach) for reach in RANGES[:2]},
}
DELTAS = np.array([3, 5, 10, 30, 100, 300, 1000, 10_000.0])
SCALE_STEPS = np.linspace(-4, 4, 33)  # in standard errors of the log of a variance
FEATURES, LEADING = 10, 2
WEAK = 1  # the place in DELTAS of the prior that takes over from a doubtful one
# A stronger prior keeps half its weight when the leading features favour it by this factor.
DOUBT = 5.5
# With fewer degrees of freedom than this, a base of the wrong shape is hard to find out. So the doubt grows, and
# the scales stop widening: a base that is too smooth would be inflated until it fitted the fine features.
AMPLE_FREEDOM = 49
FEATURE_NUGGET = 1e-12
FEATURE_POINTS = 200
NEGLIGIBLE = 1e-5  # a base kernel with less weight than this is dropped
BAND_DRAWS = 3000


@dataclass(frozen=True, eq=False)
class Mixture(ReadOnlyArrays):
    """Component (b, c, d) is IW(δ_d + ν, `multiples`[b, c, d]·`bases`[b] + ν·`sample`), with ν = `freedom`.

    `kept` gives the place in BASES of each base that has any weight.
    """

    kept: Array
    bases: Array
    multiples: Array
    weights: Array
    sample: Array
    freedom: int

    @cached_property
    def base_part(self) -> Array:
        """What the base kernels add to the posterior mean."""
        return np.tensordot(
            (self.weights * self.multiples / (DELTAS + self.freedom - 2)).sum(axis=(1, 2)), self.bases, 1
        )

    @property
    def prior_weight(self) -> float:
        return float((self.weights * (DELTAS - 2) / (DELTAS + self.freedom - 2)).sum())

    @cached_property
    def mean(self) -> Array:
        return self.base_part + (1 - self.prior_weight) * self.sample

    @cached_property
    def sd(self) -> Array:
        """A component's E V²ᵢⱼ is alike·Ψ²ᵢⱼ + apart·ΨᵢᵢΨⱼⱼ, a quadratic in its multiple."""
        delta, squares = DELTAS + self.freedom, self.freedom * self.sample
        apart = 1 / ((delta - 1) * (delta - 2) * (delta - 4))
        alike = delta * apart / (delta - 2) + (delta - 2) ** -2.0
        second = np.zeros_like(squares)
        for base, multiples, weights in zip(self.bases, self.multiples, self.weights, strict=True):
            for power, left, right in (
                (2, base, base),
                (1, base, squares),
                (1, squares, base),
                (0, squares, squares),
            ):
                by_delta = (weights * multiples**power).sum(axis=0)
                second += by_delta @ alike * left * right + np.outer(
                    by_delta @ apart * left.diagonal(), right.diagonal()
                )
        return np.sqrt((second - self.mean**2).clip(0))

    def _components(self, count: int, seed: int) -> tuple[Array, Array, Array]:
        """Random components: the base, its multiple and the posterior δ of each."""
        drawn = np.random.default_rng([seed, 4]).choice(self.weights.size, count, p=self.weights.ravel())
        base, scale, delta = np.unravel_index(drawn, self.weights.shape)
        return base, self.multiples[base, scale, delta], DELTAS[delta] + self.freedom

    def draws(self, count: int, seed: int, at: Array) -> Array:
        base, multiple, delta = self._components(count, seed)
        scales = (
            multiple[:, None, None] * self.bases[np.ix_(base, at, at)]
            + self.freedom * self.sample[np.ix_(at, at)]
        )
        return draw_inverse_wisharts(square_root(scales), delta, seed)

    @cached_property
    def _roots(self) -> dict[int, Array]:
        return {-1: square_root(self.freedom * self.sample)}

    def row_draws(self, row: int, count: int, seed: int) -> Array:
        rows = np.empty((count, len(self.sample)))
        for number, (base, multiple, delta) in enumerate(zip(*self._components(count, seed), strict=True)):
            if base not in self._roots:
                self._roots[base] = square_root(self.bases[base])
            scale = multiple * self.bases[base] + self.freedom * self.sample
            root = np.c_[np.sqrt(multiple) * self._roots[base], self._roots[-1]]
            rows[number] = InverseWishart(delta, scale, root).row_draws(row, 1, seed * count + number)
        return rows

    def row_band(self, row: int, level: float, seed: int) -> Array:
        """From draws of each V(s, t) alone, as in InverseWishart.row_draws."""
        base, multiple, delta = self._components(BAND_DRAWS, seed)
        normal, chi = streams(seed)
        unit, points = self.freedom * self.sample.diagonal().max(), len(self.sample)
        # Ψ(s, ·) and the diagonal of Ψ for every draw, each as one product.
        blend = np.r_[multiple * (base == np.arange(len(self.bases))[:, None]), [[self.freedom] * BAND_DRAWS]]
        parts = [*self.bases, self.sample]
        entries = np.array([np.r_[part[row], part.diagonal()] for part in parts]).T
        sizes = np.abs(entries).max(axis=0)  # any units must fit single precision
        across, own = (_single(entries / sizes) @ _single(blend * sizes[:, None] / unit)).reshape(
            2, points, BAND_DRAWS
        )
        noise = _single(normal.standard_normal(BAND_DRAWS) / np.sqrt(chi.chisquare(delta + 1)))
        draws = across + noise * np.sqrt((own * own[row] - across**2).clip(0))
        return unit * equal_tails(draws / _single(chi.chisquare(delta)), level)


def _single(values: Array) -> Array:
    return values.astype(np.float32)


@dataclass(frozen=True, eq=False)
class MixturePosterior(CovariancePosterior[Mixture]):
    """A `CovariancePosterior` under a mixture of inverse Wisharts.

    Its `prior_mean` is the blend of base kernels that the posterior mean shrinks towards.

    Attributes
    ----------
    weights : ndarray
        The posterior weights, as `base_names` × `deltas`.
    base_names, deltas : tuple
        The base kernels and the prior strengths.
    favourite : str
        The base kernel with the most weight.
    prior_weight : float
        The prior's share in the posterior mean.
    """

    base_names = tuple(BASES)
    deltas = tuple(DELTAS.tolist())

    @property
    def prior_weight(self) -> float:
        return self.law.prior_weight

    @cached_property
    def weights(self) -> Array:
        """`base_names` × `deltas`, summed over the scales."""
        table = np.zeros((len(BASES), len(DELTAS)))
        table[self.law.kept] = self.law.weights.sum(axis=1)
        return table

    @property
    def favourite(self) -> str:
        return self.base_names[self.weights.sum(axis=1).argmax()]

    def conclusion(self) -> str:
        return (
            f"The mixture puts {percent(self.weights.sum(axis=1).max())} of its weight on {self.favourite}, and the "
            f"posterior mean of the covariance is {percent(self.prior_weight)} prior."
        )

    def key_figures(self) -> dict[str, Any]:
        return super().key_figures() | {
            "base kernel with the most weight": self.favourite,
            "weight of that base kernel": self.weights.sum(axis=1).max(),
            "the prior's share in the posterior mean": self.prior_weight,
        }

    def tables(self) -> list[ResultTable]:
        return [*super().tables(), weights_table(self)]

    def method_description(self) -> str:
        return self._description(
            f"The prior was a mixture of inverse Wisharts (Dawid, 1981) over {len(BASES)} base kernels, "
            f"{len(SCALE_STEPS)} scales and strengths δ from {DELTAS[0]:g} to {DELTAS[-1]:,g}. Its weighting is "
            "FDA Explorer's own and not fully Bayesian: the weights were marginal likelihoods of up to "
            f"{FEATURES} cosine coefficients of each curve, and a strong prior had also to beat a weak one on the "
            f"first {LEADING}."
        )


def mixture_posterior(curves: Curves, seed: int) -> MixturePosterior:
    position = _positions(curves.grid)
    columns = spread_indices(curves.m, FEATURE_POINTS)
    reader, bases, variances = _features(position[columns].tobytes())
    features, freedom = deviations(curves, columns) @ reader.T, degrees_of_freedom(curves)
    squares = features.T @ features / mean_variance(curves) + freedom * FEATURE_NUGGET * np.eye(len(reader))
    # The base is matched to the curves' variance, which is itself in doubt.
    multiples = np.outer(np.exp(SCALE_STEPS * np.sqrt(2 / max(freedom, AMPLE_FREEDOM))), DELTAS - 2)
    weights = _weights(squares, bases, multiples, freedom)
    kept = np.flatnonzero(weights.sum(axis=(1, 2)) > NEGLIGIBLE * weights.sum())
    choices = list(BASES.values())
    law = Mixture(
        kept=kept,
        bases=np.array([choices[place](position, position) / variances[place] for place in kept]),
        multiples=np.broadcast_to(multiples * mean_variance(curves), weights[kept].shape),
        weights=weights[kept] / weights[kept].sum(),
        sample=sample_covariance(curves),
        freedom=freedom,
    )
    return MixturePosterior(curves, law.base_part / law.prior_weight, law, seed)


def _weights(squares: Array, bases: Array, multiples: Array, freedom: int) -> Array:
    from scipy.special import expit

    evidence = _log_evidence(squares, bases, multiples, freedom)
    weights = np.exp(evidence - evidence.max())
    leading = _log_evidence(squares[:LEADING, :LEADING], bases[:, :LEADING, :LEADING], multiples, freedom)
    support = leading[..., WEAK + 1 :] - leading[..., [WEAK]]
    doubt = DOUBT * max(AMPLE_FREEDOM / freedom, 1)
    doubted = weights[..., WEAK + 1 :] * expit(2 * (np.log(doubt) - support))
    weights[..., WEAK + 1 :] -= doubted
    weights[..., WEAK] += doubted.sum(axis=-1)
    return weights


def _positions(grid: Array) -> Array:
    """On (0, 1], as 1/m, …, 1 for an even grid: a process that starts at 0 does so one step before the first point."""
    step = (grid[-1] - grid[0]) / (len(grid) - 1)
    return np.minimum((grid - grid[0] + step) / (len(grid) * step), 1)


@lru_cache(maxsize=16)
def _features(grid: bytes) -> tuple[Array, Array, Array]:
    """What reads the first cosine coefficients off a curve; their covariance under each base, once that
    has a mean variance of 1; and the bases' own mean variances."""
    position = np.frombuffer(grid)
    weights = trapezoid_weights(position) / (position[-1] - position[0])
    angle = np.pi * (position - position[0]) / (position[-1] - position[0])
    reader = np.cos(np.outer(np.arange(min(FEATURES, len(position) - 1)), angle)) * weights
    matrices = np.array([kernel(position, position) for kernel in BASES.values()])
    variances = matrices.diagonal(axis1=1, axis2=2) @ weights
    return (
        reader,
        reader @ matrices @ reader.T / variances[:, None, None] + FEATURE_NUGGET * np.eye(len(reader)),
        variances,
    )


def _log_evidence(squares: Array, bases: Array, multiples: Array, freedom: int) -> Array:
    """log p(S | Ψ, δ) = log Γᵣ((d + ν)/2)/Γᵣ(d/2) − (ν/2) log|Ψ| − ((d + ν)/2) log|I + Ψ⁻¹S|, d = δ + r − 1."""
    from scipy.special import gammaln

    size, whiteners = len(squares), np.linalg.inv(np.linalg.cholesky(bases))
    relative = np.linalg.eigvalsh(whiteners @ squares @ whiteners.mT).clip(0)
    halves = (DELTAS[:, None] + np.arange(size)) / 2
    constant = (gammaln(halves + freedom / 2) - gammaln(halves)).sum(axis=1)
    volume = np.linalg.slogdet(bases)[1][:, None, None] + size * np.log(multiples)
    misfit = np.log1p(relative[:, None, None] / multiples[..., None]).sum(axis=-1)
    return constant - (freedom * volume + (DELTAS + size - 1 + freedom) * misfit) / 2


def weights_table(posterior: MixturePosterior) -> ResultTable:
    def weights() -> Columns:
        by_delta = zip(posterior.deltas, posterior.weights.T, strict=True)
        return {
            "base kernel": posterior.base_names,
            "posterior weight in all": posterior.weights.sum(axis=1),
        } | {f"posterior weight with δ = {delta:g}": column for delta, column in by_delta}

    about = (
        "A row for each base kernel; a number in its name is its range, as a share of the curves' range. "
        "A larger δ is a stronger prior."
    )
    return ResultTable("Mixture weights", about, weights)
