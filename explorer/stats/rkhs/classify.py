"""Classifiers for labelled curves with two or more classes, each with an honest error."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from explorer.stats.channels import Stacking
from explorer.stats.checks import Array, InputError, number_between, one_of, whole_number
from explorer.stats.curves import Curves, require_curves
from explorer.stats.design import means_by
from explorer.stats.memo import cached_property, compute_now, remembered
from explorer.stats.prediction.averaging import weights_table
from explorer.stats.prediction.coarser import coarsened, coarser_grid
from explorer.stats.prediction.joint import predictor_values
from explorer.stats.prediction.machine import KernelFit
from explorer.stats.prediction.novelty import UNUSUAL_LEVEL, unusual_curves
from explorer.stats.prediction.reliance import Reliance, measure_reliance, reliance_table
from explorer.stats.progress import part, report, uncounted
from explorer.stats.replicates import TOO_SURE, Replicates
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs import classify_tables
from explorer.stats.rkhs.class_predictions import ClassPredictions
from explorer.stats.rkhs.error_rates import error_figures, error_interval, guessing_error
from explorer.stats.rkhs.methods import AUTO, MACHINE, TITLES, TWO_POINTS, setting_name
from explorer.stats.rkhs.tuning import Blend, Folds, Recipe, Tuned
from explorer.stats.rkhs.variable_selection import learned_pivots
from explorer.stats.words import paragraph

MOST_CLASSES = 30
SELECTION = "rkvs"
AVERAGED_WITH_THE_MACHINE = SELECTION, "mahalanobis", "mahalanobis-per-class"
# The quickest come first, and then the one that most people want.
ORDER_OF_WORK = list(dict.fromkeys([TWO_POINTS, SELECTION, MACHINE, *TITLES]))


@dataclass(frozen=True, eq=False)
class Classifier(Result):
    """A trained classifier. Its errors on held-out curves are computed when one of them is first read.

    Attributes
    ----------
    method : str
        The method that was given; or, in an automatic average, the one with the most weight.
    derivative : int
        The order of the derivative that this method, or its heaviest kernel, reads.
    setting : float
        Its ridge, dimension, or number of points, components or neighbours.
    weights : dict
        The share of each rule or kernel in the prediction, by its description.
    points, point_channels : ndarray or None
        Where "rkvs" or "two-points" reads the curves, and in which channel.
    classes : ndarray
        The labels in sorted order, which is that of all columns of probabilities.
    cv_error : float
        The share of held-out curves that were misclassified.
    cv_interval : (float, float)
        A 95% interval for the error. It counts subjects, not curves.
    cv_balanced_accuracy : float
        The share of each class's held-out curves that were recognised, averaged over the classes.
    cv_subject_error : float
        The error when each subject, in each of its classes, is judged by the mean probabilities of its curves.
    cv_probabilities, cv_predictions : ndarray
        For each curve, from choices and fits that never saw it.
    confusion : ndarray
        Counts, with a row for each true class and a column for each held-out prediction.
    reliance : Reliance
        How much the rule relies on each stretch of t.

    Methods
    -------
    predict
    predict_proba
    predictions
    unusual
    suited_to
    deciding
    """

    curves: Curves
    blend: Blend
    candidates: tuple[Recipe, ...]
    seed: int

    @cached_property
    def scorers(self) -> list[Callable[[Array], Array]]:
        values = predictor_values(self.curves, Stacking.of(self.curves))
        return [tuned.scorer(values, self.curves.grid, self.true_index) for _, tuned in self.blend]

    def __getstate__(self) -> dict[str, object]:
        """A closure cannot be pickled, and training gives the same one again."""
        return {name: value for name, value in vars(self).items() if name != "scorers"}

    @property
    def classes(self) -> Array:
        return np.array(self.curves.classes)

    @property
    def true_index(self) -> Array:
        return self.curves.design.group

    @property
    def tuned(self) -> Tuned:
        return self.blend[0][1]

    @property
    def method(self) -> str:
        return self.tuned.recipe.method

    @property
    def is_automatic(self) -> bool:
        return len({recipe.method for recipe in self.candidates}) > 1

    @property
    def leading_kernel(self) -> KernelFit | None:
        return None if self.tuned.machine is None else self.tuned.machine.members[0]

    @property
    def derivative(self) -> int:
        fit = self.leading_kernel
        return self.tuned.recipe.derivative or 0 if fit is None else fit.kernel.view.derivative

    @property
    def setting(self) -> float:
        fit = self.leading_kernel
        return self.tuned.recipe.settings[self.tuned.position].item() if fit is None else fit.ridge

    @property
    def weights(self) -> dict[str, float]:
        return classify_tables.member_weights(self)

    @cached_property
    def _points_read(self) -> tuple[Array, Array] | tuple[None, None]:
        if self.method not in (SELECTION, TWO_POINTS):
            return None, None
        curves = self.curves
        values, grid = self.tuned.recipe.read(predictor_values(curves, Stacking.of(curves)), curves.grid)
        channel, at = np.divmod(learned_pivots(values, self.true_index, int(self.setting)).columns, len(grid))
        return grid[at], np.array(curves.channels)[channel]

    @property
    def points(self) -> Array | None:
        return self._points_read[0]

    @property
    def point_channels(self) -> Array | None:
        return self._points_read[1]

    def suited_to(self, curves: Curves) -> Classifier:
        """The rule that classifies these curves: this one; or, if their grid is coarser, one trained on curves as coarse."""
        if (points := coarser_grid(self.curves, self._replicates(curves).means)) is None:
            return self

        def retrain() -> Classifier:
            coarse = coarsened(self.curves, points)
            return replace(self, curves=coarse, blend=Folds.of(coarse, self.seed).train(self.candidates))

        return remembered(self, "coarser", retrain, version=points)

    def _replicates(self, curves: Curves) -> Replicates:
        return Replicates.of(Stacking.of(self.curves), curves)

    def predict_proba(self, curves: Curves) -> Array:
        """Curves × `classes`. New curves are prepared as the training curves were, on their grid.

        If the training curves were averaged, each replicate gets the probabilities of its subject's mean.
        """
        replicates = self._replicates(curves)
        replicates.warn(TOO_SURE)
        return self.probabilities_of_means(replicates.means)[replicates.rows]

    def probabilities_of_means(self, curves: Curves) -> Array:
        """For new curves that need no more averaging."""
        rule = self.suited_to(curves)
        values = Stacking.of(rule.curves).take(curves)
        parts = zip(rule.blend, rule.scorers, strict=True)
        return np.sum(
            [weight * tuned.probabilities(scorer(values)) for (weight, tuned), scorer in parts], axis=0
        )

    def predict(self, curves: Curves) -> Array:
        """The likeliest class of each new curve."""
        return self.classes[self.predict_proba(curves).argmax(axis=1)]

    def unusual(self, curves: Curves, *, level: float = UNUSUAL_LEVEL) -> Array:
        """True for each new curve that is unlike every class, by its α-Mahalanobis distance at this `level`."""
        training, replicates = self.suited_to(curves).curves, self._replicates(curves)
        return unusual_curves(training, replicates.means, level, within_classes=True)[replicates.rows]

    def predictions(self, curves: Curves) -> ClassPredictions:
        """The classes, probabilities and marks of new curves together."""
        return ClassPredictions.of(self, curves)

    @cached_property
    def reliance(self) -> Reliance:
        def log_odds(values: Array) -> Array:
            parts = zip(self.blend, self.scorers, strict=True)
            scores = np.sum(
                [weight * tuned.sharpness * scorer(values) for (weight, tuned), scorer in parts], axis=0
            )
            return scores - scores.mean(axis=1, keepdims=True)

        return measure_reliance(log_odds, Folds.of(self.curves, self.seed).cases, self.curves)

    @cached_property
    def cv_probabilities(self) -> Array:
        folds = Folds.of(self.curves, self.seed)
        with part(0, 2):
            recipes = folds.prepare(self.candidates, nested=True)
        with part(1, 2):
            probabilities = folds.held_out(recipes)
        probabilities.flags.writeable = False
        return probabilities

    @property
    def cv_predictions(self) -> Array:
        return self.classes[self.cv_probabilities.argmax(axis=1)]

    @property
    def cv_mistakes(self) -> Array:
        return self.cv_probabilities.argmax(axis=1) != self.true_index

    @property
    def cv_error(self) -> float:
        return float(self.cv_mistakes.mean())

    @property
    def cv_interval(self) -> tuple[float, float]:
        return error_interval(self.cv_error, self.curves.design)

    @property
    def confusion(self) -> Array:
        size = len(self.curves.classes)
        cells = self.true_index * size + self.cv_probabilities.argmax(axis=1)
        return np.bincount(cells, minlength=size**2).reshape(size, size)

    @property
    def cv_balanced_accuracy(self) -> float:
        return float(1 - means_by(self.true_index, self.cv_mistakes * 1.0).mean())

    @property
    def cv_subject_probabilities(self) -> Array:
        """A row for each subject in each of its classes."""
        return self.curves.design.average(self.cv_probabilities)

    @property
    def cv_subject_error(self) -> float:
        return float((self.cv_subject_probabilities.argmax(axis=1) != self.curves.design.cells.group).mean())

    @property
    def beats_guessing(self) -> bool:
        return bool(self.cv_interval[1] < guessing_error(self.curves))

    def deciding(self, certainty: float) -> tuple[float, float]:
        """The share of held-out curves whose class had at least this probability, and the error among them."""
        decided = self.cv_probabilities.max(axis=1) >= certainty
        return float(decided.mean()), float(self.cv_mistakes[decided].sum() / max(decided.sum(), 1))

    def conclusion(self) -> str:
        return classify_tables.conclusion(self)

    def key_figures(self) -> dict[str, Any]:
        return {
            "method": TITLES[AUTO if self.is_automatic else self.method],
            "setting": classify_tables.describe(self),
            "curves": self.curves.n,
            **error_figures(self.cv_error, self.cv_interval),
            "error of always naming the largest class": guessing_error(self.curves),
            "held-out balanced accuracy": self.cv_balanced_accuracy,
        } | ({"held-out error by subject": self.cv_subject_error} if self.curves.design.repeated else {})

    def tables(self) -> list[ResultTable]:
        return [
            classify_tables.confusion_table(self),
            classify_tables.held_out_table(self),
            *([] if self.curves.design.independent else [classify_tables.subjects_table(self)]),
            classify_tables.certainty_table(self),
            reliance_table(lambda: self.reliance),
            *([weights_table(self.weights)] if self.is_automatic or self.method == MACHINE else []),
        ]

    def method_description(self) -> str:
        return classify_tables.method_description(self)


@dataclass(frozen=True, eq=False)
class ClassifierComparison(Result):
    """Classifiers that were assessed on the same folds. Index it by a method's name, or by "auto".

    Attributes
    ----------
    methods : list of str
        The names of those that could take the curves.
    refused : dict
        For each other method, why it could not.
    chance : float
        The error of always naming the largest class.
    two_points_suffice : bool
        Whether the rule that reads two points beats guessing, and errs within one standard error of "auto" and
        two of the best method.

    Methods
    -------
    column
    """

    curves: Curves
    classifiers: dict[str, Classifier]
    refused: dict[str, str]

    def __getitem__(self, method: str) -> Classifier:
        if method not in self.classifiers:
            raise InputError(self.refused.get(method, f"The comparison holds no method {method!r}."))
        return self.classifiers[method]

    @property
    def chance(self) -> float:
        return guessing_error(self.curves)

    def column(self, attribute: str) -> Array:
        """One attribute of every classifier, such as "cv_error"."""
        return np.array([getattr(classifier, attribute) for classifier in self.classifiers.values()])

    @property
    def methods(self) -> list[str]:
        return list(self.classifiers)

    @cached_property
    def two_points_suffice(self) -> bool:
        if TWO_POINTS not in self.classifiers or AUTO not in self.classifiers:
            return False
        simple, design = self[TWO_POINTS], self.curves.design

        def is_within(standard_errors: float, rival: Classifier) -> bool:
            excess = simple.cv_mistakes * 1.0 - rival.cv_mistakes
            spread = np.linalg.norm(np.bincount(design.subject, excess - excess.mean())) / design.n
            return bool(excess.mean() <= standard_errors * spread + 0.5 / design.n)

        # The least of the errors flatters its method, so it is allowed a longer lead.
        best = min(self.classifiers.values(), key=lambda fit: fit.cv_error)
        return simple.cv_interval[1] < self.chance and is_within(1, self[AUTO]) and is_within(2, best)

    def conclusion(self) -> str:
        return paragraph(self[AUTO].conclusion(), classify_tables.two_points_sentence(self))

    def key_figures(self) -> dict[str, Any]:
        return self[AUTO].key_figures()

    def tables(self) -> list[ResultTable]:
        return [classify_tables.errors_table(self)]

    def method_description(self) -> str:
        return f"{self[AUTO].method_description()} {classify_tables.COMPARED}"


def classify(
    curves: Curves,
    *,
    method: str = AUTO,
    derivative: int | None = None,
    setting: float | None = None,
    seed: int = 0,
) -> Classifier:
    """Train a classifier for curves of two or more classes.

    Whatever is not given is chosen by cross-validation. The error is computed when it is first read, with every
    choice made again inside each fold.

    Parameters
    ----------
    curves : Curves
        With labels, and at least three subjects in each class. Several channels are used together.
    method : str
        "auto" averages the kernel machine, "kernel", with "rkvs", "mahalanobis" and "mahalanobis-per-class". The others
        are "two-points", "l2-logistic", "logistic", "centroid" and "neighbours".
    derivative : int, optional
        The order of the derivative to read: 0, 1 or 2.
    setting : float, optional
        The method's ridge, dimension, or number of points, components or neighbours.
    seed : int
        Draws the folds, which keep each subject whole.

    Returns
    -------
    Classifier

    Examples
    --------
    >>> growth = ex.load_curves("growth")
    >>> fit = ex.classify(growth, method="rkvs", derivative=0)
    >>> fit.classes.tolist(), fit.predict_proba(growth).shape
    (['boy', 'girl'], (93, 2))
    >>> fit.cv_error < 0.1
    True
    """
    folds = _folds(curves, seed)
    recipes = _recipes(curves, method, derivative, setting)
    classifier = Classifier(curves, folds.train(recipes), tuple(recipes), seed)
    with uncounted():
        compute_now(classifier, "scorers")
    return classifier


def compare_classifiers(
    curves: Curves, *, derivative: int | None = None, seed: int = 0
) -> ClassifierComparison:
    """Assess every method of `classify` on the same folds.

    Parameters
    ----------
    curves : Curves
        With labels, and at least three subjects in each class. Several channels are used together.
    derivative : int, optional
        The order of the derivative to read: 0, 1 or 2. By default, cross-validation chooses it for each method.
    seed : int
        Draws the folds.

    Returns
    -------
    ClassifierComparison

    Examples
    --------
    >>> comparison = ex.compare_classifiers(ex.load_curves("growth").thinned(8), derivative=0)
    >>> comparison["rkvs"].cv_error < comparison.chance
    True
    """
    # Bad input is refused here, since it is no single method's fault.
    _folds(curves, seed)
    _recipes(curves, AUTO, derivative, None)
    classifiers: dict[str, Classifier] = {}
    refused: dict[str, str] = {}
    for done, method in enumerate(ORDER_OF_WORK):
        try:
            with part(done, len(ORDER_OF_WORK)):
                classifiers[method] = _assessed(curves, method, derivative, seed)
        except InputError as error:
            refused[method] = str(error)
        report(
            (done + 1) / len(ORDER_OF_WORK), partial(_comparison, curves, dict(classifiers), dict(refused))
        )
    if AUTO in refused:
        raise InputError(refused[AUTO])
    return _comparison(curves, classifiers, refused)


def _assessed(curves: Curves, method: str, derivative: int | None, seed: int) -> Classifier:
    with uncounted():
        classifier = classify(curves, method=method, derivative=derivative, seed=seed)
    compute_now(classifier, "cv_probabilities")
    return classifier


def _comparison(
    curves: Curves, classifiers: dict[str, Classifier], refused: dict[str, str]
) -> ClassifierComparison:
    return ClassifierComparison(
        curves, {name: classifiers[name] for name in TITLES if name in classifiers}, refused
    )


def _folds(curves: Curves, seed: int) -> Folds:
    require_curves(curves)
    if len(curves.classes) > MOST_CLASSES:
        raise InputError(
            f"These curves have {len(curves.classes)} different labels, and the limit is {MOST_CLASSES} classes."
        )
    return Folds.of(curves, whole_number("seed", seed, 0))


def _recipes(curves: Curves, method: str, derivative: int | None, setting: float | None) -> list[Recipe]:
    one_of("method", method, TITLES)
    if setting is not None:
        if method == AUTO:
            raise InputError("A setting belongs to one method: name the method too.")
        if method == TWO_POINTS:
            raise InputError("The method two-points has no setting: use rkvs for another number of points.")
        name = setting_name(method)
        setting = (
            whole_number(name, setting, 1, 200) if name.startswith("n_") else number_between(name, setting, 0)
        )
    highest = min(2, curves.m - 2)
    if derivative is not None:
        derivative = whole_number("derivative", derivative, 0, highest)
    if method in (AUTO, MACHINE):
        rivals = AVERAGED_WITH_THE_MACHINE if method == AUTO else ()
        return [Recipe(MACHINE, derivative, setting), *(Recipe(rival, derivative or 0) for rival in rivals)]
    return [
        Recipe(method, order, setting)
        for order in (range(highest + 1) if derivative is None else [derivative])
    ]
