"""Marks new curves that are unlike the training curves, and whose predictions therefore rest on nothing."""

from dataclasses import replace
from functools import partial

import numpy as np

from explorer.stats.checks import Array, InputError, number_between
from explorer.stats.classes import subsample
from explorer.stats.curves import Curves, require_curves
from explorer.stats.memo import remembered
from explorer.stats.result_tables import Columns, side_by_side
from explorer.stats.rkhs.outlier_rule import OutlierRule
from explorer.stats.words import some_listed

UNUSUAL_LEVEL = 0.01
UNUSUAL = "unlike the training curves"
MOST_CURVES = 3000  # more would hardly change the covariance
DESCRIPTION = (
    "A new curve was marked as unlike the training curves if its regularised Mahalanobis distance from them "
    f"(Berrendero, Bueno-Larraz and Cuevas, 2020) had a p-value under {UNUSUAL_LEVEL}."
)


class TooFewToTell(InputError):
    """The training curves cannot show what is usual."""


def unusual_curves(training: Curves, new: Curves, level: float, within_classes: bool) -> Array:
    level = number_between("level", level, 0, 1)
    require_curves(new)
    rule = remembered(training, ("novelty", within_classes), lambda: _rule(training, within_classes))
    # Any class or subject that the new curves claim must not decide what they are held against.
    anonymous = partial(replace, new, labels=None, subjects=np.full(new.n, ""))
    return remembered(new, "novelty", lambda: rule.p_values(anonymous()), version=rule) < level


def marks(training: Curves, new: Curves, within_classes: bool) -> Array | None:
    try:
        return unusual_curves(training, new, UNUSUAL_LEVEL, within_classes)
    except TooFewToTell:
        return None


def marks_sentence(new: Curves, unusual: Array | None) -> str:
    if unusual is None:
        return "The training curves are too few to tell whether a new one is unlike them."
    if not (marked := int(unusual.sum())):
        return f"No curve is {UNUSUAL}."
    verb, own = ("is", "its prediction") if marked == 1 else ("are", "their predictions")
    names = some_listed(list(dict.fromkeys(new.ids[unusual].tolist())))
    return f"Of the new curves, {marked:,} ({names}) {verb} {UNUSUAL}, so {own} cannot be trusted."


def by_subject(new: Curves, columns: Columns, unusual: Array | None) -> Columns:
    """The `columns` have an entry for each subject of the new curves."""
    subject = new.design.subject
    first = np.unique(subject, return_index=True)[1]
    marked = {} if unusual is None else {f"curves {UNUSUAL}": np.bincount(subject, unusual).astype(int)}
    return side_by_side(
        new.naming.per_subject(first, with_classes=False), {"curves": np.bincount(subject)}, columns, marked
    )


def _rule(training: Curves, within_classes: bool) -> OutlierRule:
    some = training if training.n <= MOST_CURVES else subsample(training, n=MOST_CURVES)
    try:
        return OutlierRule.of(some, None, within_classes, "auto")
    except InputError as error:
        raise TooFewToTell(
            f"The training curves cannot show which new ones are unlike them. {error}"
        ) from None
