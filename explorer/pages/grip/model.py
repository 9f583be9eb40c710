from functools import partial
from typing import Any

from explorer.pages import PageModel
from explorer.reactive import Choice, Integer, Job, background, ex, stage
from explorer.sources.curves import CurveSource
from explorer.stats.covariance.grip import GridRefinement
from explorer.stats.covariance.storage import LARGEST_ORDER, SMALLEST_ORDER, largest_order
from explorer.stats.curves import Curves

FINEST_SIMULATED = 300


class FineCurveSource(CurveSource):
    @stage
    def curves(self) -> Curves:
        """As fine as they come: here m says how they are stored."""
        if self.simulated:
            paths = ex.simulate(self.process, n=self.n, m=FINEST_SIMULATED, seed=self.seed)
            return ex.with_bump(paths, effect=0) if self.model.statistic == "tests" else paths
        curves = self.whole if self.n == self.whole.n else ex.subsample(self.whole, n=self.n, seed=self.seed)
        return curves.thinned(LARGEST_ORDER) if curves.m > LARGEST_ORDER else curves


class GripModel(PageModel):
    question = "Does my answer survive a finer grid?"
    title = "Grid refinement"
    chapter = "Covariance"
    position = 2

    source = FineCurveSource(default_n=100, default_kernel="matern")
    statistic = Choice(
        "eigenvalues",
        {
            "eigenvalues": "Eigenvalues",
            "mahalanobis": "Mahalanobis distance",
            "prior": "Inverse-Wishart posterior",
            "tests": "Pointwise tests",
        },
        label="Statistic",
        doc="Each comes in two versions, of which only one settles down as the grid is refined.",
    )
    storage = Choice(
        "grid",
        {"grid": "Grid", "bspline": "B-splines", "fourier": "Fourier"},
        buttons=True,
        label="Stored as",
        doc="A curve is kept as m of its values, or as m coefficients in a basis.",
    )
    m = Integer(
        12,
        lambda model: (SMALLEST_ORDER, model.largest_m),
        log=True,
        reset_by=("data",),
        label="Numbers per curve m",
        doc="The curves themselves stay the same. Real data can only be coarsened.",
    )

    @property
    def largest_m(self) -> int:
        return largest_order(self.source.curves, self.storage)

    @property
    def options(self) -> dict[str, Any]:
        seed = self.source.seed if self.statistic == "tests" else 0
        return {"statistic": self.statistic, "storage": self.storage, "seed": seed}

    @stage
    def path(self) -> Job[GridRefinement]:
        return background(partial(ex.grid_refinement, self.source.curves, **self.options))

    @property
    def fit(self) -> GridRefinement | None:
        """The statistic over all sizes. On a live page it is None at first."""
        return self.path.value

    @stage
    def at_m(self) -> GridRefinement:
        return ex.grid_refinement(self.source.curves, sizes=[self.m], **self.options)
