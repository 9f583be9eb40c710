from abc import abstractmethod
from typing import Any

from explorer.pages import Tab
from explorer.pages.align.model import AlignModel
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


class AlignedTab(Tab[AlignModel]):
    """A tab that waits for the alignment."""

    @property
    def fit(self) -> Alignment:
        return self.model.fitting.result

    @property
    def is_ready(self) -> bool:
        return self.model.fit is not None

    @abstractmethod
    def ready_answer(self) -> str: ...

    @abstractmethod
    def ready_board(self) -> Board: ...

    @abstractmethod
    def ready_findings(self) -> list[Any]: ...

    def formula(self) -> str:
        return FORMULAS[self.model.method]

    def answer(self) -> str:
        if self.is_ready:
            return self.ready_answer()
        return "The alignment was stopped." if self.model.fitting.stopped else "The curves are being aligned."

    def board(self) -> Board:
        return self.ready_board() if self.is_ready else curves_board(self.model.curves)

    def findings(self) -> list[Any]:
        return self.ready_findings() if self.is_ready else []

    def caption(self) -> str:
        steps = self.model.slope_steps
        slopes = f"The slopes are those of {'monotone ' * ('monotone' in steps)}smoothing splines."
        return paragraph(slopes * bool(steps), super().caption())

    def hint(self) -> str:
        if self.source.can_pass_on and self.model.pass_on:
            return "The other pages get the aligned curves."
        return ""

    def method_description(self) -> str:
        curves = plain(self.model.curves)
        slopes = step_sentence(curves.preparation[-1], curves.t_name) if self.model.slope_steps else ""
        return paragraph(slopes, super().method_description())
