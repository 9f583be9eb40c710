from explorer.pages.covariance.surface import SurfaceTab
from explorer.plots.covariance.series import sampler_board, state
from explorer.plots.figures import Board
from explorer.plots.text import rich
from explorer.stats.covariance.chains import SAMPLER_NAMES, warmup_for
from explorer.stats.covariance.series_posterior import traces_table
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result


class ChainsTab(SurfaceTab):
    name, title, position = "chains", "Chains", 2
    question = "Do the samplers agree on the posterior?"

    @property
    def available(self) -> bool:
        return self.model.is_series

    def verdict(self) -> str:
        fit, terms = self.model.fit, self.model.series.terms
        text = rich("On a working grid of {} points, with {} terms: ", fit.curves.m, terms)
        for name, run in fit.runs.items():
            text += rich(
                "{} has <b>R̂ = {}</b> and {} effective draws, {} in the tails ({}). ",
                SAMPLER_NAMES[name],
                f"{run.r_hat:.3f}",
                f"{run.ess:,.0f}",
                f"{run.tail_ess:,.0f}",
                state(run),
            )
        if len(fit.runs) == 1:
            return text
        gain = fit.runs["hamiltonian"].ess_per_second / fit.runs["metropolis"].ess_per_second
        return text + rich("Per second, the first yields <b>{} times</b> as many.", f"{gain:,.0f}")

    def figures(self) -> Board:
        draws = self.model.series.draws
        return sampler_board(self.model.fit, self.truth, self.s, warmup_for(draws) + draws)

    def findings(self) -> list[Result | None]:
        return [self.model.fit]

    def tables(self) -> list[ResultTable]:
        """The diagnostics come first here."""
        if (fit := self.model.fit) is None:
            return []
        *surfaces, diagnostics = fit.tables()
        return [diagnostics, traces_table(fit.runs, fit.curves, self.s), *surfaces]
