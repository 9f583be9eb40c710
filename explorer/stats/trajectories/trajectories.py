"""The public function, and the fitted model that it returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError, finite_vector, number_between
from explorer.stats.curves import Curves, require_varying
from explorer.stats.design import Design
from explorer.stats.intake import Intake
from explorer.stats.memo import cached_property, compute_now
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.result_tables import ResultTable
from explorer.stats.threads import one_thread
from explorer.stats.trajectories.cohort import Cohort
from explorer.stats.trajectories.fitting import fit_law
from explorer.stats.trajectories.newcomers import like_training
from explorer.stats.trajectories.paths import Paths
from explorer.stats.trajectories.population import Population
from explorer.stats.trajectories.slips import slips_sentence
from explorer.stats.trajectories.subject import SubjectPath
from explorer.stats.trajectories.validation import TrajectoryValidation
from explorer.stats.visits import require_raw_visits, visits
from explorer.stats.words import count, listing, paragraph, some_listed

FEWEST_SUBJECTS = 8  # with two visits or more
MOST_CLASSES_NAMED = 6
MOST_MEMORY = 0.3  # the correlation between the residuals of successive visits


@dataclass(frozen=True, eq=False)
class Trajectories(Paths):
    """A model of smooth paths that are seen through noisy visits, with the paths of the subjects that it was fitted to.

    Attributes
    ----------
    curves : Curves
        The subjects' visits.
    grid : ndarray
        Their points t.
    fitted : ndarray
        Curves × points: each subject's expected path.
    population : Population
        The mean, the components and the noise.
    caution : str
        Names any visits that may be typing errors. It is usually empty.

    Methods
    -------
    band
    interval
    subject
    forecast
    predict
    paths
    new_subject
    validate
    """

    @cached_property
    def population(self) -> Population:
        return Population.of(self)

    @cached_property
    def caution(self) -> str:
        return slips_sentence(self)

    @cached_property
    def _without_classes(self) -> Cohort:
        return _fitted_cohort(self.curves, ())

    def _cohort_for(self, labels: Array | None) -> Cohort:
        return self.cohort if self.cohort.knows(labels) else self._without_classes

    def predict(self, new_curves: Any) -> Array:
        """Curves × points: the expected paths of new subjects, on the model's grid. One visit each is enough."""
        return self.paths(new_curves).fitted

    def paths(self, new_curves: Any) -> Paths:
        """The paths of new subjects, with their bands and forecasts. They are prepared as the model's curves were.

        Give `Curves`, or a DataFrame that has a row for each visit and the column names of the model's own file.
        """
        ready, used = Intake.of(self.curves).take_observed(like_training(new_curves, self.curves))
        cohort, unused = self._cohort_for(ready.labels), ready.observed & ~used
        whose = ready.ids[unused.any(axis=1)].tolist()
        remark = paragraph(
            f"Left out, as outside the model's range: {count(int(unused.sum()), 'visit')}, of {some_listed(whose)}. "
            "A forecast counts from the last visit within that range."
            if whose
            else "",
            f"Not all have one of the model's classes ({listing(map(str, self.cohort.classes[:MOST_CLASSES_NAMED]))}"
            f"{', …' * (len(self.cohort.classes) > MOST_CLASSES_NAMED)}), spelt the same way, so classes play no part."
            if cohort is not self.cohort
            else "",
        )
        return Paths(cohort, ready, used, remark)

    def new_subject(
        self,
        times: ArrayLike,
        values: ArrayLike,
        *,
        label: object = None,
        ahead: float | None = None,
        level: float = 0.95,
    ) -> SubjectPath:
        """The path of someone with these visits, in the units of the model's curves. Without a `label`, of any class."""
        times = finite_vector("times", times)
        values, order = finite_vector("values", values, len(times)), np.argsort(times, kind="stable")
        self.cohort.require_within(times)
        labels = None if label is None else np.array([label])
        if label is not None and not (self.cohort.classes and self.cohort.knows(labels)):
            raise InputError(
                f"No curve has the label {label!r}; the classes are {list(self.cohort.classes)}."
            )
        cohort = self._cohort_for(labels)
        return SubjectPath(
            cohort,
            "a new subject" + f" ({label})" * (label is not None),
            int(cohort.group_of(labels, 1)[0]),
            times[order],
            values[order],
            len(times),
            cohort.reach(ahead),
            number_between("level", level, 0, 1),
        )

    def validate(self, *, seed: int = 0) -> TrajectoryValidation:
        """Forecasts each subject's last visit by a model that was fitted to other subjects, in five folds."""
        with one_thread():
            return TrajectoryValidation.of(self, seed)

    def conclusion(self) -> str:
        return paragraph(super().conclusion(), self.population.conclusion(), self.caution)

    def key_figures(self) -> dict[str, Any]:
        return super().key_figures() | self.population.key_figures()

    def tables(self) -> list[ResultTable]:
        return [*super().tables(), *self.population.tables()]


@takes_one_channel
def trajectories(curves: Curves) -> Trajectories:
    """Find each subject's smooth path through a few noisy visits, with a band and a forecast.

    A mean, a covariance and the noise are fitted to everybody's visits. A subject's path is then its conditional
    expectation, which leans on the other subjects wherever their own visits say little. Filled values play no part.
    Skewed values are modelled on a logarithmic scale, and each class gets a mean of its own.

    Parameters
    ----------
    curves : Curves
        The visits, of which at least eight subjects must have two or more.

    Returns
    -------
    Trajectories

    Examples
    --------
    >>> fit = ex.trajectories(ex.load_curves("cd4"))
    >>> low, high = fit.band()
    >>> fit.fitted.shape
    (366, 60)
    >>> patient = fit.new_subject([6], [450], ahead=12)
    >>> round(patient.forecast, -1)
    450.0
    """
    require_varying(curves, FEWEST_SUBJECTS)
    require_raw_visits(curves)
    used = curves.observed
    if (followed := len(np.unique(curves.design.subject[used.sum(axis=1) > 1]))) < FEWEST_SUBJECTS:
        raise InputError(
            f"Telling paths from noise takes {FEWEST_SUBJECTS} subjects with two visits or more, and there are {followed}."
        )
    seen_classes = () if curves.labels is None else np.unique(curves.labels[used.any(axis=1)])
    if len(seen_classes) < len(curves.classes):
        raise InputError("One of the classes has no visit at all: leave it out.")
    fit = Trajectories(
        _fitted_cohort(curves, curves.classes if len(curves.classes) > 1 else ()), curves, used, ""
    )
    with one_thread():
        compute_now(fit, "posterior")
    _require_independent_noise(fit)
    with one_thread():
        compute_now(fit, "caution")
    return fit


def _fitted_cohort(curves: Curves, classes: tuple) -> Cohort:
    rows = np.asarray(curves.observed.any(axis=1))
    design = Design.of(curves.n, curves.subjects, curves.labels if classes else None).select(rows)
    with one_thread():
        return Cohort(curves, fit_law(visits(curves)[rows], curves.grid, design), classes)


def _require_independent_noise(fit: Trajectories) -> None:
    """Detail that the splines cannot follow would count as noise that averages out, and the bands would be too narrow."""
    law, (row, column) = fit.cohort.law, np.nonzero(fit.used)
    smooth = fit.posterior.coefficients @ law.splines.at(fit.grid).T
    residuals = law.scale(fit.curves.values[row, column]) - smooth[row, column]
    products = (residuals[1:] * residuals[:-1])[np.diff(row) == 0]
    if products.mean() > MOST_MEMORY * max(law.noise, np.mean(residuals**2)):
        raise InputError(
            "These curves have finer detail than a smooth path can follow, so its band would be too narrow. "
            "This method is for a few noisy visits: thin the grid to about 20 points, or use the page FPCA."
        )
