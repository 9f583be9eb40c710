from dataclasses import replace
from typing import Any

import numpy as np

from explorer.pages.fpca.scores import ScoresTab
from explorer.plots.common import nearest_curve, nearest_point
from explorer.plots.data import components
from explorer.plots.figures import Board, Figure
from explorer.plots.gestures import Lassoed, Picked
from explorer.plots.text import rich
from explorer.stats.components.joint import JointFPCA
from explorer.stats.headers import valued
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.spectrum import FPCA
from explorer.stats.stretches import size_text
from explorer.stats.words import count, percent


class ComponentsTab(ScoresTab):
    title = "Plain"
    heading = "Principal components"

    @property
    def controls(self) -> tuple[str, ...]:
        """There is room for a channel's picker or a curve's slider, and a click on a score picks a curve too."""
        has_channels = len(self.source.channel_options()) > 1
        return ("k", "channel" if has_channels else "curve", "data", "kernel", "colour", "across", "up")

    @property
    def pca(self) -> FPCA | JointFPCA:
        return self.model.fit

    @property
    def kept(self) -> int:
        return max(self.model.k, super().kept)

    def formula(self) -> str:
        return r"x(t)\approx\mu(t)+\textstyle\sum_{j\le k}\langle x-\mu,e_j\rangle\,e_j(t),\qquad Ke_j=\lambda_je_j"

    def answer(self) -> str:
        model = self.model
        pca, k, row = model.fit, model.k, model.curve - 1
        needed = int(np.searchsorted(pca.cumulative, 0.99)) + 1
        held = rich(
            "<b>{}</b> hold{} <b>{}</b> of the variance; it takes {} to hold 99%.",
            count(k, "component"),
            "s" * (k == 1),
            percent(pca.explained[:k].sum()),
            needed if needed <= model.count else f"more than {model.count}",
        )
        if isinstance(pca, JointFPCA):
            shares = " ".join(map(pca.share_sentence, dict.fromkeys([model.across - 1, model.up - 1])))
            return rich("{} Each channel weighs the same. {}", held, shares)
        curves = self.source.curves
        errors = (float(pca.reconstruction_error(curves, terms, rows=row)) for terms in (k, 0))
        return rich(
            "{} Curve {}{} is rebuilt to within {} (root mean square), against {} from the mean alone.",
            held,
            pca.ids[row],
            ", which is mostly filled in," * int(pca.mostly_filled[row]),
            *(size_text(error, curves.value_name) for error in errors),
        )

    def hint(self) -> str:
        """Components of independent channels can mix them too, if their eigenvalues are close."""
        return "To learn whether the channels vary together, see the tab Together." * (
            len(self.model.channels) > 1
        )

    def board(self) -> Board:
        model, curves = self.model, self.source.curves
        pca, row, across, up = model.fit, model.curve - 1, model.across - 1, model.up - 1
        shown = list(dict.fromkeys([across, up, *range(up, model.count), *range(model.count)]))[:3]
        scores, scree = self.scores_figure(row), components.scree(pca, model.k, model.theory)
        if isinstance(pca, JointFPCA):
            return Board(
                [[scores, *self.channel_row(0, shown[:2])], [scree, *self.channel_row(1, shown[:2])]]
            )
        (part,) = pca.expansions
        return Board(
            [
                [
                    components.rebuilt(part, curves, row, model.k, centred=model.centred),
                    scores,
                    components.linked_curves(curves, self.selected_rows, model.colouring),
                ],
                [scree, *(components.mode(pca, part, j, f"mode-{at}") for at, j in enumerate(shown, 1))],
            ],
            heights=(10, 9),
        )

    def channel_row(self, place: int, shown: list[int]) -> list[Figure]:
        """For lack of room, selected curves take the place of the rebuilt one."""
        model, pca = self.model, self.pca
        part = model.shown_parts(pca)[place]
        curves = self.source.curves.channel(part.channel)
        if self.selected_rows:
            first = components.linked_curves(curves, self.selected_rows, model.colouring)
            first = replace(first, y=replace(first.y, label=part.naming.value_name), gesture=None)
        else:
            first = components.rebuilt(part, curves, model.curve - 1, model.k, centred=model.centred)
        modes = [
            components.mode(pca, model.shown_parts(pca, [j])[place], j, f"mode-{at}")
            for at, j in enumerate(shown, 1)
        ]
        return [
            replace(figure, name=components.figure_name(figure.name, place)) for figure in (first, *modes)
        ]

    def on_gesture(self, gesture: Lassoed | Picked) -> dict[str, object]:
        if isinstance(gesture, Lassoed):
            return super().on_gesture(gesture)
        if gesture.figure == "scree":
            return {"k": min(max(round(gesture.x), 0), self.model.count)}
        if gesture.figure == "scores":
            (x, y), rows = self.plotted_scores, components.scored_rows(self.pca)
            return {"curve": rows[nearest_point(x[rows], y[rows], gesture)] + 1}
        row = nearest_curve(self.source.curves, gesture)
        return {} if row is None else {"curve": row + 1}

    def tables(self) -> list[ResultTable]:
        return [*self.pca.tables(self.kept), self.rebuilt_table(), *self.selection_tables()]

    def rebuilt_table(self) -> ResultTable:
        pca, curves, k, row = self.pca, self.source.curves, self.model.k, self.model.curve - 1

        def rebuilt() -> Columns:
            name, columns = f"curve {pca.ids[row]}", []
            for part, own in zip(pca.expansions, map(curves.channel, curves.channels), strict=True):
                measured = np.where(own.completed[row], np.nan, own.values[row])
                columns += [
                    {valued(name, part.naming): measured},
                    {valued(f"{name} from {count(k, 'component')}", part.naming): part.reconstruct(k, row)},
                ]
            return pca.naming.per_point(pca.grid, side_by_side(*columns))

        return ResultTable(
            "Rebuilt curve", "A row for each point. An empty cell lies in a long gap.", rebuilt
        )

    def key_figures(self) -> dict[str, Any]:
        pca, curves, k, row = self.pca, self.source.curves, self.model.k, self.model.curve - 1
        name = f"root mean square error of curve {pca.ids[row]}, rebuilt from them"
        errors = zip(pca.expansions, np.ravel(pca.reconstruction_error(curves, k, rows=row)), strict=True)
        return (
            pca.key_figures()
            | {"components kept": k, "their share of the variance": pca.explained[:k].sum()}
            | {valued(name, part.naming): float(error) for part, error in errors}
        )

    def results(self) -> dict[str, Any]:
        pca, k, row = self.pca, self.model.k, self.model.curve - 1
        return super().results() | {
            "share": pca.explained[:k].sum(),
            "rebuilt": pca.reconstruct(k, rows=row),
            "error": pca.reconstruction_error(self.source.curves, k, rows=row),
        }
