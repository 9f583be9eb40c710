"""Each subject's own trend. Among sparse visits it shows effects that the subjects' levels hide at every point."""

from dataclasses import replace

import numpy as np

from explorer.stats.curves import Curves
from explorer.stats.grids import unit_positions
from explorer.stats.naming import UNNAMED_VALUES
from explorer.stats.visits import needs_visit_model, visit_model

SHORTEST_SPAN = 0.25  # of the range; the slope of closer visits is mostly noise
FEWEST_CURVES = 8


def own_trends(curves: Curves) -> Curves | None:
    """The rise over the whole range of each curve's least-squares line, as a level curve, for a linear model to take.

    The common mean is taken out first, or else a group that is seen where it is steep would seem to differ.
    None unless the curves are sparse visits, enough of which lie far enough apart.
    """
    if not needs_visit_model(curves):
        return None
    times = np.ma.array(np.broadcast_to(unit_positions(curves.grid), curves.values.shape), mask=curves.filled)
    rows = np.flatnonzero((times.ptp(axis=1) >= SHORTEST_SPAN).filled(False))
    if len(rows) < FEWEST_CURVES:
        return None
    centred = times[rows] - times[rows].mean(axis=1, keepdims=True)
    residuals = curves.values[rows] - visit_model(curves).mean
    rises = np.asarray((centred * residuals).sum(axis=1) / (centred**2).sum(axis=1))
    name = "the rise" if curves.value_name == UNNAMED_VALUES else f"the rise of {curves.value_name}"
    levels, filled = np.c_[rises, rises], np.zeros((len(rows), 2), bool)
    return replace(
        curves.select(rows), values=levels, grid=curves.grid[[0, -1]], filled=filled, value_name=name
    )
