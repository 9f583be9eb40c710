"""This chapter's public names."""

from explorer.stats.preparation.steps import prepare
from explorer.stats.preparation.summary import CurveSummary, summarise

__all__ = ["CurveSummary", "prepare", "summarise"]
