from functools import partial
from typing import Any

from explorer.pages.trajectories.base import SIMULATION, FittedTab
from explorer.pages.waiting import status
from explorer.plots.figures import Board
from explorer.plots.trajectories.population import validation_board
from explorer.reactive import Job, background, stage
from explorer.stats.result_tables import ResultTable
from explorer.stats.trajectories.validation import TrajectoryValidation
from explorer.stats.words import paragraph


class CheckTab(FittedTab):
    position = 4
    heading = "Trajectories: A check of the forecasts"
    question = "How good are the forecasts?"
    random_parts = "the folds of the cross-validation"
    controls = ("level", "data", *SIMULATION)

    @stage
    def validation(self) -> Job[TrajectoryValidation]:
        return background(partial(self.fit.validate, seed=self.source.seed))

    @property
    def held_out(self) -> TrajectoryValidation:
        return self.validation.result

    def formula(self) -> str:
        return (
            r"\text{RMSE}^2=\dfrac1n\sum_i(y_{i,\text{last}}-"
            r"\hat x_i(t_{i,\text{last}}\mid\text{earlier visits}))^2"
        )

    def waiting_sentence(self) -> str:
        if (waiting := super().waiting_sentence()) or self.validation.value is not None:
            return waiting
        return f"The check {status(self.validation)}."

    def ready_answer(self) -> str:
        return paragraph(self.held_out.conclusion(self.model.level), self.fit.caution)

    def ready_board(self) -> Board:
        return validation_board(self.held_out, self.model.level)

    def ready_findings(self) -> list[Any]:
        return [self.held_out]

    def tables(self) -> list[ResultTable]:
        return [] if self.waiting_sentence() else self.held_out.tables(self.model.level)

    def key_figures(self) -> dict[str, Any]:
        return self.held_out.key_figures(self.model.level)

    def results(self) -> dict[str, Any]:
        held_out = self.held_out
        names = "rmse", "carried_rmse", "mean_rmse", "times", "measured", "predicted"
        return {"coverage": held_out.coverage(self.model.level)} | {
            name: getattr(held_out, name) for name in names
        }
