from typing import Any

import numpy as np

from explorer.pages import Tab
from explorer.pages.smoothing import fit_results, risk_figures, tuning_results, with_ids, with_truth
from explorer.pages.surfaces.model import SurfacesModel
from explorer.pages.waiting import status
from explorer.plots.columns import relabelled, rounded_on
from explorer.plots.figures import Board
from explorer.plots.gestures import Edited, Picked, Turned
from explorer.plots.regularisation.surface import Scene, surface_board
from explorer.plots.regularisation.tuning import (
    WAITING_BOARD,
    caveats,
    jump_sentence,
    lam_sentence,
    picked_lam,
)
from explorer.plots.text import rich
from explorer.reactive import stage
from explorer.stats.regularisation.surface_fit import SurfaceFit
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import number

ON_SPHERE = {"2": r"(\Delta f)^2", "3": r"\|\nabla\Delta f\|^2", "4": r"(\Delta^2f)^2"}


class FitTab(Tab[SurfacesModel]):
    """The other tab builds on this one."""

    name, title, position = "fit", "The fit", 1
    trimmed = Scene.trimmed

    @property
    def controls(self) -> tuple[str, ...]:
        source = self.source
        if source.simulated:
            return "lam", "data", "domain", "surface", "n"
        # The caption of a sample with subjects leaves no room for the domain, which is right for it anyway.
        is_crowded = source.data_set is None and source.subject_name is not None
        return "lam", "data", *["domain"] * (not is_crowded), "east", "north", "response", "subjects"

    @property
    def always_shown(self) -> tuple[str, ...]:
        return ("azimuth", "elevation") if self.model.domain == "plane" or self.source.simulated else ()

    @stage
    def scene(self) -> Scene:
        truth = self.model.example.truth if self.source.simulated else None
        return Scene(self.model.tuned.result, truth, self.trimmed)

    def formula(self) -> str:
        if self.model.domain == "sphere":
            penalty = rf"\int_S{ON_SPHERE[self.model.order]}\,dP"
        elif self.model.order == "2":
            penalty = r"\iint f_{x_1x_1}^2+2f_{x_1x_2}^2+f_{x_2x_2}^2"
        else:
            penalty = r"\iint\|\nabla^3f\|^2"
        return rf"\min_f\;\frac1n\sum_i(y_i-f(P_i))^2+\lambda{penalty}"

    def answer(self) -> str:
        model = self.model
        if (fit := model.fit) is None:
            return f"The choice of λ {status(model.tuned)}."
        text = lam_sentence(model.tuned.result, fit)
        if self.source.simulated:
            ratio = max(model.risk / model.risks.min(), 1)
            text += rich(" Its squared error is <b>{} times</b> that of the best λ.", number(ratio))
        if model.has_jump:
            return text + jump_sentence(fit) + caveats(fit)
        sd = fit.on_grid().sd[self.scene.shown]
        text += rich(
            " Its uncertainty (sd) runs from {} among the sites to <b>{}</b> {}.",
            number(sd.min(), 2),
            number(sd.max(), 2),
            "far from them" if self.scene.chart is None else "at the edge of what is coloured",
        )
        return text + caveats(fit)

    def design_sentence(self) -> str:
        told = super().design_sentence()
        return told + " The surface is fitted to their means." * bool(
            told and not self.model.study.independent
        )

    def board(self) -> Board:
        if self.model.fit is None:
            return WAITING_BOARD
        # A regional map does not turn, and reading the angles would show their sliders.
        angles = (self.model.azimuth, self.model.elevation) if self.scene.chart is None else (0, 0)
        return relabelled(self.figures(angles), self.source.column_labels)

    def figures(self, angles: tuple[float, float]) -> Board:
        return surface_board(self.model.fit, self.scene, angles, self.model.risks)

    def findings(self) -> list[SurfaceFit | None]:
        return [with_ids(self.model.fit, self.source)]

    def tables(self) -> list[ResultTable]:
        model, tables = self.model, list(super().tables())
        return (
            with_truth(tables, lambda: model.truth, lambda: model.risks) if self.source.simulated else tables
        )

    def key_figures(self) -> dict[str, Any]:
        model, sd = self.model, self.model.fit.on_grid().sd[self.scene.shown]
        figures = dict(super().key_figures())
        figures |= {"least posterior sd on the map": sd.min(), "greatest posterior sd on the map": sd.max()}
        return figures | (risk_figures(model.risk, model.risks.min()) if self.source.simulated else {})

    def results(self) -> dict[str, Any]:
        model, fit = self.model, self.model.fit
        found = fit_results(fit) | tuning_results(model.tuned.result)
        found |= {"east": fit.data.x[:, 0], "north": fit.data.x[:, 1], "y": fit.data.y}
        if model.has_jump:
            found |= {"jump_size": fit.jump_sizes[0], "jump_sd": fit.jump_sds[0]}
        return found | (
            {"risk": model.risk, "least_risk": model.risks.min()} if self.source.simulated else {}
        )

    def on_gesture(self, gesture: Edited | Picked | Turned) -> dict[str, object]:
        if isinstance(gesture, Picked):
            return picked_lam(gesture)
        if isinstance(gesture, Turned):
            return gesture.angles(self.model.azimuth, self.model.elevation)
        if len(gesture.x) != 2 or self.model.fit is None:  # a click, which would add or remove a handle
            return {}
        grid = self.model.tuned.result.on_grid()
        east, north = (
            [rounded_on(variable, np.clip(value, axis[0], axis[-1]), np.ptp(axis)) for value in values]
            for variable, values, axis in zip(
                self.model.variables, (gesture.x, gesture.y), (grid.east, grid.north), strict=True
            )
        )
        return {"line": tuple(zip(east, north, strict=True))}
