"""The mean and spread of each class, and the covariance surface."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from explorer.stats.axis_words import axis_title
from explorer.stats.checks import Array, number_between
from explorer.stats.curves import Curves, centre, require_completed, require_curves
from explorer.stats.grids import spread_indices
from explorer.stats.headers import class_texts, limit_columns, squared, surface_columns, valued
from explorer.stats.memo import cached_property
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.preparation.class_means import fitted_mean, observed_mean
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.results import Result
from explorer.stats.visits import evidence, needs_visit_model, visit_model, visits
from explorer.stats.words import count, number

SURFACE_POINTS = 120
TABULATED_LEVEL = 0.95


@dataclass(frozen=True, eq=False)
class CurveSummary(Result):
    """The mean and spread of each class of curves, and the covariance of all.

    Attributes
    ----------
    curves : Curves
        The curves that were summarised.
    sizes : ndarray
        The number of subjects in each class.
    means, sd : ndarray
        A row for each class, or one row if there are no labels. `sd` is between subjects, whose trials are
        averaged first, and is 0 for a lone subject.
    surface_grid : ndarray
        At most 120 of the grid's points.
    covariance, correlation : ndarray
        Of all the curves together, on `surface_grid`.

    Methods
    -------
    margins
    """

    curves: Curves
    sizes: Array
    means: Array
    sd: Array
    standard_errors: Array
    freedom: Array

    def margins(self, level: float = 0.95) -> Array:
        """Half the width of Student's pointwise interval for each mean. It is NaN where one subject is all there is."""
        from scipy.special import stdtrit

        freedom, places = np.unique(self.freedom.clip(1), return_inverse=True)
        return self.standard_errors * stdtrit(freedom, (1 + number_between("level", level, 0, 1)) / 2)[places]

    @property
    def surface_grid(self) -> Array:
        return self.curves.grid[spread_indices(self.curves.m, SURFACE_POINTS)]

    @cached_property
    def covariance(self) -> Array:
        """Of all the curves together, on `surface_grid`. For sparse visits it is fitted, and leaves out their noise."""
        columns = spread_indices(self.curves.m, SURFACE_POINTS)
        if needs_visit_model(self.curves):
            loadings = visit_model(self.curves).loadings[:, columns]
            return loadings.T @ loadings
        centred = centre(self.curves.values.take(columns, axis=1))
        return centred.T @ centred / max(self.curves.n - 1, 1)

    @property
    def correlation(self) -> Array:
        """0 wherever the curves do not vary."""
        sd = np.sqrt(self.covariance.diagonal())
        sd = np.where(sd > 0, sd, np.inf)
        return self.covariance / sd / sd[:, None]

    def conclusion(self) -> str:
        curves = self.curves
        levels = np.ma.average(np.ma.masked_invalid(self.means), axis=1, weights=curves.weights)
        opening = f"Averaged over {axis_title(curves.t_name)}, the mean of {curves.value_name} is"
        if len(levels) == 1:
            return f"{opening} {number(levels[0])} for {count(curves.n, 'curve')}."
        names, low, high = class_texts(curves.naming, curves.classes), levels.argmin(), levels.argmax()
        if low == high:
            return (
                f"{opening} {number(levels[low])} for {names[low]}, and no other class has a different one."
            )
        return (
            f"{opening} lowest for {names[low]} ({number(levels[low])}) and highest for {names[high]} "
            f"({number(levels[high])}), among {len(levels):,} classes."
        )

    def key_figures(self) -> dict[str, Any]:
        return sample_figures(self.curves)

    def tables(self) -> list[ResultTable]:
        curves, naming = self.curves, self.curves.naming

        def sizes() -> Columns:
            counts = {"number of subjects": self.sizes, "number of curves": np.bincount(curves.design.group)}
            return side_by_side({naming.label_name: curves.classes}, counts)

        tables = [
            ResultTable(
                "Means and sd by class",
                "A row for each point. The standard deviation is between subjects, and the limits are those of "
                "Student's interval for the mean at that point alone.",
                self._mean_columns,
            )
        ]
        if curves.classes:
            tables.append(ResultTable("Classes", "A row for each class, with its size.", sizes))
        if curves.n == 1:
            return tables
        about = "Of all the curves together, between the point of the row and that of the column."
        return [
            *tables,
            ResultTable(
                "Covariance",
                about,
                lambda: surface_columns(
                    naming, self.surface_grid, self.covariance, squared("covariance", naming)
                ),
            ),
            ResultTable(
                "Correlation",
                about,
                lambda: surface_columns(naming, self.surface_grid, self.correlation, "correlation"),
            ),
        ]

    def _mean_columns(self) -> Columns:
        """The means come first, side by side. A class of one subject has no spread to list."""
        curves, naming = self.curves, self.curves.naming
        suffixes = [f" of {name}" for name in class_texts(naming, curves.classes)] or [""]
        columns = {f"mean{suffix}": mean for suffix, mean in zip(suffixes, self.means, strict=True)}
        with_spread = np.flatnonzero(self.sizes > 1)
        columns |= {f"standard deviation{suffixes[row]}": self.sd[row] for row in with_spread}
        margins = self.margins(TABULATED_LEVEL)
        for row in with_spread:
            limits = self.means[row] - margins[row], self.means[row] + margins[row]
            columns |= limit_columns(f"the mean{suffixes[row]}", limits, TABULATED_LEVEL)
        known = {header: values for header, values in columns.items() if not np.isnan(values).all()}
        return naming.per_point(
            curves.grid, {valued(header, naming): values for header, values in known.items()}
        )

    def method_description(self) -> str:
        curves, whose = self.curves, " of each class" * bool(self.curves.classes)
        trials = " For these, a subject's repeated curves were averaged first." * curves.design.repeated
        if needs_visit_model(curves):
            return (
                "Since the curves were sparse, a smooth mean and covariance were fitted to their observed values, apart "
                f"from the noise, as in Yao, Müller and Wang (2005) but with splines. The mean{whose} was then estimated "
                f"by generalised least squares, and its pointwise interval by leaving out each subject in turn."
            ) + " For the mean, a subject's repeated curves were averaged first." * curves.design.repeated
        gaps = " Values in long gaps were left out of the means, but not of the covariance." * bool(
            curves.completed.any()
        )
        return (
            f"The mean and standard deviation{whose} were computed point by point (Ramsay and Silverman, 2005), with "
            f"Student's pointwise interval for the mean.{trials} The covariance was that of all the {curves.n:,} single "
            f"curves together, with divisor n − 1, at {len(self.surface_grid):,} points.{gaps}"
        )


def sample_figures(curves: Curves) -> dict[str, Any]:
    figures = {"curves": curves.n, "subjects": curves.design.n_subjects, "grid points": curves.m}
    extras = {"classes": len(curves.classes), "values filled in": curves.n_filled}
    extras["channels"] = len(curves.channel_names)
    return figures | {name: amount for name, amount in extras.items() if amount}


@takes_one_channel
def summarise(curves: Curves) -> CurveSummary:
    """Give the mean and standard deviation of each class, and the covariance of all the curves.

    Parameters
    ----------
    curves : Curves
        With or without labels. Sparse visits get a fitted mean and covariance.

    Returns
    -------
    CurveSummary

    Examples
    --------
    >>> summary = ex.summarise(ex.load_curves("growth"))
    >>> summary.means[:, -1].round()
    array([180., 166.])
    """
    require_curves(curves)
    require_completed(curves)
    design = curves.design
    if needs_visit_model(curves):
        values, estimate = visits(curves), partial(fitted_mean, visit_model(curves))
    else:
        values, estimate = evidence(curves), partial(observed_mean)
    classes = [
        estimate(values[design.group == group], design.of_group(group)) for group in range(len(design.sizes))
    ]
    return CurveSummary(
        curves,
        design.sizes,
        means=np.array([own.mean for own in classes]),
        sd=np.array([own.sd for own in classes]),
        standard_errors=np.array([own.standard_error for own in classes]),
        freedom=np.array([own.freedom for own in classes]),
    )
