"""One meaning for each colour, from Okabe and Ito's set, which colour-blind readers can tell apart."""

from collections.abc import Sequence

import numpy as np

INK = "#1c2333"  # theory and truth
GREY = "#98a1b0"
FAINT = "#d5dae2"
BLUE, ORANGE, GREEN, PURPLE, SKY, AMBER = "#0072b2", "#d55e00", "#009e73", "#b5549a", "#56b4e9", "#e69f00"
OTHER_CLASSES = "#858585"
CLASSES = (BLUE, ORANGE, GREEN, PURPLE, SKY, AMBER, "#6b4f2a", OTHER_CLASSES)

Palette = tuple[str, ...]


def gradient(*stops: str, size: int = 64) -> Palette:
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    at = np.linspace(0, len(stops) - 1, size)
    blended = np.array([np.interp(at, range(len(stops)), channel) for channel in channels]).round().T
    return tuple("#" + bytes(color.astype(np.uint8)).hex() for color in blended)


HEAT = gradient("#fdf6d8", "#c7e9b4", "#41b6c4", "#2c7fb8", "#253494", "#0b1d51")
SPREAD = gradient("#fff7f3", "#fcc5c0", "#f768a1", "#ae017e", "#49006a")
DISTANCE = gradient("#c9d6e3", "#8fb0d0", "#7a6bb0", "#b02f7c", "#6e0033")
RAMP = gradient("#f0c648", "#41b6c4", "#2c7fb8", "#253494")  # for curves or points, by a number
SEQUENCE = gradient("#9ed9c5", GREEN, "#00442f")


def class_colors(classes: Sequence[object], shown: Sequence[object] | None = None) -> dict[object, str]:
    """A colour for each class, which it keeps while only some are `shown`.

    No more than eight colours can be told apart. Of more classes, the first seven shown get one, and the rest are grey.
    """
    if len(classes) <= len(CLASSES):
        return dict(zip(classes, CLASSES, strict=False))
    shown = classes if shown is None else shown
    own = {label: color for label, color in zip(classes, CLASSES[:-1], strict=False) if label in shown}
    spare = [color for color in CLASSES if color not in own.values()]
    lent = zip((label for label in shown if label not in own), spare, strict=False)
    return dict.fromkeys(classes, OTHER_CLASSES) | own | dict(lent)
