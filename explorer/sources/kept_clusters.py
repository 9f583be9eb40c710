"""Clusters that a data set keeps as its labels. Its option names the recipe, and they are found again from that."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from explorer.reactive import NONE, Choice, ex
from explorer.reactive.numbers import AUTO, format_number
from explorer.stats.checks import InputError
from explorer.stats.clusters.partitions import METHODS
from explorer.stats.clusters.space import METRICS
from explorer.stats.clusters.words import NAMES
from explorer.stats.curves import Curves


@dataclass(frozen=True)
class KeptClusters:
    """As text, such as `4,kmeans,l2` or `2,ward,mahalanobis,0.1,knee`. Without a `channel`, all are used."""

    n_clusters: int
    method: str
    metric: str
    alpha: float | None = None
    channel: str = ""

    @classmethod
    def parse(cls, text: str) -> KeptClusters:
        try:
            k, method, metric, *rest = text.split(",", 4)
            if method not in METHODS or metric not in METRICS:
                raise ValueError
            return cls(
                int(k), method, metric, float(rest[0]) if rest and rest[0] != AUTO else None, *rest[1:]
            )
        except ValueError:
            raise InputError(f"clusters must be as in 4,kmeans,l2, not {text[:40]!r}.") from None

    def __str__(self) -> str:
        alpha = AUTO if self.alpha is None else format_number(self.alpha)
        rest = [alpha, self.channel] if self.channel else [alpha] * (self.alpha is not None)
        return ",".join([str(self.n_clusters), self.method, self.metric, *rest])

    @property
    def phrase(self) -> str:
        metric = f" in the {METRICS[self.metric]} metric" * (self.metric != "l2")
        return f"{self.n_clusters} clusters{f' of {self.channel}' * bool(self.channel)} from {NAMES[self.method]}{metric}"

    def applied_to(self, curves: Curves) -> Curves:
        options: dict[str, Any] = {"method": self.method, "metric": self.metric, "alpha": self.alpha}
        if not self.channel:
            return ex.cluster(curves, self.n_clusters, **options).labelled
        return ex.cluster(curves.channel(self.channel), self.n_clusters, **options).as_labels_of(curves)


def with_kept_clusters(curves: Curves, text: str) -> Curves:
    return curves if text in ("", NONE) else KeptClusters.parse(text).applied_to(curves)


class KeptClustersChoice(Choice):
    """For the data page, which carries the clusters through a change of preparation, or lets go of them."""

    def __init__(self, **common: Any) -> None:
        super().__init__(NONE, {NONE: "The data's own"}, **common)

    def options(self, model: Any) -> Mapping[str, str]:
        text = model.chosen.get(self.name, NONE)
        return {**super().options(model), **({} if text == NONE else {text: KeptClusters.parse(text).phrase})}

    def checked(self, model: Any, value: Any) -> Any:
        return NONE if value == NONE else str(KeptClusters.parse(str(value)))

    def allowed(self, model: Any) -> str:
        return f"{NONE}, or a number, a method and a metric, as in 4,kmeans,l2"
