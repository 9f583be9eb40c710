from typing import Any

import numpy as np

from explorer.pages.separation.model import NO_MLE, MadeUpTab
from explorer.plots.figures import Board
from explorer.plots.gestures import Edited
from explorer.plots.rkhs import separation
from explorer.plots.text import rich
from explorer.reactive import Choice, Number, Numbers, ex, stage
from explorer.stats.rkhs.separation import Separation
from explorer.stats.words import count

MOST_PER_CLASS = 30
DEFAULT_CLASS_0 = ((-4, 1), (-3.5, -1.5), (-2.5, 0), (-2, 2), (-1.5, -2), (-1, 0.5), (0, -1), (0, 1.5))
DEFAULT_CLASS_1 = ((-1, 0), (-0.5, -2), (0, 2), (0.5, 0.5), (1, -1), (1.5, 1.5), (2, -2), (2.5, 0))
FRAME = ((-6.0, 6.0), (-3.0, 3.0))
# Dragged points land on this lattice, or none would ever lie exactly on a line through others.
SNAP = 0.25
VERDICTS = {
    "overlap": "<b>Overlap</b>: every line has a point on its wrong side, so the likelihood has a peak and "
    "<b>the MLE exists</b>, with a vector of slopes of length {0}. Firth's is shorter: {1}.",
    "quasi-separation": "<b>Quasi-separation</b>: a line has no point on its wrong side, and {2} on it. Steeper is "
    "always likelier, so <b>no MLE exists</b>. Firth's vector of slopes has length {1}.",
    "separation": "<b>Separation</b>: a line has each class on its own side. The steeper the slope, the nearer the "
    "likelihood is to 1, so <b>no MLE exists</b>. Firth's vector of slopes stays finite, with length {1}.",
}


class PlaneTab(MadeUpTab):
    name, title, position = "plane", "Plane", 1
    controls = ("gap", "view", "adding", "data")
    always_shown = ("adding",)

    class_0 = Numbers(
        DEFAULT_CLASS_0,
        most=MOST_PER_CLASS,
        pairs=True,
        label="Class 0, as pairs x₁:x₂",
        doc="Dragging on the plot edits them.",
    )
    class_1 = Numbers(
        DEFAULT_CLASS_1,
        most=MOST_PER_CLASS,
        pairs=True,
        label="Class 1, before the move",
        doc="Dragging on the plot edits them.",
    )
    gap = Number(
        1.5,
        (-1, 3),
        step=0.05,
        label="Move class 1",
        doc="Slides the orange points to the right, away from the blue.",
    )
    adding = Choice(
        "0", {"0": "Class 0", "1": "Class 1"}, label="A click adds to", doc="The class of new points."
    )

    @property
    def sample(self) -> list[tuple[float, float]]:
        return [*self.class_0, *((round(x + self.gap, 10), y) for x, y in self.class_1)]

    @stage
    def fit(self) -> Separation:
        return ex.separation(self.sample, [0] * len(self.class_0) + [1] * len(self.class_1))

    def formula(self) -> str:
        return NO_MLE

    def answer(self) -> str:
        fit = self.fit
        sizes = [np.linalg.norm(coef[1:]) for coef in (fit.direction, fit.firth)]
        return rich(VERDICTS[fit.verdict], *sizes, count(int(fit.on_boundary.sum()), "point"))

    def board(self) -> Board:
        return separation.board(self.fit, FRAME)

    def findings(self) -> list[Separation]:
        return [self.fit]

    def results(self) -> dict[str, Any]:
        return {name: getattr(self.fit, name) for name in ("verdict", "mle", "firth", "on_boundary")}

    def on_gesture(self, edit: Edited) -> dict[str, object]:
        classes = [self.class_0, self.class_1]
        change, size_0 = len(edit.x) - len(self.sample), len(self.class_0)
        # A point that was added by a drag is the pointer's last, though the model has it at the end of its class.
        is_new = edit.index == len(edit.x) - 1 and change >= 0 and self._was_added(edit)
        label = int(self.adding) if is_new else int(edit.index >= size_0)
        place = len(classes[label]) - (change == 0) if is_new else edit.index - label * size_0
        moved = []
        if change >= 0:
            x, y = np.clip(edit.x[edit.index], *FRAME[0]), np.clip(edit.y[edit.index], *FRAME[1])
            moved = [(round((x - label * self.gap) / SNAP) * SNAP, round(y / SNAP) * SNAP)]
        classes[label][place : place + 1] = moved
        return {f"class_{label}": classes[label]}

    def _was_added(self, edit: Edited) -> bool:
        """Whether the pointer's other handles are the sample without a last point of the class being added to."""
        others, sample = np.c_[edit.x, edit.y][:-1], np.array(self.sample)
        if len(others) == len(sample):
            return True
        return self.adding == "0" and not np.allclose(others, sample[:-1])
