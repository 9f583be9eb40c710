# The public names. `lazy_loader` reads this file too, and imports each when it is first used.

from .data.curve_table import table_of as table_of
from .data.reader import (
    join as join,
    read_curves as read_curves,
    read_table as read_table,
    rename_columns as rename_columns,
)
from .data.samples import load_curves as load_curves, load_table as load_table
from .display import dashboard as dashboard, plot as plot
from .stats import kernels as kernels
from .stats.alignment.align import Alignment as Alignment, align as align
from .stats.alignment.simulation import WarpedSample as WarpedSample, simulate_warped as simulate_warped
from .stats.alignment.timing import Timing as Timing
from .stats.attributes import as_numbers as as_numbers
from .stats.checks import InputError as InputError
from .stats.classes import subsample as subsample
from .stats.clusters.cluster import Clusters as Clusters, cluster as cluster
from .stats.clusters.simulation import simulate_clusters as simulate_clusters
from .stats.components.covariation import Covariation as Covariation, covariation as covariation
from .stats.components.fpca import fpca as fpca
from .stats.components.joint import JointFPCA as JointFPCA
from .stats.covariance.common_axes import (
    DirectionVariances as DirectionVariances,
    direction_variances as direction_variances,
)
from .stats.covariance.common_components import CommonComponents as CommonComponents, common_pca as common_pca
from .stats.covariance.conjugate import ConjugatePosterior as ConjugatePosterior
from .stats.covariance.efficiency import (
    CommonPcaEfficiency as CommonPcaEfficiency,
    common_pca_efficiency as common_pca_efficiency,
)
from .stats.covariance.error_table import (
    CovarianceErrors as CovarianceErrors,
    covariance_errors as covariance_errors,
)
from .stats.covariance.false_alarms import FalseAlarms as FalseAlarms, familywise_error as familywise_error
from .stats.covariance.functions import (
    PosteriorFunctions as PosteriorFunctions,
    posterior_functions as posterior_functions,
)
from .stats.covariance.grip import GridRefinement as GridRefinement, grid_refinement as grid_refinement
from .stats.covariance.ladder import FluryLadder as FluryLadder
from .stats.covariance.mean_distance import MeanTest as MeanTest, mean_test as mean_test
from .stats.covariance.mixture import MixturePosterior as MixturePosterior
from .stats.covariance.permutation import PointwiseTest as PointwiseTest, pointwise_test as pointwise_test
from .stats.covariance.posterior import covariance_posterior as covariance_posterior
from .stats.covariance.posterior_base import (
    CovariancePosterior as CovariancePosterior,
    CovarianceSlice as CovarianceSlice,
)
from .stats.covariance.series_posterior import SeriesPosterior as SeriesPosterior
from .stats.covariance.series_prior import SeriesPrior as SeriesPrior, series_prior as series_prior
from .stats.covariance.simulation import (
    simulate_common_components as simulate_common_components,
    with_bump as with_bump,
)
from .stats.covariance.storage import StoredCurves as StoredCurves, stored_as as stored_as
from .stats.curves import Curves as Curves
from .stats.depth.boxplot import (
    SunGentonBoxplot as SunGentonBoxplot,
    sun_genton_boxplot as sun_genton_boxplot,
)
from .stats.depth.directional import (
    DirectionalOutlyingness as DirectionalOutlyingness,
    directional_outlyingness as directional_outlyingness,
)
from .stats.distances.correlation import (
    DistanceCorrelation as DistanceCorrelation,
    distance_correlation as distance_correlation,
)
from .stats.distances.dissimilarities import (
    Dissimilarities as Dissimilarities,
    squared_distances as squared_distances,
)
from .stats.distances.embedding import (
    Embedding as Embedding,
    EmbeddingPath as EmbeddingPath,
    EmbeddingTuning as EmbeddingTuning,
    embed as embed,
    embedding_path as embedding_path,
    tune_embedding as tune_embedding,
)
from .stats.distances.examples import (
    Pedigree as Pedigree,
    simulate_pedigree as simulate_pedigree,
    simulate_shapes as simulate_shapes,
)
from .stats.effects.inference import Effects as Effects, effects as effects
from .stats.effects.simulation import with_effects as with_effects
from .stats.hdlss.balls import (
    InscribedSphere as InscribedSphere,
    UnitBall as UnitBall,
    inscribed_sphere as inscribed_sphere,
    unit_ball as unit_ball,
)
from .stats.hdlss.cases import Cases as Cases
from .stats.hdlss.direction_errors import DirectionErrors as DirectionErrors
from .stats.hdlss.discriminant import (
    Discriminant as Discriminant,
    ShuffleTest as ShuffleTest,
    cross_validated_discriminant as cross_validated_discriminant,
    discriminant as discriminant,
    shuffle_test as shuffle_test,
)
from .stats.hdlss.expanding import (
    DimensionSweep as DimensionSweep,
    TwoGaussians as TwoGaussians,
    error_by_dimension as error_by_dimension,
    two_gaussians as two_gaussians,
)
from .stats.hdlss.ica import (
    IndependentComponents as IndependentComponents,
    ica as ica,
    minimise_kurtosis as minimise_kurtosis,
)
from .stats.hdlss.ica_examples import (
    PlantedHumps as PlantedHumps,
    planted_humps as planted_humps,
    slanted_clouds as slanted_clouds,
    split_x as split_x,
)
from .stats.hdlss.norms import (
    NormConcentration as NormConcentration,
    norm_concentration as norm_concentration,
)
from .stats.hdlss.simplex import SampleSimplex as SampleSimplex, sample_simplex as sample_simplex
from .stats.hdlss.to_cases import as_cases as as_cases, table_cases as table_cases
from .stats.hdlss.vectors import RandomVectors as RandomVectors, random_vectors as random_vectors
from .stats.lasso.bases import Basis as Basis, basis as basis
from .stats.lasso.examples import (
    SimulatedRegression as SimulatedRegression,
    simulate_signal as simulate_signal,
    simulate_sparse as simulate_sparse,
)
from .stats.lasso.regression import (
    Lasso as Lasso,
    LassoPath as LassoPath,
    lasso as lasso,
    lasso_path as lasso_path,
)
from .stats.lasso.spikes import SmoothWithSpikes as SmoothWithSpikes, smooth_with_spikes as smooth_with_spikes
from .stats.overview.first_look import FirstLook as FirstLook, first_look as first_look
from .stats.prediction.comparison import (
    RegressionComparison as RegressionComparison,
    compare_regressions as compare_regressions,
)
from .stats.prediction.predictions import Predictions as Predictions
from .stats.prediction.regress import Regression as Regression, regress as regress
from .stats.prediction.reliance import Reliance as Reliance
from .stats.prediction.simulation import (
    SimulatedResponse as SimulatedResponse,
    simulate_response as simulate_response,
)
from .stats.prediction.validation import RegressionValidation as RegressionValidation
from .stats.preparation.steps import prepare as prepare
from .stats.preparation.summary import CurveSummary as CurveSummary, summarise as summarise
from .stats.progress import show_progress as show_progress
from .stats.regularisation.anova import ss_anova as ss_anova
from .stats.regularisation.anova_effect import AnovaEffect as AnovaEffect
from .stats.regularisation.anova_fit import AnovaFit as AnovaFit
from .stats.regularisation.basis_fit import BasisFit as BasisFit, basis_fit as basis_fit
from .stats.regularisation.examples import (
    SmoothingExample as SmoothingExample,
    simulate_anova as simulate_anova,
    simulate_inverse as simulate_inverse,
    simulate_scatter as simulate_scatter,
    simulate_surface as simulate_surface,
)
from .stats.regularisation.fit import PenalisedFit as PenalisedFit
from .stats.regularisation.inverse import InverseFit as InverseFit, inverse_spline as inverse_spline
from .stats.regularisation.smooth import (
    CurveSplines as CurveSplines,
    curve_splines as curve_splines,
    smooth_curves as smooth_curves,
)
from .stats.regularisation.spline import SplineFit as SplineFit, smoothing_spline as smoothing_spline
from .stats.regularisation.surface import sphere_spline as sphere_spline, thin_plate as thin_plate
from .stats.regularisation.surface_fit import SphereFit as SphereFit, SurfaceFit as SurfaceFit
from .stats.regularisation.tuning import Tuning as Tuning
from .stats.result_tables import ResultTable as ResultTable
from .stats.results import Result as Result
from .stats.rkhs.bayes import bayes_error as bayes_error
from .stats.rkhs.class_models import simulate_classes as simulate_classes
from .stats.rkhs.class_predictions import ClassPredictions as ClassPredictions
from .stats.rkhs.classify import (
    Classifier as Classifier,
    ClassifierComparison as ClassifierComparison,
    classify as classify,
    compare_classifiers as compare_classifiers,
)
from .stats.rkhs.contamination import ContaminatedCurves as ContaminatedCurves, contaminated as contaminated
from .stats.rkhs.diagnostics import LogisticValidation as LogisticValidation
from .stats.rkhs.existence import MleExistence as MleExistence, mle_existence as mle_existence
from .stats.rkhs.existence_limit import ExistenceLimit as ExistenceLimit, existence_limit as existence_limit
from .stats.rkhs.gaussian_cases import GaussianCase as GaussianCase, gaussian_case as gaussian_case
from .stats.rkhs.isometries import Invariance as Invariance, invariance as invariance
from .stats.rkhs.l2 import L2LogisticFit as L2LogisticFit, l2_logistic as l2_logistic
from .stats.rkhs.learned_rules import (
    CentroidRule as CentroidRule,
    LearnedRules as LearnedRules,
    centroid_rule as centroid_rule,
    learned_rules as learned_rules,
)
from .stats.rkhs.logistic import (
    LogisticFit as LogisticFit,
    PointStability as PointStability,
    logistic as logistic,
)
from .stats.rkhs.mahalanobis import Mahalanobis as Mahalanobis, mahalanobis as mahalanobis
from .stats.rkhs.near_perfect import NearPerfect as NearPerfect, near_perfect as near_perfect
from .stats.rkhs.odd_stretches import OddStretch as OddStretch, OddStretches as OddStretches
from .stats.rkhs.outliers import (
    FunctionalBoxplot as FunctionalBoxplot,
    Outliers as Outliers,
    outliers as outliers,
)
from .stats.rkhs.separation import (
    Separation as Separation,
    SeparationError as SeparationError,
    separation as separation,
)
from .stats.rkhs.shifts import ShiftFamily as ShiftFamily, shift_family as shift_family
from .stats.rkhs.sign_choice import SignChoice as SignChoice, sign_choice as sign_choice
from .stats.rkhs.space import (
    KernelFunction as KernelFunction,
    KernelInversion as KernelInversion,
    KernelSpace as KernelSpace,
    kernel_space as kernel_space,
    rkhs_function as rkhs_function,
)
from .stats.rkhs.variable_selection import PointSelection as PointSelection, select_points as select_points
from .stats.simulate import simulate as simulate, with_shift as with_shift
from .stats.spectrum import FPCA as FPCA, Spectrum as Spectrum, spectrum as spectrum
from .stats.studies.cluster import on_cluster as on_cluster
from .stats.studies.result import StudyResult as StudyResult
from .stats.studies.study import Study as Study, study as study
from .stats.svm.classifier import Svm as Svm, SvmTuning as SvmTuning, svm as svm, tune_svm as tune_svm
from .stats.svm.examples import SimulatedClasses as SimulatedClasses, simulate_labelled as simulate_labelled
from .stats.svm.sample import LabelledRows as LabelledRows, labelled_rows as labelled_rows
from .stats.trajectories.forecasts import Forecasts as Forecasts
from .stats.trajectories.paths import Paths as Paths
from .stats.trajectories.population import Population as Population
from .stats.trajectories.simulation import (
    SimulatedVisits as SimulatedVisits,
    simulate_visits as simulate_visits,
)
from .stats.trajectories.subject import SubjectPath as SubjectPath
from .stats.trajectories.trajectories import Trajectories as Trajectories, trajectories as trajectories
from .stats.trajectories.validation import TrajectoryValidation as TrajectoryValidation
from .stats.weighted_chisq import WeightedChiSquare as WeightedChiSquare
from .version import __version__ as __version__
