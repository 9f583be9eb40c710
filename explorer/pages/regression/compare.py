from functools import partial
from typing import Any

from explorer.pages import Tab
from explorer.pages.regression.base import DATA, accuracy_results, accuracy_sentences
from explorer.pages.regression.model import RegressionModel
from explorer.pages.waiting import status
from explorer.plots.figures import Board
from explorer.plots.gestures import Picked
from explorer.plots.method_rows import row_at
from explorer.plots.prediction.comparison import comparison_board
from explorer.plots.text import rich
from explorer.reactive import Job, background, ex, stage
from explorer.stats.prediction.comparison import RegressionComparison
from explorer.stats.prediction.task import AUTO, TITLES
from explorer.stats.result_tables import ResultTable


class CompareTab(Tab[RegressionModel]):
    position = 2
    heading = "Regression: The methods compared"
    question = "Which method predicts best?"
    random_parts = "the folds of the cross-validation"
    controls = ("method", *DATA, "noise")

    @stage
    def comparison(self) -> Job[RegressionComparison]:
        return background(partial(ex.compare_regressions, *self.model.problem, **self.model.design))

    @property
    def so_far(self) -> RegressionComparison:
        return self.comparison.value or RegressionComparison({})

    def formula(self) -> str:
        return r"\text{RMSE}^2=\dfrac1n\sum_i\big(y_i-\hat f_{-\text{fold}(i)}(x_i)\big)^2"

    def answer(self) -> str:
        so_far = self.so_far
        if AUTO not in so_far.fits:
            finished = f"{len(so_far.fits)} of {len(TITLES)} methods have finished"
            return f"{finished}, and the comparison {status(self.comparison)}."
        return rich("{} {}", accuracy_sentences(so_far[AUTO]), so_far.linear_sentence())

    def board(self) -> Board:
        return comparison_board(self.so_far, self.model.method)

    def findings(self) -> list[RegressionComparison]:
        return [self.so_far] if AUTO in self.so_far.fits else []

    def tables(self) -> list[ResultTable]:
        return [
            table
            for found in self.findings()
            for table in [*found.tables(), *found[self.model.method].tables()]
        ]

    def results(self) -> dict[str, Any]:
        comparison = self.comparison.result
        return accuracy_results(comparison[self.model.method]) | {
            "comparison": {"method": comparison.methods, "rmse": comparison.rmse}
        }

    def on_gesture(self, click: Picked) -> dict[str, object]:
        return {"method": row_at(TITLES, click.y)}
