from contextlib import suppress
from typing import Any

from explorer.pages import Tab
from explorer.pages.logistic.model import LogisticModel
from explorer.pages.points import edited_points
from explorer.pages.waiting import status
from explorer.plots.colors import class_colors
from explorer.plots.figures import Board, Figure, or_message
from explorer.plots.gestures import Edited
from explorer.plots.rkhs import logistic
from explorer.plots.text import rich
from explorer.sources.curves import filled_marks
from explorer.stats.checks import InputError
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs import logistic_tables
from explorer.stats.rkhs.diagnostics import LogisticValidation
from explorer.stats.rkhs.error_rates import guessing_error
from explorer.stats.rkhs.linear_rules import LinearRule
from explorer.stats.rkhs.wording import places
from explorer.stats.words import percent

FIRTH_ADVICE = rich("Turn Firth's correction on for a finite fit.")


class FitTab(Tab[LogisticModel]):
    """The other tabs build on this one, and show its figures where no estimate exists."""

    name, title, position = "fit", "Fit", 1
    random_parts = "the folds of the cross-validation"
    controls: Any = (
        "n_points",
        "points",
        "firth",
        "signal",
        "data",
        "subjects",
        "class_a",
        "class_b",
    )

    @property
    def shift(self) -> Any:
        """The simulated difference between the classes' means."""
        return self.model.true_slope

    @property
    def bayes_error(self) -> float | None:
        return self.model.true_slope.bayes_error if self.source.simulated else None

    def formula(self) -> str:
        return r"\operatorname{logit}P(Y{=}1\mid x)=\beta_0+\langle\beta,x\rangle_K=\beta_0+\sum_{j\le p}\beta_j\,x(t_j)"

    def answer(self) -> str:
        is_runaway = not self.model.choosing and self.model.runaway is not None
        return rich("{} {}", self.conclusion(), FIRTH_ADVICE) if is_runaway else self.conclusion()

    def conclusion(self) -> str:
        if self.model.choosing:
            return f"The choice of the number of points {status(self.model.tuning)}. The plots show the first point only."
        if self.model.runaway is not None:
            return rich(
                "At {} the classes are separated, so <b>no maximum-likelihood estimate exists</b>: "
                "every iteration makes the slope steeper.",
                places(self.source.curves, self.model.fit.points),
            )
        return self.verdict()

    def verdict(self) -> str:
        fit = self.model.fit
        text = rich("The model reads the curves at <b>{}</b>", places(fit.given, fit.points))
        try:
            held_out = self.model.held_out
            share = "…" if held_out is None else percent(held_out.error)
            text += rich(" and misclassifies <b>{}</b> of held-out curves", share)
            if held_out is not None and not self.source.simulated:
                shares = map(percent, (*held_out.interval, guessing_error(fit.given)))
                text += " (95% interval: {} to {}; always naming the larger class: {})".format(*shares)
            text += ", which flatters points picked by eye." if fit.chosen_by == "hand" else "."
        except InputError:
            text += ". There are too few curves for a held-out error."
        if self.bayes_error is not None:
            own = fit.true_error(self.source.process, self.shift)
            text += f" Its true error is {percent(own)}; the best possible is {percent(self.bayes_error)}."
        if (fit.predict(fit.curves) == fit.curves.labels).all():
            text += " The sample is separated: without Firth, no estimate would exist."
        return text

    def board(self) -> Board:
        if (runaway := self.model.runaway) is None:
            return self.figures()
        return self._fit_board(logistic.iterates(self.model.fit, runaway))

    def figures(self) -> Board:
        return self._fit_board(self.error_figure())

    def _fit_board(self, last: Figure) -> Board:
        fit, truth = self.model.fit, None
        if self.source.simulated:
            truth = self.shift(fit.curves.grid) if callable(self.shift) else self.shift
        palette = class_colors(self.source.all_classes, fit.curves.classes)
        return logistic.board(fit, palette, truth, self.model.runaway, last)

    def error_figure(self) -> Figure:
        model = self.model
        return or_message(
            "error", "Held-out error", lambda: logistic.errors(model.fit, model.held_out, self.bayes_error)
        )

    @property
    def held_out(self) -> LogisticValidation | None:
        """There is none if the curves are too few for folds."""
        with suppress(InputError):
            return self.model.held_out
        return None

    def findings(self) -> list[Result | None]:
        return [] if self.model.runaway is not None else [self.model.fit, self.held_out]

    def tables(self) -> list[ResultTable]:
        if (runaway := self.model.runaway) is not None:
            return logistic_tables.runaway_tables(self.model.fit, runaway)
        return self.estimate_tables()

    def estimate_tables(self) -> list[ResultTable]:
        return list(super().tables())

    def key_figures(self) -> dict[str, Any]:
        fit = self.model.fit
        if self.model.runaway is not None:
            return {
                "curves": fit.given.n,
                "points": len(fit.points),
                "a maximum-likelihood estimate exists": False,
            }
        best = {} if self.bayes_error is None else {"Bayes error": self.bayes_error}
        return self.estimate_figures() | best

    def estimate_figures(self) -> dict[str, Any]:
        return dict(super().key_figures()) | self.true_error(self.model.fit)

    def true_error(self, fit: LinearRule) -> dict[str, float]:
        return (
            {"true error": fit.true_error(self.source.process, self.shift)} if self.source.simulated else {}
        )

    def method_description(self) -> str:
        if self.model.runaway is not None:
            return logistic_tables.runaway_description(self.model.fit)
        return self.estimate_description()

    def estimate_description(self) -> str:
        return super().method_description()

    def results(self) -> dict[str, Any]:
        fit, runaway = self.model.fit, self.model.runaway
        results = {
            "points": fit.points,
            "positive_class": fit.curves.classes[1],
            "estimate_exists": runaway is None,
        }
        if runaway is not None:
            return results | {"iterates": runaway}
        if self.source.simulated:
            results["bayes_error"] = self.bayes_error
            results["true_error"] = fit.true_error(self.source.process, self.shift)
        results |= {
            "coef": fit.coef,
            "intercept": fit.intercept,
            "cv_error": None,
            "ids": fit.curves.ids,
            "probabilities": fit.predict_proba(fit.given)[:, 1],
            "mostly_filled": filled_marks(fit.given),
            "slope": fit.slope,
        }
        with suppress(InputError):  # too few curves for folds
            results["cv_error"] = fit.cv_error
        return results | self.further_results()

    def further_results(self) -> dict[str, Any]:
        return {}

    def on_gesture(self, edit: Edited) -> dict[str, object]:
        return edited_points(edit, self.source.curves.grid)
