from typing import Any

import numpy as np

from explorer.pages import Tab
from explorer.pages.anova.model import AnovaModel
from explorer.pages.smoothing import fit_results
from explorer.pages.waiting import status
from explorer.plots.columns import relabelled
from explorer.plots.figures import Board
from explorer.plots.regularisation.anova import terms_board
from explorer.plots.regularisation.tuning import WAITING_BOARD, caveats
from explorer.plots.text import rich
from explorer.stats.regularisation.anova_fit import AnovaFit
from explorer.stats.regularisation.anova_words import idle_effects, leading_effect, verdict

MODEL_CONTROLS = ("factor", "data", "response", "event", "variables", "interactions")


class TermsTab(Tab[AnovaModel]):
    """The other tab builds on this one."""

    name, title, position = "terms", "Term by term", 1
    controls = (*MODEL_CONTROLS, "subjects")

    def formula(self) -> str:
        fit = self.model.fit
        f = r"\log\frac{p}{1-p}" if fit is not None and fit.loss.likelihood else "f"
        return f + r"=\mu+\sum_\alpha f_\alpha(x_\alpha)+\sum_{\alpha<\beta}f_{\alpha\beta}(x_\alpha,x_\beta)"

    def answer(self) -> str:
        if (fit := self.model.fit) is None:
            return f"The choice of λ {status(self.model.tuned)}."
        (word, rest), first, idle = verdict(fit), leading_effect(fit), idle_effects(fit)
        text = rich("<b>{}</b>{}", word, rest) if word else rich("{}", rest)
        if fit.event is not None:
            text = rich("Effects are on the log odds of <b>{}</b>. ", fit.data.modelled) + text
        if first is not None:
            text += rich(" Of the main effects, <b>{}</b> adds most.", first)
        if idle:
            text += rich(
                " Little is added by the main effect of {}.", ", ".join(idle[:3]) + ", …" * (len(idle) > 3)
            )
        for name, slope in list(fit.slopes.items())[:1]:
            variable = fit.layout.margins[name].variable
            per_day = " a day" * (variable.dates and not variable.log)
            text += rich(" The slope in {} is {}{}.", "log " * variable.log + name, slope, per_day)
        return text + rich(" The fit has <b>{}</b> degrees of freedom.", f"{fit.df:,.1f}") + caveats(fit)

    def board(self) -> Board:
        return (
            WAITING_BOARD if self.model.fit is None else relabelled(self.figures(), self.source.column_labels)
        )

    def figures(self) -> Board:
        model = self.model
        is_known = self.source.simulated and model.response == "y"
        return terms_board(model.fit, model.tuned.result, model.example.effects if is_known else None)

    def findings(self) -> list[AnovaFit | None]:
        return [self.model.fit]

    def results(self) -> dict[str, Any]:
        fit, summary = self.model.fit, self.model.fit.summary
        found = fit_results(fit)
        if self.model.levels:
            found |= {"event": fit.event, "probability_of": np.repeat(fit.data.modelled, self.source.rows)}
        return found | {
            "y": fit.data.y,
            "constant": fit.constant,
            "slopes": {name: fit.slopes[name] for name in fit.slopes},
            "terms": summary["term"],
            "term_dfs": summary["df"],
            "term_lams": summary["lam"],
            "term_gains": summary["gain"],
        }
