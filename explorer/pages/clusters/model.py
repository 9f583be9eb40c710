from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from explorer.pages import PageModel
from explorer.pages.clusters.source import ClusterSource
from explorer.reactive import POSITIVE, Choice, Integer, Job, Number, Toggle, background, ex, plain, stage
from explorer.sources.columns import colour_picker
from explorer.sources.data_sets import DataSet
from explorer.sources.kept_clusters import KeptClusters
from explorer.sources.source import ALL_CHANNELS
from explorer.stats.checks import Array, InputError
from explorer.stats.clusters.cluster import AUTO, Clusters, most_clusters
from explorer.stats.clusters.partitions import METHODS
from explorer.stats.clusters.simulation import MOST_PLANTED
from explorer.stats.clusters.space import METRICS, Space
from explorer.stats.curves import Curves

MOST_ON_SLIDER = 8  # as many as there are colours
MOST_CURVES_AT_ONCE = 1000  # more are clustered in the background


class ClustersModel(PageModel):
    question = "Do the curves fall into clusters?"
    title = "Clusters"
    chapter = "Analyse your curves"
    position = 7

    source = ClusterSource(simulation=lambda model: model.simulation)
    n_clusters = Integer(
        None,
        lambda model: (1, max(most_clusters(plain(model.source.curves)), 2)),
        softbounds=lambda model: (1, model.slider_end),
        automatic=lambda model: model.automatic_number,
        reset_by=("data",),
        label="Clusters k",
        doc="Into how many parts the curves are split. Automatic: the most that all have valleys between them.",
    )
    method = Choice(
        AUTO,
        {AUTO: "Automatic"} | METHODS,
        label="Method",
        doc="Automatic: k-means, unless a mixture separates more clusters, as it may if they are long or unequal.",
    )
    metric = Choice(
        "l2",
        METRICS,
        label="Metric",
        doc="In L² the large components decide. The α-Mahalanobis metric lets smaller ones count as much.",
    )
    alpha = Number(
        None,
        POSITIVE,
        softbounds=lambda model: (model.automatic_alpha / 100, model.automatic_alpha * 1000),
        log=True,
        automatic=lambda model: model.automatic_alpha,
        reset_by=("data", "channel"),
        label="Regularisation α",
        doc="Components with a variance above α count alike. Automatic: up to five effective dimensions.",
    )
    colour = colour_picker(
        "A column to colour by, and to set against the clusters.", otherwise="The clusters"
    )
    keep = Toggle(
        False,
        reset_by=("data",),
        label="Keep as labels",
        doc="The other pages then get the clusters as classes. Tests and classifiers refuse them.",
    )
    planted = Integer(3, (1, MOST_PLANTED), label="True clusters", doc="How many populations are simulated.")
    distance = Number(
        6, (0, 12), step=0.1, label="Distance", doc="Between neighbouring means, in standard deviations."
    )
    component = Integer(
        1, (1, 6), label="Means differ on component", doc="A later one holds less of the variance."
    )
    skew = Number(0, (0, 1.5), step=0.05, label="Skew", doc="Above 0, the curves are log-normal.")

    def apply(self, changes: Mapping[str, Any]) -> list[str]:
        """The clusters that a data set comes with are spread over the settings here."""
        with suppress(InputError):  # the setting refuses it in its own words
            data_set = DataSet.parse(str(changes.get("data", "")))
            if text := data_set.option("clusters"):
                kept = KeptClusters.parse(text)
                settings = vars(kept) | {"channel": kept.channel or ALL_CHANNELS, "keep": True}
                given = {
                    name: value for name, value in changes.items() if value != "" or name not in settings
                }
                changes = settings | given | {"data": str(data_set.with_options({"clusters": ""}))}
        return super().apply(changes)

    @stage
    def simulation(self) -> Curves:
        source = self.source
        apart = {"distance": self.distance, "component": self.component} if self.planted > 1 else {}
        return ex.simulate_clusters(
            source.process,
            n_clusters=self.planted,
            skew=self.skew,
            n=source.n,
            m=source.m,
            seed=source.seed,
            **apart,
        )

    @property
    def automatic_alpha(self) -> float:
        return Space.of(plain(self.source.curves)).chosen_alpha("mahalanobis", None) or 1

    @property
    def metric_options(self) -> dict[str, Any]:
        return {} if self.metric == "l2" else {"metric": self.metric, "alpha": self.alpha}

    @property
    def is_large(self) -> bool:
        return plain(self.source.curves).n > MOST_CURVES_AT_ONCE

    @stage
    def choosing(self) -> Job[Clusters]:
        work = partial(ex.cluster, self.source.curves, method=self.method, **self.metric_options)
        return background(work, when=self.is_large)

    @property
    def automatic_number(self) -> int:
        return 1 if (chosen := self.choosing.value) is None else chosen.n_clusters

    @property
    def slider_end(self) -> int:
        most = max(most_clusters(plain(self.source.curves)), 2)
        return min(most, max(MOST_ON_SLIDER, self.automatic_number))

    @stage
    def fitting(self) -> Job[Clusters]:
        """The slider keeps to the method that the automatic choice took."""
        if self.n_clusters is None or self.choosing.value is None:
            return self.choosing
        method = plain(self.choosing.result).method
        work = partial(ex.cluster, self.source.curves, self.n_clusters, method=method, **self.metric_options)
        return background(work, when=self.is_large)

    @stage
    def resampling(self) -> Job[Array]:
        return background(partial(self.fitting.result.stability))

    @stage
    def kept(self) -> KeptClusters | None:
        """None unless there are clusters to keep, and the visitor wants them."""
        if not self.keep or not self.source.is_unthinned:
            return None
        if (found := plain(self.fitting.value)) is None or found.n_clusters < 2:
            return None
        channel = self.source.picked_channel or ""
        return KeptClusters(
            found.n_clusters, found.method, self.metric, self.metric_options.get("alpha"), channel
        )
