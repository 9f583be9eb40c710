"""The restricted likelihood of the visits, with its gradient and information in the covariance and the noise."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.progress import report
from explorer.stats.trajectories.means import MeanPrior, Means
from explorer.stats.visit_blocks import VisitBlock, times_matrix, visit_blocks

FREE_COMPONENTS = 8


class Sample:
    """Visits with NaN where there was none, each curve's class from 0, and its `weight`: a subject's add up to 1."""

    def __init__(self, values: Array, basis: Array, group: Array, weight: Array) -> None:
        self.values, self.basis, self.group, self.weight = values, basis, group, weight
        self.seen = ~np.isnan(values)
        self.blocks = visit_blocks(self.seen, basis)
        self.size = float(np.count_nonzero(self.seen, axis=1) @ weight)

    def class_sums(self, block: VisitBlock, terms: Array) -> Array:
        """The weighted sum for each class, of terms that have an entry for each of the block's curves."""
        members = self.group[block.rows] == np.arange(self.group.max() + 1)[:, None]
        return np.tensordot(members * self.weight[block.rows], terms, 1)


def _directions(size: int) -> Array:
    """The symmetric matrices along which a covariance may change, relative to itself.

    Each entry among the leading components is free, and the last direction scales all the other components.
    """
    first, second = np.triu_indices(FREE_COMPONENTS)
    directions, each = np.zeros((len(first) + 1, size, size)), np.arange(len(first))
    directions[each, first, second] = directions[each, second, first] = 1
    directions[-1] = np.diag(np.arange(size) >= FREE_COMPONENTS)
    return directions


@dataclass(frozen=True, eq=False)
class Spread:
    """Σ = root rootᵀ and σ². A step has an entry for each of the `directions`, and a last one for log σ²."""

    root: Array
    noise: float

    @property
    def covariance(self) -> Array:
        return self.root @ self.root.T

    @property
    def directions(self) -> Array:
        return _directions(len(self.root))

    def moved(self, step: Array) -> Spread:
        logs, axes = np.linalg.eigh(np.tensordot(step[:-1], self.directions, 1))
        return Spread(self.root @ (axes * np.exp(logs / 2)) @ axes.T, self.noise * np.exp(step[-1]))


class Likelihood:
    """At one `spread`. `information` is each class's Σ BᵀV⁻¹B, and `volume` is Σ log det V."""

    def __init__(self, sample: Sample, spread: Spread) -> None:
        self.sample, self.spread = sample, spread
        self.precisions, self.weighted = [], []
        self.volume, self.information, covariance = 0.0, np.zeros(1), spread.covariance
        for block in sample.blocks:
            report()
            own = block.covariances(covariance, spread.noise)
            volumes = np.linalg.slogdet(own)[1] + block.surplus * np.log(spread.noise)
            self.volume += volumes @ sample.weight[block.rows]
            self.precisions.append(np.linalg.inv(own))
            self.weighted.append(self.precisions[-1] @ block.design)
            self.information = self.information + sample.class_sums(
                block, block.design.mT @ self.weighted[-1]
            )

    def totals(self, values: Array) -> Array:
        """Each class's Σ BᵀV⁻¹y."""
        parts = [
            self.sample.class_sums(block, np.vecmat(block.take(values)[0], weighted))
            for block, weighted in zip(self.sample.blocks, self.weighted, strict=True)
        ]
        return np.sum(parts, axis=0)

    def squares(self, values: Array) -> float:
        """Σ yᵀV⁻¹y."""
        total = 0.0
        for block, precision in zip(self.sample.blocks, self.precisions, strict=True):
            own, unfitted = block.take(values)
            each = np.vecdot(own, np.matvec(precision, own)) + unfitted / self.spread.noise
            total += each @ self.sample.weight[block.rows]
        return total

    def means(self, prior: MeanPrior, values: Array) -> Means:
        return prior.fit(self.information, self.totals(values))

    def residuals(self, means: Means, values: Array) -> Array:
        return values - (means.coefficients @ self.sample.basis.T)[self.sample.group]

    def derivatives(self, means: Means, values: Array) -> tuple[Array, Array]:
        """The gradient of the log likelihood in a step of the spread, and Fisher's information.

        With z = rootᵀBᵀV⁻¹r and its covariance W, a direction E has gradient ½ Σ tr E(zzᵀ − W), and two directions
        have information ½ Σ tr EWE′W. Those of σ² follow, since it and Σ together scale V.
        """
        sample, root, residuals = self.sample, self.spread.root, self.residuals(means, values)
        size, free = len(root), FREE_COMPONENTS
        excess, total, squared, of_rest = np.zeros((4, size, size))
        products = np.zeros((free**2, free**2))
        mean_errors = np.linalg.solve(root, np.linalg.solve(root, means.errors).mT)
        for block, weighted in zip(sample.blocks, self.weighted, strict=True):
            report()
            weight = np.sqrt(sample.weight[block.rows])
            weighted = times_matrix(weighted, root) * weight[:, None, None]
            scores = np.vecmat(block.take(residuals)[0], weighted)
            spreads = times_matrix(block.design, root).mT @ weighted
            rows, leading = spreads.reshape(-1, size), spreads[:, :free, :free].reshape(len(scores), -1)
            rest = spreads[:, free:].reshape(-1, size)
            # The residuals are smaller for the fitted means, which this term makes good.
            restored = rows.T @ (mean_errors[sample.group[block.rows]] @ spreads).reshape(-1, size)
            excess += scores.T @ scores + restored
            total += np.tensordot(weight, spreads, 1)
            squared += rows.T @ rows
            of_rest += rest.T @ rest
            products += leading.T @ leading
        excess -= total
        directions = self.spread.directions
        flat = directions.reshape(len(directions), -1)
        leading_blocks = directions[:, :free, :free].reshape(-1, free**2)
        crossed = products.reshape([free] * 4).transpose(0, 2, 1, 3).reshape(free**2, -1)
        information = np.zeros((len(directions) + 1,) * 2)
        information[:-1, :-1] = leading_blocks @ crossed @ leading_blocks.T
        information[-2, :-1] = information[:-1, -2] = flat @ of_rest.ravel()
        information[-1, :-1] = information[:-1, -1] = flat @ (total - squared).ravel()
        information[-1, -1] = sample.size - 2 * total.trace() + squared.trace()
        in_scale = self.squares(residuals) - sample.size + np.vdot(means.errors, self.information)
        return np.r_[flat @ excess.ravel(), in_scale - excess.trace()] / 2, information / 2
