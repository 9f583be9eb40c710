from functools import partial
from typing import Any

import numpy as np

from explorer.pages import Tab
from explorer.pages.fpca.model import FpcaModel
from explorer.pages.waiting import pending_figure, status
from explorer.plots.data import covariation
from explorer.plots.figures import Board
from explorer.plots.gestures import Picked
from explorer.plots.text import rich
from explorer.reactive import Job, Number, Toggle, background, ex, plain, stage
from explorer.stats.components.covariation import Covariation
from explorer.stats.curves import Curves
from explorer.stats.grids import nearest_indices

MOST_CURVES_AT_ONCE = 100


def point_slider(side: int, label: str) -> Number:
    return Number(
        None,
        lambda tab: tab.source.t_range,
        automatic=lambda tab: tab.strongest_point(side),
        reset_by=("data",),
        label=label,
        doc=f"Where the {('first', 'second')[side]} channel is read; or click the map. Automatic: where r is strongest.",
    )


class TogetherTab(Tab[FpcaModel]):
    position = 4
    heading = "Dependence between two channels"
    question = "Do two channels vary together?"
    random_parts = "the shuffles"
    controls = ("s", "t", "rho", "data", "first", "second", "within_classes", "subjects")

    s = point_slider(0, "Point s")
    t = point_slider(1, "Point t")
    rho = Number(
        0.3,
        (-1, 1),
        step=0.05,
        label="True correlation ρ",
        doc="Of the two simulated channels at any one point. At 0 they are independent.",
    )
    within_classes = Toggle(
        True,
        label="Within classes",
        doc="Compares each curve with its own class. Without it, classes that differ in both channels count as a link.",
    )

    @property
    def available(self) -> bool:
        return self.source.simulated or len(self.model.channels) > 1

    @stage
    def curves(self) -> Curves:
        """Simulated, y = ρx + √(1 − ρ²)z for independent paths x and z."""
        source = self.source
        if not source.simulated:
            return source.curves
        x, z = source.curves, ex.simulate(source.process, n=source.n, m=source.m, seed=source.seed + 1)
        y = self.rho * x.values + (1 - self.rho**2) ** 0.5 * z.values
        return ex.Curves.of_channels({"x": x, "y": ex.Curves(y, x.grid)})

    @stage
    def testing(self) -> Job[Covariation]:
        curves, options = self.curves, dict[str, Any](seed=self.source.seed)
        if len(self.model.channels) > 2:
            options["channels"] = [self.model.first, self.model.second]
        if len(plain(curves).classes) > 1:
            options["within_classes"] = self.within_classes
        return background(partial(ex.covariation, curves, **options), when=curves.n > MOST_CURVES_AT_ONCE)

    def strongest_point(self, side: int) -> float:
        result = self.testing.value
        return self.source.t_range[0] if result is None else float(result.grid[result.strongest[side]])

    @property
    def place(self) -> tuple[int, int]:
        """The row and the column of the map at s and t."""
        points = [
            self.strongest_point(side) if at is None else at for side, at in enumerate((self.s, self.t))
        ]
        row, column = nearest_indices(plain(self.testing.result).grid, np.array(points)).tolist()
        return row, column

    def formula(self) -> str:
        return r"r(s,t)=\operatorname{corr}\big(x(s),y(t)\big),\qquad\operatorname{dCor}(x,y)=0\iff x\perp y"

    def answer(self) -> str:
        if (result := self.testing.value) is None:
            return f"The test {status(self.testing)}."
        return rich("<b>{}</b>: {}. {}", result.verdict(), result.evidence(), result.details())

    def board(self) -> Board:
        if (result := self.testing.value) is None:
            return Board([[pending_figure("waiting", "Do they vary together?")]])
        return covariation.board(result, self.place, self.rho if self.source.simulated else None)

    def on_gesture(self, gesture: Picked) -> dict[str, object]:
        grid = self.testing.result.grid
        s, t = grid[nearest_indices(grid, np.array([gesture.x, gesture.y]))].tolist()
        return {"s": s, "t": t} if gesture.figure == "correlations" else {"t": s}

    def findings(self) -> list[Covariation | None]:
        return [self.testing.value]

    def results(self) -> dict[str, Any]:
        result = self.testing.result
        names = "channels", "statistic", "chance", "p_value", "threshold", "grid", "correlation"
        return {name: getattr(result, name) for name in names} | {"r": result.correlation[self.place]}
