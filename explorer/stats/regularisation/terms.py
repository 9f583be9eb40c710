"""Reads an ANOVA model's terms and table, and lays out its tensor-product basis."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from typing import Any

import numpy as np

from explorer.stats.attributes import as_labels, as_numbers, holds_dates, is_text
from explorer.stats.checks import Array, InputError
from explorer.stats.memo import cached_property
from explorer.stats.regularisation.margins import Kind, Margin, ModelVariable

Term = tuple[str, ...]
MOST_LEVELS, MOST_TERMS = 200, 30


def term_name(term: Term) -> str:
    return " × ".join(term)


def read_terms(terms: Any) -> list[Term]:
    example = 'a list of column names and tuples of them, such as ["a", "b", ("a", "b")]'
    if isinstance(terms, str) or not isinstance(terms, Iterable):
        raise InputError(f"terms must be {example}.")
    found = [tuple(term) if isinstance(term, tuple | list) else (term,) for term in terms]
    if not found or not all(term and all(isinstance(name, str) for name in term) for term in found):
        raise InputError(f"terms must be {example}.")
    if len(found) > MOST_TERMS or max(map(len, found)) > 3:
        raise InputError(f"A model can have at most {MOST_TERMS} terms, each of at most 3 variables.")
    if len({frozenset(term) for term in found}) < len(found) or any(
        len(set(term)) < len(term) for term in found
    ):
        raise InputError("A term, or a variable within a term, is given twice.")
    return found


def column(table: Any, name: str) -> Any:
    if not hasattr(table, "keys"):
        raise InputError(
            f"The table must be a DataFrame or a dictionary of columns, not {type(table).__name__}."
        )
    if name not in table:
        names = ", ".join(str(key) for key in list(table.keys())[:20])
        raise InputError(f"The table has no column {name!r}; it has {names}.")
    return table[name]


def read_variables(
    table: Any,
    terms: list[Term],
    linear: Sequence[str],
    log: Sequence[str],
    places: Mapping[str, Sequence[str]],
) -> list[ModelVariable]:
    names = list(dict.fromkeys(name for term in terms for name in term))
    for option, listed in ("linear", linear), ("log", log):
        if isinstance(listed, str) or not set(listed) <= set(names) - set(places):
            raise InputError(f"{option} must be a list of columns that appear in the terms.")
    variables, start = [], 0
    for name in names:
        if name in places:
            if isinstance(places[name], str) or len(places[name]) != 2:
                raise InputError(f"The place {name!r} must name two columns, east and then north.")
            variables.append(ModelVariable(name, "place", [start, start + 1], tuple(places[name])))
        else:
            variables.append(_single(column(table, name), name, start, name in linear, name in log))
        start += len(variables[-1].columns)
    return variables


def _single(values: Any, name: str, place: int, linear: bool, log: bool) -> ModelVariable:
    dates, categorical = holds_dates(values), str(getattr(values, "dtype", "")) == "category"
    if categorical or (not dates and is_text(values)):
        levels = tuple(level for level in np.unique(as_labels(values)).tolist() if level)
        words = [level for level in levels if not re.fullmatch(r"\s*[-+]?[\d.]+([eE][-+]?\d+)?\s*", level)]
        if not categorical and words and len(levels) > 5 * len(words):
            raise InputError(
                f"{name} holds numbers, but also the text {words[0][:30]!r}: correct it or leave it empty."
            )
        if len(levels) > MOST_LEVELS:
            raise InputError(
                f"{name} holds text with {len(levels):,} values, and a factor can have {MOST_LEVELS}."
            )
        return ModelVariable(name, "factor", [place], (name,), levels)
    numbers = as_numbers(values, name=name)
    kind: Kind = "linear" if linear or len(np.unique(numbers[~np.isnan(numbers)])) < 3 else "smooth"
    return ModelVariable(name, kind, [place], (name,), log=log, dates=dates)


def encode(table: Any, variables: Sequence[ModelVariable]) -> Array:
    """The columns that the variables use, as numbers."""
    columns = []
    for variable in variables:
        if variable.kind != "factor":
            columns += [as_numbers(column(table, name), name=name).ravel() for name in variable.labels]
            continue
        codes = {"": np.nan} | {level: index for index, level in enumerate(variable.levels)}
        labels = as_labels(column(table, variable.name)).tolist()
        if unknown := set(labels) - codes.keys():
            raise InputError(f"The model has not seen {min(unknown)!r} in {variable.name}.")
        columns.append(np.array([codes[label] for label in labels], float))
    if len({len(values) for values in columns}) > 1:
        raise InputError("The table's columns differ in length.")
    return np.column_stack(columns)


@dataclass(frozen=True, eq=False)
class Block:
    """Products of features, one from each of the term's variables: `picks` has a row for each variable.

    A penalised block has its own λ, and the `variances` of its products.
    """

    term: Term
    smooth: tuple[bool, ...]
    picks: Array
    variances: Array
    complete: bool

    @property
    def size(self) -> int:
        return self.picks.shape[1]

    @property
    def penalised(self) -> bool:
        return any(self.smooth)


@dataclass(frozen=True, eq=False)
class Layout:
    """The design's columns: the constant, the blocks that are not penalised, then the others."""

    margins: dict[str, Margin]
    blocks: list[Block]

    @cached_property
    def owners(self) -> Array:
        """The block of each column, and −1 for the constant."""
        return np.repeat(np.arange(-1, len(self.blocks)), [1, *(block.size for block in self.blocks)])

    @property
    def free(self) -> int:
        return 1 + sum(block.size for block in self.blocks if not block.penalised)

    @cached_property
    def unseen(self) -> dict[int, Block]:
        """For each block that is smooth in a place alone, a column for what lies between the knots."""
        found = {}
        for index, block in enumerate(self.blocks):
            smooth = [
                self.margins[name].variable.kind
                for name, on in zip(block.term, block.smooth, strict=True)
                if on
            ]
            if smooth == ["place"]:
                found[index] = replace(block, picks=np.where(block.smooth, -1, 0)[:, None])
        return found

    def columns_of(self, term: Term, unseen: bool = False) -> Array:
        owners = np.append(self.owners, list(self.unseen)) if unseen else self.owners
        return np.isin(owners, [index for index, block in enumerate(self.blocks) if block.term == term])

    def features(self, points: Array, names: Term | None = None) -> dict[str, Array]:
        """Of the variables with these `names`, or else of all."""
        margins = {name: self.margins[name] for name in names or self.margins}
        return {name: margin.features(points[:, margin.variable.columns]) for name, margin in margins.items()}

    def design(self, features: Mapping[str, Array], unseen: bool = False) -> Array:
        """A variable without features is averaged over, which leaves nothing of its terms."""
        blocks = [*self.blocks, *self.unseen.values()] if unseen else self.blocks
        design = np.zeros((max(map(len, features.values())), 1 + sum(block.size for block in blocks)))
        design[:, 0], start = 1, 1
        for block in blocks:
            if set(block.term) <= features.keys():
                factors = (
                    features[name][:, picks] for name, picks in zip(block.term, block.picks, strict=True)
                )
                design[:, start : start + block.size] = reduce(np.multiply, factors)
            start += block.size
        return design


def lay_out(margins: dict[str, Margin], terms: list[Term], sizes: Mapping[tuple, int]) -> Layout:
    """Each penalised block keeps its products of largest variance; `sizes` says how many, if not the usual."""
    blocks = []
    for term in terms:
        parts = [margins[name] for name in term]
        default = 16 * (3 if any(part.variable.kind == "place" for part in parts) else 1)
        for smooth in product([False, True], repeat=len(term)):
            each = [
                part.variances if on else np.ones(part.flat) for part, on in zip(parts, smooth, strict=True)
            ]
            variances = reduce(np.multiply.outer, each)
            if not variances.size:
                continue
            # Levels have no order, so none may be favoured by cutting the list short.
            levels = np.prod([len(part.variable.levels) or 1 for part in parts])
            size = sizes.get((term, smooth), max(default, min(default * int(levels) // 2, 2 * MOST_LEVELS)))
            order = np.argsort(-variances.ravel(), kind="stable")[:size]
            first = np.array([[part.flat * on] for part, on in zip(parts, smooth, strict=True)])
            picks = np.array(np.unravel_index(order, variances.shape)) + first
            complete = size >= variances.size and all(part.exact for part in parts)
            blocks.append(Block(term, smooth, picks, variances.ravel()[order], complete))
    return Layout(margins, sorted(blocks, key=lambda block: block.penalised))
