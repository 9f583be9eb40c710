"""This chapter's public names."""

from explorer.stats.covariance.common_axes import DirectionVariances, direction_variances
from explorer.stats.covariance.common_components import CommonComponents, common_pca
from explorer.stats.covariance.conjugate import ConjugatePosterior
from explorer.stats.covariance.efficiency import CommonPcaEfficiency, common_pca_efficiency
from explorer.stats.covariance.error_table import CovarianceErrors, covariance_errors
from explorer.stats.covariance.false_alarms import FalseAlarms, familywise_error
from explorer.stats.covariance.functions import PosteriorFunctions, posterior_functions
from explorer.stats.covariance.grip import GridRefinement, grid_refinement
from explorer.stats.covariance.ladder import FluryLadder
from explorer.stats.covariance.mean_distance import MeanTest, mean_test
from explorer.stats.covariance.mixture import MixturePosterior
from explorer.stats.covariance.permutation import PointwiseTest, pointwise_test
from explorer.stats.covariance.posterior import covariance_posterior
from explorer.stats.covariance.posterior_base import CovariancePosterior, CovarianceSlice
from explorer.stats.covariance.series_posterior import SeriesPosterior
from explorer.stats.covariance.series_prior import SeriesPrior, series_prior
from explorer.stats.covariance.simulation import simulate_common_components, with_bump
from explorer.stats.covariance.storage import StoredCurves, stored_as

__all__ = [
    "CommonComponents",
    "CommonPcaEfficiency",
    "ConjugatePosterior",
    "CovarianceErrors",
    "CovariancePosterior",
    "CovarianceSlice",
    "DirectionVariances",
    "FalseAlarms",
    "FluryLadder",
    "GridRefinement",
    "MeanTest",
    "MixturePosterior",
    "PointwiseTest",
    "PosteriorFunctions",
    "SeriesPosterior",
    "SeriesPrior",
    "StoredCurves",
    "common_pca",
    "common_pca_efficiency",
    "covariance_errors",
    "covariance_posterior",
    "direction_variances",
    "familywise_error",
    "grid_refinement",
    "mean_test",
    "pointwise_test",
    "posterior_functions",
    "series_prior",
    "simulate_common_components",
    "stored_as",
    "with_bump",
]
