from functools import partial
from typing import Any

from explorer.pages import PageModel, Tab, tab_choice
from explorer.pages.covariance.priors import BaseKernel, Series
from explorer.plots.covariance.posterior import STRONGEST_PRIOR
from explorer.reactive import Choice, Job, Number, background, ex, plain, stage
from explorer.sources.curves import CurveSource
from explorer.sources.omissions import Omission
from explorer.stats.covariance.bases import require_dense_sample
from explorer.stats.covariance.inverse_wishart import DEFAULT_DELTA
from explorer.stats.curves import Curves

PRIORS = {"inverse-wishart": "Inverse Wishart", "series": "Series", "mixture": "Mixture of inverse Wisharts"}
FORMULAS = {
    "inverse-wishart": r"\mathrm E[V\mid Y]=\dfrac{(\delta-2)\,B+(n-1)\,\hat V}{\delta+n-3},\quad\delta=d_m-m+1",
    "series": r"V=k\sum_{i\le j}w_iZ_iZ_i^\top,\quad Z_i\sim\mathrm{GP}(0,B),\quad w_i\propto(i+c)^{-p}",
    "mixture": r"V\sim\sum_{B,\,c,\,\delta}\pi_{B,c,\delta}\;\mathrm{IW}\big(\delta,\,(\delta-2)\,cB\big)",
}


class DenseCurveSource(CurveSource):
    @property
    def whole(self) -> Curves:
        """Checked before the grid is thinned, which can make sparse curves look complete."""
        if self.real_curves.sparse:
            require_dense_sample(plain(self.real_curves))
        return self.real_curves

    def omissions(self) -> list[Omission]:
        model, m = self.model, self.curves.m
        used = model.series.points if model.is_series and model.tab.shows_posterior else m
        return [*super().omissions(), Omission("working grid", "point", m - used, m)]


class CovarianceModel(PageModel):
    question = "What do a few curves say about their covariance?"
    title = "Covariance"
    chapter = "Covariance"
    position = 1

    # So few curves that one inverse Wishart plainly helps; the other priors open on Cox's example.
    source = DenseCurveSource(
        default_n=lambda model: 12 if model.prior == "inverse-wishart" else 50,
        default_m=lambda model: 30 if model.is_series else 50,
        default_kernel=lambda model: "matern" if model.prior == "inverse-wishart" else "brownian",
        finest_grid=500,
        finest_real=1000,
    )
    prior = Choice(
        "inverse-wishart",
        PRIORS,
        label="Prior",
        doc="The inverse Wishart and its mixture have a posterior in closed form; that of the series has to be sampled.",
    )
    view = tab_choice(
        "The covariance surface V, the mean and eigenfunctions, or the errors over many samples.",
        default=lambda model: "chains" if model.is_series else "surface",
        label="View",
    )
    degrees = Choice(
        "fixed",
        {"fixed": "δ fixed", "2m": "dₘ = 2m"},
        buttons=True,
        label="As m grows",
        doc="A fixed δ gives the same prior on every grid. With dₘ = 2m a finer grid overrules the data.",
    )
    delta = Number(
        DEFAULT_DELTA,
        (2.1, STRONGEST_PRIOR),
        log=True,
        label="Prior strength δ",
        doc="The prior counts as much as δ − 2 curves. On m points it has dₘ = δ + m − 1 degrees of freedom.",
    )
    base_kernel = BaseKernel()
    series = Series()

    @property
    def is_series(self) -> bool:
        return self.prior == "series"

    @stage
    def posterior(self) -> Job[Any]:
        options = {"prior": self.prior, "seed": self.source.seed}
        if self.is_series:
            options |= self.base_kernel.options | self.series.options
            options |= {"sampler": self.series.sampler, "draws": self.series.draws}
        elif self.prior == "inverse-wishart":
            options |= self.base_kernel.options | {"degrees": self.degrees}
            if self.degrees == "fixed":
                options["delta"] = self.delta
        work = partial(ex.covariance_posterior, self.source.curves, **options)
        return background(work, when=self.is_series)

    @property
    def fit(self) -> Any:
        """The posterior. On a live page it is None until the chains have their first draws."""
        return self.posterior.value


class CovarianceTab(Tab[CovarianceModel]):
    random_parts = "the samples from the prior and the posterior"
    shows_posterior = True

    @property
    def controls(self) -> tuple[str, ...]:
        """The mixture has no setting of its own."""
        headlines = {"series": ("offset", "terms"), "mixture": ("n",), "inverse-wishart": (self.strength,)}
        return (*headlines[self.model.prior], "prior", "view", "degrees", "m", "n", "data", "samples")

    @property
    def strength(self) -> str:
        """The setting that decides how much the inverse Wishart counts."""
        return "m" if self.model.degrees == "2m" else "delta"

    def formula(self) -> str:
        return FORMULAS[self.model.prior]

    def caption(self) -> str:
        series = self.model.series
        if self.source.simulated and self.model.is_series and series.working_points < self.source.curves.m:
            return f"Working grid: {series.working_points} points. {super().caption()}"
        return super().caption()
