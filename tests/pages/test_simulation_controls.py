"""On a visitor's own data, the controls of a simulation are folded away, or absent if they would do nothing."""

import numpy as np
import pytest
from playwright.sync_api import expect

from explorer.app.export.report_section import section_of
from explorer.sources.data_sets import CURVES, TABLE
from tests.browser import Visitor, serving
from tests.pages.test_standing_alone import each_tab, own_curves, own_table, pages_for
from tests.sessions import open_session

SIMULATION_LABELS = {"New sample", "Grid size m", "Share of pairs lost", "Cases n", "Rows n", "Points n"}
OWN = {CURVES: own_curves, TABLE: own_table}


def controls_of(frame):
    return {control["name"]: control for control in frame.controls}


def drawn(frame):
    layers = [layer for figure in frame.board.figures for layer in figure.layers]
    return frame.answer, [np.asarray(part, float).tobytes() for layer in layers for part in layer.extent()]


@pytest.mark.sweep
@pytest.mark.parametrize(("name", "form"), [(name, form) for form in OWN for name in pages_for(form)])
def test_on_own_data_they_are_folded_reworded_and_there_only_if_they_act(name, form):
    session = open_session(name, OWN[form]())
    settings = session.model.settings()
    for frame in each_tab(session):
        tab = session.model.tab
        if not tab.uses_data:
            continue
        assert not SIMULATION_LABELS & {control["label"] for control in frame.controls}, tab.name
        for key, control in controls_of(frame).items():
            if settings[key].on_real_data is None:
                continue
            assert control["folded"] or key == tab.controls[0], (tab.name, key)
            assert not control["unfolds"]
            other = {"seed": 1, "noise": 0.2, "missing": 0.2}.get(key) or int(control["value"]) - 9
            changed = session.frame([{key: str(other)}])
            assert drawn(changed) != drawn(frame), f"{key} does nothing on the tab {tab.name}"
            assert controls_of(changed)[key]["unfolds"] == control["folded"]
            session.frame([{key: ""}])
        if seed := controls_of(frame).get("seed"):
            assert "whatever" not in seed["help"], f"the tab {tab.name} does not say what is random"


def test_the_seed_comes_with_a_subset_and_says_so():
    session = open_session("mahalanobis", own_curves())
    assert "seed" not in controls_of(session.frame())
    controls = controls_of(session.frame([{"n": "20"}]))
    assert (controls["n"]["label"], controls["n"]["unfolds"]) == ("Curves used n", True)
    assert controls["seed"]["folded"]
    assert controls["seed"]["help"].startswith("Changes the random subset that is used")
    assert ("Curves used n", "20") in section_of(session.model, figures=()).settings


@pytest.mark.parametrize(("data", "label"), [("simulated", "Grid size m"), ("growth", "Points used m")])
def test_a_simulation_and_a_sample_keep_them_in_view(data, label):
    control = controls_of(open_session("mahalanobis", data).frame())["m"]
    assert (control["label"], control["folded"]) == (label, False)


def test_a_tab_that_makes_up_its_data_keeps_its_button():
    seed = controls_of(open_session("separation", own_curves(), view="signs").frame())["seed"]
    assert (seed["label"], seed["folded"]) == ("New sample", False)


@pytest.mark.integration
def test_one_that_the_address_sets_can_be_seen(chromium, tmp_path):
    own_curves().to_frame().to_csv(path := tmp_path / "study.csv", index=False)
    with serving("--data", str(path)) as address:
        visitor = Visitor(chromium, address)
        slider = visitor.open("mahalanobis").page.get_by_text("Points used m")
        expect(slider).to_have_count(1)
        expect(slider).to_be_hidden()
        visitor.page.goto(visitor.page.url + "&m=10")
        expect(slider).to_be_in_viewport()
        visitor.close()
