"""Turns clicks and drags on a figure into gestures."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh import events

from explorer.plots.figures import Figure
from explorer.plots.gestures import Cropped, Edited, Gesture, Lassoed, Picked, Turned
from explorer.plots.layers import Handles

GRAB_DISTANCE = 0.045  # of the frame
GRIP_HALF_WIDTH = 0.012  # of the frame
FINGER_REACH = 26  # pixels; beyond the reach in assets/page/fingers.js, the browser takes a drag for a swipe


class Pointer:
    def __init__(self, plot: Any, figure: Figure, emit: Callable[[Gesture], None]) -> None:
        self.figure, self.is_finger = figure, False
        self._plot, self._emit = plot, emit
        self._grabbed: int | None = None
        self._cropped: Cropped | None = None  # the last one of this drag
        self._x = self._y = self._last = np.zeros(0)
        listeners: dict[Any, dict[Any, Callable[[Any], object]]] = {
            "pick": {events.Tap: self._pick},
            "lasso": {events.Tap: self._pick, events.SelectionGeometry: self._lasso},
            "turn": {events.PanStart: self._start_turn, events.Pan: self._turn},
            "edit": {events.Tap: self._add_or_remove, events.PanStart: self._grab, events.Pan: self._drag},
        }
        for event, listener in listeners.get(figure.gesture, {}).items():
            plot.on_event(event, listener)
        if figure.crop is not None:
            plot.on_event(events.PanStart, self._take_grip)
            plot.on_event(events.Pan, self._drag_grip)

    def _share_of_frame(self, x: Any, y: Any) -> Any:
        across, up = self._plot.x_range, self._plot.y_range
        return np.array(
            [(x - across.start) / (across.end - across.start), (y - up.start) / (up.end - up.start)]
        )

    def _reach(self) -> tuple[float, float]:
        """How far across and up a handle may be from the pointer, as shares of the frame."""
        if self.is_finger:
            return FINGER_REACH / self._plot.inner_width, FINGER_REACH / self._plot.inner_height
        return GRAB_DISTANCE, GRAB_DISTANCE / 0.6

    def _pick(self, event: Any) -> None:
        if event.x is None or event.y is None:
            return
        # A click on a grip or in the shade is not meant for a curve.
        if self.figure.crop is None or self._inside_grips(event.x).min() > GRIP_HALF_WIDTH:
            self._emit(Picked(self.figure.name, event.x, event.y))

    def _inside_grips(self, x: float) -> Any:
        """How far `x` lies after the start and before the stop, as shares of the frame."""
        kept, across = self.figure.crop, self._plot.x_range
        assert kept is not None
        return np.array([x - kept.start, kept.stop - x]) / (across.end - across.start)

    def _take_grip(self, event: Any) -> None:
        """The shade beyond a grip is a handle for it too."""
        self._grabbed = self._cropped = None
        if event.x is not None and (inside := self._inside_grips(event.x)).min() < self._reach()[0]:
            self._grabbed = int(inside.argmin())

    def _drag_grip(self, event: Any) -> None:
        if self._grabbed is None or event.x is None or self.figure.crop is None:
            return
        cropped = Cropped(self.figure.name, *self.figure.crop.dragged(self._grabbed, event.x))
        if cropped != self._cropped:
            self._cropped = cropped
            self._emit(cropped)

    def _lasso(self, event: Any) -> None:
        if event.final:
            corners = (np.array(event.geometry[name], float) for name in "xy")
            self._emit(Lassoed(self.figure.name, *corners))

    def _start_turn(self, event: Any) -> None:
        self._last = self._share_of_frame(event.x, event.y)

    def _turn(self, event: Any) -> None:
        now = self._share_of_frame(event.x, event.y)
        if self._last.size:
            self._emit(Turned(self.figure.name, *(now - self._last)))
        self._last = now

    def _grab(self, event: Any) -> bool:
        """Take the handle under the pointer, or else a new one. True if there was one."""
        handles = next(layer for layer in self.figure.layers if isinstance(layer, Handles))
        self._x, self._y = np.array(handles.x, float), np.array(handles.y, float)
        here = self._share_of_frame(event.x, event.y)
        self._grabbed = None
        is_inside = ((here >= 0) & (here <= 1)).all()
        if not (is_inside or self.is_finger):  # a finger covers a handle on the edge from outside too
            return False
        across, up = (self._share_of_frame(self._x, self._y) - here[:, None]) / np.c_[list(self._reach())]
        distances = np.hypot(across, 0 if handles.upright else up)
        if distances.size and distances.min() < (0.7 if handles.upright and not self.is_finger else 1):
            self._grabbed = int(distances.argmin())
            return True
        if is_inside:
            self._grabbed = len(self._x)
            self._x, self._y = np.r_[self._x, event.x], np.r_[self._y, event.y]
        return False

    def _drag(self, event: Any) -> None:
        if self._grabbed is not None:
            self._x[self._grabbed], self._y[self._grabbed] = event.x, event.y
            self._emit(Edited(self.figure.name, self._x.copy(), self._y.copy(), self._grabbed))

    def _add_or_remove(self, event: Any) -> None:
        existed = self._grab(event)
        if self._grabbed is not None:
            kept = (np.arange(len(self._x)) != self._grabbed) | (not existed)
            self._emit(Edited(self.figure.name, self._x[kept], self._y[kept], self._grabbed))
