"""Chooses a method, a derivative and a setting by cross-validation; again in each fold, for an honest error."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from explorer.stats.channels import Stacking
from explorer.stats.checks import Array, InputError
from explorer.stats.classes import class_index
from explorer.stats.curves import Curves
from explorer.stats.design import Design
from explorer.stats.grids import differentiate
from explorer.stats.memo import cached_property, remembered
from explorer.stats.prediction.averaging import Average, weigh
from explorer.stats.prediction.cases import Cases, random_subject_numbers
from explorer.stats.prediction.joint import as_one_curve, in_each_channel, predictor_values
from explorer.stats.prediction.machine import (
    FILTERS,
    FOR_CLASSES,
    RIDGES,
    KernelFit,
    curve_kernels,
    kernel_candidates,
)
from explorer.stats.progress import part, report
from explorer.stats.resampling import FOLDS, first_rows_of_each, fold_numbers
from explorer.stats.rkhs.methods import MACHINE, METHODS, Scorer, Training

# Multiples of a method's scores that are tried as log-probabilities, in units of their typical lead.
SHARPNESS = np.geomspace(0.05, 20, 14)
# A recipe must beat the first by this many standard errors of their difference, or luck would choose.
CAUTION = 1.0
MOST_VALUES_SHARED = 100_000
MOST_TUNED = 1500  # curves; a larger sample is tuned on a part, and then trained on the whole


@dataclass(frozen=True)
class Recipe:
    """Without a `setting`, all the method's default ones are tried. Only the machine can read every `derivative`."""

    method: str
    derivative: int | None
    setting: float | None = None

    @property
    def settings(self) -> Array:
        if self.setting is not None:
            return np.array([self.setting])
        return RIDGES if self.method == MACHINE else METHODS[self.method].settings

    def read(self, values: Array, grid: Array) -> tuple[Array, Array]:
        return in_each_channel(partial(differentiate, order=self.derivative or 0), values, grid)

    def training(self, values: Array, grid: Array, index: Array) -> Training:
        return Training(as_one_curve(*self.read(values, grid)), index)

    def train(self, training: Training, grid: Array, count: int | None = None) -> Scorer:
        """One of the `METHODS`, for the first `count` settings. It will read curves on this `grid`."""
        scorer = METHODS[self.method].train(training, self.settings[:count])
        return lambda new: scorer(self.read(new, grid)[0])


@dataclass(frozen=True, eq=False)
class Tuned:
    """A recipe's best setting by held-out Brier score, with the factor that calibrates its scores."""

    recipe: Recipe
    position: int
    sharpness: float
    losses: Array  # for each curve that took part
    subjects: float  # how many independent ones those curves are worth
    machine: Average[KernelFit] | None = None
    needs_no_rival: bool = False

    def scorer(self, values: Array, grid: Array, index: Array) -> Callable[[Array], Array]:
        """Trained on these curves, it gives the scores of new ones as curves × classes."""
        if (machine := self.machine) is not None:
            return lambda new: machine.predict(new, np.ones((len(new), 1)))
        scorer = self.recipe.train(self.recipe.training(values, grid, index), grid, self.position + 1)
        return lambda new: scorer(new)[-1]

    def probabilities(self, scores: Array) -> Array:
        """Shrunk by one imaginary subject, since n held-out ones cannot vouch for more than n to 1."""
        n, classes = self.subjects, scores.shape[-1]
        return (n * _softmax(self.sharpness * scores.T).T + 1 / classes) / (n + 1)


# Rules with their weights, the heaviest first.
Blend = list[tuple[float, Tuned]]


class Folds:
    """One split of a sample, and every recipe's held-out scores on it. A choice `without` a fold never sees it."""

    def __init__(self, curves: Curves, seed: int) -> None:
        self.values = predictor_values(curves, Stacking.of(curves))
        self.grid, self.design, self.seed = curves.grid, curves.design, seed
        self.index = class_index(curves)
        self.folds = fold_numbers(curves.design, self.values, seed, curves.classes)
        self._tuned: dict[tuple[Recipe, int | None], Tuned] = {}
        self._inner_scores: dict[Recipe, Array] = {}  # settings × tuning rows × classes
        self._outer_scores: dict[tuple[Recipe, int], Array] = {}
        self._trainings: dict[tuple[int | None, int, int], Training] = {}  # methods share their covariances
        self._failures: dict[tuple[Recipe, bool], str] = {}

    @classmethod
    def of(cls, curves: Curves, seed: int) -> Folds:
        return remembered(curves, ("folds", seed), lambda: cls(curves, seed))

    @cached_property
    def cases(self) -> Cases:
        indicators = np.eye(self.index.max() + 1)[self.index]
        subject = random_subject_numbers(self.design, self.values, self.seed)
        return Cases(self.values, self.grid, indicators, np.ones((len(subject), 1)), subject)

    @property
    def _filled_folds(self) -> list[int]:
        """A small paired study has fewer subjects than folds."""
        return np.unique(self.folds).tolist()

    @cached_property
    def _tuning_rows(self) -> Array:
        """Every class keeps its share of every fold."""
        if (n := len(self.index)) <= MOST_TUNED:
            return np.arange(n)
        order = self.cases.some_rows(n)
        cell = (self.index * FOLDS + self.folds)[order]
        return np.sort(order[first_rows_of_each(cell, np.ceil(np.bincount(cell) * MOST_TUNED / n))])

    def prepare(self, recipes: Sequence[Recipe], nested: bool) -> list[Recipe]:
        """Runs the recipes, and returns those that these curves can take."""
        for at, recipe in enumerate(recipes):
            with part(at, len(recipes)):
                try:
                    if (recipe, nested) not in self._failures:
                        (self._run_machine if recipe.method == MACHINE else self._run_method)(recipe, nested)
                except InputError as error:
                    self._failures[recipe, nested] = str(error)
        if not (usable := [recipe for recipe in recipes if (recipe, nested) not in self._failures]):
            raise InputError(self._failures[recipes[0], nested])
        return usable

    def train(self, recipes: Sequence[Recipe]) -> Blend:
        """On all the curves, with no more work than that needs."""
        if recipes[0].method == MACHINE:
            with part(0, 2):
                alone = self.blend(self.prepare(recipes[:1], nested=False))
            if alone[0][1].needs_no_rival:
                return alone
        with part(1, 2):
            return self.blend(self.prepare(recipes, nested=False))

    def choose(self, recipes: Sequence[Recipe], without: int | None = None) -> Tuned:
        """The first recipe is the one to beat."""
        tuned = [self._tuned[recipe, without] for recipe in recipes]
        excess = np.array([candidate.losses - tuned[0].losses for candidate in tuned])
        bound = excess.mean(axis=1) + CAUTION * excess.std(axis=1) / np.sqrt(tuned[0].subjects)
        return tuned[_first_least(bound)]

    def blend(self, recipes: Sequence[Recipe], without: int | None = None) -> Blend:
        """Among recipes of one method, one is chosen. Different methods are averaged, with an edge for the first."""
        if (first := self._tuned[recipes[0], without]).needs_no_rival:
            return [(1.0, first)]
        if len({recipe.method for recipe in recipes}) == 1:
            return [(1.0, self.choose(recipes, without))]
        tuned = [self._tuned[recipe, without] for recipe in recipes]
        subjects = min(candidate.subjects for candidate in tuned)
        # One imaginary mistake keeps two all but perfect rules level.
        risks = np.array([candidate.losses.mean() + 1 / subjects for candidate in tuned])
        risks[1:] *= 1 + CAUTION * np.sqrt(2 / subjects)
        return [(float(weight), tuned[at]) for at, weight in zip(*weigh(risks, subjects), strict=True)]

    def held_out(self, recipes: Sequence[Recipe]) -> Array:
        """Each curve's class probabilities, from choices and fits that never saw its fold."""
        probabilities = np.zeros((len(self.index), self.index.max() + 1))
        for fold in self._filled_folds:
            with part(fold, FOLDS):
                for weight, tuned in self.blend(recipes, fold):
                    probabilities[self.folds == fold] += weight * tuned.probabilities(
                        self._outer(tuned, fold)
                    )
        return probabilities

    def _outer(self, tuned: Tuned, fold: int) -> Array:
        """The scores of a fold's curves, by the rule that was tuned and trained on the other folds."""
        held = self.folds == fold
        if (tuned.recipe, fold) not in self._outer_scores:
            if tuned.machine is None and len(self._tuning_rows) == len(held):
                scores = self._inner_scores[tuned.recipe][tuned.position, held]
            else:
                scores = tuned.scorer(self.values[~held], self.grid, self.index[~held])(self.values[held])
            self._outer_scores[tuned.recipe, fold] = scores
        return self._outer_scores[tuned.recipe, fold]

    def _run_machine(self, recipe: Recipe, nested: bool) -> None:
        """It needs no inner folds, since it knows its own leave-one-subject-out scores."""
        kernels = curve_kernels(len(self.grid), FOR_CLASSES, recipe.derivative)
        withouts = self._filled_folds if nested else [None]
        for done, without in enumerate(withouts):
            if (recipe, without) in self._tuned:
                continue
            rows = self.folds != without
            cases = self.cases.select(rows) if nested else self.cases
            with part(done, len(withouts)):
                machine = Average.of(kernel_candidates(cases, kernels, recipe.settings), cases.n_subjects)
            # If no other kernel comes near the filters, features shift in t, and no rule at fixed points can follow them.
            by_filters = {member.kernel.kind for member in machine.members} == {FILTERS}
            tuned = self._tune(recipe, (cases.targets - machine.residuals)[None], rows)
            tuned = replace(tuned, machine=machine, needs_no_rival=by_filters)
            if without is not None:
                self._outer(tuned, without)
            self._tuned[recipe, without] = replace(tuned, machine=None) if nested else tuned

    def _run_method(self, recipe: Recipe, nested: bool) -> None:
        if (recipe, FOLDS - 1 if nested else None) in self._tuned:
            return
        tuning = self._tuning_rows
        values, index, folds = self.values[tuning], self.index[tuning], self.folds[tuning]
        # A fit without folds f and g serves twice: it scores g for the choice made without f, and f for g.
        singles = [] if recipe in self._inner_scores else [(fold, fold) for fold in range(FOLDS)]
        splits = [*singles, *(combinations(range(FOLDS), 2) if nested else ())]
        scores = np.empty((FOLDS, len(recipe.settings), len(values), index.max() + 1))
        for done, (first, second) in enumerate(splits):
            report(done / len(splits))
            held = (folds == first) | (folds == second)
            if not held.any():
                continue
            training = self._trainings.get((recipe.derivative, first, second)) or recipe.training(
                values[~held], self.grid, index[~held]
            )
            if first == second and values.size <= MOST_VALUES_SHARED:
                self._trainings[recipe.derivative, first, second] = training
            with part(done, len(splits)):
                scorer = recipe.train(training, self.grid)
            report()
            rows = np.flatnonzero(held)
            scores[first + second - folds[rows], :, rows] = scorer(values[rows]).swapaxes(0, 1)
        if singles:
            inner = scores[folds, :, np.arange(len(values))].swapaxes(0, 1)
            self._tuned[recipe, None] = self._tune(recipe, inner, tuning)
            self._inner_scores[recipe] = inner
        for fold in range(FOLDS if nested else 0):
            others = folds != fold
            self._tuned[recipe, fold] = self._tune(recipe, scores[fold][:, others], tuning[others])

    def _tune(self, recipe: Recipe, scores: Array, rows: Array) -> Tuned:
        design = Design(self.design.subject[rows], self.design.group[rows])
        return _calibrated(recipe, scores, self.index[rows], design.effective_size)


def _calibrated(recipe: Recipe, scores: Array, index: Array, subjects: float) -> Tuned:
    """The Brier score ranks settings with less noise than a count of errors, once each is calibrated."""
    ordered = np.sort(scores, axis=-1)
    lead = np.median(ordered[..., -1] - ordered[..., -2], axis=1)
    factors = SHARPNESS / np.where(lead > 1e-100, lead, 1)[:, None]
    by_class = np.ascontiguousarray(np.moveaxis(scores, -1, 0))
    misses = _softmax(by_class[:, :, None] * factors[..., None])
    misses -= (np.arange(len(by_class))[:, None] == index)[:, None, None]
    losses = np.square(misses, out=misses).sum(axis=0)
    position, sharpness = divmod(_first_least(losses.mean(axis=-1).ravel()), len(SHARPNESS))
    return Tuned(
        recipe, position, float(factors[position, sharpness]), losses[position, sharpness].copy(), subjects
    )


def _first_least(losses: Array) -> int:
    """Ties go to the simplest, whatever the rounding."""
    return int((losses <= losses.min() + 1e-7).argmax())


def _softmax(scores: Array) -> Array:
    """Over the first axis."""
    shares = np.exp(np.maximum(scores - scores.max(axis=0), -300))
    return shares / shares.sum(axis=0)
