from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from explorer.pages.distances.embed import EmbedTab
from explorer.plots.distances import embedding as plots
from explorer.plots.distances.objects import chart_places
from explorer.plots.figures import Figure, or_message
from explorer.plots.gestures import Picked
from explorer.plots.text import rich
from explorer.reactive import Integer, Job, Numbers, background, ex, plain, stage
from explorer.sources.omissions import Omission
from explorer.stats.attributes import as_numbers, is_text, present
from explorer.stats.checks import Array, InputError
from explorer.stats.distances.dissimilarities import object_ids
from explorer.stats.lasso.descriptions import folds_sentence
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.svm.classifier import Svm, SvmTuning
from explorer.stats.words import count, number, paragraph, percent


class PlaceTab(EmbedTab):
    name, title, position = "place", "Place", 2
    question = "Where does a new object belong?"
    heading = "A new object in the embedding"
    controls = ("lam", "data", "square", "new", "noise", "missing", "subjects", "seed")

    new = Integer(
        lambda tab: 17 if tab.source.simulated else 1,
        lambda tab: (1, len(tab.source.dissimilarities)),
        reset_by=("data",),
        label="The new object",
        doc="This one is kept out of the embedding and the model, and then placed. They are counted from 1.",
    )
    typed = Numbers(
        (),
        most=300,
        pairs=True,
        hint="3:1.5, 7:2",
        reset_by=("data", "new"),
        label="Or type a new object",
        doc="Its dissimilarities, as pairs of an object's row number and a value. "
        "They are squared if the matrix's entries are.",
    )
    dimensions = Integer(
        12, (1, 30), label="Coordinates in the model", doc="At most this many, from the first."
    )

    @property
    def left_out(self) -> int | None:
        return None if self.typed else self.new - 1

    @stage
    def newcomer(self) -> Array:
        """The new object's dissimilarity from each of the others."""
        observed = self.model.observed
        if self.left_out is not None:
            return np.delete(observed.values[self.left_out], self.left_out)
        rows, values = np.transpose(self.typed)
        if not set(rows) <= set(range(1, len(observed) + 1)):
            raise InputError(f"The objects are numbered from 1 to {len(observed)}.")
        if self.source.kind == "matrix" and self.source.square:
            values = values * np.abs(values)  # a negative entry stays negative, and is refused
        given = np.full(len(observed), np.nan)
        given[rows.astype(int) - 1] = values
        return given

    @stage
    def placed(self) -> Array:
        return self.fit.place(self.newcomer)

    @property
    def new_row(self) -> Array:
        """The new object, as the model of the outcome takes it."""
        return self.placed[None, : self.dimensions]

    @property
    def fitted_distances(self) -> Array:
        """The new object's squared distance from each of the others."""
        return ((self.fit.coordinates - self.placed) ** 2).sum(axis=1)

    @property
    def nearest(self) -> Any:
        return self.fit.dissimilarities.ids[self.fitted_distances.argmin()]

    @stage
    def examples(self) -> tuple[Array, Any]:
        """The coordinates and outcomes that a model learns from."""
        if (y := self.source.outcomes) is None:
            raise InputError("Choose an outcome to predict. A matrix can carry one as an extra column.")
        x = self.fit.coordinates[:, : self.dimensions]
        return x, y if self.left_out is None else np.delete(y, self.left_out)

    def omissions(self) -> list[Omission]:
        if (outcomes := self.source.outcomes) is None:
            return super().omissions()
        ids = self.source.dissimilarities.ids
        return [*super().omissions(), Omission.of("no outcome", "object", ids[~present(outcomes)], len(ids))]

    def _classifier_options(self) -> dict[str, Any]:
        width = 1.4 * int(self.examples[0].shape[1]) ** 0.5
        return {"subjects": self.training.subjects, "width": width, "loss": "logistic", "standardise": False}

    @stage
    def classifier_tuning(self) -> Job[SvmTuning]:
        options = self._classifier_options()
        return background(partial(ex.tune_svm, *self.examples, nested=True, seed=self.source.seed, **options))

    @stage
    def predictor(self) -> tuple[Any, float | None]:
        """A model of the outcome and its cross-validated error. Until it is tuned, a classifier has a middling λ."""
        x, y = self.examples
        if not is_text(plain(y)):
            subjects, seed = self.training.subjects, self.source.seed
            path = ex.lasso_path(
                x, y, penalty="l2", standardise=False, nested=True, subjects=subjects, seed=seed
            )
            return path.at(), path.honest_error()
        if not self.is_settled or (tuning := self.classifier_tuning.value) is None:
            return ex.svm(x, y, lam=0.03 / len(x), **self._classifier_options()), None
        return ex.svm(x, y, lam=tuning.lam, **self._classifier_options()), tuning.honest_error()

    def formula(self) -> str:
        return r"\min_{c\ge\|x\|^2}\ \sum_i|d_i-(K_{ii}+c-2x^\top x_i)|+\lambda c"

    def verdict(self) -> str:
        source, fit, found = self.source, self.fit, self.further_results()
        name = None if self.left_out is None else self.model.observed.ids[self.left_out]
        text = rich(
            "At λ = {}, {} is placed <b>nearest to {}</b>; the others stay where they are.",
            fit.lam,
            "the new object" if name is None else f"{'row' if source.kind == 'table' else 'object'} {name}",
            self.nearest,
        )
        if (
            source.kind == "curves"
            and source.real_curves.mostly_filled[object_ids(source.real_curves) == name].any()
        ):
            text += " Most of that curve is filled in."
        if "prediction" not in found:
            return text
        return text + rich(
            " Its coordinates predict <b>{} = {}</b>. That model {}.",
            source.outcome_name,
            found["prediction"],
            self._quality(),
        )

    def _quality(self) -> str:
        predictor, error = self.predictor
        if error is None:
            return "has not been tuned yet"
        if is_text(self.source.outcomes):
            return f"errs on {percent(error)} of held-out objects"
        spread = predictor.path.y.std(ddof=1)
        return f"has a held-out error of {number(np.sqrt(error), 2)}, against {number(spread, 2)} for guessing the mean"

    def new_object(self) -> tuple[Array, int | None]:
        return self.placed, self.left_out

    def lower_figures(self) -> list[Figure]:
        return [
            plots.placement(self.fit, self.placed, self.newcomer),
            or_message("prediction", "A model on the coordinates", self._prediction),
        ]

    def _prediction(self) -> Figure:
        predictor, source, actual = self.predictor[0], self.source, None
        if self.left_out is not None and not is_text(source.outcomes):
            actual = as_numbers(source.outcomes, name=source.outcome_name)[self.left_out]
        return plots.prediction(predictor, self.new_row, source.outcome_name, actual)

    def further_tables(self) -> list[ResultTable]:
        def position() -> Columns:
            return {"coordinate": np.arange(1, len(self.placed) + 1), "of the new object": self.placed}

        def neighbours() -> Columns:
            return self.naming.per_row(
                {
                    "measured dissimilarity from the new object": self.newcomer,
                    "fitted squared distance from the new object": self.fitted_distances,
                }
            )

        about = "A row for each embedded object. The dissimilarity is empty where it was not measured."
        return [
            ResultTable("The new object", "Its place on the axes of the table Coordinates.", position),
            ResultTable("Distances from the new object", about, neighbours),
        ]

    def further_figures(self) -> dict[str, Any]:
        unit, name = "row" if self.source.kind == "table" else "object", self.source.outcome_name
        new = "typed in" if self.left_out is None else self.model.observed.ids[self.left_out]
        figures = {f"the new {unit}": new, f"the {unit} nearest to it": self.nearest}
        if "prediction" not in (found := self.further_results()):
            return figures
        predictor, error = self.predictor
        figures[f"its predicted {name}"] = found["prediction"]
        if isinstance(predictor, Svm):
            chances = zip(
                predictor.classes,
                predictor.predict_proba(self.new_row)[0],
                strict=True,
            )
            figures |= {f"its probability of {name} = {label}": chance for label, chance in chances}
            return figures | ({} if error is None else {"the model's held-out error rate": error})
        return figures | {
            "the model's held-out root mean squared error": np.sqrt(found["cv_error"]),
            f"standard deviation of {name}": predictor.path.y.std(ddof=1),
        }

    def method_description(self) -> str:
        placed = "The new object was then placed by the same criterion, with the others held fixed."
        if "prediction" not in self.further_results():
            return paragraph(super().method_description(), placed)
        predictor, used = self.predictor[0], self.examples[0].shape[1]
        if isinstance(predictor, Svm):
            kernel = f"a Gaussian kernel of width σ = {number(self._classifier_options()['width'])}"
            model = f"kernel logistic regression (Wahba, 2016), with {kernel},"
            design = predictor.sample.design
        else:
            model, design = "ridge regression (Hoerl and Kennard, 1970)", predictor.path.design
        return paragraph(
            super().method_description(),
            placed,
            f"Its {self.source.outcome_name} was predicted by {model} on the first {count(used, 'coordinate')}. That "
            f"model's penalty, {number(predictor.lam)}, was chosen by cross-validation, and for its held-out error the "
            "choice was repeated inside each fold.",
            folds_sentence(design),
        )

    def further_results(self) -> dict[str, Any]:
        found: dict[str, Any] = {"placed": self.placed}
        with suppress(InputError):  # the page gives the reason in the prediction's place
            predictor, error = self.predictor
            found |= {
                "prediction": predictor.predict(self.new_row)[0],
                "cv_error": error,
            }
        return found

    def on_gesture(self, click: Picked) -> dict[str, object]:
        across, up = (chart_places(self.source.pedigree) - [click.x, click.y]).T
        return {"new": np.hypot(across, 2 * up).argmin() + 1}
