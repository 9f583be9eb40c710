from typing import Any

from explorer.pages import Tab
from explorer.pages.regression.model import RegressionModel
from explorer.plots.figures import Board
from explorer.plots.prediction import comparison
from explorer.plots.text import rich
from explorer.reactive import Integer, ex, stage
from explorer.stats.prediction.regress import Regression
from explorer.stats.prediction.regress_tables import DESCRIPTIONS
from explorer.stats.prediction.simulation import RESPONSE, SLOPES
from explorer.stats.prediction.task import POINTS, SMOOTH
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.words import count

COUNTS = range(1, 13)


class SlopesTab(Tab[RegressionModel]):
    """Both true slopes on the same curves and noise, each fitted in both ways."""

    position = 4
    controls = ("count", "noise", "n", "kernel", "data")

    count = Integer(
        3, (COUNTS[0], COUNTS[-1]), label="Points p", doc="How many points the model at a few points reads."
    )

    @property
    def available(self) -> bool:
        return self.source.simulated

    @stage
    def smooth(self, slope: str) -> Regression:
        return ex.regress(self.model.truth(slope).curves, RESPONSE, method=SMOOTH, seed=self.source.seed)

    @stage
    def at_points(self, slope: str, count: int) -> Regression:
        return ex.regress(
            self.model.truth(slope).curves, RESPONSE, method=POINTS, n_points=count, seed=self.source.seed
        )

    @stage
    def errors_by_count(self, slope: str) -> dict[int, float]:
        return {count: self.model.truth(slope).true_rmse(self.at_points(slope, count)) for count in COUNTS}

    def errors(self, slope: str) -> tuple[float, float]:
        """The true RMSE of the smooth slope, and of the points."""
        truth = self.model.truth(slope)
        return truth.true_rmse(self.smooth(slope)), truth.true_rmse(self.at_points(slope, self.count))

    def formula(self) -> str:
        return r"\int\beta(t)\,x(t)\,dt\quad\text{or}\quad\sum_{j\le p}\beta_j\,x(t_j)"

    def answer(self) -> str:
        return rich(
            "When the truth reads three points, a smooth slope has a true RMSE of <b>{}</b>, and the model at {} "
            "has <b>{}</b>. When the truth is smooth, they have <b>{}</b> and <b>{}</b>. Accumulated, a few points "
            "make a staircase, and a smooth slope a smooth curve. The noise alone gives {}.",
            self.errors("rough")[0],
            count(self.count, "point"),
            self.errors("rough")[1],
            *self.errors("smooth"),
            float(self.model.noise),
        )

    def board(self) -> Board:
        kinds, truth = ("rough", "smooth"), self.model.truth
        return Board(
            [
                [
                    comparison.accumulated(truth(kind), self.smooth(kind), self.at_points(kind, self.count))
                    for kind in kinds
                ],
                [
                    comparison.true_errors(
                        truth(kind), self.errors(kind)[0], self.errors_by_count(kind), self.count
                    )
                    for kind in kinds
                ],
            ]
        )

    def tables(self) -> list[ResultTable]:
        def errors() -> Columns:
            by_count = {
                f"true RMSE with a {kind} slope": list(self.errors_by_count(kind).values()) for kind in SLOPES
            }
            return {"number of points": list(COUNTS), **by_count}

        about = "A row for each number of greedy points. The error is exact, over all curves of the simulated process."
        return [ResultTable("True errors of the points", about, errors)]

    def key_figures(self) -> dict[str, Any]:
        return {
            f"true RMSE of {model}, with a {kind} truth": error
            for kind in SLOPES
            for model, error in zip(
                ("the smooth slope", count(self.count, "point")), self.errors(kind), strict=True
            )
        }

    def method_description(self) -> str:
        return (
            "Two responses were simulated from the same curves and noise: one from the values at ¼, ½ and ¾, and one from "
            f"a cosine slope. Each was fitted by {DESCRIPTIONS[SMOOTH]}, with its penalty chosen by leaving one curve out, "
            f"and by {DESCRIPTIONS[POINTS]}. The errors were computed exactly from the curves' true covariance."
        )

    def results(self) -> dict[str, Any]:
        return {
            kind: dict(zip(("smooth_slope", "points"), self.errors(kind), strict=True)) for kind in SLOPES
        }
