"""Fits decision functions to standardised points, for a kernel, a loss and a way to treat many classes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.memo import cached_property
from explorer.stats.progress import part, report
from explorer.stats.regularisation.losses import Bernoulli, Loss, Terms
from explorer.stats.regularisation.problem import factorise
from explorer.stats.regularisation.rows import DenseRows, blocks
from explorer.stats.regularisation.solver import solve
from explorer.stats.svm.hinges import libsvm, suits_libsvm, sum_to_zero, two_class_machine

MOST_SECTIONS = 400
MOST_KERNEL_MATRIX_ROWS = 1000


class Exponential(Loss):
    """exp(−yf), for y of ±1."""

    def terms(self, y: Array, f: Array) -> Terms:
        value = np.exp(np.minimum(-y * f, 200))
        return Terms(value, -y * value, value)


def margin_loss(loss: str, margins: Array) -> Array:
    if loss == "hinge":
        return np.maximum(1 - margins, 0)
    return np.logaddexp(0, -margins) if loss == "logistic" else np.exp(np.minimum(-margins, 200))


def gaussian(points: Array, centres: Array, width: float) -> Array:
    s, t = points / width, centres / width
    left = np.column_stack([s, -(s**2).sum(axis=1) / 2, np.ones(len(s))])
    exponent = left @ np.vstack([t.T, np.ones(len(t)), -(t**2).sum(axis=1) / 2])
    # Far below this the results are subnormal numbers, on which arithmetic is very slow.
    return np.exp(exponent.clip(-200, 0, out=exponent), out=exponent)


@dataclass(frozen=True, eq=False)
class Machine:
    """fⱼ(x) = interceptⱼ + Σ coefᵢⱼ K(x, centreᵢ), a column for each class. No `width` means the linear kernel."""

    centres: Array
    width: float | None
    coef: Array
    intercept: Array

    def __call__(self, points: Array) -> Array:
        if self.width is None:
            return points @ (self.centres.T @ self.coef) + self.intercept
        parts = (points[rows] for rows in blocks(len(points), len(self.centres)))
        return (
            np.vstack([gaussian(part, self.centres, self.width) @ self.coef for part in parts])
            + self.intercept
        )

    def on_grid(self, across: Array, up: Array, rest: Array) -> Array:
        """At the points (across, up, *rest), with `across` running fastest.

        The Gaussian kernel is a product over the columns, so it is needed only along the grid's two sides.
        """
        if self.width is None:
            slopes = self.centres.T @ self.coef
            plane = across[:, None] * slopes[0] + up[:, None, None] * slopes[1] + rest @ slopes[2:]
        else:
            first = gaussian(across[:, None], self.centres[:, :1], self.width)
            others = gaussian(np.c_[up, np.tile(rest, (len(up), 1))], self.centres[:, 1:], self.width)
            plane = np.stack([(others * weights) @ first.T for weights in self.coef.T], axis=-1)
        return plane.reshape(-1, len(self.intercept)) + self.intercept


class OrthonormalBasis(NamedTuple):
    """`design` has the constant and the functions at the points. `weights` make them from the kernel at `centres`."""

    centres: Array
    design: Array
    weights: Array


@dataclass(frozen=True, eq=False)
class Space:
    """The RKHS, as far as `points` see it. Its basis grows until no point has more than `tolerance` of K(x, x) left."""

    points: Array
    width: float | None
    tolerance: float = 1e-7

    @cached_property
    def basis(self) -> OrthonormalBasis:
        points, n = self.points, len(self.points)
        if self.width is None:
            directions = np.linalg.svd(points, full_matrices=False)[2]
            design = np.c_[np.ones(n), points @ directions.T]
            return OrthonormalBasis(directions, design, np.eye(len(directions)))
        # A pivoted Cholesky factorisation that never forms the kernel matrix.
        factor, left = np.zeros((min(n, MOST_SECTIONS), n)), np.ones(n)
        pivots: list[int] = []
        while (rank := len(pivots)) < len(factor) and left.max() > self.tolerance:
            pivots.append(pivot := int(left.argmax()))
            section = gaussian(points[[pivot]], points, self.width)[0]
            factor[rank] = (section - factor[:rank, pivot] @ factor[:rank]) / np.sqrt(left[pivot])
            left -= factor[rank] ** 2
        design, weights = np.c_[np.ones(n), factor[:rank].T], np.linalg.inv(np.triu(factor[:rank, pivots]))
        return OrthonormalBasis(points[pivots], design, weights)

    def from_basis(self, coef: Array) -> Machine:
        centres, _, weights = self.basis
        return Machine(centres, self.width, weights @ coef[1:], coef[0])

    def fits(self, rows: Array, classes: Array, lams: Array, loss: str, together: bool) -> Iterator[Machine]:
        """One for each λ. `classes` numbers the chosen `rows` from 0; unless `together`, each stands against the rest."""
        k, design = int(classes.max()) + 1, self.basis.design[rows]
        sides = [classes == label for label in (range(k) if k > 2 else [1])]
        if loss != "hinge":
            paths = zip(*_smooth_paths(design, sides, lams, loss), strict=True)
            machines: Iterator[Machine] = (self.from_basis(_by_class(coefs)) for coefs in paths)
        elif together and k > 2:
            machines = (self.from_basis(sum_to_zero(design, classes, k, lam, self.tolerance)) for lam in lams)
        else:
            machines = self._against_rest(self.points[rows], design, sides, lams)
        for index in range(len(lams)):
            with part(index, len(lams)):
                report(0)
                machine = next(machines)
            yield machine

    def _against_rest(
        self, points: Array, design: Array, sides: list[Array], lams: Array
    ) -> Iterator[Machine]:
        n, rank, width, tolerance = len(points), len(self.basis.centres), self.width, self.tolerance
        for_libsvm = None
        for lam in lams:
            if width is None or (rank < MOST_SECTIONS and not suits_libsvm(n, rank, n * lam)):
                yield self.from_basis(
                    _by_class([two_class_machine(design, side, lam, tolerance) for side in sides])
                )
                continue
            x, kernel = for_libsvm = for_libsvm or _libsvm_input(points, width)
            coef = _by_class([libsvm(x, side, lam, tolerance, **kernel) for side in sides])
            support = coef[1:].any(axis=1)
            yield Machine(points[support], width, coef[1:][support], coef[0])


def _libsvm_input(points: Array, width: float) -> tuple[Array, dict[str, Any]]:
    """LIBSVM spends most of its time on the kernel, so it is given the matrix where that is small enough to hold."""
    if len(points) > MOST_KERNEL_MATRIX_ROWS:
        return points, {"gamma": 0.5 / width**2}
    return gaussian(points, points, width), {"kernel": "precomputed"}


def _by_class(found: Sequence[Array]) -> Array:
    return np.column_stack(found if len(found) > 1 else [-found[0], found[0]])


def _smooth_paths(design: Array, sides: list[Array], lams: Array, loss: str) -> list[Iterator[Array]]:
    """For each class against the rest, the coefficients at each λ in turn. They share one factorisation."""
    identity = np.eye(design.shape[1])
    problem = factorise(DenseRows(design), np.diag(1 - identity[0]), identity[:, :1])

    def path(positive: Array) -> Iterator[Array]:
        y, cost = (1.0 * positive, Bernoulli()) if loss == "logistic" else (2.0 * positive - 1, Exponential())
        solution = None
        for lam in lams:
            solution = solve(problem, y, lam, cost, start=solution)
            yield solution.coef

    return [*map(path, sides)]
