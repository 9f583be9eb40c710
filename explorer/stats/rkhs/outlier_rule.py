"""Judges new curves by a sample."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.channels import Stacking
from explorer.stats.checks import Array, one_of
from explorer.stats.curves import Curves
from explorer.stats.rkhs.outlier_groups import (
    Group,
    fit_groups,
    group_labels,
    judged_values,
    judged_within,
    require_spread,
    robust_stacking,
)

LAWS = ("auto", "gaussian")


@dataclass(frozen=True, eq=False)
class OutlierRule:
    """`known` has the sample's own p-values: a curve that shaped the covariance must not be judged as a new one."""

    stacking: Stacking
    sparse: bool
    within: str
    within_classes: bool
    groups: tuple[Group, ...]
    known: dict[bytes, float]

    @classmethod
    def of(
        cls,
        curves: Curves,
        dimension: float | None,
        within_classes: bool,
        law: str,
        within_subjects: bool = False,
    ) -> OutlierRule:
        require_spread(curves)
        law = one_of("law", law, LAWS)
        groups = getattr(fit_groups(curves, dimension, within_classes, within_subjects, exact=True), law)
        values = judged_values(curves)
        known = {
            values[row].tobytes(): p
            for group in groups
            for row, p in zip(group.rows, group.p_values, strict=True)
        }
        within = judged_within(curves, within_classes, within_subjects)
        return cls(robust_stacking(curves), curves.sparse, within, within_classes, groups, known)

    def p_values(self, curves: Curves) -> Array:
        if self.sparse:
            values = self.stacking.intakes[0].take_visits(*self.stacking.channels_of(curves))
        else:
            values = self.stacking.take(curves)
        by_group = np.column_stack([group.p_values_of(values) for group in self.groups])
        p_values, labels = by_group.max(axis=1), group_labels(curves, self.within, self.within_classes)
        if labels is not None:
            for group, own in zip(self.groups, by_group.T, strict=True):
                p_values = np.where(labels == group.label, own, p_values)
        return np.array([self.known.get(row.tobytes(), p) for row, p in zip(values, p_values, strict=True)])
