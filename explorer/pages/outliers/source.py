"""The curves that are searched, and what the other pages get of them."""

from dataclasses import replace

import numpy as np

from explorer.reactive import Rows, Several, Toggle, plain, stage
from explorer.reactive.lists import LONGEST_TEXT
from explorer.sources.curves import CurveSource
from explorer.sources.data_sets import DataSet
from explorer.sources.preparation import STEPS
from explorer.stats.checks import Array, InputError
from explorer.stats.curves import Curves
from explorer.stats.preparation.steps import rows_behind
from explorer.stats.resampling import subsample_rows
from explorer.stats.rkhs.outlier_groups import is_sparse


class ScreenedSource(CurveSource):
    """Excluding changes only what the other pages get. Searching the rest again would flag more, without end."""

    default_data = "growth"
    decides = ("subjects", "exclude")

    exclude_flagged = Toggle(
        False,
        reset_by=("data",),
        label="Exclude the flagged curves",
        doc="Every other page gets the data without the curves that are flagged here. Undo brings them back.",
    )

    def channel_options(self) -> dict[str, str]:
        """Sparse channels are judged one at a time."""
        options = super().channel_options()
        is_apart = len(options) > 1 and is_sparse(plain(self.loaded))
        return {name: name for name in plain(self.loaded).channels} if is_apart else options

    @property
    def is_excluding(self) -> bool:
        return not self.simulated and self.exclude_flagged

    @property
    def excluded_before(self) -> list[int]:
        """Rows as they were read, from 1."""
        return Rows.parse(text) if self.data_set and (text := self.data_set.option("exclude")) else []

    @stage
    def excluded(self) -> str:
        """The data set's option `exclude`, with the rows behind the flagged curves added to it."""
        rows, whole = np.flatnonzero(plain(self.model.search.outliers.flagged)), plain(self.whole)
        if self.n < whole.n:
            rows = subsample_rows(whole.design, self.n, self.seed)[rows]
        text = Rows.format([*self.excluded_before, *(self._as_read(rows) + 1)])
        if len(text) > LONGEST_TEXT:
            raise InputError("So many curves cannot be excluded: lower the level.")
        return text

    def _as_read(self, rows: Array) -> Array:
        if self.data_set is None:
            return rows
        given, chosen = plain(self.unselected), self.data_set.option("classes")
        classes = (
            [label for label in given.classes if str(label) in Several.parse(chosen)] if chosen else None
        )
        is_averaged = STEPS["average"](self.data_set.option("average") or "false")
        return rows_behind(given, rows, classes, self.excluded_before, is_averaged)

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
        if not (self.is_excluding and self.model.search.outliers.flagged.any()):
            return self.analysed
        return (self.analysed or DataSet(self.data)).with_options({"exclude": self.excluded})
