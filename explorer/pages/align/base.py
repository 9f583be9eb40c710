from explorer.pages.align.model import AlignModel
from explorer.pages.waiting import WaitingTab, status
from explorer.plots.common import curves_board
from explorer.plots.figures import Board
from explorer.reactive import plain
from explorer.stats.alignment.align import Alignment
from explorer.stats.alignment.step import ELASTIC, LANDMARKS, SHIFT
from explorer.stats.preparation.description import step_sentence
from explorer.stats.words import paragraph

FORMULAS = {
    ELASTIC: r"\min\;\lVert q(x\circ\gamma)-\mu\rVert^2+\lambda\lVert\log\gamma'\rVert^2,"
    r"\qquad q(x)\approx x'\,|x'|^{-1/2}",
    SHIFT: r"y_i(t)=x_i\big(\gamma_i(t)\big),\qquad\gamma_i(t)=t+\delta_i",
    LANDMARKS: r"y_i(t)=x_i\big(\gamma_i(t)\big),\qquad\gamma_i(\tau_j)=\tau_{ij}",
}


class AlignedTab(WaitingTab[AlignModel]):
    """A tab that waits for the alignment."""

    @property
    def fit(self) -> Alignment:
        return self.model.fitting.result

    @property
    def is_ready(self) -> bool:
        return self.model.fit is not None

    def formula(self) -> str:
        return FORMULAS[self.model.method]

    def waiting_sentence(self) -> str:
        return "" if self.is_ready else f"The alignment {status(self.model.fitting)}."

    def waiting_board(self) -> Board:
        return curves_board(self.model.curves)

    def caption(self) -> str:
        steps = self.model.slope_steps
        slopes = f"The slopes are those of {'monotone ' * ('monotone' in steps)}smoothing splines."
        return paragraph(slopes * bool(steps), super().caption())

    def hint(self) -> str:
        source = self.source
        if source.simulated or not self.model.pass_on:
            return ""
        if source.obstacle:
            return f"The other pages do not get this alignment: {source.obstacle}."
        is_by_channel = plain(source.loaded).further_channels and not self.model.shared_warp
        return paragraph(
            "The other pages get the aligned curves."
            if source.is_whole
            else "The other pages get all the curves, points and channels, aligned by this method.",
            "Each channel has its own warps, so that a difference in one cannot pass into another."
            * bool(is_by_channel),
        )

    def method_description(self) -> str:
        curves = plain(self.model.curves)
        slopes = step_sentence(curves.preparation[-1], curves.t_name) if self.model.slope_steps else ""
        return paragraph(slopes, super().method_description())
