"""Curves that are odder than the oddest of a clean sample would be."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.curves import Curves
from explorer.stats.headers import level_text
from explorer.stats.overview.check import LEVEL_SHARES, Check
from explorer.stats.rkhs.outliers import Outliers, outliers
from explorer.stats.words import count, some_listed

MOST_NAMED = 3
# So far into the tail, slight skewness makes p-values too small. A lone subject must also be this far out.
TIMES_USUAL_DISTANCE = 2.75


@dataclass(frozen=True, eq=False)
class OddCurves(Check):
    topic, title = "outliers", "Odd curves"

    search: Outliers

    @classmethod
    def of(cls, curves: Curves, seed: int) -> "OddCurves":
        # A class of one subject has no classmates to be judged by.
        return cls(outliers(curves, within_classes=bool(curves.design.sizes.min() > 1)))

    def at(self, level: float) -> Outliers:
        """With Bonferroni's level for each curve, cut to two digits so that a link can hold it."""
        own = float(f"{level / LEVEL_SHARES / self.search.judged.sum():.2g}")
        flagged = self.search.p_values < own
        distances, subject = self.search.distances, self.search.curves.design.subject
        is_far = (distances[flagged] >= TIMES_USUAL_DISTANCE * np.nanmedian(distances)).any()
        is_confirmed = is_far or len(np.unique(subject[flagged])) > 1
        return replace(self.search, level=own, flagged=flagged & is_confirmed)

    def findings(self, level: float) -> list[str]:
        flagged = int(self.at(level).flagged.sum())
        return [f"{count(flagged, 'curve')} {'is' if flagged == 1 else 'are'} odd"] * bool(flagged)

    def sentence(self, level: float) -> str:
        search = self.at(level)
        rows, curves = search.ranking[: search.flagged.sum()], search.curves
        if not len(rows):
            return f"No curve is clearly odd{self._doubtful()}."
        names, where = (
            some_listed([curves.naming.curve_text(row) for row in rows], MOST_NAMED),
            search.odd_stretch(int(rows[0])).where,
        )
        if len(rows) == 1:
            return f"Curve {names} departs from the others {where}."
        return f"{len(rows):,} curves are far from the others: {names}; the first departs {where}."

    def _doubtful(self) -> str:
        search = self.search
        flagged, expected = int(search.flagged.sum()), search.level * search.judged.sum()
        told = f"; the usual {level_text(search.level)} level flags {flagged:,}, and chance would flag about {expected:.1f}"
        return told * bool(flagged)
