"""Who is in which cluster: the curves, their scores, Ward's tree, and the clusters against a column."""

from __future__ import annotations

import numpy as np

from explorer.plots import colors
from explorer.plots.colouring import Colouring
from explorer.plots.common import MOST_CHANNELS_DRAWN, class_keys, curve_layers, curve_names, t_axis
from explorer.plots.figures import Axis, Figure, Table
from explorer.plots.layers import Bundle, Layer, Points, Rules, Text
from explorer.plots.text import drawn_note
from explorer.stats.attributes import as_numbers
from explorer.stats.checks import Array
from explorer.stats.clusters.cluster import Clusters
from explorer.stats.clusters.tables import composition, is_measured
from explorer.stats.curves import Curves
from explorer.stats.design import means_by
from explorer.stats.grids import spread_indices
from explorer.stats.memo import remembered
from explorer.stats.words import percent

# Every curve changes its colour as k moves, so fewer are drawn than on other pages.
MOST_VERTICES, MOST_CURVES, MOST_POINTS = 12_000, 150, 300
MOST_DOTS = 1500
MOST_LEAVES = 60


def palette_of(found: Clusters) -> colors.Palette:
    return tuple(colors.class_colors(range(found.n_clusters)).values())


def _colouring(found: Clusters, column: str | None) -> Colouring:
    if column is not None:
        return Colouring.of(column, found.curves.info[column])
    palette = palette_of(found)
    keys = class_keys([f"cluster {label}" for label in range(1, len(palette) + 1)], palette)
    return Colouring((found.part + 0.5) / len(palette), palette, keys, None)


def _drawn(curves: Curves) -> tuple[Array, Array, Curves]:
    columns = spread_indices(curves.m, MOST_POINTS)
    rows = np.random.default_rng(0).permutation(curves.n)[: min(MOST_CURVES, MOST_VERTICES // len(columns))]
    return rows, columns, curves.select(rows, columns)


def curve_figures(found: Clusters, column: str | None) -> list[Figure]:
    colouring, palette, figures = _colouring(found, column), palette_of(found), []
    channels = found.curves.channels
    for place, channel in enumerate(channels[:MOST_CHANNELS_DRAWN]):
        curves = found.curves.channel(channel)
        rows, columns, some = remembered(curves, "drawn in clusters", lambda: _drawn(curves))  # noqa: B023
        layers = curve_layers(some, colouring.shade[rows], palette=colouring.palette, alpha=0.3)
        means = found.means(channel)[:, columns]
        if column is None:
            layers.append(
                Bundle(some.grid, means, (np.arange(len(means)) + 0.5) / len(means), palette, width=3.5)
            )
        else:
            layers.append(Bundle(some.grid, means, width=2.5))
        notes = [f"{len(rows)} of {curves.n:,} drawn"] * (len(rows) < curves.n)
        notes += [f"channel {place + 1} of {len(channels)}"] * (len(channels) > MOST_CHANNELS_DRAWN)
        figures.append(
            Figure(
                "curves" + f"-{place + 1}" * bool(place),
                channel if len(channels) > 1 else "Curves and cluster means",
                layers,
                t_axis(curves),
                Axis(curves.value_name),
                note="; ".join(notes),
            )
        )
    return figures


def _shown_components(found: Clusters) -> list[int]:
    """The first two, unless the clusters differ far more on others."""
    scores, part = found.space.scores[:, :8], found.partition.part
    shares = np.bincount(part) @ means_by(part, scores) ** 2 / np.sum(scores**2, axis=0)
    best = int(shares.argmax())
    return [0, best if best > 1 and found.separated and shares[best] > 2 * shares[1] else 1]


def scores_figure(found: Clusters, column: str | None) -> Figure:
    space, curves, colouring = found.space, found.curves, _colouring(found, column)
    first_rows = curves.design.first_rows
    rows = first_rows[spread_indices(len(first_rows), MOST_DOTS)]
    shares = space.eigenvalues / space.eigenvalues.sum()
    if len(shares) > 1:
        shown = _shown_components(found)
        plane, up = space.scores[:, shown], Axis(f"component {shown[1] + 1} ({percent(shares[shown[1]])})")
    else:
        plane, up = np.c_[space.scores, np.random.default_rng(0).random(space.n)], Axis(hidden=True)
    (x, y), (centre_x, centre_y) = plane[space.row[rows]].T, means_by(found.partition.part, plane).T
    numbers = range(1, found.n_clusters + 1)
    dots = Points(
        x,
        y,
        size=7 if len(rows) < 300 else 5,
        names=curve_names(curves, rows),
        shade=colouring.shade[rows],
        palette=colouring.palette,
        alpha=0.7,
    )
    return Figure(
        "scores",
        "Scores" + " of the averaged replicates" * curves.design.repeated,
        [
            dots,
            Points(centre_x, centre_y, size=20, color="#ffffff", alpha=0.85),
            Text(centre_x, centre_y, text=list(map(str, numbers))),
            *colouring.keys,
        ],
        Axis(f"component 1 ({percent(shares[0])})"),
        up,
        color_bar=colouring.color_bar,
        note=drawn_note(len(rows), space.n),
    )


def dendrogram_figure(found: Clusters) -> Figure:
    """The top of the tree. A leaf stands for a whole branch below it."""
    merges, n, k = found.linkage, found.space.n, found.n_clusters
    children, heights = merges[:, :2].astype(int), np.r_[np.zeros(n), merges[:, 2]]
    first = max(n - MOST_LEAVES, 0)  # of the merges that are drawn
    part = np.r_[found.partition.part, np.zeros(n - 1, int)]
    for merge, (left, _) in enumerate(children.tolist()):
        part[n + merge] = part[left]
    places, waiting, leaves = np.zeros(2 * n - 1), [2 * n - 2], 0
    while waiting:
        if (node := waiting.pop()) >= n + first:
            waiting += children[node - n].tolist()
        else:
            places[node], heights[node], leaves = leaves, 0, leaves + 1
    for merge in range(first, n - 1):
        places[n + merge] = places[children[merge]].mean()
    (left, right), nodes = children[first:].T, np.arange(n + first, 2 * n - 1)
    palette, tone = (*palette_of(found), colors.GREY), np.where(nodes < 2 * n - k, part[nodes], k)
    layers: list[Layer] = [
        Bundle(
            places[np.c_[left, left, right, right]],
            heights[np.c_[left, nodes, nodes, right]],
            (tone + 0.5) / len(palette),
            palette,
            width=1.5,
        ),
        Rules([np.r_[0, merges[:, 2]][n - k : n - k + 2].mean()] * (k > 1), vertical=False, label="cut"),
    ]
    return Figure(
        "dendrogram",
        "Dendrogram",
        layers,
        Axis(limits=(-1, leaves), hidden=True),
        Axis("Ward's distance", (0, 1.05 * heights.max())),
        note=f"the top {leaves} branches" * (leaves < n),
    )


def composition_figure(found: Clusters, column: str | None) -> Figure:
    curves = found.curves
    name, entries = (
        (curves.naming.label_name, curves.labels) if column is None else (column, curves.info[column])
    )
    assert entries is not None
    title, palette = f"Clusters by {name}", palette_of(found)
    if is_measured(entries):
        rows = spread_indices(curves.n, MOST_DOTS)
        across = found.part[rows] + 1 + np.random.default_rng(0).uniform(-0.25, 0.25, len(rows))
        shade = (found.part[rows] + 0.5) / len(palette)
        dots = Points(across, as_numbers(entries)[rows], size=5, alpha=0.6, shade=shade, palette=palette)
        return Figure("composition", title, [dots], cluster_axis(found), Axis(name))
    # The levels' names are longer than the clusters' numbers, so they go down the side of the narrow card.
    header, *lines = (
        [level, *(f"{size:,}" if size else "" for size in np.asarray(sizes).tolist())]
        for level, sizes in composition(found, entries).items()
    )
    table = Table(["cluster →", *header[1:]], lines)
    note = (
        f"adjusted Rand index {found.agreement(column):.2f}".replace("-", "−") if found.n_clusters > 1 else ""
    )
    return Figure("composition", title, table=table, note=note)


def cluster_axis(found: Clusters) -> Axis:
    return Axis("cluster", (0.4, found.n_clusters + 0.6), whole=True)
