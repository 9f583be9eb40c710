"""Screenshots of every page, and the text that they cut off: python -m benchmarks.screenshots FOLDER [PAGE ...]

Each tab is taken on simulated and real data; the first also large and dark, unless --quick.
With --lessons, every step of the lesson is taken instead.
"""

import argparse
import re
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

from explorer.app.catalogue import all_pages
from tests.browser import DEVICES, Visitor, chromium, serving
from tests.sessions import open_session, tabs_of


def views(name):
    """Pairs of settings and whether they show the first tab."""
    session = open_session(name, live=True)
    samples = list(session.model.source.built_in())
    default = getattr(session.model.source, "default_data", None)
    for data in [{}, *({"data": other} for other in [sample for sample in samples if sample != default][:1])]:
        session.model.restore(data)
        for tab in tabs_of(session):
            yield data | tab, not tab
    session.close()


def take(visitor, folder, name):
    visitor.finished().page.wait_for_timeout(900)  # until the captions have given back their room
    path = folder / (re.sub(r"\W+", "-", name) + ".png")
    visitor.page.screenshot(path=path)
    print(path, *visitor.cut_off(), *visitor.faults, sep="\n    ", flush=True)
    visitor.faults.clear()


def take_lesson(visitor, folder, name, device):
    onward = visitor.open(f"{name}?lesson=1").page.locator(".lesson .onward")
    for scene in count(1):
        take(visitor, folder, f"{name} lesson {scene:02} {device}")
        if not onward.is_visible() or onward.inner_text() == "Finish":
            return
        with visitor.redrawing():
            onward.click()


def take_views(visitor, folder, asked, device, *, first_only, themes):
    links = [(asked, True)] if "?" in asked else [(f"{asked}?{urlencode(s)}", f) for s, f in views(asked)]
    for link, first in links:
        for theme in themes if first else themes[: not first_only]:
            take(visitor.open(f"{link}&theme={theme}"), folder, f"{link} {theme} {device}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "pages", nargs="*", default=list(all_pages()), help="names, or links: fpca?data=growth"
    )
    parser.add_argument("--quick", action="store_true", help="only light, and only a laptop unless --on")
    parser.add_argument("--lessons", action="store_true", help="the steps of the pages' lessons")
    parser.add_argument("--on", action="append", choices=DEVICES, help="a device; it may be repeated")
    options = parser.parse_intermixed_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    devices = options.on or (["laptop"] if options.quick or options.lessons else ["laptop", "projector"])
    themes = ["light"] if options.quick else ["light", "dark"]
    with chromium() as browser, serving() as address:
        for device in devices:
            visitor = Visitor.using(device, browser, address)
            for asked in options.pages:
                visitor.leave()  # or curves prepared on one page would follow to the next
                if options.lessons:
                    take_lesson(visitor, options.folder, asked, device)
                else:
                    first_only = device == "projector" and not options.on
                    take_views(visitor, options.folder, asked, device, first_only=first_only, themes=themes)
            visitor.close()


if __name__ == "__main__":
    main()
