from collections.abc import Sequence

from explorer.pages import PageModel, tab_choice
from explorer.plots.colouring import Colouring
from explorer.reactive import NONE, Choice, Integer, Number, Rows, Toggle, ex, plain, stage
from explorer.sources.columns import colour_picker
from explorer.sources.curves import CurveSource
from explorer.stats.components.joint import JointFPCA
from explorer.stats.components.scores import Expansion, ScoredCurves
from explorer.stats.spectrum import FPCA, Spectrum

MOST_COMPONENTS = 50
THEORY_POINTS = 100
AUTOMATIC = "(automatic)"


def component_slider(default: int, label: str) -> Number:
    return Integer(
        default,
        lambda model: (1, model.count),
        softbounds=lambda model: (1, min(model.count, 12)),
        reset_by=("data",),
        label=label,
        doc="The component on this axis of the scores. Its effect on the mean is drawn below.",
    )


class FpcaModel(PageModel):
    question = "In which few ways do the curves differ?"
    title = "Components"
    chapter = "Analyse your curves"
    position = 2

    source = CurveSource(default_data="growth", joins_channels=True)
    view = tab_choice(
        "The principal components; the same made smoother, or rotated to be easier to read; "
        "or whether two channels vary together."
    )
    k = Integer(
        2,
        lambda model: (0, model.count),
        softbounds=lambda model: (0, min(model.count, 20)),
        label="Components k",
        doc="How many components rebuild the curve. With none, it is the mean.",
    )
    curve = Integer(
        1,
        lambda model: (1, model.source.curves.n),
        reset_by=("data",),
        label="Curve to rebuild",
        doc="Its row number. You can also click a curve or its score.",
    )
    across = component_slider(1, "Scores across")
    up = component_slider(2, "Scores up")
    selected = Rows(
        lambda model: model.source.curves.n,
        hint="draw a loop, or type 3,7-9",
        reset_by=("data", "n", "seed"),
        label="Selected curves",
        doc="Their row numbers. Draw a loop around some scores; a loop around none clears the selection.",
    )
    centred = Toggle(
        True,
        label="Subtract the mean",
        doc="In the plot of the rebuilt curve. The mean is the same for every curve, and can hide what the components add.",
    )
    colour = colour_picker("A column that describes the curves, to see which scores go with it.")
    first = Choice(
        None,
        lambda model: model.channel_choices(),
        reset_by=("data",),
        label="First channel",
        doc="One of the two channels on show. Automatic: each component is drawn in those that hold most of it.",
    )
    second = Choice(
        None,
        lambda model: model.channel_choices(taken=model.first) or {NONE: "None"},
        reset_by=("data",),
        label="Second channel",
        doc="The other channel on show.",
    )

    @property
    def channels(self) -> tuple[str, ...]:
        return plain(self.source.curves).channels

    def channel_choices(self, taken: str | None = None) -> dict[str, str]:
        """The tab Together has no components to choose by."""
        can_choose = len(self.channels) > 2 and self.view != "together"
        names = {name: name for name in self.channels if name != taken}
        return ({AUTOMATIC: "Automatic"} if can_choose else {}) | names

    def shown_places(self, pca: ScoredCurves, components: Sequence[int] = ()) -> list[int]:
        """Of the channels to draw, from 0: those named, or else those that hold most of `components`."""
        places = range(len(self.channels))
        if len(places) <= 2:
            return list(places)
        picks, held = (
            (self.first, self.second),
            [part.shares[list(components)].sum() for part in pca.expansions],
        )
        free = sorted((at for at in places if self.channels[at] not in picks), key=lambda at: -held[at])
        largest = iter(sorted(free[: picks.count(AUTOMATIC)]))
        return [next(largest) if name == AUTOMATIC else self.channels.index(name) for name in picks]

    def shown_parts(self, pca: ScoredCurves, components: Sequence[int] = ()) -> list[Expansion]:
        return [pca.expansions[at] for at in self.shown_places(pca, components)]

    @stage
    def colouring(self) -> Colouring | None:
        info = plain(self.source.curves).info
        return Colouring.of(self.colour, info[self.colour]) if info and self.colour != NONE else None

    @stage
    def fit(self) -> FPCA | JointFPCA:
        return ex.fpca(self.source.curves, at_most=MOST_COMPONENTS)

    @stage
    def theory(self) -> Spectrum | None:
        """The spectrum of the kernel that the curves were simulated from."""
        if not self.source.simulated:
            return None
        return ex.spectrum(
            self.source.process, self.source.curves.thinned(min(self.source.m, THEORY_POINTS)).grid
        )

    @property
    def count(self) -> int:
        return len(self.fit.eigenvalues)
