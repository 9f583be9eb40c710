"""Whether the groups that a column forms have different mean curves, and where."""

from dataclasses import dataclass

import numpy as np

from explorer.stats.axis_words import stretch_text
from explorer.stats.checks import Array, InputError
from explorer.stats.classes import known_classes
from explorer.stats.column_names import counts_trials
from explorer.stats.covariance.grouping import require_groups
from explorer.stats.covariance.mean_distance import MeanTest, mean_test
from explorer.stats.covariance.permutation import PointwiseTest, pointwise_test
from explorer.stats.covariance.pointwise_words import thin_stretches
from explorer.stats.curves import Curves
from explorer.stats.effects.terms import class_column, factor_columns
from explorer.stats.headers import class_texts
from explorer.stats.overview.check import LEVEL_SHARES, Check, column_word, either, quick_part
from explorer.stats.stretches import size_text
from explorer.stats.words import listing, p_value_text, paragraph, some_listed

MOST_FACTORS, MOST_CHANNELS = 4, 3
PERMUTATIONS = 1999
MOST_IMBALANCE = 0.1  # of a level's share, between all the curves and one level of another factor


@dataclass(frozen=True, eq=False)
class Factor:
    """The tests of one column: on whole curves, and point by point in each channel."""

    name: str
    overall: MeanTest
    pointwise: tuple[PointwiseTest, ...]
    levels: Array  # of every curve

    @classmethod
    def of(cls, curves: Curves, name: str, seed: int) -> "Factor":
        labelled = curves if name == class_column(curves) else curves.with_labels(name)
        levels = np.asarray(labelled.labels)
        sizes = dict(zip(labelled.classes, labelled.design.sizes, strict=True))
        # As on the page, a group of one subject is left out.
        usable = [label for label in known_classes(labelled.classes) if sizes[label] > 1]
        if 1 < len(usable) < len(sizes):
            labelled = labelled.of_classes(*usable)
        require_groups(labelled)
        part = quick_part(labelled, seed)
        pointwise = tuple(
            pointwise_test(part.channel(channel), permutations=PERMUTATIONS, seed=seed)
            for channel in part.channels[:MOST_CHANNELS]
        )
        return cls(name, mean_test(part, permutations=PERMUTATIONS, seed=seed), pointwise, levels)

    @property
    def word(self) -> str:
        return column_word(self.name)

    def goes_with(self, other: "Factor") -> bool:
        """Whether one's levels tell much about the other's, as those of crossed factors do not."""
        first, second = self.levels, other.levels
        pairs = [(first == one, second == two) for one in np.unique(first) for two in np.unique(second)]
        return any(abs(two[one].mean() - two.mean()) > MOST_IMBALANCE for one, two in pairs)

    @property
    def clearest(self) -> PointwiseTest:
        return min(self.pointwise, key=lambda test: (test.p_values.min(), -(test.p_values <= 0.05).sum()))

    @property
    def p_value(self) -> float:
        """Half of the level goes to the test on whole curves, and the channels share the rest."""
        return min(2 * self.overall.p_value, 2 * len(self.pointwise) * float(self.clearest.p_values.min()), 1)

    def where(self, level: float) -> str:
        test = self.clearest
        if not (stretches := test.stretches(level)):
            return f"as whole curves ({p_value_text(self.overall.p_value, PERMUTATIONS)}), though at no single point"
        curves, largest = test.curves, max(stretches, key=lambda stretch: test.widest_gaps[stretch.peak])
        names, (higher, lower) = class_texts(curves.naming, curves.classes), test.furthest_apart(largest.peak)
        channel = f"in {curves.picked.name} " if curves.picked and len(self.pointwise) > 1 else ""
        place = stretch_text(curves.t_name, curves.grid, *curves.grid[[largest.first, largest.last]])
        return (
            f"{channel}{f'on {len(stretches)} stretches, and most ' * (len(stretches) > 1)}{place}, where {names[higher]} "
            f"lies up to {size_text(test.widest_gaps[largest.peak], curves.value_name)} above {names[lower]}"
        )


@dataclass(frozen=True, eq=False)
class GroupDifferences(Check):
    topic, title, subject = "groups", "Do the groups differ?", "groups"

    factors: tuple[Factor, ...]  # the curves' own classes first

    @classmethod
    def of(cls, curves: Curves, seed: int) -> "GroupDifferences":
        own = [class_column(curves)] if len(curves.classes) > 1 else []
        others = [name for name in factor_columns(curves) if not counts_trials(name)]
        factors, refusals = [], []
        for name in dict.fromkeys(filter(None, [*own, *others])):
            try:
                factors.append(Factor.of(curves, name, seed))
            except InputError as error:
                refusals.append(error)
            if len(factors) == MOST_FACTORS:
                break
        if not factors:
            raise refusals[0] if refusals else InputError("No column divides the curves into groups.")
        return cls(tuple(factors))

    @property
    def questions(self) -> int:
        return len(self.factors)

    def differing(self, level: float) -> list[Factor]:
        return [one for one in self.factors if one.p_value <= level / LEVEL_SHARES / len(self.factors)]

    def shown(self, level: float) -> Factor:
        return (self.differing(level) or self.factors)[0]

    def findings(self, level: float) -> list[str]:
        return [f"the means differ by {factor.word}" for factor in self.differing(level)]

    def gist(self, level: float) -> str:
        words = [factor.word for factor in self.differing(level)]
        return f"the means differ by {listing(words)}" if words else ""

    def sentence(self, level: float) -> str:
        if not (differing := self.differing(level)):
            names = either(factor.word for factor in self.factors)
            return f"The mean curves show no clear difference by {names}."
        first, *others = differing
        words = [factor.word for factor in others]
        also = f"; they also differ by {some_listed(words)}" if words else ""
        if any(first.goes_with(factor) for factor in others):
            also += ", perhaps for the same reason"
        alike = [factor.word for factor in self.factors if factor not in differing]
        not_by = f"; no clear difference shows by {either(alike)}" if alike else ""
        return paragraph(
            f"The means differ by {first.word} {first.where(level)}{also}{not_by}.",
            thin_stretches(first.clearest),
        )
