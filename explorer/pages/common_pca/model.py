from typing import Any

import numpy as np

from explorer.pages import PageModel, Tab, tab_choice
from explorer.plots.covariance.common_components import MOST_DRAWN
from explorer.reactive import Choice, Integer, Number, ex, stage
from explorer.sources.classes import GroupSource
from explorer.stats.covariance.common_components import CommonComponents
from explorer.stats.curves import Curves

FIRST_GROUP = np.array([4, 2, 0.5, 0.12, 0.04, 0.015, 0.006, 0.003])
RATIOS = np.array([10, 1.25, 4, 1, 1, 1, 1, 1])  # of the last group's eigenvalues to those, at contrast 1
MOST_CONTRAST = 1.15


class CommonPcaModel(PageModel):
    question = "Do the groups vary in the same directions?"
    title = "Common PCA"
    chapter = "Covariance"
    position = 3

    source = GroupSource(
        simulation=lambda model: model.simulation(),
        default_n=lambda model: model.tab.default_n,
        default_m=50,
        fewest_curves=10,
        finest_real=2000,
    )
    view = tab_choice(
        "The fit to these curves, or both proposals on many Gaussian samples with the same eigenvalues.",
        label="View",
    )
    contrast = Number(
        1,
        (0, MOST_CONTRAST),
        step=0.01,
        label="Contrast in eigenvalues",
        doc="At 0 the groups have the same eigenvalues. At 1 the first has (4, 2, 0.5) and the last (40, 2.5, 2).",
    )
    scale = Number(
        1, (0.1, 10), log=True, label="Scale ρ", doc="Multiplies all of the last group's eigenvalues."
    )
    n_components = Integer(
        lambda model: min(3, max(model.smallest_group - 1, 2)),
        (2, MOST_DRAWN),
        reset_by=("data",),
        label="Components",
        doc="How many are estimated. Every group needs more curves than this.",
    )
    method = Choice(
        "efficient",
        {"pooled": "Proposal 1: pooled", "efficient": "Proposal 2: efficient", "flury": "Flury's estimator"},
        label="Estimator",
        doc="Proposal 1 takes the pooled covariance's components, and Proposal 2 turns them to suit every group. "
        "Flury's also updates the eigenvalues.",
    )
    moments = Choice(
        "estimated",
        {"estimated": "Estimated", "gaussian": "Gaussian"},
        label="Fourth moments",
        doc="Bands, intervals and tests rest on them. Assuming Gaussian ones makes them too narrow if the tails are heavy.",
    )

    @property
    def smallest_group(self) -> int:
        sizes = self.source.group_sizes
        return min(sizes[name] for name in (sizes if self.source.simulated else self.source.groups))

    @stage
    def true_eigenvalues(self) -> list[list[float]]:
        steps = np.linspace(0, 1, self.source.k)[:, None]
        table = FIRST_GROUP * (self.scale * RATIOS**self.contrast) ** steps
        return [[float(f"{value:.4g}") for value in row] for row in table]

    def simulation(self) -> Curves:
        source = self.source
        m = max(source.m, len(FIRST_GROUP) + 1)
        return ex.simulate_common_components(
            self.true_eigenvalues, n=source.n, m=m, **self.tab.departures(), seed=source.seed
        )

    @stage
    def fit(self) -> CommonComponents:
        return ex.common_pca(
            self.source.curves, n_components=self.n_components, method=self.method, moments=self.moments
        )


class CommonPcaTab(Tab[CommonPcaModel]):
    controls = (
        *("contrast", "n_components", "view", "twist", "method"),
        *("data", "groups", "subjects", "n", "samples"),
    )
    default_n: int

    def departures(self) -> dict[str, Any]:
        """How the simulation departs from Gaussian groups with common components."""
        return {}
