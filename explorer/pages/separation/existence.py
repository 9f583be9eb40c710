from functools import partial
from typing import Any

from explorer.pages import Tab
from explorer.pages.separation.model import NO_MLE, SeparationModel
from explorer.pages.waiting import pending_figure, status
from explorer.plots.figures import Board
from explorer.plots.rkhs import existence
from explorer.plots.text import rich
from explorer.reactive import Integer, Job, background, ex, stage
from explorer.stats.rkhs.existence import MleExistence, readable_points, share_columns
from explorer.stats.words import count


class ExistenceTab(Tab[SeparationModel]):
    name, title, position = "existence", "Chance", 3
    question = "How often does an estimate exist?"
    heading = "Separation: How often an MLE exists"
    random_parts = "the samples of n curves"

    n_points = Integer(
        5,
        lambda tab: (1, readable_points(tab.source.curves, tab.source.curves.m)),
        label="Points p",
        doc="At how many points the model reads the curves. It cannot read more than the grid has.",
    )

    @property
    def controls(self) -> tuple[str, ...]:
        own = ("seed",) if self.source.simulated else ("class_a", "class_b")
        return "n_points", "view", "n", "m", "signal", "data", *own

    @stage
    def study(self) -> Job[MleExistence]:
        return background(
            partial(ex.mle_existence, self.source.curves, n=self.source.n, seed=self.source.seed)
        )

    @property
    def fit(self) -> MleExistence | None:
        return self.study.value

    def formula(self) -> str:
        return NO_MLE

    def caption(self) -> str:
        return "Samples are drawn from " + super().caption()

    def answer(self) -> str:
        study, points = self.fit, self.n_points
        if study is None:
            return f"The drawing of samples {status(self.study)}."
        chosen, fixed = study.chosen[points - 1], study.fixed[points - 1]
        return rich(
            "With {} chosen from the data, an MLE exists in <b>{}</b> of {} samples of {} curves; with as many fixed "
            "in advance, in <b>{}</b>. {}Firth's estimate always exists.",
            count(points, "point"),
            f"{chosen:.0%}",
            study.repeats,
            study.n,
            f"{fixed:.0%}",
            "A search of the grid tends to find separation. " * bool(chosen < fixed),
        )

    def board(self) -> Board:
        if (study := self.fit) is None:
            return Board([[pending_figure("waiting", "How often an MLE exists")]])
        return existence.board(study, self.n_points)

    def findings(self) -> list[MleExistence | None]:
        return [self.fit]

    def key_figures(self) -> dict[str, Any]:
        study, last = self.study.result, self.n_points - 1
        return (
            study.key_figures()
            | {"points": self.n_points}
            | share_columns(study.chosen[last], study.fixed[last])
        )

    def results(self) -> dict[str, Any]:
        study, last = self.study.result, self.n_points - 1
        sweeps = {"by_n": study.by_n.at(self.n_points), "by_m": study.by_m.at(self.n_points)}
        return {
            "chosen": study.chosen[last],
            "fixed": study.fixed[last],
            "by_points": {"chosen": study.chosen, "fixed": study.fixed},
        } | {
            name: {"sizes": sweep.sizes, "chosen": sweep.chosen, "fixed": sweep.fixed}
            for name, sweep in sweeps.items()
        }
