"""New curves on a coarser grid lack detail that a model may rely on, so it is trained again without that detail."""

from dataclasses import replace

import numpy as np

from explorer.stats.channels import Stacking
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves, require_curves
from explorer.stats.intake import on_grid
from explorer.stats.memo import remembered
from explorer.stats.preparation.operations import Smooth

COARSER, TOO_COARSE_TO_SMOOTH = 0.9, 0.5  # of the number of points that the training curves were measured at


def coarser_grid(training: Curves, new: Curves) -> tuple[float, ...] | None:
    """The points of `new` in the training range, if those are clearly fewer."""
    require_curves(new)
    stacking, grid = Stacking.of(training), training.grid
    steps = [step for channel in training.each_channel for step in channel.preparation]
    points = np.unique(np.clip(new.grid, grid[0], grid[-1]))
    grids = [grid, *(step.grid for step in steps)]
    measured = min(np.count_nonzero((grid[0] <= own) & (own <= grid[-1])) for own in grids)
    if any(intake.model is not None for intake in stacking.intakes) or len(points) >= COARSER * measured:
        return None
    stacking.take(new)  # refuses curves that do not fit at all
    if not any(isinstance(step, Smooth) for step in steps):
        return tuple(points.tolist())
    # Smoothing has removed the noise that coarse curves would keep, so nothing can imitate them.
    if len(points) < TOO_COARSE_TO_SMOOTH * measured:
        raise InputError(
            f"The new curves have {len(points):,} points, and the training curves were smoothed from {measured:,}, so "
            "the two would not be alike: put the training curves on the coarser grid first, or do not smooth them."
        )
    return None


def coarsened(training: Curves, points: tuple[float, ...]) -> Curves:
    """As if they had been measured only at these points, and then interpolated like new curves."""

    def coarsen(channel: Curves) -> Curves:
        measured = on_grid(Curves(channel.values, channel.grid), np.array(points))
        return replace(channel, values=on_grid(measured, channel.grid).values)

    return remembered(training, "coarsened", lambda: training.by_channel(coarsen), version=points)


def coarser_sentence(points: tuple[float, ...] | None, error: str) -> str:
    if points is None:
        return ""
    return (
        f"The new curves have only {len(points):,} points, so the model was trained again on curves made as coarse. "
        f"Its held-out {error}."
    )
