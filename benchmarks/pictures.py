"""Remakes the pictures of the gallery and the manual: python -m benchmarks.pictures [--only gallery|manual] [NAME ...]

The manual writes a picture as [![description](../pictures/NAME.png)](http://127.0.0.1:5006/PAGE?settings), and it is
taken of that page's figures. A NAME.gif is the whole page, while its first slider is dragged from end to end and back.
"""

import argparse
import io
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from explorer.app.catalogue import all_pages
from tests.browser import Visitor, chromium, serving
from tests.manual.links import APP, ROOT, Picture, all_pictures

# A tile has room for one figure: the page's first, unless another says more.
FIGURES = {
    "overview": "align",
    "fpca": "scores",
    "outliers": "departure",
    "mahalanobis": "curves",
    "near-perfect": "scores",
    "classify": "errors",
    "regression": "slope",
    "trajectories": "path",
    "align": "means",
    "clusters": "scores",
    "covariance": "surface",
    "common-pca": "scores",
    "groups": "means",
    "surfaces": "solid",
    "anova": "term-dur-bmi",
    "lasso": "path-l1",
    "fisher": "projections",
}
AS_TILE = """(card) => {
  card.style.cssText = "position: fixed; z-index: 5; inset: 200px; width: 440px; height: 250px; border: 0; border-radius: 0"
  card.querySelector("figcaption").style.display = "none"
}"""
TILE_WIDTH = 660
WINDOW = (1280, 720)
ANIMATION_STEPS = 16
STEP_MS, PAUSE_MS = 90, 1200
THUMB_RADIUS = 8
# A screenshot has no pointer, so one is drawn.
SHOW_POINTER = """() => {
  const ring = document.body.appendChild(document.createElement("div"))
  ring.style.cssText = `position: fixed; z-index: 99; width: 34px; height: 34px; margin: -17px; border-radius: 50%;
    border: 3px solid #d55e00; box-sizing: border-box; pointer-events: none`
  addEventListener("pointermove", ({ x, y }) => Object.assign(ring.style, { left: `${x}px`, top: `${y}px` }), true)
}"""


def as_image(screenshot: bytes) -> Image.Image:
    return Image.open(io.BytesIO(screenshot)).convert("RGB")


def with_palette(image: Image.Image) -> Image.Image:
    """This method keeps a small patch of colour, such as a legend's, that the default one would change."""
    return image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)


def take_tile(visitor: Visitor, page: str) -> Path:
    visitor.open(page).finished()
    card = visitor.page.locator(f".card[data-name={FIGURES[page]}]" if page in FIGURES else ".card").first
    card.evaluate(AS_TILE)
    visitor.page.wait_for_timeout(700)
    image, file = as_image(card.screenshot()), ROOT / "assets" / "gallery" / f"{page}.png"
    image.thumbnail((TILE_WIDTH, TILE_WIDTH), Image.Resampling.LANCZOS)
    with_palette(image).save(file, optimize=True)
    return file


def take_picture(visitor: Visitor, picture: Picture) -> Path:
    visitor.open(picture.link.removeprefix(APP)).finished()
    if problems := visitor.page.locator("aside .problems").inner_text():
        raise SystemExit(f"{picture.link}: {problems}")
    visitor.page.wait_for_timeout(1000)  # captions give back their spare room once they have rested
    picture.file.parent.mkdir(exist_ok=True)
    if picture.file.suffix == ".gif":
        save_animation(drag_first_slider(visitor), picture.file)
    else:
        with_palette(as_image(visitor.painted().drawn())).save(picture.file, optimize=True)
    return picture.file


def drag_first_slider(visitor: Visitor) -> list[Image.Image]:
    page = visitor.page
    track = page.locator("aside input[type=range]").first.bounding_box()
    left, right = track["x"] + THUMB_RADIUS, track["x"] + track["width"] - THUMB_RADIUS
    middle = track["y"] + track["height"] / 2
    page.evaluate(SHOW_POINTER)
    page.mouse.move(left, middle)
    page.mouse.down()
    frames = [as_image(visitor.ready().painted().page.screenshot())]
    for x in np.linspace(left, right, ANIMATION_STEPS + 1)[1:]:
        with visitor.redrawing():
            page.mouse.move(x, middle)
        frames.append(as_image(visitor.finished().painted().page.screenshot()))
    return frames


def save_animation(frames: list[Image.Image], file: Path) -> None:
    """With one palette for all the frames, the file needs to hold only the pixels that change."""
    together = with_palette(Image.fromarray(np.vstack(frames)))
    width, height = frames[0].size
    forth = [together.crop((0, top, width, top + height)) for top in range(0, together.height, height)]
    back = forth[-3:0:-2]
    durations = [PAUSE_MS, *[STEP_MS] * (len(forth) - 2), PAUSE_MS, *[STEP_MS] * len(back)]
    forth[0].save(
        file, save_all=True, append_images=forth[1:] + back, duration=durations, loop=0, optimize=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="pages, or pictures of the manual without their endings")
    parser.add_argument("--only", choices=["gallery", "manual"])
    options = parser.parse_intermixed_args()
    tiles = [] if options.only == "manual" else list(all_pages())
    pictures = {} if options.only == "gallery" else {picture.file.stem: picture for picture in all_pictures()}
    if unknown := set(options.names) - {*tiles, *pictures}:
        parser.error(f"no page or picture is called {', '.join(sorted(unknown))}")
    with chromium() as browser, serving() as address:
        for name in options.names or dict.fromkeys([*tiles, *pictures]):
            # Each has a new visitor, or curves prepared on one page would follow to the next.
            if name in tiles:
                with closing(Visitor(browser, address, device_scale_factor=1.5)) as visitor:
                    tell(take_tile(visitor, name))
            if name in pictures:
                with closing(Visitor(browser, address, WINDOW)) as visitor:
                    tell(take_picture(visitor, pictures[name]))


def tell(file: Path) -> None:
    print(f"{file.relative_to(ROOT)}: {file.stat().st_size / 1000:.0f} KB", flush=True)


if __name__ == "__main__":
    main()
