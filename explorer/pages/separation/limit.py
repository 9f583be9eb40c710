from functools import partial
from typing import Any

import numpy as np

from explorer.pages.separation.model import MadeUpTab
from explorer.plots.figures import Board
from explorer.plots.rkhs import existence_limit
from explorer.plots.text import rich
from explorer.reactive import Job, Number, background, ex, stage
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.rkhs.existence_limit import SIZES, ExistenceLimit
from explorer.stats.words import number


class LimitTab(MadeUpTab):
    name, title, position = "limit", "Limit", 4
    question = "Do more curves bring the estimate back?"
    heading = "Separation in large samples"
    controls = ("ratio", "view", "signal", "data", "seed")

    ratio = Number(
        0.5,
        (0.02, 0.78),
        step=0.01,
        label="Points per curve κ",
        doc="The model reads n curves at p = κn points, so it grows with the sample.",
    )

    @stage
    def limit(self) -> Job[ExistenceLimit]:
        return background(partial(ex.existence_limit, signal=self.model.signal, seed=self.source.seed))

    @property
    def fit(self) -> ExistenceLimit:
        """The threshold is known before any sample is drawn."""
        return self.limit.value or ExistenceLimit(self.model.signal, SIZES, np.empty((0, len(SIZES))))

    def formula(self) -> str:
        return r"p/n\to\kappa>h(\|\beta\|_K)\;\Rightarrow\;P(\text{MLE exists})\to0"

    def answer(self) -> str:
        threshold = self.fit.threshold
        side, end = ("Below", 1) if self.ratio < threshold else ("Beyond", 0)
        return rich(
            "At this signal the threshold is <b>h = {} points per curve</b>. {} it, the chance of an MLE "
            "<b>tends to {}</b> as n grows. The full RKHS model may read as many points as it likes, "
            "so it always exceeds h, and more curves do not bring its MLE back.",
            number(threshold, 2),
            side,
            end,
        )

    def board(self) -> Board:
        return existence_limit.board(self.fit, self.ratio)

    def findings(self) -> list[ExistenceLimit | None]:
        return [self.limit.value]

    def tables(self) -> list[ResultTable]:
        if (limit := self.limit.value) is None:
            return []
        ratio = self.ratio

        def chances() -> Columns:
            header = f"share of samples with an MLE at {ratio:g} points per curve"
            return {"curves": limit.sizes, header: limit.chance(ratio)}

        about = "The number of points is rounded to a whole one."
        return [ResultTable("Chance by curves", about, chances), *limit.tables()]

    def key_figures(self) -> dict[str, Any]:
        return self.limit.result.key_figures() | {"points per curve": self.ratio}

    def results(self) -> dict[str, Any]:
        limit = self.limit.result
        return {"threshold": limit.threshold, "sizes": limit.sizes, "chance": limit.chance(self.ratio)}
