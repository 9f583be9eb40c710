"""Mean differences between Gaussian classes for which the L² and RKHS logistic models hold or fail."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, number_between, one_of
from explorer.stats.kernel_words import kernel_words
from explorer.stats.kernels import Kernel
from explorer.stats.naming import per_point
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.bayes import error_at_distance
from explorer.stats.rkhs.space import rkhs_function
from explorer.stats.spectrum import spectrum
from explorer.stats.words import percent

CASES = {
    "both": "In K(L²): both models hold",
    "rkhs": "In H(K) only: L² fails",
    "neither": "Outside H(K): both fail",
}
CONCLUSIONS = {
    "both": "The mean difference is in K(L²), so both the L² and the RKHS logistic model hold.",
    "rkhs": "The mean difference is in H(K) but not in K(L²), so only the RKHS logistic model holds.",
    "neither": "The mean difference is outside H(K), so neither the L² nor the RKHS logistic model holds.",
}
SPIKES = np.array([0.3, 0.7])
# Outside H(K) the norm is infinite, so there `signal` is the norm of this many components.
COMPONENTS_SIZED = 10


@dataclass(frozen=True, eq=False)
class GaussianCase(Result):
    """A mean difference μ between two Gaussian classes.

    Attributes
    ----------
    grid, shift : ndarray
        The points t, and μ at each.
    bayes_error : float
        The least possible error on this grid, if the classes are equally likely.
    rkhs_sums, l2_sums : ndarray
        The partial sums of ‖μ‖²_K and of ‖K⁻¹μ‖²₂. A model holds if its sum levels off.
    l2_slope : ndarray or None
        K⁻¹μ, if that is a function.
    """

    case: str
    kernel: Kernel
    grid: Array
    shift: Array
    l2_slope: Array | None
    spikes: Array  # the points at which K⁻¹μ is infinite
    rkhs_sums: Array
    l2_sums: Array

    @property
    def bayes_error(self) -> float:
        return float(error_at_distance(np.sqrt(self.rkhs_sums[-1]), 0.5))

    def conclusion(self) -> str:
        return f"{CONCLUSIONS[self.case]} On this grid, the Bayes error is {percent(self.bayes_error)}."

    def key_figures(self) -> dict[str, Any]:
        return {"Bayes error": self.bayes_error}

    def tables(self) -> list[ResultTable]:
        def difference() -> Columns:
            slope = {} if self.l2_slope is None else {"true slope in L²": self.l2_slope}
            return per_point("t", self.grid, {"true mean difference": self.shift} | slope)

        def sums() -> Columns:
            return {
                "terms": np.arange(1, len(self.rkhs_sums) + 1),
                "partial sum for the RKHS model": self.rkhs_sums,
                "partial sum for the L² model": self.l2_sums,
            }

        about = "They are of the squared norms of μ in H(K) and of K⁻¹μ in L². A model holds if its sum levels off."
        return [
            ResultTable(
                "Mean difference", f"Between Gaussian classes with {kernel_words(self.kernel)}.", difference
            ),
            ResultTable("Partial sums", about, sums),
        ]


def gaussian_case(
    kernel: Kernel, grid: ArrayLike, *, case: str = "rkhs", signal: float = 2.5
) -> GaussianCase:
    """Make a mean difference between Gaussian classes for which the L² and RKHS logistic models hold or fail.

    Parameters
    ----------
    kernel : Kernel
        The covariance of both classes.
    grid : array_like
        Points within [0, 1].
    case : str
        "both" models hold, only the "rkhs" one, or "neither".
    signal : float
        The difference's RKHS norm; for "neither", that of its first ten components.

    Returns
    -------
    GaussianCase

    Examples
    --------
    >>> case = ex.gaussian_case(ex.kernels.Brownian(), np.arange(1, 51) / 50, signal=2)
    >>> round(case.bayes_error, 3)
    0.159
    """
    one_of("case", case, CASES)
    pairs = spectrum(kernel, grid).resolved()
    slope = np.sin(2.5 * np.pi * pairs.grid)
    if case == "both":
        shift = pairs.apply(slope, 1)
    elif case == "rkhs":
        shift = rkhs_function(kernel, points=SPIKES, coef=[-1, 1])(pairs.grid)
    else:
        shift = (np.sqrt(pairs.eigenvalues) * np.arange(1.0, pairs.rank + 1) ** -0.35) @ pairs.components
    sums = pairs.partial_norms(shift)
    factor = number_between("signal", signal, 0) / np.sqrt(
        sums[: COMPONENTS_SIZED if case == "neither" else None][-1]
    )
    return GaussianCase(
        case=case,
        kernel=kernel,
        grid=pairs.grid,
        shift=factor * shift,
        l2_slope=factor * slope if case == "both" else None,
        spikes=SPIKES.copy() if case == "rkhs" else np.empty(0),
        rkhs_sums=factor**2 * sums,
        l2_sums=np.cumsum((factor * pairs.coefficients(shift) / pairs.eigenvalues) ** 2),
    )
