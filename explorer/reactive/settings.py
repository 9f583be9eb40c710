"""What a model's parameters have beyond param's own: rules that follow the model, a text form and a control."""

from __future__ import annotations

import copy
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import param

from explorer.reactive.reads import is_recording, note_reads, recording
from explorer.reactive.tracing import current_trace, tracing
from explorer.stats.checks import InputError

if TYPE_CHECKING:
    from explorer.reactive.model import Model, Part

    _Base = param.Parameter
else:
    _Base = object  # param's types have slots, which two bases cannot both bring

NONE = "(none)"  # in a link, where empty text means the default
LONGEST_QUOTE = 40


class Wording(NamedTuple):
    """A control's label and help text. The latter may be a rule."""

    label: str
    doc: Any


class Setting(_Base):
    """Mixed into one of param's types.

    The default, the bounds and the options may each be a rule: a function of the model, or of the part of it
    that declares the setting. Rules may compute, so they run only when somebody looks.
    `reset_by` names the settings whose change returns this one to its default.
    `on_real_data` marks a control of the simulation, and words what it does when the data are real.
    """

    name: Any
    owner: Any
    part: Part | None = None
    goes_by_name = False  # whether its value names a part of the data, and so outlasts their being amended
    # The attributes that follow a rule, as watchers last heard of them.
    announced: dict[str, Any] = {}  # noqa: RUF012 (replaced, never changed)

    def __init__(
        self,
        default: Any,
        *,
        label: str,
        doc: str,
        reset_by: tuple[str, ...] = (),
        on_real_data: Wording | None = None,
        **own: Any,
    ) -> None:
        super().__init__(label=label, doc=doc, allow_refs=True, **own)
        self.default_rule, self.reset_by, self.on_real_data = default, reset_by, on_real_data
        self.default = None if callable(default) else self.public(default)

    def __copy__(self) -> Self:
        duplicate: Any = super().__copy__()
        vars(duplicate).update(vars(self))
        return duplicate

    def held_by(self, part: Part) -> Self:
        duplicate = copy.copy(self)
        duplicate.part = part
        return duplicate

    def evaluate(self, rule: Any, model: Model) -> Any:
        if not callable(rule):
            return rule
        with recording():
            return rule(self.holder(model))

    def holder(self, model: Model) -> Any:
        return model if self.part is None else self.part.of(model)

    def value(self, model: Model) -> Any:
        """Raises InputError if the setting makes no sense for the model's data."""
        if current_trace() is not None:
            with tracing(on=False):  # a script holds a setting's value, not how it came about
                return self.value(model)
        chosen = model.chosen.get(self.name)
        note_reads({self.name: chosen})
        wanted = self.evaluate(self.default_rule, model) if chosen is None else chosen
        return self.public(self.confined(model, wanted))

    def __get__(self, model: Any, owner: Any = None) -> Any:
        if model is None:
            return self.default
        if is_recording():
            return self.value(model)
        # Outside a computation it is a user, `repr` or a widget that asks, and those ask for every parameter.
        with suppress(InputError):
            return self.value_in_use(model)
        return self.public(model.chosen.get(self.name))

    def value_in_use(self, model: Model) -> Any:
        return self.value(model)

    def __set__(self, model: Any, value: Any) -> None:
        if model is None or self.owner is not model or model.announcing:
            return super().__set__(model, value)  # param passes it on to the model's own copy
        with model.changing(self.name):
            super().__set__(model, value)
            # Read back, since `value` may be a reference to another parameter.
            model.choose({self.name: self.checked(model, param.Parameter.__get__(self, model))})

    def _validate(self, value: Any) -> None:
        if isinstance(self.owner, param.Parameterized) and not (model := self.owner).announcing:  # type: ignore[attr-defined]
            self.checked(model, value)  # type: ignore[arg-type]

    def public(self, value: Any) -> Any:
        """The value in the form that param's type has."""
        return value

    def confined(self, model: Model, value: Any) -> Any:
        """The nearest value that the model's data allow at present."""
        return value

    def checked(self, model: Model, value: Any) -> Any:
        """The value as it is kept. Raises InputError, with a sentence that names the setting."""
        raise NotImplementedError

    def parse(self, text: str) -> Any:
        """The value that the text stands for, or else the text, which `checked` will refuse."""
        return text

    def format(self, value: Any) -> str:
        return str(value)

    def allowed(self, model: Model) -> str:
        """The end of the sentence "It must be …"."""
        raise NotImplementedError

    def control(self, model: Model) -> dict[str, Any]:
        """What the browser needs to draw it."""
        raise NotImplementedError

    def refusal(self, model: Model, value: Any) -> InputError:
        text = str(value)
        with suppress(TypeError, ValueError, OverflowError):
            text = text if value is None or isinstance(value, str | bool) else self.format(value)
        shown = text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…"
        return InputError(f"{self.name} must be {self.allowed(model)}, not {shown!r}.")


def following(attribute: str, compute: Callable[[Any, Any], Any], otherwise: Any = None) -> Any:
    """An attribute of a parameter, such as `bounds`, that is worked out from its model whenever it is read."""

    def get(setting: Setting) -> Any:
        model: Any = setting.owner
        if isinstance(model, param.Parameterized) and not model.announcing:  # type: ignore[attr-defined]
            with suppress(InputError):
                return compute(setting, model)
            return otherwise
        return setting.announced.get(attribute, otherwise)

    def announce(setting: Setting, value: Any) -> None:
        setting.announced = setting.announced | {attribute: value}

    return property(get, announce)
