"""A regression's predictions for new curves, with their intervals and marks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from explorer.stats.attributes import present
from explorer.stats.channels import Stacking
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.design import means_by
from explorer.stats.headers import level_text
from explorer.stats.naming import split_unit, with_unit
from explorer.stats.prediction import novelty
from explorer.stats.prediction.coarser import coarser_grid, coarser_sentence
from explorer.stats.prediction.validation_tables import amount
from explorer.stats.replicates import TOO_NARROW, Replicates
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import count, number, paragraph

if TYPE_CHECKING:
    from explorer.stats.prediction.regress import Regression

ABOUT = "A row for each curve. The interval is for its measured value, unless the curve is unlike the training curves."


@dataclass(frozen=True, eq=False)
class Predictions(Result):
    """The predicted response of some curves. If the training curves were averaged, so are these.

    Attributes
    ----------
    predicted, low, high : ndarray
        For each curve, the prediction and its interval.
    level : float
        The share of new subjects whose measured response the interval holds.
    unusual : ndarray or None
        True for each curve that is unlike the training curves; None if those are too few to tell.
    caution : str
        Why the intervals are too narrow, if the curves have fewer replicates than the training curves had.
    """

    replicates: Replicates
    response_name: str
    predicted: Array
    margin: float
    level: float
    unusual: Array | None
    remark: str

    @classmethod
    def of(cls, fit: Regression, curves: Curves, level: float) -> Predictions:
        replicates = Replicates.of(Stacking.of(fit.curves), curves)
        name, means = fit.response_name, replicates.means
        predicted, suited = fit.predict_means(means), fit.suited_to(means)
        marks = novelty.marks(suited.training_curves, means, within_classes=False)
        coarser = coarser_sentence(coarser_grid(fit.curves, means), f"RMSE is {amount(suited.cv_rmse, name)}")
        remark = paragraph(replicates.sentence(), replicates.caution(TOO_NARROW), coarser)
        return cls(replicates, name, predicted, suited.margin(level), level, marks, remark)

    @property
    def curves(self) -> Curves:
        return self.replicates.means

    @property
    def caution(self) -> str:
        return self.replicates.caution(TOO_NARROW)

    @property
    def measured(self) -> Array | None:
        """The response as the curves' own file gives it, if it does."""
        entries = self.curves.info.get(self.response_name)
        return entries if entries is not None and present(entries).any() else None

    @property
    def low(self) -> Array:
        return self.predicted - self.margin

    @property
    def high(self) -> Array:
        return self.predicted + self.margin

    def conclusion(self) -> str:
        name, (low, high) = self.response_name, (self.predicted.min(), self.predicted.max())
        span = (
            f"is {amount(high, name)}" if low == high else f"runs from {number(low)} to {amount(high, name)}"
        )
        return paragraph(
            f"For {count(self.curves.n, 'curve')}, the predicted {split_unit(name)[0]} {span}, with a "
            f"{level_text(self.level)} interval of ± {amount(self.margin, name)}.",
            self.remark,
            novelty.marks_sentence(self.curves, self.unusual),
        )

    def key_figures(self) -> dict[str, Any]:
        marked = {} if self.unusual is None else {f"curves {novelty.UNUSUAL}": int(self.unusual.sum())}
        margin = with_unit(margin_title(self.level), self.response_name)
        return {"curves predicted": self.curves.n, margin: self.margin} | marked

    def _limits(self, predicted: Array) -> dict[str, Array]:
        level, name = level_text(self.level), self.response_name
        return {
            with_unit(f"lower {level} limit", name): predicted - self.margin,
            with_unit(f"upper {level} limit", name): predicted + self.margin,
        }

    def columns(self) -> Columns:
        name = self.response_name
        return self.curves.naming.per_curve(
            {
                f"predicted {name}": self.predicted,
                **self._limits(self.predicted),
                **({} if self.unusual is None else {novelty.UNUSUAL: self.unusual}),
                **({} if self.measured is None else {f"measured {name}": self.measured}),
                **self.replicates.columns(),
            }
        )

    def subject_tables(self) -> list[ResultTable]:
        def means() -> Columns:
            name, mean = self.response_name, means_by(self.curves.design.subject, self.predicted)
            columns = {f"mean predicted {name}": mean} | self._limits(mean)
            return novelty.by_subject(self.curves, columns, self.unusual)

        about = "A row for each subject, with the mean of its curves' predictions. The interval is that of a single curve."
        return [] if self.curves.design.independent else [ResultTable("Predictions by subject", about, means)]

    def tables(self) -> list[ResultTable]:
        return [ResultTable("Predictions", ABOUT, self.columns), *self.subject_tables()]

    def method_description(self) -> str:
        return paragraph(
            self.remark,
            interval_sentence(self.level),
            novelty.DESCRIPTION * (self.unusual is not None),
        )


def margin_title(level: float) -> str:
    return f"half the width of a {level_text(level)} prediction interval"


def interval_sentence(level: float) -> str:
    return (
        f"The {level_text(level)} prediction intervals all have the width that held that share of the held-out errors, "
        "with each subject counting once."
    )
