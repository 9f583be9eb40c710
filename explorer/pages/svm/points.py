"""The points that clicks add. They have the data's own classes, however a tab merges those."""

import numpy as np

from explorer.pages import PagePart
from explorer.pages.svm.source import THREE_CLASS_EXAMPLES, TWO_CLASS_EXAMPLES
from explorer.plots.gestures import Edited
from explorer.reactive import NONE, Choice, Numbers
from explorer.stats.checks import InputError
from explorer.stats.svm.sample import LabelledRows

MOST_ADDED = 60
NEW_DATA = ("data", "example", "columns", "label")


class AddedPoints(PagePart):
    new_class = Choice(
        None,
        lambda points: points.source.class_options,
        reset_by=NEW_DATA,
        label="A click adds class",
        doc="Click the plot to add a point, drag it to move it, and click it to take it away.",
    )
    added = Numbers(
        (),
        most=MOST_ADDED,
        pairs=True,
        hint="0.5:1",
        reset_by=NEW_DATA,
        label="Added points",
        doc="The coordinates of the points that you have added by clicking.",
    )
    added_classes = Numbers(
        (),
        most=MOST_ADDED,
        hint="1, 2",
        reset_by=NEW_DATA,
        label="Added points' classes",
        doc="For each added point, its class's number in sorted order; 1 if there is none.",
    )
    added_to = Choice(
        NONE,
        {NONE: "Any"} | TWO_CLASS_EXAMPLES | THREE_CLASS_EXAMPLES,
        reset_by=NEW_DATA,
        label="Added points' example",
        doc="It stays when the tab changes. A tab that cannot take it shows another, without the points.",
    )

    @property
    def shown(self) -> list[tuple[float, float]]:
        are_elsewhere = self.source.simulated and self.added_to not in (NONE, self.source.example)
        return [] if are_elsewhere else self.added

    @property
    def class_indices(self) -> list[int]:
        count, n_classes = len(self.shown), len(self.source.whole.classes)
        numbers = [*self.added_classes, *[1] * count][:count]
        if not set(numbers) <= set(range(1, n_classes + 1)):
            raise InputError(f"The added points' classes are numbered from 1 to {n_classes}.")
        return [int(number) - 1 for number in numbers]

    def joined_to(self, rows: LabelledRows) -> LabelledRows:
        return rows.with_points(self.shown, self.class_indices)

    def after(self, edit: Edited) -> dict[str, object]:
        if len(edit.x) > MOST_ADDED:
            raise InputError(f"At most {MOST_ADDED} points can be added.")
        source, indices = self.source, self.class_indices
        if len(edit.x) < len(indices):
            del indices[edit.index]
        indices += [list(source.class_options).index(self.new_class)] * (len(edit.x) - len(indices))
        # A thousandth of a column's spread is finer than a pixel, and keeps the link short.
        digits = (3 - np.floor(np.log10(np.resize(source.whole.scale, 2)))).astype(int)
        y = edit.y if len(source.whole.names) > 1 else np.zeros(len(edit.y))
        return {
            "added": tuple(zip(edit.x.round(digits[0]), y.round(digits[1]), strict=True)),
            "added_classes": [index + 1 for index in indices[: len(edit.x)]],
        } | ({"added_to": source.example} if source.simulated else {})
