"""Whether the parts of a partition are clusters: whether subjects thin out between every two of them.

Any method splits one population too, and a skewed one fits two Gaussians better than one. But it has no valley.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from explorer.stats.checks import Array, ReadOnlyArrays
from explorer.stats.clusters.partitions import MIXTURE, STARTING_SCORES, Recipe
from explorer.stats.clusters.space import Space
from explorer.stats.design import Design, sums_by

# Depths that chance seldom reaches, by simulation. A method that adapts its metric finds deeper valleys by chance.
NEEDED_DEPTH, NEEDED_IF_ADAPTIVE = 2.0, 2.5
FEWEST_SUBJECTS = 5  # a depth is at most the square root of the smaller part's number
FOLDS = 10
# On a scale from one part's median, at 0, to the other's, at 1.
PLACES, BANDWIDTHS = np.linspace(0.3, 0.7, 5), (0.1, 0.15, 0.22)
BEND_LEVEL = 0.01
ARC_DEGREE = 5
RING_THINNESS = 0.2  # the variance about a circle, as a share of that about the line


@dataclass(frozen=True, eq=False)
class Valley(ReadOnlyArrays):
    """Between two `parts`: where their members lie on the way from one to the other, and the `place` of least density.

    The `depth` is how many standard errors the density there lies below that at the lower of the two medians.
    """

    parts: tuple[int, int]
    in_second: Array
    positions: Array
    place: float
    bandwidth: float
    depth: float


@dataclass(frozen=True, eq=False)
class ClusterSeparation(ReadOnlyArrays):
    """The valleys between the parts that are `judged`. The others are strays, with too few subjects."""

    valleys: tuple[Valley, ...]
    judged: Array
    needed: float

    @classmethod
    def of(cls, space: Space, recipe: Recipe, k: int) -> ClusterSeparation:
        return recipe.kept(space, _separation, k)

    @property
    def shallowest(self) -> Valley | None:
        return min(self.valleys, key=lambda valley: valley.depth, default=None)

    @property
    def depth(self) -> float:
        return np.nan if self.shallowest is None else self.shallowest.depth

    @property
    def holds(self) -> bool:
        return self.depth > self.needed

    @property
    def n_separated(self) -> int:
        return int(self.judged.sum()) if self.holds else 1


def needed_depth(recipe: Recipe) -> float:
    return NEEDED_IF_ADAPTIVE if _is_adaptive(recipe) else NEEDED_DEPTH


def _is_adaptive(recipe: Recipe) -> bool:
    return recipe.method == MIXTURE or recipe.alpha is not None


def _separation(space: Space, recipe: Recipe, k: int) -> ClusterSeparation:
    part, adaptive = recipe.partition(space, k).part, _is_adaptive(recipe)
    points = space.leading if adaptive else space.scores[:, :STARTING_SCORES] / np.sqrt(space.eigenvalues[0])
    judged, valleys = Design(space.subject, part).sizes >= FEWEST_SUBJECTS, []
    for first, second in combinations(np.flatnonzero(judged).tolist(), 2):
        rows, in_second = _pair(points, part == first, part == second, ~judged[part])
        subject = np.unique(space.subject[rows], return_inverse=True)[1]
        ways = [held_out_positions(points[rows], in_second, subject, adaptive)]
        if (angles := _angles_if_bent(space.leading[rows], in_second)) is not None:
            ways += [angles, _lengths_along(angles, space.leading[rows])]
        found = [Valley((first, second), in_second, *deepest(way, in_second, subject)) for way in ways]
        valleys.append(min(found, key=lambda valley: valley.depth))
    return ClusterSeparation(tuple(valleys), judged, needed_depth(recipe))


def _pair(points: Array, in_first: Array, in_second: Array, is_stray: Array) -> tuple[Array, Array]:
    """The rows of two parts, and which are in the second. Strays between them join the nearer, or they would leave a gap."""
    means = np.array([points[in_first].mean(axis=0), points[in_second].mean(axis=0)])
    strays = np.flatnonzero(is_stray)
    distances = np.linalg.norm(points[strays, None] - means, axis=2)
    is_between = distances.max(axis=1) < np.linalg.norm(means[1] - means[0])
    side = in_first * 1 + in_second * 2
    side[strays[is_between]] = 1 + distances[is_between].argmin(axis=1)
    rows = np.flatnonzero(side)
    return rows, side[rows] == 2


def held_out_positions(points: Array, in_second: Array, subject: Array, whiten: bool) -> Array:
    """Along the line between the two means or, to `whiten`, along Fisher's direction.

    A subject is placed by the direction of the other folds, since it would pull its own towards itself.
    """
    fold = subject % FOLDS
    training = 1.0 * (fold != np.arange(fold.max() + 1)[:, None])
    members = np.array([training * ~in_second, training * in_second])
    sizes = members.sum(axis=2, keepdims=True)
    means = members @ points / sizes.clip(1)
    direction = difference = means[1] - means[0]
    if whiten:
        between = np.einsum("cfi,cfj->fij", sizes * means, means)
        within = (points.T * training[:, None]) @ points - between + 1e-9 * np.eye(points.shape[1])
        direction = np.linalg.solve(within, difference[..., None])[..., 0]
    direction = direction / (direction * difference).sum(axis=1, keepdims=True).clip(1e-300)
    return ((points - means[0, fold]) * direction[fold]).sum(axis=1)


def deepest(positions: Array, in_second: Array, subject: Array) -> tuple[Array, float, float, float]:
    """The rescaled positions, and the valley's place, bandwidth and depth.

    With dₛ the kernel weight of subject s at a median less that in the valley, the depth is Σdₛ/√Σdₛ².
    """
    start, stop = np.median(positions[~in_second]), np.median(positions[in_second])
    if not stop > start:
        return positions, 0.5, BANDWIDTHS[-1], 0.0
    scaled = (positions - start) / (stop - start)
    offsets = scaled[:, None, None] - np.r_[0, 1, PLACES]
    weights = sums_by(subject, np.exp(-((offsets / np.array(BANDWIDTHS)[:, None]) ** 2) / 2))
    excess = weights[:, :, :2, None] - weights[:, :, None, 2:]
    depths = (excess.sum(axis=0) / np.sqrt((excess**2).sum(axis=0) + 1e-12)).min(axis=1)
    bandwidth, place = np.unravel_index(depths.argmax(), depths.shape)
    return scaled, float(PLACES[place]), BANDWIDTHS[bandwidth], float(depths.max())


def _angles_if_bent(points: Array, in_second: Array) -> Array | None:
    """Curves that differ in timing lie on an arc, whose two ends pile up when it is seen along a straight line."""
    from scipy.special import fdtrc

    n, sideways = len(points), points.shape[1] - 1
    chord = points[in_second].mean(axis=0) - points[~in_second].mean(axis=0)
    if not sideways or n <= sideways + 2 or not chord.any():
        return None
    along = (points - points[~in_second].mean(axis=0)) @ chord / (chord @ chord)
    line = np.c_[np.ones(n), along]
    off_line, middle = _residuals(line, points), _residuals(line, np.exp(-8 * (along - 0.5) ** 2))
    unexplained = np.sum(_residuals(off_line, middle) ** 2) + 1e-12
    ratio = (middle @ middle - unexplained) / sideways / (unexplained / (n - sideways - 2))
    is_arc = fdtrc(sideways, n - sideways - 2, max(ratio, 0)) < BEND_LEVEL
    outwards = middle @ off_line if is_arc else np.linalg.svd(off_line, full_matrices=False)[2][0]
    across = off_line @ outwards / np.linalg.norm(outwards)
    plane = np.c_[along * np.linalg.norm(chord), across]
    # |x|² = 2c·x + constant on a circle with the centre c.
    plane -= np.linalg.lstsq(np.c_[2 * plane, np.ones(n)], (plane**2).sum(axis=1))[0][:2]
    is_ring = np.hypot(*plane.T).var() < RING_THINNESS * across.var()
    return np.arctan2(plane[:, 0], plane[:, 1]) if is_arc or is_ring else None


def _lengths_along(angles: Array, points: Array) -> Array:
    """Along a polynomial through the points. The ends of an arc curl out of its plane, and so crowd in their angles."""
    ranks = np.argsort(np.argsort(angles))
    powers = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(angles)), ARC_DEGREE)
    path = powers @ np.linalg.lstsq(powers[ranks], points)[0]
    lengths = np.r_[0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()]
    tangents = np.gradient(path, axis=0)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True).clip(1e-300)
    return lengths[ranks] + np.vecdot(points - path[ranks], tangents[ranks])


def _residuals(predictors: Array, responses: Array) -> Array:
    return responses - predictors @ np.linalg.lstsq(predictors, responses, rcond=1e-8)[0]
