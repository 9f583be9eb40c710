"""The groups of the Python reference. A result's type is not listed: it follows the function that returns it."""

from typing import NamedTuple


class Task(NamedTuple):
    title: str
    page: str  # in docs/reference/
    chapters: dict[str, str]  # of the manual, which explain the methods
    names: str


DATA = {"Your data": "data.md"}
RKHS = {"RKHS methods": "rkhs.md"}
PREDICTION = {"Predicting from curves": "prediction.md"}
COVARIANCE = {"Covariance and groups": "covariance.md"}
EFFECTS = {"Effects: by how much, and where": "effects.md"}
SPLINES = {"Splines": "splines.md"}
MARGINS = {"Margins and distances": "margins-and-distances.md"}
DIMENSIONS = {"High dimensions": "high-dimensions.md"}

ANALYSIS = [
    Task(
        "Read and prepare",
        "data",
        DATA | {"Files": "files.md"},
        """Curves read_curves read_table load_curves load_table join rename_columns prepare subsample table_of as_numbers
        as_cases table_cases labelled_rows""",
    ),
    Task(
        "Describe, and find outliers",
        "describe",
        DATA | {"Principal components": "components.md"} | RKHS | {"Outliers": "outliers.md"} | DIMENSIONS,
        """first_look summarise fpca covariation mahalanobis outliers directional_outlyingness sun_genton_boxplot
        ica minimise_kurtosis""",
    ),
    Task("Align curves", "align", {"Alignment": "alignment.md"}, "align"),
    Task("Compare groups", "groups", EFFECTS | COVARIANCE, "effects mean_test pointwise_test common_pca"),
    Task("Find clusters", "clusters", {"Clusters": "clusters.md"}, "cluster"),
    Task(
        "Estimate a covariance",
        "covariance",
        COVARIANCE,
        "covariance_posterior posterior_functions series_prior grid_refinement stored_as",
    ),
    Task(
        "Predict a class",
        "classify",
        PREDICTION | RKHS | MARGINS | DIMENSIONS,
        """classify compare_classifiers logistic l2_logistic select_points centroid_rule separation SeparationError
        svm tune_svm discriminant cross_validated_discriminant shuffle_test""",
    ),
    Task(
        "Predict a number",
        "regress",
        PREDICTION | SPLINES | MARGINS,
        "regress compare_regressions ss_anova lasso lasso_path basis",
    ),
    Task("Follow subjects over time", "trajectories", {"Trajectories": "trajectories.md"}, "trajectories"),
    Task(
        "Smooth",
        "smooth",
        SPLINES | MARGINS,
        "smoothing_spline basis_fit smooth_curves curve_splines smooth_with_spikes thin_plate sphere_spline inverse_spline",
    ),
    Task(
        "Work from distances",
        "distances",
        MARGINS,
        "Dissimilarities squared_distances distance_correlation embed tune_embedding embedding_path",
    ),
    Task(
        "Choose a kernel",
        "kernels",
        RKHS,
        """kernels.Kernel kernels.Brownian kernels.BrownianBridge kernels.FractionalBrownian
        kernels.IntegratedBrownian kernels.Stationary kernels.OrnsteinUhlenbeck kernels.Matern kernels.Gaussian
        kernels.Periodic kernels.Empirical kernels.Tabulated spectrum rkhs_function WeightedChiSquare""",
    ),
    Task(
        "Show results",
        "results",
        {"Pages, exports and the command": "using.md", "Pages in your own notebooks": "composing.md"},
        "Result ResultTable plot dashboard show_progress InputError",
    ),
]

TEACHING = [
    Task(
        "Simulate data",
        "simulate",
        RKHS | COVARIANCE | SPLINES | MARGINS | DIMENSIONS,
        """simulate with_shift with_bump contaminated simulate_classes simulate_response simulate_common_components
        simulate_scatter simulate_surface simulate_inverse simulate_anova simulate_labelled simulate_signal simulate_sparse
        simulate_pedigree simulate_shapes random_vectors two_gaussians planted_humps slanted_clouds split_x
        with_effects simulate_visits simulate_warped simulate_clusters""",
    ),
    Task(
        "Demonstrate a theorem",
        "demonstrate",
        RKHS | COVARIANCE | DIMENSIONS,
        """kernel_space invariance bayes_error gaussian_case shift_family near_perfect learned_rules sign_choice
        mle_existence existence_limit covariance_errors familywise_error common_pca_efficiency direction_variances
        norm_concentration sample_simplex unit_ball inscribed_sphere error_by_dimension""",
    ),
    Task("Run a Monte Carlo study", "studies", {"Studies": "studies.md"}, "study on_cluster"),
]

TASKS = ANALYSIS + TEACHING
