"""Brings new curves into the form of those that a method was fitted to."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.checks import Array, InputError, ReadOnlyArrays
from explorer.stats.completion import VisitModel
from explorer.stats.curves import Curves, PickedChannel, Step, require_completed, require_curves
from explorer.stats.grids import nearest_indices, spread_indices
from explorer.stats.new_axis import on_training_axis
from explorer.stats.preparation.averaging import Average, averaging_of
from explorer.stats.preparation.corrections import Correction
from explorer.stats.preparation.operations import Smooth
from explorer.stats.visits import has_raw_visits, visit_model, visits

# New curves may stop short of the training range by this share of it, if that is within their own step.
SHORTFALL = 0.02
TYPICAL_CURVES = 200
ALIKE, STRANGE = 2, 5  # values of `_strangeness`
STRANGER = 1.5  # a ratio of two
NEIGHBOUR = 8
TINY = 1e-200
NOT_AVERAGED = (
    "The training curves are means of replicates, and this method takes each new curve alone. A single curve is "
    "noisier than a mean, so average the new curves too, with prepare(curves, average=True)."
)


@dataclass(frozen=True, eq=False)
class Intake(ReadOnlyArrays):
    """What a fitted object keeps of its training curves. `typical` holds the values of some of them.

    If they are means of replicates, that `averaging` came after the `early_steps`.
    """

    grid: Array
    steps: tuple[Step, ...]
    typical: Array
    model: VisitModel | None
    channel: PickedChannel
    t_name: str
    averaging: Average | None
    early_steps: tuple[Step, ...]

    @classmethod
    def of(cls, curves: Curves) -> Intake:
        model = visit_model(curves) if has_raw_visits(curves) and not curves.fragments else None
        steps, averaging = _value_steps(curves), averaging_of(curves)
        earlier = curves.preparation[: curves.preparation.index(averaging)] if averaging else ()
        early_steps = tuple(step for step in earlier if step.changes_values)
        return cls(
            curves.grid,
            steps,
            _some(curves.values),
            model,
            curves.as_picked,
            curves.t_name,
            averaging,
            early_steps,
        )

    @property
    def joint_step(self) -> Step | None:
        """The last step that needs all the channels of new curves, if there is one."""
        return next((step for step in reversed(self.steps) if step.joins_channels), None)

    def take_at(self, curves: Curves, points: Array) -> Array:
        """The values of `take` at `points`. With nothing to prepare or complete, the curves need cover only those."""
        if self.steps or self.model or self.averaging:
            return self.take(curves).at(points)
        require_completed(ready := self._prepared(curves))
        return ready.at(points)

    def take(self, curves: Curves) -> Curves:
        """`curves` on the training grid, after the steps of preparation that they have not had yet."""
        ready = self._prepared(curves)
        if self.averaging is not None and averaging_of(curves) is None:
            warnings.warn(NOT_AVERAGED, stacklevel=2)
        if self.model is not None:
            return _predicted(self.model, ready)
        require_completed(curves)
        return on_grid(ready, self.grid)

    def before_averaging(self, curves: Curves) -> Curves:
        """One channel of new curves after the `early_steps`, on a grid that is no finer than their own."""
        if len(_value_steps(curves)) >= len(self.early_steps):
            return curves
        if self._may_be_saved(curves) and not _value_steps(self._prepared(curves)):
            return curves
        ready = replace(self, steps=self.early_steps)._after_steps(curves)
        own = np.unique(np.clip(curves.grid, ready.grid[0], ready.grid[-1]))
        return on_grid(ready, own) if len(own) < ready.m else ready

    def take_observed(self, curves: Curves) -> tuple[Curves, Array]:
        """`curves` after those steps on their own grid, and which of their values were observed in the training range."""
        ready = self._prepared(curves)
        return ready, ready.observed & _inside(self.grid, ready)

    def take_visits(self, curves: Curves) -> Array:
        """The observed values of `curves` after those steps, each at the nearest training point; NaN elsewhere."""
        ready, usable = self.take_observed(curves)
        values = np.full((ready.n, len(self.grid)), np.nan)
        row, column = np.nonzero(usable)
        values[row, nearest_indices(self.grid, ready.grid)[column]] = ready.values[row, column]
        return values

    def _prepared(self, curves: Curves) -> Curves:
        """Prepared curves that were saved to a file have lost their record, and only their values tell."""
        require_curves(curves)
        curves = on_training_axis(curves, self.t_name)
        if curves.further_channels and self.joint_step is not None:
            curves = self.joint_step.own_channel(curves)
        else:
            curves = self.channel.of(curves)
        if not self._may_be_saved(curves):
            return self._after_steps(curves)
        as_given = self._strangeness(curves.values)
        try:
            ready = self._after_steps(curves)
        except InputError:
            # Logarithms may have no logarithm. A few refusals, though, are faults in raw curves.
            refused = [
                self._refuses(curves.select(row)) for row in spread_indices(curves.n, NEIGHBOUR)[:, None]
            ]
            if as_given < ALIKE and np.mean(refused) > 0.5:
                return replace(curves, grid=self.grid)
            raise
        again = on_grid(ready, self.grid).values
        differentiated = any(isinstance(step, Smooth) and step.derivative for step in self.steps)
        if isinstance(self.steps[0], Correction) and not differentiated:
            saved = as_given < ALIKE and self._remoteness(again) > STRANGE
        else:
            saved = as_given < STRANGE and self._strangeness(again) > STRANGER * as_given
        return replace(curves, grid=self.grid) if saved else ready

    def _may_be_saved(self, curves: Curves) -> bool:
        if not self.steps or _value_steps(curves) or curves.m != len(self.grid):
            return False
        if self.joint_step is not None:
            return False  # one channel cannot show whether it was aligned with the others
        if self.model is not None and not isinstance(self.steps[0], Correction):
            return False  # a few visits cannot show whether they were centred
        return np.allclose(curves.grid, self.grid, 0, 1e-6 * np.ptp(self.grid))

    def _refuses(self, curves: Curves) -> bool:
        try:
            self._after_steps(curves)
        except InputError:
            return True
        return False

    def _after_steps(self, curves: Curves) -> Curves:
        had = _value_steps(curves)
        # The training curves may have come from a file that was prepared before it was saved.
        if had and not self.steps and self._strangeness(on_grid(curves, self.grid).values) < ALIKE:
            return curves
        if len(had) > len(self.steps) or not all(map(_same_step, had, self.steps)):
            raise InputError(
                f"The new curves were {_told(had)}, and the training curves were {_told(self.steps)}: "
                "give the new curves as they were read, and they will be prepared alike."
            )
        ready = curves
        for own, step in zip(had, self.steps, strict=False):
            ready = step.adopt(ready, own)
        for step in self.steps[len(had) :]:
            ready = step.apply(ready if step.pointwise else on_grid(ready, step.grid))
        return ready

    def _remoteness(self, values: Array) -> float:
        """How many times farther these lie from the training curves than those lie from each other."""
        from scipy.spatial.distance import cdist

        own = np.unique(self.typical, axis=0)
        # New subjects lie farther from the training curves than a subject's trials lie from each other.
        rank = min(NEIGHBOUR, len(own) - 1)
        to_training = np.median(np.sort(cdist(_some(values), own))[:, max(rank - 1, 0)])
        among_training = np.median(np.sort(cdist(own, own))[:, rank])
        return float((to_training + TINY) / (among_training + TINY))

    def _strangeness(self, values: Array) -> float:
        """About 1 for curves like the training ones; else how many times farther from them, larger or smaller."""
        own, values = np.unique(self.typical, axis=0), _some(values)
        ratios = [sorted((_typical_distance(part, np.zeros(1)) for part in (values, own)), reverse=True)]
        if len(values) >= NEIGHBOUR:  # preparing twice may leave all the curves alike
            ratios.append([_typical_distance(part, part.mean(axis=0)) for part in (own, values)])
        return max(
            self._remoteness(values), *((larger + TINY) / (smaller + TINY) for larger, smaller in ratios)
        )


def _some(values: Array) -> Array:
    return values[:: -(-len(values) // TYPICAL_CURVES)]


def on_grid(curves: Curves, grid: Array) -> Curves:
    """By cubic splines, since straight lines between the points would have no second derivative."""
    if np.array_equal(curves.grid, grid):
        return curves
    own, allowed = curves.grid, SHORTFALL * (grid[-1] - grid[0])
    starts_late = own[0] - grid[0] > min(allowed, own[1] - own[0])
    if starts_late or grid[-1] - own[-1] > min(allowed, own[-1] - own[-2]):
        raise InputError(
            f"The new curves run from {own[0]:.10g} to {own[-1]:.10g}, and must cover the range of the "
            f"training curves, {grid[0]:.10g} to {grid[-1]:.10g}."
        )
    closest = nearest_indices(own, grid)
    if np.array_equal(own[closest], grid):
        return curves.select(columns=closest)
    from scipy.interpolate import CubicSpline

    values = CubicSpline(own, curves.values, axis=1)(grid)
    return replace(curves, values=values, grid=grid, filled=curves.filled[:, closest])


def _predicted(model: VisitModel, curves: Curves) -> Curves:
    """New subjects need not cover the range: the training curves' model completes them from their own visits."""
    inside = _inside(model.grid, curves)
    paths = model.paths(visits(curves)[:, inside], curves.grid[inside])
    return replace(curves, values=paths, grid=model.grid, filled=np.zeros(paths.shape, bool))


def _inside(grid: Array, curves: Curves) -> Array:
    """True for the points of `curves` in the range of `grid`, where each curve must have a value."""
    slack = SHORTFALL * np.ptp(grid)
    inside = (curves.grid >= grid[0] - slack) & (curves.grid <= grid[-1] + slack)
    if not (seen := curves.observed[:, inside].any(axis=1)).all():
        raise InputError(
            f"The new curve {curves.ids[seen.argmin()]} has no value in the range of the training curves, "
            f"{grid[0]:.10g} to {grid[-1]:.10g}."
        )
    return inside


def _value_steps(curves: Curves) -> tuple[Step, ...]:
    """Not cropping, which the grid of whatever comes next does; nor averaging, which `Replicates` repeats."""
    return tuple(step for step in curves.preparation if step.changes_values)


def _same_step(one: Step, other: Step) -> bool:
    reach = SHORTFALL * np.ptp(other.grid)
    return one == other and bool(np.abs(one.grid[[0, -1]] - other.grid[[0, -1]]).max() <= reach)


def _told(steps: tuple[Step, ...]) -> str:
    if not steps:
        return "not prepared"
    return (
        f"{', '.join(step.done for step in steps)} from {steps[0].grid[0]:.10g} to {steps[0].grid[-1]:.10g}"
    )


def _typical_distance(values: Array, mean: Array) -> float:
    return float(np.median(np.linalg.norm(values - mean, axis=1)))
