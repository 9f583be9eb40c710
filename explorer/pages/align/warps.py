from typing import Any

import numpy as np

from explorer.pages.align.base import AlignedTab
from explorer.plots.alignment import landmarks, warps
from explorer.plots.common import nearest_curve
from explorer.plots.figures import Board
from explorer.plots.gestures import Edited, Picked
from explorer.plots.text import rich
from explorer.reactive import Integer, Number, plain
from explorer.stats.alignment.simulation import WarpedSample
from explorer.stats.alignment.step import LANDMARKS
from explorer.stats.checks import InputError
from explorer.stats.words import percent

DRAG_STEPS = 1000  # a dragged landmark is rounded to about this share of the range


class WarpsTab(AlignedTab):
    position = 1

    amount = Number(
        1,
        (0, 1),
        step=0.01,
        label="From raw to aligned",
        doc="Moves the drawn curves from raw (0) to aligned (1). The numbers always belong to the full alignment.",
    )
    curve = Integer(
        1,
        lambda tab: (1, tab.source.curves.n),
        reset_by=("data",),
        label="Curve to edit",
        doc="The curve whose own landmarks can be dragged. A click on a curve picks it too.",
    )

    @property
    def controls(self) -> tuple[str, ...]:
        own = "curve" if self.by_landmarks else "stiffness"
        slopes = () if self.source.channel_names else ("derivative",)  # Channel takes its room
        more = ("noise",) if self.source.simulated else (*slopes, "pass_on")
        return "amount", own, "method", "data", "view", *more

    @property
    def by_landmarks(self) -> bool:
        return self.model.method == LANDMARKS

    @property
    def truth(self) -> WarpedSample | None:
        return self.model.truth if self.source.simulated else None

    def ready_answer(self) -> str:
        fit, truth = self.fit, self.truth
        answer = fit.conclusion()
        if fit.has_moved:
            answer = rich(
                "After alignment by {}, timing accounts for <b>{}</b> of the variance, and amplitude for {}.",
                fit.method_words,
                percent(fit.timing_share),
                percent(fit.amplitude_share),
            )
        if truth is not None:
            errors = (
                "The warps miss the true ones by <b>{}</b>, against {} without alignment (root mean square)."
            )
            return rich("{} " + errors, answer, truth.error(fit), truth.spread)
        return rich("{} {}", answer, fit.move_sentence())

    def ready_board(self) -> Board:
        fit, amount = self.fit, self.amount
        if not self.by_landmarks:
            return warps.warps_board(fit, amount, self.truth)
        return landmarks.editing_board(fit, amount, self.curve - 1, self.truth)

    def ready_findings(self) -> list[Any]:
        return [self.fit]

    def key_figures(self) -> dict[str, Any]:
        truth = self.truth
        error = {} if truth is None else {"root mean square error of the warps": truth.error(self.fit)}
        return self.fit.key_figures() | error

    def results(self) -> dict[str, Any]:
        fit, truth = self.fit, self.truth
        names = (
            "timing_share",
            "amplitude_share",
            "typical_move",
            "stiffness",
            "peaks",
            "mean_before",
            "mean_after",
        )
        results = {name: getattr(fit, name) for name in ("method", *names, "warps", "aligned")}
        if plain(fit).is_by_channel:
            results["warps_by_channel"] = {name: fit.warps_of(name) for name in plain(fit).curves.channels}
        if self.by_landmarks:
            results |= {"landmarks": fit.landmarks, "landmark_times": fit.landmark_times}
        return results | ({} if truth is None else {"error": truth.error(fit), "true_spread": truth.spread})

    def on_gesture(self, gesture: Edited | Picked) -> dict[str, object]:
        if not (self.is_ready and self.by_landmarks):
            return {}
        if isinstance(gesture, Picked):
            row = nearest_curve(
                self.fit.partly_aligned(self.amount).channel(self.fit.leading_channel), gesture
            )
            return {} if row is None else {"curve": row + 1}
        if gesture.figure == landmarks.OWN and len(gesture.x) != len(self.fit.landmarks):
            raise InputError(
                "Every curve has the same landmarks: add or remove one on the plot of the means."
            )
        if not len(gesture.x):
            raise InputError("The method needs a landmark: add another before removing this one.")
        start, stop = self.source.t_range
        times = np.sort(gesture.x).round(int(np.ceil(np.log10(DRAG_STEPS / (stop - start)))))
        if (np.diff([start, *times, stop]) <= 0).any():  # it waits until it has passed its neighbour
            return {}
        if gesture.figure != landmarks.OWN:
            return {"landmarks": times, "by_hand": []}
        others = [pair for pair in self.model.by_hand if pair[0] != self.curve]
        return {"by_hand": [*others, *((self.curve, time) for time in times)]}
