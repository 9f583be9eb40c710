"""Figures for the paths of subjects who are seen at a few visits."""
