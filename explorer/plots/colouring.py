"""Colours curves or their points by any descriptive column: a few classes by the classes' colours, numbers by a ramp."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.plots import colors
from explorer.plots.colors import RAMP
from explorer.plots.common import class_keys
from explorer.plots.figures import ColorBar
from explorer.plots.layers import Layer
from explorer.stats.attributes import as_labels, as_numbers, holds_dates, is_text, present
from explorer.stats.checks import Array
from explorer.stats.design import UNLABELLED


@dataclass(frozen=True, eq=False)
class Colouring:
    """Give a layer the `shade` and the `palette`, and its figure the `keys` and the `color_bar`."""

    shade: Array
    palette: colors.Palette
    keys: list[Layer]
    color_bar: ColorBar | None

    @classmethod
    def of(cls, name: str, entries: Array) -> Colouring:
        """A gap is grey."""
        there = present(entries)
        is_number = not (is_text(entries) or holds_dates(entries))
        if is_number and len(np.unique(numbers := as_numbers(entries, name=name)[there])) > len(
            colors.CLASSES
        ):
            low, high = float(numbers.min()), float(numbers.max())
            places = np.zeros(len(entries))
            places[there] = 1 + np.round((numbers - low) / (high - low) * (len(RAMP) - 1))
            return cls(
                (places + 0.5) / (len(RAMP) + 1), (colors.GREY, *RAMP), [], ColorBar(RAMP, (low, high), name)
            )
        return cls.of_labels(
            entries if there.all() else np.where(there, as_labels(entries), UNLABELLED), len(entries)
        )

    @classmethod
    def of_labels(cls, labels: Array | None, n: int) -> Colouring:
        """By class, however many there are. Without classes, all `n` are blue."""
        if labels is None:
            return cls(np.full(n, 0.5), (colors.BLUE,), [], None)
        classes, index = np.unique(labels, return_inverse=True)
        palette = tuple(colors.class_colors(classes.tolist()).values())
        return cls((index + 0.5) / len(palette), palette, class_keys(classes.tolist(), palette), None)
