"""Alignment as a step of preparation, which new curves are given too."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from explorer.stats.alignment.landmarks import Landmarks, landmark_places
from explorer.stats.alignment.matching import Matched, Matcher
from explorer.stats.alignment.moving import moved
from explorer.stats.alignment.peaks import main_turn, own_places
from explorer.stats.alignment.warps import identity, rows_at
from explorer.stats.channels import Stacking
from explorer.stats.checks import Array, InputError, ReadOnlyArrays
from explorer.stats.curves import Curves, Step
from explorer.stats.grids import trapezoid_weights, unit_positions
from explorer.stats.memo import cached_property, remembered
from explorer.stats.naming import Calendar, split_unit, with_unit
from explorer.stats.preparation.operations import after
from explorer.stats.result_tables import Columns, side_by_side
from explorer.stats.spectrum import plain_fpca
from explorer.stats.words import in_unit, listing, number

SHIFT, LANDMARKS, ELASTIC = "shift", "landmarks", "elastic"
METHODS = {ELASTIC: "Elastic warps", SHIFT: "Shifts", LANDMARKS: "Landmarks"}
METHOD_WORDS = {ELASTIC: "elastic warps", SHIFT: "shifts", LANDMARKS: "landmarks"}
TIMING_SCORES = 2
SCORED_POINTS = np.linspace(0, 1, 26)
LONGEST_GAP = 0.16  # of the range
STILL = 1e-9  # of the range: warps that differ by less have no components


@dataclass(frozen=True, eq=False)
class Warped(ReadOnlyArrays):
    """Some curves' final `warps` on [0, 1], with the `places` of their landmarks and which of those `are_own`."""

    matched: Matched
    warps: Array
    places: Array
    are_own: Array

    @property
    def delays(self) -> Array:
        """The mean of γ(t) − t, which is positive for a late curve."""
        even = identity(self.warps)
        return (self.warps - even) @ trapezoid_weights(even)


@dataclass(frozen=True, eq=False)
class Aligner(ReadOnlyArrays):
    """What is kept of the training curves, for one channel or for several that share a warp.

    `scoring` takes γ(t) − t to the timing scores. If this channel was one of several that were each aligned by
    itself, `separate_channels` names them all.
    """

    grid: Array
    stacking: Stacking
    matcher: Matcher
    landmarks: Landmarks | None
    scoring: Array
    stiffness_given: bool
    rows_by_hand: int
    separate_channels: tuple[str, ...]

    @property
    def channels(self) -> tuple[str, ...]:
        return self.stacking.names

    def whose(self, quantity: str) -> str:
        """As in "mean delay of knee", if the other channels have their own."""
        return f"{quantity} of {self.channels[0]}" if self.separate_channels else quantity

    @property
    def method(self) -> str:
        return SHIFT if self.matcher.by_shifts else ELASTIC if self.landmarks is None else LANDMARKS

    def times(self, places: Array | float) -> Array:
        """From [0, 1] to t's own units, with both ends exact."""
        return np.asarray(self.grid[0] * (1 - places) + self.grid[-1] * places)

    def on_grid(self, warped: Warped) -> Array:
        """The warps at the curves' own points, in t's units."""
        times = self.times(rows_at(warped.warps, unit_positions(self.grid)))
        if self.method != SHIFT:
            times[:, [0, -1]] = self.grid[[0, -1]]
        return times

    def warp(self, channels: list[Curves]) -> Warped:
        for curves in channels:
            require_dense(curves)
        matched = self.matcher.match([curves.values for curves in channels])
        if self.landmarks is None:
            return without_landmarks(matched)
        places, are_own = landmark_places(self.landmarks.turns, matched, {})
        return Warped(matched, self.landmarks.warps(places, matched), places, are_own)

    def aligned(self, channel: str, curves: Curves, warped: Warped, timing: Columns | None = None) -> Curves:
        """The `curves` of one `channel`. Their `info` gains the `timing` columns, by default those of these warps."""
        timing = self.timing_columns(warped, curves.t_name) if timing is None else timing
        step, info = Align(self.grid, self.method, self, channel), side_by_side(curves.info, timing)
        return after(step, curves, **moved(curves, self.on_grid(warped)), info=info)

    def timing_columns(self, warped: Warped, t_name: str) -> dict[str, Array]:
        """A flat curve has no time of a peak."""
        matched, span = warped.matched, np.ptp(self.grid)
        scores = (rows_at(warped.warps, SCORED_POINTS) - SCORED_POINTS) @ self.scoring.T
        spans = {"mean delay": warped.delays} | {
            f"timing score {j}": own for j, own in enumerate(scores.T, 1)
        }
        places = {f"time of landmark {j}": own for j, own in enumerate(warped.places.T, 1)}
        if not places and (turn := main_turn(self.matcher.turns)) is not None:
            places = {f"time of the main {turn.kind}": own_places(turn, matched.smooth, matched.warps)[0]}
        return {span_header(self.whose(name), t_name): span * own for name, own in spans.items()} | {
            time_header(self.whose(name), t_name): np.where(matched.varying, self.times(own), np.nan)
            for name, own in places.items()
        }


@dataclass(frozen=True, eq=False)
class Warping:
    """Some curves' warps in one channel, or in several that share them."""

    aligner: Aligner
    warped: Warped

    @cached_property
    def warps(self) -> Array:
        warps = self.aligner.on_grid(self.warped)
        warps.flags.writeable = False
        return warps


def without_landmarks(matched: Matched) -> Warped:
    nothing = np.zeros((len(matched.warps), 0))
    return Warped(matched, matched.warps, nothing, nothing > 0)


def timing_scoring(warps: Array, most: int) -> Array:
    """Weights that give the scores of the warps' first principal components. A late curve scores high."""
    moves = rows_at(warps, SCORED_POINTS) - SCORED_POINTS
    if not most or np.ptp(moves, axis=0).max() < STILL:
        return np.zeros((0, len(SCORED_POINTS)))
    scoring = plain_fpca(Curves(moves, SCORED_POINTS), at_most=most).components * trapezoid_weights(
        SCORED_POINTS
    )
    return scoring * np.where(scoring.sum(axis=1, keepdims=True) < 0, -1, 1)


def span_header(name: str, t_name: str) -> str:
    """For a length of t."""
    calendar = Calendar.of(t_name)
    return with_unit(name, t_name) if calendar is None else f"{name} ({calendar.unit})"


def span_text(length: float, t_name: str) -> str:
    calendar = Calendar.of(t_name)
    unit = split_unit(t_name)[1] if calendar is None else calendar.unit
    return in_unit(number(length), unit)


def time_header(name: str, t_name: str) -> str:
    """For a point of t."""
    calendar = Calendar.of(t_name)
    return (
        with_unit(name, t_name) if calendar is None else f"{name} ({calendar.unit} since {calendar.origin})"
    )


def require_dense(curves: Curves) -> None:
    """Visits at each subject's own times will do, if they are close enough to show that subject's features."""
    gaps = (np.quantile(_longest_gaps(own), 0.75) for own in curves.each_channel if own.sparse)
    if (gap := max(gaps, default=0)) > LONGEST_GAP:
        raise InputError(
            f"Alignment needs curves that were measured all along their range, with no gap over {LONGEST_GAP:.0%} of it. "
            f"A quarter of these have one of {gap:.0%} or more, so their timing would be that of the model that filled it."
        )


def _longest_gaps(curves: Curves) -> Array:
    """Of each curve, as a share of the range."""
    places = unit_positions(curves.grid)
    last_seen = np.maximum.accumulate(np.where(curves.filled, 0, places), axis=1)
    return (places[1:] - last_seen[:, :-1]).max(axis=1)


@dataclass(frozen=True)
class Align(Step):
    """One `channel`'s part in an alignment. New curves are aligned to the training curves' template."""

    method: str
    aligner: Aligner = field(compare=False, repr=False)
    channel: str = field(compare=False)

    @property
    def done(self) -> str:
        return f"aligned by {METHOD_WORDS[self.method]}"

    @property
    def joins_channels(self) -> bool:
        return len(self.aligner.channels) > 1

    def apply(self, curves: Curves) -> Curves:
        if self.joins_channels:
            names = listing(self.aligner.channels)
            raise InputError(
                f"The training curves were aligned by {names} together, so new curves need all those channels."
            )
        return self.aligner.aligned(self.channel, curves, self.aligner.warp([curves]))

    def own_channel(self, new: Curves) -> Curves:
        aligner = self.aligner
        index = aligner.channels.index(self.channel)
        if alignments(new):
            return aligner.stacking.channels_of(new)[index]
        channels = aligner.stacking.prepared_channels(new)
        warped = remembered(new, "warped", lambda: aligner.warp(channels), version=aligner)
        steps = (*aligner.stacking.intakes[index].steps, self)
        return replace(aligner.aligned(self.channel, channels[index], warped), preparation=steps)

    def adopt(self, curves: Curves, own: Step) -> Curves:
        assert isinstance(own, Align)
        mine, theirs = self.aligner.matcher, own.aligner.matcher
        if not np.array_equal(mine.template, theirs.template) or mine.stiffness != theirs.stiffness:
            raise InputError(
                "The new curves were aligned among themselves, and not to the training curves: "
                "give the new curves as they were read, and they will be prepared alike."
            )
        return curves


def alignments(curves: Curves) -> list[Align]:
    return [step for step in curves.preparation if isinstance(step, Align)]


def stiffness_used(aligned: Curves) -> float:
    """That of the curves' last alignment, or 1 if they had none."""
    return steps[-1].aligner.matcher.stiffness if (steps := alignments(aligned)) else 1
