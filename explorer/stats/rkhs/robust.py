"""A mean and covariance that outliers cannot sway, and the distance of each curve from them.

The distance is the least value of the problem that defines x_α, divided by α:
D² = M²_α + ‖x − x_α‖²/α = Σ ⟨x − m, eⱼ⟩²/(λⱼ + α). Its second term sees shapes that the
other curves never take, to which M_α alone is blind.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.rkhs.gaussianity import rough_quantile
from explorer.stats.rkhs.log_scale import Scale
from explorer.stats.rkhs.mahalanobis import alpha_for_dimension
from explorer.stats.rkhs.subspace import Coordinates, Subspace
from explorer.stats.rkhs.trials import Trials
from explorer.stats.spectrum import RESOLUTION, require_matrix_size
from explorer.stats.weighted_chisq import WeightedChiSquare

CORE_SHARE = 0.75
# The first reweighting is the strictest, since one outlier let in would mask those like it.
REWEIGHTING_LEVELS = (0.02, 0.005, 0.0025)
# Each curve pulls the leading directions towards itself, which only a large sample makes harmless.
LARGEST_EXACT_SAMPLE = 600
MOST_STEPS = 10

_FLOORS = np.linspace(0, 0.9, 181)[:, None]


@dataclass(frozen=True)
class Scatter:
    """The mean and covariance of the curves marked in `members`."""

    members: Array
    mean: Array
    eigenvalues: Array
    vectors: Array
    alpha: float

    @classmethod
    def of(cls, points: Coordinates, members: Array, dimension: float) -> Scatter:
        scores = points.scores[members]
        if (scores == scores[0]).all():
            raise InputError(
                "Most of these curves are identical, so there is no spread to judge the others by."
            )
        mean = scores.mean(axis=0)
        scores -= mean
        eigenvalues, vectors = np.linalg.eigh(scores.T @ scores / (len(scores) - 1))
        eigenvalues, vectors = np.maximum(eigenvalues[::-1], 0), vectors[:, ::-1]
        resolved = eigenvalues[eigenvalues > 1000 * RESOLUTION * eigenvalues[0]]
        alpha = alpha_for_dimension(resolved, min(dimension, 0.8 * len(resolved)))
        return cls(members, mean, eigenvalues, vectors, alpha)

    @property
    def kept(self) -> Array:
        return self.eigenvalues / (self.eigenvalues + self.alpha)

    def whitened(self, points: Coordinates) -> Array:
        whitening = self.vectors / np.sqrt(self.eigenvalues + self.alpha)
        white = points.scores @ whitening
        white -= self.mean @ whitening
        return white

    def principal_scores(self, points: Coordinates) -> Array:
        """Of the members, on the components that are more than rounding error."""
        return self.whitened(points)[self.members][:, self.eigenvalues > 1e-10 * self.eigenvalues[0]]

    def effective_size(self, points: Coordinates) -> float:
        """How many independent curves the members are worth.

        A component counts by its share in the variance of D², which sets the tail. By its share in the mean, many
        faint components of noise would hide that the few large ones rest on the subjects alone.
        """
        if points.trials is None:
            return int(self.members.sum())
        return points.trials.effective_size(self.whitened(points) * np.sqrt(self.kept), self.members)

    def squares(self, points: Coordinates) -> Array:
        white = self.whitened(points)
        return np.einsum("ij,ij->i", white, white) + points.rest / self.alpha

    def held_out_squares(self, points: Coordinates) -> Array:
        """Each member is measured without itself (Sherman and Morrison), or each curve without its subject."""
        h = self.members.sum()
        if (trials := points.trials) is not None:
            apart = (h - 1) * trials.held_out_squares(self.whitened(points) / np.sqrt(h - 1), self.members)
            subjects = trials.n_subjects(self.members)
            # A mean from one subject fewer errs more too.
            return self._as_if_one_more(subjects) * (1 - 1 / subjects**2) * apart + points.rest / self.alpha
        squares = self.squares(points)
        own = squares[self.members] * h / (h - 1)
        squares[self.members] = (
            self._as_if_one_more(h) * own * (h + 1) / h / np.maximum(1 - own / (h - 1), 1e-12)
        )
        return squares

    def _as_if_one_more(self, subjects: int) -> float:
        """A covariance from one subject fewer gives larger distances, in so far as it outweighs α."""
        kept = self.kept
        return 1 - (kept @ kept / kept.sum() - kept.sum() / subjects) / max(subjects - kept.sum(), 1)

    def untrimmed(self, points: Coordinates, level: float) -> Scatter:
        """Undoes the shrinkage of a Gaussian covariance whose farthest `level` of curves was left out.

        Variance j shrank by P(D² + wⱼχ²₂ ≤ cut)/P(D² ≤ cut); gamma laws stand in for both.
        """
        from scipy.special import gammainc, gammaincinv

        weights = self.law(points).weights
        mean, variance = weights.sum(), 2 * weights @ weights
        cut = gammaincinv(mean**2 / variance, 1 - level) * variance / mean
        own = weights[: len(self.eigenvalues)]
        mean, variance = mean + 2 * own, variance + 4 * own**2
        shrinkage = gammainc(mean**2 / variance, cut * mean / variance) / (1 - level)
        return replace(self, eigenvalues=self.eigenvalues / shrinkage)

    def law(self, points: Coordinates) -> WeightedChiSquare:
        """Of D² for a new Gaussian curve: Hotelling's as α → 0, and Σ λⱼ/(λⱼ + α) χ²₁ as n → ∞.

        In between, its mean, variance and skewness are those that random matrix theory gives a ridge inverse.
        """
        h = self.effective_size(points)
        free = h - 1
        kept, rest = self.kept, points.rest[self.members] / self.alpha
        first, second = kept.sum() + rest.mean(), kept @ kept + rest.var() / 2 + rest.mean() ** 2 / free
        inflated = max(second - first**2 / free, 0.02 * second) / (1 - first / free) ** 2
        true_second = min(inflated / (1 + inflated / free), first)
        true_third = _true_third(first, second, (kept**3).sum(), true_second, free)
        weights = _weights_with_sums(kept, first, true_second, true_third)
        degrees = max((free - true_second) * (first / true_second) ** 2 + 1, 3)
        mean_factor = (1 + 1 / h) * free / max(free - first - true_second / first, 0.5)
        # The divisor n − 1 leaves the covariance of n curves too small, if they are worth only h.
        mean_factor *= (1 - 1 / self.members.sum()) / (1 - 1 / h)
        return WeightedChiSquare(weights * mean_factor * (1 - 2 / degrees), degrees)


def _true_third(first: float, second: float, third: float, true_second: float, free: float) -> float:
    """Σ wⱼ³ for the true covariance, from the sample's sums of powers: the next derivative in α."""
    rate = (free - first) / (free - true_second)
    return (
        true_second - ((second - third) / rate - (first - true_second) ** 2 / (free - true_second)) / rate**2
    )


def _weights_with_sums(kept: Array, first: float, second: float, third: float) -> Array:
    """Weights with these sums of powers, which fix the law's mean, variance and skewness.

    Sampling lifts the small weights and hardly the large: lower them, and share what is left equally.
    """
    lowered = np.maximum(kept - _FLOORS, 0) / (1 - _FLOORS)
    left = np.maximum(first - lowered.sum(axis=1), 1e-9)
    left_squares = second - np.vecdot(lowered, lowered)
    misses = np.abs(np.vecdot(lowered * lowered, lowered) + left_squares**2 / left - third)
    best = np.where(left_squares >= min(left_squares.max(), 0), misses, np.inf).argmin()
    count = round(np.clip(left[best] ** 2 / max(left_squares[best], 1e-12), 1, 5000))
    return np.r_[lowered[best], np.full(count, left[best] / count)]


@dataclass(frozen=True)
class Measure:
    """Gives D² for new curves."""

    space: Subspace
    scatter: Scatter
    log_scale: Scale | None = None

    def __call__(self, values: Array) -> Array:
        if self.log_scale is not None:
            values = self.log_scale(values)
        return self.scatter.squares(self.space.coordinates(values))


@dataclass(frozen=True)
class RobustFit:
    space: Subspace
    points: Coordinates
    scatter: Scatter
    law: WeightedChiSquare
    squares: Array  # of the sample's own curves, each held out


def robust_fit(
    values: Array, weights: Array, dimension: float, exact: bool = False, trials: Trials | None = None
) -> RobustFit:
    """Find the tightest three quarters of the curves, then take back all that fit with them.

    Directions found from the sample misjudge curves outside it, so to judge those ask for an `exact` fit.
    """
    space, points = Subspace.of(values, weights)
    points = replace(points, trials=trials)
    cores = [_concentrated(points, start, dimension) for start in _starts(points)]
    alpha = min(core.alpha for core in cores)
    scatter = min(cores, key=lambda core: np.log1p(core.eigenvalues / alpha).sum())
    subjects = len(values) if trials is None else len(trials.rows)
    if len(space.basis) < min(values.shape) and (exact or subjects <= LARGEST_EXACT_SAMPLE):
        require_matrix_size(min(values.shape))
        space, points = Subspace.of(values, weights, complete=True)
        points = replace(points, trials=trials)
        scatter = Scatter.of(points, scatter.members, dimension)
    scatter = scatter.untrimmed(points, 1 - CORE_SHARE)
    squares, law, used = scatter.held_out_squares(points), scatter.law(points), points.used
    # The search makes the core tighter still; the median distance tells by how much.
    scale = max(np.median(squares[used]) / rough_quantile(law, 0.5), 1)
    for level in REWEIGHTING_LEVELS:
        cut = max(
            scale * rough_quantile(law, 1 - level), _order_statistic(squares[used], CORE_SHARE, math.floor)
        )
        scatter = Scatter.of(points, used & (squares <= cut), dimension).untrimmed(points, level)
        squares, law, scale = scatter.held_out_squares(points), scatter.law(points), 1
    return RobustFit(space, points, scatter, law, squares)


def _starts(points: Coordinates) -> list[Array]:
    """Rankings that need no covariance: by size, and by the worst of the spherical principal components."""
    sizes = np.einsum("ij,ij->i", points.scores, points.scores) + points.rest
    tiny = 1e-9 * np.sqrt(np.median(sizes) or sizes.max() or 1)
    signs = points.scores / np.maximum(np.sqrt(sizes), tiny)[:, None]
    spreads, vectors = np.linalg.eigh(signs.T @ signs)
    leading = vectors[:, spreads > 1e-9 * spreads[-1]][:, -min(12, len(sizes) // 4) :]
    scores = leading.T @ points.scores.T
    scores = np.abs(scores - np.median(scores, axis=1, keepdims=True))
    scores /= np.maximum(np.median(scores, axis=1, keepdims=True), tiny)
    return [sizes, (scores**2).sum(axis=0), scores.max(axis=0)]


def _concentrated(points: Coordinates, ranking: Array, dimension: float) -> Scatter:
    """Refit on the nearest curves until they hardly change. The first fit trusts only half."""
    members = nearest(points, ranking, 0.55)
    for _ in range(MOST_STEPS):
        scatter = Scatter.of(points, members, dimension)
        members = nearest(points, scatter.held_out_squares(points), CORE_SHARE)
        if (members != scatter.members).mean() < 0.025:
            break
    return scatter


def nearest(points: Coordinates, ranking: Array, share: float) -> Array:
    return points.used & (ranking <= _order_statistic(ranking[points.used], share, math.ceil) * (1 + 1e-9))


def _order_statistic(values: Array, share: float, rounded: Callable[[float], int]) -> float:
    """`np.quantile` would take a tenth of a small fit's time."""
    place = rounded(share * (len(values) - 1))
    return np.partition(values, place)[place]
