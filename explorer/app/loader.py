"""The one way in for a visitor's files. Until one has been read, the page and the workspace stay as they are.

The browser remembers which data set its dialog shows, so nothing here has to move with a page to a worker.
"""

import io
import logging
from contextlib import suppress
from dataclasses import replace
from typing import Any

from explorer.app.amending import amended_settings, settings_to_show
from explorer.app.loader_dialog import dialog, refusal
from explorer.app.naming_boxes import as_options
from explorer.app.opening import opening_settings
from explorer.data.files import require_size
from explorer.data.joining import names_curves
from explorer.data.options import asks_about_trials
from explorer.pages import PageModel
from explorer.sources.axis_names import NAMING_OPTIONS
from explorer.sources.contents import Contents
from explorer.sources.data_choice import DataChoice
from explorer.sources.data_sets import CURVES, FORMS, TABLE, DataSet
from explorer.sources.loading import (
    in_form,
    is_plainly_curves,
    may_be_long_table,
    measured,
    with_likely_channels,
    with_likely_form,
)
from explorer.sources.project import is_project, open_project
from explorer.sources.renaming import amended
from explorer.sources.rereading import DEPENDENTS, beside, other_part, still_prepared
from explorer.sources.workspace import Visit, Workspace
from explorer.stats.checks import InputError
from explorer.ui.requests import Load, Uploaded

log = logging.getLogger(__name__)

Reply = dict[str, Any]

OUR_FAULT = "The file could not be read, through a fault in FDA Explorer; the terminal has the details."


def received(workspace: Workspace, upload: Uploaded) -> Load | Uploaded:
    """Leaves the bytes in the workspace, and gives the request to read them; or else the upload, refused."""
    if isinstance(upload.file, InputError):
        return upload
    try:
        return Load("take", upload.setting, str(workspace.receive(upload.file)))
    except InputError as error:
        return Uploaded(upload.setting, error)


def _can_be_read(contents: Contents) -> bool:
    with suppress(InputError):
        return bool(measured(contents))
    return False


class Loader:
    def __init__(self, model: PageModel) -> None:
        self.model = model
        self._latest: Contents | None = None  # so that its file is not parsed again for each option

    @property
    def workspace(self) -> Workspace:
        return self.model.workspace

    def serve(self, request: Load | Uploaded) -> Reply:
        if isinstance(request, Uploaded):
            return refusal(str(request.file))
        actions = {"take": self._take, "preview": self._preview, "use": self._use, "remove": self._remove}
        try:
            data_set = DataSet.parse(request.data_set)
            for name, text in as_options(data_set, request.changes).items():
                data_set = amended(data_set, dict.fromkeys(DEPENDENTS.get(name, ()), "") | {name: text})
            return actions.get(request.action, self._cancel)(data_set, request.setting)
        except InputError as error:
            return refusal(str(error))
        except Exception:
            log.exception("The loader failed on %s", request)
            return refusal(OUR_FAULT)

    def _fetch(self, data_set: DataSet, *, alone: bool = False) -> Contents:
        """With `alone`, a joined table need not be there."""
        contents = Contents.fetch(data_set.with_options({"join": ""}) if alone else data_set, self.workspace)
        self._latest = replace(contents, data_set=data_set)
        return self._latest

    def _forms(self, setting: str) -> tuple[str, ...]:
        choice = self.model.settings().get(setting)
        return choice.forms(self.model) if isinstance(choice, DataChoice) else ()

    def _take(self, data_set: DataSet, setting: str) -> Reply:
        contents, listing = self._fetch(data_set, alone=True), self.workspace.listing()
        try:
            if is_project(packed := io.BytesIO(contents.origin.content)):
                self.workspace.discard(data_set.digest)
                return self._open_project(packed, data_set.name)
            require_size(data_set.name, contents.origin.size)
        except InputError:
            self._cancel(data_set, setting)
            raise
        needed = {part.digest: part for whole in self.model.data_sets().values() for part in whole.files}
        absent = [
            part for digest, part in needed.items() if digest not in listing or listing[digest].is_released
        ]
        released = [kept.data_set for kept in listing.values() if kept.is_released]
        # Those that were let go come last, since the workspace has their latest options.
        returning = {one.digest: one for one in [*absent, *released] if one.file_digest == data_set.digest}
        self._take_back(contents, list(returning.values()))
        if any(part.digest in returning for part in absent):
            self.workspace.discard(data_set.digest)
            return {"told": f"{data_set.name} is the file that this address names."}
        if proposal := self._proposed_join(contents, setting):
            return proposal
        if data_set.digest not in listing:
            by_case = setting == "data" and self.model.source.by_case
            contents = with_likely_form(contents, self._forms(setting) or tuple(FORMS), by_case=by_case)
            contents = with_likely_channels(contents)
        try:
            reply = self._keep(contents, setting)
        except InputError as error:
            return self._dialog(contents, setting, error)
        if absent and setting == "data":
            reply["told"] += f" It is not the {absent[0].name} that the address named."
        return reply

    def _take_back(self, contents: Contents, data_sets: list[DataSet]) -> None:
        """These are all made from the file that has come."""
        if data_sets:
            read = [measured(replace(contents, data_set=data_set)) for data_set in data_sets]
            self.workspace.keep(*read, origins={data_set.digest: contents.origin for data_set in data_sets})

    def _proposed_join(self, contents: Contents, setting: str) -> Reply | None:
        """A table about the curves on show is kept as a table, and the dialog offers to join it to them."""
        with suppress(InputError):
            shown = self.model.source.shown
            if setting != "data" or not (shown and shown.digest and shown.form == CURVES):
                return None
            try:
                if is_plainly_curves(contents.reading()):
                    return None
            except InputError as error:
                if asks_about_trials(error):
                    return None
            table = in_form(contents, TABLE)
            join = dict.fromkeys(DEPENDENTS["join"], "") | {"join": str(table.data_set)}
            curves = self._fetch(shown, alone=True)
            joined = replace(curves, joined=table, data_set=shown.with_options(join))
            if shown.file_digest != table.data_set.file_digest and names_curves(
                table.table(), curves.unprepared()
            ):
                if may_be_long_table(contents) and not _can_be_read(joined):
                    return None
                self.workspace.keep(measured(table))
                offer = (
                    f"{table.data_set.name} was added as a table. Its rows name the curves of {shown.name}."
                )
                return self._dialog(joined, setting) | {"offer": offer, "verb": "Join"}
        return None

    def _open_project(self, packed: io.BytesIO, name: str) -> Reply:
        model, told = self.model, open_project(self.workspace, packed, name)
        problems = model.restore(opening_settings(type(model), self.workspace, {}))
        return {"told": " ".join([told, *problems])}

    def _preview(self, data_set: DataSet, setting: str) -> Reply:
        contents, known = self._fetch(data_set), self.workspace.listing().get(data_set.digest)
        reply = self._dialog(contents, setting)
        if known is not None and (part := other_part(contents, known.data_set)):
            reply |= {
                "offer": f"{part} becomes a data set of its own, beside {data_set.name}.",
                "verb": "Add",
            }
        elif known is not None and data_set.joined not in (None, known.data_set.joined):
            reply["verb"] = "Join"
        return reply

    def _dialog(self, contents: Contents, setting: str, error: InputError | None = None) -> Reply:
        return dialog(contents, setting, self.workspace.listing(), error)

    def _use(self, data_set: DataSet, setting: str) -> Reply:
        contents, dropped = self._fetch(data_set), ""
        try:
            known = self.workspace.listing().get(data_set.digest)
            if setting == "data" and self._is_renamed(data_set):
                reply = self._rename(contents)
            elif known is None:
                reply = self._keep(contents, setting)
            elif part := other_part(contents, known.data_set):
                reply = self._keep(beside(contents, part, self.workspace), setting)
            else:
                reread, dropped = still_prepared(contents, known.data_set, self.workspace)
                reply = self._keep(reread, setting)
        except InputError as error:
            return self._dialog(contents, setting, error)
        return reply | {"told": reply["told"] + dropped}

    def _is_renamed(self, data_set: DataSet) -> bool:
        """Whether it differs from the data on show in nothing but names. A sample can differ in nothing else."""
        with suppress(InputError):
            shown, names = self.model.source.shown, {name: data_set.option(name) for name in NAMING_OPTIONS}
            if not data_set.digest or (shown and shown != data_set and amended(shown, names) == data_set):
                return "data" in self.model.settings()
        return False

    def _rename(self, contents: Contents) -> Reply:
        data_set, kept, settings = contents.data_set, measured(contents), self.model.address()
        if data_set.digest:
            self.workspace.keep(kept)
        chosen = DataSet.parse(settings["data"])
        if (chosen.name, chosen.digest) != (data_set.name, data_set.digest):  # the page has moved on
            chosen, settings = data_set, {"data": str(data_set)}
        named = amended(chosen, {name: data_set.option(name) for name in NAMING_OPTIONS})
        problems = self.model.apply(amended_settings(type(self.model), settings, chosen, named))
        return {"told": " ".join([f"{data_set.name} has these names on every page.", *problems])}

    def _keep(self, contents: Contents, setting: str) -> Reply:
        data_set, kept = contents.data_set, measured(contents)
        is_further = data_set.digest != data_set.file_digest
        self.workspace.keep(kept, origins={data_set.digest: contents.origin} if is_further else {})
        joined = "" if data_set.joined is None else f", with {data_set.joined.name} joined to them"
        told = f"Read {data_set.name} as {kept.summary}{joined}."
        if setting == "data":
            self.workspace.note(Visit("", data_set, {}))  # so that the next page opens on it
        if data_set.form not in self._forms(setting) and TABLE not in self._forms(setting):
            told += " This page has no use for it, and those that do will open on it."
        elif problems := self._show(data_set, setting):
            told = " ".join([told, *problems])
        return {"told": told, "data": str(data_set), "name": setting}

    def _show(self, data_set: DataSet, setting: str) -> list[str]:
        model, text = self.model, str(data_set)
        return model.apply(settings_to_show(model, text) if setting == "data" else {setting: text})

    def _cancel(self, data_set: DataSet, setting: str) -> Reply:
        self.workspace.discard(data_set.digest)
        self._latest = None
        return {}

    def _remove(self, data_set: DataSet, setting: str) -> Reply:
        self.workspace.remove(data_set.digest)
        using = [name for name, chosen in self.model.data_sets().items() if chosen.digest == data_set.digest]
        self.model.apply(dict.fromkeys(using, ""))
        self.model.stages.clear()
        return self._cancel(data_set, setting)
