"""The tables and the words of a solved inverse problem."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.stats.naming import Variable
from explorer.stats.regularisation import fit_words
from explorer.stats.regularisation.fit_tables import fitted_quantity, grid_table, rows_table
from explorer.stats.regularisation.functionals import Blur, Derivative, Integral, OwnKernel, Radiance
from explorer.stats.regularisation.tuning import scores_table
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.words import count, number, paragraph

if TYPE_CHECKING:
    from explorer.stats.regularisation.inverse import InverseFit

OBSERVED = {
    Derivative: "the derivative of an unknown function f, which starts at 0",
    Integral: "the integral of an unknown function f, plus a constant",
    Blur: "an unknown function f, blurred by a normal density with a standard deviation of {width}",
    Radiance: "the radiance at 667 cm⁻¹ of an unknown temperature f, seen through channels of width {width}",
    OwnKernel: "the integral of an unknown function f against the analyst's own kernel",
}


def recovered_quantity(fit: InverseFit) -> Variable:
    """What f is, in the user's names."""
    (t,), y = fit.data.predictors, fit.data.response
    return {
        Derivative: Variable(f"integral of {y.name} over {'days' if t.is_date else t.name}"),
        Integral: Variable(f"change in {y.name} per {'day' if t.is_date else f'unit of {t.name}'}"),
        Blur: Variable(f"deblurred {y.name}", y.is_date),
        Radiance: Variable("temperature (K)"),
        OwnKernel: Variable("recovered function"),
    }[type(fit.functionals)]


def inverse_tables(fit: InverseFit, tuned: InverseFit) -> list[ResultTable]:
    def at_rows(rows: slice) -> Columns:
        observed = fit.observed_estimate(rows).columns(fitted_quantity(fit))
        if isinstance(fit.functionals, OwnKernel):  # t need not lie in the domain of f
            return observed
        return side_by_side(fit.estimate_at(fit.data.x[rows]).columns(recovered_quantity(fit)), observed)

    def waves() -> Columns:
        system = tuned.singular
        return {
            "wave, from slow to fast": np.arange(1, len(system.values) + 1),
            "singular value": system.values,
            f"size of the wave in {fit.data.response.name}": system.coefficients,
            "size from noise alone": np.full(len(system.values), system.noise),
        }

    return [
        rows_table(fit, "The fit", at_rows),
        grid_table(fit, "The recovered function", "of f at evenly spread points", recovered_quantity(fit)),
        ResultTable(
            "Singular values", "A singular value says how much of a wave in f reaches the data.", waves
        ),
        scores_table(lambda: tuned.tuning),
    ]


def wave_figures(fit: InverseFit) -> dict[str, Any]:
    """A derivative loses no wave."""
    return (
        {} if isinstance(fit.functionals, Derivative) else {"waves above the noise": fit.singular.informative}
    )


def inverse_conclusion(fit: InverseFit) -> str:
    waves = [
        f"Only its {count(above, 'slowest wave')} can rise above the noise."
        for above in wave_figures(fit).values()
    ]
    return paragraph(fit_words.smoothness(fit, f"The {recovered_quantity(fit).name}"), *waves)


def inverse_method(fit: InverseFit) -> str:
    (t,), functionals = fit.data.predictors, fit.functionals
    order, width = functionals.basis.order, number(functionals.width * fit.span) + " days" * t.is_date
    penalised = "its departure from a given guess" if np.ndim(functionals.guess) else "f"
    return paragraph(
        f"The values of {fit.data.response.name} along {t.name} were taken to be noisy observations of "
        f"{OBSERVED[type(functionals)].format(width=width)}.",
        f"A {fit_words.DEGREES[order]} spline for f was fitted to {fit_words.rows_used(fit.data)}, by regularisation "
        f"(Wahba, 1990) with a penalty on the squared {fit_words.ORDINALS[order]} derivative of {penalised} over the "
        "domain scaled to length 1.",
        f"The solution took {count(len(fit.steps) - 1, 'damped Gauss–Newton step')}." * bool(fit.steps),
        fit_words.loss_sentence(fit),
        fit_words.lam_sentence(fit),
        fit_words.noise_sentence(fit),
        fit_words.band_sentence(fit),
    )
