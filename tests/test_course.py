"""Each exercise of docs/course.md, done from the plan's own link, gives what students should find."""

from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

from explorer.ui.requests import Restore
from tests.manual.links import APP, DOCS, targets
from tests.sessions import open_session

pytestmark = pytest.mark.sweep
LINKS = targets(DOCS / "course.md")
SPRING, WINTER_ENDS, WINTER_BEGINS = (60, 152), 60, 320  # days of the year


def results(link, **changes):
    assert APP + link in LINKS
    parts = urlsplit(link)
    session = open_session(parts.path)
    frame = session.frame([Restore(dict(parse_qsl(parts.query)) | changes)])
    assert not frame.problems
    assert set(changes) <= {control["name"] for control in frame.controls}
    return session.model.results()


def test_week_1_stations_differ_in_winter_and_warm_in_spring():
    link = "data?data=canadian_temperature"
    most_varied = results(link)["sd"].argmax(axis=0)
    assert ((most_varied < WINTER_ENDS) | (most_varied > WINTER_BEGINS)).all()
    fastest = results(link, derivative="1")["mean"].argmax(axis=0)
    assert ((SPRING[0] < fastest) & (fastest < SPRING[1])).all()


def test_week_2_independent_noise_gives_a_rough_fit():
    link = "spline?data=electricity&x=date&y=temperature"
    assert results(link)["df"] < 10
    assert results(link, noise_is="independent")["df"] > 25


def test_week_3_two_components_are_warmth_and_season():
    found = results("fpca?data=canadian_temperature")
    assert found["cumulative"][0] < 0.95 < found["cumulative"][1]
    january, july = found["components"][[15, 195]]
    assert january[0] > july[0] > 0
    assert january[1] * july[1] < 0


@pytest.mark.parametrize("method", ["elastic", "shift"])
def test_week_4_shifts_do_as_well_as_warps(method):
    assert results("align?data=pinch", method=method)["timing_share"] == pytest.approx(0.96, abs=0.005)


def test_week_5_the_norm_is_a_half():
    assert results("kernels?f=0.25:1,0.75:-1")["squared_norm"] == pytest.approx(0.5)


def test_week_6_the_gaussian_law_flags_too_many():
    assert results("outliers?data=gasoline")["n_flagged"] == 2
    assert results("outliers?data=gasoline&law=gaussian")["n_flagged"] == 19


def test_week_7_only_the_classical_distance_grows():
    found = results("grip?data=phoneme&statistic=mahalanobis")
    assert found["naive"]["growth"] == pytest.approx(np.sqrt(2), abs=0.05)
    assert found["functional"]["growth"] == pytest.approx(1, abs=0.05)


def test_week_8_ignoring_the_subjects_marks_more_points():
    link = "groups?data=dti_visits"
    honest, careless = results(link)["p_values"], results(link, subjects="(none)")["p_values"]
    assert 0.5 < (honest <= 0.05).mean() < (careless <= 0.05).mean()


def test_week_9_a_second_wavelength_helps_most():
    errors = [results("logistic?data=tecator&n_points=1", n_points=count)["cv_error"] for count in "123"]
    assert errors == pytest.approx([0.3, 0.06, 0.01], abs=0.005)


def test_week_10_the_automatic_model_beats_pls():
    link = "regression?data=tecator&response=protein&method=pls"
    pls, automatic = results(link), results(link, method="auto")
    assert [pls["cv_rmse"], automatic["cv_rmse"], pls["baseline_rmse"]] == pytest.approx(
        [0.7, 0.5, 3], abs=0.05
    )


def test_week_11_only_one_separation_is_real():
    outlines, growth = (
        results(f"fisher?data={name}&view=shuffled") for name in ("cortical_outline", "growth")
    )
    assert outlines["training_error"] == growth["training_error"] == 0
    assert outlines["shuffled"]["cv_error"] == pytest.approx(0.5, abs=0.05)
    assert growth["shuffled"]["p_value"] < 0.01 < 0.1 < outlines["shuffled"]["p_value"]


def test_week_12_the_forecast_is_below_the_visit():
    found = results("trajectories?view=new&visits=6:900&ahead=12")
    assert [found["forecast"], *found["forecast_interval"]] == pytest.approx([700, 300, 1300], abs=50)
