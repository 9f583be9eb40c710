from functools import partial
from itertools import combinations
from typing import Any, Literal

import numpy as np

from explorer.pages.common_pca.model import CommonPcaTab
from explorer.plots.covariance.common_components import efficiency_board
from explorer.plots.figures import Board
from explorer.plots.gestures import CellPicked
from explorer.plots.text import rich
from explorer.reactive import Choice, Integer, Job, background, ex, stage
from explorer.stats.covariance.efficiency import CommonPcaEfficiency

PREVIEW_SAMPLES = 100


class EfficiencyTab(CommonPcaTab):
    name, title, position = "efficiency", "Monte Carlo", 2
    question = "How much precision does pooling lose?"
    random_parts = "the simulated samples"
    default_n = 400  # enough for the limits to hold

    samples = Integer(
        2000, (PREVIEW_SAMPLES, 20_000), log=True, label="Samples", doc="How many are simulated."
    )
    pair = Choice(
        lambda tab: tab.default_pair(),
        lambda tab: tab.pair_options(),
        label="Pair of components",
        doc="How far the estimate of the first strays towards the second.",
    )

    @stage
    def design(self) -> tuple[Any, Any]:
        """The eigenvalues and group sizes: the true ones, or else the fitted."""
        model = self.model
        if not self.source.simulated:
            return model.fit.eigenvalues, model.fit.sizes
        leading = [row[: model.n_components] for row in model.true_eigenvalues]
        return leading, list(self.source.group_sizes.values())

    def pair_options(self) -> dict[str, str]:
        return {f"{j}-{m}": f"{j} and {m}" for j, m in combinations(range(1, self.model.n_components + 1), 2)}

    def default_pair(self) -> str:
        theory = ex.direction_variances(self.design[0], sizes=self.design[1])
        return "{}-{}".format(*np.add(theory.best_pair, 1))

    @property
    def followed(self) -> tuple[int, int]:
        first, second = self.pair.split("-")
        return int(first) - 1, int(second) - 1

    @stage
    def study(self, size: Literal["preview", "full"]) -> Job[CommonPcaEfficiency]:
        """The preview stands in while the work starts, so that the plots follow a slider."""
        eigenvalues, sizes = self.design
        samples = PREVIEW_SAMPLES if size == "preview" else self.samples
        work = partial(
            ex.common_pca_efficiency, eigenvalues, sizes=sizes, samples=samples, seed=self.source.seed
        )
        return background(work, when=size == "full")

    @property
    def so_far(self) -> CommonPcaEfficiency:
        return self.study("full").value or self.study("preview").result

    def formula(self) -> str:
        return (
            r"\theta^2=\Big(\sum_i\tau_i\dfrac{(\lambda_{ij}-\lambda_{im})^2}{\lambda_{ij}\lambda_{im}}\Big)^{-1}"
            r"\le\sigma^2=\dfrac{\sum_i\tau_i\lambda_{ij}\lambda_{im}}{(\sum_i\tau_i(\lambda_{ij}-\lambda_{im}))^2}"
        )

    def answer(self) -> str:
        pair, study = self.followed, self.so_far
        pooled, efficient = study.simulated.pooled[pair], study.simulated.efficient[pair]
        return rich(
            "Over {:,} Gaussian samples{}, pooling the groups (Proposal 1) has <b>{} times the variance</b> of "
            "the efficient estimator (Proposal 2) for components {} and {}: {} against {}. "
            "Large-sample theory says σ² = {} and θ² = {}.",
            len(study.pooled),
            "" if self.source.simulated else " with the fitted eigenvalues",
            pooled / efficient,
            pair[0] + 1,
            pair[1] + 1,
            pooled,
            efficient,
            study.theory.pooled[pair],
            study.theory.efficient[pair],
        )

    def board(self) -> Board:
        return efficiency_board(self.so_far, self.followed, self.samples)

    def on_gesture(self, click: CellPicked) -> dict[str, object]:
        pairs = list(self.pair_options())
        return {"pair": pairs[min(click.row, len(pairs) - 1)]}

    def findings(self) -> list[CommonPcaEfficiency]:
        return [self.so_far]

    def method_description(self) -> str:
        fitted = " The groups' sizes and eigenvalues were those that were fitted to the data."
        return super().method_description() + fitted * (not self.source.simulated)

    def results(self) -> dict[str, Any]:
        study = self.study("full").result
        return {
            "sigma_squared": study.theory.pooled,
            "theta_squared": study.theory.efficient,
            "simulated": {"pooled": study.simulated.pooled, "efficient": study.simulated.efficient},
        }
