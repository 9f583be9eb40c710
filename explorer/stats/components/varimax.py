"""Varimax rotation, which makes each component large on a short stretch of t and small elsewhere."""

from functools import cache

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.components.scores import Decomposition
from explorer.stats.progress import report

MOST_ROTATED = 20
MOST_SWEEPS = 2000
LEAST_GAIN = 1e-13  # of the criterion


def rotated(unrotated: Decomposition, k: int, weights: Array, spanning: Decomposition) -> Decomposition:
    """With the first `k` components rotated and put in order of variance. `spanning` has the plain ones that hold them."""
    turned = varimax(unrotated.components[:k], weights)
    turned *= np.sign(turned[np.arange(k), np.abs(turned).argmax(axis=1)])[:, None]
    first = spanning.along(turned, weights)
    order = np.argsort(-first.variances, kind="stable")
    return unrotated._replace(
        variances=np.r_[first.variances[order], unrotated.variances[k:]],
        components=np.vstack([turned[order], unrotated.components[k:]]),
        scores=np.hstack([first.scores[:, order], unrotated.scores[:, k:]]),
    )


def varimax(components: Array, weights: Array) -> Array:
    """The rotation of orthonormal rows with the largest Σⱼ Var(eⱼ²) over t, and so the largest Σⱼ ∫eⱼ⁴.

    It turns them in pairs. With z = e₁ + ie₂, the best angle for a pair is a quarter of the argument of ∫z⁴.
    """
    size = np.abs(components).max()
    turned, rounds = components / size, disjoint_pairs(len(components))
    least = LEAST_GAIN * np.sum(turned**4 @ weights)
    for _ in range(MOST_SWEEPS):
        report(0)
        settled = True
        for first, second in rounds:
            pairs = turned[first] + 1j * turned[second]
            moments = np.square(np.square(pairs)) @ weights
            gains = np.abs(moments) - moments.real > least
            if gains.any():
                pairs *= np.exp(-0.25j * np.angle(moments) * gains)[:, None]
                turned[first], turned[second], settled = pairs.real, pairs.imag, False
        if settled:
            return turned * size
    raise InputError(
        "The varimax rotation did not settle, since many rotations do equally well: rotate fewer."
    )


@cache
def disjoint_pairs(k: int) -> list[tuple[Array, Array]]:
    """Every pair of k axes once, in rounds within which no axis comes twice, so that a round can turn at once."""
    first, second = np.triu_indices(k, 1)
    rounds = (first + second) % k
    return [(first[rounds == at], second[rounds == at]) for at in np.unique(rounds)]
