from typing import Any

import numpy as np

from explorer.pages.separation.model import MadeUpTab
from explorer.plots.figures import Board
from explorer.plots.gestures import Picked
from explorer.plots.rkhs import sign_choice
from explorer.plots.text import rich
from explorer.reactive import Integer, Number, ex, stage
from explorer.stats.rkhs.sign_choice import DECADES, MOST_PATHS, STEPS_PER_DECADE, SignChoice
from explorer.stats.words import number

# A click goes to a separating instant that is within this many decades of it.
REACH = 0.4


class SignsTab(MadeUpTab):
    name, title, position = "signs", "Paths", 2
    question = "Can one instant separate any labelling?"
    controls = ("depth", "view", "n_paths", "data", "seed")

    n_paths = Integer(10, (2, MOST_PATHS), label="Paths n", doc="More paths need a deeper zoom.")
    depth = Number(
        None,
        (0, DECADES),
        step=1 / STEPS_PER_DECADE,
        automatic=lambda tab: tab.fit.separating_depth or 0,
        label="Zoom −log₁₀ t₀",
        doc="The instant to look at. Automatic: the latest one that separates the classes.",
    )

    @stage
    def fit(self) -> SignChoice:
        return ex.sign_choice(n=self.n_paths, seed=self.source.seed)

    def formula(self) -> str:
        return r"\forall s\in\{\pm\}^n\;\;\exists\,t_0:\;\operatorname{sign}X_i(t_0)=s_i\quad\text{almost surely}"

    def answer(self) -> str:
        depth = self.fit.separating_depth
        text = rich("The labels have nothing to do with these {} paths", self.n_paths)
        if depth is None:
            text += rich(", and <b>no instant down to t = 10⁻⁴⁰</b> separates them; a deeper one will.")
        else:
            text += rich(", yet their values at <b>t = {}</b> separate them.", number(10**-depth, 2))
        return text + rich(
            " Near 0 the paths take every pattern of signs, so with the whole path to choose from "
            "<b>no MLE exists</b>, whatever n and the labels."
        )

    def board(self) -> Board:
        return sign_choice.board(self.fit, self.depth)

    def findings(self) -> list[SignChoice]:
        return [self.fit]

    def results(self) -> dict[str, Any]:
        fit = self.fit
        return {
            "separating_depth": fit.separating_depth,
            "sign_depth": fit.sign_depth,
            "chance": fit.chance[-1],
        }

    def on_gesture(self, click: Picked) -> dict[str, object]:
        depth, separating = np.clip(-click.x, 0, DECADES), self.fit.depths[self.fit.gaps > 0]
        near = separating[np.abs(separating - depth) < REACH]
        return {"depth": near[np.abs(near - depth).argmin()] if near.size else round(depth, 1)}
