from explorer.pages import PageModel
from explorer.reactive import Integer, Number, Rows, Toggle, ex, stage
from explorer.sources.curves import CurveSource
from explorer.stats.spectrum import FPCA, Spectrum

MOST_COMPONENTS = 50
THEORY_POINTS = 100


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

    source = CurveSource(default_data="growth")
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
        label="Rebuild less the mean",
        doc="The mean is the same for every curve, and can hide what the components add.",
    )

    @stage
    def fit(self) -> FPCA:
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
