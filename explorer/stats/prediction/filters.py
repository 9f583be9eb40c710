"""Features that do not mind where in t a pattern occurs, after MiniRocket (Dempster, Schmidt and Webb, 2021).

Each is the share of t at which a short, dilated filter of the curve lies above a threshold.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.design import means_by
from explorer.stats.grids import interpolate
from explorer.stats.progress import report

TAPS = 9
DILATIONS, FILTERS_PER_DILATION, THRESHOLDS = 24, 12, 8
MOST_POINTS = 2048
WORD = 32  # bits; a filter is applied at a multiple of so many positions
VALUES_PER_BLOCK = 16_000  # so that a block's outputs stay in the processor's cache
GOLDEN = (3 - 5**0.5) / 2  # its multiples fill [0, 1) evenly
TIE = 1e-4  # of the curves' spread: where a curve is flat, rounding must not decide

# Three taps weigh 2 and the other six −1, so that inside a curve no filter sees its level.
_WEIGHTS = np.array(
    [[2 if tap in three else -1 for tap in range(TAPS)] for three in combinations(range(TAPS), 3)], np.float32
)[np.random.default_rng(0).permutation(84)]


@dataclass(frozen=True, eq=False)
class Dilation:
    """Filters whose taps are `step` points apart, centred on each of `length` points from `start`."""

    step: int
    start: int
    length: int
    weights: Array

    @classmethod
    def numbered(cls, number: int, m: int) -> Dilation:
        step = round(max((m - 1) // (TAPS - 1), 1) ** (number / (DILATIONS - 1)))
        # Every second one keeps clear of the ends, and so knows a little of where a pattern is.
        wanted = m - (TAPS - 1) * step * (number % 2)
        length = WORD * max(round(wanted / WORD), 1)
        filters = number * FILTERS_PER_DILATION + np.arange(FILTERS_PER_DILATION)
        return cls(step, (m - length) // 2, length, _WEIGHTS[filters % len(_WEIGHTS)])

    def outputs(self, padded: Array, margin: int) -> Array:
        """Filters × curves × positions."""
        first = margin + self.start - TAPS // 2 * self.step
        taps = np.empty((TAPS, len(padded), self.length), np.float32)
        for tap in range(TAPS):
            taps[tap] = padded[:, first + tap * self.step :][:, : self.length]
        return (self.weights @ taps.reshape(TAPS, -1)).reshape(-1, len(padded), self.length)


@dataclass(frozen=True, eq=False)
class FilterBank:
    """`thresholds` is dilations × filters × thresholds, for curves divided by their `spread`."""

    spread: float
    dilations: tuple[Dilation, ...]
    thresholds: Array

    @classmethod
    def of(cls, examples: Array, grid: Array) -> FilterBank:
        """Each filter's thresholds are quantiles of its output on one of the `examples`."""
        levelled = _levelled(examples, grid)
        spread = float(levelled.std()) or 1
        padded, margin = _padded(levelled / spread)
        dilations = tuple(Dilation.numbered(number, levelled.shape[1]) for number in range(DILATIONS))
        shape, each = (DILATIONS, FILTERS_PER_DILATION, THRESHOLDS), np.arange(FILTERS_PER_DILATION)
        levels = GOLDEN * np.arange(1, np.prod(shape) + 1).reshape(shape) % 1
        thresholds = np.empty(shape, np.float32)
        for number, dilation in enumerate(dilations):
            own = padded[(number * FILTERS_PER_DILATION + each) % len(padded)]
            outputs = np.sort(dilation.outputs(own, margin)[each, each])
            thresholds[number] = outputs[each[:, None], (levels[number] * dilation.length).astype(int)] + TIE
        return cls(spread, dilations, thresholds)

    def __call__(self, values: Array, grid: Array) -> Array:
        """Curves × features."""
        scaled = _levelled(values, grid) / self.spread
        padded, margin = _padded(scaled)
        shares = np.empty((*self.thresholds.shape, len(values)), np.float32)
        size = max(VALUES_PER_BLOCK // scaled.shape[1], 1)
        for start in range(0, len(values), size):
            report()
            rows = slice(start, start + size)
            for dilation, thresholds, own in zip(self.dilations, self.thresholds, shares, strict=True):
                own[..., rows] = _shares_above(dilation.outputs(padded[rows], margin), thresholds)
        return shares.reshape(-1, len(values)).T


def _shares_above(outputs: Array, thresholds: Array) -> Array:
    """Filters × thresholds × curves. Counting bits, a word at a time, is several times as fast as a mean."""
    filters, n, length = outputs.shape
    above = outputs.reshape(filters, 1, -1) > thresholds[..., None]
    counts = np.bitwise_count(np.packbits(above).view(np.uint32)).reshape(-1, length // WORD)
    return (counts @ np.full(length // WORD, 1 / length, np.float32)).reshape(filters, -1, n)


def _padded(values: Array) -> tuple[Array, int]:
    """With zeros, which are each curve's mean, as far as any filter reaches, and how far that is."""
    margin = values.shape[1] // 2 + WORD
    return np.pad(values.clip(-1e30, 1e30).astype(np.float32), [(0, 0), (margin, margin)]), margin


def _levelled(values: Array, grid: Array) -> Array:
    """On an even grid, and without each curve's mean, which would use up the digits of single precision."""
    steps = np.diff(grid)
    if np.ptp(steps) > steps.mean() / 10:
        values = interpolate(values, grid, np.linspace(grid[0], grid[-1], 2 * len(grid)))
    if (m := values.shape[1]) > MOST_POINTS:
        values = means_by(np.arange(m) // -(-m // MOST_POINTS), values.T).T
    return values - values.mean(axis=1, keepdims=True)
