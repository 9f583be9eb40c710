"""Keeps an open page's address, its data and the visitor's workspace in step."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from explorer.app.amending import settings_to_show
from explorer.app.opening import FOLLOWED, opening_data
from explorer.data.samples import CURVE_SAMPLES
from explorer.pages import PageModel
from explorer.sources.data_sets import CURVES, DataSet
from explorer.sources.workspace import Kept, Visit
from explorer.ui.frame import Frame


@dataclass
class Whereabouts:
    """It is plain data, and moves with its page to a worker."""

    last_visit: Visit | None = None
    # The settings of an address whose file is not here. They can be checked only when it comes.
    awaited: dict[str, str] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)  # digests

    def go(self, model: PageModel, settings: Mapping[str, Any], *, afresh: bool = False) -> list[str]:
        """Applies the settings, and gives a sentence about each bad one."""
        if not afresh and settings.keys() == {"data"}:
            settings = settings_to_show(model, settings["data"])
        problems = model.restore(settings) if afresh else model.apply(settings)
        if afresh or "data" in settings:
            self.awaited = {}
            self._find_absent(model)
            if self.lacks_data(model):
                texts = {name: str(value) for name, value in settings.items()}
                self.awaited, problems = texts | {"data": model.address()["data"]}, []
        return problems

    def follow_workspace(self, model: PageModel) -> list[str]:
        """Since the last frame a file may have come, or gone."""
        self._find_absent(model)
        if not self.awaited or self.lacks_data(model):
            return []
        settings, self.awaited = self.awaited, {}
        present = model.data_sets().get("data")
        has_come = present is not None and present.digest == DataSet.parse(settings["data"]).digest
        return model.restore(settings) if has_come else []

    def _find_absent(self, model: PageModel) -> None:
        needed = {part.digest for data_set in model.data_sets().values() for part in data_set.files}
        listing = model.workspace.listing() if needed else {}
        absent = {digest for digest in needed if digest not in listing or listing[digest].is_released}
        if absent - self.absent:
            model.stages.clear()  # they would go on showing the data, and holding their memory
        self.absent = absent

    def lacks_data(self, model: PageModel) -> bool:
        data_set = model.data_sets().get("data") if self.absent else None
        return data_set is not None and any(part.digest in self.absent for part in data_set.files)

    def record(self, model: PageModel, frame: Frame) -> None:
        """Tells the workspace what the page shows, and the frame what the workspace has."""
        settings = self.awaited or model.address()
        frame.query, shown = as_query(settings), model.data_sets().get("data")
        if not frame.failure:
            shown = model.source.shown
            self._note(model, Visit(model.page_name(), shown if shown and shown.digest else None, settings))
        elif self.last_visit is not None and shown is not None and self.last_visit.place[1] == shown.digest:
            shown = (
                self.last_visit.data_set or shown
            )  # the settings leave no curves, so the last good ones stand
        listing = model.workspace.listing()
        frame.carry = _carry(model, shown, listing)
        frame.workspace = {
            "entries": listed(listing),
            "shown": str(shown) if shown and shown.digest and not self.lacks_data(model) else "",
            "nameable": "" if self.lacks_data(model) else _nameable(model, shown),
            "lacks": self.lacks_data(model),
        }

    def _note(self, model: PageModel, visit: Visit) -> None:
        last, self.last_visit = self.last_visit, visit
        if visit == last:
            return
        # Only a change made on this page counts, so that opening an old link undoes no later preparation.
        if last and last.data_set and visit.data_set and last.place == visit.place:
            decided = {name: visit.data_set.option(name) for name in model.source.decides}
            if any(text != last.data_set.option(name) for name, text in decided.items()):
                model.workspace.amend(visit.data_set.digest, decided)
        model.workspace.note(visit)


def as_query(settings: Mapping[str, str]) -> str:
    return urlencode(settings, safe=",:@;=")


def _carry(model: PageModel, shown: DataSet | None, listing: Mapping[str, Kept]) -> dict[str, str] | None:
    if shown is not None:
        return {"data": shown.form, "query": as_query({FOLLOWED: str(shown)})}
    if "data" not in model.settings():
        return None
    # A sample that the page would have opened on anyway gives way to the next page's own example.
    sample = model.address()["data"]
    is_picked = (
        sample != model.source.default_data or opening_data(model.source.forms, listing, []) is not None
    )
    return {"data": sample, "query": as_query({"data": sample})} if is_picked else None


def _nameable(model: PageModel, shown: DataSet | None) -> str:
    """The data on show, if the user can name their axes: their own, or a sample on a page for curves."""
    if shown is not None:
        return str(shown) if shown.digest or shown.name in CURVE_SAMPLES else ""
    sample = model.address().get("data", "")
    return sample if sample in CURVE_SAMPLES and model.source.forms == (CURVES,) else ""


def listed(listing: Mapping[str, Kept]) -> list[dict[str, Any]]:
    """The visitor's data sets, as the loader's dialog lists them."""
    return [_entry(kept) for kept in listing.values()]


def _entry(kept: Kept) -> dict[str, Any]:
    about = "let go for lack of memory: load it again" if kept.is_released else kept.summary
    return {
        "data": str(kept.data_set),
        "digest": kept.data_set.digest,
        "title": kept.data_set.title,
        "about": f"{about}; {max(kept.size / 1e6, 0.1):,.1f}\N{NO-BREAK SPACE}MB"
        if not kept.is_released
        else about,
        "here": not kept.is_released,
    }
