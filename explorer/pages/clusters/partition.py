from typing import Any

from explorer.pages import Tab
from explorer.pages.clusters.model import ClustersModel
from explorer.pages.waiting import status
from explorer.plots.clusters.evidence import DEPTHS, clusters_board
from explorer.plots.common import curves_board
from explorer.plots.figures import Board
from explorer.plots.gestures import Picked
from explorer.plots.text import rich
from explorer.reactive import NONE, plain
from explorer.stats.clusters import tables, words
from explorer.stats.clusters.cluster import Clusters, most_clusters
from explorer.stats.clusters.partitions import KMEANS, MIXTURE, WARD
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import count, paragraph

FORMULAS = {
    KMEANS: r"\min\sum_{c\le k}\sum_{i\in c}d^2(x_i,\bar x_c)",
    MIXTURE: r"\text{scores}\sim\sum_{c\le k}\pi_c\,N(\mu_c,\Sigma_c)",
    WARD: r"\text{join the least }\tfrac{2n_an_b}{n_a+n_b}\,d^2(\bar x_a,\bar x_b)",
}
DISTANCES = {
    "l2": r"d^2(x,y)=\int(x-y)^2",
    "mahalanobis": r"d^2(x,y)=\sum_j\tfrac{\lambda_j}{(\lambda_j+\alpha)^2}\langle x-y,e_j\rangle^2",
}


class PartitionTab(Tab[ClustersModel]):
    @property
    def controls(self) -> tuple[str, ...]:
        if self.source.simulated:
            return "n_clusters", "data", "method", "planted", "distance", "skew"
        return "n_clusters", "data", "method", "metric", "alpha", "colour", "keep"

    @property
    def found(self) -> Clusters | None:
        return self.model.fitting.value

    def formula(self) -> str:
        method = KMEANS if self.found is None else self.found.method
        distance = "" if method == MIXTURE else rf",\qquad {DISTANCES[self.model.metric]}"
        return rf"\textstyle {FORMULAS[method]}{distance}"

    def conclusion(self) -> str:
        if (found := self.found) is None:
            return f"The search for clusters {status(self.model.fitting)}."
        return rich("<b>{}</b> {}", *words.verdict(found))

    def answer(self) -> str:
        return rich("{} {}", self.conclusion(), self._keeping()) if self._keeping() else self.conclusion()

    def _keeping(self) -> str:
        if self.source.simulated or not self.model.keep or self.found is None:
            return ""
        if self.model.kept is not None:
            return "The other pages get them as labels."
        if not self.source.is_unthinned:
            return "Nothing is kept while n or m leaves a part of the data out."
        return "There are no clusters to keep."

    def board(self) -> Board:
        model = self.model
        if (found := self.found) is None:
            return curves_board(self.source.curves)
        stability = model.resampling.value if found.n_clusters > 1 else None
        return clusters_board(found, model.choosing.result, stability, self.column)

    @property
    def column(self) -> str | None:
        return None if not plain(self.source.curves).info or self.model.colour == NONE else self.model.colour

    def on_gesture(self, click: Picked) -> dict[str, object]:
        if click.figure != DEPTHS:
            return {}
        return {"n_clusters": min(max(round(click.x), 1), most_clusters(self.source.curves))}

    def findings(self) -> list[Clusters | None]:
        return [self.found]

    def tables(self) -> list[ResultTable]:
        if (found := self.found) is None or self.column is None:
            return list(super().tables())
        own = tables.composition_table(found, self.column, found.curves.info[self.column])
        return [*(table for table in found.tables() if table.title != own.title), own]

    def method_description(self) -> str:
        chosen = self.model.choosing.value
        if chosen is None or self.model.n_clusters is None:
            return super().method_description()
        automatic = "no clusters" if chosen.n_clusters == 1 else count(chosen.n_clusters, "cluster")
        return paragraph(super().method_description(), f"The automatic choice would have been {automatic}.")

    def results(self) -> dict[str, Any]:
        found, curves = self.model.fitting.result, self.source.curves
        is_judged = plain(found).separation.shallowest is not None
        is_compared = self.column is not None or plain(curves).labels is not None
        return {
            "n_clusters": found.n_clusters,
            "automatic": self.model.choosing.result.n_clusters,
            "method": found.method,
            "separated": found.separated,
            "depth": found.depth if is_judged else None,
            "explained": found.explained,
            "sizes": found.sizes,
            "stability": found.stability(),
            "agreement": found.agreement(self.column) if is_compared else None,
            "ids": curves.ids,
            "labels": found.labels,
            "grid": curves.grid,
            "means": found.means().T,
        }
