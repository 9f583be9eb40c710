"""Three standard models of curves with outliers planted among them."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from explorer.stats.checks import Array, number_from, whole_number
from explorer.stats.curves import Curves
from explorer.stats.kernels import Kernel, OrnsteinUhlenbeck
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.simulate import simulate
from explorer.stats.words import count

ODDITIES = {1: "a later peak", 2: "a jump in level and a bump", 3: "an added wave"}
MODELS = {model: f"{model}: {oddity}" for model, oddity in ODDITIES.items()}
_NOISE = {1: 0.3 * OrnsteinUhlenbeck(0.3), 2: OrnsteinUhlenbeck(1), 3: OrnsteinUhlenbeck(1)}


@dataclass(frozen=True, eq=False)
class ContaminatedCurves(Result):
    """Simulated curves, of which some are outliers.

    Attributes
    ----------
    curves : Curves
        All of them.
    planted : ndarray
        True for each outlier.
    """

    curves: Curves
    planted: Array
    model: int

    def conclusion(self) -> str:
        planted = count(int(self.planted.sum()), "outlier")
        return f"The {self.curves.n:,} simulated curves include {planted} with {ODDITIES[self.model]}."

    def key_figures(self) -> dict[str, Any]:
        return {"outliers planted": int(self.planted.sum())}

    def tables(self) -> list[ResultTable]:
        def marks() -> Columns:
            return self.curves.naming.per_curve({"planted as an outlier": self.planted})

        return [ResultTable("Planted outliers", "A row for each simulated curve.", marks)]


def contaminated(
    model: int, *, n: int = 100, m: int = 50, share: float = 0.1, seed: int = 0
) -> ContaminatedCurves:
    """Simulate curves with outliers planted among them.

    Parameters
    ----------
    model : int
        In model 1 the outliers peak later, in 2 they have another level and a bump, and in 3 an added wave.
    n, m : int
        The numbers of curves and of even points on [0, 1].
    share : float
        The share of outliers, from 0 to 0.5.
    seed : int
        With one seed, a larger share keeps the outliers of a smaller one, and all the noise.

    Returns
    -------
    ContaminatedCurves

    Examples
    --------
    >>> int(ex.contaminated(1, n=60, share=0.1).planted.sum())
    6
    """
    model = whole_number("model", model, 1, 3)
    number_from("share", share, 0, 0.5)
    noise = simulate(_noise_kernel(model, whole_number("m", m, 2)), n=n, m=m, seed=seed).values
    t = np.linspace(0, 1, m)
    turn, coin, place = np.random.default_rng([seed, model]).random((n, 3)).T[..., None]
    planted = turn[:, 0].argsort().argsort() < round(share * n)
    centre = 0.25 + place / 2
    if model == 1:
        clean, odd = 30 * t * (1 - t) ** 1.5, 30 * t**1.5 * (1 - t)
    elif model == 2:
        bump = np.exp(-((t - centre) ** 2) / 0.02) / np.sqrt(0.02 * np.pi)
        clean, odd = 4 * t, 4 * t + np.where(coin < 0.5, 1.8, -1.8) + bump
    else:
        clean, odd = 4 * t, 4 * t + 2 * np.sin(4 * np.pi * (t + centre))
    return ContaminatedCurves(Curves(noise + np.where(planted[:, None], odd, clean), t), planted, model)


@lru_cache(2)
def _noise_kernel(model: int, m: int) -> Kernel:
    """Stretched to match the grid 1/m, …, 1 of `simulate`. Keeping a kernel keeps its eigenpairs."""
    return _NOISE[model].on(1 / m, 1)
