"""The public `fpca`, which adds smoothing, rotation and several channels to the sample's spectrum."""

from dataclasses import replace

import numpy as np

from explorer.stats.checks import Array, InputError, number_between, whole_number
from explorer.stats.components.adjustment import UNADJUSTED, Adjustment
from explorer.stats.components.joint import JointFPCA, joint_stacking, without_visit_noise
from explorer.stats.components.scores import Decomposition
from explorer.stats.components.smoothing import Smoother
from explorer.stats.components.varimax import MOST_ROTATED, rotated
from explorer.stats.curves import Curves, require_curves, require_varying
from explorer.stats.memo import remembered
from explorer.stats.regularisation.cycles import period_of
from explorer.stats.spectrum import FPCA, decomposed, described, kept_components, plain_fpca
from explorer.stats.threads import one_thread


def fpca(
    curves: Curves,
    *,
    n_components: int | None = None,
    at_most: int | None = None,
    smooth: bool = False,
    lam: float | None = None,
    periodic: bool = False,
    varimax: int | None = None,
) -> FPCA | JointFPCA:
    """Find the few ways in which curves mainly differ: their functional principal components.

    These are the eigenpairs of the sample covariance, with divisor n − 1. For sparse visits, the covariance is
    fitted without their noise, and the scores are conditional expectations. Several channels are analysed jointly,
    each scaled so that its unit does not matter. Smoothed and rotated components are orthonormal too.

    Parameters
    ----------
    curves : Curves
        Two or more curves. For one channel of several, give `curves.channel(name)`.
    n_components : int, optional
        Exactly so many components. By default, all that the sample has.
    at_most : int, optional
        So many components, or fewer if the sample has no more.
    smooth : bool
        Smooths the components by Silverman's penalty, with λ chosen by cross-validation.
    lam : float, optional
        Smooths them with this λ, which refers to t scaled to [0, 1].
    periodic : bool
        Makes smoothed components join up at the ends, as for a year or a stride.
    varimax : int, optional
        Rotates so many of the first components, up to 20, so that each is large on a stretch of its own.

    Returns
    -------
    FPCA or JointFPCA
        The second for several channels.

    Examples
    --------
    >>> pca = ex.fpca(ex.load_curves("growth"), n_components=3)
    >>> pca.explained.round(2)
    array([0.81, 0.14, 0.03])
    >>> ex.fpca(ex.load_curves("gait"), n_components=2, smooth=True, periodic=True).channel_shares.round(1)
    array([[0.8, 0.2],
           [0.3, 0.7]])
    """
    require_curves(curves)
    lam = None if lam is None else number_between("lam", lam, 0, 1e100)
    smooth, joint = smooth or lam is not None, len(curves.channels) > 1
    if periodic and not smooth:
        raise InputError(
            "periodic says how the components are smoothed: add smooth=True, or give lam a value."
        )
    if not (joint or smooth or varimax is not None):
        return plain_fpca(curves, n_components=n_components, at_most=at_most)
    _require_a_varying_channel(curves)
    weights = np.tile(curves.weights, len(curves.channels))
    kept = kept_components(min(curves.n - 1, len(weights)), n_components, at_most)
    # A smoothed component may draw on every plain one.
    plain = _plain(curves, None if smooth else kept)
    with one_thread():
        found, adjustment = _smoothed(curves, plain, kept, lam, periodic) if smooth else (plain, UNADJUSTED)
        if n_components is not None:
            whole_number("n_components", n_components, 1, len(found.variances))
        most = min(len(found.variances), MOST_ROTATED)
        k = 0 if varimax is None else whole_number("varimax", varimax, 1, most)
        if k > 1:
            found, adjustment = rotated(found, k, weights, plain), replace(adjustment, rotated=k)
    return JointFPCA.of(curves, found, adjustment) if joint else described(curves, found, adjustment)


def _require_a_varying_channel(curves: Curves) -> None:
    varying = (own for own in curves.each_channel if curves.n > 1 and own.mean_variance)
    require_varying(next(varying, curves), 2)


def _values(curves: Curves) -> Array:
    if len(curves.channels) == 1:
        return curves.values
    return joint_stacking(curves).values(without_visit_noise(curves))


def _plain(curves: Curves, kept: int | None) -> Decomposition:
    if len(curves.channels) == 1:
        own = plain_fpca(curves, at_most=kept)
        return Decomposition(own.eigenvalues, own.components, own.mean, own.scores, own.total_variance)
    weights = joint_stacking(curves).weights
    kept = kept or min(curves.n - 1, len(weights))
    return remembered(curves, ("joint fpca", kept), lambda: decomposed(_values(curves), weights, kept))


def _smoothed(
    curves: Curves, plain: Decomposition, kept: int, lam: float | None, periodic: bool
) -> tuple[Decomposition, Adjustment]:
    period = period_of(curves) if periodic else None
    smoother = remembered(curves, ("smoother", period), lambda: Smoother.of(plain, curves.grid, period))
    tuning = None
    if lam is None:
        tuning = remembered(
            curves,
            ("held-out errors", period),
            lambda: smoother.held_out_errors(curves.design, _values(curves)),
        )
        lam = tuning.lam
    found = remembered(
        curves, ("smoothed", period), lambda: smoother.smoothed(lam, kept), version=(lam, kept)
    )
    return found, Adjustment(lam, tuning, period)
