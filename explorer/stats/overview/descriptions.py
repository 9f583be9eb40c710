"""What was read, and the main ways in which the curves vary. Neither is a finding, since all data have them."""

from dataclasses import dataclass

import numpy as np

from explorer.stats.axis_words import point_text, range_text
from explorer.stats.classes import known_classes
from explorer.stats.components.fpca import fpca
from explorer.stats.components.scores import ScoredCurves
from explorer.stats.curves import Curves
from explorer.stats.overview.check import Check
from explorer.stats.words import count, listing

MOST_COMPONENTS = 50  # as on the page
MAIN_SHARE = 0.9
FEW_COMPONENTS = 10
ONE_SIGN = 0.9  # of a component's square, for it to move the whole curve one way


class Description(Check):
    @property
    def questions(self) -> int:
        return 0

    def findings(self, level: float) -> list[str]:
        return []


@dataclass(frozen=True, eq=False)
class Contents(Description):
    topic, title = "data", "What was read"

    curves: Curves

    def sentence(self, level: float) -> str:
        curves, design = self.curves, self.curves.design
        classes = known_classes(curves.classes)
        kinds = [curves.channels_text] * bool(curves.further_channels)
        kinds += [f"{len(classes):,} classes"] * (len(classes) > 1)
        how_many = count(curves.n, "prepared curve" if curves.preparation else "curve")
        seen = "seen at a few visits" if curves.sparse else f"at {count(curves.m, 'point')}"
        whose = (
            "each is taken to be independent" if design.independent else f"they come from {design.describe()}"
        )
        return (
            f"There are {how_many}{f' in {listing(kinds)}' if kinds else ''}, {seen} "
            f"{range_text(curves.t_name, curves.grid)}, and {whose}."
        )


@dataclass(frozen=True, eq=False)
class Variation(Description):
    topic, title, subject = "components", "How the curves vary", "components"

    curves: Curves
    components: ScoredCurves

    @classmethod
    def of(cls, curves: Curves, seed: int) -> "Variation":
        return cls(curves, fpca(curves, at_most=MOST_COMPONENTS))

    @property
    def needed(self) -> int:
        """The number of components that hold most of the variance."""
        return int(np.searchsorted(self.components.cumulative, MAIN_SHARE)) + 1

    @property
    def leading_channel(self) -> int:
        """The place of the one that has most of the first component."""
        parts = self.components.expansions
        return int(np.argmax([part.shares[0] for part in parts])) if len(parts) > 1 else 0

    def sentence(self, level: float) -> str:
        cumulative = self.components.cumulative
        if self.needed > min(FEW_COMPONENTS, len(cumulative)):
            return (
                f"The curves vary in many small ways: the largest pattern holds {cumulative[0]:.0%} of the "
                f"variance, and more than {min(FEW_COMPONENTS, len(cumulative))} are needed for {MAIN_SHARE:.0%}."
            )
        if self.needed == 1:
            return f"One pattern holds {_share(cumulative[0])} of the variance: it {self._first_pattern()}."
        return (
            f"{self.needed} patterns hold {_share(cumulative[self.needed - 1])} of the variance; the largest "
            f"({cumulative[0]:.0%}) {self._first_pattern()}."
        )

    def _first_pattern(self) -> str:
        curves, part = self.curves, self.components.expansions[self.leading_channel]
        component, whole = part.components[0], part.channel or "the whole curve"
        raised = (component.clip(0) ** 2 @ curves.weights) / (component**2 @ curves.weights)

        def place(column: np.intp) -> str:
            return point_text(curves.t_name, curves.grid, curves.grid[column])

        if max(raised, 1 - raised) >= ONE_SIGN:
            return f"raises or lowers {whole}, most at {place(np.abs(component).argmax())}"
        first, second = sorted([component.argmax(), component.argmin()])
        return f"raises {part.channel or 'a curve'} at {place(first)} as it lowers it at {place(second)}"


def _share(share: float) -> str:
    return "over 99%" if share > 0.99 else f"{share:.0%}"
