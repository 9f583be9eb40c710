"""`align` and its result."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.alignment.description import alignment_description
from explorer.stats.alignment.landmarks import Landmarks, chosen_landmarks, landmark_places
from explorer.stats.alignment.matching import matched_to_own_template
from explorer.stats.alignment.peaks import main_turn
from explorer.stats.alignment.step import (
    ELASTIC,
    LANDMARKS,
    METHOD_WORDS,
    METHODS,
    SHIFT,
    TIMING_SCORES,
    Aligner,
    Warped,
    moved,
    require_dense,
    span_header,
    span_text,
    time_header,
    timing_scoring,
    without_landmarks,
)
from explorer.stats.alignment.timing import Timing, timing_of
from explorer.stats.axis_words import point_texts
from explorer.stats.channels import Stacking
from explorer.stats.checks import Array, InputError, number_between, one_of
from explorer.stats.curves import Curves, centre, require_curves
from explorer.stats.headers import valued
from explorer.stats.memo import cached_property, remembered
from explorer.stats.replicates import Replicates
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.results import Result
from explorer.stats.words import count, paragraph, percent

FEWEST_POINTS = 5
STIFFNESS_LIMITS = (1e-7, 1e7)  # both excluded
UNMOVED = 0.002  # of the range, in root mean square


@dataclass(frozen=True, eq=False)
class Alignment(Result):
    """Curves, and the warps of t that bring their features to the same place.

    Attributes
    ----------
    curves, aligned : Curves
        Before and after. Aligned curve i is xᵢ(warpsᵢ(t)), and its timing scores are added to `info`.
    warps : ndarray
        Curves × points, in t's units: where each curve has what the mean has at t.
    method : str
        "elastic", "shift" or "landmarks".
    stiffness : float
        The λ that was used.
    timing_share, amplitude_share : float
        The shares of the curves' variance that are due to timing, and to all else, including noise.
    mean_before, mean_after : ndarray
        Of the first channel.
    peaks : ndarray
        Where the mean aligned curve has its peaks and troughs.
    landmarks, landmark_times : ndarray
        Any landmarks on the aligned axis; and curves × landmarks, each curve's own.

    Methods
    -------
    timing
    transform
    partly_aligned
    """

    curves: Curves
    aligner: Aligner
    warped: Warped
    are_new: bool = False  # whether the template was made from other curves

    @property
    def method(self) -> str:
        return self.aligner.method

    @property
    def stiffness(self) -> float:
        return self.aligner.matcher.stiffness

    @cached_property
    def warps(self) -> Array:
        warps = self.aligner.on_grid(self.warped)
        warps.flags.writeable = False
        return warps

    @cached_property
    def aligned(self) -> Curves:
        return self.aligner.aligned(self.curves.each_channel, self.warped)

    def partly_aligned(self, amount: float) -> Curves:
        """The curves at t + amount × (γ(t) − t): as they came for 0, and aligned for 1."""

        def move(curves: Curves) -> Curves:
            return replace(curves, **moved(curves, curves.grid + amount * (self.warps - curves.grid)))

        if amount in (0, 1):
            return self.aligned if amount else self.curves
        number_between("amount", amount, 0, 1)
        return remembered(self, "partly", lambda: self.curves.by_channel(move), version=amount)

    @property
    def mean_before(self) -> Array:
        return self.curves.values.mean(axis=0)

    @property
    def mean_after(self) -> Array:
        return self.aligned.values.mean(axis=0)

    @property
    def peaks(self) -> Array:
        return self.aligner.times(np.array([turn.at for turn in self.aligner.matcher.turns]))

    @property
    def landmarks(self) -> Array:
        return self.aligner.times(
            np.zeros(0) if self.aligner.landmarks is None else self.aligner.landmarks.targets
        )

    @property
    def leading_channel(self) -> str:
        """The one that has the landmarks and the main peak."""
        turn = main_turn(self.aligner.matcher.turns)
        return self.curves.channels[turn.channel if turn else 0]

    @property
    def landmark_times(self) -> Array:
        return self.aligner.times(self.warped.places)

    @cached_property
    def typical_move(self) -> float:
        """The root mean square of γ(t) − t."""
        return float(
            np.sqrt(
                np.average(((self.warps - self.curves.grid) ** 2).mean(axis=0), weights=self.curves.weights)
            )
        )

    @cached_property
    def variances(self) -> tuple[Array, Array]:
        """At each point, the mean squares of xᵢ − x̄ and of xᵢ − ȳ∘γᵢ⁻¹, where ȳ is the mean after alignment."""
        grid, total, left = self.curves.grid, np.zeros(self.curves.m), np.zeros(self.curves.m)
        for name, spread in zip(self.curves.channels, self.aligner.stacking.spreads, strict=True):
            values, mean = self.curves.channel(name).values, self.aligned.channel(name).values.mean(axis=0)
            retimed = np.array([np.interp(grid, warp, mean) for warp in self.warps])
            total += (centre(values) ** 2).mean(axis=0) / spread**2
            left += ((values - retimed) ** 2).mean(axis=0) / spread**2
        return total, left

    @property
    def timing_share(self) -> float:
        total, left = (variance @ self.curves.weights for variance in self.variances)
        return float(1 - left / total) if left < total else 0.0

    @property
    def amplitude_share(self) -> float:
        return 1 - self.timing_share

    def timing(
        self, at: float | str | None = None, *, channel: str | None = None, level: float = 0.95
    ) -> Timing:
        """When each curve has a peak, and whether the classes differ in that.

        `at` is a time near one of the `peaks` (of the `channel`, if given) or `landmarks`, or "delay" for each warp's
        mean delay. By default it is the most prominent peak.
        """
        return timing_of(self.curves, self.aligner, self.warped, at, channel, level)

    def transform(self, curves: Curves) -> Alignment:
        """The alignment of new curves to the same template, after the preparation that the training curves had."""
        stacking = self.aligner.stacking
        channels = stacking.prepared_channels(Replicates.of(stacking, curves).means)
        ready = Curves.of_channels(dict(zip(self.aligner.stacking.names, channels, strict=True)))
        return Alignment(ready, self.aligner, self.aligner.warp(channels), are_new=True)

    @property
    def has_moved(self) -> bool:
        return self.typical_move > UNMOVED * np.ptp(self.curves.grid)

    def conclusion(self) -> str:
        method, curves = METHOD_WORDS[self.method], count(self.curves.n, "curve")
        if self.are_new:
            new = count(self.curves.n, "new curve")
            return paragraph(
                f"Alignment by {method} to the same template was applied to {new}.", self.move_sentence()
            )
        if not self.has_moved:
            return f"Alignment by {method} left the {curves} practically where they were."
        return (
            f"After alignment by {method}, timing accounts for {percent(self.timing_share)} of the variance of the "
            f"{curves}, and amplitude for {percent(self.amplitude_share)}."
        )

    def move_sentence(self) -> str:
        move = span_text(self.typical_move, self.curves.t_name)
        return f"The warps move a point by {move} (root mean square)."

    def key_figures(self) -> dict[str, Any]:
        shares = {"timing": self.timing_share, "amplitude": self.amplitude_share}
        return {
            "curves": self.curves.n,
            **{
                f"share of the variance due to {name}": share
                for name, share in shares.items()
                if not self.are_new
            },
            span_header("root mean square move", self.curves.t_name): self.typical_move,
        } | ({"stiffness λ": self.stiffness} if self.method == ELASTIC else {})

    def tables(self) -> list[ResultTable]:
        naming, grid, t_name = self.curves.naming, self.curves.grid, self.curves.t_name

        def scores() -> Columns:
            return naming.per_curve(self.aligner.timing_columns(self.warped, t_name))

        def means() -> Columns:
            stages = {"before": self.curves, "after": self.aligned}
            each = (
                (when, curves.channel(name))
                for name in self.curves.channels
                for when, curves in stages.items()
            )
            columns = (
                {valued(f"mean {when} alignment", own.naming): own.values.mean(axis=0)} for when, own in each
            )
            return naming.per_point(grid, side_by_side(*columns))

        def by_point(header: str, values: Array) -> Columns:
            points = point_texts(t_name, grid, grid)
            return {f"{header} at {point}": column for point, column in zip(points, values.T, strict=True)}

        def aligned() -> Columns:
            each = self.aligned.each_channel
            return naming.per_curve(
                side_by_side(*(by_point(valued("aligned", own.naming), own.values) for own in each))
            )

        about_scores = paragraph(
            "A row for each curve. Its mean delay is how much later than the mean curve it runs, on average.",
            "The timing scores are those of the warps' principal components."
            * bool(len(self.aligner.scoring)),
        )
        return [
            ResultTable("Timing scores", about_scores, scores),
            ResultTable("Means before and after", "A row for each point.", means),
            ResultTable(
                "Warps",
                "A row for each curve: where it has what the mean aligned curve has at the column's point.",
                lambda: naming.per_curve(by_point(time_header("warp", t_name), self.warps)),
            ),
            ResultTable("Aligned curves", "A row for each curve, and a column for each point.", aligned),
        ]

    def method_description(self) -> str:
        return paragraph(
            alignment_description(self.aligner, self.curves.t_name),
            "New curves were prepared as those were, and matched to their template."
            if self.are_new
            else "The share due to timing is the part of the variance about the mean that disappears when each curve is "
            "compared with the mean aligned curve at that curve's own timing; the rest, including noise, is amplitude.",
        )


def align(
    curves: Curves,
    *,
    method: str = ELASTIC,
    stiffness: float | None = None,
    landmarks: ArrayLike | None = None,
    by_hand: ArrayLike = (),
) -> Alignment:
    """Warp each curve's t so that the curves' peaks and other features coincide.

    Several channels share one warp. The warps increase and average to the identity, and all but shifts keep both ends.

    Parameters
    ----------
    curves : Curves
        Densely measured curves. They may be noisy, and their labels are not used.
    method : {"elastic", "shift", "landmarks"}
        Smooth warps that match the whole curve; one shift for each curve; or warps through a few landmarks.
    stiffness : float, optional
        For elastic warps, the price λ of leaving the identity. It has no units. By default it is estimated.
    landmarks : array_like, optional
        Times on the mean aligned curve; one near a peak or a trough means each curve's own. Or curves × landmarks,
        with every curve's own times. By default, the most prominent peaks.
    by_hand : sequence of pairs
        A row number (from 1) and a time, for each landmark of the curves whose landmarks you place yourself.

    Returns
    -------
    Alignment

    Examples
    --------
    >>> fit = ex.align(ex.load_curves("pinch"))
    >>> fit.warps.shape, fit.timing_share > 0.5
    ((20, 151), True)
    """
    require_curves(curves)
    one_of("method", method, METHODS)
    if curves.n < 2 or curves.m < FEWEST_POINTS:
        raise InputError(
            f"Alignment needs at least 2 curves at {FEWEST_POINTS} points, and there are {curves.n} at {curves.m}."
        )
    require_dense(curves)
    if stiffness is not None:
        stiffness = number_between("stiffness", stiffness, *STIFFNESS_LIMITS)
        if method != ELASTIC:
            raise InputError("Only elastic warps have a stiffness.")
    if method != LANDMARKS and (landmarks is not None or np.size(np.array(by_hand, object))):
        raise InputError('Landmarks are used only by the method "landmarks".')
    matcher, matched = matched_to_own_template(curves, method == SHIFT, stiffness)
    marks, warped = None, without_landmarks(matched)
    given: dict[int, Array] = {}
    if method == LANDMARKS:
        turns, given = chosen_landmarks(curves, matcher.turns, landmarks, by_hand)
        places, are_own = landmark_places(turns, matched, given)
        marks = Landmarks.of(turns, places, matched)
        warped = Warped(matched, marks.warps(places, matched), places, are_own)
    scoring = timing_scoring(warped.warps, TIMING_SCORES if method == ELASTIC else 0)
    aligner = Aligner(
        curves.grid, Stacking.of(curves), matcher, marks, scoring, stiffness is not None, len(given)
    )
    return Alignment(curves, aligner, warped)
