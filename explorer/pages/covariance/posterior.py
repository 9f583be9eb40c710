"""What the tabs that show the posterior share."""

from abc import abstractmethod
from typing import Any

from explorer.pages.covariance.model import CovarianceTab
from explorer.plots.covariance.pieces import WAITING, waiting_board
from explorer.plots.figures import Board
from explorer.plots.text import rich
from explorer.reactive import stage
from explorer.stats.checks import Array
from explorer.stats.covariance.series_posterior import chains_fault
from explorer.stats.words import number


class PosteriorTab(CovarianceTab):
    @abstractmethod
    def verdict(self) -> str:
        """The answer, once there is a posterior."""

    @abstractmethod
    def figures(self) -> Board:
        """The board, once there is a posterior."""

    @stage
    def truth(self) -> Array | None:
        if not self.source.simulated:
            return None
        grid = self.model.fit.curves.grid if self.model.is_series else self.source.curves.grid
        return self.source.process(grid, grid)

    def answer(self) -> str:
        return WAITING if self.model.fit is None else self.verdict()

    def board(self) -> Board:
        return waiting_board("Warming up the chains") if self.model.fit is None else self.figures()

    def with_caveats(self, text: str) -> str:
        fit = self.model.fit
        if self.model.is_series and (fault := chains_fault(fit.law)):
            text = rich("<b>The chains {}, so this is not yet the posterior.</b> ", fault) + text
        if fit.inflation == 1:
            return text
        return text + rich(
            " Heavy tails widen the bands, as if the sample were {} times smaller.", number(fit.inflation, 2)
        )

    def prior_results(self) -> dict[str, Any]:
        fit = self.model.fit
        if self.model.is_series:
            return _diagnostics(fit) | {name: _diagnostics(fit.runs[name]) for name in fit.runs}
        if self.model.prior == "mixture":
            weights = {"bases": fit.base_names, "deltas": fit.deltas, "weights": fit.weights}
            return {"favourite": fit.favourite, "prior_weight": fit.prior_weight, **weights}
        results = {"delta": fit.delta, "prior_weight": fit.prior_weight}
        if self.source.simulated:
            expected = fit.expected_error(self.truth)
            results["expected_error"] = {"posterior": expected(fit.prior_weight), "sample": expected.sample}
        return results


def _diagnostics(sampled: Any) -> dict[str, Any]:
    return {
        name: getattr(sampled, name) for name in ("r_hat", "folded_r_hat", "ess", "tail_ess", "converged")
    }
