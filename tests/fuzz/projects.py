"""The property of a saved project. It takes a random generator, and raises if it does not hold."""

import io
import json
from pathlib import Path

from explorer.app.export.remaking import OUR_FAULT as REPORT_FAULT, remade_report
from explorer.app.session import OUR_FAULT as PAGE_FAULT
from explorer.sources.data_sets import OPTIONS
from explorer.sources.project import INDEX, is_project, open_project, saved_project
from explorer.sources.workspace import Workspace
from explorer.stats.checks import InputError
from tests.fuzz.formats import damaged, unzipped, zipped
from tests.fuzz.links import SCRAPS
from tests.fuzz.writing import pick
from tests.workspace.visiting import Tab

SAVED = [path.read_bytes() for path in sorted((Path(__file__).parents[1] / "workspace").glob("*.zip"))]
ODD_ENTRIES = [None, True, -1, 1e999, 10**30, "", "\ud800", [], {}, [[]], {"": {}}]
PAGES = ["data", "fpca", "spline", "mahalanobis"]


def a_damaged_project_opens_or_changes_nothing(rng):
    """Once open, it shows its pages, makes its report and can be saved, or else says why not."""
    content, workspace = pick(rng, SAVED), Workspace()
    content = damaged(content, rng) if rng.random() < 0.3 else _edited(content, rng)
    if not is_project(io.BytesIO(content)):
        return
    try:
        open_project(workspace, io.BytesIO(content), "mine.zip")
    except InputError:
        assert (workspace.used(), workspace.visits(), workspace.report().entries) == (0, [], ())
        return
    tab = Tab(pick(rng, PAGES), workspace)
    assert PAGE_FAULT not in tab.frame.answer
    f"{tab.frame.answer} {tab.address} {tab.titles}".encode()  # as it must be on its way to the browser
    if workspace.report().entries and rng.random() < 0.2:
        assert not any(REPORT_FAULT in problem for problem in remade_report(workspace, "py").problems)
    open_project(again := Workspace(), io.BytesIO(saved_project(workspace)), "again.zip")
    assert again.listing() == workspace.listing()


def _edited(content, rng):
    members = unzipped(content)
    index = json.loads(members[INDEX])
    for _ in range(pick(rng, [1, 1, 2, 3])):
        places = list(_places(index))
        holder, key = pick(rng, places)
        scrap = "".join(pick(rng, SCRAPS) for _ in range(pick(rng, [1, 1, 3])))
        match rng.integers(6):
            case 0:
                del holder[key]
            case 1:
                holder[key] = json.loads(json.dumps(pick(rng, ODD_ENTRIES)))
            case 2:
                other, its_key = pick(rng, places)
                holder[key] = json.loads(json.dumps(other[its_key]))
            case 3 if options := [
                own[at] for own, at in places if at == "options" and isinstance(own[at], dict)
            ]:
                pick(rng, options)[pick(rng, OPTIONS)] = scrap
            case 4 if isinstance(holder[key], str):
                holder[key] += pick(rng, [scrap, f";{pick(rng, OPTIONS)}={scrap}"])
            case _:
                holder[key] = scrap
    return zipped(members | {INDEX: json.dumps(index).encode()}, rng)


def _places(holder):
    """Every entry of some JSON, as its list or dictionary and its key."""
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])
