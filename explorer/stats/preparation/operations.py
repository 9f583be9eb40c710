"""The steps of a preparation. Curves keep those that made them, so that new curves can be given the same."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.curves import Curves, Step, centre
from explorer.stats.grids import nearest_indices
from explorer.stats.naming import UNNAMED_VALUES
from explorer.stats.regularisation.monotone import usually_rising
from explorer.stats.regularisation.smooth import curve_noise, curve_splines, monotone_values
from explorer.stats.regularisation.whitening import Noise
from explorer.stats.visits import has_raw_visits, predicted_paths, visit_model


def after(step: Step, curves: Curves, **changes: Any) -> Curves:
    return replace(curves, preparation=(*curves.preparation, step), **changes)


@dataclass(frozen=True)
class Crop(Step):
    pointwise: ClassVar[bool] = True
    changes_values: ClassVar[bool] = False

    start: float
    stop: float

    @property
    def done(self) -> str:
        return f"cropped to {self.start:.10g}–{self.stop:.10g}"

    def apply(self, curves: Curves) -> Curves:
        kept = (curves.grid >= self.start) & (curves.grid <= self.stop)
        return after(
            self, curves, values=curves.values[:, kept], grid=curves.grid[kept], filled=curves.filled[:, kept]
        )


@dataclass(frozen=True)
class Smooth(Step):
    """Without `splines`, a derivative is made of differences. A `period` joins each curve's end to its start.

    `noise` is judged once, from the first curves, so that new ones are smoothed alike however few they are.
    So is whether `monotone` curves without a clear trend are `rising`.
    """

    derivative: int
    splines: bool
    lam: float | None
    period: float | None = None
    noise_is: str = "auto"
    monotone: bool = False
    noise: Noise | None = field(default=None, compare=False)
    rising: bool | None = field(default=None, compare=False)

    @property
    def done(self) -> str:
        words = [
            "smoothed"
            + " monotonically" * self.monotone
            + ("" if self.lam is None else f" with λ = {self.lam:.3g}")
        ] * self.splines
        words += ["differentiated" + " twice" * (self.derivative == 2)] * bool(self.derivative)
        correlated = self.noise is not None and self.noise.correlated
        return (
            " and ".join(words)
            + " as cycles" * (self.period is not None)
            + ", allowing for correlated noise" * correlated
        )

    def apply(self, curves: Curves) -> Curves:
        source = predicted_paths(curves)  # or each visit's noise would be smoothed as a spike
        noise, rising = self.noise, usually_rising(source.values) if self.rising is None else self.rising
        if self.splines:
            options: dict[str, Any] = {"order": spline_order(self.derivative), "period": self.period}
            noise = noise or curve_noise(source, noise=self.noise_is, **options)
            splines = curve_splines(source, lam=self.lam, noise=noise, **options)
            if self.monotone:
                values = monotone_values(source, splines, self.derivative, rising)
            else:
                values = splines.values(self.derivative)
        else:
            values = source.values
            for _ in range(self.derivative):
                values = _differences(values, curves.grid, self.period)
        name = derivative_name(curves, self.derivative) if self.derivative else curves.value_name
        return after(replace(self, noise=noise, rising=rising), curves, values=values, value_name=name)


def _differences(values: Array, grid: Array, period: float | None) -> Array:
    if period is None:
        return np.gradient(values, grid, axis=1, edge_order=2 if len(grid) > 2 else 1)
    # The last point may repeat the first.
    last, first = (-2, 1) if np.isclose(period, np.ptp(grid)) else (-1, 0)
    around = np.c_[values[:, last], values, values[:, first]]
    return np.gradient(around, np.r_[grid[last] - period, grid, grid[first] + period], axis=1)[:, 1:-1]


def spline_order(derivative: int) -> int:
    """A cubic spline's second derivative is jagged and is 0 at both ends, so that takes a quintic."""
    return 3 if derivative == 2 else 2


def derivative_name(curves: Curves, derivative: int) -> str:
    """From height (cm) over age (years): slope of height (cm/year)."""
    if curves.value_name == UNNAMED_VALUES:
        return f"x{'′″'[derivative - 1]}(t)"
    quantity, _, unit = curves.value_name.partition(" (")
    per = re.search(r" \((\w{3,}?|\w\w?(?=\)))s?\)$", curves.t_name)
    rate = f" ({unit[:-1]}/{per[1]}{'²' * (derivative - 1)})" if per and unit.endswith(")") else ""
    return f"{('slope', 'curvature')[derivative - 1]} of {quantity}{rate}"


@dataclass(frozen=True)
class Resample(Step):
    m: int
    smooth: bool

    @property
    def done(self) -> str:
        return f"resampled on {self.m:,} points"

    def apply(self, curves: Curves) -> Curves:
        grid, source = np.linspace(curves.grid[0], curves.grid[-1], self.m), predicted_paths(curves)
        if self.smooth and self.m > curves.m:
            from scipy.interpolate import CubicSpline

            values = CubicSpline(curves.grid, source.values, axis=1)(grid)
        else:
            values = source.at(grid)
        return after(
            self,
            curves,
            values=values,
            grid=grid,
            filled=curves.filled[:, nearest_indices(curves.grid, grid)],
        )


@dataclass(frozen=True)
class Centre(Step):
    """Subtracts `mean`, which for new curves stays the training curves' own."""

    pointwise: ClassVar[bool] = True

    mean: Array = field(compare=False, repr=False)

    @classmethod
    def of(cls, curves: Curves) -> Centre:
        if has_raw_visits(curves):
            return cls(curves.grid, visit_model(curves).mean)
        return cls(curves.grid, curves.values[0] - centre(curves.values)[0])

    @property
    def done(self) -> str:
        return "centred on the mean curve"

    def apply(self, curves: Curves) -> Curves:
        values = curves.values - np.interp(curves.grid, self.grid, self.mean)
        return after(self, curves, values=values, value_name=f"{curves.value_name}, centred")

    def adopt(self, curves: Curves, own: Step) -> Curves:
        assert isinstance(own, Centre)
        shift = np.interp(curves.grid, own.grid, own.mean) - np.interp(curves.grid, self.grid, self.mean)
        return replace(curves, values=curves.values + shift)


@dataclass(frozen=True)
class Normalise(Step):
    """Each curve by itself: `how` is "level", "standardise" or "norm"."""

    how: str

    @property
    def done(self) -> str:
        return {"level": "levelled", "standardise": "standardised", "norm": "normalised"}[self.how]

    def apply(self, curves: Curves) -> Curves:
        share, values = curves.weights / curves.weights.sum(), predicted_paths(curves).values
        if self.how != "norm":
            values = values - values[:, :1]  # so that a flat curve becomes exactly 0
            values -= (values @ share)[:, None]
        if self.how != "level":
            sizes = np.sqrt(values**2 @ share)
            values = values / np.where(sizes > 0, sizes, 1)[:, None]
        word = "centred" if self.how == "level" else self.done
        return after(self, curves, values=values, value_name=f"{curves.value_name}, {word}")
