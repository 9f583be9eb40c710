"""Curves that are odder than the oddest of a clean sample would be."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.curves import Curves
from explorer.stats.overview.check import LEVEL_SHARES, Check
from explorer.stats.rkhs.outliers import Outliers, outliers
from explorer.stats.words import count, some_listed

MOST_NAMED = 3
# So far into the tail, slight skewness makes p-values too small. A lone subject must also be this far out.
TIMES_USUAL_DISTANCE = 3.5
# A curve this far out can make the fitted law heavy-tailed, and so hide behind its own p-value.
GROSS_DISTANCE = 8


@dataclass(frozen=True, eq=False)
class OddCurves(Check):
    topic, title, subject = "outliers", "Odd curves", "odd curves"

    search: Outliers

    @classmethod
    def of(cls, curves: Curves, seed: int) -> "OddCurves":
        # A class of one subject has no classmates to be judged by.
        return cls(outliers(curves, within_classes=bool(curves.design.sizes.min() > 1)))

    def at(self, level: float) -> Outliers:
        """With Bonferroni's level for each curve, or a higher one that takes in any gross error."""
        search = self.search
        times_usual = search.distances / np.nanmedian(search.distances)
        gross = search.flagged & (times_usual >= GROSS_DISTANCE)
        exact = max(level / LEVEL_SHARES / search.judged.sum(), 1.1 * search.p_values[gross].max(initial=0))
        own = float(f"{exact:.2g}")  # so that a link can hold it
        flagged = search.p_values < own
        is_far = (times_usual[flagged] >= TIMES_USUAL_DISTANCE).any()
        is_confirmed = is_far or len(np.unique(search.curves.design.subject[flagged])) > 1
        return replace(search, level=own, flagged=flagged & is_confirmed)

    def findings(self, level: float) -> list[str]:
        flagged = int(self.at(level).flagged.sum())
        return [f"{count(flagged, 'curve')} {'is' if flagged == 1 else 'are'} odd"] * bool(flagged)

    def sentence(self, level: float) -> str:
        search = self.at(level)
        rows, curves = search.ranking[: search.flagged.sum()], search.curves
        if not len(rows):
            return f"No curve is clearly odd{self._doubtful()}."
        names = some_listed([curves.naming.curve_text(row) for row in rows], MOST_NAMED)
        where = search.odd_stretch(int(rows[0])).where
        if len(rows) == 1:
            return f"Curve {names} departs from the others {where}."
        return f"{len(rows):,} curves are far from the others: {names}; the first departs {where}."

    def _doubtful(self) -> str:
        flagged, expected = int(self.search.flagged.sum()), self.search.level * self.search.judged.sum()
        told = f": {flagged:,} {'is' if flagged == 1 else 'are'} borderline, and chance alone makes about {expected:.1f} so"
        return told * bool(flagged)
