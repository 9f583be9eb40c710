from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from explorer.pages.logistic.fit import FitTab
from explorer.plots.figures import Board, or_message
from explorer.plots.rkhs import logistic_checks
from explorer.plots.text import rich
from explorer.reactive import Job, background, stage
from explorer.stats.checks import Array, InputError
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.logistic import PointStability
from explorer.stats.rkhs.logistic_tables import intervals_description, points_table
from explorer.stats.rkhs.wording import places
from explorer.stats.words import count, paragraph, percent


class ChecksTab(FitTab):
    name, title, position = "checks", "Checks", 2
    question = "How far can the fit be trusted?"
    random_parts = "the folds and the random halves"

    @stage
    def stability(self) -> Job[PointStability]:
        return background(partial(self.model.fit.stability))

    @property
    def shares(self) -> PointStability | None:
        return None if self.model.choosing else self.stability.value

    @stage
    def intervals(self) -> Array:
        return self.model.fit.intervals()

    def verdict(self) -> str:
        held_out, chosen = self.model.held_out, self.shares
        area = "…" if held_out is None else percent(held_out.auc)
        text = rich(
            "Held out, the model ranks <b>{}</b> of pairs of curves, one from each class, the right way round.",
            area,
        )
        if chosen is not None:
            text += rich(
                " The point chosen most often is <b>{}</b>, in {} of random halves; {} got chosen at least once.",
                places(chosen.curves, chosen.grid[[chosen.shares.argmax()]]),
                f"{chosen.shares.max():.0%}",
                count(int((chosen.shares > 0).sum()), "point"),
            )
        return text

    def figures(self) -> Board:
        fit, held_out = self.model.fit, self.model.held_out
        chosen = self.shares or PointStability(fit.curves, np.zeros(fit.curves.m), 0)
        intervals = or_message(
            "intervals",
            "Coefficients with 95% intervals",
            lambda: logistic_checks.coefficients(fit, self.intervals if fit.chosen_by == "hand" else None),
        )
        return Board(
            [
                [logistic_checks.roc(held_out, fit.given), logistic_checks.calibration(held_out, fit.given)],
                [logistic_checks.stability(chosen, fit.points), intervals],
            ]
        )

    @property
    def valid_intervals(self) -> Array | None:
        """Only points fixed in advance can have them."""
        with suppress(InputError):
            return self.intervals if self.model.fit.chosen_by == "hand" else None
        return None

    def findings(self) -> list[Result | None]:
        return [*super().findings(), self.shares] if self.model.runaway is None else []

    def estimate_tables(self) -> list[ResultTable]:
        _, *others = super().estimate_tables()
        return [points_table(self.model.fit, self.valid_intervals), *others]

    def estimate_description(self) -> str:
        intervals = "" if self.valid_intervals is None else intervals_description(self.model.fit)
        return paragraph(super().estimate_description(), intervals)

    def further_results(self) -> dict[str, Any]:
        held_out, chosen = self.model.validation.result, self.stability.result
        roc, calibration = held_out.roc, held_out.calibration
        results = {
            "auc": held_out.auc,
            "roc": {"false_positive_rate": roc[0], "true_positive_rate": roc[1]},
            "calibration": {"predicted": calibration.predicted, "observed": calibration.observed},
            "stability": {"t": chosen.grid, "share": chosen.shares},
        }
        if (intervals := self.valid_intervals) is not None:
            ends = intervals.T
            results["intervals"] = {"low": ends[0][1:], "high": ends[1][1:], "intercept": intervals[0]}
        return results
