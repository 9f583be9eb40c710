from functools import partial
from typing import Any, Literal

from explorer.pages.covariance.posterior import PosteriorTab
from explorer.plots.covariance.pieces import waiting_board
from explorer.plots.covariance.summaries import functions_board
from explorer.plots.figures import Board
from explorer.plots.text import rich
from explorer.reactive import Job, background, ex, stage
from explorer.stats.covariance.functions import PosteriorFunctions
from explorer.stats.covariance.mixture import weights_table
from explorer.stats.result_tables import ResultTable

PREVIEW_DRAWS = 20


class FunctionsTab(PosteriorTab):
    name, position = "functions", 4
    heading = "Covariance: The mean and the eigenfunctions"

    @property
    def title(self) -> str:
        return "μ, eⱼ" if self.model.is_series else "μ and eⱼ"

    @stage
    def functions(self, size: Literal["preview", "full"]) -> Job[PosteriorFunctions]:
        """The preview stands in while the work starts, so that the plots follow a slider."""
        options: dict[str, Any] = {"draws": PREVIEW_DRAWS} if size == "preview" else {}
        return background(partial(ex.posterior_functions, self.model.fit, **options), when=size == "full")

    @property
    def so_far(self) -> PosteriorFunctions | None:
        if not self.model.posterior.done:
            return None
        return self.functions("full").value or self.functions("preview").value

    def verdict(self) -> str:
        if (found := self.so_far) is None:
            return self.with_caveats("The bands follow when the draws are in.")
        text = rich(
            "The leading eigenvalue is <b>{}</b>, and between {} and {} with 95% probability. The mean function is "
            "known to within ±{} on average. The bands are pointwise, from {} draws on {} grid points.",
            found.eigenvalues[0],
            *found.eigenvalue_intervals[:, 0],
            found.mean_margin,
            found.draws,
            found.curves.m,
        )
        return self.with_caveats(text)

    def figures(self) -> Board:
        if (found := self.so_far) is None:
            return waiting_board("Drawing from the posterior")
        return functions_board(found, self.source.process if self.source.simulated else None)

    def findings(self) -> list[PosteriorFunctions | None]:
        return [self.so_far]

    def tables(self) -> list[ResultTable]:
        weights = [weights_table(self.model.fit)] if self.model.prior == "mixture" else []
        return [*super().tables(), *weights]

    def results(self) -> dict[str, Any]:
        found = self.functions("full").result
        return self.prior_results() | {
            "eigenvalues": found.eigenvalues,
            "eigenvalue_intervals": found.eigenvalue_intervals.T,
            "grid": found.curves.grid,
            "mean_function": found.mean,
            "mean_band": found.mean_band.T,
            "components": found.components.T,
            "component_bands": {"lower": found.component_bands[0].T, "upper": found.component_bands[1].T},
        }
