"""A classifier's held-out error: its interval, the error to beat, and the words for them."""

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.design import Design
from explorer.stats.words import percent

Z_95 = 1.959964
# The folds train on each other, so their error varies up to this many times as much as independent trials would.
SHARED_TRAINING = 1.5


def guessing_error(curves: Curves) -> float:
    """The error of always naming the largest class."""
    return float(1 - np.bincount(curves.design.group).max() / curves.n)


def error_interval(error: float, design: Design) -> tuple[float, float]:
    """95%, for a cross-validated error."""
    low, high = wilson_interval(error, design.effective_size / SHARED_TRAINING)
    return float(low), float(high)


def wilson_interval(share: Array | float, n: Array | float) -> tuple[Array, Array]:
    """95%, for a share of `n` trials."""
    z2_n = Z_95**2 / n
    margin = np.sqrt(z2_n * share * (1 - share) + z2_n**2 / 4)
    low, high = (np.clip((share + z2_n / 2 + side * margin) / (1 + z2_n), 0, 1) for side in (-1, 1))
    return low, high


def error_figures(error: float, interval: tuple[float, float]) -> dict[str, float]:
    return {
        "held-out error": error,
        "held-out error, lower 95% limit": interval[0],
        "held-out error, upper 95% limit": interval[1],
    }


def error_phrase(error: float, interval: tuple[float, float]) -> str:
    low, high = map(percent, interval)
    return f"misclassifies {percent(error)} of held-out curves (95% interval: {low} to {high})"


def interval_sentence(curves: Curves) -> str:
    design = curves.design
    units = "number of curves" if design.independent else "number of subjects"
    if design.effective_size < design.n_subjects:
        units = f"effective {units} ({design.effective_size:,.1f}, since they had unequal numbers of curves)"
    return (
        f"The error's 95% interval is that of Wilson (1927) for two thirds of the {units}, "
        "a correction of FDA Explorer's own for the training curves that the folds share."
    )
