"""Figures for predicting a number from a curve."""
