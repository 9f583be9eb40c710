"""Each group's mean and spread at each point, the F statistic that they give, and its bootstrap."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.covariance.relabelling import in_batches
from explorer.stats.design import Design
from explorer.stats.grids import spread_indices
from explorer.stats.memo import cached_property
from explorer.stats.resampling import bootstrap_counts, subject_signs

FEWEST_SEEN = 5  # of a group, where some of its subjects are missing: fewer would dominate the largest F
UNBALANCED = 1.5  # ratio of sizes
STRETCHES = 3
MOST_POINTS_SCREENED = 60
SCREEN_LEVEL = 0.05  # for each of four measures: a needless bootstrap costs little
PLAINLY_SKEWED = 0.75  # an exponential law has 2
MILDLY_SKEWED = 0.5
OUTLYING = 8  # times the mean square of the other residuals
TINY = 1e-15


@dataclass(frozen=True, eq=False)
class GroupMoments:
    """`sizes`, `means` and `squares` (of the residuals) are groups × points. A group that is absent has size 0.

    `residuals` is cells × points, with 0 for a missing value, and `design` has a row for each cell.
    """

    design: Design
    sizes: Array
    means: Array
    squares: Array
    residuals: Array
    within_subjects: bool

    @classmethod
    def of(cls, values: Array, design: Design, *, within_blocks: bool = True) -> GroupMoments:
        """`values` must be of about unit size. NaN marks a missing one.

        `within_blocks` says that each block's mean has been taken out.
        """
        members = (np.arange(len(design.sizes))[:, None] == design.group).astype(float)
        sizes = np.repeat(design.sizes[:, None].astype(float), values.shape[1], axis=1)
        seen = ~np.isnan(values)
        if gaps := not seen.all():
            comparable = members @ seen.any(axis=1)
            seen &= (members @ seen >= comparable.clip(2, FEWEST_SEEN)[:, None])[design.group]
            sizes, values = members @ seen, np.where(seen, values, 0)
        means = members @ values / np.maximum(sizes, 1)
        residuals = values - means[design.group]
        if gaps:
            residuals *= seen
        return cls(design, sizes, means, members @ residuals**2, residuals, within_blocks and design.paired)

    @cached_property
    def shares(self) -> Array:
        return self.sizes / np.maximum(self.sizes.sum(axis=0), 1)

    @cached_property
    def weights(self) -> Array:
        """Of each group's sum of squares in the denominator of Brown and Forsythe's F."""
        return (1 - self.shares) / np.maximum(self.sizes - 1, 1) / self.kept_freedom

    @cached_property
    def kept_freedom(self) -> float:
        """The share of the residual degrees of freedom that is left once each block's mean is taken out."""
        if not self.within_subjects:
            return 1
        design = self.design
        cells, groups = int(self.residuals.any(axis=1).sum()), len(design.sizes)
        blocks = int((np.count_nonzero(design.members, axis=1) > 1).sum())
        return max(cells - blocks - groups + 1, 1) / max(cells - groups, 1)

    @property
    def sums(self) -> tuple[Array, Array]:
        """The numerator and denominator of F."""
        overall = (self.shares * self.means).sum(axis=0)
        between = (self.sizes * (self.means - overall) ** 2).sum(axis=0)
        return between, (self.weights * self.squares).sum(axis=0)

    @cached_property
    def statistic(self) -> Array:
        return ratio(*self.sums)

    def p_values(self, *, equal_spreads: bool) -> Array:
        """From the F law. Unless the spreads may be taken as equal, its degrees of freedom are Box's."""
        from scipy.special import fdtrc

        present = self.sizes > 0
        variances = self.squares / np.maximum(self.sizes - 1, 1)
        variances = np.where(equal_spreads | ~variances.any(axis=0), present, variances)
        parts = (1 - self.shares) * variances
        pooled, squared_sum = (self.shares * variances).sum(axis=0), parts.sum(axis=0) ** 2
        between = ratio(squared_sum, ((1 - 2 * self.shares) * variances**2).sum(axis=0) + pooled**2)
        within = ratio(squared_sum, (parts**2 / np.maximum(self.sizes - 1, 1)).sum(axis=0))
        within *= self.kept_freedom
        if self.within_subjects and len(self.sizes) > 2:
            sphericity = np.minimum(ratio(self._freedom_within_subjects(), between), 1)
            between, within = between * sphericity, within * sphericity
        return np.where(present.sum(axis=0) > 1, fdtrc(between.clip(1), within.clip(1), self.statistic), 1)

    def _freedom_within_subjects(self) -> Array:
        """Greenhouse and Geisser's, since some pairs of conditions may be more alike than others."""
        table = np.zeros((self.residuals.shape[1], self.design.n_subjects, len(self.sizes)))
        table[:, self.design.subject, self.design.group] = self.residuals.T
        products = table.mT @ table
        return ratio(np.trace(products, axis1=1, axis2=2) ** 2, (products**2).sum(axis=(1, 2)))

    def permutations_may_fail(self) -> bool:
        """Flipping the signs of complete pairs needs no likeness of the two conditions."""
        design = self.design
        if design.paired:
            return len(design.sizes) > 2 or design.n < 2 * design.n_subjects
        # A small group's larger spread is hard to see, and does most harm when it goes unseen.
        return bool(design.sizes.max() > UNBALANCED * design.sizes.min()) or self._spreads_differ()

    def _spreads_differ(self) -> bool:
        """Whether the residuals of some group are larger in some stretch of t, or rougher (after Levene)."""
        columns = spread_indices(self.residuals.shape[1], MOST_POINTS_SCREENED)
        sizes = self.design.sizes[self.design.group, None]
        scaled = self.residuals[:, columns] * np.sqrt(
            sizes / (sizes - 1) / (self.squares.sum(axis=0)[columns] + TINY)
        )
        parts = [*np.array_split(scaled, min(STRETCHES, len(columns)), axis=1), np.diff(scaled)]
        measures = np.column_stack([np.einsum("ij,ij->i", part, part) for part in parts]) ** (1 / 4)
        return bool(GroupMoments.of(measures, self.design).p_values(equal_spreads=True).min() < SCREEN_LEVEL)

    def skewed(self) -> bool:
        """One outlier is no skewness: resamples that lack it would have a shifted mean, a small spread and a vast F."""
        residuals, group = self._screened_residuals, self.design.group
        if _skewness(residuals) <= PLAINLY_SKEWED:
            return False
        worst = (residuals**2).sum(axis=1).argmax()
        mean_shift = residuals[worst] / max(self.design.sizes[group[worst]] - 1, 1)
        others = np.delete(residuals + np.outer(group == group[worst], mean_shift), worst, axis=0)
        return _skewness(others) > MILDLY_SKEWED

    def outlier(self) -> int | None:
        """The cell furthest from its group's mean, if it is far beyond the others."""
        squares = (self._screened_residuals**2).sum(axis=1)
        others = (squares.sum() - squares.max()) / (len(squares) - 1)
        return int(squares.argmax()) if squares.max() > OUTLYING * others else None

    @cached_property
    def _screened_residuals(self) -> Array:
        return self.residuals[:, spread_indices(self.residuals.shape[1], MOST_POINTS_SCREENED)]

    @property
    def can_resample(self) -> bool:
        """Only unpaired groups without gaps can be resampled."""
        return not self.design.paired and bool((self.sizes == self.design.sizes[:, None]).all())

    def bootstrapped_sums(
        self, columns: Array, draws: int, seed: int, *, resample: bool
    ) -> Iterator[tuple[Array, Array]]:
        """`sums` as `columns` × draws, with each group keeping its own spread, as under no permutation.

        Each subject's residuals get a random sign (the wild bootstrap). To `resample` the subjects of each group
        instead keeps their skewness too, at some cost in power.
        """
        rng, group = np.random.default_rng([seed, 3]), self.design.group
        resample = resample and self.can_resample
        multipliers = bootstrap_counts if resample else subject_signs
        scaled = (self.residuals / np.sqrt(np.maximum(self.sizes, 1))[group])[:, columns].astype(np.float32)
        members = [np.flatnonzero(group == own) for own in range(len(self.sizes))]
        residuals = [scaled[rows].T for rows in members]
        roots, weights = (
            part[:, columns, None].astype(np.float32) for part in (np.sqrt(self.shares), self.weights)
        )
        squares = (self.weights[group] * self.residuals**2)[:, columns].T.astype(np.float32)
        fixed_squares = squares.sum(axis=1, keepdims=True)
        for batch in in_batches(draws, *scaled.shape):
            drawn = multipliers(self.design, batch.stop - batch.start, rng)
            overall, between, explained = np.zeros((3, len(columns), drawn.shape[1]), np.float32)
            for rows, own, root, weight in zip(members, residuals, roots, weights, strict=True):
                part = own @ drawn[rows]
                overall += root * part
                between += np.square(part, out=part)
                explained += np.multiply(weight, part, out=part)
            between -= np.square(overall, out=overall)
            in_all = squares @ drawn if resample else fixed_squares
            yield between, np.subtract(in_all, explained, out=explained)


def _skewness(residuals: Array) -> float:
    squares = residuals**2
    return float(ratio(np.abs((squares * residuals).mean(axis=0)), squares.mean(axis=0) ** 1.5).mean())


def ratio(numerator: Array, denominator: Array) -> Array:
    """0/0 is 0, as at a point where all the curves agree."""
    return numerator / np.maximum(denominator, TINY * numerator + 1e-30)
