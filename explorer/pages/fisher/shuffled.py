from dataclasses import replace
from functools import partial
from typing import Any

from explorer.pages.fisher.rule import RuleTab
from explorer.pages.waiting import pending_figure
from explorer.plots.figures import Board
from explorer.plots.hdlss.discriminant import held_out_projections, shuffle_figures
from explorer.plots.text import rich
from explorer.reactive import Integer, Job, background, ex, stage
from explorer.stats.hdlss.discriminant import Discriminant, ShuffleTest
from explorer.stats.results import Result
from explorer.stats.words import percent


class ShuffledTab(RuleTab):
    name, title, position = "shuffled", "Shuffled labels", 2
    random_parts = "the shuffles and the folds"

    shuffles = Integer(199, (19, 999), log=True, label="Shuffles", doc="How often the labels are shuffled.")

    @stage
    def shuffled(self) -> Job[ShuffleTest]:
        model = self.model
        return background(partial(ex.shuffle_test, model.cases, shuffles=self.shuffles, **model.options))

    def verdict(self, fit: Discriminant) -> str:
        if (test := self.shuffled.value) is None:
            return ""
        is_paired = self.model.cases.design.paired
        return rich(
            "{} labels give a training error of {} on average. Held out, the true labels give {} over five "
            "splits, and shuffled ones {}: <b>{}</b>.",
            "With each subject’s own level taken out, shuffled" if is_paired else "Shuffled",
            percent(test.training_errors.mean()),
            percent(test.cv_error),
            percent(test.cv_errors.mean()),
            test.verdict,
        )

    def figures(self, fit: Discriminant) -> Board:
        test = self.shuffled.value
        true = held_out_projections(fit if test is None else test.fit, self.colors, "With the true labels")
        if test is None:
            errors = [
                pending_figure("training-errors", "Training error"),
                pending_figure("held-out-errors", "Held-out error"),
            ]
            return Board([[true, pending_figure("shuffled", "With the labels shuffled")], errors])
        shuffled = held_out_projections(test.first, self.colors, "With the labels shuffled")
        return Board([[true, replace(shuffled, name="shuffled")], shuffle_figures(test)])

    def findings(self) -> list[Result | None]:
        return [] if (fit := self.model.fit) is None else [fit, self.shuffled.value]

    def key_figures(self) -> dict[str, Any]:
        return self.shuffled.result.key_figures() | super().key_figures()

    def method_description(self) -> str:
        return self.simulation_description() + self.shuffled.result.method_description()

    def results(self) -> dict[str, Any]:
        test, names = self.shuffled.result, ("p_value", "cv_error", "training_errors", "cv_errors")
        return self.rule_results() | {"shuffled": {name: getattr(test, name) for name in names}}
