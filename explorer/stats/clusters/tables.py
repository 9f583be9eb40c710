"""The tables of a clustering."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from explorer.stats.attributes import as_labels, as_numbers, holds_dates, is_text, present
from explorer.stats.checks import Array
from explorer.stats.clusters.choice import cross_table
from explorer.stats.design import means_by
from explorer.stats.naming import with_unit
from explorer.stats.result_tables import Columns, ResultTable, side_by_side

if TYPE_CHECKING:
    from explorer.stats.clusters.cluster import Clusters

MOST_LEVELS = 8


def of(found: Clusters) -> list[ResultTable]:
    tables = [
        ResultTable(
            "Clusters",
            "A row for each cluster. Its stability is 1 if it is found again in every half of the sample; slices of "
            "one population can be stable too.",
            partial(_clusters, found),
        ),
        ResultTable("Members", "A row for each curve, with its cluster.", partial(_members, found)),
        ResultTable("Cluster means", "A row for each point.", partial(_means, found)),
    ]
    if found.depths:
        about = "A row for each number that was tried. The depth is empty if the parts were too small to be judged."
        depths: Columns = {
            "clusters": list(found.depths),
            "shallowest valley (standard errors)": list(found.depths.values()),
        }
        tables.append(ResultTable("Choice of the number", about, lambda: depths))
    if found.curves.labels is not None:
        tables.append(composition_table(found, found.curves.naming.label_name, found.curves.labels))
    return tables


def _numbered(found: Clusters) -> Columns:
    return {"cluster": np.arange(1, found.n_clusters + 1)}


def _clusters(found: Clusters) -> Columns:
    subjects = {} if found.curves.design.independent else {"subjects": found.subject_counts}
    return {**_numbered(found), "curves": found.sizes, **subjects, "stability": found.stability()}


def _members(found: Clusters) -> Columns:
    chances = found.probabilities
    sureness = {} if chances is None else {"probability of that cluster": chances.max(axis=1)}
    return found.curves.naming.per_curve({"cluster": found.part + 1} | sureness)


def _means(found: Clusters) -> Columns:
    curves, columns = found.curves, {}
    for channel in curves.channels:
        name = f" {channel}" * bool(curves.further_channels)
        for label, mean in enumerate(found.means(channel), 1):
            columns[with_unit(f"mean{name} of cluster {label}", curves.channel(channel).value_name)] = mean
    return curves.naming.per_point(curves.grid, columns)


def is_measured(entries: Array) -> bool:
    """Whether a column holds numbers, and too many to be counted by level."""
    if is_text(entries) or holds_dates(entries):
        return False
    return len(np.unique(as_numbers(entries)[present(entries)])) > MOST_LEVELS


def composition(found: Clusters, entries: Array) -> Columns:
    """For each cluster, how many curves have each level. Beyond the commonest, the levels are counted together."""
    levels, index, sizes = np.unique(as_labels(entries), return_inverse=True, return_counts=True)
    counts = cross_table(found.part, index, found.n_clusters)
    shown = np.sort(np.argsort(-sizes, kind="stable")[: MOST_LEVELS - (len(levels) > MOST_LEVELS)])
    rest = {"others": found.sizes - counts[:, shown].sum(axis=1)} if len(shown) < len(levels) else {}
    return side_by_side(
        _numbered(found), *({str(levels[at]) or "missing": counts[:, at]} for at in shown), rest
    )


def composition_table(found: Clusters, name: str, entries: Array) -> ResultTable:
    def means() -> Columns:
        return side_by_side(_numbered(found), {f"mean {name}": means_by(found.part, as_numbers(entries))})

    if is_measured(entries):
        return ResultTable("Composition", f"A row for each cluster, with its curves' mean {name}.", means)
    about = f"A row for each cluster, with the number of its curves by {name}."
    return ResultTable("Composition", about, partial(composition, found, entries))
