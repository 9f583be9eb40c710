"""The peaks and troughs of the mean aligned curve, and where each curve has its own."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.alignment.warps import identity, rows_at, vertex_offsets
from explorer.stats.checks import Array

LEAST_PROMINENCE = 0.05  # of the mean's range
STANDARD_ERRORS = 3  # by which the mean must turn
MOST_TURNS = 12  # in a channel
SNAP = 0.05  # of the range: a time this near a turn means that turn
PEAK, TROUGH, PLAIN = 1, -1, 0


@dataclass(frozen=True)
class Turn:
    """A peak or a trough of the mean, `at` a place in [0, 1]; or a PLAIN place, which only the warps carry over.

    From `start` to `stop` the mean is within half the turn's `prominence`, which is a share of its range,
    and has no other turn.
    """

    at: float
    sign: int = PLAIN
    channel: int = 0
    start: float = 0
    stop: float = 0
    prominence: float = 0

    @property
    def kind(self) -> str:
        return {PEAK: "peak", TROUGH: "trough", PLAIN: "point"}[self.sign]


def turns_of(aligned: Array) -> tuple[Turn, ...]:
    """By channel and then in order of t. `aligned` is smooth curves × channels × even points."""
    from scipy.signal import find_peaks

    turns: list[Turn] = []
    for channel, values in enumerate(aligned.swapaxes(0, 1)):
        mean, cells = values.mean(axis=0), values.shape[1] - 1
        found = []
        for sign in (PEAK, TROUGH):
            tops, about = find_peaks(sign * mean, prominence=LEAST_PROMINENCE * np.ptp(mean), width=0)
            for index, top in enumerate(tops):
                rises = sign * (
                    values[:, [top]] - values[:, [about["left_bases"][index], about["right_bases"][index]]]
                )
                if (rises.mean(axis=0) * np.sqrt(len(rises)) > STANDARD_ERRORS * rises.std(axis=0)).all():
                    at = top + vertex_offsets(*sign * mean[top - 1 : top + 2])
                    start, stop = about["left_ips"][index] / cells, about["right_ips"][index] / cells
                    prominence = about["prominences"][index] / np.ptp(mean)
                    found.append(Turn(float(at / cells), sign, channel, start, stop, prominence))
        strongest = sorted(found, key=lambda turn: -turn.prominence)[:MOST_TURNS]
        turns += [_between_neighbours(turn, found) for turn in sorted(strongest, key=lambda turn: turn.at)]
    return tuple(turns)


def _between_neighbours(turn: Turn, others: list[Turn]) -> Turn:
    """Or the higher of two peaks on one hill would claim the other too."""
    start = max([turn.start, *(other.at for other in others if other.at < turn.at)])
    stop = min([turn.stop, *(other.at for other in others if other.at > turn.at)])
    return replace(turn, start=start, stop=stop)


def main_turn(turns: tuple[Turn, ...]) -> Turn | None:
    """The most prominent peak of the first channel that has turns, unless a trough is twice as prominent."""
    return max(
        turns,
        key=lambda turn: (-turn.channel, turn.prominence * (2 if turn.sign == PEAK else 1)),
        default=None,
    )


def turn_near(turns: tuple[Turn, ...], at: float) -> Turn:
    nearest = min(turns, key=lambda turn: abs(turn.at - at), default=None)
    return nearest if nearest is not None and abs(nearest.at - at) <= SNAP else Turn(at)


def own_places(turn: Turn, smooth: Array, warps: Array) -> tuple[Array, Array]:
    """Where each curve has this turn, and whether it has one. If not, the place is where its warp takes the mean's.

    The warp only says where to look, so a stiff one does not pull the places together.
    """
    carried, start, stop = rows_at(warps, np.array([turn.at, turn.start, turn.stop])).T
    values, places, rows = turn.sign * smooth[:, turn.channel], identity(smooth)[1:-1], np.arange(len(smooth))
    left, middle, right = values[:, :-2], values[:, 1:-1], values[:, 2:]
    is_top = (middle > left) & (middle >= right) & (places >= start[:, None]) & (places <= stop[:, None])
    top, found = np.where(is_top, middle, -np.inf).argmax(axis=1), is_top.any(axis=1)
    own = places[top] + places[0] * vertex_offsets(left[rows, top], middle[rows, top], right[rows, top])
    return np.where(found, own, carried), found
