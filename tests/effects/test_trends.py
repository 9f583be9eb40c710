"""Among sparse visits, an effect on the rate of decline is found although no point shows it."""

import numpy as np
import pytest
from scipy.stats import ttest_ind

import explorer as ex
from explorer.stats.visits import visit_model
from tests.sessions import open_session

GRID = np.linspace(0, 2, 60)


def trial(seed, slopes=(-2, -6), n=90, bend=0, late=False):
    """With `late`, the second arm is seen four times as often in the second half as in the first."""
    random, arm = np.random.default_rng(seed), np.arange(n) % 2
    own = np.take(slopes, arm) + random.normal(size=n)
    values = (
        random.normal(60, 12, (n, 1)) + own[:, None] * GRID + bend * GRID**2 + random.normal(0, 2, (n, 60))
    )
    draws = random.random((n, 60)) * (1 + 3 * late * np.outer(arm, GRID < 1))
    seen = draws <= np.sort(draws)[:, [4]]
    return ex.Curves(np.where(seen, values, np.nan), GRID, np.array(["drug", "placebo"])[arm], t_name="year")


def test_the_trend_is_the_difference_of_the_subjects_slopes():
    curves = trial(0)
    trends = ex.effects(curves, draws=999).trends
    kept = curves.select(np.isin(curves.ids, trends.curves.ids))
    rises = np.array(
        [
            2 * np.polyfit(GRID[seen], row[seen], 1)[0]
            for row, seen in zip(kept.values - visit_model(curves).mean, kept.observed, strict=True)
        ]
    )
    welch = ttest_ind(rises[kept.labels == "placebo"], rises[kept.labels == "drug"], equal_var=False)
    low, high = (limit[0] for limit in trends.band("label"))
    assert (low + high) / 2 == pytest.approx(np.mean(welch.confidence_interval()))
    assert high - low == pytest.approx(np.ptp(welch.confidence_interval()), rel=0.1)
    assert low < -8 < high


def test_arms_that_are_seen_at_different_times_on_a_bent_mean_do_not_seem_to_differ():
    fits = [ex.effects(trial(seed, (-4, -4), bend=6, late=True), draws=199) for seed in range(100)]
    assert np.mean([fit.trends.p_values["label"][0] <= 0.05 for fit in fits]) <= 0.11


def test_dense_curves_have_no_trends():
    assert ex.effects(ex.load_curves("growth"), draws=199).trends is None


@pytest.mark.parametrize("view", ["tests", "effects"])
def test_the_page_leads_with_what_it_found(view):
    answer = open_session("groups", trial(0), view=view).frame().answer
    assert answer.startswith("<b>")
    assert "When label is placebo rather than drug, the mean curve falls more or rises less" in answer


def test_the_key_figures_have_the_trend_and_its_interval():
    fit, what = ex.effects(trial(0), draws=199), "difference in change over the range, for label"
    found = [fit.key_figures()[what + end] for end in (": lower limit", "", ": upper limit")]
    low, high = fit.trends.band("label")
    assert found == [low[0], fit.trends.estimates["label"][0], high[0]]
