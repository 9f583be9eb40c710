"""What a clustering found and how, in sentences."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from explorer.stats.clusters.choice import MOST_RESAMPLED, RESAMPLES
from explorer.stats.clusters.partitions import KMEANS, MIXTURE, STARTS, WARD
from explorer.stats.clusters.valleys import FEWEST_SUBJECTS, FOLDS
from explorer.stats.visits import needs_visit_model
from explorer.stats.words import count, listing, number, paragraph, percent

if TYPE_CHECKING:
    from explorer.stats.clusters.cluster import Clusters

NAMES = {KMEANS: "k-means", MIXTURE: "a Gaussian mixture", WARD: "Ward's method"}
FEW_SUBJECTS = 30
MOST_SIZES_TOLD = 8


def verdict(found: Clusters) -> tuple[str, str]:
    """The finding, and the sentences that support it."""
    k, curves = found.n_clusters, count(found.curves.n, "curve")
    if k == 1 and not found.searched:
        return f"All {curves} are in one cluster.", "That number was given, and not chosen from the curves."
    if k == 1:
        return _no_clusters(found)
    sizes = f", of {listing(f'{size:,}' for size in found.sizes)} curves" * (k <= MOST_SIZES_TOLD)
    parts = f"These {k} parts{sizes}{',' * bool(sizes)}"
    split = f"They come from {NAMES[found.method]}, and hold {percent(found.explained)} of the variance."
    if (valley := found.separation.shallowest) is None:
        few = f"A part needs at least {FEWEST_SUBJECTS} {_unit(found)}s to be judged."
        return f"{parts} are too small to count as clusters.", paragraph(split, few)
    pair, needed = listing(part + 1 for part in valley.parts), found.separation.needed
    if found.separated:
        depth = (
            f"The density dips least between clusters {pair}, by {valley.depth:.1f} standard errors; "
            f"{needed:g} are needed."
        )
        return f"The {curves} fall into {k} clusters{sizes}.", paragraph(split, depth, _strays(found))
    thin = f"The {_unit(found)}s do not clearly thin out between parts {pair}, which may be slices of one population."
    return f"{parts} are not all separate clusters.", paragraph(split, thin, _strays(found))


def _no_clusters(found: Clusters) -> tuple[str, str]:
    subjects, unit = found.space.design.n_subjects, _unit(found)
    if not found.depths:
        return "No clusters can be shown.", f"With only {count(subjects, unit)}, any gap could be chance."
    methods = " or ".join(NAMES[method] for method in found.searched)
    return f"There are no clear clusters among these {count(found.curves.n, 'curve')}.", paragraph(
        f"No split by {methods} leaves a valley between its parts, so they may well be one population.",
        f"With {count(subjects, unit)}, only a wide gap would show." * (subjects < FEW_SUBJECTS),
    )


def _unit(found: Clusters) -> str:
    return "curve" if found.curves.design.independent else "subject"


def _strays(found: Clusters) -> str:
    if not len(strays := np.flatnonzero(~found.separation.judged) + 1):
        return ""
    named = f"Cluster {strays[0]} has" if len(strays) == 1 else f"Clusters {listing(strays)} have"
    return f"{named} too few {_unit(found)}s to be judged, and may be outliers."


def method_description(found: Clusters) -> str:
    curves = found.curves
    return paragraph(
        "The curves were represented by their functional principal component scores (Ramsay and Silverman, 2005).",
        "For sparse visits these are conditional expectations (Yao, Müller and Wang, 2005)."
        * needs_visit_model(curves),
        f"The channels {listing(curves.channels)} were used together, each divided by its standard deviation."
        * bool(curves.further_channels),
        "A subject's repeated curves within one class were averaged." * curves.design.repeated,
        _splitting(found),
        f"Between each two parts with at least {FEWEST_SUBJECTS} {_unit(found)}s, the curves were projected on a line "
        f"that was estimated without them, in {FOLDS} folds, and also along an arc if they lay on one. The parts "
        f"counted as separate if a kernel density between them lay over {found.separation.needed:g} standard errors "
        "below that at either median. This bound was set by simulation, and gives no p-value.",
        _choosing(found),
        f"Stability is a cluster's mean Jaccard similarity with its best match (Hennig, 2007) in {RESAMPLES} random "
        f"halves of the {_unit(found)}s, of at most {MOST_RESAMPLED:,} each." * (found.n_clusters > 1),
    )


def _splitting(found: Clusters) -> str:
    metric = "the L² metric"
    if found.alpha is not None:
        metric = f"the α-Mahalanobis metric (Berrendero, Bueno-Larraz and Cuevas, 2020), with α = {number(found.alpha)}"
    if found.method == KMEANS:
        return f"They were split by k-means (Lloyd, 1982), with the best of {STARTS} starts, in {metric}."
    if found.method == WARD:
        return f"They were split by cutting Ward's tree (Ward, 1963) in {metric}."
    covariance = (
        "a covariance for each cluster" if found.partition.own_covariances else "one shared covariance"
    )
    return (
        f"A Gaussian mixture was fitted to the first {count(found.space.leading.shape[1], 'score')} by the EM algorithm, "
        f"and BIC chose {covariance} (Fraley and Raftery, 2002). One of its starts was k-means in {metric}."
    )


def _choosing(found: Clusters) -> str:
    if not found.searched:
        return "The number of clusters was set by the analyst."
    among = f", among {listing(NAMES[method] for method in found.searched)}," * (len(found.searched) > 1)
    return f"The number of clusters was chosen{among} as that with the most parts that were all separate, or else 1."
