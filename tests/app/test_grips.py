"""Cropping by dragging a figure's grips."""

from dataclasses import replace

import numpy as np
import pytest
from bokeh import events, models as bk

import explorer as ex
from explorer.plots.data.summary import curves_figure
from explorer.plots.figures import KeptRange
from explorer.plots.gestures import Cropped, Picked
from explorer.plots.look import Look
from explorer.plots.paper import picture
from explorer.ui.live_figure import LiveFigure
from explorer.ui.shared_parts import SharedParts

GRID = np.arange(101.0)
CURVES = ex.Curves(np.sin(GRID / 20 + np.arange(3)[:, None]), GRID)


def figure(start, stop):
    kept = ex.prepare(CURVES, start=start, stop=stop)
    return curves_figure(kept, hint="click one", crop=KeptRange(start, stop, GRID))


class Page:
    def __init__(self, start, stop):
        self.gestures = []
        self.live = LiveFigure(figure(start, stop), Look(), SharedParts(), self.gestures.append)
        self.live.update(figure(start, stop), afresh=True)

    def send(self, kind, x):
        self.live.plot._trigger_event(kind(self.live.plot, x=x, y=0.0))


@pytest.mark.parametrize(
    ("path", "ranges"),
    [
        ([21, 25.2, 24.9, 30.6], [(25, 80), (31, 80)]),
        ([79, 90, 500], [(20, 90), (20, 100)]),
        ([5, -40], [(0, 80)]),
        ([20, 95], [(79, 80)]),
        ([80, 0], [(20, 21)]),
        ([50, 60], []),
    ],
)
def test_a_grip_goes_from_point_to_point_and_leaves_two(path, ranges):
    page = Page(20, 80)
    page.send(events.PanStart, path[0])
    for x in path[1:]:
        page.send(events.Pan, x)
    assert page.gestures == [Cropped("curves", *ends) for ends in ranges]


def test_grips_side_by_side_can_be_pulled_apart():
    page = Page(50, 51)
    for grab, to in ((49.8, 10), (51.2, 90)):
        page.send(events.PanStart, grab)
        page.send(events.Pan, to)
    assert page.gestures == [Cropped("curves", 10, 51), Cropped("curves", 50, 90)]


def test_only_a_click_between_the_grips_picks():
    page = Page(20, 80)
    for x in (10, 20.5, 50, 80, 90):
        page.send(events.Tap, x)
    assert page.gestures == [Picked("curves", 50, 0)]


def test_the_axis_holds_still_while_the_grips_move():
    live = Page(0, 100).live
    live.update(figure(45, 55), afresh=False)
    assert (live.plot.x_range.start, live.plot.x_range.end) == (-2, 102)
    assert [part.location for part in live.plot.center if isinstance(part, bk.Span)] == [45, 55]


def test_an_export_has_the_kept_range_and_no_grips():
    cropped = figure(20, 80)
    assert cropped.padded_limits(0) == (20, 80)
    assert picture(cropped, "svg") == picture(replace(cropped, crop=None), "svg")
