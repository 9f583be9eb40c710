"""An axis on which each curve counts t from its own first visit. Its name records that, as a calendar's does."""

import re

import numpy as np

from explorer.stats.checks import Array

SINCE_FIRST = "since own first visit"
_COUNTED = re.compile(rf"(?:.+ \()?(.+?) {SINCE_FIRST}\)?")
DIGITS = 12  # so that equal spans stay equal after a subtraction


def counted_unit(t_name: str) -> str:
    """Such as "days", if the axis counts from each curve's first visit; or else empty."""
    return found[1] if (found := _COUNTED.fullmatch(t_name)) else ""


def since_first_visit(curve: Array, t: Array, measured: Array) -> Array:
    """For rows whose `curve` counts from 0. Only a `measured` row is a visit, and rows before the first get 0."""
    starts = np.full(curve.max() + 1, np.inf)
    np.minimum.at(starts, curve[measured], t[measured])
    decimals = DIGITS - int(np.ceil(np.log10(np.abs(t).max() or 1)))
    return np.maximum(t - starts[curve], 0).round(max(decimals, 0))
