"""Curves that count as independent, but look like repeats of one measurement.

There are three signs, of which the strongest is told: sets of near-identical curves, neighbours in the file that are
each other's best match, and exact copies.
"""

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.clusters.space import NEGLIGIBLE, Space
from explorer.stats.curves import Curves
from explorer.stats.grids import spread_indices
from explorer.stats.overview.check import Check
from explorer.stats.rkhs.mahalanobis import alpha_for_dimension
from explorer.stats.words import some_listed

FEWEST_SUBJECTS = 12
MOST_EXAMINED = 1000  # curves, whose neighbours are sought among all
MOST_NEIGHBOURS = 24
MOST_SCORES, SUBJECTS_PER_SCORE = 30, 3
LEAST_SHARE = 0.25  # of the examined curves that must show a sign
GAP = 2.5  # the distance to the nearest stranger, over that to the farthest repeat
LEAST_GAP_EXCESS = 12  # standard errors
ADJACENT_ROWS, ADJACENT_LEVEL, LEAST_TIMES_CHANCE = 2, 0.002, 3
IDENTICAL = 1e-6  # of the curves' spread
ADVICE = "Repeats need a shared id, or they are counted as new evidence."


@dataclass(frozen=True, eq=False)
class ReplicateHint(Check):
    """`sets` holds the rows of the curves that go together. It is empty if there is no sign."""

    topic, title, subject, is_hint = "replicates", "Unnamed replicates", "replicates", True

    curves: Curves
    sets: tuple[Array, ...] = ()
    finding: str = ""
    evidence: str = ""

    @classmethod
    def of(cls, curves: Curves, seed: int) -> "ReplicateHint":
        if curves.sparse:
            raise InputError("Curves with a few visits each cannot be compared closely enough.")
        if curves.design.n_subjects < FEWEST_SUBJECTS:
            raise InputError(f"It takes {FEWEST_SUBJECTS} subjects to tell which are unusually alike.")
        # One curve stands for each subject, whose known repeats are no news.
        rows = np.unique(curves.design.subject, return_index=True)[1]
        own = curves if curves.design.independent else curves.select(rows)
        plain, whitened = (Neighbours.of(points) for points in _coordinates(own))
        unit = "curves" if curves.design.independent else "subjects"

        def hint(sets: list[Array], finding: str, evidence: str) -> ReplicateHint:
            distinct = {tuple(members): rows[members] for members in map(np.sort, sets)}
            return cls(
                curves,
                tuple(distinct.values()),
                finding,
                evidence.format(unit=unit, share=f"{len(sets) / len(plain.rows):.0%}"),
            )

        if sets := max(plain.tight_sets(), whitened.tight_sets(), key=len):
            return hint(
                sets,
                "many curves look like unnamed replicates",
                "At least {share} of the {unit} come in near-identical sets",
            )
        if sets := whitened.adjacent_pairs(own.design.group):
            told = "For {share} of the {unit} the best match is a neighbour in the file, as with batches or drift"
            return hint(sets, "neighbours in the file are alike", told)
        if sets := plain.copies():
            return hint(sets, "some curves are identical", "{share} of the {unit} have an exact copy")
        return cls(curves)

    def findings(self, level: float) -> list[str]:
        return [self.finding] * bool(self.sets)

    def sentence(self, level: float) -> str:
        if not self.sets:
            return "No curves are so alike as to look like repeats of one measurement."
        rows, ids = self.sets[0], self.curves.ids[self.sets[0]].tolist()
        example = (
            f"curves {some_listed(ids, 3)}"
            if len(set(ids)) == len(ids)
            else f"rows {some_listed(list(rows + 1), 3)}"
        )
        return f"{self.evidence} (see {example}). {ADVICE}"


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each of the examined `rows`, the `nearest` rows with their `distances`, beginning with itself."""

    rows: Array
    nearest: Array
    distances: Array

    @classmethod
    def of(cls, points: Array) -> "Neighbours":
        from sklearn.neighbors import NearestNeighbors

        points = points / np.sqrt(points.var(axis=0).sum())
        rows, k = spread_indices(len(points), MOST_EXAMINED), min(MOST_NEIGHBOURS, len(points) // 2) + 1
        distances, nearest = NearestNeighbors(n_neighbors=k).fit(points).kneighbors(points[rows])
        return cls(rows, nearest, distances)

    def _sets(self, sizes: Array) -> list[Array]:
        return [own[:size] for own, size in zip(self.nearest, sizes, strict=True) if size > 1]

    def copies(self) -> list[Array]:
        return self._sets((self.distances < IDENTICAL).sum(axis=1))

    def tight_sets(self) -> list[Array]:
        """Among scattered points, j·log(dⱼ₊₁/dⱼ) is exponential, with a mean of 1/dimension for every j.

        Sets of j + 1 repeats raise it at that j, so the rule needs no scale and no dimension.
        """
        is_original = self.distances[:, 1] >= IDENTICAL
        if is_original.sum() < FEWEST_SUBJECTS:
            return []
        distances = np.maximum(self.distances, IDENTICAL)
        ratios = distances[:, 2:] / distances[:, 1:-1]
        steps = np.arange(1, ratios.shape[1] + 1) * np.log(ratios[is_original]).mean(axis=0)
        usual = np.median(steps)
        sets = self._sets(np.where(is_original & (ratios.max(axis=1) >= GAP), ratios.argmax(axis=1) + 2, 1))
        is_clear = steps.max() - usual >= LEAST_GAP_EXCESS * usual / np.sqrt(is_original.sum())
        return sets if is_clear and len(sets) >= LEAST_SHARE * len(self.rows) else []

    def adjacent_pairs(self, group: Array) -> list[Array]:
        """Chance is reckoned within each class, since a file may be sorted by class."""
        from scipy.special import betainc

        best = np.where(self.nearest[:, 0] == self.rows, self.nearest[:, 1], self.nearest[:, 0])
        is_adjacent = np.abs(best - self.rows) <= ADJACENT_ROWS
        classmates = np.bincount(group)[group[self.rows]] - 1
        chance = np.mean(2 * ADJACENT_ROWS / np.maximum(classmates, 2 * ADJACENT_ROWS))
        # Best matches are often mutual, so the binomial tail counts half of the curves.
        hits, trials = is_adjacent.sum() / 2, len(self.rows) / 2
        is_clear = hits > 0 and betainc(hits, trials - hits + 1, chance) < ADJACENT_LEVEL
        if not is_clear or is_adjacent.mean() < max(LEAST_SHARE, LEAST_TIMES_CHANCE * chance):
            return []
        return list(np.c_[self.rows, best][is_adjacent])


def _coordinates(curves: Curves) -> tuple[Array, Array]:
    """In the L² metric, which plays down noise, and the α-Mahalanobis one, which plays down a scan's own baseline."""
    space = Space.of(curves)
    varying = int((space.eigenvalues > NEGLIGIBLE * space.eigenvalues.max()).sum())
    kept = min(varying, MOST_SCORES, space.n // SUBJECTS_PER_SCORE)
    alpha = alpha_for_dimension(space.eigenvalues[:kept], 0.8 * kept)
    return space.scores[space.row, :MOST_SCORES], space.coordinates(alpha)[space.row, :kept]
