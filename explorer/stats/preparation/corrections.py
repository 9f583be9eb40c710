"""The steps that come before smoothing: a change of scale, and taking away a baseline or scatter."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.curves import Curves, Step
from explorer.stats.gaps import fill_gaps
from explorer.stats.preparation.baselines import trends, under_peaks
from explorer.stats.preparation.operations import after
from explorer.stats.visits import predicted_paths

# A corrected curve varies 1 / r times as much as the reference, if r is their correlation.
LEAST_CORRELATION = 0.2
FLAT = 1e-10  # of the curves' size


def filled_afresh(values: Array, filled: Array, grid: Array) -> Array:
    """Fills the `filled` cells from the others. Where those are too few to learn from, the cells keep their values."""
    values, rows = values.copy(), ~filled.all(axis=1)
    if filled[rows].any():
        with suppress(InputError):
            values[rows] = fill_gaps(np.where(filled, np.nan, values)[rows], grid, np.flatnonzero(rows))[0]
    return values


def _curve_name(curves: Curves, row: int, rows_as_read: Array | None) -> str:
    """With its number, since ids may repeat, and curves are excluded by number."""
    name, number = str(curves.ids[row]), str(1 + (row if rows_as_read is None else rows_as_read[row]))
    return f"Curve {name}" + f" (number {number})" * (name != number)


def _more_curves(refused: Array) -> str:
    others = int(np.count_nonzero(refused)) - 1
    return f" The same holds for {others:,} more curve{'s' * (others > 1)}." * (others > 0)


class Correction(Step):
    """Raw curves may look much like those that have had such a step."""


@dataclass(frozen=True)
class Transform(Correction):
    """`how` is "log" or "sqrt"."""

    pointwise: ClassVar[bool] = True

    how: str

    @property
    def done(self) -> str:
        return f"put on a {'log' if self.how == 'log' else 'square-root'} scale"

    def apply(self, curves: Curves, rows_as_read: Array | None = None) -> Curves:
        curves = self._near_range(curves)
        outside = curves.values <= 0 if self.how == "log" else curves.values < 0
        in_range = (curves.grid >= self.grid[0]) & (curves.grid <= self.grid[-1])
        if (refused := outside & curves.observed & in_range).any():
            raise InputError(self._refusal(curves, refused, rows_as_read))
        filled = curves.filled | outside
        lowest = 1 if filled.all() else curves.values.min(where=~filled, initial=np.inf)
        values = (np.log if self.how == "log" else np.sqrt)(np.maximum(curves.values, lowest))
        values = filled_afresh(values, filled, curves.grid)
        return after(self, curves, values=values, filled=filled, value_name=self._name(curves.value_name))

    def _near_range(self, curves: Curves) -> Curves:
        """New curves come uncropped, and of what lies beyond the range only the next point is needed."""
        first = np.clip(np.searchsorted(curves.grid, self.grid[0], "right") - 1, 0, curves.m - 2)
        last = np.clip(np.searchsorted(curves.grid, self.grid[-1]), first + 1, curves.m - 1)
        return curves if last - first == curves.m - 1 else curves.select(columns=slice(first, last + 1))

    def _refusal(self, curves: Curves, refused: Array, rows_as_read: Array | None) -> str:
        row, column = np.argwhere(refused)[0]
        need = "a logarithm needs values above 0" if self.how == "log" else "a square root needs 0 or more"
        only_zeros = not curves.values[refused].any()
        return (
            f"{_curve_name(curves, row, rows_as_read)} is {curves.values[row, column]:g} at "
            f"{curves.grid[column]:g}, and {need}.{_more_curves(np.count_nonzero(refused, axis=1))} Leave out such curves, "
            f"crop that part away, or {'take the square root' if only_zeros else 'keep the values as they are'}."
        )

    def _name(self, name: str) -> str:
        """From height (cm): log(height/cm), which has no unit for a derivative's name to take up."""
        if parts := re.fullmatch(r"(.+?) \((.+)\)", name):
            name = f"{parts[1]}/{parts[2]}" if parts[2].isalnum() else f"{parts[1]}/({parts[2]})"
        return f"{'log' if self.how == 'log' else '√'}({name})"


@dataclass(frozen=True)
class Detrend(Correction):
    degree: int

    @property
    def done(self) -> str:
        return f"freed of a {('linear', 'quadratic')[self.degree - 1]} trend"

    def apply(self, curves: Curves) -> Curves:
        _require_points(curves, self.degree + 2)
        values = predicted_paths(curves).values
        values = values - trends(values, curves.grid, self.degree)
        return after(self, curves, values=values, value_name=f"{curves.value_name}, detrended")


@dataclass(frozen=True)
class RemoveBaseline(Correction):
    stiffness: float

    @property
    def done(self) -> str:
        return f"freed of a baseline of stiffness {self.stiffness:.3g}"

    def apply(self, curves: Curves) -> Curves:
        _require_points(curves, 5)
        values = predicted_paths(curves).values
        values = values - under_peaks(values, curves.grid, self.stiffness)
        return after(self, curves, values=values, value_name=f"{curves.value_name}, less baseline")


def _require_points(curves: Curves, fewest: int) -> None:
    if curves.m < fewest:
        raise InputError(
            f"This baseline needs at least {fewest} points on each curve, and there are {curves.m}."
        )


@dataclass(frozen=True)
class CorrectScatter(Correction):
    """Fits x ≈ a + b·`reference` to each curve, and gives (x − a) / b. New curves get the training reference."""

    reference: Array = field(compare=False, repr=False)

    @classmethod
    def of(cls, curves: Curves) -> CorrectScatter:
        values = predicted_paths(curves).values
        reference = values.mean(axis=0)
        if np.ptp(reference) <= FLAT * np.abs(values).max():
            raise InputError(
                "Scatter correction fits each curve to the mean curve, and that is flat: "
                "choose another way to normalise."
            )
        return cls(curves.grid, reference)

    @property
    def done(self) -> str:
        return "corrected for scatter"

    def apply(self, curves: Curves, rows_as_read: Array | None = None) -> Curves:
        values = self._corrected(curves, rows_as_read)
        return after(self, curves, values=values, value_name=f"{curves.value_name}, scatter-corrected")

    def adopt(self, curves: Curves, own: Step) -> Curves:
        assert isinstance(own, CorrectScatter)
        if np.array_equal(own.reference, self.reference):
            return curves
        if own is not [step for step in curves.preparation if step.changes_values][-1]:
            raise InputError(
                "The new curves were corrected for scatter by their own mean curve, and then prepared further: "
                "give the new curves as they were read, and they will be prepared alike."
            )
        # A correction ignores a curve's level and scale, which are all that the first one changed.
        return replace(curves, values=self._corrected(curves, None))

    def _corrected(self, curves: Curves, rows_as_read: Array | None) -> Array:
        reference, values = np.interp(curves.grid, self.grid, self.reference), predicted_paths(curves).values
        shape = reference - reference.mean()
        centred = values - values[:, :1]  # a flat curve becomes exactly 0
        centred -= centred.mean(axis=1, keepdims=True)
        slopes = centred @ shape / (shape @ shape)
        least = LEAST_CORRELATION * np.linalg.norm(centred, axis=1) / np.linalg.norm(shape)
        if (refused := slopes <= least).any():
            row = int(refused.argmax())
            harm = "turn it upside down" if slopes[row] < 0 else "blow it up"
            raise InputError(
                f"{_curve_name(curves, row, rows_as_read)} does not follow the mean curve: its slope on it is "
                f"{slopes[row]:.2g}, so scatter correction would {harm}.{_more_curves(refused)} "
                "Leave out such curves, or choose another way to normalise."
            )
        return reference.mean() + centred / slopes[:, None]
