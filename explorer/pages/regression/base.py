from typing import Any

from explorer.pages import Tab
from explorer.pages.regression.model import RegressionModel
from explorer.pages.waiting import status
from explorer.plots.common import curves_board
from explorer.plots.figures import Board
from explorer.plots.text import rich
from explorer.stats.naming import split_unit
from explorer.stats.prediction import regress_tables, validation_tables
from explorer.stats.prediction.regress import Regression
from explorer.stats.prediction.task import POINTS, SMOOTH
from explorer.stats.words import paragraph

SETTINGS = ("lam", "n_components", "n_points", "points")
DATA = ("data", "channel", "response", "split", "subjects", "slope")
FORMULAS = {
    SMOOTH: r"y=a+\int\beta(t)\,x(t)\,dt+\varepsilon,\qquad\min\;\tfrac1n\sum_i(y_i-\hat y_i)^2+\lambda\lVert\beta\rVert^2",
    POINTS: r"y=a+\langle\beta,x\rangle_K+\varepsilon=a+\sum_{j\le p}\beta_j\,x(t_j)+\varepsilon",
    "pls": r"y=a+\int\beta(t)\,x(t)\,dt+\varepsilon,\qquad"
    r"\beta\in\operatorname{span}\{c,Kc,\dots,K^{k-1}c\},\quad c=\operatorname{cov}(y,x)",
    "pcr": r"y=a+\int\beta(t)\,x(t)\,dt+\varepsilon,\qquad\beta=\sum_{j\le k}b_j\,e_j",
}
KERNEL_FORMULA = r"\hat y(x)=a+\sum_ic_i\,K(x,x_i),\qquad c=(K+\lambda I)^{-1}(y-a)"


class OneModelTab(Tab[RegressionModel]):
    """What the tabs that show the chosen method share."""

    random_parts = "the folds of the cross-validation"

    def formula(self) -> str:
        return FORMULAS.get(self.model.method, KERNEL_FORMULA)

    @property
    def fit(self) -> Regression:
        return self.model.fitting.result

    def waiting_sentence(self) -> str:
        """Empty once the model and its held-out errors are ready."""
        model = self.model
        if model.fit is None:
            return f"The fit {status(model.fitting)}."
        if model.held_out is None:
            subject = regress_tables.subject_phrase(model.fit)
            return f"{subject} is fitted, and its cross-validation {status(model.validation)}."
        return ""

    def waiting_board(self) -> Board:
        return curves_board(self.source.curves)

    def findings(self) -> list[Any]:
        return [] if self.waiting_sentence() else [self.fit]


def accuracy_sentences(fit: Regression) -> str:
    held_out, name = fit.validate(), fit.response_name
    low, high = held_out.rmse_interval
    return rich(
        "{} predicts {} for {} with an RMSE of <b>{}</b> (95% interval: {} to {}). {}",
        regress_tables.subject_phrase(fit),
        split_unit(name)[0],
        validation_tables.held_out_words(held_out),
        validation_tables.amount(held_out.rmse, name),
        low,
        high,
        paragraph(
            validation_tables.baseline_sentence(held_out),
            regress_tables.by_hand_sentence(fit),
            regress_tables.unmeasured_sentence(fit),
        ),
    )


def accuracy_results(fit: Regression) -> dict[str, Any]:
    held_out = fit.validate()
    names = "rmse_interval", "r_squared", "r_squared_interval", "bias", "bias_interval", "baseline_rmse"
    return {"method": fit.method, "setting": fit.setting, "cv_rmse": held_out.rmse} | {
        name: getattr(held_out, name) for name in names
    }
