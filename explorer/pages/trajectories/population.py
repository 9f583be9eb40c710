from typing import Any

from explorer.pages.trajectories.base import SIMULATION, FittedTab
from explorer.plots.figures import Board
from explorer.plots.trajectories.population import population_board
from explorer.reactive import Integer
from explorer.stats.trajectories.population import MOST_COMPONENTS


class PopulationTab(FittedTab):
    title = "Cohort"
    position = 2
    question = "How do the subjects' paths vary?"
    controls = ("k", "data", *SIMULATION)

    k = Integer(
        3, (1, MOST_COMPONENTS), label="Components drawn", doc="How many are drawn. The paths always use all."
    )

    def formula(self) -> str:
        return (
            r"y_j=\mu(t_j)+\sum_k\xi_k\,e_k(t_j)+\varepsilon_j,\qquad"
            r"\xi_k\sim N(0,\lambda_k),\quad\varepsilon_j\sim N(0,\sigma^2)"
        )

    def ready_answer(self) -> str:
        return self.fit.population.conclusion()

    def ready_board(self) -> Board:
        if not self.source.simulated:
            return population_board(self.fit.population, self.k)
        return population_board(self.fit.population, self.k, self.model.truth.mean, self.model.noise)

    def ready_findings(self) -> list[Any]:
        return [self.fit.population]

    def results(self) -> dict[str, Any]:
        population = self.fit.population
        whole = {
            name: getattr(population, name) for name in ("noise", "noise_share", "grid", "means", "explained")
        }
        return whole | {
            "components": population.components[: self.k],
            "scores": population.scores[:, : self.k],
        }
