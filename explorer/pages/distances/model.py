from functools import partial
from typing import Any

from explorer.pages import PageModel, tab_choice
from explorer.pages.distances.source import ObjectSource
from explorer.reactive import Job, Number, Wording, background, ex, stage
from explorer.stats.distances.dissimilarities import Dissimilarities
from explorer.stats.distances.embedding import LAM_SHARES, EmbeddingTuning


class DistancesModel(PageModel):
    question = "What can be learnt from distances alone?"
    title = "Distances"
    chapter = "Regularisation"
    position = 7

    source = ObjectSource(
        simulation=lambda model: model.source.shapes(),
        study=lambda model: model.tab.study,
        used=lambda model: model.tab.used_columns,
    )
    view = tab_choice(
        "Coordinates from dissimilarities, their use for a new object, or a test of independence.",
        label="View",
    )
    noise = Number(
        lambda model: 0 if model.source.data_set else 0.1,
        (0, 0.8),
        step=0.01,
        reset_by=("data",),
        label="Noise added",
        doc="Each dissimilarity is multiplied by exp(noise × a standard normal).",
        on_real_data=Wording(
            "Noise added", "Disturbs the dissimilarities on purpose, to see how well the embedding holds up."
        ),
    )
    missing = Number(
        lambda model: 0 if model.source.data_set else 0.2,
        (0, 0.8),
        step=0.01,
        reset_by=("data",),
        label="Share of pairs lost",
        doc="These pairs are hidden from the embedding.",
        on_real_data=Wording(
            "Share of pairs hidden",
            "Hides random pairs on purpose, to see how well the embedding recovers them.",
        ),
    )
    lam = Number(
        None,
        (1e-3, 1e3),
        softbounds=lambda model: (LAM_SHARES[-1] * model.degree, LAM_SHARES[0] * model.degree),
        log=True,
        automatic=lambda model: model.automatic_lam,
        reset_by=("data",),
        label="Trace penalty λ",
        doc="A larger λ squeezes the objects into fewer dimensions. Automatic: best on held-out pairs.",
    )

    @stage
    def observed(self) -> Dissimilarities:
        exact = self.source.dissimilarities
        if not (self.noise + self.missing):
            return exact
        return exact.degraded(noise=self.noise, missing=self.missing, seed=self.source.seed)

    @property
    def degree(self) -> float:
        return max(self.observed.degree, 1)

    @stage
    def tuning(self) -> Job[EmbeddingTuning]:
        return background(partial(ex.tune_embedding, self.observed, seed=self.source.seed))

    @property
    def automatic_lam(self) -> float:
        """Until the tuning is done, a middling value."""
        tuning = self.tuning.value
        return float(LAM_SHARES[2] * self.degree) if tuning is None else tuning.lam

    @property
    def fit(self) -> Any:
        """The embedding or the test that is on show."""
        return self.tab.fit
