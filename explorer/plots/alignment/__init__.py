"""Figures for alignment."""
