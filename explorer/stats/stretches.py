"""Runs of marked points along a curve, and how large something is on each."""

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.naming import split_unit
from explorer.stats.words import in_unit, number


@dataclass(frozen=True, order=True)
class Stretch:
    """Places on the grid: both ends, and the point between them at which the size is largest."""

    first: int
    last: int
    peak: int

    @property
    def points(self) -> slice:
        return slice(self.first, self.last + 1)


def runs(marked: Array, grid: Array) -> Array:
    """The first and last point of each run, a row for each."""
    edges = np.flatnonzero(np.diff(np.r_[False, marked, False])).reshape(-1, 2)
    return grid[edges - np.arange(2)]


def stretches(marked: Array, sizes: Array) -> list[Stretch]:
    ends = runs(marked, np.arange(len(marked))).tolist()
    return [Stretch(first, last, first + int(sizes[first : last + 1].argmax())) for first, last in ends]


def size_text(size: float, value_name: str) -> str:
    """As in "13.9 cm"."""
    return in_unit(number(size), split_unit(value_name)[1])
