from functools import partial

import numpy as np

from explorer.pages import PageModel, tab_choice
from explorer.reactive import Integer, Job, Number, background, ex, plain, stage
from explorer.sources.curves import CurveSource
from explorer.stats.trajectories.cohort import usual_reach
from explorer.stats.trajectories.simulation import SimulatedVisits
from explorer.stats.trajectories.trajectories import Trajectories
from explorer.stats.words import count

MOST_CURVES_AT_ONCE, MOST_VALUES_AT_ONCE = 1000, 100_000  # more are fitted in the background


class VisitSource(CurveSource):
    def summary(self) -> str:
        """The page reads no filled value, so it counts the visits."""
        curves = plain(self.curves)
        return f"{count(int(curves.observed.sum()), 'visit')} in {count(curves.n, 'curve')}, on {curves.m:,} points."


class TrajectoriesModel(PageModel):
    question = "What will this subject's next measurement be?"
    title = "Trajectories"
    chapter = "Analyse your curves"
    position = 9

    source = VisitSource(
        simulation=lambda model: model.truth.curves,
        default_data="cd4",
        default_kernel="matern",
        default_m=50,
        fewest_curves=20,
    )
    view = tab_choice(
        "One subject's path; the mean, components and noise; a forecast for somebody new; or a check on held-out visits."
    )
    ahead = Number(
        lambda model: model.usual_reach,
        lambda model: (0, model.span),
        reset_by=("data",),
        label="Forecast ahead",
        doc="How long after the subject's last visit, in the units of the time axis.",
    )
    level = Number(
        0.95,
        (0.5, 0.999),
        softbounds=(0.5, 0.99),
        step=0.01,
        label="Band's level",
        doc="The chance that the band holds the path at any one time, and that the wider one holds a measurement.",
    )
    visits_each = Integer(
        5, (2, 20), label="Visits each", doc="How often a simulated subject is seen, on average."
    )
    noise = Number(
        0.3, (0.01, 3), log=True, label="Noise σ", doc="The standard deviation of a visit about its path."
    )

    @stage
    def truth(self) -> SimulatedVisits:
        source = self.source
        return ex.simulate_visits(
            source.process,
            visits=self.visits_each,
            noise=self.noise,
            n=source.n,
            m=source.m,
            seed=source.seed,
        )

    @property
    def span(self) -> float:
        return float(np.ptp(plain(self.source.curves).grid))

    @property
    def usual_reach(self) -> float:
        return usual_reach(plain(self.source.curves))

    @stage
    def fitting(self) -> Job[Trajectories]:
        curves = self.source.curves
        is_slow = curves.n > MOST_CURVES_AT_ONCE or curves.n * curves.m > MOST_VALUES_AT_ONCE
        return background(partial(ex.trajectories, curves), when=is_slow)
