"""This chapter's public names."""

from explorer.stats.effects.inference import Effects, effects
from explorer.stats.effects.simulation import with_effects

__all__ = ["Effects", "effects", "with_effects"]
