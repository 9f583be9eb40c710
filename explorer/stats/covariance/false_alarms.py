"""How often pointwise tests find a difference that is not there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from explorer.stats.checks import Array, number_between, whole_number
from explorer.stats.covariance.grouping import MOST_GROUPS
from explorer.stats.covariance.relabelling import (
    f_of_share,
    freedom,
    least_tie,
    observed_sums,
    share,
    shuffled_sums,
    unit_columns,
)
from explorer.stats.curves import centre
from explorer.stats.design import Design
from explorer.stats.grids import spread_indices
from explorer.stats.headers import level_text
from explorer.stats.kernel_words import kernel_words
from explorer.stats.kernels import Kernel
from explorer.stats.progress import part, report
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.error_rates import wilson_interval
from explorer.stats.simulate import simulate
from explorer.stats.words import count, listing, percent

METHODS = {"westfall_young": "Westfall–Young", "bonferroni": "Bonferroni", "unadjusted": "unadjusted"}
LEVELS = np.arange(51) / 200
PERMUTATIONS = 199
FINEST = 600
CURVES_AT_ONCE = 400


@dataclass(frozen=True, eq=False)
class FalseAlarms(Result):
    """How often pointwise tests found a difference between simulated groups that have none.

    Attributes
    ----------
    sizes : ndarray
        The numbers of grid points.
    smallest : ndarray
        The least p-value along the curve, as samples × sizes × methods: Westfall–Young, Bonferroni and unadjusted.

    Methods
    -------
    rates
    """

    kernel: Kernel
    n: int
    groups: int
    seed: int
    sizes: Array
    smallest: Array

    def rates(self, level: float = 0.05) -> dict[str, Array]:
        """Each method's family-wise error at each grid size."""
        alarms = self.smallest <= number_between("level", level, 0, 1)
        return dict(zip(METHODS, alarms.mean(axis=0).T, strict=True))

    def standard_errors(self, level: float) -> dict[str, Array]:
        return {
            name: np.sqrt(rate * (1 - rate) / len(self.smallest)) for name, rate in self.rates(level).items()
        }

    def intervals(self, level: float) -> dict[str, tuple[Array, Array]]:
        """Wilson's 95% limits for the `rates`."""
        return {name: wilson_interval(rate, len(self.smallest)) for name, rate in self.rates(level).items()}

    def rates_by_level(self) -> dict[str, Array]:
        """At each of LEVELS, on the last grid."""
        alarms = self.smallest[:, -1, :, None] <= LEVELS + 1e-12
        return dict(zip(METHODS, alarms.mean(axis=0), strict=True))

    def conclusion(self) -> str:
        first, second, third = (percent(rate[-1]) for rate in self.rates().values())
        return (
            f"With no true difference and {self.sizes[-1]} points, Westfall–Young raises a false alarm in {first} of "
            f"{count(len(self.smallest), 'sample')} at the 5% level. Bonferroni does in {second}, and unadjusted "
            f"tests in {third}."
        )

    def key_figures(self, level: float = 0.05) -> dict[str, Any]:
        return {
            "samples": len(self.smallest),
            "curves in each sample": self.n,
            "groups": self.groups,
            "level": level,
        }

    def tables(self, level: float = 0.05) -> list[ResultTable]:
        """With the false alarms at this `level`."""

        def by_size() -> Columns:
            share = f"share with a false alarm at the {level_text(level)} level"
            errors = self.standard_errors(level)
            return (
                {"grid points": self.sizes}
                | {f"{share} ({METHODS[name]})": rate for name, rate in self.rates(level).items()}
                | {f"standard error of the share ({METHODS[name]})": error for name, error in errors.items()}
            )

        def by_level() -> Columns:
            share = f"share with a false alarm among {self.sizes[-1]} points"
            return {"level": LEVELS} | {
                f"{share} ({METHODS[name]})": rate for name, rate in self.rates_by_level().items()
            }

        about = (
            "A share is of the simulated samples, whose groups do not differ, that had any significant point."
        )
        return [
            ResultTable("False alarms", about, by_size),
            ResultTable("False alarms by level", about, by_level),
        ]

    def method_description(self) -> str:
        return (
            f"Each of {count(len(self.smallest), 'simulated sample')} (seed {self.seed}) had {self.n:,} Gaussian curves, "
            f"whose covariance was {kernel_words(self.kernel)}, in {self.groups} groups with one mean. The same curves "
            f"were tested at every point of grids with {listing(self.sizes)} points: by the method of "
            f"Westfall and Young (1993) with {PERMUTATIONS} permutations, by Bonferroni's rule, and without adjustment. "
            "A sample had a false alarm if any point was significant."
        )


def familywise_error(
    kernel: Kernel,
    *,
    n: int = 40,
    groups: int = 2,
    sizes: Sequence[int] = (20, 60, 170, 500),
    samples: int = 200,
    seed: int = 0,
) -> FalseAlarms:
    """Simulate how often pointwise tests find a difference between groups that have none.

    Parameters
    ----------
    kernel : Kernel
        The covariance of the Gaussian curves, on [0, 1].
    n : int
        The curves in each sample.
    groups : int
        Into how many groups they are dealt.
    sizes : sequence of int
        The same curves are tested on grids of all these sizes, up to 600.
    samples : int
        How many are simulated.
    seed : int
        Fixes the samples.

    Returns
    -------
    FalseAlarms

    Examples
    --------
    >>> rates = ex.familywise_error(ex.kernels.Brownian(), sizes=[50], samples=40).rates(0.05)
    >>> rates["westfall_young"] < rates["unadjusted"]
    array([ True])
    """
    groups = whole_number("groups", groups, 2, MOST_GROUPS)
    samples = whole_number("samples", samples, 1, 10**5)
    design = Design.of(whole_number("n", n, 2 * groups), labels=np.arange(n) % groups)
    columns = [spread_indices(FINEST, whole_number("Each size", m, 2, FINEST)) for m in sizes]
    seeds = np.random.default_rng(whole_number("seed", seed, 0)).integers(2**62, size=samples).tolist()
    smallest = np.empty((samples, len(columns), len(METHODS)))
    alarms = partial(FalseAlarms, kernel, n, groups, seed, np.array(sizes))
    for sample, values in enumerate(_samples(kernel, n, seeds)):
        with part(sample, samples):
            smallest[sample] = _least_p_values(centre(values), design, columns, seeds[sample])
        report((sample + 1) / samples, partial(alarms, smallest[: sample + 1]))
    return alarms(smallest)


def _samples(kernel: Kernel, n: int, seeds: list[int]) -> Iterator[Array]:
    """One for each seed. Simulating several at once is quicker."""
    count = max(CURVES_AT_ONCE // n, 1)
    for start in range(0, len(seeds), count):
        values = simulate(kernel, n=n * count, m=FINEST, seed=seeds[start]).values
        yield from values.reshape(count, n, FINEST)[: len(seeds) - start]


def _least_p_values(centred: Array, design: Design, grids: list[Array], seed: int) -> Array:
    """As grids × METHODS. The least of Westfall and Young's needs only their first step."""
    from scipy.special import fdtrc

    centred = unit_columns(centred)
    observed = share(*observed_sums(centred, design))
    shuffled = np.hstack([share(*sums) for sums in shuffled_sums(centred, design, PERMUTATIONS, seed)])
    best = np.array([observed[grid].max() for grid in grids])
    exceeded = np.array([shuffled[grid].max(axis=0) for grid in grids]) >= least_tie(best)[:, None]
    unadjusted = fdtrc(*freedom(design), f_of_share(best, design))
    bonferroni = np.minimum(unadjusted * [len(grid) for grid in grids], 1)
    return np.column_stack([(1 + exceeded.sum(axis=1)) / (1 + PERMUTATIONS), bonferroni, unadjusted])
