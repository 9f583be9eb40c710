from typing import Any

from explorer.pages.mahalanobis.model import MahalanobisTab
from explorer.plots.figures import Board
from explorer.plots.rkhs import isometries
from explorer.plots.text import rich
from explorer.reactive import Choice, Number, ex, stage
from explorer.stats.rkhs.isometries import ISOMETRIES, Invariance
from explorer.stats.words import percent


class InvarianceTab(MahalanobisTab):
    name, title, position = "invariance", "Invariance", 3
    question = "Which maps keep the distance?"
    controls = ("amount", "isometry", "alpha", "data", "kernel", "seed")

    isometry = Choice(
        "rotation",
        ISOMETRIES,
        label="Isometry U",
        doc="A map that keeps every L² distance. The tilt beside it is an invertible map that does not.",
    )
    amount = Number(0.5, (0, 1), step=0.01, label="Amount", doc="How far the isometry and the tilt go.")

    @stage
    def maps(self) -> Invariance:
        curves = self.source.curves
        return ex.invariance(curves, isometry=self.isometry, amount=self.amount, alpha=self.model.alpha)

    def formula(self) -> str:
        return r"\|Uf\|_2=\|f\|_2\;\Rightarrow\;M_\alpha(Ux,U\mu)=M_\alpha(x,\mu)"

    def answer(self) -> str:
        results = self.results()
        return rich(
            "The isometry changes every curve, yet <b>no distance moves</b> beyond rounding error ({}). "
            "The tilt moves one by <b>{}</b> of the mean distance. In finite dimensions any invertible map would keep "
            "them; with α, only isometries are sure to.",
            results["change_by_isometry"],
            percent(results["change_by_tilt"]),
        )

    def board(self) -> Board:
        return isometries.board(self.maps)

    def findings(self) -> list[Invariance]:
        return [self.maps]

    def results(self) -> dict[str, Any]:
        maps = self.maps
        return {
            "alpha": maps.original.alpha,
            "change_by_isometry": maps.largest_change(maps.isometric),
            "change_by_tilt": maps.largest_change(maps.tilted),
        }
