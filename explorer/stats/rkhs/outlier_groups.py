"""Which curves are judged together, and by what: the sample, a class, or one subject's trials."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.channels import Stacking
from explorer.stats.checks import Array, InputError, ReadOnlyArrays, number_between
from explorer.stats.curves import Curves, require_curves, require_varying
from explorer.stats.design import Design, means_by
from explorer.stats.memo import cached_property, remembered
from explorer.stats.rkhs.fitted_law import FittedLaw
from explorer.stats.rkhs.log_scale import robust_spread
from explorer.stats.rkhs.mahalanobis import DEFAULT_DIMENSION
from explorer.stats.rkhs.reference import Law, Reference, dense_references
from explorer.stats.rkhs.visit_reference import class_offsets, visit_references
from explorer.stats.visits import require_raw_visits, visits

FEWEST_CURVES = 8
FEWEST_SPARSE_CURVES = 20  # for a class to have a model of its own
MOST_DIMENSIONS = 25
CURVES_PER_DIMENSION = 5


@dataclass(frozen=True, eq=False)
class Group(ReadOnlyArrays):
    """Curves that are judged together. A class too small for a covariance of its own is `pooled`.

    Skewed curves are measured on a `logarithmic` scale.
    A new curve x has the squared distance `measure`(x − `centre`)/`scale`.
    """

    label: object
    rows: Array
    squares: Array
    law: Law
    pooled: bool
    measure: Callable[[Array], Array]
    logarithmic: bool = False
    centre: Array | float = 0
    scale: float = 1

    @property
    def gaussian(self) -> bool:
        """Whether the law is that of Gaussian curves, and not one fitted to the distances."""
        return not isinstance(self.law, FittedLaw)

    @cached_property
    def p_values(self) -> Array:
        return self.law.sf(self.squares)

    def p_values_of(self, values: Array) -> Array:
        return self.law.sf(self.measure(values - self.centre) / self.scale)


@dataclass(frozen=True)
class Groups:
    """The same sets of curves, judged as `gaussian` ones and by whichever law suits them."""

    gaussian: tuple[Group, ...]
    auto: tuple[Group, ...]


def trial_counts(curves: Curves, within_classes: bool) -> Array:
    """For each subject, or for each of its classes."""
    return np.bincount(curves.design.cell if within_classes else curves.design.subject)


def judged_within(curves: Curves, within_classes: bool, within_subjects: bool = False) -> str:
    """Either "classes"; "subjects", also if they are too few to compare with each other; or "" for the whole sample."""
    design = curves.design
    if design.n_subjects >= FEWEST_CURVES and not within_subjects:
        return "classes" if within_classes and len(curves.classes) > 1 else ""
    if trial_counts(curves, within_classes).min() < 2:
        if within_subjects:
            raise InputError(
                "Judging within subjects takes at least two trials of each, in each of its classes."
            )
        raise InputError(
            f"Finding outliers takes {FEWEST_CURVES} subjects, or else repeated trials of each, and these curves "
            f"come from {design.n_subjects}: rank them with mahalanobis instead."
        )
    return "subjects"


def group_labels(curves: Curves, within: str, within_classes: bool) -> Array | None:
    if within != "subjects":
        return curves.labels if within else None
    if curves.labels is None or not within_classes:
        return curves.subjects.astype(str)
    return np.array([f"{one}, {label}" for one, label in zip(curves.subjects, curves.labels, strict=True)])


def default_dimension(subjects: int) -> float:
    return min(DEFAULT_DIMENSION, subjects / CURVES_PER_DIMENSION)


def require_spread(curves: Curves) -> None:
    """Enough curves, which differ in at least one channel."""
    require_curves(curves)
    varying = (own for own in curves.each_channel if (own.values[-1] != own.values).any())
    require_varying(next(varying, curves) if curves.further_channels else curves, FEWEST_CURVES)


def is_sparse(curves: Curves) -> bool:
    return any(own.sparse for own in curves.each_channel)


def robust_stacking(curves: Curves) -> Stacking:
    """The channels end to end, scaled by spreads that outliers cannot sway."""

    def robust() -> Stacking:
        spreads = [robust_spread(own.values, curves.weights) for own in curves.each_channel]
        return replace(Stacking.of(curves), spreads=np.array(spreads))

    return remembered(curves, "robust stacking", robust) if curves.further_channels else Stacking.of(curves)


def judged_values(curves: Curves) -> Array:
    if curves.further_channels:
        if is_sparse(curves):
            raise InputError(
                "Sparse curves are judged by a model of one channel's visits, so their channels cannot be judged "
                "together: choose one channel at a time."
            )
        return robust_stacking(curves).values(curves)
    if not curves.sparse:
        return curves.values
    require_raw_visits(curves)
    return visits(curves)


def fit_groups(
    curves: Curves, dimension: float | None, within_classes: bool, within_subjects: bool, exact: bool = False
) -> Groups:
    if dimension is not None:
        dimension = number_between("dimension", dimension, 0.5, MOST_DIMENSIONS + 1)
    within, values = judged_within(curves, within_classes, within_subjects), judged_values(curves)
    labels, seen = group_labels(curves, within, within_classes), _seen_rows(curves)
    if len(seen) < curves.n:
        values, labels = values[seen], None if labels is None else labels[seen]
    design = Design.of(len(seen), None if within == "subjects" else curves.design.subject[seen], labels)
    names = [None] if labels is None else np.unique(labels).tolist()
    if design.sizes.min() < 2:
        raise InputError(
            f"The class {names[design.sizes.argmin()]!r} has only one {'curve' if design.independent else 'subject'}"
            ", and at least two are needed. Judge all the curves together with within_classes=False."
        )

    n_channels = len(curves.channels)
    weights = np.tile(curves.weights, n_channels)

    def references(own: Array, subject: Array) -> tuple[Reference, Reference]:
        subject = np.unique(subject, return_inverse=True)[1]
        if curves.sparse:
            return visit_references(own, curves.grid, subject)
        wanted = min(dimension or DEFAULT_DIMENSION, (subject.max() + 1) / CURVES_PER_DIMENSION)
        return dense_references(own, weights, subject, wanted, exact, n_channels)

    members = [np.flatnonzero(design.group == group) for group in range(len(names))]
    small = (design.sizes < (FEWEST_SPARSE_CURVES if curves.sparse else FEWEST_CURVES)) & (len(names) > 1)
    if small.any():
        centres, residuals = _class_residuals(curves, values, weights, design, members)
        shared = references(residuals, design.subject)
    pairs = []
    for group, (name, rows) in enumerate(zip(names, members, strict=True)):
        if small[group]:
            pairs.append([_pooled(name, rows, own, centres[group], design.sizes[group]) for own in shared])
        else:
            gaussian, auto = references(values[rows] if len(names) > 1 else values, design.subject[rows])
            first = Group(name, rows, gaussian.squares, gaussian.law, False, gaussian.measure)
            pairs.append([first, first if auto is gaussian else replace(first, **vars(auto))])
    if len(seen) < curves.n:
        pairs = [[replace(own, rows=seen[own.rows]) for own in pair] for pair in pairs]
    return Groups(*zip(*pairs, strict=True))


def _seen_rows(curves: Curves) -> Array:
    """Cropping can leave a curve nothing but filled values, and then it is in no group."""
    seen = np.flatnonzero(~np.all([own.filled.all(axis=1) for own in curves.each_channel], axis=0))
    if len(seen) < FEWEST_CURVES:
        raise InputError(
            f"Finding outliers takes {FEWEST_CURVES} curves with an observed value, and there are {len(seen)}: "
            "keep more of the points."
        )
    return seen


def _pooled(label: object, rows: Array, reference: Reference, centre: Array, subjects: int) -> Group:
    """A class that is merely more varied than the others must not be flagged whole."""
    law, squares = reference.law, reference.squares[rows]
    scale = max(np.median(squares) / (law.median if isinstance(law, FittedLaw) else law.mean), 1)
    for_new = scale * (1 + 1 / max(subjects - 1, 2))  # the centre has an error too
    return Group(
        label, rows, squares / scale, law, True, reference.measure, reference.logarithmic, centre, for_new
    )


def _class_residuals(
    curves: Curves, values: Array, weights: Array, design: Design, members: list[Array]
) -> tuple[Array, Array]:
    """Each class's centre, and the curves without it."""
    if curves.sparse:
        centres = class_offsets(values, curves.grid, members)
        return centres, values - centres[design.group]
    centres, residuals = np.empty((len(members), len(weights))), np.empty_like(values)
    for group, rows in enumerate(members):
        centres[group], residuals[rows] = _from_classmates(values[rows], weights, design.subject[rows])
    return centres, residuals


def _from_classmates(values: Array, weights: Array, subject: Array) -> tuple[Array, Array]:
    """The class's mean; and each curve minus the mean of the other subjects, scaled to one curve's variance.

    The farthest enters no mean, or in a small class one outlier would make outliers of all.
    """
    subject = np.unique(subject, return_inverse=True)[1]
    own = means_by(subject, values)
    trusted = np.ones(len(own), bool)
    if len(own) > 2:
        trusted[((own - own.mean(axis=0)) ** 2 @ weights).argmax()] = False
    others = (trusted.sum() - trusted)[:, None]
    means = (trusted @ own - trusted[:, None] * own) / others
    return own[trusted].mean(axis=0), (values - means[subject]) / np.sqrt(1 + 1 / others[subject])
