"""Settings that pick from a list: one option, several, or yes and no."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import param

from explorer.reactive.settings import NONE, Setting, following
from explorer.stats.checks import InputError

if TYPE_CHECKING:
    from explorer.reactive.model import Model

Options = Mapping[str, str] | Callable[[Any], Mapping[str, str]]
MOST_NAMED = 20
TRUTHS = dict.fromkeys(("true", "on", "yes", "1"), True) | dict.fromkeys(("false", "off", "no", "0"), False)


@dataclass(frozen=True)
class Earlier:
    """The text of a choice that was made before the data were amended. If it is no longer offered, the default is used."""

    text: str

    def __str__(self) -> str:
        return self.text


class Choice(Setting, param.Selector):
    """One of `options`, which maps each value to the words shown for it. Without a default, the first.

    With `buttons`, the options are shown side by side. Options that follow a rule, such as the data's columns or
    classes, go by name.
    """

    objects = following("objects", lambda self, model: list(self.options(model)), otherwise=())

    def __init__(self, default: Any, options: Options, *, buttons: bool = False, **common: Any) -> None:
        super().__init__(default, check_on_set=True, **common)
        self.options_rule, self.buttons = options, buttons
        self.goes_by_name = callable(options)
        self.objects = [] if callable(options) else list(options)
        param.Selector.objects.fset(self, [])  # type: ignore[attr-defined]

    def options(self, model: Model) -> Mapping[str, str]:
        return self.evaluate(self.options_rule, model)

    def get_range(self) -> dict[str, str]:
        with suppress(InputError):
            if isinstance(self.owner, param.Parameterized):
                return {words: value for value, words in self.options(self.owner).items()}  # type: ignore[arg-type]
        return {value: value for value in self.objects}

    def confined(self, model: Model, value: Any) -> Any:
        if value in (options := self.options(model)):
            return value
        default = self.evaluate(self.default_rule, model)
        return next(iter(options)) if default is None else default

    def checked(self, model: Model, value: Any) -> Any:
        if not isinstance(value, Earlier) and str(value) not in self.options(model):
            raise self.refusal(model, value)
        return str(value)

    def allowed(self, model: Model) -> str:
        options = list(self.options(model))
        return "one of " + ", ".join(options[:MOST_NAMED]) + (", …" if len(options) > MOST_NAMED else "")

    def control(self, model: Model) -> dict[str, Any]:
        options = [list(option) for option in self.options(model).items()]
        return {"kind": "tabs" if self.buttons else "choice", "value": self.value(model), "options": options}


class Several(Choice, param.ListSelector):
    """A list of some of `options`. Its text is a line of CSV, since a name may hold a comma."""

    def __init__(self, default: Any, options: Options, *, may_be_empty: bool = False, **common: Any) -> None:
        super().__init__(default, options, **common)
        self.may_be_empty = may_be_empty

    def public(self, value: Any) -> Any:
        return list(value or ())

    def confined(self, model: Model, value: Any) -> Any:
        options = self.options(model)
        kept = [item for item in value if item in options]
        return kept if kept or self.may_be_empty else self.evaluate(self.default_rule, model)

    def checked(self, model: Model, value: Any) -> Any:
        if isinstance(value, Earlier):
            return tuple(self.parse(value.text))
        if isinstance(value, str) or not isinstance(value, Iterable):
            raise self.refusal(model, value)
        items = tuple(dict.fromkeys(map(str, value)))
        if not (items or self.may_be_empty):
            raise InputError(
                f"{self.name} needs at least one entry: choose another before removing the last."
            )
        if not (options := self.options(model)):
            self.evaluate(self.default_rule, model)  # it may know why there is nothing to choose
        if not set(items) <= options.keys():
            raise self.refusal(model, value)
        return items

    @staticmethod
    def parse(text: str) -> Any:
        try:
            return [item for item in next(csv.reader([text], skipinitialspace=True)) if item != NONE]
        except csv.Error:
            return text

    def format(self, value: Any) -> str:
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        return line.getvalue() or NONE

    def allowed(self, model: Model) -> str:
        count = f"{NONE} or some" if self.may_be_empty else "one or more"
        return super().allowed(model).replace("one of", f"{count}, separated by commas, of", 1)

    def control(self, model: Model) -> dict[str, Any]:
        return super().control(model) | {"kind": "several"}


class Toggle(Setting, param.Boolean):
    def public(self, value: Any) -> Any:
        return bool(value)

    def checked(self, model: Model, value: Any) -> Any:
        if not isinstance(value, bool | np.bool_):
            raise self.refusal(model, value)
        return bool(value)

    def parse(self, text: str) -> Any:
        return TRUTHS.get(text.lower(), text)

    def format(self, value: Any) -> str:
        return str(value).lower()

    def allowed(self, model: Model) -> str:
        return "true or false"

    def control(self, model: Model) -> dict[str, Any]:
        return {"kind": "toggle", "value": self.value(model)}


def or_none(names: Iterable[str]) -> dict[str, str]:
    """The options of a Choice that may be left empty."""
    return {NONE: "None"} | {name: name for name in names}
