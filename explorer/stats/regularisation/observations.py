"""The complete rows of a sample, and the loss that suits its response."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.attributes import as_labels, as_numbers, column_name, holds_dates
from explorer.stats.checks import Array, InputError, ReadOnlyArrays, number_between, one_of
from explorer.stats.design import Design
from explorer.stats.naming import Variable
from explorer.stats.regularisation.losses import SQUARED, Bernoulli, Huber, Loss, Poisson, Quantile
from explorer.stats.regularisation.whitening import Series
from explorer.stats.result_tables import Columns, side_by_side

LOSSES = ("squared", "bernoulli", "poisson", "huber", "quantile")
ROW_NUMBER = "row number"
LARGEST = 1e100  # its square, summed over the rows, must not overflow
WIDEST_WEIGHTS = 1e12  # the largest over the least


@dataclass(frozen=True)
class Coded(Variable):
    """A column that the fit holds as each entry's place among the `levels`."""

    levels: tuple[Any, ...] = ()

    def as_given(self, numbers: ArrayLike) -> Array:
        gaps = np.isnan(numbers)
        levels = np.array([*self.levels, None], object) if gaps.any() else np.array(self.levels)
        return levels[np.where(gaps, -1, numbers).astype(int)]


@dataclass(frozen=True, eq=False)
class Observations(ReadOnlyArrays):
    """`x` and `y` have every row given; `used` lists the complete ones, in the order that the solver has them.

    `keys` are the columns that name the rows, among them the one of subjects. Under Bernoulli loss, `event` is the
    value of the response that `y` codes as 1.
    """

    x: Array
    y: Array
    used: Array
    predictors: tuple[Variable, ...]
    response: Variable
    event: str | None = None
    keys: Mapping[str, Array] = field(default_factory=dict)
    subjects_name: str | None = None
    averaged: bool = False  # whether each row is the mean of a subject's readings
    weights: Array | None = None
    weights_name: str = "weight"

    @property
    def modelled(self) -> str:
        """The response's name, or the event whose probability is fitted, as in "outcome = relapse"."""
        return self.response.name if self.event is None else f"{self.response.name} = {self.event}"

    @property
    def design(self) -> Design:
        """Of the rows used."""
        subjects = None if self.subjects_name is None else self.keys[self.subjects_name]
        return Design.of(len(self.y), subjects).select(self.used)

    @property
    def series(self) -> Series:
        """Of the rows used, in their order. One subject is one series, and subjects of one row each are none."""
        subject = None
        if self.subjects_name is not None:
            design = self.design
            subject = design.subject if 1 < design.n_subjects < design.n else None
        weights = None if self.weights is None else relative(self.weights[self.used])
        return Series(self.x[self.used], subject, weights)

    def with_weights(self, weights: Any) -> "Observations":
        """Leaves out the rows whose weight is 0 or missing."""
        if weights is None:
            return self
        name, weights = column_name(weights, self.weights_name), as_numbers(weights, name="weights").ravel()
        if len(weights) != len(self.y):
            raise InputError(
                f"weights must have one value for each of the {len(self.y)} rows, not {len(weights)}."
            )
        if (weights < 0).any():
            raise InputError(f"Weights cannot be negative, and one is {np.nanmin(weights):g}.")
        if len(used := self.used[weights[self.used] > 0]) < 4:
            raise InputError(
                f"A fit needs at least 4 complete rows with a weight above 0, and there are {len(used)}."
            )
        if weights[used].max() / WIDEST_WEIGHTS > weights[used].min():
            raise InputError("The weights span more than 12 orders of magnitude: set the least to 0.")
        return replace(self, used=used, weights=weights, weights_name=name)

    def with_subjects(self, subjects: Any, otherwise: str = "subject") -> "Observations":
        if subjects is None or subjects is False:
            return self
        name = column_name(subjects, otherwise)
        return replace(self, keys={**self.keys, name: np.array(subjects)}, subjects_name=name)

    def predictor_columns(self, points: Array) -> Columns:
        """For points in the form of `x`. A predictor that they all lack is left out."""
        columns = zip(self.predictors, points.reshape(len(points), -1).T, strict=True)
        return side_by_side(*(each.column(values) for each, values in columns if not np.isnan(values).all()))

    def columns(self, rows: slice) -> Columns:
        """The rows as they were given, after their numbers if no key tells them all apart."""
        named = any(len(set(entries.tolist())) == len(entries) for entries in self.keys.values())
        measured = {each.name for each in (*self.predictors, self.response)}
        response = replace(self.response, name="mean of " * self.averaged + self.response.name)
        return side_by_side(
            {} if named else {ROW_NUMBER: np.arange(1, len(self.y) + 1)[rows]},
            {name: entries[rows] for name, entries in self.keys.items() if name not in measured},
            self.predictor_columns(self.x[rows]),
            response.column(self.y[rows]),
            {} if self.weights is None else {self.weights_name: self.weights[rows]},
        )


def relative(weights: Array) -> Array:
    """With a mean of 1."""
    scaled = weights / weights.max()
    return scaled / scaled.mean()


def complete(x: Array) -> Array:
    gaps = np.isnan(x)
    return ~np.asarray(gaps if x.ndim == 1 else gaps.any(axis=1))


def observe(
    x: Array,
    y: Any,
    predictors: tuple[Variable, ...],
    loss: str = "squared",
    *,
    event: object = None,
    y_name: str = "",
) -> Observations:
    one_of("loss", loss, LOSSES)
    name = y_name or column_name(y, "y")
    if loss != "bernoulli" and event is not None:
        raise InputError(
            f"event is for a response with two values under Bernoulli loss, and {name} has {loss} loss."
        )
    variable: Variable
    if loss == "bernoulli":
        response, outcomes = _binary(y, name, event)
        variable, level = Coded(name, levels=outcomes), _level_name(outcomes[1])
    else:
        response, variable, level = as_numbers(y, name=name), Variable(name, holds_dates(y)), None
    response = response[:, 0] if response.shape[1:] == (1,) else response
    if response.shape != x.shape[:1]:
        raise InputError(
            f"{name} must have one value for each of the {len(x)} rows, not shape {response.shape}."
        )
    if (np.abs(x) > LARGEST).any() or (np.abs(response) > LARGEST).any():
        raise InputError("The data hold a value beyond 1e100: correct it or leave it empty.")
    used = np.flatnonzero(complete(x) & ~np.isnan(response))
    if len(used) < 4:
        raise InputError(f"A fit needs at least 4 complete rows, and there are {len(used)}.")
    if x.ndim == 1:
        used = used[x[used].argsort()]
    return Observations(x, response, used, predictors, variable, level)


def has_two_values(values: Any) -> bool:
    return bool(two_values(values))


def two_values(values: Any) -> tuple[str, ...]:
    """The names of a column's values, in order, if it has exactly two; otherwise nothing."""
    try:
        return tuple(map(_level_name, _levels(values, "")[1]))
    except InputError:
        return ()


def _levels(y: Any, name: str) -> tuple[Array, tuple[Any, ...]]:
    """1 for the value that sorts last, 0 for the other and NaN for a gap; and the two as they were written."""
    try:
        values = as_numbers(y)
        known = ~np.isnan(values)
    except InputError:
        values = as_labels(y)
        known = values != ""
    levels, firsts = np.unique(values[known], return_index=True)
    if len(levels) != 2:
        raise InputError(f"Bernoulli loss needs a response with two values, and {name} has {len(levels):,}.")
    written = np.asarray(y, object)[known][firsts]
    return np.where(known, values == levels[1], np.nan), tuple(written)


def _level_name(value: object) -> str:
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def _binary(y: Any, name: str, event: object) -> tuple[Array, tuple[Any, ...]]:
    """1 for `event`, which by default is the value that sorts last; and the values that 0 and 1 stand for."""
    coded, written = _levels(y, name)
    levels = tuple(map(_level_name, written))
    wanted = levels[1] if event is None else _level_name(event)
    if wanted not in levels:
        raise InputError(
            f"event must be {levels[0]!r} or {levels[1]!r}, the values of {name}, not {event!r}."
        )
    return (coded, written) if wanted == levels[1] else (1 - coded, written[::-1])


def make_loss(name: str, y: Array, neighbours: Array | None = None, quantile: float = 0.5) -> Loss:
    """Robust losses take their scale from differences between neighbours, by default those next in order."""
    if name == "squared":
        return SQUARED
    if name == "bernoulli":
        if y.min() == y.max():
            raise InputError("Bernoulli loss needs both outcomes among the complete rows.")
        return Bernoulli()
    if name == "poisson":
        if y.min() < 0 or y.max() == 0:
            raise InputError("Poisson loss needs counts: none below 0, and at least one above.")
        return Poisson()
    noise = np.abs(np.diff(y, 2) / np.sqrt(6) if neighbours is None else (y - y[neighbours]) / np.sqrt(2))
    # Where most neighbours agree, to rounding, the others give the scale.
    least = 1e-6 * float(np.median(np.abs(y - np.median(y))))
    differing = noise[noise > least]
    if 2 * len(differing) > len(noise):
        typical = np.median(noise)
    elif differing.size:
        typical = np.median(differing) / 10
    else:
        typical = 0
    scale = max(float(typical) / 0.6745, least) or 1.0
    if name == "huber":
        return Huber(1.345 * scale)
    return Quantile(number_between("quantile", quantile, 0, 1), scale, 0.6 * scale / len(y) ** (1 / 3))
