"""Whether the clusters are real: the valleys between them and their stability. The whole board is here too."""

import numpy as np

from explorer.plots import colors
from explorer.plots.clusters import members
from explorer.plots.common import normal_density
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Bars, Layer, Line, Mesh, Points, Rules
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.clusters.choice import ALWAYS_TRIED, RESAMPLES
from explorer.stats.clusters.cluster import Clusters
from explorer.stats.clusters.partitions import WARD
from explorer.stats.clusters.valleys import ClusterSeparation

DEPTHS = "depths"
EDGES = np.linspace(-0.8, 1.8, 27)


@plots_of(Clusters)
def board(found: Clusters) -> Board:
    return clusters_board(found, found, found.stability(), None)


def clusters_board(found: Clusters, chosen: Clusters, stability: Array | None, column: str | None) -> Board:
    """`chosen` is the automatic choice. The `stability` is None until it is known."""
    top = [*members.curve_figures(found, column), members.scores_figure(found, column)]
    bottom = [depths_figure(found, chosen), valley_figure(found, chosen), stability_figure(found, stability)]
    if found.method == WARD:
        top.append(members.dendrogram_figure(found))
    if column is not None or found.curves.labels is not None:
        bottom.append(members.composition_figure(found, column))
    return Board([top, bottom], heights=(6, 5))


def depths_figure(found: Clusters, chosen: Clusters) -> Figure:
    k, needed = found.n_clusters, found.separation.needed
    tried = dict(sorted({**chosen.depths, **({k: found.depth} if k > 1 else {})}.items()))
    numbers, depths = np.array(list(tried), float), np.array(list(tried.values()))
    judged, own = np.isfinite(depths), numbers == k
    automatic = [chosen.n_clusters] * bool(chosen.searched)
    layers: list[Layer] = [
        Rules([needed], vertical=False, label="needed"),
        Rules([0], vertical=False, color=colors.FAINT, dash="solid"),
        Rules(automatic, color=colors.GREEN, dash="dotted", label="automatic" * len(automatic)),
        Line(numbers, depths, color=colors.GREY, width=1.5),
        Points(numbers[judged], depths[judged], color=colors.GREY),
        Points(numbers[judged & own], depths[judged & own], color=colors.PURPLE, size=12),
    ]
    known = [0, needed, *depths[judged]]
    return Figure(
        DEPTHS,
        "How far the density dips",
        layers,
        Axis("clusters k", (0.5, max([ALWAYS_TRIED, *tried]) + 0.5), whole=True),
        Axis("standard errors", (min(-3, min(known) - 0.5), max(known) + 1)),
        gesture="pick",
    )


def valley_figure(found: Clusters, chosen: Clusters) -> Figure:
    """Where no clusters were found, it shows the split in two that failed."""
    is_trial = found.n_clusters == 1 and 2 in chosen.depths
    k = 2 if is_trial else found.n_clusters
    if (valley := ClusterSeparation.of(found.space, found.recipe, k).shallowest) is None:
        return Figure(
            "valley",
            "The least separated pair",
            message="There are no two parts large enough to be compared.",
        )
    positions = valley.positions
    tints = (
        (colors.GREY, colors.SKY) if is_trial else [members.palette_of(found)[own] for own in valley.parts]
    )
    layers: list[Layer] = [
        Bars(EDGES, np.histogram(positions[valley.in_second == side], EDGES)[0], color=tint, alpha=0.6)
        for side, tint in enumerate(tints)
    ]
    grid = np.linspace(EDGES[0], EDGES[-1], 80)
    density = normal_density(grid[:, None] - positions, 0, valley.bandwidth).sum(axis=1)
    layers.append(Line(grid, density * (EDGES[1] - EDGES[0]), width=2))
    names = ("one half", "the other") if is_trial else [f"cluster {own + 1}" for own in valley.parts]
    return Figure(
        "valley",
        "The best split in two" if is_trial else "The least separated pair",
        layers,
        Axis("position between the medians", (EDGES[0], EDGES[-1]), ticks=dict(enumerate(names))),
        Axis("averaged curves" if found.curves.design.repeated else "curves", whole=True),
    )


def stability_figure(found: Clusters, stability: Array | None) -> Figure:
    k = found.n_clusters
    if k == 1:
        return Figure("stability", "Stability", message="A single cluster is the same in every resample.")
    heights = np.zeros(k) if stability is None else np.nan_to_num(stability)
    across = np.arange(1, k + 1)[:, None] + [-0.35, -0.35, 0.35, 0.35]
    bars = Mesh(
        across, np.outer(heights, [0, 1, 1, 0]), (np.arange(k) + 0.5) / k, members.palette_of(found), False
    )
    return Figure(
        "stability",
        "Stability",
        [bars],
        members.cluster_axis(found),
        Axis("Jaccard similarity", (0, 1.04)),
        note="not known yet" if stability is None else f"in {RESAMPLES} halves",
    )
