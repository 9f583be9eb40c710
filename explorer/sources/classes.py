"""Curves in classes: two to tell apart, or several groups to compare."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.reactive import Choice, Integer, Several, plain, stage
from explorer.sources.curves import CurveSource
from explorer.stats.checks import InputError
from explorer.stats.classes import known_classes
from explorer.stats.covariance.grouping import MOST_GROUPS, require_groups
from explorer.stats.curves import Curves

MOST_OFFERED = 200


class ClassSource(CurveSource):
    """A curve without a label is in no class, so it is left out."""

    def real_curves_of(self, classes: Sequence[Any]) -> Curves:
        curves = self.real_curves
        return curves if len(classes) == len(curves.classes) else curves.of_classes(*classes)

    @stage
    def labelled(self) -> Curves:
        return self.real_curves_of(known_classes(plain(self.real_curves).classes))

    @property
    def whole(self) -> Curves:
        return self.labelled


class TwoClassSource(ClassSource):
    """Where the data have more than two classes, the user picks a pair."""

    fewest_curves = 20

    class_a = Choice(
        None,
        lambda source: source.class_options(),
        reset_by=("data",),
        label="First class",
        doc="One of the two classes to tell apart.",
    )
    class_b = Choice(
        None,
        lambda source: source.class_options(source.class_a),
        reset_by=("data",),
        label="Second class",
        doc="The other class. The label that sorts last counts as class 1.",
    )

    @property
    def all_classes(self) -> tuple:
        return (0, 1) if self.simulated else self.real_curves.classes

    def class_options(self, taken: str | None = None) -> dict[str, str]:
        """Largest first, so that the default pair has enough curves."""
        if self.simulated:
            return {name: name for name in "01" if name != taken}
        if len(self.labelled.classes) < 2:
            found = "only one" if self.labelled.classes else "no labels"
            raise InputError(
                f"This page needs two classes, and these curves have {found}: choose other data."
            )
        return {name: f"{name} ({size})" for name, size in self.class_sizes if name != taken}

    @stage
    def class_sizes(self) -> list[tuple[str, int]]:
        curves = plain(self.labelled)
        sizes = np.bincount(curves.design.group).tolist()
        return Counter(dict(zip(map(str, curves.classes), sizes, strict=True))).most_common()

    @stage
    def whole(self) -> Curves:  # type: ignore[override]
        if len(self.labelled.classes) == 2:
            return self.labelled
        pair = self.class_a, self.class_b
        return self.real_curves.of_classes(*(label for label in self.all_classes if str(label) in pair))


class GroupSource(ClassSource):
    class_unit = "group"

    k = Integer(2, (2, 5), label="Groups k", doc="Into how many equal groups the curves are dealt.")
    groups = Several(
        lambda source: source.default_groups(),
        lambda source: {name: f"{name} ({size})" for name, size in source.group_sizes.items()},
        reset_by=("data",),
        label="Groups",
        doc="Which groups are compared, with their numbers of subjects.",
    )

    @stage
    def group_sizes(self) -> dict[str, int]:
        """The number of subjects in each, largest first."""
        if self.simulated:
            return {str(group + 1): len(range(group, self.n, self.k)) for group in range(self.k)}
        curves = plain(self.labelled)
        require_groups(curves)
        sizes = Counter(dict(zip(map(str, curves.classes), curves.design.sizes.tolist(), strict=True)))
        return dict(sizes.most_common(MOST_OFFERED))

    def default_groups(self) -> tuple[str, ...]:
        """As many as can be compared, less those of a single subject, which no method can use."""
        names = [name for name, size in self.group_sizes.items() if size > 1] or list(self.group_sizes)
        return tuple(names[:MOST_GROUPS])

    def design_sentence(self) -> str:
        """It also names the groups that are left out."""
        told = super().design_sentence()
        if (absent := next((one for one in self.left_out if one.unit == self.class_unit), None)) is None:
            return told
        limit = f"; at most {MOST_GROUPS} can be compared" * (len(self.groups) == MOST_GROUPS)
        return f"{told} Left out: {absent.phrase()}{limit}."

    @stage
    def whole(self) -> Curves:  # type: ignore[override]
        names = set(self.groups)
        chosen = [label for label in self.real_curves.classes if str(label) in names]
        require_groups(self.labelled)
        return self.real_curves_of(chosen)
