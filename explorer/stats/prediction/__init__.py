"""Predicting a number or a class from a curve."""
