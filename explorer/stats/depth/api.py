"""This chapter's public names."""

from explorer.stats.depth.boxplot import SunGentonBoxplot, sun_genton_boxplot
from explorer.stats.depth.directional import DirectionalOutlyingness, directional_outlyingness

__all__ = ["DirectionalOutlyingness", "SunGentonBoxplot", "directional_outlyingness", "sun_genton_boxplot"]
