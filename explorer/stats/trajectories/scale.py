"""The scale on which paths and noise are Gaussian, and the way back to the values' own."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.rkhs.log_scale import LogScale


@dataclass(frozen=True)
class Scale:
    """Standardises the values; or, if they are skewed, their shifted logarithms. It keeps their order."""

    log: LogScale | None
    origin: float
    unit: float

    @classmethod
    def of(cls, observed: Array, log: LogScale | None = None) -> Scale:
        unscaled = cls(log, 0, 1)(observed)
        return cls(log, float(unscaled.mean()), float(unscaled.std()))

    def __call__(self, values: Array) -> Array:
        return ((values if self.log is None else self.log.sign * self.log(values)) - self.origin) / self.unit

    def back(self, mean: Array, variance: Array | float = 0) -> Array:
        """The expected value, in the data's units, of what has this normal law on the scale."""
        mean, sd = self.origin + self.unit * mean, self.unit * np.sqrt(variance)
        if self.log is None:
            return mean
        from scipy.special import ndtr

        mean = self.log.sign * mean
        # The inverse of the logarithm is exp(z) − 1 above 0, and z below.
        if np.any(sd):
            ratio = mean / sd
            above = np.exp(mean + sd**2 / 2) * ndtr(ratio + sd) - ndtr(ratio)
            height = above + mean * ndtr(-ratio) - sd * np.exp(-(ratio**2) / 2) / np.sqrt(2 * np.pi)
        else:
            height = np.where(mean > 0, np.expm1(mean), mean)
        return self.log.sign * (self.log.low + self.log.depth * height)
