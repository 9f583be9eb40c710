"""Every method of regression, on the same folds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError
from explorer.stats.curves import Curves
from explorer.stats.naming import with_unit
from explorer.stats.prediction import regress_tables
from explorer.stats.prediction.regress import Regression, regress
from explorer.stats.prediction.task import AUTO, MACHINE, PATHS, TITLES
from explorer.stats.prediction.validation_tables import amount
from explorer.stats.progress import part, report, uncounted
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import paragraph

ORDER_OF_WORK = [*PATHS, MACHINE, AUTO]
COMPARED = (
    "Each of the other methods was assessed on the same curves, with its own setting chosen in the same way: "
    f"{'; '.join(regress_tables.DESCRIPTIONS[method] for method in PATHS)}; and the kernels alone. "
    "The least of those errors flatters its method, which the error of the automatic model does not."
)


@dataclass(frozen=True, eq=False)
class RegressionComparison(Result):
    """Regressions that were assessed on the same folds. Index it by a method's name.

    Attributes
    ----------
    methods : list of str
        Their names.
    rmse : ndarray
        The held-out error of each.
    """

    fits: dict[str, Regression]

    def __getitem__(self, method: str) -> Regression:
        if method not in self.fits:
            raise InputError(f"The comparison holds no method {method!r}.")
        return self.fits[method]

    @property
    def methods(self) -> list[str]:
        return [method for method in TITLES if method in self.fits]

    @property
    def rmse(self) -> Array:
        return np.array([self[method].cv_rmse for method in self.methods])

    def linear_sentence(self) -> str:
        automatic = self[AUTO].validate()
        fit = min((self[method] for method in PATHS), key=lambda fit: fit.cv_rmse)
        if not automatic.beats_baseline:
            return ""
        verdict = (
            "clearly worse" if automatic.accuracy.beats(fit.validate().accuracy) else "not clearly worse"
        )
        verdict = verdict if fit.cv_rmse > automatic.rmse else "as good"
        error = amount(fit.cv_rmse, fit.response_name)
        return (
            f"The best model with a slope that can be read, “{TITLES[fit.method]}”, is {verdict}, at {error}."
        )

    def conclusion(self) -> str:
        return paragraph(self[AUTO].conclusion(), self.linear_sentence())

    def key_figures(self) -> dict[str, Any]:
        return self[AUTO].key_figures()

    def tables(self) -> list[ResultTable]:
        def errors() -> Columns:
            fits = [self[method] for method in self.methods]
            low, high = np.transpose([fit.validate().rmse_interval for fit in fits])
            name = fits[0].response_name
            return {
                "method": [TITLES[method] for method in self.methods],
                with_unit("held-out RMSE", name): self.rmse,
                with_unit("lower 95% limit", name): low,
                with_unit("upper 95% limit", name): high,
                "held-out R²": [fit.validate().r_squared for fit in fits],
                with_unit("held-out bias", name): [fit.validate().bias for fit in fits],
                "final model": [regress_tables.describe(fit) for fit in fits],
            }

        about = "A row for each method, on the same held-out curves. The final model is that of all the training curves."
        return [ResultTable("Errors of the methods", about, errors)]

    def method_description(self) -> str:
        return paragraph(self[AUTO].method_description(), COMPARED)


def compare_regressions(
    curves: Curves,
    response: str | ArrayLike,
    *,
    covariates: Sequence[str] = (),
    split: str | None = None,
    seed: int = 0,
) -> RegressionComparison:
    """Assess every method of `regress` on the same folds, each with its own automatic setting.

    Parameters
    ----------
    curves : Curves
        From at least six subjects.
    response : str or array_like
        A name in `curves.info`, or a number for each curve.
    covariates : sequence of str
        Names in `curves.info` that join every model.
    split : str, optional
        A name in `curves.info` of a column that says Train or Test, to use in place of folds.
    seed : int
        Draws the folds.

    Returns
    -------
    RegressionComparison

    Examples
    --------
    >>> comparison = ex.compare_regressions(ex.load_curves("gasoline").thinned(50), "octane")
    >>> comparison.methods
    ['auto', 'kernel', 'smooth', 'points', 'pls', 'pcr']
    """
    fits: dict[str, Regression] = {}
    for done, method in enumerate(ORDER_OF_WORK):
        with part(done, len(ORDER_OF_WORK)):
            with uncounted():
                fit = regress(curves, response, method=method, covariates=covariates, split=split, seed=seed)
            fit.validate()
        fits[method] = fit
        report((done + 1) / len(ORDER_OF_WORK), partial(RegressionComparison, dict(fits)))
    return RegressionComparison(fits)
