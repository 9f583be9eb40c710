"""Simulated groups, whose means or covariances differ in a known way."""

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, number_between, whole_number
from explorer.stats.covariance.common_axes import eigenvalue_table
from explorer.stats.covariance.grouping import MOST_GROUPS
from explorer.stats.curves import Curves, require_varying
from explorer.stats.grids import unit_positions

BUMP_CENTRE = 0.6


def with_bump(noise: Curves, *, effect: float = 1.0, groups: int = 2, width: float = 0.3) -> Curves:
    """Deal curves into groups whose means differ on a part of the range, and nowhere else.

    Parameters
    ----------
    noise : Curves
        The curves to which the means are added.
    effect : float
        At the bump's top, the first and last groups are so many standard deviations apart.
    groups : int
        How many; their labels count from 1.
    width : float
        The bump's share of the range.

    Returns
    -------
    Curves

    Examples
    --------
    >>> ex.with_bump(ex.simulate(ex.kernels.Brownian(), n=30), groups=3).classes
    (1, 2, 3)
    """
    means = bump_means(noise, effect, groups, width)
    index = np.arange(noise.n) % groups
    return Curves(
        noise.values + means[index], noise.grid, index + 1, t_name=noise.t_name, value_name=noise.value_name
    )


def bump_means(noise: Curves, effect: float, groups: int, width: float) -> Array:
    """What `with_bump` adds, as groups × points."""
    require_varying(noise, 4)
    groups = whole_number("groups", groups, 2, min(MOST_GROUPS, noise.n // 2))
    height = number_between("effect", effect, -np.inf) * np.sqrt(noise.mean_variance)
    position = unit_positions(noise.grid)
    distance = 2 * (position - BUMP_CENTRE) / number_between("width", width, 0)
    return np.outer(np.linspace(0, 1, groups), height * (1 - distance**2).clip(0) ** 2)


def sine_components(count: int, grid: Array) -> Array:
    """√2 sin((j − ½)πt), as rows. On an even grid from 0 to 1 they are exactly orthonormal."""
    return np.sqrt(2) * np.sin(np.outer(np.arange(count) + 0.5, np.pi * grid))


def simulate_common_components(
    eigenvalues: ArrayLike,
    *,
    n: int = 300,
    m: int = 60,
    twist: float = 0.0,
    tails: float | None = None,
    seed: int = 0,
) -> Curves:
    """Simulate equal groups that share the eigenfunctions √2 sin((j − ½)πt).

    Parameters
    ----------
    eigenvalues : array_like
        Groups × components.
    n, m : int
        The number of curves in all, and of points on [0, 1].
    twist : float
        Breaks the model: it turns the last group's first two eigenfunctions by so many degrees.
    tails : float, optional
        The curves then follow a t law with these degrees of freedom, and the same covariance.
    seed : int
        Fixes the curves.

    Returns
    -------
    Curves

    Examples
    --------
    >>> ex.simulate_common_components([[4, 2], [40, 2.5]], n=100)
    <Curves: 100 × 60 on [0, 1], 2 classes>
    """
    table = eigenvalue_table(eigenvalues)
    groups, count = table.shape
    n, m = whole_number("n", n, 2 * groups, 100_000), whole_number("m", m, count + 1, 2000)
    normal, chi = np.random.default_rng(whole_number("seed", seed, 0)).spawn(2)
    index = np.arange(n) % groups
    scores = normal.standard_normal((n, count)) * np.sqrt(table[index])
    if tails is not None:
        scores *= np.sqrt((number_between("tails", tails, 4) - 2) / chi.chisquare(tails, (n, 1)))
    angle = np.radians(number_between("twist", twist, -np.inf))
    scores[index == groups - 1, :2] @= [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    grid = np.linspace(0, 1, m)
    return Curves(scores @ sine_components(count, grid), grid, index + 1)
