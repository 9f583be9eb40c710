"""Signs that another analysis would suit the curves: differences in timing, or clusters."""

from dataclasses import dataclass

from explorer.stats.alignment.align import Alignment, align
from explorer.stats.alignment.step import require_dense, span_text
from explorer.stats.clusters.cluster import Clusters, cluster
from explorer.stats.curves import Curves
from explorer.stats.overview.check import Check, column_word, quick_part
from explorer.stats.preparation.steps import prepare
from explorer.stats.regularisation.monotone import look_monotone
from explorer.stats.words import some_listed

LEAST_TIMING_SHARE = 1 / 3
FURTHER_DEPTH = 0.5  # standard errors, beyond what the page asks of a valley
SAME_AS_CLASSES = 0.8  # adjusted Rand index


@dataclass(frozen=True, eq=False)
class TimingHint(Check):
    topic, title, subject, is_hint = "align", "Differences in timing", "timing", True

    alignment: Alignment
    of_slopes: bool

    @classmethod
    def of(cls, curves: Curves, seed: int) -> "TimingHint":
        require_dense(part := quick_part(curves, seed))
        # Curves that only rise have their peaks in their slopes.
        of_slopes = all(look_monotone(own.values) for own in part.each_channel)
        return cls(align(prepare(part, derivative=1, monotone=True) if of_slopes else part), of_slopes)

    @property
    def is_found(self) -> bool:
        return bool(self.alignment.has_moved) and self.alignment.timing_share >= LEAST_TIMING_SHARE

    def findings(self, level: float) -> list[str]:
        return ["the curves differ in timing"] * self.is_found

    def sentence(self, level: float) -> str:
        fit, whose = self.alignment, "slopes'" if self.of_slopes else "curves'"
        if not self.is_found:
            return f"Timing accounts for little of the {whose} variance: {fit.timing_share:.0%}."
        return (
            f"Timing accounts for {fit.timing_share:.0%} of the {whose} variance: their features come early or late "
            f"by about {span_text(fit.typical_move, fit.curves.t_name)}, which blurs the mean."
        )


@dataclass(frozen=True, eq=False)
class ClusterHint(Check):
    topic, title, subject, is_hint = "clusters", "Clusters", "clusters", True

    clusters: Clusters

    @classmethod
    def of(cls, curves: Curves, seed: int) -> "ClusterHint":
        return cls(cluster(quick_part(curves, seed)))

    @property
    def is_found(self) -> bool:
        found = self.clusters
        return found.n_clusters > 1 and bool(found.depth >= found.separation.needed + FURTHER_DEPTH)

    def findings(self, level: float) -> list[str]:
        return [f"the curves fall into {self.clusters.separation.n_separated} clusters"] * self.is_found

    def sentence(self, level: float) -> str:
        found = self.clusters
        if not self.is_found:
            return "The curves show no clear clusters."
        sizes = found.sizes[found.separation.judged].tolist()  # a stray curve or two is no cluster
        told = f"The curves fall into {len(sizes)} clusters, of {some_listed(sizes, 6)}"
        if len(found.curves.classes) < 2:
            return f"{told}."
        match = "match" if found.agreement() >= SAME_AS_CLASSES else "are not the same as"
        return f"{told}, which {match} the groups by {column_word(found.curves.naming.label_name)}."
