"""A simulated trial with known effects: a treatment that works at the second visit, and an age that confounds it."""

import numpy as np

from explorer.stats.checks import Array, whole_number
from explorer.stats.covariance.simulation import bump_means
from explorer.stats.curves import Curves
from explorer.stats.design import means_by
from explorer.stats.grids import unit_positions

CORRELATION = 0.8  # of a subject's two curves
MEAN_AGE, AGE_SPREAD, AGE_GAP = 50, 10, 15
AGE_EFFECT = 0.12  # standard deviations a year, at its height
TERMS, INTERACTION = ("visit", "group", "age"), "visit:group"


def with_effects(noise: Curves, *, effect: float = 1.0, width: float = 0.3, seed: int = 0) -> Curves:
    """Turn curves into a trial in which each subject is seen twice, and whose true effects are known.

    The columns are `group` (control or treated), `visit` (first or second) and `age`. The treated get the bump of
    `with_bump` at their second visit. Age raises the early part of every curve, and the treated are 15 years older.

    Parameters
    ----------
    noise : Curves
        Independent curves. Each two in a row become a subject's, with a correlation of 0.8.
    effect : float
        The bump's height, in standard deviations.
    width : float
        The bump's share of the range.
    seed : int
        Draws the ages.

    Returns
    -------
    Curves

    Examples
    --------
    >>> trial = ex.with_effects(ex.simulate(ex.kernels.Brownian(), n=40))
    >>> list(ex.effects(trial, ["group:visit", "age"], draws=999).estimates)
    ['group', 'visit', 'age', 'group:visit']
    """
    truth = true_effects(noise, effect, width)
    subject, later = np.divmod(np.arange(noise.n), 2)
    treated = subject % 2
    spread = np.random.default_rng([whole_number("seed", seed, 0), 5]).standard_normal(noise.n)[subject]
    spread -= means_by(treated, spread)[treated]
    age = np.round(MEAN_AGE + AGE_GAP * (treated - 0.5) + AGE_SPREAD * spread)
    mixed = CORRELATION * noise.values[2 * subject] + np.sqrt(1 - CORRELATION**2) * noise.values
    values = np.where(later[:, None], mixed, noise.values)
    values += np.outer(treated * later, truth["group", "visit"]) + np.outer(age - MEAN_AGE, truth["age",])
    info = {
        "subject": subject + 1,
        "group": np.where(treated, "treated", "control"),
        "visit": np.where(later, "second", "first"),
        "age": age,
    }
    names = {"t_name": noise.t_name, "value_name": noise.value_name}
    return Curves(values, noise.grid, info["group"], info=info, subjects="subject").with_names(**names)


def true_effects(noise: Curves, effect: float, width: float) -> dict[tuple[str, ...], Array]:
    """By the sorted names of a term's columns. Any other term has none."""
    bump = bump_means(noise, effect, 2, width)[1]
    position = unit_positions(noise.grid)
    slope = AGE_EFFECT * np.sqrt(noise.mean_variance) * np.cos(np.pi * position.clip(max=0.4) / 0.8) ** 2
    return {("group",): bump / 2, ("visit",): bump / 2, ("group", "visit"): bump, ("age",): slope}
