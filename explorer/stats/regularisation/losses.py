"""Costs C(y, f). Any convex one with two derivatives can be given to the solver."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.regularisation.whitening import Noise


class Terms(NamedTuple):
    """C, ∂C/∂f and ∂²C/∂f² for each observation."""

    cost: Array
    slope: Array
    curvature: Array


class Loss:
    criterion = "ACV"  # how λ is scored
    likelihood = False  # whether C is minus a log likelihood
    # For each of the problem's directions, the noise's variance along it over that of independent noise.
    design_effects: Array | None = None
    overdispersion = 1.0  # the variance of y over what a likelihood takes for granted

    @property
    def unadjusted(self) -> "Loss":
        """Without weights or an allowance for the noise."""
        return self

    def terms(self, y: Array, f: Array) -> Terms:
        raise NotImplementedError

    def third_derivative(self, f: Array) -> Array:
        """∂³C/∂f³, which only a likelihood needs."""
        raise NotImplementedError

    def guess(self, y: Array) -> Array:
        """Values of f from which to start."""
        return np.zeros(len(y))

    def evened(self, y: Array, f: Array) -> Array:
        """A form of y with about normal noise of one size, given a fit `f`. Here wild values are drawn in."""
        middle = np.median(y - f)
        reach = 4 * np.median(np.abs(y - f - middle))
        return f + np.clip(y - f, middle - reach, middle + reach)

    def excess_variance(self, y: Array, f: Array, df: float, weights: Array | float) -> float:
        """The `overdispersion` about a fit, or 1 if there is no clear sign of any."""
        return 1.0

    def mean(self, f: Array) -> Array:
        """From f to the scale of y."""
        return f

    def spread(self, f: Array, sd: Array) -> Array:
        """From a standard deviation of f to one on the scale of y."""
        return (self.mean(f + sd) - self.mean(f - sd)) / 2 if self.likelihood else sd

    def largest_sd(self, f: Array) -> Array | float:
        """Of f at an observation, where the normal approximation can overstate it without limit."""
        return np.inf


class Squared(Loss):
    criterion = "GCV"

    def terms(self, y: Array, f: Array) -> Terms:
        return Terms((y - f) ** 2, 2 * (f - y), np.full(len(y), 2.0))

    def guess(self, y: Array) -> Array:
        return y


def _softplus(f: Array) -> Terms:
    """log(1 + eᶠ) and its two derivatives."""
    small = np.exp(-np.abs(f))
    share = 1 / (1 + small)
    return Terms(np.maximum(f, 0) + np.log1p(small), np.where(f > 0, share, small * share), small * share**2)


class Bernoulli(Loss):
    """−yf + log(1 + eᶠ), for y of 0 or 1: f is the log odds."""

    criterion, likelihood = "GACV", True

    def terms(self, y: Array, f: Array) -> Terms:
        value, chance, curvature = _softplus(f)
        return Terms(value - y * f, chance - y, curvature)

    def third_derivative(self, f: Array) -> Array:
        _, chance, curvature = _softplus(f)
        return curvature * (1 - 2 * chance)

    def evened(self, y: Array, f: Array) -> Array:
        return y

    def mean(self, f: Array) -> Array:
        return _softplus(f).slope


class Poisson(Loss):
    """−yf + eᶠ, less its least value: f is the log of the mean count."""

    likelihood = True

    def terms(self, y: Array, f: Array) -> Terms:
        rate = self.mean(f)
        return Terms(rate - y - y * (f - np.log(np.where(y > 0, y, 1))), rate - y, rate)

    def third_derivative(self, f: Array) -> Array:
        return self.mean(f)

    def guess(self, y: Array) -> Array:
        return np.full(len(y), np.log(y.mean()))

    def evened(self, y: Array, f: Array) -> Array:
        """Anscombe's transform, whose variance is about 1 for Poisson counts."""
        return 2 * np.sqrt(y + 3 / 8)

    def excess_variance(self, y: Array, f: Array, df: float, weights: Array | float) -> float:
        residuals = self.evened(weights * y, f) - self.evened(weights * self.mean(f), f)
        left = max(len(y) - df, 1)
        variance = float(residuals @ residuals / left)
        return variance if variance > 1 + 3 * np.sqrt(2 / left) else 1.0

    def mean(self, f: Array) -> Array:
        return np.exp(np.minimum(f, 200))

    def largest_sd(self, f: Array) -> Array:
        """Among zeros the cost is flat at the fit, yet one count y alone puts the mean under (√(y + 1) + 1)²."""
        return np.where(f < 0, np.log(np.sqrt(self.mean(f) + 1) + 1) - f / 2, np.inf)


@dataclass(frozen=True)
class Huber(Loss):
    """r² while the residual r is within `corner` of 0, and straight beyond."""

    corner: float

    def terms(self, y: Array, f: Array) -> Terms:
        residual = y - f
        clipped = np.clip(residual, -self.corner, self.corner)
        # A trace of curvature on the straight parts keeps Newton's equations solvable.
        curvature = np.where(clipped == residual, 2, 1e-3 * self.corner / (np.abs(residual) + self.corner))
        return Terms(clipped * (2 * residual - clipped), -2 * clipped, curvature)

    def guess(self, y: Array) -> Array:
        return np.full(len(y), np.median(y))


@dataclass(frozen=True)
class Quantile(Loss):
    """`scale` × the check function of level `q`, its corner rounded over about `width`."""

    q: float
    scale: float
    width: float

    def terms(self, y: Array, f: Array) -> Terms:
        above = (f - y) / self.width
        value, share, curvature = _softplus(above)
        return Terms(
            self.scale * self.width * (value - self.q * above),
            self.scale * (share - self.q),
            self.scale / self.width * (curvature + 1e-4 / (1 + np.abs(above))),
        )

    def guess(self, y: Array) -> Array:
        return np.full(len(y), np.quantile(y, self.q))


class Adjusted(Loss):
    """Another loss with a weight on each row, the design effects of correlated `noise`, or overdispersion.

    Only squared loss can be whitened. The others fit as if the rows were independent, and their score and band
    then count each degree of freedom as often as the correlation makes it vary.
    """

    def __init__(
        self,
        plain: Loss,
        weights: Array | None,
        noise: Noise,
        design_effects: Array | None = None,
        overdispersion: float = 1.0,
    ) -> None:
        self.plain, self.noise, self.design_effects = plain, noise, design_effects
        self.overdispersion = overdispersion
        self.weights = 1.0 if weights is None else weights
        self.criterion, self.likelihood = plain.criterion, plain.likelihood

    @property
    def unadjusted(self) -> Loss:
        return self.plain

    def terms(self, y: Array, f: Array) -> Terms:
        cost, slope, curvature = self.plain.terms(y, f)
        return Terms(self.weights * cost, self.weights * slope, self.weights * curvature)

    def third_derivative(self, f: Array) -> Array:
        return self.weights * self.plain.third_derivative(f)

    def guess(self, y: Array) -> Array:
        return self.plain.guess(y)

    def mean(self, f: Array) -> Array:
        return self.plain.mean(f)

    def largest_sd(self, f: Array) -> Array | float:
        return self.plain.largest_sd(f)


SQUARED = Squared()
