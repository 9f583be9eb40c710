"""A classifier's verdicts on new curves, with their probabilities and marks."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from explorer.stats.channels import Stacking
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.prediction import novelty
from explorer.stats.prediction.coarser import coarser_grid, coarser_sentence
from explorer.stats.replicates import TOO_SURE, Replicates
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.wording import probability_columns
from explorer.stats.words import class_name, count, listing, paragraph, percent

if TYPE_CHECKING:
    from explorer.stats.rkhs.classify import Classifier


@dataclass(frozen=True, eq=False)
class ClassPredictions(Result):
    """The likeliest class of some new curves. If the training curves were averaged, so are these.

    Attributes
    ----------
    predicted : ndarray
        The likeliest class of each curve.
    probabilities : ndarray
        Curves × classes.
    unusual : ndarray or None
        True for each curve that is unlike every class; None if the training curves are too few to tell.
    caution : str
        Why the probabilities are too sure, if the curves have fewer replicates than the training curves had.
    """

    replicates: Replicates
    classes: Array
    probabilities: Array
    unusual: Array | None
    remark: str

    @classmethod
    def of(cls, fit: Classifier, curves: Curves) -> ClassPredictions:
        replicates = Replicates.of(Stacking.of(fit.curves), curves)
        means, suited = replicates.means, fit.suited_to(curves)
        points = coarser_grid(fit.curves, means)
        coarser = coarser_sentence(points, f"error is {percent(suited.cv_error)}") if points else ""
        marks = novelty.marks(suited.curves, means, within_classes=True)
        remark = paragraph(replicates.sentence(), replicates.caution(TOO_SURE), coarser)
        return cls(replicates, fit.classes, fit.probabilities_of_means(means), marks, remark)

    @property
    def curves(self) -> Curves:
        return self.replicates.means

    @property
    def predicted(self) -> Array:
        return self.classes[self.probabilities.argmax(axis=1)]

    @property
    def caution(self) -> str:
        return self.replicates.caution(TOO_SURE)

    def conclusion(self) -> str:
        called = Counter(self.predicted.tolist()).most_common()
        return paragraph(
            f"Of {count(self.curves.n, 'new curve')}, the likeliest class is "
            f"{listing(f'{class_name(label)} for {size:,}' for label, size in called)}.",
            self.remark,
            novelty.marks_sentence(self.curves, self.unusual),
        )

    def key_figures(self) -> dict[str, Any]:
        marked = {} if self.unusual is None else {f"curves {novelty.UNUSUAL}": int(self.unusual.sum())}
        return {"curves classified": self.curves.n} | marked

    def columns(self, certainty: float | None = None) -> Columns:
        columns = dict(probability_columns(tuple(self.classes.tolist()), self.probabilities))
        if certainty is not None:
            columns[f"decided at {certainty:.0%} certainty"] = self.probabilities.max(axis=1) >= certainty
        if self.unusual is not None:
            columns[novelty.UNUSUAL] = self.unusual
        return self.curves.naming.per_curve(columns | self.replicates.columns())

    def tables(self) -> list[ResultTable]:
        return [
            ResultTable("Predictions", "A row for each new curve, with its likeliest class.", self.columns)
        ]

    def method_description(self) -> str:
        return paragraph(
            "New curves were prepared as the training curves were, and classified by the rule fitted to all of those.",
            self.remark,
            novelty.DESCRIPTION * (self.unusual is not None),
        )
