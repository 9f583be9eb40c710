import math
from abc import abstractmethod
from typing import Any

from explorer.pages import PageModel, Tab, tab_choice
from explorer.plots.text import rich
from explorer.reactive import Choice, Integer, Number, Seed, ex, stage
from explorer.reactive.model import Model
from explorer.stats.hdlss.norms import NormConcentration
from explorer.stats.hdlss.vectors import DISTRIBUTIONS, HIGHEST_DIMENSION, RandomVectors
from explorer.stats.words import count


class Exponent(Number):
    """The upper end of its range stands for infinity."""

    def confined(self, model: Model, value: Any) -> float:
        return math.inf if value >= self.slider_range(model)[1] else float(value)

    def checked(self, model: Model, value: Any) -> float:
        return math.inf if isinstance(value, float) and value == math.inf else super().checked(model, value)

    def parse(self, text: str) -> Any:
        return math.inf if text == "∞" else super().parse(text)

    def allowed(self, model: Model) -> str:
        return super().allowed(model) + ", or inf"

    def control(self, model: Model) -> dict[str, Any]:
        control = super().control(model)
        return control | {"value": min(control["value"], control["high"])}


class GeometryModel(PageModel):
    question = "Where do the data lie in high dimensions?"
    title = "Geometry"
    chapter = "High dimensions"
    position = 1

    view = tab_choice("Four ways in which high-dimensional space is strange.", label="View")
    d = Integer(
        lambda model: model.tab.default_d,
        (1, HIGHEST_DIMENSION),
        log=True,
        label="Dimension d",
        doc="Raising it adds coordinates to the same vectors.",
    )
    p = Exponent(
        lambda model: model.tab.default_p,
        (1, 32),
        log=True,
        label="Exponent p",
        doc="Of the norm: 1 adds the coordinates' sizes, 2 is Euclid's, and ∞, at the right end, takes the largest.",
    )
    distribution = Choice(
        "gaussian",
        {name: law.title for name, law in DISTRIBUTIONS.items()},
        label="Coordinates",
        doc="The distribution of each coordinate, scaled to variance 1.",
    )
    seed = Seed(label="New sample", doc="Fixes the random vectors.")

    @stage
    def vectors(self) -> RandomVectors:
        return ex.random_vectors(distribution=self.distribution, seed=self.seed)

    @stage
    def norms(self) -> NormConcentration:
        return ex.norm_concentration(self.vectors, d=self.d, p=self.p)


class GeometryTab(Tab[GeometryModel]):
    controls = ("d", "view", "p", "distribution", "seed")
    default_d = 200
    default_p = 2

    @abstractmethod
    def finding(self) -> str:
        """The answer, after "In d dimensions"."""

    def answer(self) -> str:
        return rich("In {} {}", count(self.model.d, "dimension"), self.finding())
