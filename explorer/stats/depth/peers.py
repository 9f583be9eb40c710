"""The curves that each curve is ranked among. They are those that `outliers` judges it by."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, InputError, ReadOnlyArrays
from explorer.stats.curves import Curves
from explorer.stats.rkhs.outlier_groups import FEWEST_CURVES, group_labels, is_sparse, judged_within
from explorer.stats.words import paragraph


@dataclass(frozen=True, eq=False)
class Peers(ReadOnlyArrays):
    """The `weights` average 1, and give every subject the same say. A set of few subjects is `small`."""

    label: object
    rows: Array
    weights: Array
    small: bool


def peer_sets(curves: Curves, within_classes: bool, method: str) -> tuple[str, list[Peers]]:
    """What `judged_within` says, and the sets. `method` names the caller in a refusal."""
    if is_sparse(curves):
        raise InputError(
            f"{method} compares the curves point by point, and most of a sparse curve's points are filled in. "
            "The p-values of outliers judge such a curve by its own visits."
        )
    within = judged_within(curves, within_classes)
    labels = group_labels(curves, within, within_classes)
    subject = np.arange(curves.n) if within == "subjects" else curves.design.subject
    sets = []
    for label in [None] if labels is None else np.unique(labels).tolist():
        rows = np.arange(curves.n) if labels is None else np.flatnonzero(labels == label)
        _, own, trials = np.unique(subject[rows], return_inverse=True, return_counts=True)
        sets.append(Peers(label, rows, len(rows) / (len(trials) * trials[own]), len(trials) < FEWEST_CURVES))
    return within, sets


def peers_sentence(curves: Curves, within: str) -> str:
    others = {"": "all the curves", "classes": "its own class", "subjects": "its own subject's trials"}
    repeated = within != "subjects" and not curves.design.independent
    return paragraph(
        f"Each curve was set against {others[within]}.",
        "Every subject had the same weight in that." * repeated,
    )
