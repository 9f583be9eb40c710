"""This chapter's public names."""

from explorer.stats.alignment.align import Alignment, align
from explorer.stats.alignment.simulation import WarpedSample, simulate_warped
from explorer.stats.alignment.timing import Timing

__all__ = ["Alignment", "Timing", "WarpedSample", "align", "simulate_warped"]
