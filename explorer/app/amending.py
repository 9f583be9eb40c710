"""Which of a page's settings hold when its data set is named, joined, read or prepared otherwise."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from explorer.pages import PageModel
from explorer.reactive.choices import Earlier, Several
from explorer.reactive.settings import Setting
from explorer.sources.axis_names import NAMING_OPTIONS
from explorer.sources.data_sets import CURVES, JOIN_OPTIONS, DataSet
from explorer.sources.renaming import amended, new_names, renamed
from explorer.stats.checks import InputError


def amended_settings(
    page: type[PageModel], settings: Mapping[str, str], before: DataSet, after: DataSet
) -> dict[str, Any]:
    """The page had `settings` when it showed `before`. They all hold if the numbers are the same.

    Otherwise those that belong to the data are dropped, but for the choices that go by name.
    """
    # A join gives a page for tables another table.
    describing = [*NAMING_OPTIONS, *(JOIN_OPTIONS if page.source.forms == (CURVES,) else ())]
    descriptions = {name: after.option(name) for name in describing}
    has_same_numbers, names = amended(before, descriptions) == after, new_names(before, after)
    data_set = after
    with suppress(KeyError, InputError):  # a project's settings may have been edited
        if has_same_numbers:  # what the page's own settings add to the data must not be in their name as well
            data_set = amended(DataSet.parse(settings["data"]), descriptions)
    lasting: dict[str, Any] = {}
    for name, setting in page.settings().items():
        is_named = setting.goes_by_name and name not in page.source.decides
        if name in settings and (has_same_numbers or is_named or "data" not in setting.reset_by):
            lasting[name] = _carried(setting, settings[name], names)
    return lasting | {"data": str(data_set)}


def _carried(setting: Setting, text: str, names: Mapping[str, str]) -> Earlier | str:
    if not setting.goes_by_name:
        return text
    if isinstance(setting, Several):
        return Earlier(setting.format([renamed(choice, names) for choice in setting.parse(text)]))
    return Earlier(renamed(text, names))


def settings_to_show(model: PageModel, text: str) -> dict[str, Any]:
    """The changes that give an open page these data, which may be its present ones in another state."""
    with suppress(InputError):
        present, wanted = model.data_sets().get("data"), DataSet.parse(text)
        if present and present != wanted and present.digest and present.digest == wanted.digest:
            with suppress(InputError):  # the settings may leave no curves
                present = model.source.shown or present
            return amended_settings(type(model), model.address(), present, wanted)
    return {"data": text}
