"""A model's terms as they are read from the curves' descriptive columns, and the comparisons that each one makes.

A factor's effects sum to zero and a number is centred, so a term's effect is averaged over those it interacts with.
"""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations, product
from typing import Any

import numpy as np

from explorer.stats.attributes import as_labels, holds_dates, present
from explorer.stats.checks import Array, InputError
from explorer.stats.classes import known_classes
from explorer.stats.curves import Curves
from explorer.stats.design import means_by, require_given
from explorer.stats.memo import cached_property
from explorer.stats.naming import same_entries
from explorer.stats.prediction.variables import (
    MOST_LEVELS,
    Covariate,
    column,
    covariate_columns,
    number_share,
)
from explorer.stats.result_tables import column_texts
from explorer.stats.words import count, listing

MOST_COMPARISONS = 200  # in a term
MOST_COEFFICIENTS = 100
MOST_CROSSED = 3
CURVES_PER_LEVEL = 3
FEWEST_CHANGING = 10  # subjects, for a slope within them to be advised
ALIASED = 1e-7  # the share of a column's length that other columns leave unexplained
SHOWN_QUANTILES = 0.1, 0.9  # of a number, for the fitted means


@dataclass(frozen=True, eq=False)
class Predictor:
    """A factor, whose `values` are places among its `levels`; or a number, which has none."""

    name: str
    values: Array
    levels: tuple[str, ...] = ()
    is_date: bool = False
    is_numbered: bool = False  # whether its levels are numbers, which say nothing without its name
    is_change: bool = False  # whether it is a departure from the subject's mean

    @cached_property
    def scale(self) -> float:
        return float(self.values.std())

    def coded(self, values: Array) -> Array:
        """A row of the design matrix for each."""
        if not self.levels:
            return (values[:, None] - self.values.mean()) / self.scale
        free = len(self.levels) - 1
        return np.vstack([np.eye(free), -np.ones(free)])[values]

    def steps(self) -> list[Step]:
        """Each level less each earlier one, or one unit of a number."""
        if not self.levels:
            return [Step(self, np.array([1 / self.scale]))]
        rows = self.coded(np.arange(len(self.levels)))
        pairs = combinations(range(len(self.levels)), 2)
        return [Step(self, rows[to] - rows[base], self.levels[to], self.levels[base]) for base, to in pairs]

    def named(self, level: str) -> str:
        return f"{self.name} {level}" if self.is_numbered else level

    def settings(self) -> dict[str, float]:
        """Every level, or a low and a high number, each under its name."""
        if self.levels:
            return {self.named(level): place for place, level in enumerate(self.levels)}
        ends = np.quantile(self.values, SHOWN_QUANTILES, method="nearest")
        ends = ends if ends[0] < ends[1] else np.array([self.values.min(), self.values.max()])
        texts = column_texts(ends.astype("datetime64[D]") if self.is_date and not self.is_change else ends, 4)
        if texts[0] == texts[1]:
            texts = ["low", "high"]
        return {f"{self.name} {text}": end for text, end in zip(texts, ends.tolist(), strict=True)}


@dataclass(frozen=True, eq=False)
class Step:
    """A change of one predictor, as a change of its columns: from the level `base` to the level `to`, or by one unit."""

    predictor: Predictor
    change: Array
    to: str = ""
    base: str = ""

    @property
    def title(self) -> str:
        named = self.predictor.named
        return f"{named(self.to)} − {named(self.base)}" if self.to else f"slope on {self.predictor.name}"


@dataclass(frozen=True, eq=False)
class Contrast:
    """One effect curve: a step in each of a term's predictors. `weights` are on all the model's coefficients."""

    name: str
    term: str
    steps: tuple[Step, ...]
    weights: Array

    @property
    def title(self) -> str:
        """As in "speed: slow − fast", "slope on age" or "(male − female) × (slope on age)"."""
        first, *others = self.steps
        if others:
            return " × ".join(f"({step.title})" for step in self.steps)
        says_itself = first.predictor.is_numbered or not first.to
        return first.title if says_itself else f"{first.predictor.name}: {first.title}"


@dataclass(frozen=True, eq=False)
class Term:
    """One predictor, or the interaction of several."""

    predictors: tuple[Predictor, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(predictor.name for predictor in self.predictors)

    @property
    def name(self) -> str:
        return ":".join(self.names)

    @property
    def title(self) -> str:
        return " × ".join(self.names)

    @property
    def width(self) -> int:
        return math.prod(max(len(predictor.levels) - 1, 1) for predictor in self.predictors)

    def columns(self, values: Mapping[str, Array]) -> Array:
        """Zeros, which stand for the average, unless `values` has all its predictors."""
        rows = len(next(iter(values.values())))
        if not set(self.names) <= values.keys():
            return np.zeros((rows, self.width))
        coded = (predictor.coded(values[predictor.name]) for predictor in self.predictors)
        return reduce(lambda left, right: (left[:, :, None] * right[:, None]).reshape(rows, -1), coded)

    def contrasts(self, start: int, coefficients: int) -> list[Contrast]:
        """Its columns begin at `start`, among so many `coefficients`. A lone contrast has the term's name."""
        each = [predictor.steps() for predictor in self.predictors]
        if (total := math.prod(map(len, each))) > MOST_COMPARISONS:
            raise InputError(
                f"{self.title} makes {total:,} comparisons, and the limit is {MOST_COMPARISONS}: keep fewer levels."
            )
        found = []
        for steps in product(*each):
            weights = np.zeros(coefficients)
            weights[start : start + self.width] = reduce(np.kron, (step.change for step in steps))
            pairs = ", ".join(f"{step.to} - {step.base}" for step in steps if step.to)
            name = self.name if total == 1 else f"{self.name}: {pairs}"
            found.append(Contrast(name, self.name, steps, weights))
        return found


def design_matrix(terms: Sequence[Term], values: Mapping[str, Array]) -> Array:
    blocks = [term.columns(values) for term in terms]
    return np.hstack([np.ones((len(blocks[0]), 1)), *blocks])


def class_column(curves: Curves) -> str | None:
    """The name under which the labels are a term: their column's, or else "label"."""
    if curves.labels is None:
        return None
    name = curves.naming.label_name
    while name in curves.info and not same_entries(curves.info[name], curves.labels):
        name = f"class {name}"
    return name


def factor_columns(curves: Curves) -> list[str]:
    """Those with a few values, each of which comes several times on average."""
    most = min(MOST_LEVELS, curves.n // CURVES_PER_LEVEL)
    levels = {name: set(as_labels(curves.info[name]).tolist()) - {""} for name in covariate_columns(curves)}
    return [name for name, own in levels.items() if len(own) <= most]


def holds_numbers(entries: Array) -> bool:
    return entries.dtype.kind != "b" and (holds_dates(entries) or number_share(entries) > 0.5)


def read_terms(
    curves: Curves, terms: Any, factors: Any, split: Any
) -> tuple[tuple[Term, ...], dict[str, Array]]:
    """The terms, on the curves that have all their columns; and for each column, which curves lack it."""
    classes = class_column(curves)
    crossings = _crossings(terms, [*curves.info, *filter(None, [classes])], classes)
    names = [crossing[0] for crossing in crossings if len(crossing) == 1]
    as_factors = [classes] if factors is None else _among_terms("factors", factors, names)
    split = _among_terms("split", split, names)
    entries = {name: _entries(curves, name, classes) for name in names}
    lacking = {name: ~present(own) for name, own in entries.items()}
    if classes in lacking:
        lacking[classes] = ~curves.in_classes(*known_classes(curves.classes))
    complete = complete_rows(curves, lacking)
    gapped = [name for name, gaps in lacking.items() if gaps.any()]
    if not complete.any():
        raise InputError(f"No curve has a value for {listing(gapped)}: leave out a term.")
    kept = curves.select(complete) if gapped else curves
    predictors = {name: _predictor(kept, name, entries[name][complete], name in as_factors) for name in names}
    for predictor in predictors.values():
        _require_varying(predictor, [name for name in gapped if name != predictor.name])
    parts = {
        name: _between_and_within(predictor, kept.design.subject) if name in split else [predictor]
        for name, predictor in predictors.items()
    }
    found = tuple(Term(own) for crossing in crossings for own in product(*(parts[name] for name in crossing)))
    if (width := 1 + sum(term.width for term in found)) > MOST_COEFFICIENTS:
        raise InputError(
            f"These terms have {width:,} coefficients, and the limit is {MOST_COEFFICIENTS}: keep fewer."
        )
    return found, {name: lacking[name] for name in gapped}


def complete_rows(curves: Curves, lacking: Mapping[str, Array]) -> Array:
    return ~np.any([np.zeros(curves.n, bool), *lacking.values()], axis=0)


def _names(option: str, given: Any) -> list[Any]:
    if not isinstance(given, Iterable):
        raise InputError(f"{option} must be a list of names from info, not {type(given).__name__}.")
    return [given] if isinstance(given, str) else list(given)


def _among_terms(option: str, given: Any, terms: list[str]) -> list[Any]:
    names = _names(option, given)
    if strays := [name for name in names if name not in terms]:
        raise InputError(f"{option} names {str(strays[0])[:40]!r}, which is not among the terms.")
    return names


def splittable(curves: Curves, terms: Any, factors: Any) -> dict[str, bool]:
    """The columns among these terms that can have slopes between and within subjects, and whether they should.

    A number that differs mostly between subjects is read as comparing them, yet its small changes within them may
    decide a single slope.
    """
    found, lacking = read_terms(curves, terms, factors, ())
    subject = curves.design.select(complete_rows(curves, lacking)).subject

    def should_be_split(values: Array) -> bool:
        changes = values - means_by(subject, values)[subject]
        changing = np.unique(subject[np.abs(changes) > ALIASED * values.std()])
        return bool(2 * changes.var() < values.var() and len(changing) >= FEWEST_CHANGING)

    simple = [term.predictors[0] for term in found if len(term.predictors) == 1]
    return {own.name: should_be_split(own.values) for own in simple if _varies_both_ways(own, subject)}


def _varies_both_ways(predictor: Predictor, subject: Array) -> bool:
    """Whether it is a number that differs between the subjects' means, and also within some subject."""
    if predictor.levels:
        return False
    means = means_by(subject, predictor.values)[subject]
    return bool(min(means.std(), (predictor.values - means).std()) > ALIASED * predictor.scale)


def _between_and_within(predictor: Predictor, subject: Array) -> list[Predictor]:
    """A subject's mean, and each curve's departure from it."""
    if not _varies_both_ways(predictor, subject):
        raise InputError(
            f"Only a number that varies both between and within subjects can be split, and {predictor.name} is not one."
        )
    means = means_by(subject, predictor.values)[subject]
    return [
        replace(predictor, name=f"{predictor.name} between subjects", values=means),
        replace(
            predictor,
            name=f"{predictor.name} within subjects",
            values=predictor.values - means,
            is_change=True,
        ),
    ]


def _crossings(terms: Any, known: Collection[str], classes: str | None) -> list[tuple[str, ...]]:
    """The columns of each term, simple terms first. An interaction brings all the terms that it contains."""
    asked = list(filter(None, [classes])) if terms is None else _names("terms", terms)
    if not asked:
        raise InputError("There is no term to fit: name a column of the curves' info, or give them labels.")
    found: dict[frozenset[str], tuple[str, ...]] = {}
    for term in asked:
        if isinstance(term, str):
            term = [term] if term in known else [part.strip() for part in re.split("[:*×]", term)]
        if not isinstance(term, list | tuple) or not term or not all(isinstance(name, str) for name in term):
            raise InputError('A term must be a name from info, or an interaction such as "sex:age".')
        if len(set(term)) < len(term) or len(term) > MOST_CROSSED:
            raise InputError(
                f"An interaction takes two or three different columns, not {':'.join(term)[:60]!r}."
            )
        for size in range(1, len(term) + 1):
            for crossing in combinations(term, size):
                found.setdefault(frozenset(crossing), crossing)
    return sorted(found.values(), key=len)


def _entries(curves: Curves, name: str, classes: str | None) -> Array:
    if name != classes:
        return column(curves, name, "term")
    require_given(curves.labels)
    return np.asarray(curves.labels)


def _predictor(curves: Curves, name: str, entries: Array, as_factor: bool) -> Predictor:
    if not as_factor and holds_numbers(entries) and name in curves.info:
        return Predictor(name, Covariate(name).columns(curves, "The curves")[:, 0], (), holds_dates(entries))
    levels, places = np.unique(
        as_labels(entries) if entries.dtype == object else entries, return_inverse=True
    )
    if len(levels) > MOST_LEVELS:
        raise InputError(f"{name} has {len(levels):,} levels, and at most {MOST_LEVELS} can be compared.")
    return Predictor(name, places, tuple(column_texts(levels)), is_numbered=number_share(levels) == 1)


def _require_varying(predictor: Predictor, gapped: list[str]) -> None:
    if not np.ptp(predictor.values):
        level = f" ({predictor.levels[0]})" if predictor.levels else ""
        which = f" with a value for {listing(gapped)}" if gapped else ""
        raise InputError(
            f"{predictor.name} is the same{level} for all {count(len(predictor.values), 'curve')}{which}, so it "
            "can have no effect: leave out a term."
        )
