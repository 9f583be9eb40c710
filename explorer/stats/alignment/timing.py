"""When each curve has a peak of the mean, and whether the classes differ in that."""

from __future__ import annotations

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from explorer.stats.alignment.contrasts import Contrast, contrasts
from explorer.stats.alignment.description import alignment_description
from explorer.stats.alignment.peaks import PEAK, PLAIN, Turn, main_turn, own_places, turn_near
from explorer.stats.alignment.step import Aligner, Warped, span_header, span_text, time_header
from explorer.stats.alignment.warps import values_at
from explorer.stats.axis_words import point_text
from explorer.stats.checks import Array, InputError, number_between
from explorer.stats.classes import known_classes
from explorer.stats.curves import Curves
from explorer.stats.design import ClusterLabels, Design
from explorer.stats.headers import class_texts, level_text, limit_columns, valued
from explorer.stats.memo import cached_property
from explorer.stats.naming import Calendar, split_unit
from explorer.stats.preparation.operations import Smooth
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import count, listing, number, p_value_text, paragraph

DELAY = "delay"
MOST_COMPARED = 20  # classes


@dataclass(frozen=True, eq=False)
class Timing(Result):
    """Each curve's own time of one feature, and the differences between the classes.

    Attributes
    ----------
    times : ndarray
        In t's units: when each curve has the feature, or its mean delay. A flat curve has NaN.
    are_own : ndarray
        False for a curve that has no such peak itself. Its time is where its warp takes the mean's.
    classes, means : tuple and ndarray
        The classes, and each one's mean time over its subjects.
    differences, intervals, p_values : ndarray
        For each pair of classes, the later in `classes` less the earlier. They allow for the number of pairs.
    p_value : float or None
        The least of those, which tests whether any classes differ.
    """

    curves: Curves
    aligner: Aligner
    turn: Turn | None
    feature: str  # as in "the peak"
    times: Array
    are_own: Array
    level: float

    @cached_property
    def rows(self) -> Array:
        """Those that count towards the classes' means."""
        known = known_classes(self.curves.classes)
        return np.flatnonzero(~np.isnan(self.times) & (self.curves.in_classes(*known) if known else True))

    @cached_property
    def design(self) -> Design:
        return self.curves.design.select(self.rows)

    @cached_property
    def classes(self) -> tuple:
        return () if self.curves.labels is None else tuple(np.unique(self.curves.labels[self.rows]).tolist())

    @cached_property
    def subject_times(self) -> list[Array]:
        """For each class, the mean of each subject's curves in it."""
        times = self.design.average(self.times[self.rows])
        return [times[self.design.cells.group == group] for group in range(len(self.design.sizes))]

    @property
    def means(self) -> Array:
        return np.array([times.mean() for times in self.subject_times])

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """In shares of the range."""
        if not 1 < len(self.classes) <= MOST_COMPARED or isinstance(self.curves.labels, ClusterLabels):
            return []
        return contrasts(self.times[self.rows] / np.ptp(self.curves.grid), self.design, self.level)

    @property
    def differences(self) -> Array:
        return np.ptp(self.curves.grid) * np.array([pair.difference for pair in self.contrasts])

    @property
    def intervals(self) -> Array:
        return np.ptp(self.curves.grid) * np.array(
            [(pair.low, pair.high) for pair in self.contrasts]
        ).reshape(-1, 2)

    @property
    def p_values(self) -> Array:
        return np.array([pair.p_value for pair in self.contrasts])

    @property
    def p_value(self) -> float | None:
        return float(self.p_values.min()) if self.contrasts else None

    @property
    def class_names(self) -> list[str]:
        return class_texts(self.curves.naming, self.classes) or ["all curves"]

    @property
    def quantity(self) -> str:
        return self.aligner.whose("mean delay") if self.turn is None else f"time of {self.feature}"

    def time_text(self, time: float) -> str:
        return (
            span_text(time, self.curves.t_name)
            if self.turn is None
            else point_text(self.curves.t_name, self.curves.grid, time)
        )

    def overall_sentence(self) -> str:
        times = self.times[~np.isnan(self.times)]
        first, last = self.time_text(times.min()), self.time_text(times.max())
        if self.turn is None:
            delays = (
                self.aligner.whose("The mean delays")
                if self.aligner.separate_channels
                else "The curves' mean delays"
            )
            return f"{delays} run from {first} to {last}."
        mean = self.time_text(np.concatenate(self.subject_times).mean())
        return f"On average {self.feature} comes at {mean}; the earliest is at {first}, and the latest at {last}."

    def comparison_sentence(self) -> str:
        if not self.contrasts:
            if isinstance(self.curves.labels, ClusterLabels):
                return "The classes are clusters that were found in these curves, so they are not tested."
            if len(self.classes) > MOST_COMPARED:
                return (
                    f"No more than {MOST_COMPARED} classes are compared, and there are {len(self.classes):,}."
                )
            return "No two classes have two subjects each, so none are compared." * (len(self.classes) > 1)
        clearest = int(self.p_values.argmin())
        pair = self.contrasts[clearest]
        difference = self.differences[clearest]
        limits = self.intervals[clearest]
        early, late = (
            self.class_names[group] for group in (pair.first, pair.second)[:: 1 if difference >= 0 else -1]
        )
        low, high = limits if difference >= 0 else -limits[::-1]
        size = (
            f"{span_text(abs(difference), self.curves.t_name)} earlier for {early} than for {late} "
            f"({level_text(self.level)} interval: {number(low)} to {number(high)}; {p_value_text(pair.p_value)})"
        )
        subject = "the curves run" if self.turn is None else "it comes"
        among = f" This is the clearest of {len(self.contrasts)} pairs." * (len(self.contrasts) > 1)
        if pair.p_value <= 1 - self.level:
            return f"{subject.capitalize()} {size}.{among}"
        return f"The classes do not clearly differ: {subject} {size}.{among}"

    def caveats(self) -> str:
        flat = np.isnan(self.times)
        small = [self.class_names[at] for at in np.flatnonzero(self.design.sizes < 2)]
        carried = np.count_nonzero(~self.are_own & ~flat) * self.seeks_own
        unlabelled = np.count_nonzero(~flat) - len(self.rows)
        kind = self.turn.kind if self.turn else ""
        return paragraph(
            f"For {count(int(carried), 'curve')} with no such {kind}, the time is read from the warp."
            * bool(carried),
            "Between visits the curves are predicted, which draws their times a little together."
            * self.curves.sparse,
            f"Without a time: {count(int(flat.sum()), 'flat curve')}." * bool(flat.any()),
            f"Not compared: {count(int(unlabelled), 'curve')} without a class." * bool(unlabelled),
            f"Not compared, with one subject only: {listing(small)}." if small and self.contrasts else "",
        )

    def conclusion(self) -> str:
        return paragraph(self.overall_sentence(), self.comparison_sentence(), self.caveats())

    def key_figures(self) -> dict[str, Any]:
        t_name, times = self.curves.t_name, np.concatenate(self.subject_times)
        figures = {
            self._header(f"average {self.quantity}"): times.mean(),
            span_header("its standard deviation", t_name): times.std(ddof=min(1, len(times) - 1)),
        }
        return figures | (
            {} if self.p_value is None else {"p-value for equal timing in the classes": self.p_value}
        )

    def _header(self, name: str) -> str:
        return (span_header if self.turn is None else time_header)(name, self.curves.t_name)

    @property
    def channel(self) -> str:
        """The one that has the feature."""
        return _channel_name(self.curves, self.aligner, self.turn.channel if self.turn else 0)

    @property
    def measured(self) -> Curves:
        return self.curves.channel(self.channel)

    @property
    def place(self) -> float | None:
        """Where the mean aligned curve has the feature."""
        return None if self.turn is None else float(self.aligner.times(self.turn.at))

    @property
    def seeks_own(self) -> bool:
        """Whether each curve's own peak or trough was looked for."""
        return self.turn is not None and self.turn.sign != PLAIN

    @property
    def heights(self) -> Array:
        """Each curve's value at its time."""
        return values_at(self.measured.values, self.curves.grid, np.nan_to_num(self.times)[:, None])[:, 0]

    def tables(self) -> list[ResultTable]:
        about_pairs = (
            "A row for each pair of classes. A positive difference means that the first is later. "
            "The limits and p-values allow for the number of pairs."
        )
        about_classes = "A row for each class. A subject's curves in one class were averaged."
        return [
            ResultTable(
                "Time of each curve", f"A row for each curve, with its {self.quantity}.", self._curve_columns
            ),
            *[ResultTable("Differences in timing", about_pairs, self._pair_columns)] * bool(self.contrasts),
            *[ResultTable("Timing by class", about_classes, self._class_columns)] * bool(self.classes),
        ]

    def _curve_columns(self) -> Columns:
        columns: dict[str, Any] = {self._header(self.quantity): self.times}
        if self.turn is not None:
            if (calendar := Calendar.of(self.curves.t_name)) is not None:
                dates = calendar.dates(np.nan_to_num(self.times))
                columns[f"date of {self.feature}"] = np.where(
                    np.isnan(self.times), np.datetime64("NaT", "ms"), dates
                )
            columns[valued("value there", self.measured.naming)] = np.where(
                np.isnan(self.times), np.nan, self.heights
            )
            if not self.are_own.all():
                columns["found in the curve itself"] = self.are_own
        return self.curves.naming.per_curve(columns)

    def _pair_columns(self) -> Columns:
        difference = span_header("the difference", self.curves.t_name)
        return {
            "first class": [self.class_names[pair.second] for pair in self.contrasts],
            "second class": [self.class_names[pair.first] for pair in self.contrasts],
            span_header(f"difference in the {self.quantity}", self.curves.t_name): self.differences,
            **limit_columns(difference, self.intervals.T, self.level),
            "p-value": self.p_values,
        }

    def _class_columns(self) -> Columns:
        spreads = [times.std(ddof=1) if len(times) > 1 else np.nan for times in self.subject_times]
        columns: dict[str, Any] = {
            self.curves.naming.label_name: self.classes,
            "subjects": self.design.sizes,
            self._header(f"average {self.quantity}"): self.means,
        }
        return columns | (
            {}
            if np.isnan(spreads).all()
            else {span_header("standard deviation", self.curves.t_name): spreads}
        )

    def method_description(self) -> str:
        alignment = alignment_description(self.aligner, self.curves.t_name)
        return paragraph(alignment, self._definition(), self._test_sentences() if self.contrasts else "")

    def _definition(self) -> str:
        if self.turn is None:
            return "A curve's mean delay was the average, over the range, of its warp less the identity."
        if self.turn.sign == PLAIN or self.feature.startswith("landmark"):
            return f"A curve's time was where its warp takes {self.feature} of the mean aligned curve."
        half = "upper" if self.turn.sign == PEAK else "lower"
        return (
            f"A curve's time was that of its own smoothed {self.turn.kind}, sought where its warp takes the {half} half of "
            f"that {self.turn.kind} of the mean aligned curve, as far as the next turns. "
            "If it had none there, the time was read from its warp."
        )

    def _test_sentences(self) -> str:
        design = self.design
        if not design.paired:
            test = "Welch's t-test and interval (Welch, 1947)"
        elif design.cells.n == design.n_subjects * len(design.sizes):
            test = "the paired t-test and interval"
        else:
            test = (
                "a t-test and interval whose variance sums each subject's contribution to the difference, so that "
                "both paired and unpaired subjects count, with degrees of freedom as in Welch (1947)"
            )
        return paragraph(
            "Each subject's times in one class were averaged." * design.repeated,
            f"The classes' mean times ({design.describe()}) were compared by {test}.",
            f"The p-values and intervals have Bonferroni's correction for {len(self.contrasts)} pairs."
            * (len(self.contrasts) > 1),
        )


def timing_of(
    curves: Curves,
    aligner: Aligner,
    warped: Warped,
    at: float | str | None,
    channel: str | None,
    level: float,
) -> Timing:
    level, matched = number_between("level", level, 0, 1), warped.matched
    if not matched.varying.any():
        raise InputError(f"{aligner.whose('All the curves')} are flat, so they have no timing.")
    marks = () if aligner.landmarks is None else aligner.landmarks.turns
    turn = _chosen_turn(curves, marks or aligner.matcher.turns, at, channel, aligner)
    if turn is None:
        feature, times, are_own = "the whole curve", np.ptp(curves.grid) * warped.delays, matched.varying
    elif turn in marks:
        index = marks.index(turn)
        feature = aligner.whose(f"landmark {index + 1}")
        times = aligner.times(warped.places[:, index])
        are_own = warped.are_own[:, index]
    else:
        places, are_own = own_places(turn, matched.smooth, warped.warps)
        feature, times = _feature_name(curves, turn, aligner), aligner.times(places)
    return Timing(curves, aligner, turn, feature, np.where(matched.varying, times, np.nan), are_own, level)


def _channel_name(curves: Curves, aligner: Aligner, index: int) -> str:
    """`index` counts among the aligner's own. A single channel of new curves may have another name than in training."""
    return (aligner.channels if curves.further_channels else curves.channels)[index]


def _chosen_turn(
    curves: Curves, turns: tuple[Turn, ...], at: float | str | None, channel: str | None, aligner: Aligner
) -> Turn | None:
    if channel is not None:
        turns = tuple(turn for turn in turns if _channel_name(curves, aligner, turn.channel) == channel)
    if at is None or (isinstance(at, str) and at == DELAY):
        return None if at else main_turn(turns)
    start, stop = curves.grid[[0, -1]]
    if isinstance(at, bool) or not isinstance(at, Real) or not start <= float(at) <= stop:
        raise InputError(f'at must be "delay" or a time from {start:g} to {stop:g}, not {at!r}.')
    place = (float(at) - start) / (stop - start)
    if aligner.landmarks is not None and turns:
        targets = dict(zip(aligner.landmarks.turns, aligner.landmarks.targets, strict=True))
        return min(turns, key=lambda turn: abs(targets[turn] - place))
    turn = turn_near(turns, place)
    if channel is None or aligner.separate_channels:
        return turn
    return replace(turn, channel=curves.channels.index(channel))


def _feature_name(curves: Curves, turn: Turn, aligner: Aligner) -> str:
    """As in "the peak", or "the second peak of knee" where there are several."""
    if turn.sign == PLAIN:
        point = point_text(curves.t_name, curves.grid, float(aligner.times(turn.at)))
        return aligner.whose(f"the mean's point {point}")
    alike = [
        other for other in aligner.matcher.turns if (other.sign, other.channel) == (turn.sign, turn.channel)
    ]
    name = f"the {turn.kind}" if len(alike) == 1 else f"{turn.kind} {alike.index(turn) + 1}"
    own = curves.channel(channel := _channel_name(curves, aligner, turn.channel))
    if any(isinstance(step, Smooth) and step.derivative for step in own.preparation):
        return f"{name} of the {split_unit(own.value_name)[0]}"
    return name + f" of {channel}" * (len(curves.channels) > 1)
