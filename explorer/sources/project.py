"""A workspace as one file: a zip of `project.json` and the original files. docs/data.md gives the format."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import PurePath
from typing import IO, Any

from explorer.data.files import DataFile, require_size
from explorer.data.packed import DAMAGE
from explorer.data.room import allowance, require_room
from explorer.sources.contents import Contents
from explorer.sources.data_sets import DataSet
from explorer.sources.loading import measured
from explorer.sources.report import Report
from explorer.sources.workspace import MOST_DATA_SETS, Kept, Visit, Workspace, digest_of, names_within
from explorer.stats.checks import InputError
from explorer.stats.words import count

FORMAT, VERSION = "FDA Explorer project", 1
INDEX = "project.json"
MOST_BYTES = 2_000_000_000  # unpacked
MOST_INDEX_BYTES = 20_000_000
MOST_VISITS = 2000


def require_upload_size(name: str, size: int) -> None:
    """A zip may be a project, which holds several files."""
    if not (name.lower().endswith(".zip") and size <= MOST_BYTES):
        require_size(name, size)


def is_project(source: str | PathLike[str] | IO[bytes]) -> bool:
    with suppress(*DAMAGE), zipfile.ZipFile(source) as archive:
        return INDEX in archive.namelist()
    return False


def saved_project(workspace: Workspace) -> bytes:
    listed: list[dict[str, Any]] = []
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, kept in enumerate(workspace.listing().values(), 1):
            data_set = kept.data_set
            if kept.is_released:
                raise InputError(
                    f"The server has let go of {data_set.name}: load it again, or remove it, and then save."
                )
            if not isinstance(file := workspace.origin(data_set), DataFile):
                raise InputError(
                    "A project holds files, and these data came from Python: save them from there."
                )
            files = []
            for index, (name, content) in enumerate(_named_contents(file), 1):
                files.append({"name": name, "path": f"data/{number}/{index}/{PurePath(name).name}"})
                archive.writestr(files[-1]["path"], content)
            about = {"name": data_set.name, "digest": data_set.digest, "options": dict(data_set.options)}
            listed.append(about | {"files": files, "is_bundle": bool(file.parts)})
        pages = [
            {"page": visit.page, "data_set": str(visit.data_set or ""), "settings": dict(visit.settings)}
            for visit in workspace.visits()
        ]
        contents = {"format": FORMAT, "version": VERSION, "data_sets": listed, "pages": pages}
        if (report := workspace.report()) != Report():
            contents["report"] = report.as_json()
        archive.writestr(INDEX, json.dumps(contents, indent=1))
    return packed.getvalue()


def _named_contents(file: DataFile) -> list[tuple[str, bytes]]:
    """Without the folders above the data, which are nobody else's business."""
    if not file.parts:
        return [(file.title, file.content)]
    return [(name, part.content) for name, part in zip(names_within(file), file.parts, strict=True)]


def open_project(workspace: Workspace, source: str | PathLike[str] | IO[bytes], name: str) -> str:
    """Adds all its data sets, or none, and says so. One that is here with other options stays beside them."""
    with _unless_damaged(name), zipfile.ZipFile(source) as archive:
        index = _index(archive, name)
        unpacked = sum(
            archive.getinfo(file["path"]).file_size for entry in index["data_sets"] for file in entry["files"]
        )
        if unpacked > MOST_BYTES or len(index["data_sets"]) > MOST_DATA_SETS:
            raise InputError(
                f"A project's limits are {MOST_BYTES / 1e6:,.0f} MB and {MOST_DATA_SETS} data sets."
            )
        with allowance(workspace.share()):
            require_room(unpacked)
        files = dict(_data_set(archive, entry) for entry in index["data_sets"])
        visits = [_visit(entry) for entry in index["pages"][-MOST_VISITS:]]
        report = Report.from_json(index["report"]) if "report" in index else Report()
    # Before anything is kept, since the two together may be too long.
    added = len(workspace.report().extended_by(report).entries) - len(workspace.report().entries)
    newcomers = [_read_once(data_set, file, workspace) for data_set, file in files.items()]
    origins = {data_set.digest: file for data_set, file in files.items()}
    told = [f"Opened {name}, with {count(len(files), 'data set')} and the settings of its pages."]
    listing = workspace.listing()
    for saved, file in files.items():
        own = listing.get(saved.digest)
        if own is not None and own.data_set.options and own.data_set.options != saved.options:
            aside = workspace.another_of(
                own.data_set, own.data_set.name, [kept.data_set for kept in newcomers]
            )
            newcomers.insert(0, replace(own, data_set=aside, is_released=False))
            origins[aside.digest] = file
            told.append(f"{own.data_set.name}, as you had it, is now {aside.name}.")
    workspace.keep(*newcomers, origins=origins)
    workspace.resume(visits)
    workspace.edit_report(partial(Report.extended_by, other=report))
    if added:
        told.append(f"The report has gained {added} {'analyses' if added > 1 else 'analysis'}.")
    return " ".join(told)


def _index(archive: zipfile.ZipFile, name: str) -> Any:
    if archive.getinfo(INDEX).file_size > MOST_INDEX_BYTES:
        raise ValueError
    index = json.loads(archive.read(INDEX))
    json.dumps(index, ensure_ascii=False).encode()  # JSON can spell half of a letter, which no page can show
    if index["format"] != FORMAT:
        raise ValueError
    if index["version"] > VERSION:
        raise InputError(f"{name} was saved by a newer version of FDA Explorer: upgrade to open it.")
    return index


def _data_set(archive: zipfile.ZipFile, entry: Any) -> tuple[DataSet, DataFile]:
    parts = [DataFile(str(file["name"]), archive.read(file["path"])) for file in entry["files"]]
    file = DataFile(str(entry["name"]), parts=tuple(parts)) if entry["is_bundle"] else parts[0]
    require_size(file.name, file.size)
    named = replace(DataSet.parse(f"file@{entry['digest']}"), name=str(entry["name"]), options=())
    if digest_of(file) != named.file_digest:
        raise ValueError
    return named.with_options(_texts(entry["options"])), file


def _visit(entry: Any) -> Visit:
    data_set = DataSet.parse(entry["data_set"]) if entry["data_set"] else None
    return Visit(str(entry["page"]), data_set, _texts(entry["settings"]))


def _texts(mapping: Any) -> dict[str, str]:
    return {name: str(text) for name, text in mapping.items()}


def _read_once(data_set: DataSet, file: DataFile, workspace: Workspace) -> Kept:
    """A file that no longer reads with its options is kept all the same, so that they can be changed."""
    try:
        return measured(Contents(data_set, replace(file), None, workspace.share()))
    except InputError:
        return Kept(data_set, file.size, "a file that cannot be read with its options")


@contextmanager
def _unless_damaged(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*DAMAGE, LookupError, TypeError, AttributeError):
        raise InputError(
            f"{name} is not a whole project of FDA Explorer: it has been damaged or edited."
        ) from None
