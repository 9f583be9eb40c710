from functools import partial
from typing import Any

from explorer.pages import Tab
from explorer.pages.groups.model import GroupsModel
from explorer.plots.covariance import groups
from explorer.plots.covariance.pieces import WAITING, waiting_board
from explorer.plots.figures import Board
from explorer.plots.text import rich
from explorer.reactive import Integer, Job, background, ex, stage
from explorer.stats.covariance.false_alarms import FalseAlarms
from explorer.stats.headers import level_text
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import percent

MOST_CURVES = 200  # in each sample


class AlarmsTab(Tab[GroupsModel]):
    name, title, position = "alarms", "False alarms", 3
    question = "How often do the tests raise a false alarm?"
    controls = ("level", "view", "data", "n", "seed")

    samples = Integer(200, (50, 5000), log=True, label="Samples", doc="How many are simulated.")

    @property
    def available(self) -> bool:
        return self.source.simulated

    @stage
    def alarms(self) -> Job[FalseAlarms]:
        source = self.source
        sizes = {"n": min(source.n, MOST_CURVES), "groups": source.k, "samples": self.samples}
        return background(partial(ex.familywise_error, source.process, **sizes, seed=source.seed))

    def formula(self) -> str:
        return r"\Pr\big(\min_t\tilde p(t)\le\text{level}\mid\text{no difference}\big)\le\text{level}"

    def caption(self) -> str:
        return f"{min(self.source.n, MOST_CURVES)} curves in each sample."

    def answer(self) -> str:
        if (alarms := self.alarms.value) is None:
            return WAITING
        rates = alarms.rates(self.model.level)
        return rich(
            "With no true difference and m = {}, <b>Westfall–Young raises a false alarm in {}</b> of {} simulated "
            "samples at the {} level. Bonferroni does in {}, and unadjusted tests in {}.",
            alarms.sizes[-1],
            percent(rates["westfall_young"][-1]),
            len(alarms.smallest),
            level_text(self.model.level),
            percent(rates["bonferroni"][-1]),
            percent(rates["unadjusted"][-1]),
        )

    def board(self) -> Board:
        alarms, level = self.alarms.value, self.model.level
        return waiting_board("False alarms") if alarms is None else groups.alarms_board(alarms, level)

    def findings(self) -> list[FalseAlarms | None]:
        return [self.alarms.value]

    def tables(self) -> list[ResultTable]:
        return [] if (alarms := self.alarms.value) is None else alarms.tables(self.model.level)

    def key_figures(self) -> dict[str, Any]:
        return {} if (alarms := self.alarms.value) is None else alarms.key_figures(self.model.level)

    def results(self) -> dict[str, Any]:
        alarms = self.alarms.result
        rates = alarms.rates(self.model.level)
        return {"m": alarms.sizes, "familywise_error": {name: rates[name] for name in rates}}
