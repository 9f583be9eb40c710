from typing import Any

from explorer.pages.geometry.model import GeometryTab
from explorer.plots.figures import Board
from explorer.plots.hdlss.balls import sphere_board
from explorer.plots.text import rich
from explorer.reactive import ex, stage
from explorer.stats.hdlss.balls import InscribedSphere


class SphereTab(GeometryTab):
    name, title, position = "sphere", "Sphere", 3
    question = "Can a sphere inside a cube stick out of it?"
    default_d = 12

    @stage
    def sphere(self) -> InscribedSphere:
        return ex.inscribed_sphere(d=self.model.d)

    def formula(self) -> str:
        return r"r=\|(1,\dots,1)\|_2-1=\sqrt d-1"

    def finding(self) -> str:
        sphere = self.sphere
        larger = " It even has more volume than the cube." * (sphere.log10_volume_ratio > 0)
        return rich(
            "the sphere between the unit balls has radius {}, and <b>{}</b>.{}",
            sphere.radius,
            sphere.place,
            larger,
        )

    def board(self) -> Board:
        return sphere_board(self.sphere)

    def findings(self) -> list[InscribedSphere]:
        return [self.sphere]

    def results(self) -> dict[str, Any]:
        return {name: getattr(self.sphere, name) for name in ("radius", "escapes", "log10_volume_ratio")}
