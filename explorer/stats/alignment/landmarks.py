"""Landmarks: which they are, where each curve has them, and the warps that take them to their mean places."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.alignment.matching import Matched
from explorer.stats.alignment.peaks import PEAK, Turn, main_turn, own_places, turn_near
from explorer.stats.alignment.warps import centring, identity, rows_at, through_landmarks
from explorer.stats.checks import Array, InputError, ReadOnlyArrays, float_array
from explorer.stats.curves import Curves
from explorer.stats.words import count

MOST_LANDMARKS, MOST_AUTOMATIC = 12, 5
LEAST_RELATIVE_PROMINENCE = 0.25  # of an automatic landmark, against the main one


@dataclass(frozen=True, eq=False)
class Landmarks(ReadOnlyArrays):
    """The `turns` of the mean that serve, and the `targets` to which the curves' own are brought."""

    turns: tuple[Turn, ...]
    targets: Array
    centre: Array

    @classmethod
    def of(cls, turns: tuple[Turn, ...], places: Array, matched: Matched) -> Landmarks:
        own = places[matched.varying] if matched.varying.any() else places
        targets = own.mean(axis=0)
        return cls(turns, targets, centring(through_landmarks(targets, own, matched.warps.shape[1] - 1)))

    def warps(self, places: Array, matched: Matched) -> Array:
        warps = rows_at(through_landmarks(self.targets, places, len(self.centre) - 1), self.centre)
        return np.where(matched.varying[:, None], warps, identity(warps))


def landmark_places(
    turns: tuple[Turn, ...], matched: Matched, by_hand: Mapping[int, Array]
) -> tuple[Array, Array]:
    """Curves × landmarks: the places, and whether each is the curve's own and not merely carried by its warp."""
    found = [own_places(turn, matched.smooth, matched.warps) for turn in turns]
    places, are_own = (np.column_stack(columns) for columns in zip(*found, strict=True))
    if (out_of_order := (np.diff(places) <= 0).any(axis=1)).any():
        places[out_of_order] = rows_at(matched.warps[out_of_order], np.array([turn.at for turn in turns]))
        are_own[out_of_order] = False
    for row, given in by_hand.items():
        places[row], are_own[row] = given, True
    return places, are_own


def chosen_landmarks(
    curves: Curves, turns: tuple[Turn, ...], landmarks: ArrayLike | None, by_hand: ArrayLike
) -> tuple[tuple[Turn, ...], dict[int, Array]]:
    """From `align`'s options: the landmarks, and the places that were given for some rows, which count from 0."""
    given: dict[int, Array] = {}
    if landmarks is None:
        chosen = _automatic(turns)
    else:
        places = _inside(curves, np.atleast_1d(float_array("landmarks", landmarks)))
        if places.shape[:-1] not in ((), (curves.n,)) or not 0 < places.shape[-1] <= MOST_LANDMARKS:
            raise InputError(
                f"landmarks must be 1 to {MOST_LANDMARKS} times, or a row of them for each of the {curves.n} curves."
            )
        given = dict(enumerate(places)) if places.ndim == 2 else {}
        chosen = _nearest_turns(turns, np.sort(np.atleast_2d(places).mean(axis=0)))
    given |= _rows_by_hand(curves, by_hand)
    for row, own in given.items():
        if len(own) != len(chosen) or (np.diff(own) <= 0).any():
            raise InputError(
                f"The landmarks of curve {curves.ids[row]} must be {count(len(chosen), 'time')}, in increasing order."
            )
    return chosen, given


def _automatic(turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    if (main := main_turn(turns)) is None:
        raise InputError(
            "The mean curve has no peak or trough to serve as a landmark: align the curves' slopes, "
            "give the landmarks' times, or choose elastic warps."
        )
    alike = [turn for turn in turns if turn.channel == main.channel and turn.sign in (main.sign, PEAK)]
    strong = [turn for turn in alike if turn.prominence >= LEAST_RELATIVE_PROMINENCE * main.prominence]
    strongest = sorted(strong, key=lambda turn: -turn.prominence)[:MOST_AUTOMATIC]
    return tuple(sorted(strongest, key=lambda turn: turn.at))


def _nearest_turns(turns: tuple[Turn, ...], places: Array) -> tuple[Turn, ...]:
    """All are in one channel. Of several places near one turn, only the nearest means it."""
    if (np.diff(places) == 0).any():
        raise InputError("Two landmarks have the same time: remove one of them.")
    if (main := main_turn(turns)) is not None:
        turns = tuple(turn for turn in turns if turn.channel == main.channel)
    near = [turn_near(turns, float(at)) for at in places]
    return tuple(
        turn if np.abs(places - turn.at).argmin() == index else Turn(float(places[index]))
        for index, turn in enumerate(near)
    )


def _rows_by_hand(curves: Curves, by_hand: ArrayLike) -> dict[int, Array]:
    if not (pairs := float_array("by_hand", by_hand)).size:
        return {}
    if pairs.shape[1:] != (2,) or not np.isin(pairs[:, 0], np.arange(1, curves.n + 1)).all():
        raise InputError(f"by_hand must be pairs of a row number from 1 to {curves.n} and a time.")
    rows, places = pairs[:, 0].astype(int) - 1, _inside(curves, pairs[:, 1])
    return {row: np.sort(places[rows == row]) for row in set(rows.tolist())}


def _inside(curves: Curves, times: Array) -> Array:
    """As places in (0, 1)."""
    start, stop = curves.grid[[0, -1]]
    if (outside := times[~((times > start) & (times < stop))]).size:
        raise InputError(
            f"A landmark must lie strictly between {start:g} and {stop:g}, and {outside[0]:g} does not."
        )
    return (times - start) / (stop - start)
