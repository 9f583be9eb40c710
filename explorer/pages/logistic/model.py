from functools import partial
from typing import Any

import numpy as np

from explorer.pages import PageModel, tab_choice
from explorer.pages.points import points_box
from explorer.reactive import Choice, Integer, Job, Number, Toggle, background, ex, stage
from explorer.sources.classes import TwoClassSource
from explorer.stats.checks import Array
from explorer.stats.rkhs.diagnostics import LogisticValidation
from explorer.stats.rkhs.logistic import LogisticFit
from explorer.stats.rkhs.separation import SeparationError
from explorer.stats.rkhs.space import KernelFunction

MOST_POINTS = 25
_SPREAD = np.arange(1, 21) / 20
TRUE_SLOPES: dict[str, tuple[Any, Any]] = {
    "two": ([0.3, 0.7], [-1, 1]),
    "three": ([0.25, 0.5, 0.75], [-1, 2, -1]),
    "smooth": (_SPREAD, np.sin(2.5 * np.pi * _SPREAD).round(2)),
}


class LogisticModel(PageModel):
    question = "Which few points tell two classes apart?"
    title = "Logistic"
    chapter = "RKHS methods"
    position = 3

    source = TwoClassSource(simulation=lambda model: ex.with_shift(model.source.paths, model.tab.shift))
    view = tab_choice(
        "The fit; its ROC curve, calibration, stability and intervals; or the L² model beside it."
    )
    truth = Choice(
        "two",
        {"two": "Two points: 0.3, 0.7", "three": "Three points: ¼, ½, ¾", "smooth": "Spread over all t"},
        label="True slope β",
        doc="The mean difference between the simulated classes, which is also the true slope.",
    )
    signal = Number(
        2.5,
        (0.2, 12),
        log=True,
        label="Signal ‖β‖",
        doc="The RKHS norm of the true slope. Raise it until the classes separate.",
    )
    firth = Toggle(
        True,
        label="Firth's correction",
        doc="Adds ½ log det XᵀWX to the log-likelihood, which keeps the estimate finite.",
    )
    n_points = Integer(
        2,
        (1, MOST_POINTS),
        softbounds=(1, 10),
        automatic=lambda model: len(model.fit.points),
        label="Points p",
        doc="How many points to add, each the one that raises the likelihood most. Automatic: by cross-validation.",
    )
    points = points_box(MOST_POINTS)
    refine = Toggle(
        False,
        label="Re-optimise each point",
        doc="After the greedy choice, move each point to its best place given the others, until none moves.",
    )
    balanced = Toggle(
        False,
        label="Balance the classes",
        doc="Give both classes the same weight in the likelihood, whatever their sizes. It moves the intercept.",
    )

    @stage
    def true_slope(self) -> KernelFunction:
        points, coef = TRUE_SLOPES[self.truth]
        shape = ex.rkhs_function(self.source.process, points=points, coef=coef)
        return ex.rkhs_function(
            self.source.process, points=points, coef=shape.coef * self.signal / shape.norm
        )

    @stage
    def tuning(self) -> Job[LogisticFit]:
        options = {"balanced": self.balanced, "refine": self.refine, "seed": self.source.seed}
        return background(partial(ex.logistic, self.source.curves, **options))

    @property
    def choosing(self) -> bool:
        """While cross-validation looks for the number of points, the page shows the first."""
        return self.n_points is None and not self.points and not self.tuning.done

    def _fit(self, firth: bool) -> LogisticFit:
        count, points = 1 if self.choosing else self.n_points, self.points
        where: dict[str, Any] = {"points": points} if points else {"n_points": count, "refine": self.refine}
        return ex.logistic(
            self.source.curves, **where, firth=firth, balanced=self.balanced, seed=self.source.seed
        )

    @stage
    def fit(self) -> LogisticFit:
        """Where no MLE exists, Firth's fit at the same points."""
        try:
            return self._fit(self.firth)
        except SeparationError:
            return self._fit(firth=True)

    @stage
    def runaway(self) -> Array | None:
        """The iterates towards an MLE that does not exist."""
        return None if self.fit.firth == self.firth else self.fit.iterates(firth=False)

    @stage
    def validation(self) -> Job[LogisticValidation]:
        return background(partial(self.fit.validate))

    @property
    def held_out(self) -> LogisticValidation | None:
        return None if self.choosing else self.validation.value
