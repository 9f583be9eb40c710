"""Remakes the gallery's pictures and the README's screenshot: python -m benchmarks.pictures [PAGE ...]"""

import io
import sys
from pathlib import Path

from PIL import Image

from explorer.app.catalogue import all_pages
from tests.browser import Visitor, chromium, serving

ROOT = Path(__file__).parents[1]
IN_README = "logistic"
# A tile has room for one figure: the page's first, unless another says more.
FIGURES = {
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


def save(screenshot, path, width):
    image = Image.open(io.BytesIO(screenshot)).convert("RGB")
    image.thumbnail((width, width), Image.Resampling.LANCZOS)
    path.parent.mkdir(exist_ok=True)
    image.quantize(256, dither=Image.Dither.NONE).save(path, optimize=True)


def main():
    with chromium() as browser, serving() as address:
        for name in sys.argv[1:] or all_pages():
            visitor = Visitor(browser, address, device_scale_factor=1.5).open(name).finished()
            page = visitor.page
            if name == IN_README:
                save(page.screenshot(), ROOT / "docs" / "screenshot.png", 1600)
            card = page.locator(f".card[data-name={FIGURES[name]}]" if name in FIGURES else ".card").first
            card.evaluate(AS_TILE)
            page.wait_for_timeout(700)
            save(card.screenshot(), ROOT / "assets" / "gallery" / f"{name}.png", 660)
            visitor.close()


if __name__ == "__main__":
    main()
