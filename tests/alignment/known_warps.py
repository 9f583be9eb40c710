"""Curves whose warps are known, for the tests and the benchmark. None is made of the method's own splines."""

import numpy as np

import explorer as ex

N_CURVES, N_POINTS = 50, 100


def bump(t, centre, width):
    return np.exp(-(((t - centre) / width) ** 2) / 2)


def exponential_clocks(rng, n, t):
    rate = rng.uniform(-1.2, 1.2, (n, 1))
    return np.expm1(rate * t) / np.expm1(rate)


def wavy_clocks(rng, n, t, size=0.3):
    waves = np.arange(1, 5)
    pace = np.exp(size * rng.normal(size=(n, 4)) / waves @ np.cos(np.pi * waves[:, None] * t))
    clocks = np.c_[np.zeros(n), (pace[:, 1:] + pace[:, :-1]).cumsum(axis=1)]
    return clocks / clocks[:, -1:]


def peaks(centres, width):
    return lambda rng, t: sum(rng.normal(1, 0.15, (len(t), 1)) * bump(t, centre, width) for centre in centres)


def waves(rng, t):
    return rng.normal(1, 0.15, (len(t), 1)) * np.sin(6 * np.pi * t) + rng.normal(0, 0.3, (len(t), 1))


def spurt(rng, t):
    return rng.normal(1, 0.1, (len(t), 1)) * (0.8 * np.exp(-4 * t) + 0.5 * bump(t, 0.65, 0.08))


CASES = {
    "two broad peaks": (peaks([0.25, 0.75], 1 / 6), exponential_clocks),
    "two peaks": (peaks([0.3, 0.7], 0.07), wavy_clocks),
    "two narrow peaks": (peaks([0.38, 0.62], 0.035), exponential_clocks),
    "five peaks": (peaks(np.linspace(0.15, 0.85, 5), 0.035), wavy_clocks),
    "three waves": (waves, wavy_clocks),
    "a spurt on a slope": (spurt, wavy_clocks),
}


def warped(case, noise, seed, n=N_CURVES, m=N_POINTS):
    """The curves, and their clocks: curve i is its shape at clocks[i](t)."""
    rng, t = np.random.default_rng(seed), np.linspace(0, 1, m)
    shape, clocks_of = CASES[case]
    clocks = clocks_of(rng, n, t)
    return ex.Curves(shape(rng, clocks) + noise * rng.normal(size=(n, m)), t), clocks


def spread_left(warps, clocks):
    """The share of the timing's standard deviation that is left. A warp that all curves share does not count."""
    t = np.linspace(0, 1, clocks.shape[1])
    left = np.array([np.interp(warp, t, clock) for warp, clock in zip(warps, clocks, strict=True)])
    return np.sqrt(left.var(axis=0).mean() / clocks.var(axis=0).mean())
