"""Alignment: warps of t that bring the features of curves to the same place."""
