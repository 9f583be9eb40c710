from functools import partial

from explorer.pages import PageModel
from explorer.reactive import Choice, Integer, Job, Number, background, ex, stage
from explorer.sources.classes import ClassSource
from explorer.sources.data_choice import second_data
from explorer.sources.data_sets import CURVES
from explorer.stats.curves import Curves
from explorer.stats.rkhs.class_models import DIFFERENCES
from explorer.stats.rkhs.class_predictions import ClassPredictions
from explorer.stats.rkhs.classify import Classifier, ClassifierComparison
from explorer.stats.rkhs.methods import AUTO, TITLES


class ClassifyModel(PageModel):
    question = "Which classifier should you trust?"
    title = "Classify"
    chapter = "Analyse your curves"
    position = 5

    source = ClassSource(
        simulation=lambda model: model.simulation(),
        default_data="tecator",
        default_n=120,
        default_m=50,
        fewest_curves=20,
        finest_grid=200,
        finest_real=1000,
        joins_channels=True,
    )
    difference = Choice(
        "points",
        DIFFERENCES,
        label="The classes differ in",
        doc="Each kind of difference suits other methods.",
    )
    n_classes = Integer(2, (2, 6), label="Classes", doc="How many classes to simulate.")
    signal = Number(
        2.5, (0.1, 10), log=True, label="Signal", doc="The RKHS norm of the difference between classes."
    )
    derivative = Choice(
        AUTO,
        {AUTO: "Chosen in the folds", "0": "The curves", "1": "First derivatives", "2": "Second derivatives"},
        label="Classify by",
        doc="Derivatives ignore a curve's level and slope, which helps with spectra and hurts with noise.",
    )
    method = Choice(
        AUTO, TITLES, label="Method", doc="Whose mistakes are shown, and which one predicts the new curves."
    )
    new_curves = second_data(
        CURVES,
        label="New curves to classify",
        doc="A file as it was measured. Its curves are prepared as the training curves were.",
    )

    def simulation(self) -> Curves:
        names = "difference", "n_classes", "signal", "n", "m", "seed"
        return ex.simulate_classes(self.source.process, **{name: getattr(self, name) for name in names})

    @stage
    def comparison(self) -> Job[ClassifierComparison]:
        order = None if self.derivative == AUTO else int(self.derivative)
        return background(
            partial(ex.compare_classifiers, self.source.curves, derivative=order, seed=self.source.seed)
        )

    @stage
    def fit(self) -> Classifier:
        return self.comparison.result[self.method]

    @stage
    def new(self) -> Curves:
        return self.contents_of("new_curves").curves()

    @stage
    def for_new(self) -> ClassPredictions:
        return self.fit.predictions(self.new)
