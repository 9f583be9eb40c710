"""Whether the curves predict the numbers or the classes that come with them."""

from dataclasses import dataclass

from explorer.stats.checks import InputError
from explorer.stats.classes import known_classes
from explorer.stats.curves import Curves
from explorer.stats.effects.terms import class_column, factor_columns
from explorer.stats.memo import compute_now
from explorer.stats.overview.check import Check, column_word, either, quick_part
from explorer.stats.prediction.regress import regress
from explorer.stats.prediction.task import SMOOTH
from explorer.stats.prediction.validation import RegressionValidation
from explorer.stats.prediction.variables import response_columns
from explorer.stats.rkhs.classify import Classifier, classify
from explorer.stats.rkhs.error_rates import guessing_error
from explorer.stats.words import listing, number, percent, some_listed

MOST_RESPONSES = 4
CLASSIFIER = "kernel"
# A multiple of the error's 95% interval, which alone would raise as many false alarms as the whole level allows.
WIDER_INTERVAL = 1.6


@dataclass(frozen=True, eq=False)
class PredictedNumbers(Check):
    topic, title, subject = "regression", "Do the curves predict a number?", "predicting a number"

    validations: tuple[RegressionValidation, ...]

    @classmethod
    def of(cls, curves: Curves, seed: int) -> "PredictedNumbers":
        groupings = {class_column(curves), *factor_columns(curves)}
        part, validations, refusals = quick_part(curves, seed), [], []
        for name in [name for name in response_columns(curves) if name not in groupings][:MOST_RESPONSES]:
            try:
                validations.append(regress(part, name, method=SMOOTH, seed=seed).validate())
            except InputError as error:
                refusals.append(error)
        if not validations:
            raise refusals[0] if refusals else InputError("No column holds a measurement to predict.")
        return cls(tuple(validations))

    @property
    def questions(self) -> int:
        return len(self.validations)

    @property
    def predicted(self) -> list[RegressionValidation]:
        return [validation for validation in self.validations if validation.beats_baseline]

    @property
    def shown(self) -> RegressionValidation:
        return (self.predicted or self.validations)[0]

    def findings(self, level: float) -> list[str]:
        names = [validation.response_name for validation in self.predicted]
        return [f"the curves predict {name}" for name in names]

    def gist(self, level: float) -> str:
        names = [validation.response_name for validation in self.predicted]
        return f"the curves predict {listing(names)}" if names else ""

    def sentence(self, level: float) -> str:
        if not self.predicted:
            names = either(own.response_name for own in self.validations)
            return f"A linear model does not clearly predict {names} better than the mean does."
        first, *others = self.predicted
        also = f"; it also predicts {some_listed([own.response_name for own in others])}" if others else ""
        return (
            f"A linear model predicts {first.response_name} with a held-out error of {number(first.rmse)}, "
            f"where guessing the mean has {number(first.baseline_rmse)}{also}."
        )


@dataclass(frozen=True, eq=False)
class PredictedClasses(Check):
    topic, title, subject = "classify", "Do the curves predict the class?", "predicting a class"

    classifier: Classifier

    @classmethod
    def of(cls, curves: Curves, seed: int) -> "PredictedClasses":
        if len(classes := known_classes(curves.classes)) < 2:
            raise InputError("The curves have no classes.")
        labelled = curves if classes == curves.classes else curves.of_classes(*classes)
        classifier = classify(quick_part(labelled, seed), method=CLASSIFIER, seed=seed)
        compute_now(classifier, "cv_interval")
        return cls(classifier)

    @property
    def name(self) -> str:
        return column_word(self.classifier.curves.naming.label_name)

    @property
    def guessing(self) -> float:
        return guessing_error(self.classifier.curves)

    def findings(self, level: float) -> list[str]:
        error, (_, high) = self.classifier.cv_error, self.classifier.cv_interval
        is_better = error + WIDER_INTERVAL * (high - error) < self.guessing
        return [f"the curves predict the {self.name}"] * int(is_better)

    def sentence(self, level: float) -> str:
        error = self.classifier.cv_error
        doubt = "" if self.findings(level) else ": that is no clear gain"
        return (
            f"A classifier misjudges the {self.name} of {percent(error)} of held-out curves, "
            f"and guessing {percent(self.guessing)}{doubt}."
        )
