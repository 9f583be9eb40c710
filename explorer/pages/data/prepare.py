from contextlib import suppress
from dataclasses import replace
from typing import Any

from explorer.data.curve_export import exported_columns
from explorer.data.samples import CURVE_SAMPLES
from explorer.pages import Tab
from explorer.pages.data.model import DataModel
from explorer.plots.common import nearest_curve
from explorer.plots.data import channels, preview, summary
from explorer.plots.figures import Board, Figure, KeptRange, or_message
from explorer.plots.gestures import Cropped, Picked
from explorer.plots.text import rich
from explorer.reactive import Choice
from explorer.stats.axis_words import range_text
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves
from explorer.stats.headers import classed_by
from explorer.stats.naming import UNNAMED_VALUES
from explorer.stats.preparation.steps import kept_rows, rows_behind
from explorer.stats.preparation.summary import CurveSummary, sample_figures
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import count

LAYOUT_WORDS = {"rows": "in rows", "columns": "in columns", "long": "in a long table"}
STEP_WORDS = {
    "centre": "less their mean",
    "level": "each less its own mean",
    "standardise": "each standardised",
    "norm": "each scaled to size 1",
    "msc": "corrected for scatter",
}
TRANSFORM_WORDS = {"log": "as logarithms", "sqrt": "as square roots"}
COVARIANCE = r"K(s,t)=\tfrac1{n-1}\textstyle\sum_i\big(x_i(s)-\bar x(s)\big)\big(x_i(t)-\bar x(t)\big)"


class PrepareTab(Tab[DataModel]):
    name, title, position = "prepare", "Prepare", 1

    band = Choice(
        "spread",
        {"spread": "Mean ± 1 sd", "confidence": "95% interval for the mean"},
        label="Bands",
        doc="How much the curves vary, or how well each mean is known. Both hold point by point.",
    )
    surface = Choice(
        "covariance",
        {"covariance": "Covariance", "correlation": "Correlation"},
        label="Surface",
        doc="How the values at two times vary together.",
    )

    @property
    def controls(self) -> tuple[str, ...]:
        cycles = ["periodic"] if self.model.look_like_cycles else []
        baseline = ["baseline", "stiffness"] if self.model.baseline != "none" else []
        pair = ["channel", "against"] if self.source.channel_names else []
        labels = ["clusters"] if self.model.kept_clusters else []
        return (
            "m",
            "data",
            "kernel",
            "view",
            *pair,
            *labels,
            "derivative",
            *cycles,
            "smooth",
            "lam",
            "normalise",
            *baseline,
        )

    def formula(self) -> str:
        if self.model.smooth:
            order = "'''" if self.model.derivative == "2" else "''"
            return rf"\min_f\ \tfrac1m\textstyle\sum_j\big(x(t_j)-f(t_j)\big)^2+\lambda\int (f{order})^2"
        if self.source.curves.sparse and not self.source.curves.fragments:
            return r"y_{ij}=x_i(t_{ij})+\varepsilon_{ij},\quad K(s,t)=\operatorname{cov}\big(x(s),x(t)\big)"
        return COVARIANCE

    def answer(self) -> str:
        curves, opening = self.source.curves, self._opening()
        size = rich("<b>{} at {}</b>", count(curves.n, "curve"), count(curves.m, "point"))
        if steps := self._steps_in_words():
            return rich("{} The other pages get {}: {}.", opening, size, ", ".join(steps))
        if self.source.channel_names:
            return rich(
                "{} To see whether the channels vary together, open “Together” on the page Components.",
                opening,
            )
        if self.source.is_own:
            return rich("{} They follow you to the other pages.", opening)
        return rich("{} Here are {}; drop a file on the page to see your own.", opening, size)

    def conclusion(self) -> str:
        curves, steps = self.source.curves, self._steps_in_words()
        return rich(
            "The data are <b>{}{} at {}</b>, with {}{}.",
            count(curves.n, "curve"),
            _of_channels(curves),
            count(curves.m, "point"),
            preview.classes_text(curves, most=6) + classed_by(curves),
            f", after preparation: {', '.join(steps)}" if steps else "",
        )

    def _opening(self) -> str:
        model, given = self.model, self.source.real_curves
        if "derivative" in model.steps and not model.periodic and model.look_like_cycles:
            return rich("<b>The ends of these curves meet.</b> If they are cycles, turn on “Cycles”.")
        if self.source.is_file:
            return rich(
                "Read as <b>{}{} {}</b> at {} {}, with {}; {}.",
                count(given.n, "curve"),
                _of_channels(given),
                LAYOUT_WORDS[self.source.reading.understood["layout"]],
                count(given.m, "point"),
                range_text(given.t_name, given.grid),
                preview.classes_text(given, most=2),
                preview.gaps_text(given),
            )
        if self.source.data in CURVE_SAMPLES:
            return CURVE_SAMPLES[self.source.data].story
        return (
            "Gaussian paths with the chosen kernel."
            if self.source.simulated
            else "These are your own curves."
        )

    def _steps_in_words(self) -> list[str]:
        model, steps = self.model, self.model.steps
        given = self.source.real_curves
        left_out = given.n - len(kept_rows(given, steps.get("classes"), model.exclude))
        words = {
            "cropped": "start" in steps or "stop" in steps,
            TRANSFORM_WORDS.get(model.transform, "transformed"): "transform" in steps,
            "less their baselines": "baseline" in steps,
            "averaged by subject": "average" in steps,
            "smoothed" + " monotonically" * ("monotone" in steps): model.smooth,
            "differentiated" + " twice" * (model.derivative == "2"): "derivative" in steps,
            "as cycles": "periodic" in steps,
            "resampled": "m" in steps,
            f"{left_out:,} left out": left_out,
            STEP_WORDS.get(model.normalise, ""): "normalise" in steps,
            "aligned": "align" in steps,
        }
        return [word for word, done in words.items() if done]

    def board(self) -> Board:
        model, confidence, correlation = self.model, self.band == "confidence", self.surface == "correlation"
        means = or_message(
            "means", "Means", lambda: summary.means_figure(model.summary, confidence=confidence)
        )
        surface = or_message(
            "surface", "Covariance", lambda: summary.surface_figure(model.summary, correlation=correlation)
        )
        if self.source.channel_names:
            against = channels.against_figure(self.source.curves, *model.pair)
            own = [
                replace(figure, title=f"{self.source.channel}: {figure.title}") for figure in (means, surface)
            ]
            return Board([self.curves_figures(), [against, *own]])
        if self.source.is_file:
            return Board([[self.cells_figure()], [*self.curves_figures(), means, surface]], heights=(2, 3))
        return Board([self.curves_figures(), [means, surface]], heights=(10, 9))

    @property
    def drawn_channels(self) -> list[str]:
        return channels.in_view(self.source.curves, self.model.pair)

    def curves_figures(self) -> list[Figure]:
        curves, hint = self.source.curves, "click one to exclude it"
        kept = KeptRange(self.model.start, self.model.stop, self.source.real_curves.grid)
        if self.source.channel_names:
            return channels.side_by_side(curves, self.drawn_channels, hint=hint, crop=kept)
        return [summary.curves_figure(curves, hint=hint, crop=kept)]

    def _clicked_curves(self, figure: str) -> Curves:
        curves, names = self.source.curves, self.drawn_channels if self.source.channel_names else []
        clicked = (name for place, name in enumerate(names) if channels.figure_name(place) == figure)
        return curves.channel(next(clicked, curves.channels[0]))

    def cells_figure(self) -> Figure:
        return preview.cells_figure(self.source.outline, self.source.reading)

    @property
    def class_summary(self) -> CurveSummary | None:
        with suppress(InputError):  # sparse curves have no honest means once they are smoothed
            return self.model.summary
        return None

    def findings(self) -> list[CurveSummary | None]:
        return [self.class_summary]

    def tables(self) -> list[ResultTable]:
        curves = self.source.curves
        quantity = f" of {curves.values_text}" * (curves.value_name != UNNAMED_VALUES)
        about = (
            f"A row for each curve: its description, and then its values{quantity}, in a column for each point "
            f"{range_text(curves.t_name, curves.grid)}. An empty cell lies in a long gap."
        )
        return [ResultTable("Prepared curves", about, lambda: exported_columns(curves)), *super().tables()]

    def key_figures(self) -> dict[str, Any]:
        return sample_figures(self.source.curves)

    def method_description(self) -> str:
        return super().method_description() or (
            "The curves were sparse, and their preparation rested on paths that were predicted from their visits "
            "(Yao, Müller and Wang, 2005). No means were computed, since predicted values would count as measured."
        )

    def results(self) -> dict[str, Any]:
        curves = self.source.curves
        results = {"curves": curves, "grid": curves.grid, "classes": curves.classes}
        if (found := self.class_summary) is not None:
            results |= {"sizes": found.sizes, "mean": found.means.T, "sd": found.sd.T}
        return results | {"filled": curves.n_filled}

    def on_gesture(self, gesture: Cropped | Picked) -> dict[str, object]:
        if isinstance(gesture, Cropped):
            return {"start": gesture.start, "stop": gesture.stop}
        if (row := nearest_curve(self._clicked_curves(gesture.figure), gesture)) is None:
            return {}
        model, steps = self.model, self.model.steps
        rows = rows_behind(
            self.source.real_curves, row, steps.get("classes"), model.exclude, "average" in steps
        )
        return {"exclude": [*model.exclude, *(rows + 1)]}


def _of_channels(curves: Curves) -> str:
    return f" of {curves.channels_text}" if curves.further_channels else ""
