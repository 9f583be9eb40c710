"""Coordinates are found by their names, and a two-valued response says which value is modelled."""

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.app.export import export
from explorer.app.export.script import script
from explorer.stats.regularisation.coordinates import geographic_columns
from tests.sessions import assert_presentable, open_session


@pytest.mark.parametrize(
    ("east", "north"),
    [
        ("lng", "lat"),
        ("LONG", "LAT"),
        ("Longitude (°E)", "Latitude (°N)"),
        ("decimalLongitude", "decimalLatitude"),
        ("site_lon", "site_lat"),
        ("GPSLongitude", "GPSLatitude"),
        ("Easting", "Northing"),
        ("x", "y"),
        ("x_utm32", "y_utm32"),
    ],
)
def test_surfaces_opens_with_east_across_in_any_order(east, north, rng):
    for names in (north, east, "depth"), ("depth", east, north), (east, "depth", north):
        table = pd.DataFrame(rng.uniform(0, 50, (20, 3)), columns=names)
        model = open_session("surfaces", (table)).model
        assert (model.east, model.north, model.response) == (east, north, "depth")


@pytest.mark.parametrize("names", [("x1", "x2", "y"), ("X_1", "X_2", "Y")])
def test_y_is_the_response_to_numbered_predictors(names, rng):
    model = open_session("surfaces", pd.DataFrame(rng.uniform(0, 50, (20, 3)), columns=names)).model
    assert (model.east, model.north, model.response) == names


def test_words_that_only_begin_like_coordinates(rng):
    assert geographic_columns(["latency", "longevity"]) is None
    assert geographic_columns(["long_term_mean", "lat", "long"]) == ("long", "lat")
    table = pd.DataFrame(rng.uniform(-80, 80, (20, 3)), columns=["lat", "lng", "depth"])
    assert open_session("surfaces", (table)).model.domain == "sphere"


@pytest.fixture
def trial(rng):
    dose = rng.uniform(0, 4, 200)
    return pd.DataFrame({"dose": dose, "outcome": np.where(rng.logistic(dose - 2) > 0, "relapse", "well")})


def test_the_event_is_named_and_can_be_chosen(trial):
    well = ex.ss_anova(trial, "outcome", ["dose"], linear=["dose"])
    relapse = ex.ss_anova(trial, "outcome", ["dose"], linear=["dose"], event="relapse")
    assert (well.event, relapse.event) == ("well", "relapse")
    assert "log odds of outcome = well" in well.conclusion()
    assert relapse.slopes["dose"] == pytest.approx(-well.slopes["dose"]) == pytest.approx(1, abs=0.4)
    np.testing.assert_allclose(relapse.fitted, 1 - well.fitted, atol=1e-6)
    for values, event, name in ([0.0, 1.0], 0, "0"), ([True, False], True, "True"), ([2, 10], None, "10"):
        coded = trial.assign(outcome=np.where(trial.outcome == "well", *values))
        assert ex.ss_anova(coded, "outcome", ["dose"], event=event).event == name
    with pytest.raises(ex.InputError, match="'relapse' or 'well'"):
        ex.ss_anova(trial, "outcome", ["dose"], event="ill")
    with pytest.raises(ex.InputError, match="two values"):
        ex.ss_anova(trial, "dose", ["outcome"], event="well")


@pytest.mark.parametrize(("settings", "event"), [({}, "well"), ({"event": "relapse"}, "relapse")])
def test_the_page_and_its_exports_name_the_event(trial, tmp_path, settings, event):
    trial.to_csv(path := tmp_path / "trial.csv", index=False)
    session = open_session("anova", file=path, **settings)
    assert_presentable(frame := session.frame())
    assert f"outcome = {event}" in frame.answer
    assert frame.board.figures[0].y.label == f"log odds of outcome = {event}"
    assert f"outcome = {event}" in export(session.model, "csv", "The fit").content.decode()
    exec(script(session.model), variables := {})
    assert variables["results"]["event"] == event
