"""How a predictor reads several channels: in one row for each curve, laid end to end as `Stacking` does."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from explorer.stats.channels import Stacking
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.grids import unit_positions
from explorer.stats.schedules import as_predictors
from explorer.stats.words import some_listed

SEAM = 1e-9  # between two channels, as a share of the range


def predictor_values(curves: Curves, stacking: Stacking) -> Array:
    return stacking.stacked([as_predictors(own).values for own in curves.each_channel])


def count_channels(values: Array, grid: Array) -> int:
    return values.shape[1] // len(grid)


def in_each_channel(
    change: Callable[[Array, Array], tuple[Array, Array]], values: Array, grid: Array
) -> tuple[Array, Array]:
    """`change` maps curves' values and their grid to new ones."""
    changed, new_grid = change(values.reshape(-1, len(grid)), grid)
    return changed.reshape(len(values), count_channels(values, grid) * len(new_grid)), new_grid


def as_one_curve(values: Array, grid: Array) -> Curves:
    """The seams are so narrow that an integral over these is the sum of the channels' integrals."""
    if (channels := count_channels(values, grid)) == 1:
        return Curves(values, grid)
    t = unit_positions(grid)
    return Curves(values, (t + (1 + SEAM) * np.arange(channels)[:, None]).ravel())


def channels_sentence(curves: Curves) -> str:
    return (
        f"The channels {some_listed(curves.channels)} were used together, each divided by its standard deviation "
        "so that its unit did not matter."
    ) * bool(curves.further_channels)
