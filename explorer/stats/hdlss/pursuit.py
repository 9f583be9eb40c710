"""Searches for directions in sphered data, each from many starts at once."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from explorer.stats import progress
from explorer.stats.checks import Array
from explorer.stats.curves import centre

MOST_ITERATIONS = 400
# FastICA can fall into a cycle: steps of over LEAP radians after PATIENCE iterations are taken for one.
TRIES, PATIENCE, LEAP = 6, 15, 0.1
# The change of a unit vector, in radians, below which an iteration has converged.
SETTLED = 3e-4
# Two directions count as the same when their scores correlate this well.
SAME = 0.95
NOISE_SAMPLES, NOISE_STARTS = 4, 25

# The derivative g of a contrast, and g′.
Contrast = Callable[[Array], tuple[Array, Array]]


def _cube(u: Array) -> tuple[Array, Array]:
    squares = u * u
    return squares * u, 3 * squares


def _tanh(u: Array) -> tuple[Array, Array]:
    g = np.tanh(u)
    return g, 1 - g * g


def _gauss(u: Array) -> tuple[Array, Array]:
    squares = u * u
    bell = np.exp(-0.5 * squares)
    return u * bell, (1 - squares) * bell


CONTRASTS: dict[str, Contrast] = {"kurtosis": _cube, "tanh": _tanh, "gauss": _gauss}


@dataclass(frozen=True, eq=False)
class Search:
    """`rotation` has orthonormal rows, each with its `steps`: how far it moved at each iteration.

    `matches` is directions × starts: how well each start's nearest result correlates with the direction.
    """

    rotation: Array
    converged: Array
    steps: list[Array]
    matches: Array


def sequential(z: Array, starts: Array, contrast: Contrast, stabilise: bool) -> Search:
    """FastICA, one direction after another. `starts` is runs × k × k, and the first run is the answer.

    With `stabilise`, an iteration that keeps leaping begins again at random, and in the end takes shorter steps.
    """
    runs, k, _ = starts.shape
    found, steps = np.zeros_like(starts), []
    free = np.tile(np.eye(k), (runs, 1, 1))  # projects on what is orthogonal to the directions so far
    for index in range(k):
        w, cosines = _unit((starts[:, index, None] + 1e-12) @ free), []
        settled, step_size, last = np.zeros((runs, 1, 1), bool), None, 0 * w
        for iteration in range(1, MOST_ITERATIONS):
            new = _unit(_fixed_point(z, w[:, 0], contrast)[:, None] @ free)
            cosine = _dot(new, w)
            cosines.append(cosine[0, 0, 0])
            settled |= np.abs(cosine) > math.cos(SETTLED)
            if step_size is not None:
                across = new - cosine * w
                # Turning back means that the last step went too far.
                step_size = np.clip(step_size * np.where(_dot(across, last) < 0, 0.5, 1.2), -3, 3)
                new, last = _unit(w + step_size * across), across
            w = np.where(settled, w, new)
            if settled.all():
                break
            if stabilise and step_size is None and iteration % PATIENCE == 0:
                leaping = np.abs(cosine) < math.cos(LEAP)
                w = np.where(leaping, _unit(_afresh(starts[:, index], iteration) @ free), w)
                if iteration == TRIES * PATIENCE:
                    step_size = np.copysign(
                        0.4, cosine
                    )  # a fixed sign, so that the contrast moves one way only
        progress.report(index / k)
        found[:, index] = w[:, 0]
        free -= w.transpose(0, 2, 1) @ w
        steps.append(_until_settled(_radians(np.abs(cosines))))
    return _compared(found, steps)


def simultaneous(z: Array, starts: Array, contrast: Contrast, stabilise: bool) -> Search:
    """FastICA on all directions at once, made orthogonal again after each step.

    With `stabilise`, later steps are shortened, which breaks cycles and keeps the fixed points.
    """
    found, moves = _orthogonal(starts), []
    moving = np.arange(len(starts))
    for iteration in range(MOST_ITERATIONS):
        progress.report(iteration / MOST_ITERATIONS)
        w = found[moving]
        new = _fixed_point(z, w.reshape(-1, z.shape[1]), contrast).reshape(w.shape)
        along = _dot(new, w)
        damping = stabilise * min(iteration // PATIENCE, 3) / 4
        found[moving] = _orthogonal(
            np.sign(along) * new + damping * np.abs(along).mean(axis=1, keepdims=True) * w
        )
        moved = (1 + damping) * _radians(np.abs(_dot(found[moving], w))).max(axis=(1, 2))
        if moving[0] == 0:
            moves.append(moved[0])
        if not (moving := moving[moved >= SETTLED]).size:
            break
    # The directions hold one another in place, so none has converged until all have.
    return _compared(found, [np.array(moves)] * z.shape[1])


def least_kurtosis(z: Array, starts: int, rng: np.random.Generator) -> Search:
    """The direction of least E(wᵀz)⁴ found from `starts` random starts, then the least orthogonal to it, …"""
    k = z.shape[1]
    free, rotation, steps, matches = np.eye(k), [], [], []
    for index in range(k):
        with progress.part(index, k):
            ends, fourth, slopes = _descend(z @ free.T, _unit(rng.standard_normal((starts, len(free)))))
        best = fourth.argmin()
        rotation.append(ends[best] @ free)
        steps.append(_until_settled(slopes[:, best]))
        matches.append(np.abs(ends @ ends[best]))
        free = np.linalg.svd(ends[best][None])[2][1:] @ free
    return Search(np.array(rotation), _converged(steps), steps, np.array(matches))


@lru_cache(maxsize=64)
def kurtosis_in_noise(n: int, k: int) -> float:
    """The least kurtosis that a search finds among n Gaussian cases in k dimensions: the mean over a few samples."""
    if n <= k + 1:
        return -2.0
    rng, found = np.random.default_rng(0), []
    for _ in range(NOISE_SAMPLES):
        z = np.linalg.qr(centre(rng.standard_normal((n, k))))[0] * np.sqrt(n)
        found.append(_descend(z, _unit(rng.standard_normal((NOISE_STARTS, k))))[1].min())
    return float(np.mean(found) - 3)


def _descend(z: Array, w: Array) -> tuple[Array, Array, Array]:
    """Gradient descent on the sphere, with Barzilai–Borwein steps that are cut back if they lead uphill."""

    def value_and_slope(w: Array) -> tuple[Array, Array]:
        u = w @ z.T
        third = (u * u * u) @ z / len(z)
        fourth = _dot(third, w)
        return fourth, third - fourth * w

    fourth, slope = value_and_slope(w)
    rate, history = 0.3 / fourth, []
    for _ in range(2 * MOST_ITERATIONS):
        progress.report(0)
        history.append(np.sqrt(_dot(slope, slope)[:, 0]))
        if history[-1].max() < SETTLED:
            break
        tried = _unit(w - rate * slope)
        value, new_slope = value_and_slope(tried)
        move, lower = tried - w, value <= fourth
        curvature = np.abs(_dot(move, new_slope - slope)) + 1e-300
        rate = np.where(lower, np.clip(_dot(move, move) / curvature, 1e-4, 100), rate / 4)
        w, fourth, slope = (
            np.where(lower, tried, w),
            np.minimum(value, fourth),
            np.where(lower, new_slope, slope),
        )
    return w, fourth[:, 0], np.array(history)


def _afresh(starts: Array, iteration: int) -> Array:
    """A new random start for each run. It follows from that run's first, so no run depends on the others."""
    turn = np.random.default_rng(iteration).standard_normal(2 * starts.shape[1:])
    return (starts @ turn)[:, None]


def _fixed_point(z: Array, w: Array, contrast: Contrast) -> Array:
    """E z g(wᵀz) − E g′(wᵀz) w, up to a factor, for each row of w."""
    g, derivative = contrast(w @ z.T)
    # Where the two terms cancel, w is a fixed point, and the small third keeps it one.
    return g @ z - (derivative.sum(axis=1, keepdims=True) + 1e-9) * w


def _compared(found: Array, steps: list[Array]) -> Search:
    matches = np.abs(found[1:] @ found[0].T).max(axis=1).T
    return Search(found[0], _converged(steps), steps, matches)


def _converged(steps: list[Array]) -> Array:
    """A direction is sought among those orthogonal to the earlier ones, so it is no firmer than they are."""
    return np.logical_and.accumulate([moves[-1] < SETTLED for moves in steps])


def _until_settled(moves: Array) -> Array:
    return moves[: np.flatnonzero(np.r_[True, moves >= SETTLED])[-1] + 1]


def _radians(cosines: Array) -> Array:
    return np.arccos(np.minimum(cosines, 1))


def _orthogonal(matrices: Array) -> Array:
    left, _, right = np.linalg.svd(matrices)
    return left @ right


def _dot(a: Array, b: Array) -> Array:
    return (a * b).sum(axis=-1, keepdims=True)


def _unit(w: Array) -> Array:
    return w / np.sqrt(_dot(w, w))
