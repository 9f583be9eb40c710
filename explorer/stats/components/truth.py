"""Estimated components against those of the process that the curves were simulated from."""

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.components.scores import Expansion
from explorer.stats.grids import interpolate, trapezoid_weights
from explorer.stats.spectrum import Spectrum


def true_component(theory: Spectrum, estimate: Expansion, j: int) -> Array:
    """Component `j`, from 0, with the sign that brings it nearer to the estimate."""
    return theory.components[j] * (1 if _overlap(theory, estimate, j) >= 0 else -1)


def mean_distance(theory: Spectrum, estimate: Expansion, k: int) -> float:
    """In L², over the first `k` components, each of which has norm 1."""
    overlaps = np.abs([_overlap(theory, estimate, j) for j in range(k)])
    return float(np.sqrt(2 - 2 * overlaps.clip(max=1)).mean())


def _overlap(theory: Spectrum, estimate: Expansion, j: int) -> float:
    shape = interpolate(estimate.shapes[j], estimate.grid, theory.grid)
    weights = trapezoid_weights(theory.grid)
    return float((shape * theory.components[j]) @ weights / np.sqrt(shape**2 @ weights))
