"""Tells from the data whether curves are cycles, and how long a cycle is."""

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.column_names import is_spectral
from explorer.stats.curves import Curves

SEAM_POINTS = 4  # on each side of the place where a cycle's end joins its start
CLEARLY_BETTER, FAR_BETTER = 0.85, 0.05  # ratios of squared misfits


def period_of(curves: Curves) -> float:
    """The range of the grid if the last point repeats the first (0 to 100%), and else the range plus one step.

    The reading that joins the ends more smoothly wins. Where noise hides the difference, it matters little.
    """
    steps, closed = np.diff(curves.grid), float(np.ptp(curves.grid))
    opened = closed + float(steps[0] + steps[-1]) / 2
    if_closed, if_opened = _seam_misfit(curves, closed), _seam_misfit(curves, opened)
    if np.abs(curves.values[:, -1] - curves.values[:, 0]).max() <= 1e-9 * np.ptp(curves.values):
        # Equal ends may also lie half a step to each side of a peak.
        return opened if if_opened < FAR_BETTER * if_closed else closed
    return closed if if_closed < CLEARLY_BETTER * if_opened else opened


def ends_meet(curves: Curves) -> bool:
    """Whether the curves go from their last point to their first much as they go between any two neighbours.

    A spectrum is no cycle, although it may well start and end on the same baseline.
    """
    values = curves.values
    if curves.m < 2 * SEAM_POINTS or is_spectral(curves.t_name):
        return False
    slopes = np.diff(values, axis=1)
    gap, kink = _rms(values[:, 0] - values[:, -1]), _rms(slopes[:, 0] - slopes[:, -1])
    # Noise has no gap at its ends either, but neither do its curves go anywhere in between.
    travel = _rms(values - values[:, :1]).max()
    return bool(gap < min(1.5 * _rms(slopes).max(), travel / 3) and kink <= 3 * _rms(np.diff(slopes)).max())


def _rms(values: Array) -> Array:
    """Over the curves."""
    return np.sqrt(np.mean(values**2, axis=0))


def _seam_misfit(curves: Curves, period: float) -> float:
    """The squared residuals of a polynomial through each curve's last points and, a period later, its first."""
    reach = min(SEAM_POINTS, curves.m // 2)
    t = np.r_[curves.grid[-reach:] - period, curves.grid[:reach]] - curves.grid[0]
    powers = np.linalg.qr(np.vander(t / period, reach + 1))[0]
    values = np.hstack([curves.values[:, -reach:], curves.values[:, :reach]]) - curves.values[:, :1]
    return float(np.sum((values - values @ powers @ powers.T) ** 2))
