"""Clusters of curves, and whether there are any."""
