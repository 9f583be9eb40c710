"""Each folder here is a page: `model.py` has its settings and stages, and each other module may add a tab."""

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar, Generic, Self, TypeVar, get_args

import numpy as np

from explorer.plots.figures import Board
from explorer.plots.text import rich
from explorer.reactive import Choice, Wording
from explorer.reactive.model import Model, Part
from explorer.reactive.reads import recording
from explorer.sources.bringing import brought, with_reading_options
from explorer.sources.contents import Contents
from explorer.sources.data_choice import DataChoice
from explorer.sources.data_sets import DataSet
from explorer.sources.source import Source
from explorer.sources.workspace import Workspace
from explorer.stats.checks import InputError
from explorer.stats.result_tables import ResultTable, key_figures_table
from explorer.stats.results import Result

ModelType = TypeVar("ModelType", bound="PageModel")


def _words(class_name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "-", class_name).lower()


def tab_choice(doc: str, *, default: Any = None, label: str = "Show", **common: Any) -> Choice:
    """The setting `view`. A page with several tabs that does not declare it gets a plain one."""

    def available(model: "PageModel") -> dict[str, str]:
        return {name: tab.title for name, tab in model.tabs.items() if tab.available}

    return Choice(default, available, buttons=True, label=label, doc=doc, **common)


class PageModel(Model):
    """The settings and stages that a page's tabs share. `workspace` has the visitor's data sets."""

    question: ClassVar[str] = ""
    title: ClassVar[str]
    chapter: ClassVar[str]
    position: ClassVar[int]  # within the chapter
    has_own_workers: ClassVar[bool] = False  # then the server need not move it to a worker process

    source = Source()
    declared_tabs: ClassVar[dict[str, "Tab"]] = {}

    def __init__(self, workspace: Workspace | None = None, /, **settings: Any) -> None:
        if not self.declared_tabs:
            raise TypeError(
                f"{type(self).__name__} has no tab: define a subclass of Tab[{type(self).__name__}]."
            )
        self.workspace = Workspace() if workspace is None else workspace
        super().__init__()
        self.configure(settings)

    @classmethod
    def page_name(cls) -> str:
        """As in its address: NearPerfectModel is `near-perfect`."""
        return _words(cls.__name__.removesuffix("Model"))

    @classmethod
    def add_tab(cls, tab: "Tab") -> None:
        tabs = cls.declared_tabs | {tab.name: tab}
        cls.declared_tabs = dict(sorted(tabs.items(), key=lambda named: named[1].position))
        if len(tabs) > 1 and "view" not in cls.setting_names:
            cls.param.add_parameter("view", tab_choice("What the page shows."))
            cls.setting_names += ("view",)
        cls.hold(tab)

    @property
    def tabs(self) -> dict[str, Any]:
        return {name: tab.of(self) for name, tab in self.declared_tabs.items()}

    @property
    def tab(self) -> Any:
        """The one on show."""
        tabs = self.declared_tabs
        return (tabs[self.view] if len(tabs) > 1 else next(iter(tabs.values()))).of(self)  # type: ignore[attr-defined]

    def configure(self, values: Mapping[str, Any]) -> None:
        """A program may also give Curves, a DataFrame or the path of a file, which a link may not."""
        with brought(self, values) as named:
            super().configure(named)

    def apply(self, changes: Mapping[str, Any]) -> list[str]:
        try:
            return super().apply(with_reading_options(self, changes))
        except InputError as error:
            return [str(error)]

    def reset(self, *names: str) -> None:
        """Returns these settings to their defaults; or else all, but for the choice of your own data."""
        own = self.data_sets().keys() & {"data"}
        if names := names or tuple(self.changed().keys() - own):
            super().reset(*names)

    def copy(self) -> Self:
        other = super().copy()
        other.workspace = self.workspace
        return other

    def address(self) -> dict[str, str]:
        """The settings for a link. They name even the default data, which another visitor's page might not open on."""
        data = self.settings().get("data")
        return ({} if data is None else {"data": data.value(self)}) | self.changed()

    def data_sets(self) -> dict[str, DataSet]:
        """Those that are chosen, by the name of their setting."""
        choices = {
            name: setting for name, setting in self.settings().items() if isinstance(setting, DataChoice)
        }
        return {name: data_set for name, setting in choices.items() if (data_set := setting.data_set(self))}

    def contents_of(self, name: str) -> Any:
        """The Contents of the data set that this setting names, or None."""
        data_set = self.param[name].data_set(self)
        return None if data_set is None else Contents.fetch(data_set, self.workspace)

    def wording(self, name: str) -> Wording:
        """The label and help of a setting, which for one of the simulation's depend on the data."""
        setting = self.settings()[name]
        if (real := setting.on_real_data) is not None:
            with recording(), suppress(InputError):
                if self.tab.uses_data and not self.source.simulated:
                    return Wording(real.label, setting.evaluate(real.doc, self))
        return Wording(str(setting.label), setting.doc)

    def set_aside(self) -> set[str]:
        """The simulation's controls on a visitor's own data, but for the one that the tab is about."""
        with recording(), suppress(InputError):
            if self.source.is_own and self.tab.uses_data:
                names = {name for name, setting in self.settings().items() if setting.on_real_data}
                return names - set(self.tab.controls[:1])
        return set()

    def answer(self) -> str:
        """The tab's sentence, and then the design that its numbers rest on."""
        with recording():
            answer, design = self.tab.answer(), self.tab.design_sentence()
        return rich("{} {}", answer, design) if design else answer

    def results(self) -> dict[str, Any]:
        """The numbers of the tab on show, as `fda-explorer run` prints them."""
        with recording():
            return self.tab.results()

    def tables(self) -> list[ResultTable]:
        """The tables of the tab on show, and then its key figures."""
        with recording():
            tables = [*self.tab.tables(), key_figures_table(self.tab.key_figures)]
        # Only while recording does an automatic setting read as automatic, and columns are made later.
        return [replace(table, make=recording()(table.make)) for table in tables]

    def method_description(self) -> str:
        with recording():
            return self.tab.method_description()


class PagePart(Part, Generic[ModelType]):
    """Settings and stages that belong together, which a page's model holds as an attribute."""

    model: ModelType

    @property
    def source(self) -> Any:
        return self.model.source


class Tab(PagePart[ModelType], ABC):
    """One view of a page. A subclass of `Tab[SomeModel]` that defines the abstract methods joins that page.

    It may declare settings and stages of its own.
    """

    name: str  # the value of `view`; by default "scree" for a class ScreeTab
    position = 1
    # These may be properties.
    title: Any  # on its button; by default "Scree"
    question: Any = property(lambda tab: tab.model.question)  # the heading, if it is not the page's
    random_parts: Any = ""  # what the seed decides on real data, such as "the folds"
    available: Any = True
    # The controls in view, the headline first. The other settings that the tab depends on are folded away, and a
    # control that it does not depend on is hidden, unless it is `always_shown`, as for what a click will add.
    controls: Any = ()
    always_shown: Any = ()
    has_results: Any = True  # if not, the board says why, and only its figures can be exported
    shortfall: Any = ""  # what `results` lack although it was asked for; the command then refuses
    uses_data = True  # if not, it makes up its own, whichever data the page has
    exports_when_stopped = False  # whether `results` can tell of work that the user has stopped

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if not inspect.isabstract(cls):
            bases = [base for parent in cls.__mro__ for base in getattr(parent, "__orig_bases__", ())]
            pages = [page for base in bases for page in get_args(base) if isinstance(page, type)]
            if not pages:
                raise TypeError(
                    f"Name the page of {cls.__name__}, as in class {cls.__name__}(Tab[SomeModel])."
                )
            words = _words(cls.__name__.removesuffix("Tab"))
            cls.name = vars(cls).get("name", words)
            cls.title = vars(cls).get("title", words.replace("-", " ").capitalize())
            pages[0].add_tab(cls())  # type: ignore[attr-defined]

    @property
    def heading(self) -> Any:
        """In a report. A tab whose title needs the buttons beside it to be understood gives its own."""
        page = self.model.title
        return page if len(self.model.declared_tabs) == 1 or self.title == page else f"{page}: {self.title}"

    @abstractmethod
    def formula(self) -> str:
        """In LaTeX."""

    @abstractmethod
    def answer(self) -> str: ...

    @abstractmethod
    def board(self) -> Board: ...

    @abstractmethod
    def results(self) -> dict[str, Any]:
        """The tab's numbers, for the command line's JSON and the script."""

    def conclusion(self) -> str:
        """The answer as a report gives it. A tab whose answer speaks of the page or its controls overrides this."""
        return self.answer()

    def findings(self) -> Sequence[Result | None]:
        """The library's results that the board shows, or None for one that is not ready.

        The tab's tables, key figures and method are theirs, unless it overrides those.
        """
        return ()

    def tables(self) -> Sequence[ResultTable]:
        """It is called for every frame, so only a table's `make` may compute what the board has not."""
        return [table for result in self._ready_findings() for table in result.tables()]

    def reported_tables(self) -> Sequence[ResultTable]:
        """In the order of a report, which always shows the first."""
        return self.tables()

    def key_figures(self) -> Mapping[str, Any]:
        if findings := self._ready_findings():
            return {name: value for result in findings for name, value in result.key_figures().items()}
        return {name.replace("_", " "): value for name, value in self.results().items() if np.isscalar(value)}

    def method_description(self) -> str:
        return " ".join(
            dict.fromkeys(result.method_description() for result in self._ready_findings())
        ).strip()

    def _ready_findings(self) -> list[Result]:
        return [result for result in self.findings() if result is not None]

    def caption(self) -> str:
        return self.source.caption()

    def hint(self) -> str:
        """What the visitor might do about the data. A page shows it after the caption, and a report does not."""
        return ""

    def design_sentence(self) -> str:
        told = self.source.design_sentence()
        return told and f"{told} {self.source.override_sentence()}".strip()

    def on_gesture(self, gesture: Any) -> dict[str, object]:
        """The settings that a click, a drag or a loop on a figure changes."""
        return {}
