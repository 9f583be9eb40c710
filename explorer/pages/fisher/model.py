from functools import partial
from typing import Any

import numpy as np

from explorer.pages import PageModel, tab_choice
from explorer.reactive import Choice, Integer, Job, Number, background, ex, plain, stage
from explorer.sources.cases import CaseSource
from explorer.stats.checks import InputError
from explorer.stats.classes import known_classes
from explorer.stats.hdlss.cases import Cases
from explorer.stats.hdlss.discriminant import Discriminant
from explorer.stats.hdlss.expanding import TwoGaussians
from explorer.stats.hdlss.rules import DEFAULT_PENALTY, METHODS, PENALISED, is_slow

HIGHEST_EXAMPLE = 1000


class FisherModel(PageModel):
    question = "Can a perfect separation be spurious?"
    title = "Fisher"
    chapter = "High dimensions"
    position = 2

    source = CaseSource(fitted=lambda model: model.cases)
    class_a = Choice(
        None,
        lambda model: {name: name for name in model.by_size},
        reset_by=("data", "form", "label"),
        label="First class",
        doc="One of the two classes to tell apart.",
    )
    class_b = Choice(
        None,
        lambda model: {name: name for name in model.by_size if name != model.class_a},
        reset_by=("data", "form", "label"),
        label="Second class",
        doc="The other class. The direction points to the label that sorts last.",
    )
    view = tab_choice(
        "The fitted rule, or what the same method does with labels that mean nothing.", label="View"
    )
    d = Integer(
        lambda model: 60 if model.source.simulated else model.source.whole.d,
        lambda model: model.d_range,
        log=True,
        reset_by=("data", "columns"),
        label="Dimension d",
        doc="Raising it adds coordinates to the same sample: noise, points of the curves, or columns of the table.",
    )
    method = Choice("global", METHODS, label="Method", doc="How the direction is fitted.")
    penalty = Number(
        DEFAULT_PENALTY,
        (1e-3, 10),
        log=True,
        label="Penalty",
        doc="Of the SVM and DWD: λ = penalty × total variance ÷ n. A large one tends to the mean difference.",
    )
    n = Integer(40, (10, 200), step=2, label="Cases n", doc="Half are in each class.")
    shift = Number(
        1, (0.1, 4), step=0.05, label="Shift", doc="The class means are ∓ this in the first coordinate."
    )
    noise = Number(
        0.6, (0.1, 2), step=0.05, label="Noise", doc="The standard deviation of the other coordinates."
    )

    @property
    def d_range(self) -> tuple[int, int]:
        source = self.source
        return (1, HIGHEST_EXAMPLE) if source.simulated else (1 + source.has_curves, source.whole.d)

    @stage
    def by_size(self) -> list[str]:
        """The classes, largest first."""
        whole = self.source.whole
        if len(whole.classes) < 2:
            raise InputError("This page needs two classes: choose a class column, or other data.")
        known = known_classes(whole.classes)
        order = np.argsort(-np.bincount(whole.class_index), kind="stable")
        return [str(whole.classes[at]) for at in order if whole.classes[at] in known]

    @stage
    def pair(self) -> Cases:
        whole = self.source.whole
        if len(whole.classes) == 2:
            return whole
        names = self.class_a, self.class_b
        return whole.of_classes(*(label for label in whole.classes if str(label) in names))

    def simulation(self, d: int) -> TwoGaussians:
        return ex.two_gaussians(d=d, n=self.n, shift=self.shift, noise=self.noise, seed=self.source.seed)

    @stage
    def example(self) -> TwoGaussians:
        return self.simulation(self.d)

    @stage
    def cases(self) -> Cases:
        return self.example.cases if self.source.simulated else self.pair.thinned(self.d)

    @property
    def options(self) -> dict[str, Any]:
        penalty = self.penalty if self.method in PENALISED else DEFAULT_PENALTY
        return {"method": self.method, "penalty": penalty, "seed": self.source.seed}

    @stage
    def rule(self) -> Job[Discriminant]:
        is_large = is_slow(self.method, *plain(self.cases).values.shape)
        function = ex.discriminant if self.source.simulated else ex.cross_validated_discriminant
        return background(partial(function, self.cases, **self.options), when=is_large)

    @property
    def fit(self) -> Discriminant | None:
        """On a live page it is None while a large sample is being fitted."""
        return self.rule.value
