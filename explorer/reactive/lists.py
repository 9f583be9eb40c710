"""Settings that hold a list of numbers, which is typed or made by clicks on a figure."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import param

from explorer.reactive.numbers import format_number
from explorer.reactive.settings import NONE, Setting
from explorer.stats.checks import InputError

if TYPE_CHECKING:
    from explorer.reactive.model import Model

LARGEST_ENTRY = 1e100
LONGEST_TEXT = 30_000  # a link must fit in a request
MOST_ROWS = 5_000_000


class Numbers(Setting, param.List):
    """Up to `most` numbers, written `0.25,0.5`; with `pairs`, up to `most` pairs, written `0.25:1,0.5:-2`."""

    def __init__(
        self, default: Any, *, most: int, pairs: bool = False, hint: str = "", **common: Any
    ) -> None:
        super().__init__(default, **common)
        self.most, self.pairs, self.hint = most, pairs, hint

    def public(self, value: Any) -> Any:
        return list(value or ())

    def checked(self, model: Model, value: Any) -> Any:
        try:
            items = np.array(value, float)
        except (TypeError, ValueError):
            raise self.refusal(model, value) from None
        if items.shape == (0,):
            return () if self.default_rule else None
        well_formed = items.ndim and items.shape[1:] == ((2,) if self.pairs else ())
        if not (well_formed and len(items) <= self.most and (np.abs(items) < LARGEST_ENTRY).all()):
            raise self.refusal(model, value)
        return tuple(map(tuple, items.tolist()) if self.pairs else items.tolist())

    def parse(self, text: str) -> Any:
        items = [] if text == NONE else text.strip("[]()").split(",")
        try:
            return [tuple(map(float, item.split(":"))) if self.pairs else float(item) for item in items]
        except ValueError:
            return text

    def format(self, value: Any) -> str:
        return ",".join(":".join(map(format_number, np.atleast_1d(item))) for item in value) or NONE

    def allowed(self, model: Model) -> str:
        return f"up to {self.most} {'pairs such as 0.5:2' if self.pairs else 'numbers'}, separated by commas"

    def control(self, model: Model) -> dict[str, Any]:
        text = self.format(value).replace(",", ", ") if (value := self.value(model)) else ""
        return {"kind": "text", "text": text, "hint": self.hint}


class Rows(Numbers):
    """Sorted row numbers from 1 to `count`, written `3,7-9`."""

    def __init__(self, count: Callable[[Any], int], *, hint: str, **common: Any) -> None:
        super().__init__((), most=MOST_ROWS, hint=hint, **common)
        self.count = count

    def confined(self, model: Model, value: Any) -> Any:
        return value if not value or value[-1] <= self.evaluate(self.count, model) else ()

    def checked(self, model: Model, value: Any) -> Any:
        if not (rows := sorted(set(super().checked(model, value) or ()))):
            return None
        if rows[0] < 1 or rows[-1] > self.evaluate(self.count, model) or any(row % 1 for row in rows):
            raise self.refusal(model, value)
        if len(self.format(rows)) > LONGEST_TEXT:
            raise InputError(f"That is too many curves for {self.name}: take fewer.")
        return tuple(map(int, rows))

    @staticmethod
    def parse(text: str) -> Any:
        rows: list[int] = []
        for item in () if text == NONE else dict.fromkeys(text.strip("[]()").split(",")):
            if not (found := re.fullmatch(r"\s*(\d{1,9})(?:\s*-\s*(\d{1,9}))?\s*", item)):
                return text
            run = range(int(found[1]), int(found[2] or found[1]) + 1)
            if not 0 < len(run) <= MOST_ROWS - len(rows):
                return text
            rows += run
        return rows

    @staticmethod
    def format(value: Any) -> str:
        numbered = enumerate(sorted(map(int, value)))
        runs = [[row for _, row in run] for _, run in groupby(numbered, lambda at: at[1] - at[0])]
        return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs) or NONE

    def allowed(self, model: Model) -> str:
        return f"row numbers from 1 to {self.evaluate(self.count, model)}, as in 3,7-9"
