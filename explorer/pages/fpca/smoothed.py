from functools import partial
from typing import Any

from explorer.pages.fpca.scores import ScoresTab
from explorer.pages.waiting import pending_figure, status
from explorer.plots.data import adjusted_components
from explorer.plots.figures import Board, Figure, or_message
from explorer.plots.gestures import Lassoed, Picked
from explorer.plots.regularisation.tuning import WAITING_BOARD, picked_lam
from explorer.plots.text import rich
from explorer.reactive import POSITIVE, Job, Number, Toggle, background, ex, plain, stage
from explorer.stats.components.smoothing import LARGEST_LAM_TRIED, lam_range
from explorer.stats.components.truth import mean_distance
from explorer.stats.preparation.steps import cropped
from explorer.stats.regularisation.cycles import ends_meet
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import count, number, percent

SHOWN = 3
MOST_AT_ONCE = 150  # of curves or of points, whichever are fewer; with more, λ is chosen in the background


class SmoothedTab(ScoresTab):
    title, position = "Smooth", 2
    heading = "Smoothed principal components"
    controls = ("lam", "periodic", "data", "channel", "kernel", "n", "colour")

    lam = Number(
        None,
        POSITIVE,
        softbounds=lambda tab: lam_range(tab.source.curves.m),
        log=True,
        automatic=lambda tab: getattr(tab.tuned.value, "lam", LARGEST_LAM_TRIED),
        reset_by=("data",),
        label="Smoothing λ",
        doc="The price of a rough component, on a domain of length 1. A click on the error's curve sets it too.",
    )
    periodic = Toggle(
        lambda tab: tab.are_cycles,
        reset_by=("data",),
        label="Periodic",
        doc="Makes the components join up at the ends, as for a year or a stride. It starts on if the curves do.",
    )

    @stage
    def are_cycles(self) -> bool:
        """The curves as they were measured must agree, since a derivative or a baseline can level both ends."""
        source, curves = self.source, plain(self.source.curves)
        if curves.sparse or not all(map(ends_meet, curves.each_channel)):
            return False
        if source.simulated or not curves.preparation:
            return True
        measured = plain(source.contents.unprepared())
        channels = (
            [measured.channel(source.picked_channel)] if source.picked_channel else measured.each_channel
        )
        return all(ends_meet(cropped(channel, *curves.grid[[0, -1]])) for channel in channels)

    @property
    def kept(self) -> int:
        return max(SHOWN, super().kept)

    @property
    def options(self) -> dict[str, Any]:
        return {"at_most": self.kept, "periodic": self.periodic}

    @stage
    def tuned(self) -> Job[Any]:
        curves = self.source.curves
        large = min(curves.n, curves.m * len(self.model.channels)) > MOST_AT_ONCE
        return background(partial(ex.fpca, curves, smooth=True, **self.options), when=large)

    @stage
    def pca(self) -> Any:
        """None while λ is being chosen."""
        if self.lam is None:
            return self.tuned.value
        return ex.fpca(self.source.curves, lam=self.lam, **self.options)

    @property
    def shown(self) -> int:
        return min(SHOWN, len(self.pca.eigenvalues))

    def true_errors(self) -> list[float]:
        """Of the smoothed components, and of the plain ones."""
        fits, theory = (self.pca, self.model.fit), self.model.theory
        return [mean_distance(theory, fit.expansions[0], self.shown) for fit in fits] if theory else []

    def formula(self) -> str:
        return r"\max_e\;\operatorname{Var}\langle x,e\rangle\,\big/\,\big(\lVert e\rVert^2+\lambda\lVert e''\rVert^2\big)"

    def answer(self) -> str:
        if (pca := self.pca) is None:
            return f"The choice of λ {status(self.tuned)}."
        text = rich(
            "With λ = <b>{}</b>{}, {} hold{} <b>{}</b> of the variance, against {} without smoothing.",
            number(pca.lam, 2),
            ", chosen by cross-validation" * (self.lam is None),
            count(self.shown, "smoothed component"),
            "s" * (self.shown == 1),
            *(percent(fit.cumulative[self.shown - 1]) for fit in (pca, self.model.fit)),
        )
        if self.source.simulated:
            errors = (number(error, 2) for error in self.true_errors())
            text += rich(" Their mean distance from the true ones is <b>{}</b>, against {}.", *errors)
        return text

    def board(self) -> Board:
        if (pca := self.pca) is None:
            return WAITING_BOARD
        model = self.model
        places = [model.shown_places(pca, [j]) for j in range(self.shown)]
        shapes = adjusted_components.smoothed(pca, model.fit, places, model.theory)
        errors = or_message("held-out", adjusted_components.ERRORS_TITLE, self.errors_figure)
        return Board([shapes, [errors, self.scores_figure()]])

    def errors_figure(self) -> Figure:
        if (tuned := self.tuned.value) is None:
            return pending_figure("held-out", adjusted_components.ERRORS_TITLE)
        return adjusted_components.held_out_errors(tuned.adjustment.tuning, self.pca.lam)

    def on_gesture(self, gesture: Lassoed | Picked) -> dict[str, object]:
        if isinstance(gesture, Picked) and gesture.figure == "held-out":
            return picked_lam(gesture)
        return super().on_gesture(gesture)

    def tables(self) -> list[ResultTable]:
        return [] if self.pca is None else super().tables()

    def key_figures(self) -> dict[str, Any]:
        figures = dict(super().key_figures())
        if self.source.simulated:
            name = f"mean distance of {count(self.shown, 'component')} from the true ones"
            figures |= zip((name, "the same without smoothing"), self.true_errors(), strict=True)
        return figures

    def results(self) -> dict[str, Any]:
        return {"lam": self.pca.lam} | super().results()
