"""A page as one HTML file whose headline slider works offline, from frames drawn in advance."""

import time
from typing import Any

from markupsafe import escape

from explorer.app import site
from explorer.app.export.report_section import image_html, mathml
from explorer.app.export.slider_frames import Drawings, headline_slider, still_of, stops
from explorer.pages import PageModel
from explorer.plots.captions import caption
from explorer.plots.figures import Figure
from explorer.plots.paper import picture
from explorer.stats.checks import InputError
from explorer.stats.progress import report

STOPS = 17
# A slow page gets fewer frames, still over the slider's whole range.
MOST_SECONDS = 25


def handout_html(live: PageModel) -> str:
    model = live.copy()
    if (name := headline_slider(model)) is None:
        raise InputError("With these settings the page has no slider for a handout: export the report.")
    control, label = model.settings()[name].control(model), model.wording(name).label
    formula = mathml(model.tab.formula())
    deadline = time.monotonic() + MOST_SECONDS
    pictures = Drawings(_figure_html)
    frames: dict[float, dict[str, Any]] = {}
    for value in stops(control, STOPS):
        if len(frames) >= 3 and time.monotonic() > deadline:
            break
        report(len(frames) / (STOPS + 1))
        still = still_of(model, {name: value} if frames else {})
        frames[value] = {
            "text": f"{value:.6g}",
            "answer": escape(still.answer),
            "caption": escape(still.caption),
            "pictures": [pictures.number_of(figure) for figure in still.figures],
        }
    order = sorted(frames)
    return site.render(
        "handout.html",
        type(model),
        formula=formula,
        label=label,
        question=live.tab.question,
        frames=[frames[value] for value in order],
        start=order.index(control["value"]),
        pictures=pictures.drawn,
    )


def _figure_html(figure: Figure) -> str:
    if not figure.is_plot:
        return caption(figure)
    return image_html(picture(figure, "png", (5.2, 3.8), dpi=110), "image/png", figure.title)
