"""A figure for the static site: its words as HTML, which wraps on any screen, and its plot as a small picture."""

import io
from dataclasses import replace
from hashlib import sha256

from PIL import Image

from explorer.app.export.slider_frames import Drawings
from explorer.plots.captions import caption
from explorer.plots.figures import Figure
from explorer.plots.paper import Size, picture
from explorer.plots.text import plain_text

PIXELS_ACROSS = 640
# In inches. At the width of a phone, the labels are then 11 pixels high.
SIZE = (4, 3)
# Smaller type for an axis with long or many names, which would otherwise be cut short.
ROOMY_SIZE, LONGEST_NAME, MOST_NAMES = (5.4, 4.05), 16, 12


class Cards(Drawings[dict[str, str]]):
    """The figures of one page. `files` has their pictures, by their addresses."""

    def __init__(self, folder: str) -> None:
        super().__init__(self._card)
        self.files: dict[str, bytes] = {}
        self._folder, self._plots = folder, Drawings(self._plot_address)

    def _card(self, figure: Figure) -> dict[str, str]:
        card = {"name": figure.name, "title": plain_text(figure.title), "words": caption(figure)}
        if figure.is_plot:
            unlabelled = [replace(layer, label="") for layer in figure.layers]
            bare = replace(figure, title="", note="", hint="", color_bar=None, layers=unlabelled)
            card["picture"] = self._plots.drawn[self._plots.number_of(bare)]
        return card

    def _plot_address(self, figure: Figure) -> str:
        size = size_for(figure)
        content = _as_webp(picture(figure, "png", size, dpi=round(PIXELS_ACROSS / size[0])))
        # Named by its content, so that a browser never keeps an earlier site's picture in its place.
        address = f"{self._folder}/{sha256(content).hexdigest()[:12]}.webp"
        self.files[address] = content
        return address


def size_for(figure: Figure) -> Size:
    names = [name for axis in (figure.x, figure.y) for name in (axis.ticks or {}).values()]
    is_crowded = len(names) > MOST_NAMES or any(len(name) > LONGEST_NAME for name in names)
    return ROOMY_SIZE if is_crowded else SIZE


def _as_webp(png: bytes) -> bytes:
    """A few lines are smallest as exact pixels of few colours, and a crowd of curves as a photograph."""
    image = Image.open(io.BytesIO(png)).convert("RGB")
    exact, photograph = io.BytesIO(), io.BytesIO()
    reduced = image.quantize(method=Image.Quantize.FASTOCTREE)
    # The reduction averages the paper with the palest marks, and it would show as a grey box.
    reduced.putpalette([255 if level > 251 else level for level in reduced.getpalette() or ()])
    reduced.save(exact, "webp", lossless=True, method=3, quality=50)
    image.save(photograph, "webp", quality=55)
    return min(exact.getvalue(), photograph.getvalue(), key=len)
