from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from explorer.pages import Tab
from explorer.pages.distances.model import DistancesModel
from explorer.pages.waiting import pending_figure, status
from explorer.plots.distances import embedding as plots
from explorer.plots.distances.objects import Colouring, pedigree_chart
from explorer.plots.figures import Board, Figure, or_message
from explorer.plots.text import rich
from explorer.reactive import Job, background, ex, stage
from explorer.sources.omissions import Omission
from explorer.stats.checks import Array, InputError
from explorer.stats.design import Design
from explorer.stats.distances import tables
from explorer.stats.distances.dissimilarities import Dissimilarities
from explorer.stats.distances.embedding import Embedding, EmbeddingPath, EmbeddingTuning
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.row_naming import RowNaming
from explorer.stats.words import count, number, paragraph, percent

MOST_OBJECTS_AT_ONCE = 60


class EmbedTab(Tab[DistancesModel]):
    """The tab that places a new object builds on this one."""

    name, title, position = "embed", "Embed", 1
    heading = "An embedding of the dissimilarities"
    random_parts = "the pairs that are held out, hidden or disturbed"
    controls: tuple[str, ...] = ("lam", "data", "square", "noise", "missing", "subjects", "seed")
    further_notes = ()

    @property
    def left_out(self) -> int | None:
        """The row that is kept out of the embedding."""
        return None

    @stage
    def training(self) -> Dissimilarities:
        return self.model.observed if self.left_out is None else self.model.observed.without(self.left_out)

    @property
    def is_large(self) -> bool:
        return len(self.model.observed) > MOST_OBJECTS_AT_ONCE

    @stage
    def embedding(self) -> Job[Embedding]:
        lam = self.model.automatic_lam if self.model.lam is None else self.model.lam
        return background(partial(ex.embed, self.training, lam=lam), when=self.is_large)

    @stage
    def path(self) -> Job[EmbeddingPath]:
        """Makes the moves of λ quick."""
        return background(partial(ex.embedding_path, self.training))

    @property
    def is_settled(self) -> bool:
        """Whether no job that is still running will change the embedding."""
        return self.model.tuning.done if self.model.lam is None else self.is_large or self.path.done

    @stage
    def fit(self) -> Any:
        """None while a large embedding is being computed."""
        if self.is_large:
            return self.embedding.value if self.is_settled else None
        if self.model.lam is not None and self.path.done:
            return self.path.result.at(self.model.lam)
        return self.embedding.value

    @stage
    def classical_plane(self) -> Array:
        return plots.classical_plane(self.model.observed)

    @property
    def study(self) -> Design:
        return Design.of(len(self.source.dissimilarities), self.source.dissimilarities.subjects)

    @property
    def used_columns(self) -> list[str]:
        return self.source.columns

    def omissions(self) -> list[Omission]:
        source, taken = self.source, len(self.source.dissimilarities)
        if source.kind == "curves":
            return [Omission("random", "curve", source.real_curves.n - taken, source.real_curves.n)]
        if source.kind == "matrix":
            return [source.unused_outcomes(source.outcome)]
        # A row without an outcome is still embedded.
        columns = source.omitted_columns([*self.used_columns, source.outcome])
        return [*source.row_omissions, source.random_omission(taken), *columns]

    def formula(self) -> str:
        return r"\min_{K\succeq0}\ \sum_{ij}|d_{ij}-(K_{ii}+K_{jj}-2K_{ij})|+\lambda\operatorname{tr}K"

    def answer(self) -> str:
        if self.fit is None:
            awaited = self.embedding if self.is_settled else self.model.tuning
            return f"The embedding of {len(self.model.observed)} objects {status(awaited)}."
        if self.source.kind != "matrix":
            return self.verdict()
        kind = "plain distances, and squared" if self.source.square else "squared distances"
        return rich("{} The entries are taken as {}.", self.verdict(), kind)

    def verdict(self) -> str:
        model, fit, exact = self.model, self.fit, self.source.dissimilarities
        n, against_truth = len(fit.coordinates), rich("")
        if model.observed is not exact:
            against_truth = rich(
                ", and from the true ones, lost pairs included, by <b>{}</b>", fit.error(exact)
            )
        return rich(
            "From {} of {} pairs, at λ = {}{}, the {} objects lie in <b>{}</b>. Their squared distances differ from the "
            "measured ones by {} on average{}.",
            f"{fit.dissimilarities.pair_count:,}",
            f"{n * (n - 1) // 2:,}",
            fit.lam,
            " (not yet tuned)" * (model.lam is None and not model.tuning.done),
            n,
            count(fit.dimension, "dimension"),
            fit.error(),
            against_truth,
        )

    def board(self) -> Board:
        source, observed = self.source, self.model.observed
        if self.fit is None:
            return Board([[plots.measured(observed), pending_figure("embedding", "The embedding")]])
        colouring = Colouring(len(observed), source.outcome_name, source.outcomes)
        pedigree = source.pedigree if source.simulated else None
        upper = [
            pedigree_chart(pedigree, colouring, self.left_out) if pedigree else plots.measured(observed),
            plots.plane(self.fit, colouring, self.classical_plane, pedigree, self.new_object()),
        ]
        return Board([upper, self.lower_figures()], heights=(10, 8))

    def new_object(self) -> tuple[Array, int | None] | None:
        """Its coordinates and its row."""
        return None

    def lower_figures(self) -> list[Figure]:
        return [
            plots.agreement(self.fit, self.source.dissimilarities),
            plots.eigenvalues(self.fit, self.classical_plane),
            or_message("validation", "Error on held-out pairs", self._validation),
        ]

    def _validation(self) -> Figure:
        if (tuning := self.model.tuning.value) is None:
            return pending_figure("validation", "Error on held-out pairs")
        return plots.validation(tuning, self.fit.lam)

    @stage
    def tuning_in_force(self) -> EmbeddingTuning | None:
        return self.model.tuning.value if self.model.lam is None else None

    def findings(self) -> list[Embedding]:
        return [] if self.fit is None else [replace(self.fit, tuning=self.tuning_in_force)]

    @stage
    def naming(self) -> RowNaming:
        """Of the embedded objects. A table's distances are made without its ids, so the page adds those."""
        source, naming = self.source, self.training.naming
        return naming.with_ids(source.table, source.unmeasured) if source.kind == "table" else naming

    @property
    def described(self) -> Columns:
        """The outcomes of the embedded objects. Curves have their labels in their naming."""
        if self.source.simulated:
            return {"trait": self.source.outcomes[self.training.naming.rows]}
        return {} if self.source.kind == "curves" else self.training.outcomes

    def tables(self) -> list[ResultTable]:
        if (fit := self.fit) is None:
            return []
        return [
            tables.coordinates(fit, self.naming, self.described),
            tables.eigenvalues(fit),
            *self.further_tables(),
        ]

    def further_tables(self) -> list[ResultTable]:
        exact, tuning = self.source.dissimilarities, None
        with suppress(InputError):  # the page gives the reason in the figure's place
            tuning = self.model.tuning.value
        pairs = tables.fitted_pairs(self.fit, self.naming, None if self.model.observed is exact else exact)
        return [pairs, *(tuning.tables() if tuning else ())]

    def key_figures(self) -> dict[str, Any]:
        return self.fit.key_figures() | self.further_figures()

    def further_figures(self) -> dict[str, Any]:
        if self.model.observed is (exact := self.source.dissimilarities):
            return {}
        return {"mean absolute error on all pairs, before noise and losses": self.fit.error(exact)}

    def method_description(self) -> str:
        noise, missing = self.model.noise, self.model.missing
        return paragraph(
            self.source.dissimilarities_sentence(),
            f"As a demonstration, each was multiplied by exp({number(noise, 2)} × a standard normal)."
            * (noise > 0),
            f"As a demonstration, each pair was hidden with chance {percent(missing)}." * (missing > 0),
            super().method_description(),
        )

    def results(self) -> dict[str, Any]:
        fit = self.fit
        return {
            "lam": fit.lam,
            "ids": fit.dissimilarities.ids,
            "coordinates": fit.coordinates,
            "eigenvalues": fit.eigenvalues,
            "dimension": fit.dimension,
            "error": fit.error(),
            "gap": fit.gap,
        } | self.further_results()

    def further_results(self) -> dict[str, Any]:
        return {"error_against_truth": self.fit.error(self.source.dissimilarities)}
