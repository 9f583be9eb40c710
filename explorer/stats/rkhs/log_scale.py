"""A scale on which skewed curves vary alike at every level, so that a dip counts for as much as a spike."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.grids import spread_indices

MOST_POINTS, MOST_CURVES = 40, 150
LEAST_GAIN = 0.05  # in log-likelihood, for each value
LARGEST_LOG = 100
_DEPTHS = np.geomspace(6.4, 0.1, 7)  # of the origin below the low values, in their distance from the mean


@dataclass(frozen=True)
class LogScale:
    """x ↦ log(1 + (x − low)/depth), which goes on as a straight line below `low`.

    For curves that hang from a ceiling, `sign` is −1 and −x takes the place of x.
    """

    low: float
    depth: float
    sign: float

    @classmethod
    def of_curves(cls, values: Array, members: Array) -> LogScale | None:
        """For the steps from point to point, which are what the distance weighs most."""
        starts = spread_indices(values.shape[1] - 1, MOST_POINTS)
        rows = np.flatnonzero(members)[spread_indices(members.sum(), MOST_CURVES), None]
        pairs = np.array([values[rows, starts], values[rows, starts + 1]])
        return cls.best(pairs, lambda own: (own[1] - own[0]).var(axis=0).mean())

    @classmethod
    def best(cls, values: Array, variance: Callable[[Array], float]) -> LogScale | None:
        """By Box and Cox's likelihood, with this residual `variance`; None if no scale beats the values' own."""
        if (plain := variance(values)) <= 1e-12 * values.var():  # rounding error, as between flat curves
            return None

        def gain(scale: LogScale) -> float:
            logs = scale(values)
            return float(np.log(plain / scale.depth**2 / variance(logs)) / 2 - logs.clip(0).mean())

        best, most = None, LEAST_GAIN
        for sign, edge in zip((1, -1), np.quantile(values, [0.01, 0.99]), strict=True):
            height, before = sign * (values.mean() - edge), 0.0
            for depth in _DEPTHS if height > 0 else ():
                if (own := gain(scale := cls(sign * edge, depth * height, sign))) < before:  # past the peak
                    break
                before = own
                if own > most:
                    best, most = scale, own
        return best

    def __call__(self, values: Array) -> Array:
        above = (self.sign * values - self.low) / self.depth
        return np.log1p(above, out=above, where=above > 0)

    def inverse(self, logs: Array) -> Array:
        above = np.where(logs > 0, np.expm1(logs.clip(0, LARGEST_LOG)), logs)
        return self.sign * (self.low + self.depth * above)


@dataclass(frozen=True)
class ChannelScales:
    """For channels laid end to end. Each has its own origin and skewness, and so a scale of its own, or None.

    `spreads` bring the logarithms back to the size of the other channels.
    """

    scales: tuple[LogScale | None, ...]
    spreads: tuple[float, ...]

    def __call__(self, values: Array) -> Array:
        return self._by_channel(values, lambda scale, spread, own: scale(own) / spread)

    def inverse(self, logs: Array) -> Array:
        return self._by_channel(logs, lambda scale, spread, own: scale.inverse(own * spread))

    def _by_channel(self, values: Array, change: Callable[[LogScale, float, Array], Array]) -> Array:
        parts = zip(self.scales, self.spreads, np.split(values, len(self.scales), axis=-1), strict=True)
        return np.hstack(
            [own if scale is None else change(scale, spread, own) for scale, spread, own in parts]
        )


Scale = LogScale | ChannelScales


def suited_scale(values: Array, weights: Array, members: Array, n_channels: int) -> Scale | None:
    """None if no channel is skewed."""
    if n_channels == 1:
        return LogScale.of_curves(values, members)
    channels, lengths = np.split(values, n_channels, axis=1), np.split(weights, n_channels)[0]
    scales = tuple(LogScale.of_curves(own, members) for own in channels)
    spreads = (
        robust_spread(scale(own), lengths) if scale else 1
        for scale, own in zip(scales, channels, strict=True)
    )
    return ChannelScales(scales, tuple(spreads)) if any(scales) else None


def robust_spread(values: Array, weights: Array) -> float:
    """A curve's typical distance from the median. By a standard deviation, one wild curve would hide the rest."""
    squares = (values - np.median(values, axis=0)) ** 2 @ weights / weights.sum()
    return float(np.sqrt(np.median(squares) or squares.mean() or 1))
