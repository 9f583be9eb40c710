"""How a user gives several channels: as the layers of an array, and with names for their values."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.naming import axis_name


def split_channels(array: Array, n_points: int | None, names: Sequence[str] = ()) -> dict[str, Array]:
    """Curves × points for each channel, from curves × points × channels or curves × channels × points.

    The numbers of points and of names tell which it is. Failing those, there are fewer channels than points.
    """
    fitting = [
        axis
        for axis in (2, 1)
        if n_points in (None, array.shape[3 - axis]) and len(names) in (0, array.shape[axis])
    ]
    if not fitting or not array.size:
        wanted = f", with {n_points:,} points" if n_points else ""
        wanted += f", for {len(names):,} names" * bool(names)
        raise InputError(f"The values must be curves × points × channels{wanted}, not {array.shape}.")
    layers = np.moveaxis(array, min(fitting, key=array.shape.__getitem__), 0)
    if len(set(names)) < len(names):
        raise InputError("Each channel needs a name of its own.")
    return dict(zip(names or [f"channel {at + 1}" for at in range(len(layers))], layers, strict=True))


def value_names_for(channels: Sequence[str], given: str | Mapping[str, str]) -> dict[str, str]:
    """By channel. A single name is that of the channel which it mentions, or else follows each channel's own."""
    if isinstance(given, Mapping):
        if unknown := [name for name in given if name not in channels]:
            raise InputError(f"There is no channel {unknown[0]!r}; the channels are {', '.join(channels)}.")
        return {name: own for name, text in given.items() if (own := axis_name("value_name", text))}
    if not (text := axis_name("value_name", given)):
        return {}
    mentioned = [name for name in channels if re.search(rf"(?<![\w/(]){re.escape(name)}(?!\w)", text, re.I)]
    if len(channels) == 1 or mentioned:
        return {max(mentioned or channels, key=len): text}
    return {name: f"{name} {text}" for name in channels}
