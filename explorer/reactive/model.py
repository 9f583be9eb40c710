"""A model: settings that are real parameters, their text forms, and the parts that it holds."""

import copy
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, ClassVar, Self

import param
from param.parameterized import ParameterizedMetaclass, batch_call_watchers, discard_events

from explorer.reactive.reads import note_reads
from explorer.reactive.settings import Setting
from explorer.stats.checks import InputError

# The model that this thread is drawing, with the choices that it had when the frame began.
_pinned: ContextVar[tuple[object, dict[str, Any]]] = ContextVar("pinned", default=(None, {}))
_announcing: ContextVar[object] = ContextVar("announcing", default=None)


class Part:
    """Settings and stages that a model holds as an attribute. The settings become the model's own parameters.

    Keywords replace the class attributes of the same names.
    """

    model: Any
    declared: ClassVar[dict[str, Setting]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = {name: value for name, value in vars(cls).items() if isinstance(value, Setting)}
        cls.declared = cls.declared | own
        for name in own:
            setattr(cls, name, property(lambda part, name=name: getattr(part.model, name)))  # type: ignore[misc]

    def __init__(self, **options: Any) -> None:
        if unknown := [name for name in options if not hasattr(type(self), name)]:
            raise TypeError(f"{type(self).__name__} has no option {unknown[0]!r}.")
        vars(self).update(options)

    def __get__(self, model: Any, owner: type | None = None) -> Self:
        return self if model is None else self.of(model)

    def of(self, model: Any) -> Self:
        """This model's own copy."""
        if self not in model.parts:
            part = copy.copy(self)
            part.model = model
            model.parts.setdefault(self, part)
        return model.parts[self]


class _HoldsParts(ParameterizedMetaclass):
    def __init__(cls: Any, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> None:
        super().__init__(name, bases, namespace)
        cls.setting_names = getattr(cls, "setting_names", ())
        for key, value in namespace.items():
            if isinstance(value, Part):
                cls.hold(value)
            elif isinstance(value, Setting):
                cls.setting_names += (key,)


class Model(param.Parameterized, metaclass=_HoldsParts):
    revision = param.Integer(precedence=-1, doc="Counts the changes of any setting.")

    setting_names: ClassVar[tuple[str, ...]]

    def __init__(self, **settings: Any) -> None:
        self._chosen: dict[str, Any] = {}
        self._announced: set[str] = set()  # the settings whose values param holds too
        self._lock = threading.RLock()
        self._is_changing = False
        self.parts: dict[Part, Any] = {}
        self.stages: dict[object, tuple[dict[Any, Any], Any]] = {}
        self.lenders: Callable[[], Iterable[Model]] = tuple  # models whose stages it may take
        with self._announcement():
            super().__init__()
            self.param.objects()  # copying a parameter later would run its rules
        self.configure(settings)

    def __repr__(self) -> str:
        """Param's own would work out every default and every automatic choice."""
        chosen = (f"{name}={self.chosen[name]!r}" for name in self.settings() if name in self.chosen)
        return f"{type(self).__name__}({', '.join(chosen)})"

    @classmethod
    def hold(cls, part: Part) -> None:
        """Takes on the part's settings, but for those that the model declares itself."""
        for name, setting in part.declared.items():
            cls.setting_names += (name,)
            if not isinstance(vars(cls).get(name), Setting):
                cls.param.add_parameter(name, setting.held_by(part))

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        """In order of declaration, which is the order in which they are checked."""
        every: Any = cls.param.objects(False)
        return {name: every[name] for name in cls.setting_names}

    @property
    def chosen(self) -> dict[str, Any]:
        """The settings that are not left at their defaults. A change replaces the dictionary."""
        model, chosen = _pinned.get()
        return chosen if model is self else self._chosen

    def is_chosen(self, name: str) -> bool:
        note_reads({name: self.chosen.get(name)})
        return name in self.chosen

    @contextmanager
    def pinned(self) -> Iterator[None]:
        """Inside the block, this thread sees none of the changes that other threads make."""
        token = _pinned.set((self, self.chosen))
        try:
            yield
        finally:
            _pinned.reset(token)

    def choose(self, values: Mapping[str, Any], keep: Iterable[str] = ()) -> None:
        """Takes checked values, with None for a default, and resets their dependents but for those in `keep`."""
        with self.changing():
            changed = {name for name, value in values.items() if value != self._chosen.get(name)}
            reset = [name for name, setting in self.settings().items() if changed & set(setting.reset_by)]
            merged = self._chosen | dict.fromkeys(set(reset) - set(keep)) | dict(values)
            if changed:
                self._chosen = {name: value for name, value in merged.items() if value is not None}

    def reset(self, *names: str) -> None:
        """Returns these settings, or else all, to their defaults."""
        self.configure(dict.fromkeys(names or self.changed(), ""))

    @contextmanager
    def changing(self, *assigned: str) -> Iterator[None]:
        """Watchers hear of the changes inside the block together, with all that follows from them."""
        with batch_call_watchers(self), self._lock:
            if self._is_changing:
                yield
                return
            before, self._is_changing = self._chosen, True
            try:
                if newly_watched := self._watched() - self._announced:
                    with discard_events(self):
                        self._announce(newly_watched)  # so that their events have the right old values
                yield
                self._announced.update(assigned)
            finally:
                self._is_changing = False
            if self._chosen is not before or assigned:
                self.announce()
            if self._chosen is not before:
                self.revision += 1

    def announce(self) -> None:
        """Tells watchers of the values, bounds and options that have followed from other settings."""
        with batch_call_watchers(self):
            self._announce(self._watched() | self._announced)

    def _watched(self) -> set[str]:
        watchers = self.param.watchers
        return {name for name in self.setting_names if watchers.get(name) or self.param[name].watchers}

    def _announce(self, names: set[str]) -> None:
        for name in names:
            setting: Any = self.param[name]
            followed = [key for key in ("softbounds", "bounds", "step", "objects") if setting.watchers]
            attributes = {key: getattr(setting, key) for key in followed if hasattr(setting, key)}
            value = getattr(self, name)
            with self._announcement():
                if "softbounds" in attributes and attributes["softbounds"] != setting.softbounds:
                    setting.announced = {}  # Panel's sliders follow the soft bounds, but watch the hard ones
                for key, attribute in attributes.items():
                    setattr(setting, key, attribute)
                if value != param.Parameter.__get__(setting, self):
                    setattr(self, name, value)
        self._announced |= names

    @property
    def announcing(self) -> bool:
        """Whether what is being assigned comes from the model itself, and so is neither checked nor chosen."""
        return _announcing.get() is self

    @contextmanager
    def _announcement(self) -> Iterator[None]:
        token = _announcing.set(self)
        try:
            yield
        finally:
            _announcing.reset(token)

    def apply(self, changes: Mapping[str, Any]) -> list[str]:
        """Takes every good value, and returns a sentence about each bad one.

        A value may be given as its text in a link, where empty text means the default.
        """
        settings = self.settings()
        problems = [
            f"There is no setting {name[:40]!r}; this page has {', '.join(settings)}."
            for name in changes
            if name not in settings
        ]
        asked = [name for name in settings if name in changes]
        with self.changing():
            refused = {}
            for index, name in enumerate(asked):
                if problem := self._take(name, changes[name], keep=asked[:index]):
                    refused[name] = problem
            if len(refused) < len(asked):  # what a setting allows may depend on one that comes after it
                refused = {name: self._take(name, changes[name], keep=asked) for name in refused}
        return [*problems, *filter(None, refused.values())]

    def _take(self, name: str, value: Any, keep: list[str]) -> str:
        """What is wrong with the value, if anything."""
        setting = self.settings()[name]
        try:
            if not isinstance(value, str):
                value = setting.checked(self, value)
            else:
                value = setting.checked(self, setting.parse(value.strip())) if value.strip() else None
        except InputError as error:
            return str(error)
        self.choose({name: value}, keep)
        return ""

    def configure(self, values: Mapping[str, Any]) -> None:
        """Like `apply`, but raises InputError if a value is bad."""
        if problems := self.apply(values):
            raise InputError(" ".join(problems))

    def restore(self, changes: Mapping[str, str]) -> list[str]:
        """Like `apply`, but every setting that is not named returns to its default."""
        return self.apply(dict.fromkeys(self.changed(), "") | dict(changes))

    def changed(self) -> dict[str, str]:
        """The settings that the user has set, as text that `apply` takes back."""
        texts = {}
        for name, setting in self.settings().items():
            if (value := self.chosen.get(name)) is not None:
                with suppress(InputError):
                    value = setting.value(self)
                texts[name] = setting.format(value)
        return texts

    def copy(self) -> Self:
        """The same settings and results, to be changed without touching this model."""
        other = type(self)()
        other.choose(self.chosen)
        other.stages = dict(self.stages)
        return other
