"""Figures that rest on pointwise ranks and medians."""
