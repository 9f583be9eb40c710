"""The curves that are searched, and what the other pages get of them."""

from dataclasses import replace

import numpy as np

from explorer.reactive import Several, Toggle, plain, stage
from explorer.reactive.lists import LONGEST_TEXT
from explorer.sources.curves import CurveSource
from explorer.sources.data_sets import DataSet
from explorer.sources.exclusions import excluded_as_outliers, excluded_rows, with_outliers, without_outliers
from explorer.sources.preparation import STEPS
from explorer.stats.checks import Array, InputError
from explorer.stats.curves import Curves
from explorer.stats.preparation.steps import rows_behind
from explorer.stats.resampling import subsample_rows
from explorer.stats.rkhs.outlier_groups import is_sparse


class ScreenedSource(CurveSource):
    """Excluding changes only what the other pages get. Searching the rest again would flag more, without end."""

    default_data = "growth"
    decides = ("subjects", "exclude", "flagged")

    exclude_flagged = Toggle(
        False,
        reset_by=("data",),
        label="Exclude the flagged curves",
        doc="Every other page gets the data without the curves that are flagged here. Undo brings them back.",
    )

    bring_back = Toggle(
        False,
        reset_by=("data",),
        label="Bring back earlier outliers",
        doc="Returns the curves that an earlier search excluded, here and on every other page.",
    )

    @stage
    def data_set(self) -> DataSet | None:
        given = self.model.param.data.data_set(self.model)
        return with_outliers(given) if given and excluded_as_outliers(given) and self.bring_back else given

    def channel_options(self) -> dict[str, str]:
        """Sparse channels are judged one at a time."""
        options = super().channel_options()
        is_apart = len(options) > 1 and is_sparse(plain(self.loaded))
        return {name: name for name in plain(self.loaded).channels} if is_apart else options

    @property
    def is_excluding(self) -> bool:
        return not self.simulated and self.exclude_flagged

    @property
    def earlier_outliers(self) -> int:
        """How many curves an earlier search has excluded from these."""
        return sum(map(len, excluded_as_outliers(self.data_set).values())) if self.data_set else 0

    @stage
    def flagged_rows(self) -> set[int]:
        """Those behind the flagged curves, as they were read and from 1."""
        rows, whole = np.flatnonzero(plain(self.model.search.outliers.flagged)), plain(self.whole)
        if self.n < whole.n:
            rows = subsample_rows(whole.design, self.n, self.seed)[rows]
        return set((self._as_read(rows) + 1).tolist())

    def _as_read(self, rows: Array) -> Array:
        if self.data_set is None:
            return rows
        given, chosen = plain(self.unselected), self.data_set.option("classes")
        classes = (
            [label for label in given.classes if str(label) in Several.parse(chosen)] if chosen else None
        )
        is_averaged = STEPS["average"](self.data_set.option("average") or "false")
        return rows_behind(given, rows, classes, sorted(excluded_rows(self.data_set)), is_averaged)

    @stage
    def unselected(self) -> Curves:
        """As they were read, with the subjects that averaging goes by. A simulation needs its m."""
        assert self.data_set is not None
        steps = dict.fromkeys(STEPS.keys() - {"m"}, "")
        return replace(self.contents, data_set=self.data_set.with_options(steps)).curves()

    @property
    def analysed(self) -> DataSet | None:
        return super().shown

    @property
    def shown(self) -> DataSet | None:
        if not (self.is_excluding and self.flagged_rows):
            return self.analysed
        level = self.model.search.level
        handed_on = without_outliers(self.analysed or DataSet(self.data), self.flagged_rows, level)
        if len(str(handed_on)) > LONGEST_TEXT:
            raise InputError("So many curves cannot be excluded: lower the level.")
        return handed_on
