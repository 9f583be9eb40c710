"""Finds the rows that hold the channels of one curve."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explorer.data.cells import factorize
from explorer.data.draft import Draft
from explorer.data.names import some_of
from explorer.data.options import NONE, Unclear
from explorer.data.roles import Descriptor, merge_spellings
from explorer.stats.checks import Array

MOST_CHANNELS = 200


class Pairing(NamedTuple):
    """`rows` is channels × curves. `by_order` says that the keys did not settle it, and the rows' order did."""

    rows: Array
    by_order: bool

    def unpaired(self, n_rows: int) -> Array:
        return np.setdiff1d(np.arange(n_rows), self.rows)


def require_channels(count: int) -> None:
    if count > MOST_CHANNELS:
        raise Unclear(f"That makes {count:,} channels, and the limit is {MOST_CHANNELS}.", "channels")


def paired_rows(channel: Array, keys: Sequence[Array]) -> Pairing:
    """All are codes from 0. A key is passed over if the channels mostly disagree on it, as they do on a unit."""
    curve = np.zeros(len(channel), int)
    best = _pairing(channel, curve)
    for codes in keys:
        if not best.by_order:
            break
        finer = factorize(curve * (codes.max() + 1) + codes)[0]
        if 2 * (found := _pairing(channel, finer)).rows.size > best.rows.size:
            curve, best = finer, found
    if best.by_order and best.rows.size < len(channel):
        raise Unclear(
            "The channels have different numbers of curves, and no column says which belong together.",
            "channels",
        )
    return best


def _pairing(channel: Array, key: Array) -> Pairing:
    """Rows with one key are paired in their order."""
    import pandas as pd

    turn = pd.Series(key).groupby([channel, key]).cumcount().to_numpy()
    curve, distinct = factorize(key * (turn.max() + 1) + turn)
    rows = np.full((channel.max() + 1, len(distinct)), -1)
    rows[channel, curve] = np.arange(len(channel))
    return Pairing(rows[:, (rows >= 0).all(axis=0)], bool(turn.any()))


def part_into_channels(draft: Draft, naming: Descriptor) -> None:
    """The draft has a row for each channel of each curve, and `naming` says which channel that is."""
    merged = np.array(
        merge_spellings(naming.codes, naming.texts, draft.choices.spelling, draft.notes), object
    )
    channel, names = factorize(merged[naming.codes])
    if not len(names):
        raise Unclear("Read this way it has no curves that could be channels.", "channels")
    if "" in names:
        raise Unclear(f"Some values have no entry under {naming.title}, and so no channel.", "channels")
    require_channels(len(names))
    others = [one for one in draft.descriptors if one is not naming]
    keys = sorted(others, key=lambda one: (one.role != "ids", one.measured, -one.kinds))
    rows, by_order = pairing = paired_rows(channel, [one.codes for one in keys])
    if len(lone := pairing.unpaired(len(channel))):
        whose = list(dict.fromkeys(keys[0].texts[code] for code in keys[0].codes[lone]))
        draft.left_out.append(f"Left out for lacking a channel: {some_of(whose)}.")
    if by_order:
        draft.left_out.append("No column names each curve, so its channels were matched in the file's order.")
    shared = [one for one in others if (one.codes[rows] == one.codes[rows[0]]).all()]
    _drop_descriptors(draft, [one for one in others if one not in shared], channel)
    draft.descriptors = [replace(one, codes=one.codes[rows[0]]) for one in shared]
    draft.values = draft.values[rows.ravel()]
    draft.filled = None if draft.filled is None else draft.filled[rows.ravel()]
    draft.channels = [f"{naming.title} {name}" if naming.numeric else name for name in names]


def _drop_descriptors(draft: Draft, differing: Sequence[Descriptor], channel: Array) -> None:
    """They describe one channel, and not the whole curve."""
    for one in differing:
        follows_channel = len(set(zip(channel, one.codes, strict=True))) == channel.max() + 1
        chosen = draft.choices.labels in (one.title, str(one.place + 1))
        if chosen or (one.role == "labels" and not draft.choices.labels and not follows_channel):
            answers = {NONE: "None"}
            raise Unclear(f"The channels of one curve differ in their {one.title}.", "labels", answers)
        if draft.choices.ids in (one.title, str(one.place + 1)):
            draft.choices = replace(draft.choices, ids="")
    if titles := some_of([one.title for one in differing]):
        draft.notes.append(f"Not kept, since a curve's channels differ in them: {titles}.")
