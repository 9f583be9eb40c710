from typing import Any

from explorer.pages.smoothing import comparison_table
from explorer.pages.spline.fit import FitTab
from explorer.plots.figures import Axis, Board
from explorer.plots.regularisation import spline
from explorer.stats.result_tables import ResultTable


class CompareTab(FitTab):
    name, title, position = "compare", "Three λ", 2
    heading = "Splines with three values of λ"
    draws_band = False

    def figures(self, axes: tuple[Axis, Axis], truth: Any) -> Board:
        return spline.comparison_board(self.model.fit, self.model.tuned.result, axes, truth)

    def tables(self) -> list[ResultTable]:
        tables, model = super().tables(), self.model
        return tables and [*tables, comparison_table(model.named_fit, model.tuned.result)]
