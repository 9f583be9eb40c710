"""A first look at a set of curves: a few checks, each told in one sentence."""
