from typing import Any

from explorer.pages.covariance.model import CovarianceTab
from explorer.plots.covariance.series import DRAWS_SHOWN, prior_board
from explorer.plots.figures import Board
from explorer.plots.text import rich
from explorer.reactive import ex, stage
from explorer.stats.covariance.series_prior import SeriesPrior
from explorer.stats.headers import covariance_table
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import percent


class PriorTab(CovarianceTab):
    name, title, position = "prior", "Prior", 1
    question = "What covariances does this prior expect?"

    @property
    def available(self) -> bool:
        return self.model.is_series

    @stage
    def expansion(self) -> SeriesPrior:
        model = self.model
        return ex.series_prior(self.source.curves, **model.base_kernel.options, **model.series.options)

    def answer(self) -> str:
        weights = self.expansion.weights
        return rich(
            "Every draw is a covariance function, since it is a sum of squares. The first of the {} terms has {} of "
            "the weight, and they count as <b>{} equal ones</b>: the fewer, the further a draw strays from B.",
            len(weights),
            percent(weights[0]),
            self.expansion.effective_terms,
        )

    def board(self) -> Board:
        return prior_board(self.expansion, self.source.seed)

    def findings(self) -> list[SeriesPrior]:
        return [self.expansion]

    def tables(self) -> list[ResultTable]:
        prior, seed = self.expansion, self.source.seed
        draw = covariance_table(
            "Prior draw 1", "drawn covariance", prior.curves, lambda: prior.draws(DRAWS_SHOWN, seed)[0]
        )
        return [*prior.tables(), draw]

    def results(self) -> dict[str, Any]:
        prior = self.expansion
        return {
            "grid": prior.curves.grid,
            "series_weights": prior.weights,
            "prior_draw": prior.draws(DRAWS_SHOWN, self.source.seed)[0],
        }
