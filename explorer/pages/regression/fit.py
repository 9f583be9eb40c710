from typing import Any

import numpy as np

from explorer.pages.points import edited_points
from explorer.pages.regression.base import DATA, OneModelTab, accuracy_results, accuracy_sentences
from explorer.pages.regression.predict import PredictTab
from explorer.plots.common import CLICK_REACH
from explorer.plots.figures import Board
from explorer.plots.gestures import Edited, Lassoed, Picked
from explorer.plots.prediction import regression
from explorer.plots.text import rich
from explorer.stats.prediction import reliance
from explorer.stats.prediction.task import POINTS, SETTING_NAMES, SMOOTH
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import paragraph


class FitTab(OneModelTab):
    position = 1

    @property
    def controls(self) -> tuple[str, ...]:
        """The chosen method's own setting is the headline."""
        own = [SETTING_NAMES[self.model.method], "points"] if self.model.method in SETTING_NAMES else []
        return *own, "method", *DATA

    @property
    def predicting(self) -> PredictTab:
        return self.model.tabs["predict"]

    @property
    def shortfall(self) -> str:
        return self.predicting.shortfall

    @property
    def true_rmse(self) -> float | None:
        is_known = self.source.simulated and self.fit.is_linear
        return self.model.truth(self.model.slope).true_rmse(self.fit) if is_known else None

    def answer(self) -> str:
        if waiting := self.waiting_sentence():
            return waiting
        fit, more = self.fit, ""
        if (error := self.true_rmse) is not None:
            more = rich("Its true RMSE is {}, and the noise alone gives {}.", error, float(self.model.noise))
        elif fit.validate().beats_baseline:
            more = fit.reliance.conclusion()
        return rich("{} {}", accuracy_sentences(fit), more)

    def hint(self) -> str:
        model = self.model
        if len(model.split_options) > 1 and model.design["split"] is None:
            return "The file has a split into training and test curves, which “Assess on” can use in place of the folds."
        return ""

    def board(self) -> Board:
        model = self.model
        if model.fit is None:
            return self.waiting_board()
        truth = model.truth(model.slope).slope if self.source.simulated else None
        return regression.fit_board(
            model.fit, model.held_out, [number - 1 for number in model.selected], truth
        )

    def tables(self) -> list[ResultTable]:
        return [*super().tables(), *self.predicting.new_tables()]

    def key_figures(self) -> dict[str, Any]:
        return self.fit.key_figures() | ({} if self.true_rmse is None else {"true RMSE": self.true_rmse})

    def method_description(self) -> str:
        return paragraph(super().method_description(), reliance.DESCRIPTION)

    def results(self) -> dict[str, Any]:
        fit, held_out = self.fit, self.model.validation.result
        results = accuracy_results(fit) | {
            "true_rmse": self.true_rmse,
            "covariates": fit.covariate_coef or None,
        }
        if fit.method == POINTS:
            results |= {
                "points": fit.points,
                "point_channels": fit.point_channels,
                "coef": fit.coef,
                "intercept": fit.intercept,
            }
        elif fit.is_linear:
            results |= {"grid": fit.curves.grid, "slope": fit.slope, "intercept": fit.intercept}
        else:
            results |= {"weights": fit.weights}
        if fit.method == SMOOTH:
            low, high = fit.band()
            results |= {"band_low": low, "band_high": high, "df": fit.degrees_of_freedom}
        return results | {
            "reliance": {
                "edges": fit.reliance.edges,
                "shares": fit.reliance.shares,
                "channels": fit.reliance.channel_shares,
            },
            "held_out": {
                "ids": fit.curves.ids[held_out.rows],
                "measured": held_out.measured,
                "predicted": held_out.predicted,
            },
            **self.predicting.predicted_results(),
        }

    def on_gesture(self, gesture: Edited | Lassoed | Picked) -> dict[str, object]:
        if isinstance(gesture, Edited):
            return edited_points(gesture, self.source.curves.grid)
        if (held_out := self.model.held_out) is None:
            return {}
        x, y = held_out.measured, held_out.predicted
        if gesture.figure == "residuals":
            x, y = held_out.predicted, held_out.accuracy.errors
        if isinstance(gesture, Lassoed):
            return {"selected": (held_out.rows[gesture.contains(x, y)] + 1).tolist()}
        distances = np.hypot((x - gesture.x) / (np.ptp(x) or 1), (y - gesture.y) / (np.ptp(y) or 1))
        return {"selected": [held_out.rows[distances.argmin()] + 1] if distances.min() < CLICK_REACH else []}
