"""Phrases and columns that several of this chapter's results share."""

from collections.abc import Sequence

import numpy as np

from explorer.stats.axis_words import points_text
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.resampling import FOLDS
from explorer.stats.result_tables import Columns, side_by_side
from explorer.stats.schedules import schedules_differ
from explorer.stats.visits import needs_visit_model
from explorer.stats.words import class_name, some_listed

POINTS_NAMED = 6


def places(curves: Curves, points: Array) -> str:
    """As in "18 and 12 years"."""
    if (more := len(points) - POINTS_NAMED) <= 0:
        return points_text(curves.t_name, curves.grid, points)
    return f"{points_text(curves.t_name, curves.grid, points[:POINTS_NAMED], ', '.join)} and {more} more"


def sorted_places(curves: Curves, points: Array, channels: Array) -> str:
    """With several channels, as in "10 and 40% in hip, and 75% in knee"."""
    if not curves.further_channels:
        return places(curves, np.sort(points))
    used = [name for name in curves.channels if name in channels]
    if len(points) > POINTS_NAMED:
        return f"{len(points)} points of {some_listed(used)}"
    return ", and ".join(f"{places(curves, np.sort(points[channels == name]))} in {name}" for name in used)


def contrast(curves: Curves) -> str:
    """As in "girl against boy": the class whose odds a two-class rule gives comes first."""
    return f"{class_name(curves.classes[1])} against {class_name(curves.classes[0])}"


def difference_name(curves: Curves) -> str:
    return f"mean of {class_name(curves.classes[1])} minus mean of {class_name(curves.classes[0])}"


def probability_columns(
    classes: Sequence[object], probabilities: Array, kind: str = "probability"
) -> Columns:
    """The likeliest class, and then a column for each."""
    return side_by_side(
        {"predicted class": np.array(classes)[probabilities.argmax(axis=1)]},
        *(
            {f"{kind} of {class_name(label)}": column}
            for label, column in zip(classes, probabilities.T, strict=True)
        ),
    )


def folds_phrase(curves: Curves, seed: int) -> str:
    whole = "" if curves.design.independent else " and keeping each subject's curves in one fold"
    return f"{FOLDS}-fold cross-validation, stratified by class{whole} (random seed {seed})"


def gaps_sentence(
    curves: Curves, groups: str = "The classes", secret: str = "a class", differ: bool | None = None
) -> str:
    """What `as_predictors` did with the curves. `differ` is for `groups` that are not the curves' own classes."""
    if not curves.n_filled:
        return ""
    curves = max(curves.each_channel, key=lambda channel: channel.n_filled)
    sparse = needs_visit_model(curves)
    if not (schedules_differ(curves) if differ is None else differ):
        if sparse:
            return "Each curve was first predicted from its own visits (Yao, Müller and Wang, 2005)."
        return "Gaps in the curves were first filled in."
    remedy = (
        "each curve was replaced by a random draw given its own visits"
        if sparse
        else "all were given the same kinds of gaps before these were filled in"
    )
    return f"{groups} were observed at different times. So that those could not give {secret} away, {remedy}."
