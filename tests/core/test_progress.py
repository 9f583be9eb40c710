from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import explorer as ex
from explorer.stats.progress import Cancelled, listening, part, report, uncounted
from explorer.stats.rkhs.firth import BATCH_CELLS


def shares_of(work):
    shares = []
    with listening(lambda share, _: shares.append(share)):
        work()
    return shares


def two_classes():
    return ex.simulate(ex.kernels.Brownian(), n=80, m=60, shift=np.sin(np.linspace(0, 9, 60)) / 4)


def test_an_inner_loop_repeats_the_last_share():
    def work():
        report(0.1)
        report()
        with part(1, 4):
            report()
            report(0.5)
            report()
        report()

    assert shares_of(work) == [0.1, 0.1, 0.25, 0.375, 0.375, 0.5]


def test_work_that_starts_again_or_is_uncounted_does_not_set_the_share_back():
    def work():
        with part(0, 2):
            report(0.5)
            report(0.1)
        with uncounted():
            report(0.9)
        report()

    assert shares_of(work) == [0.25, 0.25, 0.5, 0.5]


LONG_WORK = {
    "compare_classifiers": lambda: ex.compare_classifiers(two_classes(), derivative=0),
    "classify": lambda: ex.classify(two_classes(), method="logistic", derivative=0),
    "compare_regressions": lambda: ex.compare_regressions(two_classes(), np.arange(80)),
    "l2_logistic": lambda: ex.l2_logistic(two_classes(), ridge=0.1).validate(),
    "intervals": lambda: ex.logistic(two_classes(), points=[0.2, 0.5, 0.8]).intervals(),
    "shuffle_test": lambda: ex.shuffle_test(two_classes(), method="dwd", shuffles=5),
    "discriminant": lambda: ex.cross_validated_discriminant(two_classes(), method="dwd"),
    "error_by_dimension": lambda: ex.error_by_dimension(ex.two_gaussians(d=50), methods=["dwd"], repeats=1),
    "svm": lambda: ex.svm(np.random.default_rng(0).normal(size=(45, 2)), np.arange(45) % 3),
    "lasso": lambda: ex.lasso(two_classes(), np.arange(80)),
}


@pytest.mark.parametrize("name", LONG_WORK)
def test_progress_never_goes_backwards(name):
    shares = shares_of(LONG_WORK[name])
    assert len(set(shares)) >= 5
    assert np.diff([0, *shares, 1]).min() > -1e-12


def test_a_classifiers_held_out_error_has_a_progress_of_its_own():
    fit = ex.classify(two_classes(), method="rkvs", derivative=0)
    shares = shares_of(lambda: fit.cv_error)
    assert len(set(shares)) >= 5
    assert np.diff([0, *shares, 1]).min() > -1e-12


def test_a_choice_of_points_reports_within_each_scan_of_the_grid():
    """The work between two reports is one batch of candidates, however fine the grid is."""
    curves = ex.simulate(ex.kernels.Brownian(), n=500, m=1000, shift=np.linspace(0, 1, 1000))
    batches_per_scan = curves.values.size // BATCH_CELLS
    assert len(shares_of(lambda: ex.logistic(curves, n_points=2))) >= 2 * batches_per_scan > 20


@pytest.mark.parametrize("n_points", [6, None])
def test_logistic_points_are_chosen_refined_and_validated_with_rising_shares(n_points):
    curves, fits = two_classes(), []
    fitting = shares_of(lambda: fits.append(ex.logistic(curves, n_points=n_points, refine=True)))
    for shares in (fitting, shares_of(fits[0].validate), shares_of(lambda: fits[0].stability(resamples=3))):
        assert len(set(shares)) > 5
        assert np.diff([0, *shares, 1]).min() > -1e-12


@pytest.mark.parametrize("reports", [3, 30, 70])
def test_a_paused_or_cancelled_choice_of_points_hinders_no_other(reports):
    curves, heard, meanwhile = two_classes(), [], []

    def points(curves):
        return ex.logistic(curves, n_points=6, refine=True).points.tolist()

    def listener(share, _):
        heard.append(share)
        if len(heard) == reports:
            meanwhile.append(pool.submit(points, curves).result(timeout=20))
            raise Cancelled

    with ThreadPoolExecutor(1) as pool, listening(listener), pytest.raises(Cancelled):
        points(curves)
    assert meanwhile[0] == points(curves) == points(two_classes())


@pytest.mark.parametrize(("n", "p"), [(60, 200), (300, 60)])
def test_the_lasso_reports_at_every_step_of_its_path(n, p):
    sample, fits = ex.simulate_sparse(n=n, p=p), []
    shares = shares_of(lambda: fits.append(ex.lasso(sample.x, sample.y, lam=0.1)))
    assert len(shares) >= len(fits[0].path.solver.knots.lams) - 1 > 50
