"""This chapter's public names."""

from explorer.stats.preparation.cross_correlation import CrossCorrelation, cross_correlation
from explorer.stats.preparation.steps import prepare
from explorer.stats.preparation.summary import CurveSummary, summarise

__all__ = ["CrossCorrelation", "CurveSummary", "cross_correlation", "prepare", "summarise"]
