"""Labelled samples, and honest ways to split them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, whole_number
from explorer.stats.curves import Curves, centre, require_varying
from explorer.stats.design import UNLABELLED, require_given
from explorer.stats.resampling import fold_numbers, shuffled_places, subsample_rows


def known_classes(classes: Sequence[Any]) -> tuple[Any, ...]:
    """All but UNLABELLED. Beside a single class it counts, since a blank then marks the other one."""
    known = tuple(label for label in classes if label != UNLABELLED)
    return known if len(known) > 1 else tuple(classes)


def has_class(labels: Array) -> Array:
    return np.isin(labels, known_classes(np.unique(labels).tolist()))


def require_known_classes(curves: Curves) -> None:
    if (known := known_classes(curves.classes)) != curves.classes:
        raise InputError(
            f"{curves.in_classes(UNLABELLED).sum():,} curves have no class, only the label {UNLABELLED!r}: "
            f"leave them out with .of_classes({', '.join(map(repr, known[:3]))}{', …' * (len(known) > 3)})."
        )


def positive_class(curves: Curves) -> Array:
    """True for the curves of the label that sorts last."""
    require_varying(curves, 2)
    require_given(curves.labels)
    if curves.labels is None:
        raise InputError("This method needs two classes, and these curves have no labels.")
    if len(curves.classes) != 2:
        remedy = ": pick two with .of_classes(a, b)" if len(curves.classes) > 2 else ""
        raise InputError(f"This method needs two classes, and there are {len(curves.classes)}{remedy}.")
    _require_two_of_each(curves)
    return curves.labels == curves.classes[1]


def class_index(curves: Curves) -> Array:
    """Each curve's place in `curves.classes`, of which there must be two or more."""
    require_varying(curves, 2)
    require_given(curves.labels)
    require_known_classes(curves)
    if len(curves.classes) < 2:
        found = "only one" if curves.classes else "no labels"
        raise InputError(f"This method needs two or more classes, and these curves have {found}.")
    _require_two_of_each(curves)
    return np.unique(np.asarray(curves.labels), return_inverse=True)[1]


def _require_two_of_each(curves: Curves) -> None:
    sizes = np.unique(np.asarray(curves.labels), return_counts=True)[1]
    if sizes.min() < 2:
        label = curves.classes[sizes.argmin()]
        raise InputError(f"The class {label!r} has only one curve, and at least two are needed.")


def class_means(values: Array, index: Array) -> Array:
    """A row for each class. `index` numbers the classes from 0, or is true for the second of two."""
    members = np.arange(int(index.max()) + 1)[:, None] == index
    return members @ values / members.sum(axis=1, keepdims=True)


def within_class_residuals(values: Array, index: Array) -> Array:
    """Residuals from the class means, scaled so that their sample covariance is the pooled one."""
    residuals, classes = np.empty_like(values), np.unique(index)
    for own in classes:
        residuals[index == own] = centre(values[index == own])
    residuals *= np.sqrt((len(values) - 1) / max(len(values) - len(classes), 1))
    return residuals


def shuffled_positions(curves: Curves, seed: int) -> Array:
    return shuffled_places(curves.design, curves.values, seed)


def assign_folds(curves: Curves, seed: int) -> Array:
    """A fold number for each curve: stratified by class, with a subject's curves in one fold."""
    return fold_numbers(curves.design, curves.values, seed, curves.classes)


def subsample(curves: Curves, *, n: int, seed: int = 0) -> Curves:
    """Take some of the curves at random, keeping the classes' shares and a subject's curves together.

    Parameters
    ----------
    curves : Curves
        With or without labels.
    n : int
        How many to keep.
    seed : int
        With one seed, a larger `n` adds to a smaller one.

    Returns
    -------
    Curves

    Examples
    --------
    >>> ex.subsample(ex.load_curves("growth"), n=20)
    <Curves: 20 × 31 on [1, 18], 2 classes>
    """
    return curves.select(subsample_rows(curves.design, whole_number("n", n, 1, curves.n), seed))
