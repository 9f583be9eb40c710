"""Slider to paint in Chromium, against the DynamicMap baseline: python -m benchmarks.pages [PAGE ...]"""

import argparse
import math
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import psutil

from benchmarks.own_files import file_for, own_tabs, write_files
from benchmarks.scaling import variations
from explorer.app.catalogue import all_pages
from explorer.sources.curves import CurveSource
from tests.browser import Visitor, chromium, free_port, running, serving

# Notes when the last stroke on any canvas was done, whichever library made it.
WATCH_PAINTING = """
const restore = CanvasRenderingContext2D.prototype.restore
let waiting = false
window.lastPaint = 0
CanvasRenderingContext2D.prototype.restore = function () {
  if (!waiting) setTimeout(() => { waiting = false; lastPaint = performance.now(); window.firstPaint ??= lastPaint })
  waiting = true
  return restore.call(this)
}
window.untilQuiet = async (since, quiet, busy) => {
  const now = () => performance.now(), asked = now()
  while (now() - since < 20000 && (busy() || now() - Math.max(lastPaint, asked) < quiet))
    await new Promise((go) => setTimeout(go, 25))
  return lastPaint > since ? lastPaint - since : null
}
"""
MOVE = """(slider, share) => {
  const before = slider.value, since = performance.now()
  slider.value = Math.round(share * slider.max)
  if (slider.value == before) return null
  slider.dispatchEvent(new Event("input"))
  const aside = slider.closest("aside")
  // Background work goes on painting, so there the first reply is what counts.
  return new Promise((done) => {
    new MutationObserver((_, observer) => {
      if (aside.ariaBusy == "true") return
      observer.disconnect()
      if (aside.dataset.working == "true") done([performance.now() - since, true])
      else untilQuiet(since, 70, () => false).then((taken) => done(taken && [taken, false]))
    }).observe(aside, { attributeFilter: ["data-frame"] })
  })
}"""
MOVE_BASELINE = """(share) => {
  const since = performance.now()
  const slider = [...Bokeh.documents[0].all_models].find((model) => model.type.endsWith("Slider"))
  slider.value = 0.5 + share
  return untilQuiet(since, 300, () => lastPaint < since)
}"""
DRAG = """async (slider) => {
  slider.dispatchEvent(new Event("pointerdown"))
  for (let step = 0; step <= 60; step++) {
    await new Promise((go) => setTimeout(go, 16))
    slider.value = Math.round((0.1 + (0.8 * step) / 60) * slider.max)
    slider.dispatchEvent(new Event("input"))
  }
  const since = performance.now()
  slider.dispatchEvent(new Event("pointerup"))
  return (await untilQuiet(since, 300, () => slider.closest("aside").ariaBusy == "true")) ?? 0
}"""
RETURN = "(path) => { history.replaceState(null, '', path); dispatchEvent(new Event('popstate')) }"
SHARES = [0.31, 0.72, 0.44, 0.83, 0.2, 0.57, 0.12, 0.66, 0.38]


def watching(browser, address):
    visitor = Visitor(browser, address)
    visitor.page.add_init_script(WATCH_PAINTING)
    return visitor


def wait_for_idle_machine():
    """A server starts workers as pages come and go. That would slow the baseline, and so flatter a page."""
    for _ in range(40):
        if psutil.cpu_percent(interval=0.25) < 20:
            return


@contextmanager
def baseline(browser):
    """Yields a function that times it. A machine's speed drifts, so that is done again beside every page."""
    with running("-m", "benchmarks.baseline_app", str(free_port())) as address:
        visitor = watching(browser, address)
        visitor.page.goto(address)
        visitor.page.wait_for_function("window.Bokeh?.documents[0]?.is_idle")
        visitor.page.wait_for_timeout(1000)
        yield lambda: median(visitor.page.evaluate(MOVE_BASELINE, share) for share in SHARES[:7])


def opening(name, large):
    """A link for each tab, at 200 curves × 100 points where a page takes curves; `large` has ten times as many."""
    takes_curves = isinstance(all_pages()[name].source, CurveSource)
    for tab, small, enlarged in variations(name):
        sizes = {"n": 2000 if large else 200, "m": 100} if takes_curves else enlarged if large else {}
        yield tab, f"{name}?{urlencode(small | (sizes or {}))}"


def timed(visitor, setting, shares):
    """The median milliseconds of a move while the slider is held, and whether work went on after it."""
    slider = visitor.control(setting).element_handle()
    slider.dispatch_event("pointerdown")
    moves = [move for share in shares if (move := slider.evaluate(MOVE, share))]
    slider.dispatch_event("pointerup")
    visitor.page.wait_for_function("(slider) => slider.closest('aside')?.ariaBusy != 'true'", arg=slider)
    return (median(time for time, _ in moves), any(working for _, working in moves)) if moves else (0, False)


def return_to(visitor, link):
    """As the Back button would."""
    with visitor.redrawing():
        visitor.page.evaluate(RETURN, link)
    visitor.finished()


def measure(browser, address, name, yardstick, options):
    """Every slider once, on the first tab that has it; and the first slider of every tab."""
    visitor = watching(browser, address)
    if options.own:
        path = file_for(name, options.files)
        links = [(tab, f"{name}?{urlencode(settings)}") for tab, settings in own_tabs(name, path)[1]]
        visitor.open(name).finished()
        started = time.perf_counter()
        visitor.upload(path)
        first = time.perf_counter() - started
    else:
        links = list(opening(name, options.large))
        first = visitor.open(links[0][1]).page.wait_for_function("window.firstPaint").json_value() / 1000
    visitor.page.locator("aside > details").evaluate("details => details.open = true")
    seen = set()
    for tab, link in links[:1] if options.headline else links:
        return_to(visitor, link)
        sliders = visitor.page.locator("aside [type=range]").evaluate_all(
            "all => all.map(slider => slider.id)"
        )
        if not sliders:
            continue
        headline, *others = sliders
        taken, background = timed(visitor, headline, SHARES if tab else SHARES * 2)
        after = "" if background or tab else round(visitor.control(headline).evaluate(DRAG))
        cells = []
        for setting in [] if options.headline else [other for other in others if other not in seen]:
            return_to(visitor, link)
            other, working = timed(visitor, setting, SHARES[:5])
            cells.append(f"`{setting}` {other:.0f}{'*' * working}")
        seen.update(sliders)
        row = [" ".join([f"`{name}`", *tab.values()]), "" if tab else f"{first:.1f}", f"{yardstick:.0f}"]
        row += [f"`{headline}` {taken:.0f}{'*' * background}", f"{yardstick / (taken or math.inf):.1f}×"]
        print("|", " | ".join([*row, str(after), ", ".join(cells)]), "|", flush=True)
    print(*visitor.faults, sep="\n", end="\n" * bool(visitor.faults))
    visitor.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", default=list(all_pages()))
    parser.add_argument("--large", action="store_true", help="ten times the usual size")
    parser.add_argument("--headline", action="store_true", help="only each page's first slider")
    parser.add_argument(
        "--own", action="store_true", help="on a large file; the first plot is timed from its upload"
    )
    options = parser.parse_args()
    with chromium() as browser, baseline(browser) as time_baseline, TemporaryDirectory() as folder:
        if options.own:
            options.files = write_files(Path(folder))
            options.pages = [name for name in options.pages if file_for(name, options.files)]
        started = time.perf_counter()
        with serving() as address:
            print(
                f"Listening after {time.perf_counter() - started:.1f} s. * marks work that goes on in the background."
            )
            print(
                "| Page | First plot (s) | Baseline (ms) | Headline | Ratio | After a drag | Other sliders |"
            )
            for name in options.pages:
                wait_for_idle_machine()
                measure(browser, address, name, time_baseline(), options)


if __name__ == "__main__":
    main()
