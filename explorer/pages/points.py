"""The few points at which a model reads the curves, when they are typed or dragged."""

import numpy as np

from explorer.plots.gestures import Edited
from explorer.reactive import Numbers
from explorer.stats.checks import Array, InputError
from explorer.stats.grids import nearest


def points_box(most: int) -> Numbers:
    """The setting `points`, for a model that otherwise chooses `n_points` itself."""
    return Numbers(
        None,
        most=most,
        hint="values of t, with commas",
        reset_by=("data", "n_points"),
        label="Points by hand",
        doc="Your own points in place of the greedy ones, separated by commas.",
    )


def edited_points(edit: Edited, grid: Array) -> dict[str, object]:
    if not len(edit.x):
        raise InputError("The model needs a point: add another before removing this one.")
    points = nearest(grid, edit.x)
    # A point dragged across another waits until it has passed.
    return {"points": points} if len(np.unique(points)) == len(points) else {}
