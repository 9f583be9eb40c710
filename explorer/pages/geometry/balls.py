from typing import Any

from explorer.pages.angles import angle_sliders
from explorer.pages.geometry.model import GeometryTab
from explorer.plots.figures import Board
from explorer.plots.gestures import Turned
from explorer.plots.hdlss import balls
from explorer.plots.hdlss.dimension import norm_name
from explorer.plots.text import rich
from explorer.reactive import ex, stage
from explorer.stats.hdlss.balls import UnitBall
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import number


class BallsTab(GeometryTab):
    name, title, position = "balls", "Balls", 2
    question = "How large is a unit ball in high dimensions?"
    default_d = 12
    default_p = 3

    azimuth, elevation = angle_sliders(balls.AZIMUTH, balls.ELEVATION)

    @stage
    def ball(self) -> UnitBall:
        return ex.unit_ball(d=self.model.d, p=self.model.p)

    def formula(self) -> str:
        return r"\operatorname{vol}\{\|x\|_p\le1\}=\dfrac{(2\,\Gamma(1+1/p))^d}{\Gamma(1+d/p)}"

    def finding(self) -> str:
        ball, norms = self.ball, self.model.norms
        power = f"{ball.log10_volume:,.0f}".replace("-", "−")
        volume = number(ball.volume) if abs(ball.log10_volume) < 100 else rich("10<sup>{}</sup>", power)
        limit = norms.equal_volume_limit
        return rich(
            "the {} unit ball has <b>volume {}</b>. Rescaled to volume 1, it has the data "
            "at a distance of <b>{} radii</b>{}. "
            "Balls of equal volume differ most along the axes and diagonals, where almost no data lie.",
            norm_name(ball.p),
            volume,
            float(norms.equal_volume_norms.mean()),
            ", which keeps growing" if limit is None else f", tending to {number(limit)}",
        )

    def board(self) -> Board:
        return balls.board(self.ball, self.model.norms, self.azimuth, self.elevation)

    def on_gesture(self, drag: Turned) -> dict[str, object]:
        return drag.angles(self.azimuth, self.elevation)

    def findings(self) -> list[UnitBall]:
        return [self.ball]

    def tables(self) -> list[ResultTable]:
        return [*self.ball.tables(), self.model.norms.equal_volume_table()]

    def key_figures(self) -> dict[str, Any]:
        norms = self.model.norms
        figures = {"mean norm, in radii of the ball of volume 1": norms.equal_volume_norms.mean()}
        if norms.equal_volume_limit is not None:
            figures["limit of that mean"] = norms.equal_volume_limit
        return self.ball.key_figures() | figures

    def method_description(self) -> str:
        return (
            f"{self.ball.method_description()} {self.model.vectors.method_description()} "
            "Their norms were divided by the radius of the ball of volume 1."
        )

    def results(self) -> dict[str, Any]:
        names = "log10_volume", "equal_volume_radius", "axis_reach", "diagonal_reach"
        return {name: getattr(self.ball, name) for name in names} | {
            "equal_volume_norm": self.model.norms.equal_volume_norms.mean(),
            "equal_volume_limit": self.model.norms.equal_volume_limit,
        }
