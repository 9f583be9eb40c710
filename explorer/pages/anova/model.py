from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

from explorer.pages import PageModel, tab_choice
from explorer.reactive import (
    NONE,
    Choice,
    Integer,
    Job,
    Number,
    Several,
    Toggle,
    background,
    ex,
    or_none,
    plain,
    stage,
)
from explorer.sources.columns import ColumnChoice, SeveralColumns, column_picker
from explorer.sources.source import SIMULATED
from explorer.sources.spectra import spread_columns
from explorer.sources.tables import TableSource
from explorer.stats.attributes import as_numbers
from explorer.stats.checks import InputError
from explorer.stats.regularisation.coordinates import spans_the_globe
from explorer.stats.regularisation.observations import two_values

PLACE = "place"
MOST_VARIABLES = 8


@dataclass(frozen=True)
class Recipe:
    response: str | int = -1
    variables: tuple[str, ...] = ()
    interactions: tuple[str, ...] = ()
    linear: tuple[str, ...] = ()
    log: tuple[str, ...] = ()
    place: tuple[str, ...] = ()


RECIPES = {
    SIMULATED: Recipe("y", ("x1", "x2", "x3"), ("x1:x2",)),
    "lake_acidity": Recipe("ph", ("cal", PLACE), log=("cal",), place=("x", "y")),
    "wesdr": Recipe("ret", ("dur", "bmi", "gly"), ("dur:bmi",), linear=("gly",)),
    "colorado_winter": Recipe("temp", ("year", PLACE), ("year:place",), place=("lon", "lat")),
    "electricity": Recipe("demand", ("temperature", "workday")),
}


def _some(field: str, names: Callable[[Any], Iterable[str]], *, label: str, doc: str) -> Several:
    return Several(
        lambda model: getattr(model.recipe, field),
        lambda model: {name: name for name in names(model)},
        may_be_empty=True,
        reset_by=("data",),
        label=label,
        doc=doc,
    )


def _coordinate(side: int, *, label: str, doc: str) -> Choice:
    return ColumnChoice(
        lambda model: (model.recipe.place or (NONE, NONE))[side],
        lambda model: or_none(model.source.column_names()),
        reset_by=("data",),
        label=label,
        doc=doc,
    )


class AnovaModel(PageModel):
    question = "Do the variables act alone or together?"
    title = "Spline ANOVA"
    chapter = "Regularisation"
    position = 4

    source = TableSource(
        default_data="wesdr",
        samples=("wesdr", "lake_acidity", "colorado_winter", "electricity"),
        simulation=lambda model: model.example.table,
        study=lambda model: getattr(model.tuned.value, "design", None),
        used=lambda model: model.used_columns,
    )
    view = tab_choice("Each component with its band, or their sum over one or two variables.")
    response = column_picker(
        lambda model: model.recipe.response,
        numeric=False,
        label="Response y",
        doc="Numbers are fitted by least squares, and a column with two values by logistic regression.",
    )
    event = Choice(
        lambda model: model.levels[-1] if model.levels else NONE,
        lambda model: {level: level for level in model.levels or (NONE,)},
        reset_by=("data", "response"),
        label="Model the odds of",
        doc="A positive effect makes this value of the response more likely.",
    )
    east = _coordinate(
        0, label="Place: east", doc="With “Place: north”, it makes one variable of two coordinates."
    )
    north = _coordinate(1, label="Place: north", doc="In the same unit as the east coordinate.")
    sphere = Toggle(
        lambda model: model.spans_the_globe,
        reset_by=("data", "east"),
        label="The place is on the globe",
        doc="Reads east and north as longitude and latitude. It starts on if longitudes span over 60°.",
    )
    variables = SeveralColumns(
        lambda model: model.default_variables,
        lambda model: model.candidates,
        reset_by=("data",),
        label="Main effects",
        doc="Numbers get a cubic spline, words a level each, and a place a thin-plate spline.",
    )
    interactions = _some(
        "interactions", lambda model: model.pairs, label="Interactions", doc="Pairs that may act together."
    )
    linear = _some("linear", lambda model: model.numbers, label="Linear in", doc="These get a straight line.")
    log = _some(
        "log", lambda model: model.numbers, label="On a log scale", doc="These enter by their logarithm."
    )
    factor = Number(
        1,
        (1e-4, 1e4),
        log=True,
        reset_by=("data",),
        label="Multiply every λ by",
        doc="At 1, each component has the λ that cross-validation chose for it.",
    )
    n = Integer(300, (30, 5000), log=True, label="Rows n", doc="The size of the simulated sample.")
    noise = Number(0.3, (0.03, 3), log=True, label="Noise σ", doc="The standard deviation of the errors.")

    @stage
    def recipe(self) -> Recipe:
        source = self.source
        if source.data in RECIPES or not source.spectrum:
            return RECIPES.get(source.data, Recipe())
        return Recipe(source.likely_response(source.descriptions) or self.binary_class or -1)

    @property
    def binary_class(self) -> str | None:
        name = self.source.curves_class
        return name if name and two_values(plain(self.source.table)[name]) else None

    @stage
    def example(self) -> Any:
        return ex.simulate_anova(n=self.n, noise=self.noise, seed=self.source.seed)

    @stage
    def levels(self) -> tuple[str, ...]:
        return two_values(plain(self.source.table)[self.response])

    @stage
    def spans_the_globe(self) -> bool:
        return self.east != NONE and spans_the_globe(
            self.east, as_numbers(plain(self.source.table)[self.east])
        )

    @stage
    def places(self) -> dict[str, tuple[str, str]]:
        """The place's name is one that no column has."""
        name = PLACE
        while name in self.source.column_kinds:
            name += "′"
        east, north = self.east, self.north
        return {} if NONE in (east, north) else {name: (east, north)}

    @stage
    def candidates(self) -> dict[str, str]:
        coordinates = [name for pair in self.places.values() for name in pair]
        names = self.source.columns_but(self.response, *coordinates, numeric=False)
        if not (names := names | {name: name for name in self.places}):
            raise InputError("This table needs a column besides the response.")
        return names

    @stage
    def default_variables(self) -> tuple[str, ...]:
        source, unmeasured = self.source, set(self.source.unmeasured)
        candidates = dict.fromkeys(name for name in self.candidates if name not in unmeasured)
        if not candidates:
            raise InputError("This table needs a column besides the response and the ids.")
        numbers = source.descriptions if source.spectrum else source.column_names()
        numeric = [name for name in numbers if name in candidates]
        if source.spectrum and not numeric:
            numeric = list(dict.fromkeys(spread_columns(source.spectrum, 3)))
        wanted = self.recipe.variables or (*numeric[:3], *self.places)
        return tuple(name for name in wanted if name in candidates) or (next(iter(candidates)),)

    @stage
    def numbers(self) -> list[str]:
        return [name for name in self.variables if name in self.source.column_options(True)]

    @property
    def used_columns(self) -> list[str]:
        return [
            self.response,
            *(column for name in self.variables for column in self.places.get(name, [name])),
        ]

    @stage
    def pairs(self) -> dict[str, tuple[str, str]]:
        """In the table's order, so that a pair keeps its name however the variables were picked."""
        variables = self.variables
        names = [name for name in self.candidates if name in variables][:MOST_VARIABLES]
        return {f"{a}:{b}": (a, b) for a, b in combinations(names, 2)}

    @property
    def interacting(self) -> dict[str, tuple[str, str]]:
        return {key: self.pairs[key] for key in self.interactions} if self.pairs else {}

    @stage
    def tuned(self) -> Job[Any]:
        if len(self.variables) > MOST_VARIABLES:
            raise InputError(f"The page takes at most {MOST_VARIABLES} main effects: drop some.")
        source, terms = self.source, [*self.variables, *self.interacting.values()]
        options: dict[str, Any] = {"linear": self.linear, "log": self.log} if self.numbers else {}
        options["places"] = {name: pair for name, pair in self.places.items() if name in self.variables}
        options["event"] = self.event if self.levels else None
        options["sphere"] = bool(options["places"]) and self.sphere
        options = {name: value for name, value in options.items() if value}
        if source.subject_name or source.id_names:
            modelled = source.subject_name in (None, self.response, *self.variables)
            options["subjects"] = False if modelled else source.subject_name
        return background(partial(ex.ss_anova, source.table, self.response, terms, **options))

    @stage
    def fit(self) -> Any:
        """None while the λ are being chosen."""
        tuned = self.tuned.value
        return tuned if self.factor == 1 or tuned is None else tuned.at(self.factor * tuned.lam)
