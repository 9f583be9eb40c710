"""`align` and its result."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.alignment.description import alignment_description
from explorer.stats.alignment.landmarks import Landmarks, chosen_landmarks, landmark_places
from explorer.stats.alignment.matching import matched_to_own_template
from explorer.stats.alignment.moving import moved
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
    Warping,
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
from explorer.stats.checks import Array, InputError, number_between, one_of, true_or_false
from explorer.stats.curves import Curves, centre, require_curves
from explorer.stats.headers import valued
from explorer.stats.memo import cached_property, remembered
from explorer.stats.progress import part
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
        Without a shared warp, they are the first channel's.
    method : str
        "elastic", "shift" or "landmarks".
    stiffness : float
        The λ that was used, in the first channel.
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
    warps_of
    timing
    transform
    partly_aligned
    """

    curves: Curves
    stacking: Stacking  # of the training curves
    warpings: tuple[Warping, ...]  # one for each channel, or one for all
    are_new: bool = False  # whether the template was made from other curves

    @property
    def method(self) -> str:
        return self.warpings[0].aligner.method

    @property
    def stiffness(self) -> float:
        return self.warpings[0].aligner.matcher.stiffness

    @property
    def is_by_channel(self) -> bool:
        return len(self.warpings) > 1

    def _warping_of(self, channel: str) -> Warping:
        self.curves.channel(channel)  # refuses an unknown one
        return self.warpings[self.curves.channels.index(channel) if self.is_by_channel else 0]

    @property
    def warps(self) -> Array:
        return self.warpings[0].warps

    def warps_of(self, channel: str) -> Array:
        """The `warps` of one channel."""
        return self._warping_of(channel).warps

    def _timing_columns(self) -> Columns:
        t_name = self.curves.t_name
        return side_by_side(*(own.aligner.timing_columns(own.warped, t_name) for own in self.warpings))

    @cached_property
    def aligned(self) -> Curves:
        timing, channels = self._timing_columns(), {}
        for name in self.curves.channels:
            own = self._warping_of(name)
            channels[name] = own.aligner.aligned(name, self.curves.channel(name), own.warped, timing)
        return Curves.of_channels(channels)

    def partly_aligned(self, amount: float) -> Curves:
        """The curves at t + amount × (γ(t) − t): as they came for 0, and aligned for 1."""

        def move(name: str) -> Curves:
            curves, grid = self.curves.channel(name), self.curves.grid
            return replace(curves, **moved(curves, grid + amount * (self.warps_of(name) - grid)))

        def move_all() -> Curves:
            return Curves.of_channels({name: move(name) for name in self.curves.channels})

        if amount in (0, 1):
            return self.aligned if amount else self.curves
        number_between("amount", amount, 0, 1)
        return remembered(self, "partly", move_all, version=amount)

    @property
    def mean_before(self) -> Array:
        return self.curves.values.mean(axis=0)

    @property
    def mean_after(self) -> Array:
        return self.aligned.values.mean(axis=0)

    @property
    def peaks(self) -> Array:
        places = [turn.at for own in self.warpings for turn in own.aligner.matcher.turns]
        return self.leading.aligner.times(np.array(places))

    @property
    def leading(self) -> Warping:
        """The first that has landmarks or peaks."""
        featured = (own for own in self.warpings if own.aligner.landmarks or own.aligner.matcher.turns)
        return next(featured, self.warpings[0])

    @property
    def leading_channel(self) -> str:
        """The one that has the landmarks and the main peak."""
        turn = main_turn(self.leading.aligner.matcher.turns)
        return self.curves.channels[self.warpings.index(self.leading) + (turn.channel if turn else 0)]

    @property
    def landmarks(self) -> Array:
        aligner = self.leading.aligner
        return aligner.times(np.zeros(0) if aligner.landmarks is None else aligner.landmarks.targets)

    @property
    def landmark_times(self) -> Array:
        return self.leading.aligner.times(self.leading.warped.places)

    @cached_property
    def typical_move(self) -> float:
        """The root mean square of γ(t) − t."""
        squares = [((own.warps - self.curves.grid) ** 2).mean(axis=0) for own in self.warpings]
        return float(np.sqrt(np.average(np.mean(squares, axis=0), weights=self.curves.weights)))

    @cached_property
    def variances(self) -> tuple[Array, Array]:
        """At each point, the mean squares of xᵢ − x̄ and of xᵢ − ȳ∘γᵢ⁻¹, where ȳ is the mean after alignment."""
        grid, total, left = self.curves.grid, np.zeros(self.curves.m), np.zeros(self.curves.m)
        for name, spread in zip(self.curves.channels, self.stacking.spreads, strict=True):
            values, mean = self.curves.channel(name).values, self.aligned.channel(name).values.mean(axis=0)
            retimed = np.array([np.interp(grid, warp, mean) for warp in self.warps_of(name)])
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

        `at` is a time near one of the `peaks` or `landmarks`, or "delay" for each warp's mean delay. By default it is
        the most prominent peak. The `channel` is by default the first that has a peak.
        """
        own = self.leading if channel is None else self._warping_of(channel)
        return timing_of(self.curves, own.aligner, own.warped, at, channel, level)

    def transform(self, curves: Curves) -> Alignment:
        """The alignment of new curves to the same template, after the preparation that the training curves had."""
        stacking = self.stacking
        prepared = stacking.prepared_channels(Replicates.of(stacking, curves).means)
        channels = dict(zip(stacking.names, prepared, strict=True))
        warpings = tuple(
            Warping(own.aligner, own.aligner.warp([channels[name] for name in own.aligner.channels]))
            for own in self.warpings
        )
        return Alignment(Curves.of_channels(channels), stacking, warpings, are_new=True)

    @property
    def has_moved(self) -> bool:
        return self.typical_move > UNMOVED * np.ptp(self.curves.grid)

    @property
    def method_words(self) -> str:
        return METHOD_WORDS[self.method] + " in each channel" * self.is_by_channel

    def conclusion(self) -> str:
        method, picked = self.method_words, self.curves.picked
        curves = count(self.curves.n, "curve") + (f" of {picked.name}" if picked and picked.others else "")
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
        } | {
            own.aligner.whose("stiffness λ"): own.aligner.matcher.stiffness
            for own in self.warpings
            if self.method == ELASTIC
        }

    def tables(self) -> list[ResultTable]:
        naming, grid, t_name = self.curves.naming, self.curves.grid, self.curves.t_name

        def scores() -> Columns:
            return naming.per_curve(self._timing_columns())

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

        def warps() -> Columns:
            each = (
                by_point(time_header(own.aligner.whose("warp"), t_name), own.warps) for own in self.warpings
            )
            return naming.per_curve(side_by_side(*each))

        def aligned() -> Columns:
            each = self.aligned.each_channel
            return naming.per_curve(
                side_by_side(*(by_point(valued("aligned", own.naming), own.values) for own in each))
            )

        about_scores = paragraph(
            "A row for each curve. Its mean delay is how much later than the mean curve it runs, on average.",
            "The timing scores are those of the warps' principal components."
            * any(len(own.aligner.scoring) for own in self.warpings),
        )
        return [
            ResultTable("Timing scores", about_scores, scores),
            ResultTable("Means before and after", "A row for each point.", means),
            ResultTable(
                "Warps",
                "A row for each curve: where it has what the mean aligned curve has at the column's point.",
                warps,
            ),
            ResultTable("Aligned curves", "A row for each curve, and a column for each point.", aligned),
        ]

    def method_description(self) -> str:
        return paragraph(
            alignment_description(self.leading.aligner, self.curves.t_name),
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
    shared_warp: bool = True,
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
        with every curve's own times. By default, the most prominent peaks. Without a `shared_warp`, these and
        `by_hand` are the first channel's, and the others get their most prominent peaks.
    by_hand : sequence of pairs
        A row number (from 1) and a time, for each landmark of the curves whose landmarks you place yourself.
    shared_warp : bool
        One warp keeps simultaneous values together, but a difference between groups in one channel can then show in
        another. Before comparing groups, set it to False, or use `prepare`: each channel is then aligned by itself.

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
    stacking = Stacking.of(curves)
    if true_or_false("shared_warp", shared_warp) or not curves.further_channels:
        return Alignment(
            curves, stacking, (_warping(curves, stacking, method, stiffness, landmarks, by_hand),)
        )
    warpings = []
    for index, (name, own) in enumerate(zip(curves.channels, curves.each_channel, strict=True)):
        given = (None, ()) if index else (landmarks, by_hand)
        alone = replace(Stacking.of(own), names=(name,))
        try:
            with part(index, len(curves.channels)):
                warpings.append(_warping(own, alone, method, stiffness, *given, curves.channels))
        except InputError as error:
            raise InputError(f"The channel {name!r}: {error}") from None
    return Alignment(curves, stacking, tuple(warpings))


def _warping(
    curves: Curves,
    stacking: Stacking,
    method: str,
    stiffness: float | None,
    landmarks: ArrayLike | None,
    by_hand: ArrayLike,
    separate_channels: tuple[str, ...] = (),
) -> Warping:
    """One warp for each curve, from all the channels of these `curves`."""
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
        curves.grid, stacking, matcher, marks, scoring, stiffness is not None, len(given), separate_channels
    )
    return Warping(aligner, warped)
