"""Global searches, which keep a curve from locking to the wrong peak: over all coarse warps, and over all shifts."""

import numpy as np

from explorer.stats.alignment.warps import vertex_offsets
from explorer.stats.checks import Array

# The coarse cells that one piece of a path covers, of the template and of the curve.
MOVES = np.array([(1, 1), (1, 2), (2, 1), (2, 3), (3, 2), (1, 3), (3, 1)])
LARGEST_SHIFT = 0.4  # of the range
# A shift by δ is charged as a warp whose log slope is ±2δ, which moves the middle of the range as far.
SHIFT_COST = 4


def coarse_warps(roots: Array, template: Array, stiffness: float) -> Array:
    """Maximises 2⟨q∘γ √γ′, μ⟩ − λ∫(log γ′)² over paths through every second node, by dynamic programming.

    `roots` is curves × channels × cells, and `template` is channels × cells.
    """
    n, channels, cells = roots.shape
    size = cells // 2
    own, common = _running_sums(roots), _running_sums(template)
    rises = {width: (own[width:] - own[:-width]).reshape(-1, channels) for width in np.unique(MOVES).tolist()}
    best = np.full((size + 1, size + 1, n), -np.inf, np.float32)
    chosen = np.zeros(best.shape, np.int8)
    best[0, 0] = 0
    moves = [
        (
            across,
            up,
            float(2 * size / np.sqrt(across * up)),
            float(stiffness * across / size * np.log(up / across) ** 2),
        )
        for across, up in MOVES.tolist()
    ]
    for node in range(1, size + 1):
        for move, (across, up, scale, cost) in enumerate(moves):
            if across <= node:
                gain = np.dot(rises[up], scale * (common[node] - common[node - across])).reshape(-1, n)
                gain += best[node - across, :-up]
                gain -= cost
                np.putmask(chosen[node, up:], gain > best[node, up:], move)
                np.maximum(best[node, up:], gain, out=best[node, up:])
    return _traced_back(chosen, cells)


def _running_sums(roots: Array) -> Array:
    """The integrals up to every second node, which comes first among the axes."""
    sums = np.moveaxis(roots.cumsum(axis=-1)[..., 1::2], -1, 0) / roots.shape[-1]
    return np.concatenate([0 * sums[:1], sums]).astype(np.float32)


def _traced_back(chosen: Array, cells: int) -> Array:
    size, n = len(chosen) - 1, chosen.shape[2]
    path = [np.full((n, 2), size)]
    while path[-1].any():
        path.append(np.maximum(path[-1] - MOVES[chosen[*path[-1].T, np.arange(n)]], 0))
    knots = np.array(path[::-1]) / size
    return np.array([np.interp(np.linspace(0, 1, cells + 1), *knots[:, row].T) for row in range(n)])


def best_shifts(roots: Array, template: Array, stiffness: float) -> Array:
    """The δ at which each curve's q(t + δ) is best correlated with the template, where the two overlap.

    It is sought uphill from the largest inner product, since a short overlap can correlate well by matching the wrong peak.
    """
    n, channels, cells = roots.shape
    lags = np.arange(-int(LARGEST_SHIFT * cells), int(LARGEST_SHIFT * cells) + 1)
    source = np.arange(cells) - lags[:, None]
    overlap = np.tile((source >= 0) & (source < cells), channels)
    moved = template[:, source.clip(0, cells - 1)].swapaxes(0, 1).reshape(len(lags), -1) * overlap
    own = roots.reshape(n, -1)
    sizes = np.sqrt(own**2 @ overlap.T * (moved**2).sum(axis=1))
    products, cost = own @ moved.T, stiffness * SHIFT_COST * (lags / cells) ** 2
    gain = 2 * products / np.where(sizes > 0, sizes, np.inf) * sizes[:, [len(lags) // 2]] / cells - cost
    top, rows = (2 * products / cells - cost)[:, 1:-1].argmax(axis=1) + 1, np.arange(n)
    while True:
        left, middle, right = (gain[rows, top + step] for step in (-1, 0, 1))
        uphill = np.where(np.maximum(left, right) > middle, top + np.where(right > left, 1, -1), top).clip(
            1, len(lags) - 2
        )
        if (uphill == top).all():
            return (lags[top] + vertex_offsets(left, middle, right)) / cells
        top = uphill


def shifted_mean(roots: Array, shifts: Array) -> tuple[Array, float]:
    """At each point, the mean of the curves that still cover it; and a typical curve's misfit against its size."""
    cells = roots.shape[2]
    source = np.arange(cells) + np.rint((shifts - shifts.mean()) * cells).astype(int)[:, None, None]
    covers = (source >= 0) & (source < cells)
    moved = np.take_along_axis(roots, source.clip(0, cells - 1), axis=2)
    mean = (moved * covers).sum(axis=0) / np.maximum(covers.sum(axis=0), 1)
    misfit = np.median(((moved - mean) ** 2 * covers).sum(axis=(1, 2)))
    return mean, float(misfit / ((mean**2).sum() or 1))
