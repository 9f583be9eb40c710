from typing import Any

from explorer.pages.geometry.model import GeometryTab
from explorer.plots.figures import Board
from explorer.plots.hdlss import simplex
from explorer.plots.text import rich
from explorer.reactive import ex, stage
from explorer.stats.hdlss.simplex import SampleSimplex
from explorer.stats.words import number, percent


class AnglesTab(GeometryTab):
    name, title, position = "angles", "Angles", 4
    question = "What shape has a sample in high dimensions?"

    @stage
    def simplex(self) -> SampleSimplex:
        return ex.sample_simplex(self.model.vectors, d=self.model.d)

    def formula(self) -> str:
        return r"\angle(X,Y)=90^\circ+O_P(d^{-1/2}),\qquad\|X-Y\|_2=\sqrt{2d}+O_P(1)"

    def finding(self) -> str:
        found = self.results()
        return rich(
            "two vectors meet at <b>90°, give or take {}°</b>, and lie {} √d apart, give or take {}. "
            "As d grows the sample tends to a <b>regular simplex</b>, and only its rotation stays random.",
            number(found["angle_sd"], 2),
            float(found["mean_distance"]),
            percent(found["distance_sd"] / found["mean_distance"]),
        )

    def board(self) -> Board:
        return simplex.board(self.simplex)

    def findings(self) -> list[SampleSimplex]:
        return [self.simplex]

    def results(self) -> dict[str, Any]:
        angles, distances = self.simplex.angles, self.simplex.distances
        return {
            "angle_sd": angles.std(),
            "mean_distance": distances.mean(),
            "distance_sd": distances.std(),
            "angles": angles,
            "distances": distances,
        }
