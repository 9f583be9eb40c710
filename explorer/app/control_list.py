"""Which controls a frame has, in which order, and which of them are folded away."""

from typing import Any

from explorer.pages import PageModel
from explorer.stats.checks import InputError

Control = dict[str, Any]
FEWEST_OPTIONS = {"tabs": 2, "several": 1}  # with fewer, there is nothing to choose


def list_controls(model: PageModel, shown: set[str], before: list[Control]) -> list[Control]:
    """Those of the settings `shown`, and the tab's own. If the data allow no tab, the order stays as `before`."""
    try:
        headline, *others = model.tab.controls or ("",)
        shown = shown | set(model.tab.always_shown)
    except InputError:
        headline, *others = [control["name"] for control in before if not control["folded"]] or ["data"]
    in_view = [headline, *others] if "view" in [headline, *others] else [headline, "view", *others]
    if "channel" not in in_view:  # it is as much a part of the choice of data as the file is
        in_view.insert(in_view.index("data") + 1 if "data" in in_view else len(in_view), "channel")
    return _described(model, shown, in_view)


def data_control(model: PageModel) -> list[Control]:
    """The only control of a page whose data are not here."""
    return _described(model, {"data"}, ["data"])


def with_own_files(model: PageModel, controls: list[Control]) -> list[Control]:
    """Another visitor's controls, with this visitor's files in each choice of data."""
    settings = model.settings()
    return [
        control | settings[control["name"]].control(model) if control["kind"] == "data" else control
        for control in controls
    ]


def _described(model: PageModel, shown: set[str], in_view: list[str]) -> list[Control]:
    settings, set_aside, controls = model.settings(), model.set_aside(), []
    in_view = [name for name in in_view if name not in set_aside]
    for name in dict.fromkeys([*in_view, *settings]):
        if name in shown and name in settings and (control := _control(model, name)):
            label, help_text = model.wording(name)
            controls.append(
                control
                | {
                    "name": name,
                    "label": label,
                    "help": help_text,
                    "folded": name not in in_view,
                    "changed": name in model.chosen,
                    # More settings opens for it. Moving it out would pull a slider from under the pointer.
                    "unfolds": name in set_aside and name in model.chosen,
                }
            )
    return controls


def _control(model: PageModel, name: str) -> Control | None:
    setting, chosen = model.settings()[name], model.chosen.get(name)
    try:
        control = setting.control(model)
    except InputError:
        return None if chosen is None else {"kind": "text", "text": setting.format(chosen), "hint": ""}
    fewest = FEWEST_OPTIONS.get(control["kind"])
    return None if fewest and len(control["options"]) < fewest else control
