from typing import Any

from explorer.pages.fpca.scores import ScoresTab
from explorer.plots.data import adjusted_components, components
from explorer.plots.figures import Board
from explorer.plots.text import rich
from explorer.reactive import Integer, Toggle, ex, stage
from explorer.stats.axis_words import point_text
from explorer.stats.components.varimax import MOST_ROTATED
from explorer.stats.words import count, listing, percent

MOST_TOLD = 4


class RotatedTab(ScoresTab):
    title, position = "Rotate", 3
    heading = "Rotated principal components"
    controls = ("varimax", "smooth", "data", "channel", "kernel", "colour", "across", "up")

    varimax = Integer(
        3,
        lambda tab: (1, min(tab.model.count, MOST_ROTATED)),
        softbounds=lambda tab: (1, min(tab.model.count, 8)),
        label="Components k",
        doc="How many of the first components are turned within the space that they span.",
    )
    smooth = Toggle(False, label="Smooth them first", doc="With the λ of the tab Smooth.")

    @property
    def kept(self) -> int:
        return max(self.varimax, super().kept)

    @stage
    def smoothing(self) -> dict[str, Any]:
        if not self.smooth:
            return {}
        tab = self.model.tabs["smoothed"]
        return {"periodic": tab.periodic} | ({"smooth": True} if tab.lam is None else {"lam": tab.lam})

    @stage
    def unrotated(self) -> Any:
        return ex.fpca(self.source.curves, at_most=self.kept, **self.smoothing)

    @stage
    def pca(self) -> Any:
        return ex.fpca(self.source.curves, at_most=self.kept, varimax=self.varimax, **self.smoothing)

    def formula(self) -> str:
        return r"\psi=Re,\quad R^\top R=I,\qquad\max_R\;\sum_{j\le k}\operatorname{Var}_t\,\psi_j(t)^2"

    def answer(self) -> str:
        pca, k = self.pca, self.varimax
        if k == 1:
            return rich(
                "A single component cannot be rotated. It holds <b>{}</b> of the variance.",
                percent(pca.explained[0]),
            )
        peaks = [f"{self.peak_text(j)} ({percent(pca.explained[j])})" for j in range(min(k, MOST_TOLD))]
        return rich(
            "Rotated, <b>{}</b> still hold <b>{}</b> of the variance. {} largest {}.",
            count(k, "smoothed " * self.smooth + "component"),
            percent(pca.cumulative[k - 1]),
            "They are" if k <= MOST_TOLD else f"The first {MOST_TOLD} are",
            listing(peaks),
        )

    def peak_text(self, j: int) -> str:
        part = max(self.pca.expansions, key=lambda part: part.shapes[j].max())
        place = point_text(part.naming.t_name, part.grid, part.grid[part.shapes[j].argmax()])
        return f"in {part.channel} " * bool(part.channel) + f"at {place}"

    def board(self) -> Board:
        model, pca = self.model, self.pca
        pairs = [
            (self.unrotated.expansions[at], pca.expansions[at])
            for at in model.shown_places(pca, range(self.varimax))
        ]
        shapes = [
            figure
            for place, pair in enumerate(pairs)
            for figure in adjusted_components.before_and_after(*pair, self.varimax, place)
        ]
        modes = [
            components.mode(
                pca, max(model.shown_parts(pca, [j]), key=lambda part: part.shares[j]), j, f"mode-{at}"
            )
            for at, j in enumerate(self.axes, 1)
        ]
        return Board([shapes, [self.scores_figure(), *modes]])

    def results(self) -> dict[str, Any]:
        return {"share": self.pca.cumulative[self.varimax - 1], "lam": self.pca.lam} | super().results()
