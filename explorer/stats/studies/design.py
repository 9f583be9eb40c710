"""What a study repeats: an experiment, a grid of its settings, and what theory says of the result."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from numbers import Real
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.memo import cached_property

MOST_CELLS = 10_000
# The tidy tables have columns of these names, beside one for each setting of the grid.
TABLE_COLUMNS = ("measure", "replicate", "seed", "value", "failure")
SUMMARY_COLUMNS = ("measure", "mean", "se", "low", "high", "theory", "replicates", "failed")

Measures = dict[str, float]


@dataclass(frozen=True, eq=False)
class Experiment:
    """`replicate(seed=, **settings)` gives a number, or a dict of named measures.

    `theory(**settings)` gives what the means should be: one number for all, or a dict for some measures.
    `rate(**settings)` gives the power of the grid's first setting that they should follow.
    """

    replicate: Callable[..., Any]
    title: str
    quantity: str = "value"
    grid: Mapping[str, Iterable[Any]] = field(default_factory=dict)
    theory: Callable[..., Any] | None = None
    rate: Callable[..., float] | None = None
    theory_name: str = "theory"
    percent: bool = False  # whether the measures are shares
    non_negative: bool = False  # for measures that are not shares
    log: bool | None = None  # whether the quantity is drawn on a log scale; None goes by its range
    measured: str = ""  # the quantity in full, for a table
    description: str = ""  # of one replicate, with a {field} for each setting
    # By setting, words for its values.
    value_names: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    axis_name: str = ""  # of the first setting of its own grid


@dataclass(frozen=True, eq=False)
class Design:
    experiment: Experiment
    grid: dict[str, tuple[Any, ...]]
    settings: dict[str, Any]
    seed: int

    @cached_property
    def cells(self) -> list[dict[str, Any]]:
        """Every combination of the grid's values; the last setting changes fastest."""
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())]

    def columns(self) -> dict[str, Array]:
        """Each setting of the grid, with an entry for each cell."""
        return {name: _column([cell[name] for cell in self.cells]) for name in self.grid}

    def seed_of(self, replicate: int) -> int:
        """The same in every cell, so that cells differ by their settings more than by their luck."""
        return int(np.random.SeedSequence(self.seed, spawn_key=[replicate]).generate_state(1)[0])

    def call(self, task: int) -> dict[str, Any]:
        """Tasks count through the cells of the first replicate, then through those of the second."""
        replicate, cell = divmod(task, len(self.cells))
        return self.settings | self.cells[cell] | {"seed": self.seed_of(replicate)}

    @cached_property
    def expected(self) -> list[Measures | float]:
        """The theory for each cell."""
        if (theory := self.experiment.theory) is None:
            return [{} for _ in self.cells]
        values = [theory(**self.in_full(cell)) for cell in self.cells]
        return [as_measures(v, "theory") if isinstance(v, Mapping) else _real("theory", v) for v in values]

    @cached_property
    def rate(self) -> float | None:
        """Only against the setting that the experiment states it for, and only if all cells share it."""
        experiment = self.experiment
        if experiment.rate is None or list(self.grid)[:1] != list(experiment.grid)[:1]:
            return None
        rates = {experiment.rate(**self.in_full(cell)) for cell in self.cells}
        return rates.pop() if len(rates) == 1 else None

    def in_full(self, cell: dict[str, Any]) -> dict[str, Any]:
        """The settings of a cell, with the fixed ones and the experiment's defaults."""
        parameters = inspect.signature(self.experiment.replicate).parameters
        defaults = {name: p.default for name, p in parameters.items() if p.default is not p.empty}
        return {name: value for name, value in (defaults | self.settings | cell).items() if name != "seed"}


def checked_design(experiment: Experiment, grid: Any, settings: dict[str, Any], seed: int) -> Design:
    if grid is None:
        grid = {name: values for name, values in experiment.grid.items() if name not in settings}
    if not isinstance(grid, Mapping):
        raise InputError("grid must map each setting's name to its values, such as {'n': [50, 100]}.")
    axes = {name: _axis(name, values) for name, values in grid.items()}
    if both := axes.keys() & settings.keys():
        raise InputError(f"{min(both)} is both in the grid and fixed: give it once.")
    if (size := math.prod(map(len, axes.values()))) > MOST_CELLS:
        raise InputError(f"A grid may have at most {MOST_CELLS:,} cells, not {size:,}.")
    try:
        inspect.signature(experiment.replicate).bind(seed=seed, **axes, **settings)
    except (TypeError, ValueError) as error:
        names = ", ".join(map(str, ["seed", *axes, *settings]))
        raise InputError(f"The experiment cannot be called with {names}: {error}.") from None
    return Design(experiment, axes, settings, seed)


def as_measures(value: Any, name: str = "value") -> Measures:
    named = value if isinstance(value, Mapping) else {name: value}
    return {str(key): _real(str(key), number) for key, number in named.items()}


def _real(name: str, value: Any) -> float:
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, Real):
        raise InputError(f"{name} must be a number, not a {type(value).__name__}.")
    if not math.isfinite(value):
        raise InputError(f"{name} is not a finite number.")
    return float(value)


def _axis(name: str, values: Any) -> tuple[Any, ...]:
    if name in TABLE_COLUMNS + SUMMARY_COLUMNS:
        raise InputError(f"The results have a column called {name}: give that setting another name.")
    listed = [] if isinstance(values, str) or not np.iterable(values) else list(values)
    if not listed:
        raise InputError(f"The grid needs a list of one or more values for {name}.")
    return tuple(value.item() if isinstance(value, np.generic) else value for value in listed)


def _column(values: list[Any]) -> Array:
    """NumPy would spread a tuple over columns, and turn numbers among text into text."""
    return np.array(values) if all(isinstance(v, Real) for v in values) else np.fromiter(values, object)
