"""Every `run` target and the library calls behind it, at its usual size and at ten times that.

python -m benchmarks.scaling [PAGE ...]. The calls are the lines of the page's own script, timed one by one.
"""

import ast
import inspect
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import explorer as ex
from benchmarks.other_calls import other_calls
from benchmarks.timing import peak_megabytes
from explorer.app.catalogue import all_pages
from explorer.app.export.script import script
from tests.sessions import open_session, tabs_of

UNTUNED = {"seed": "4711"}
SIZES = ("n", "d", "m", "replicates")
WORTH_NAMING = 0.05  # seconds
# A child's peak memory starts at its parent's, so a small process stands between the command and this one.
WATCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
failed = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
print("refused" if failed else f"{time.perf_counter() - started:.1f} s, {peak:.0f} MB")
"""


def variations(name):
    """The settings of each tab, small and large. The first size that the tab has is the one enlarged."""
    session = open_session(name, live=True)
    seeded = UNTUNED if "seed" in session.model.settings() else {}
    for tab in tabs_of(session):
        session.model.restore(seeded | tab)
        if "simulated" in session.model.source.built_in():
            session.model.apply({"data": "simulated"})
        controls = {
            control["name"]: control for control in session.frame().controls if control["kind"] == "slider"
        }
        small = session.model.changed()
        size = next((controls[size] for size in SIZES if size in controls), None)
        large = size and session.model.settings()[size["name"]].confined(session.model, 10 * size["value"])
        yield tab, small, size and small | {size["name"]: str(large)}
    session.close()


def command(name, settings):
    """Seconds and peak megabytes of the whole command, start-up included."""
    assignments = [part for pair in settings.items() for part in ("--set", "=".join(pair))]
    arguments = [sys.executable, "-m", "explorer", "run", name, *assignments]
    return subprocess.check_output([sys.executable, "-c", WATCHER, *arguments], text=True).strip()


def calls(name, settings, reached):
    """Adds the names of the public functions that it times to `reached`."""
    variables, slow, total, text = {}, [], 0, script(open_session(name, **settings).model)
    reached.update(re.findall(r"\bex\.(\w+)", text))
    for statement in ast.parse(text).body[:-1]:
        started = time.perf_counter()
        exec(code := ast.unparse(statement), variables)
        total += (taken := time.perf_counter() - started)
        if taken > WORTH_NAMING:
            called = "results" if code.startswith("results") else code.partition(" = ")[2].partition("(")[0]
            slow.append(f"{called} {taken:.2f}")
    return f"{total:.2f} s" + (f" ({', '.join(slow)})" if slow else "")


def time_other_calls(reached):
    print("\n| Function | n = 200 | n = 2,000 |")
    with tempfile.TemporaryDirectory() as name:
        for index, call in enumerate(other_calls(200, folder := Path(name))):
            call()  # the first call imports what it needs
            cells = [call.func.__name__]
            for n in (200, 2000):
                work, again = (other_calls(n, folder)[index] for _ in range(2))
                started = time.perf_counter()
                work()
                cells.append(
                    f"{1000 * (time.perf_counter() - started):,.1f} ms, {peak_megabytes(again):.0f} MB"
                )
            reached.add(cells[0])
            print("|", " | ".join(cells), "|", flush=True)


def main():
    reached = {"show_progress", "on_cluster", "plot", "dashboard"}  # these compute nothing of their own
    print("| Page | `run` | Python | Large | `run` | Python |")
    for name in sys.argv[1:] or all_pages():
        for tab, small, large in list(variations(name)):
            cells = [" ".join([name, *tab.values()]), command(name, small), calls(name, small, reached)]
            if large:
                size = next(f"{key} = {text}" for key, text in large.items() if small.get(key) != text)
                ran = command(name, large)
                cells += [size, ran, "" if ran == "refused" else calls(name, large, reached)]
            print("|", " | ".join(cells), "|", flush=True)
    if not sys.argv[1:]:
        time_other_calls(reached)
        public = {name for name, _ in inspect.getmembers(ex, inspect.isfunction)}
        print("Not timed:", ", ".join(sorted(public - reached)) or "none")


if __name__ == "__main__":
    main()
