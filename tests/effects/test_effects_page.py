"""The effects on the page `groups`: a user's own file, gestures, exports and the command."""

import json
from dataclasses import replace

import numpy as np
import pytest

import explorer as ex
from explorer.app.catalogue import find_page
from explorer.app.export import export
from explorer.app.opening import opening_settings
from explorer.cli import main
from explorer.plots.covariance.effects import steady_limits
from explorer.plots.gestures import CellPicked, Picked
from explorer.reactive.choices import Earlier
from tests.page_checks import assert_fit_for_a_worker, assert_numbers_are_exported
from tests.sessions import assert_presentable, open_session
from tests.workspace.test_report import prose
from tests.workspace.test_report_in_browser import downloaded, from_the_menu, opened_report

TABLES = ["Where and by how much", "Terms", "Effect curves", "Fitted means"]


def lab_file():
    """The walking trials as a laboratory might keep them, less a few, with a shoe for each walker."""
    table = ex.load_curves("walking_force").select(slice(7, None)).to_frame()
    table.insert(3, "shoe", np.where(table["subject"].str[1:].astype(int) % 2, "flat", "<b>heel</b>"))
    return table.rename(columns={"subject": "Participant"}).to_csv(index=False)


def controls_of(frame):
    return {control["name"] for control in frame.controls}


def test_the_tests_name_each_stretch_with_its_size():
    frame = open_session("groups", "walking_force").frame()
    assert "from 35 to 67% (slow above fast by up to 0.555)" in frame.answer
    assert frame.board.figures[1].title == "Differences, with 95% bands"


def test_the_groups_may_come_from_any_factor(tmp_path):
    (path := tmp_path / "walking.csv").write_text(lab_file())
    session = open_session("groups", path, by="shoe")
    by_shoe = ex.read_curves(path).with_labels("shoe")
    assert session.model.source.curves.classes == by_shoe.classes == ("<b>heel</b>", "flat")
    assert by_shoe.design.subject.max() == 9
    assert '.with_labels("shoe")' in export(session.model, "py").content.decode().replace("'", '"')
    with pytest.raises(ex.InputError, match="There is no column 'hat'"):
        by_shoe.with_labels("hat")


def test_a_gap_in_the_factor_is_no_group():
    curves = ex.Curves(np.eye(4), info={"dose": [1, 2, np.nan, 2]}).with_labels("dose")
    assert curves.labels.tolist() == ["1", "2", "unlabelled", "2"]


def test_a_click_on_a_row_or_a_plot_follows_that_comparison():
    session = open_session("groups", "walking_force", view="effects")
    assert "speed is slow rather than fast" in session.frame().answer
    assert "speed is slow rather than normal" in session.frame([CellPicked("comparisons", 2, 0)]).answer
    assert "speed is normal rather than fast" in session.frame([Picked("effect-1", 50, 0)]).answer


def test_the_simulated_effect_moves_inside_axes_that_hold_still():
    session = open_session("groups", view="effects", effect=0, m=30)
    before = session.frame().board.figures[2]
    session.model.effect = 2.5
    after = session.frame().board.figures[2]
    np.testing.assert_allclose(after.y.limits, before.y.limits, atol=1e-3)
    _, band, _, truth, *_ = after.layers
    assert truth.y.max() > 2
    assert ((band.low <= truth.y) & (truth.y <= band.high)).all()


@pytest.mark.sweep
def test_a_file_with_two_factors_is_analysed_and_exported(tmp_path):
    (path := tmp_path / "walking.csv").write_text(lab_file())
    session = open_session("groups", path, view="effects", terms=["speed", "shoe"])
    session.model.interactions = ["speed:shoe"]
    assert_presentable(frame := session.frame())
    assert "<b>heel" not in frame.answer
    terms = session.model.tab.fitting.result.to_frame("Terms")
    assert terms["compared"].tolist() == ["within subjects", "between subjects", "within subjects"]
    assert_numbers_are_exported(session, TABLES)
    assert_fit_for_a_worker(session)


@pytest.mark.sweep
def test_a_covariate_is_split_and_other_data_forget_it():
    session = open_session("groups", "dti_visits", view="effects", permutations=199)
    assert "split" not in controls_of(session.frame())
    session.model.terms = ["group", "pasat"]
    assert "group is the same (MS) for all 340 curves with a value for pasat" in session.frame().failure
    session.model.terms = ["pasat", "sex"]
    assert "split" in controls_of(frame := session.frame())
    assert "left out 42 with no pasat" in frame.answer
    assert_numbers_are_exported(session, [*TABLES, "Curves left out"])
    assert list(session.model.results()["effects"]) == [
        "pasat between subjects",
        "pasat within subjects",
        "sex",
    ]
    session.model.split = []
    assert "share one slope on pasat" in session.frame().answer
    session.model.data = "growth"
    assert "girl rather than boy" in session.frame().answer


def test_curves_with_a_number_and_no_classes_open_on_its_slope():
    assert "For each further unit of octane" in open_session("groups", "gasoline", m=30).frame().answer


@pytest.mark.sweep
def test_the_command_gives_the_librarys_bands(capsys):
    assert not main(
        ["run", "groups", "--data", "walking_force", "--set", "view=effects", "--set", "level=0.1"]
    )
    found = json.loads(capsys.readouterr().out)["results"]["effects"]["speed: slow - fast"]
    fit = ex.effects(ex.load_curves("walking_force"), draws=999)
    np.testing.assert_allclose([found["low"], found["high"]], fit.band("speed: slow - fast", 0.9))


@pytest.mark.integration
def test_from_a_dropped_file_to_a_report(visitor, tmp_path):
    (path := tmp_path / "walking.csv").write_text(lab_file())
    visitor.open("groups").drop(path).finished()
    assert "slow above fast by up to" in visitor.answer
    with visitor.redrawing():
        visitor.page.locator("aside").get_by_text("Effects", exact=True).click()
    assert "When speed is slow rather than fast" in visitor.finished().answer
    assert not visitor.cut_off()
    from_the_menu(visitor, "Add all figures to the report")
    text = prose(downloaded(visitor, opened_report(visitor).get_by_text("Download the report")))
    for expected in "higher by up to 0.5", "Where and by how much", "wild bootstrap", "10 subjects":
        assert expected in text


def test_a_band_that_is_vast_where_few_were_seen_does_not_flatten_the_plot():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 1)) + rng.normal(0, 0.1, (40, 30))
    values[4:, 24:] = np.nan
    fit = ex.effects(ex.Curves(values, labels=np.arange(40) % 2))
    [name] = fit.estimates
    low, high = fit.band(name)
    assert np.ptp(steady_limits(fit, [name])) < np.nanmax(high - low)


def test_the_design_is_that_of_the_data_whichever_terms_are_ticked():
    paths = ex.simulate(ex.kernels.Brownian(), n=48, m=10)
    info = {"age": np.repeat(np.arange(20.5, 28), 6), "load": np.sin(np.arange(48)), "side": ["l", "r"] * 24}
    labels, subjects = np.tile(np.repeat(["a", "b", "c"], 2), 8), np.repeat(list("stuvwxyz"), 6)
    curves = ex.Curves(paths.values, paths.grid, labels, info=info, subjects=subjects)
    model = open_session("groups", curves, view="effects").model
    own = model.class_term
    for terms in ([own], [own, "age"], [own, "load"], [own, "side"], ["load"]):
        model.configure({"terms": terms})
        assert model.tab.design_sentence() == "Design: 8 subjects, 3 conditions each, 2 curves in each."


def two_channels():
    """Only the second differs between the classes, and a crossed factor lifts it too."""
    random, grid = np.random.default_rng(0), np.linspace(0, 1, 30)
    labels, site = np.arange(40) % 2, np.arange(40) // 2 % 2
    first, second = np.sin(6 * grid) + random.normal(0, 0.2, (2, 40, 1)) + random.normal(0, 0.05, (2, 40, 30))
    values = {"hip": first, "ankle": second + 2 * labels[:, None] + 2 * site[:, None]}
    return ex.Curves(values, grid, labels, info={"site": np.array(["north", "south"])[site]})


def test_a_test_over_all_channels_is_not_told_as_the_first_channels():
    answer = open_session("groups", two_channels()).frame().answer
    assert "differ as whole curves, over both channels" in answer
    assert "no single point of hip shows it. Channel by channel, they differ in ankle." in answer


def test_a_channel_that_is_the_same_in_a_subjects_conditions_does_not_differ():
    both, subjects = two_channels(), np.arange(40) // 2
    values = {"ankle": both.channel("ankle").values, "limb": both.values[2 * subjects]}
    paired = ex.Curves(values, both.grid, both.labels, subjects=subjects)
    assert ex.mean_test(paired, permutations=199).channel_p_values == {"ankle": 0.01, "limb": 1}


def test_each_channel_is_tested_alone_with_an_adjustment():
    both = two_channels()
    values = {name: both.channel(name).values for name in both.channels} | {"flat": np.ones((40, 30))}
    found = ex.mean_test(ex.Curves(values, both.grid, both.labels), permutations=199).channel_p_values
    alone = {name: ex.mean_test(both.channel(name), permutations=199).p_value for name in both.channels}
    assert found == pytest.approx({name: min(3 * p, 1) for name, p in alone.items()} | {"flat": 1})
    assert found["ankle"] < 0.05 < found["hip"]


@pytest.mark.parametrize("view", ["tests", "effects"])
def test_a_shared_warp_is_told_of(view):
    for is_told in False, True:
        curves = ex.prepare(two_channels(), align="shift", shared_warp=is_told)
        answer = open_session("groups", curves, view=view, channel="hip").frame().answer
        assert ("confirm a finding on the unaligned curves" in answer) == is_told
        assert "were aligned, so differences in their timing do not show" in answer


@pytest.mark.parametrize("page", ["groups", "fpca", "outliers"])
def test_a_page_says_that_its_curves_were_aligned(page):
    for method in "none", "shift":
        caption = open_session(page, ex.prepare(two_channels(), align=method)).frame().caption
        assert ("40 aligned curves" in caption) == (method == "shift")


def test_crossed_factors_are_not_suspected_of_one_cause():
    crossed = two_channels()
    site = np.where(np.arange(40) < 4, crossed.info["site"], np.array(["north", "south"])[crossed.labels])
    for curves, is_suspected in (crossed, False), (replace(crossed, info={"site": site}), True):
        told = ex.first_look(curves).checks["groups"].sentence(0.01)
        assert "they also differ by" in told
        assert ("perhaps for the same reason" in told) == is_suspected


def test_a_channel_and_a_factor_stay_chosen_when_the_data_are_prepared_elsewhere():
    groups = open_session("groups", two_channels(), channel="ankle", by="site")
    groups.frame()
    prepared = groups.model.source.shown.with_options({"derivative": "1"})
    opening = opening_settings(find_page("groups"), groups.model.workspace, {"with": str(prepared)})
    assert opening == {"data": str(prepared), "channel": Earlier("ankle"), "by": Earlier("site")}
