"""This chapter's public names."""

from explorer.stats.overview.first_look import FirstLook, first_look

__all__ = ["FirstLook", "first_look"]
