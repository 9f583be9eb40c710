"""What a page opens on, when its address does not say."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from explorer.app.amending import amended_settings
from explorer.pages import PageModel
from explorer.sources.data_sets import CURVES, DIGEST_LENGTH, DataSet
from explorer.sources.workspace import Kept, Visit, Workspace
from explorer.stats.checks import InputError

# In a link from page to page, it names the data set that follows the visitor.
FOLLOWED = "with"
# In a search result, it puts the visitor's latest data, if they have any, in place of the example.
LATEST = "latest"
# What `data=own` means to a visitor who has no data.
UNNAMED = DataSet("an uploaded file", "0" * DIGEST_LENGTH)


def opening_settings(page: type[PageModel], workspace: Workspace, asked: Mapping[str, str]) -> dict[str, Any]:
    """A link that has settings means the page's example, or the file that the server was started with.

    A bare one goes on with the visitor's own data, as they last had them on this page.
    """
    settings = {name: text for name, text in asked.items() if name != FOLLOWED}
    listing, visits = workspace.listing(), workspace.visits()
    if settings.get("data") == "own":
        settings["data"] = str(opening_data(page.source.forms, listing, visits) or UNNAMED)
    if asked.get(FOLLOWED) == LATEST:
        data_set = opening_data(page.source.forms, listing, visits)
        return settings | ({} if data_set is None else {"data": str(data_set)})
    if "data" in settings:
        return settings
    if settings:
        common = {digest: kept for digest, kept in listing.items() if kept.is_common}
        data_set = opening_data(page.source.forms, common, visits)
        return ({} if data_set is None else {"data": str(data_set)}) | settings
    earlier = [visit for visit in visits if visit.page == page.page_name()]
    if FOLLOWED not in asked and workspace.is_to_resume(page.page_name()):
        kept = listing.get(earlier[-1].place[1])  # another page may have prepared the data since
        return _resumed(page, earlier[-1], None if kept is None else kept.data_set)
    data_set = opening_data(page.source.forms, listing, visits)
    with suppress(KeyError, InputError):
        data_set = DataSet.parse(asked[FOLLOWED]) if page.source.forms else None
    if data_set is None:
        return {}
    same = [visit for visit in earlier if visit.data_set and visit.data_set.digest == data_set.digest]
    return _resumed(page, same[-1], data_set) if same else {"data": str(data_set)}


def opening_data(
    forms: Sequence[str], listing: Mapping[str, Kept], visits: Sequence[Visit]
) -> DataSet | None:
    """Of those in one of these forms, the one that was last on show."""
    digests = [*listing, *(visit.place[1] for visit in visits)]
    for kept in (listing[digest] for digest in reversed(digests) if digest in listing):
        if kept.data_set.form in forms or (kept.opens_as_curves and CURVES in forms):
            return kept.data_set
    return None


def _resumed(page: type[PageModel], visit: Visit, data_set: DataSet | None) -> dict[str, Any]:
    """The data may have been amended since, on another page."""
    if data_set is None or visit.data_set is None or data_set == visit.data_set:
        return dict(visit.settings)
    return amended_settings(page, visit.settings, visit.data_set, data_set)
