"""Curves from a formula that benchmarks/components.R shares, and the numbers that both compute from them."""

import numpy as np

import explorer as ex

T, TERMS, PLACES = np.linspace(0, 1, 201), np.arange(1, 13), [20, 100, 160]


def waves(power):
    return np.sin(np.outer(np.arange(1, 31), TERMS**power)) / TERMS @ np.cos(np.pi * np.outer(TERMS, T))


X = waves(2)
Y = 0.5 * X[:, ::-1] + waves(3)
NOISY = X[0] + np.sin(np.arange(1, 202) ** 2) / 5


def two_channels(x, y, grid=None, **described):
    return ex.Curves.of_channels({"hip": ex.Curves(x, grid, **described), "knee": ex.Curves(y, grid)})


def smoothed():
    first = ex.fpca(ex.Curves(X, T), n_components=3, lam=1e-3).components[0]
    return np.abs(first[PLACES] / first[0])


COMPARED = {
    "smoothed": smoothed,
    "varimax": lambda: ex.fpca(ex.Curves(X, T), n_components=3, varimax=3).explained,
    "joint": lambda: ex.fpca(two_channels(X, Y, T), n_components=3).explained,
    "bspline": lambda: ex.basis_fit(T, NOISY, size=13, noise="independent").fitted[PLACES],
    "fourier": lambda: ex.basis_fit(T, NOISY, kind="fourier", size=9, noise="independent").fitted[PLACES],
}
