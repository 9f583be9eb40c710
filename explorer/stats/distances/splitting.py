"""The semidefinite programme behind the embedding, by Douglas–Rachford splitting.

A conic solver factorises a matrix with a row for each entry of K. Here a step costs one eigendecomposition of K.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.progress import part, report

MOST_STEPS = 6000
ANDERSON_MEMORY = 8
STEPS_PER_GAP, STEPS_PER_BALANCE = 6, 30
# ρ is the inverse step length for K, when the dissimilarities average 1. That for the fitted distances is WEIGHT·ρ.
FIRST_RHO, LEAST_RHO, MOST_RHO, WEIGHT = 15.0, 0.1, 1e5, 0.3
# Factors. A change of ρ restarts the acceleration, so a small one is not worth making.
LEAST_RHO_CHANGE, MOST_RHO_CHANGE = 2.5, 5.0


class Iterate(NamedTuple):
    """`primal` has K and then the weighted fitted distances, and `dual` their multipliers."""

    primal: Array
    dual: Array
    rho: float

    @property
    def state(self) -> Array:
        """The one vector that the splitting updates."""
        return self.primal + self.dual / self.rho

    def towards(self, other: "Iterate", share: float) -> "Iterate":
        """Along the line to `other`, or with a negative `share` away from it."""
        primal, dual = other.primal - self.primal, other.dual - self.dual
        return Iterate(self.primal + share * primal, self.dual + share * dual, self.rho)


class Solved(NamedTuple):
    """`gap` is a proven bound on how far the objective is above its least, as a share of it."""

    lam: float
    kernel: Array
    gap: float
    iterate: Iterate


class TraceProgramme:
    """Minimise Σ |dᵢⱼ − (Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ)| + λ tr K over K ⪰ 0."""

    def __init__(self, n: int, i: Array, j: Array, d: Array) -> None:
        self.n, self.i, self.j, self.scale = n, i, j, d.mean() or 1.0
        self.d, self.upper, self.lower = d / self.scale, i * n + j, j * n + i
        # With B for `distances`, BBᵀ = 2I + EᵀE for the incidence matrix E, so Woodbury leaves an n × n inverse.
        self.inverse = np.linalg.inv(np.abs(self.laplacian(np.ones(len(d)))) + (2 + 1 / WEIGHT) * np.eye(n))
        # From this λ on K is 0, since u = 1 is then feasible in the dual and leaves no gap.
        self.collapse = np.linalg.eigvalsh(self.laplacian(np.ones(len(d))))[-1]

    def distances(self, kernel: Array) -> Array:
        return kernel.diagonal()[self.i] + kernel.diagonal()[self.j] - 2 * kernel.take(self.upper)

    def totals(self, weights: Array) -> Array:
        return np.bincount(self.i, weights, self.n) + np.bincount(self.j, weights, self.n)

    def laplacian(self, weights: Array) -> Array:
        """The adjoint of `distances`."""
        matrix = np.zeros(self.n**2)
        matrix[self.upper] = matrix[self.lower] = -weights
        matrix[:: self.n + 1] = self.totals(weights)
        return matrix.reshape(self.n, self.n)

    def path(self, lams: Array, tolerance: float) -> list[Solved]:
        """Each λ starts on the line through the last two solutions. It is quickest from the largest λ down."""
        path: list[Solved] = []
        for index, lam in enumerate(lams.tolist()):
            with part(index, len(lams)):
                path.append(self.solve(lam, tolerance, path[-2:]))
        return path

    def solve(self, lam: float, tolerance: float, nearby: Sequence[Solved] = ()) -> Solved:
        """The gap is over `tolerance` if the steps ran out. Up to two `nearby` solutions give the start."""
        from scipy.linalg.lapack import dsyevd

        n, d, root, identity = self.n, self.d, np.sqrt(WEIGHT), np.eye(self.n)
        start = self._start(lam, nearby)
        if lam >= self.collapse:
            return Solved(lam, np.zeros((n, n)), 0.0, start)

        def step(state: Array) -> tuple[Array, tuple[Array, ...]]:
            matrix, target = state[: n * n].reshape(n, n), state[n * n :] / root
            values, vectors, _ = dsyevd(matrix - lam / rho * identity)
            first = values.searchsorted(0)
            factor = vectors[:, first:] * np.sqrt(values[first:])
            kernel = factor @ factor.T
            correction = np.minimum(np.maximum(d - target, -1 / (rho * WEIGHT)), 1 / (rho * WEIGHT))
            mismatch = self.distances(2 * kernel - matrix) - target - 2 * correction
            shared = self.inverse @ self.totals(mismatch)
            move = (mismatch - shared[self.i] - shared[self.j]) / (2 + 1 / WEIGHT)
            parts = (kernel - self.laplacian(move)).ravel(), root * (target + correction) + move / root
            return np.concatenate(parts), (kernel, correction * rho * WEIGHT, target + correction)

        rho, steps, balanced = start.rho, _accelerated(step, start.state), start
        for count in range(MOST_STEPS):
            state, (kernel, signs, fitted) = next(steps)
            if count % STEPS_PER_GAP and count < MOST_STEPS - 1:
                continue
            primal = np.concatenate([kernel.ravel(), root * fitted])
            iterate = Iterate(primal, rho * (state - primal), rho)
            if (gap := self._gap(lam, kernel, signs)) <= tolerance:
                break
            report(np.clip(np.log(gap) / np.log(tolerance), 0, 1))
            if not count % STEPS_PER_BALANCE:
                balanced = _balanced(iterate, balanced) if count else iterate
                if balanced.rho != rho:
                    rho, steps = balanced.rho, _accelerated(step, balanced.state)
        return Solved(lam, kernel * self.scale, gap, iterate)

    def _start(self, lam: float, nearby: Sequence[Solved]) -> Iterate:
        if not nearby:
            zeros = np.zeros(self.n**2 + len(self.d))
            return Iterate(zeros, zeros, FIRST_RHO)
        if len(nearby) == 1:
            return nearby[0].iterate
        other, nearest = nearby
        return nearest.iterate.towards(other.iterate, (lam - nearest.lam) / (other.lam - nearest.lam))

    def _gap(self, lam: float, kernel: Array, signs: Array) -> float:
        """The dual maximises dᵀu over |u| ≤ 1 with λI − laplacian(u) ⪰ 0, and `signs` is scaled to such a u."""
        dual = self.d @ signs * lam / max(np.linalg.eigvalsh(self.laplacian(signs))[-1], lam)
        primal = np.abs(self.d - self.distances(kernel)).sum() + lam * kernel.trace()
        return float(max(primal - dual, 0) / (primal or 1))


def _balanced(now: Iterate, before: Iterate) -> Iterate:
    """With ρ moved halfway, on a log scale, to the ratio of how far the dual and the primal point have come.

    No one ρ suits all data: the dual crawls where the pairs fit all but exactly, as rounded distances do, and the
    primal point where they fit exactly.
    """
    ratio = np.linalg.norm(now.dual - before.dual) / (np.linalg.norm(now.primal - before.primal) + 1e-100)
    change = np.clip(np.sqrt(ratio / now.rho), 1 / MOST_RHO_CHANGE, MOST_RHO_CHANGE)
    if 1 / LEAST_RHO_CHANGE < change < LEAST_RHO_CHANGE:
        return now
    return now._replace(rho=float(np.clip(now.rho * change, LEAST_RHO, MOST_RHO)))


def _accelerated(step: Callable[[Array], tuple[Array, tuple]], state: Array) -> Iterator[tuple[Array, tuple]]:
    """Anderson's extrapolation of a fixed-point iteration, dropped whenever it makes the residual grow."""
    from scipy.linalg.lapack import dposv

    residual_changes, image_changes = np.zeros((2, ANDERSON_MEMORY, len(state)))
    gram, stored = np.zeros((ANDERSON_MEMORY, ANDERSON_MEMORY)), 0
    last: tuple[Array, Array] | None = None
    while True:
        image, found = step(state)
        yield image, found
        residual, state = image - state, image
        if last is not None and stored and residual @ residual > last[0] @ last[0]:
            state, last, stored = last[1], None, 0
            continue
        if last is not None:
            slot, stored = stored % ANDERSON_MEMORY, stored + 1
            residual_changes[slot], image_changes[slot] = residual - last[0], image - last[1]
            size = min(stored, ANDERSON_MEMORY)
            gram[slot, :size] = gram[:size, slot] = residual_changes[:size] @ residual_changes[slot]
            ridge = (1e-8 * gram[:size, :size].trace() + 1e-10 * (residual @ residual) or 1) * np.eye(size)
            mix = dposv(gram[:size, :size] + ridge, residual_changes[:size] @ residual)[1]
            state = image - mix @ image_changes[:size]
        last = residual, image
