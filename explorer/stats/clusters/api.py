"""This chapter's public names."""

from explorer.stats.clusters.cluster import Clusters, cluster
from explorer.stats.clusters.simulation import simulate_clusters

__all__ = ["Clusters", "cluster", "simulate_clusters"]
