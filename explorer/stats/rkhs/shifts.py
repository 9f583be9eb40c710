"""Families of mean shifts that leave H(K) as an exponent γ falls, with the exact verdict for each.

For a kernel whose paths have smoothness h, H(K) is locally the Sobolev space of order h + ½,
and that holds a function rising from 0 like t^γ exactly when γ > h.

If the paths are analytic, no such function is in H(K), and the eigenvalues fall so fast that only some twenty
stand above rounding error. The shift Σ λⱼ^γ eⱼ has the squared norm Σ λⱼ^(2γ − 1), which below γ = ½ explodes
within those twenty.
"""

import math
from dataclasses import dataclass

import numpy as np

from explorer.stats import kernels
from explorer.stats.checks import Array, InputError, one_of
from explorer.stats.kernel_words import kernel_words
from explorer.stats.kernels import Kernel
from explorer.stats.naming import per_point
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.space import natural_range
from explorer.stats.spectrum import spectrum

SHAPES = {"power": "tᵞ", "bump": "(−cos 2πt)₊ᵞ", "spectral": "Σ √λⱼ eⱼ(t)/jᵞ", "analytic": "Σ λⱼᵞ eⱼ(t)"}
EXAMPLE_EXPONENTS = (0.25, 0.5, 1, 2)
EXAMPLE_POINTS = 100


@dataclass(frozen=True)
class ShiftFamily(Result):
    """Mean differences that get rougher as their exponent γ falls.

    Attributes
    ----------
    kernel : Kernel
        The covariance of the classes.
    shape : str
        As it was given.
    critical : float
        Exponents above this give a shift in H(K). It is infinite if none does.

    Methods
    -------
    values
    in_rkhs
    """

    kernel: Kernel
    shape: str

    def __post_init__(self) -> None:
        one_of("shape", self.shape, shapes_for(self.kernel))

    def values(self, gamma: float, grid: Array) -> Array:
        """The shift with this exponent, on `grid`."""
        if self.shape == "power":
            return grid**gamma
        if self.shape == "bump":
            inside = np.abs(grid - 0.5) < 0.25 - 1e-12
            return np.where(inside, np.abs(np.cos(2 * np.pi * (grid - 0.5))) ** gamma, 0)
        pairs = spectrum(self.kernel, grid).resolved()
        if self.shape == "analytic":
            return pairs.eigenvalues**gamma @ pairs.components
        return (np.sqrt(pairs.eigenvalues) * np.arange(1.0, pairs.rank + 1) ** -gamma) @ pairs.components

    @property
    def critical(self) -> float:
        if self.shape in ("spectral", "analytic"):
            return 0.5
        if self.shape == "power" and isinstance(self.kernel, kernels.BrownianBridge):
            return math.inf  # the bridge's functions vanish at t = 1
        return path_smoothness(self.kernel)

    def in_rkhs(self, gamma: float) -> bool:
        """Whether the shift with this exponent lies in H(K)."""
        if self.shape == "power" and float(gamma).is_integer():
            # A polynomial has no rough spot, and a stationary kernel does not pin it at t = 0.
            if isinstance(self.kernel, kernels.OrnsteinUhlenbeck | kernels.Matern):
                return True
            if isinstance(self.kernel, kernels.Periodic):
                return gamma == 0
        return gamma > self.critical

    def examples(self) -> tuple[Array, dict[float, Array]]:
        """A grid, and the shifts on it by their exponents."""
        start, stop = (0, 1) if self.shape in ("power", "bump") else natural_range(self.kernel)
        grid = np.linspace(start, stop, EXAMPLE_POINTS + 1)[1:]
        return grid, {gamma: self.values(gamma, grid) for gamma in EXAMPLE_EXPONENTS}

    def conclusion(self) -> str:
        shift, space = f"shift {SHAPES[self.shape]}", f"the space of {kernel_words(self.kernel)}"
        try:
            critical = self.critical
        except InputError:
            return f"It is not known when the {shift} lies in {space}."
        if math.isfinite(critical):
            return f"The {shift} lies in {space} for γ above {critical:g}{', and for whole γ' * self.in_rkhs(0)}."
        return f"The {shift} lies in {space} for no γ{' but 0' * self.in_rkhs(0)}."

    def tables(self) -> list[ResultTable]:
        def shifts() -> Columns:
            grid, examples = self.examples()
            return per_point("t", grid, {f"shift with γ = {gamma:g}": own for gamma, own in examples.items()})

        return [ResultTable("Shifts", "A few of the family, with a row for each point.", shifts)]


def shapes_for(kernel: Kernel) -> dict[str, str]:
    """Under a rougher kernel, Σ λⱼ^γ eⱼ would cease to be a function as γ falls."""
    analytic = isinstance(kernel, kernels.Gaussian | kernels.Periodic)
    return {name: formula for name, formula in SHAPES.items() if analytic or name != "analytic"}


def path_smoothness(kernel: Kernel) -> float:
    """The number of derivatives, fractions included, that the paths just fail to have."""
    match kernel:
        case kernels.Brownian() | kernels.BrownianBridge() | kernels.OrnsteinUhlenbeck():
            return 0.5
        case kernels.FractionalBrownian():
            return kernel.hurst
        case kernels.IntegratedBrownian():
            return 1.5
        case kernels.Matern():
            return kernel.nu
        case kernels.Gaussian() | kernels.Periodic():
            return math.inf
    raise InputError(f"The smoothness of paths is not known for the kernel {type(kernel).__name__}.")


def shift_family(kernel: Kernel, *, shape: str = "power") -> ShiftFamily:
    """Make a family of mean differences that leave a kernel's space as their exponent γ falls.

    Parameters
    ----------
    kernel : Kernel
        The covariance of the classes.
    shape : str
        "power" (t^γ), "bump", "spectral" or, for the Gaussian and periodic kernels, "analytic".

    Returns
    -------
    ShiftFamily

    Examples
    --------
    >>> family = ex.shift_family(ex.kernels.Brownian())
    >>> family.in_rkhs(1), family.in_rkhs(0.5)
    (True, False)
    """
    return ShiftFamily(kernel, shape)
