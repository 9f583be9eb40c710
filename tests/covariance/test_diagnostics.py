import json

import numpy as np
import pytest

import explorer as ex
from explorer.stats.covariance.chains import Chains
from explorer.stats.covariance.diagnostics import diagnose
from explorer.stats.covariance.series_posterior import chains_fault
from tests.reference.chain_diagnostics import STORED, examples
from tests.sessions import open_session

EXAMPLES, ARVIZ = examples(), json.loads(STORED.read_text())


def finished(name):
    return Chains(EXAMPLES[name][..., None], np.zeros((1, 1), int), 0, 1, 1, True)


@pytest.mark.parametrize("name", EXAMPLES)
def test_against_arviz(name):
    found = diagnose(EXAMPLES[name][..., None])
    for measure, expected in ARVIZ[name].items():
        # ArviZ ends its sum of autocorrelations half a pair later, and ties the middle two draws when it folds.
        assert getattr(found, measure)[0] == pytest.approx(expected, rel=0.015 if "ess" in measure else 1e-4)


def test_a_chain_with_ten_times_the_spread_has_not_mixed():
    chains = finished("one chain wider")
    assert chains.diagnostics.bulk_r_hat[0] < 1.005 < 1.3 < chains.folded_r_hat == chains.r_hat
    assert chains.tail_ess < 100 < 3000 < chains.ess
    assert not chains.converged
    assert "differ in their spread" in chains_fault(chains)
    assert "have not mixed" in chains_fault(finished("one chain apart"))
    assert finished("independent").converged
    assert not chains_fault(finished("independent"))


def test_chains_that_agree_but_seldom_visit_a_tail_are_too_short():
    draws = EXAMPLES["independent"].copy()
    for half in draws.reshape(8, 500):  # each has its lowest twentieth in one run
        lowest = np.argsort(half)[:25]
        half[:] = np.insert(np.delete(half, lowest), 200, half[lowest])
    chains = Chains(draws[..., None], np.zeros((1, 1), int), 0, 1, 1, True)
    assert chains.r_hat < 1.01
    assert chains.tail_ess < 400 < chains.ess
    assert not chains.converged
    assert "too short" in chains_fault(chains)


def test_the_results_and_the_page_report_both():
    posterior = ex.covariance_posterior(ex.simulate(ex.kernels.Brownian(), n=30, m=4), prior="series")
    assert posterior.converged
    assert posterior.tail_ess > 400
    assert posterior.folded_r_hat <= posterior.r_hat
    session = open_session("covariance", prior="series", m=5, draws=100)
    assert "in the tails" in session.frame().answer
    assert {"folded_r_hat", "tail_ess"} <= session.model.results()["hamiltonian"].keys()
