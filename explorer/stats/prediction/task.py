"""One response on one sample: which curves train and which test, and each method's work on them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.stats.channels import Stacking
from explorer.stats.checks import Array, InputError
from explorer.stats.curves import Curves
from explorer.stats.design import Design
from explorer.stats.memo import cached_property, remembered
from explorer.stats.prediction import variables
from explorer.stats.prediction.averaging import Average, Candidate, Predictor
from explorer.stats.prediction.cases import Cases, random_subject_numbers
from explorer.stats.prediction.joint import predictor_values
from explorer.stats.prediction.linear import LinearPath, PrincipalPath
from explorer.stats.prediction.machine import FOR_NUMBERS, curve_kernels, kernel_candidates
from explorer.stats.prediction.pls import PlsPath
from explorer.stats.prediction.points import PointPath
from explorer.stats.prediction.smooth_slope import SmoothPath
from explorer.stats.prediction.variables import Covariate
from explorer.stats.progress import part
from explorer.stats.resampling import FOLDS
from explorer.stats.schedules import schedules_differ
from explorer.stats.words import count

AUTO, MACHINE, SMOOTH, POINTS = "auto", "kernel", "smooth", "points"
TITLES = {
    AUTO: "Automatic",
    MACHINE: "Kernel machine",
    SMOOTH: "Smooth slope",
    POINTS: "A few points",
    "pls": "PLS",
    "pcr": "Principal components",
}
PATHS: dict[str, Callable[[Cases], LinearPath]] = {
    SMOOTH: SmoothPath,
    POINTS: PointPath,
    "pls": PlsPath,
    "pcr": PrincipalPath,
}
SETTING_NAMES = {SMOOTH: "lam", POINTS: "n_points", "pls": "n_components", "pcr": "n_components"}
FEWEST_SUBJECTS, FEWEST_TESTED = FOLDS + 1, 3
SCHEDULE_CLASSES = 3


@dataclass(frozen=True)
class Recipe:
    """Without a `setting`, cross-validation chooses it. `by_hand` holds the grid's columns for a model at points."""

    method: str
    setting: float | None = None
    by_hand: tuple[int, ...] = ()


class Learner:
    """Fits any method to one set of cases, and keeps what another setting or method can use again."""

    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self._known: dict[Hashable, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A saved model needs none of its rivals."""
        return {"cases": self.cases, "_known": {}}

    def _once(self, key: Hashable, compute: Callable[[], Any]) -> Any:
        if key not in self._known:
            self._known[key] = compute()
        return self._known[key]

    def path(self, recipe: Recipe) -> LinearPath:
        if recipe.by_hand:
            return PointPath(self.cases, recipe.by_hand)
        return self._once(recipe.method, lambda: PATHS[recipe.method](self.cases))

    def fit(self, recipe: Recipe) -> Predictor:
        if recipe.method in PATHS:
            return self.path(recipe).fit(recipe.setting)
        candidates = self._kernels if recipe.method == MACHINE else self._all_candidates
        return self._once(recipe.method, lambda: Average.of(candidates(), self.cases.n_subjects))

    def _kernels(self) -> list[Candidate]:
        return self._once(
            "kernels", lambda: kernel_candidates(self.cases, curve_kernels(len(self.cases.grid), FOR_NUMBERS))
        )

    def _all_candidates(self) -> list[Candidate]:
        with part(0, 2):
            kernels = self._kernels()
        with part(1, 2):
            linear = [self.path(Recipe(method)).candidate() for method in ("pls", SMOOTH, POINTS)]
        return [*linear, *kernels]


@dataclass(frozen=True, eq=False)
class Task:
    """`measured` has an entry for each curve, and `cases` a row for each that is `known`: those with a response.

    Among the cases, `is_test` marks the test set of a given split.
    """

    measured: Array
    known: Array
    cases: Cases
    is_test: Array | None
    covariates: tuple[Covariate, ...]
    hides_schedule: bool

    @classmethod
    def of(
        cls,
        curves: Curves,
        name: str,
        measured: Array,
        covariates: tuple[str, ...],
        split: str | None,
        seed: int,
    ) -> Task:
        key = ("regression", measured.tobytes(), covariates, split, seed)
        return remembered(
            curves,
            "regression",
            lambda: cls._new(curves, name, measured, covariates, split, seed),
            version=key,
        )

    @classmethod
    def _new(
        cls, curves: Curves, name: str, measured: Array, names: tuple[str, ...], split: str | None, seed: int
    ) -> Task:
        has_response = ~np.isnan(measured)
        known, response = np.flatnonzero(has_response), measured[has_response]
        title = "The response" + f" {name!r}" * (name != variables.UNNAMED)
        if not len(known):
            raise InputError(f"{title} is empty for every curve, so there is nothing to learn from.")
        is_test = None if split is None else variables.rows_for_testing(curves, split, has_response)[known]
        training = np.ones(len(known), bool) if is_test is None else ~is_test
        if len(np.unique(response[training])) == 1:
            raise InputError(
                f"{title} is {response[training][0]:.10g} for every training curve, so there is nothing to predict."
            )
        own = _with_response_classes(curves if has_response.all() else curves.select(known), response)
        values = predictor_values(own, Stacking.of(curves))
        subject = random_subject_numbers(own.design, values, seed)
        _require_enough(title, subject, training, own.design, split)
        covariates = tuple(Covariate.of(own, covariate, training) for covariate in names)
        cases = Cases(
            values, curves.grid, response[:, None], variables.covariate_matrix(own, covariates), subject
        )
        hides = any(channel.filled.any() and schedules_differ(channel) for channel in own.each_channel)
        task = cls(measured, known, cases, is_test, covariates, hides)
        _require_room(title, task.learner.cases)
        return task

    @cached_property
    def learner(self) -> Learner:
        """Of the final model."""
        return Learner(self.cases if self.is_test is None else self.cases.select(~self.is_test))

    @cached_property
    def folds(self) -> list[tuple[Learner, Array]]:
        """Each with the cases that it has not seen."""
        if self.is_test is not None:
            return [(self.learner, self.is_test)]
        held = [self.cases.subject % FOLDS == fold for fold in range(FOLDS)]
        return [(Learner(self.cases.select(~rows)), rows) for rows in held]

    @property
    def tested(self) -> Array:
        return np.ones(self.cases.n, bool) if self.is_test is None else self.is_test

    def held_out(self, predict: Callable[[Learner, Array, Array], Array]) -> Array:
        """`predict` takes a fold's learner, and unseen values and covariates. Its last axis is the unseen cases."""
        parts = []
        for done, (learner, rows) in enumerate(self.folds):
            with part(done, len(self.folds)):
                parts.append(predict(learner, self.cases.values[rows], self.cases.covariates[rows]))
        order = np.argsort(np.concatenate([np.flatnonzero(rows) for _, rows in self.folds]))
        return np.concatenate(parts, axis=-1)[..., order]


def _with_response_classes(curves: Curves, response: Array) -> Curves:
    """Low, middle and high responses stand in for the classes that the times of observation must not give away."""
    if not curves.n_filled:
        return curves
    cuts = np.quantile(response, np.arange(1, SCHEDULE_CLASSES) / SCHEDULE_CLASSES)
    return replace(
        curves, labels=np.searchsorted(cuts, response, "right" if cuts[0] == response.max() else "left")
    )


def _require_enough(title: str, subject: Array, training: Array, design: Design, split: str | None) -> None:
    unit = "different curve" if design.independent else "subject"
    if (there := len(np.unique(subject[training]))) < FEWEST_SUBJECTS:
        where = "" if split is None else " in the training set"
        raise InputError(
            f"{title} is known for {count(there, unit)}{where}, and a regression needs at least {FEWEST_SUBJECTS}."
        )
    if split is not None and (there := len(np.unique(subject[~training]))) < FEWEST_TESTED:
        raise InputError(
            f"The split {split!r} has {count(there, unit)} with a response in its test set, and at least "
            f"{FEWEST_TESTED} are needed: use the folds."
        )


def _require_room(title: str, cases: Cases) -> None:
    if (cases.values == cases.values[0]).all():
        raise InputError("All the training curves are identical, so they cannot predict anything.")
    if (terms := cases.covariates.shape[1] - 1) and terms > cases.n_subjects / 3:
        raise InputError(
            f"The covariates make {count(terms, 'term')}, and {count(cases.n_subjects, 'subject')} can bear a third as "
            "many as they are: leave some out."
        )
    if np.abs(cases.adjusted(cases.targets)).max() <= 1e-9 * np.ptp(cases.targets):
        raise InputError(
            f"{title} follows exactly from the covariates, so the curves have nothing to add: leave them out."
        )
