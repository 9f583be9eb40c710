from functools import partial
from typing import Any

from explorer.pages.fisher.model import HIGHEST_EXAMPLE
from explorer.pages.fisher.rule import RuleTab
from explorer.pages.waiting import pending_figure
from explorer.plots.figures import Board, Figure
from explorer.plots.hdlss import discriminant, expanding
from explorer.plots.text import rich
from explorer.reactive import Integer, Job, background, ex, stage
from explorer.stats.hdlss import descriptions
from explorer.stats.hdlss.discriminant import Discriminant
from explorer.stats.hdlss.expanding import DimensionSweep
from explorer.stats.hdlss.rules import MOST_OPERATIONS_AT_ONCE
from explorer.stats.results import Result
from explorer.stats.words import percent


class DirectionTab(RuleTab):
    name, title, position = "direction", "The direction", 1
    random_parts = "the folds of the cross-validation"

    repeats = Integer(
        1,
        (1, 40),
        label="Samples averaged",
        doc="The curves against d average this many samples, starting with the one on show.",
    )

    @stage
    def sweep(self) -> Job[DimensionSweep]:
        model = self.model
        options: dict[str, Any] = {"penalty": model.penalty}
        if self.source.simulated:
            example = model.simulation(HIGHEST_EXAMPLE)
            return background(partial(ex.error_by_dimension, example, repeats=self.repeats, **options))
        n, d = model.pair.values.shape
        if n * min(n, d) ** 2 > MOST_OPERATIONS_AT_ONCE:  # all six would take minutes
            options["methods"] = [model.method]
        return background(partial(ex.error_by_dimension, model.pair, seed=self.source.seed, **options))

    def verdict(self, fit: Discriminant) -> str:
        if self.source.simulated:
            example = self.model.example
            return rich(
                "On new data the rule gets <b>{}</b> wrong, against {} at best: it points {}° from the best direction.",
                percent(example.true_error(fit)),
                percent(example.bayes_error),
                round(example.angle(fit)),
            )
        return rich(
            "Of held-out cases the rule gets <b>{}</b> wrong; always naming the larger class gets {} wrong.",
            percent(fit.cv_error),
            percent(fit.guessing_error),
        )

    def figures(self, fit: Discriminant) -> Board:
        if self.source.simulated:
            example = self.model.example
            top = [expanding.plane(example, fit), expanding.example_projections(example, fit)]
        else:
            top = [
                discriminant.held_out_projections(fit, self.colors),
                discriminant.shape_change(fit, self.source.as_outlines, self.colors),
            ]
        return Board([top, self._against_d(fit)], heights=(11, 9))

    def _against_d(self, fit: Discriminant) -> list[Figure]:
        model = self.model
        if (sweep := self.sweep.value) is None:
            return [pending_figure("errors", "Error against d")]
        if not self.source.simulated:
            return [expanding.errors(sweep, model.method, (model.d, fit.cv_error))]
        return [
            expanding.errors(sweep, model.method, (model.d, model.example.true_error(fit))),
            expanding.angles(sweep, model.method, (model.d, model.example.angle(fit))),
        ]

    def findings(self) -> list[Result | None]:
        return [] if (fit := self.model.fit) is None else [fit, self.sweep.value]

    def method_description(self) -> str:
        rule, sweep = self.model.rule.result.method_description(), descriptions.of_sweep(self.sweep.result)
        return f"{self.simulation_description()}{rule} {sweep}"

    def results(self) -> dict[str, Any]:
        sweep = self.sweep.result
        return self.rule_results() | {"sweep": {"d": sweep.dimensions, "errors": sweep.errors}}
