"""The settings of an alignment, which is both a page and a step of preparation."""

from collections.abc import Callable
from typing import Any

from explorer.reactive import Number, Numbers, Toggle
from explorer.stats.alignment.elastic import STIFFNESS_RANGE
from explorer.stats.alignment.landmarks import MOST_LANDMARKS
from explorer.stats.alignment.step import ELASTIC, LANDMARKS
from explorer.stats.curves import Curves

MOST_BY_HAND = 1500  # so that a link can hold them


def monotone_toggle(default: Any) -> Toggle:
    return Toggle(
        default,
        reset_by=("data",),
        label="Monotone",
        doc="For curves that can only rise or only fall, such as heights. Their slopes then never change sign.",
    )


def stiffness_slider(automatic: Callable[[Any], float], default: Any = None) -> Number:
    return Number(
        default,
        (1e-6, 1e6),
        softbounds=(STIFFNESS_RANGE[0] / 10, STIFFNESS_RANGE[1] * 10),
        log=True,
        automatic=automatic,
        reset_by=("data",),
        label="Warps' stiffness λ",
        doc="A larger λ keeps the warps closer to no warp at all. Automatic: from the noise and the warps' spread.",
    )


def landmarks_box(default: Any = None) -> Numbers:
    return Numbers(
        default,
        most=MOST_LANDMARKS,
        hint="the main peaks",
        reset_by=("data",),
        label="Landmarks",
        doc="Times on the mean aligned curve. One near a peak or a trough means each curve's own.",
    )


def by_hand_box(default: Any = None, reset_by: tuple[str, ...] = ()) -> Numbers:
    """It is `reset_by` whatever renumbers the curves."""
    return Numbers(
        default,
        most=MOST_BY_HAND,
        pairs=True,
        hint="such as 3:0.12, 7:0.09",
        reset_by=("data", *reset_by),
        label="Landmarks placed by hand",
        doc="A curve's number and a time, for each landmark of the curves whose landmarks you place yourself.",
    )


def shared_warp_toggle(default: Any = False) -> Toggle:
    return Toggle(
        default,
        reset_by=("data",),
        label="One warp for all channels",
        doc="Keeps simultaneous values together. A difference between groups in one channel can then show in another.",
    )


def alignment_steps(model: Any, method: str, stiffness_setting: str, curves: Curves) -> dict[str, Any]:
    """The options of `prepare` that this method reads for these curves, with None for those that are not set."""
    return {
        "align": None if method == "none" else method,
        "warp_stiffness": getattr(model, stiffness_setting) if method == ELASTIC else None,
        "landmarks": model.landmarks or None if method == LANDMARKS else None,
        "by_hand": model.by_hand or None if method == LANDMARKS else None,
        "shared_warp": model.shared_warp or None if method != "none" and curves.further_channels else None,
    }
