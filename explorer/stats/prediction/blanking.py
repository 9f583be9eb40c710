"""What is taken out of a stretch of the curves, to see how much a model relies on it."""

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.prediction.cases import RANK_TOLERANCE

BASELINE_COMPONENTS = 3  # enough for an offset, a tilt and scatter
REWEIGHTINGS = 20
LEAST_RESIDUAL = 1e-3  # of the largest, so that no weight is infinite


def signal_and_rest(centred: Array, predictions: Array, weights: Array) -> tuple[Array, Array]:
    """The curves' regression on their centred `predictions`, less its baseline; and the residuals.

    Some offset or scatter goes with the predictions too, and would credit every stretch that only corrects for it.
    So the baseline is made of the residuals' leading components, to which a linear model is blind.
    """
    patterns = np.linalg.lstsq(predictions, centred, RANK_TOLERANCE)[0]
    rest = centred - predictions @ patterns
    variances, scores = np.linalg.eigh((rest * weights) @ rest.T)
    leading = np.flatnonzero(variances > RANK_TOLERANCE * (centred**2 @ weights).sum())[-BASELINE_COMPONENTS:]
    components = (scores[:, leading] / np.sqrt(variances[leading])).T @ rest
    return predictions @ np.array([_less_baseline(own, components, weights) for own in patterns]), rest


def _less_baseline(pattern: Array, components: Array, weights: Array) -> Array:
    """The baseline leaves the least absolute area, so that it runs under a band and not through it."""
    left = pattern
    for _ in range(REWEIGHTINGS):
        if not (largest := np.abs(left).max()):
            break
        weighted = components * weights / np.maximum(np.abs(left) / largest, LEAST_RESIDUAL)
        left = pattern - np.linalg.solve(weighted @ components.T, weighted @ pattern) @ components
    return left


def local_detail(rest: Array, start: int, stop: int) -> Array:
    """What two points beside a stretch do not predict of it. Only a model that is not linear can use that.

    Taking out all the `rest` would leave jumps, to which a model that reads derivatives reacts wherever they are.
    """
    m, inside = rest.shape[1], rest[:, start:stop]
    before, after = [start - 1, start - 1 - (stop - start)], [stop, stop + (stop - start)]
    columns = after if start == 0 else before if stop == m else [before[0], after[0]]
    beside = rest[:, np.clip(columns, 0, m - 1)]
    return inside - beside @ (np.linalg.pinv(beside, RANK_TOLERANCE) @ inside)
