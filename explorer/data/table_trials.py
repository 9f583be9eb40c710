"""Trials of unequal length within one table, and how they differ from visits, dropout and fragments."""

import re

import numpy as np

from explorer.data.cells import require_dimensions
from explorer.data.draft import Draft
from explorer.data.moments import Scale
from explorer.data.options import FIRST_VISIT, OWN_GRID, PERCENT, Unclear
from explorer.data.trials import KEEP, STRETCH, UNEVEN, are_unequal, choice_of_grid
from explorer.stats.checks import Array
from explorer.stats.column_names import is_spectral
from explorer.stats.gaps import DENSE_POINTS
from explorer.stats.grids import nearest_indices
from explorer.stats.memo import cached_property

EVEN_STEPS = 0.9  # the share of a recording's steps that have the usual length
APART = 0.2  # of the table's range; a recording that covers less has its own stretch of a running clock
REACH = 0.75  # of a step: how far from a value a stretched point may lie
_FOLLOW_UP = re.compile(r"(?<![a-z])(age|date|visit|(hour|hr|day|week|month|year|yr)s?|h)(?![a-z])")
_RECORDING = re.compile(r"(?<![a-z])(frames?|samples?|m?s|m?sec|seconds?)(?![a-z])")


class Recordings:
    """Where each trial of a table starts and ends. `trial` counts from 0, and has an entry for each value.

    They are `numbered` if a column of trials parts what would otherwise be one curve.
    """

    def __init__(self, trial: Array, t: Array, t_name: str, *, numbered: bool = False) -> None:
        self.trial, self.t, self.t_name, self.numbered = trial, t, t_name.casefold(), numbered
        n = trial.max(initial=-1) + 1
        self.start_of, self.end_of = np.full(n, np.inf), np.full(n, -np.inf)
        np.minimum.at(self.start_of, trial, t)
        np.maximum.at(self.end_of, trial, t)
        lasting = self.start_of < self.end_of
        self.starts, self.ends = self.start_of[lasting], self.end_of[lasting]

    def differ(self) -> bool:
        """Whether they cover different times, and most have enough points to be stretched."""
        if not len(self.starts) or not (np.ptp(self.starts) or np.ptp(self.ends)):
            return False
        return bool(np.median(self.points()) >= DENSE_POINTS)

    def points(self) -> Array:
        """How many times each has. Channels share theirs."""
        counts = np.bincount(self._steps[0]) + 1
        return counts[counts > 1]

    @cached_property
    def _steps(self) -> tuple[Array, Array]:
        """The trial and the length of each step from one time to the next."""
        order = np.lexsort((self.t, self.trial))
        trial, steps = self.trial[order], np.diff(self.t[order])
        within = (trial[1:] == trial[:-1]) & (steps > 0)
        return trial[1:][within], steps[within]

    def may_be_trials(self) -> bool:
        if not len(self.starts) or is_spectral(self.t_name) or _FOLLOW_UP.search(self.t_name):
            return False
        typical = np.argsort(self.starts + self.ends)[len(self.starts) // 2]
        if not are_unequal(self.starts, self.ends, (self.starts[typical], self.ends[typical])):
            return False
        return self.differ() and self._are_even() and not (self._have_dropout() or self._are_fragments())

    def _are_even(self) -> bool:
        """An instrument keeps a steady rate, and visits do not."""
        trial, steps = self._steps
        usual = (self.end_of - self.start_of)[trial] / np.bincount(trial)[trial]
        return bool(np.mean(np.abs(steps - usual) < UNEVEN * usual) >= EVEN_STEPS)

    @property
    def _slack(self) -> float:
        return UNEVEN * float(np.median(self._steps[1]))

    def _have_dropout(self) -> bool:
        """A study has a planned end, which many reach. Among trials, only the longest does, but for a tie."""
        first, last, n = self.starts.min(), self.ends.max(), len(self.starts)
        complete = np.count_nonzero((self.starts < first + self._slack) & (self.ends > last - self._slack))
        some_left_early = (self.ends - self.starts).min() < (last - first) / 2
        return bool(complete >= (max(2, n / 10) if some_left_early else max(4, n / 3)))

    def _are_fragments(self) -> bool:
        """Windows on one common axis start in different places, and each covers a good part of it."""
        if self.numbered or np.ptp(self.starts) <= 2 * self._slack or _RECORDING.search(self.t_name):
            return False
        return bool(np.median(self.ends - self.starts) > APART * (self.ends.max() - self.starts.min()))

    def question(self) -> Unclear:
        shortest, longest = np.lexsort((self.starts, self.ends))[[0, -1]]
        spans = np.c_[self.starts, self.ends]
        return Unclear(
            choice_of_grid("curve", spans[shortest], spans[longest], "filled in"), "grid", STRETCH | KEEP
        )


def is_to_stretch(draft: Draft, recordings: Recordings) -> bool:
    """Raises the question if the options do not answer it."""
    if grid := draft.wanted_grid:
        return grid != OWN_GRID and (recordings.differ() if grid == PERCENT else recordings.may_be_trials())
    if draft.choices.origin != FIRST_VISIT and recordings.may_be_trials():
        raise recordings.question()
    return False


def stretch(draft: Draft, recordings: Recordings, curve: Array, y: Array, n: int) -> None:
    """Gives the draft its `n` curves, each at the same shares of its trial. The arrays match those of `recordings`."""
    trial, points = recordings.trial, recordings.points()
    lengths = (recordings.end_of - recordings.start_of)[trial]
    share = (recordings.t - recordings.start_of[trial]) / np.where(lengths > 0, lengths, 1)
    grid = np.linspace(0, 1, int(np.median(points)))
    require_dimensions(n, len(grid))
    draft.values, draft.scale = np.full((n, len(grid)), np.nan), Scale(grid, "t")
    order = np.lexsort((share, curve))
    order = order[~np.isnan(y[order])]
    for own in filter(len, np.split(order, np.flatnonzero(np.diff(curve[order])) + 1)):
        draft.values[curve[own[0]]] = _at(grid, share[own], y[own])
    draft.stretched_from = points.tolist()


def _at(grid: Array, own: Array, y: Array) -> Array:
    """Values that are missing leave a gap, so that it is marked when it is filled."""
    reach = REACH * np.median(np.diff(own)) if len(own) > 1 else 0
    is_near = np.abs(own[nearest_indices(own, grid)] - grid) <= reach
    return np.where(is_near, np.interp(grid, own, y), np.nan)


def stretch_if_trials(draft: Draft, curve: Array, t: Scale, y: Array, n: int) -> bool:
    """For curves that are each a trial of their own, and have no gaps in `y`."""
    recordings = Recordings(curve, t.points, t.name)
    if wanted := is_to_stretch(draft, recordings):
        stretch(draft, recordings, curve, y, n)
    return wanted


def stretch_ragged_ends(draft: Draft) -> None:
    """For curves on one grid, whose cells are empty after a trial has ended."""
    n, m = draft.values.shape
    if m < DENSE_POINTS or not np.isnan(draft.values[:, [0, -1]]).any():
        return
    scale = draft.scale or Scale(np.arange(1.0, m + 1), "")
    if np.isfinite(scale.points).all():
        curve, point = np.nonzero(~np.isnan(draft.values))
        stretch_if_trials(draft, curve, Scale(scale.points[point], scale.name), draft.values[curve, point], n)
