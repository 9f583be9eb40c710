from functools import partial

from explorer.pages import PageModel
from explorer.reactive import Job, Number, background, ex, stage
from explorer.sources.curves import CurveSource
from explorer.stats.curves import Curves
from explorer.stats.overview.first_look import HIGHEST_LEVEL, LOWEST_LEVEL, FirstLook


class WholeSource(CurveSource):
    """Real data are never thinned here, so that a link to another page shows the same curves."""

    default_data = "growth"
    default_kernel = "matern"
    default_n, default_m = 60, 50
    fewest_curves = 20
    joins_channels = True

    @property
    def curves(self) -> Curves:  # type: ignore[override]
        return super().curves if self.simulated else self.whole


class OverviewModel(PageModel):
    question = "What is in these curves?"
    title = "First look"
    chapter = "Analyse your curves"
    position = 0

    source = WholeSource(simulation=lambda model: model.simulation)
    level = Number(
        0.05,
        (LOWEST_LEVEL, HIGHEST_LEVEL),
        log=True,
        label="Risk of a false finding",
        doc="About the chance that pure noise gives any finding. A higher risk finds weaker things, and more false ones.",
    )
    effect = Number(
        0,
        (0, 2.5),
        step=0.05,
        label="True difference",
        doc="The height of a bump in one group's mean, in standard deviations. At 0 there is nothing to find.",
    )

    @stage
    def simulation(self) -> Curves:
        return ex.with_bump(self.source.paths, effect=self.effect)

    @stage
    def looking(self) -> Job[FirstLook]:
        return background(partial(ex.first_look, self.source.curves, seed=self.source.seed))
