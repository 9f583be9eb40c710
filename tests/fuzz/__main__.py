"""Fuzzes the readers, projects and links for some seconds of CPU time: python -m tests.fuzz SECONDS [PROPERTY ...]"""

import argparse
import multiprocessing
import sys
import time
import traceback
import warnings
from collections import Counter
from contextlib import suppress

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from tests.fuzz import formats, links, projects, reader

PROPERTIES = {
    "written": reader.what_is_written_reads_back,
    "mangled": reader.a_mangled_file_gives_data_or_a_sentence,
    "formats": formats.a_damaged_file_of_any_format_gives_data_or_a_sentence,
    "variables": formats.any_variables_give_data_or_a_sentence,
    "several": formats.several_files_give_data_or_a_sentence,
    "project": projects.a_damaged_project_opens_or_changes_nothing,
    "text": links.any_text_is_refused_or_survives,
    "values": links.allowed_values_survive,
}
SHOWN_OF_A_KIND = 2
MOST_SECONDS, MOST_BYTES = 15, 1_500_000_000  # for one case


def report(name, seed, what):
    print(f"FAULT: python -m tests.fuzz 0 {name} --seed {seed}\n{what}", flush=True)


def try_cases(name, seconds, seed, faults):
    """`seed` is that of the case in hand. It and `faults` are shared with the process that watches."""
    threadpool_limits(1)
    warnings.simplefilter("error", RuntimeWarning)
    kinds, end, first = Counter(), time.process_time() + seconds, seed.value
    while seed.value == first or time.process_time() < end:
        try:
            PROPERTIES[name](np.random.default_rng(seed.value))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            kinds[place.filename, place.lineno] += 1
            faults.value += 1
            if kinds[place.filename, place.lineno] <= SHOWN_OF_A_KIND:
                report(name, seed.value, traceback.format_exc(-5))
        seed.value += 1


def watch(worker, seed):
    """Waits for it, and gives its seconds and how a case ended it, if one did. A library may crash or never return."""
    process, case, began, used, ending = psutil.Process(worker.pid), seed.value, 0, 0, ""
    while worker.is_alive():
        with suppress(psutil.Error):
            used = sum(process.cpu_times()[:2])
            if seed.value != case:
                case, began = seed.value, used
            if used - began > MOST_SECONDS or process.memory_info().rss > MOST_BYTES:
                ending = f"It took {used - began:.0f} s and {process.memory_info().rss / 1e6:,.0f} MB."
                worker.kill()
        worker.join(0.05)
    return used, ending or (f"The process ended with {worker.exitcode}." if worker.exitcode else "")


def fuzz(name, seconds, first):
    seed, faults = multiprocessing.RawValue("q", first), multiprocessing.RawValue("q", 0)
    while seed.value == first or seconds > 0:
        worker = multiprocessing.Process(target=try_cases, args=(name, seconds, seed, faults), daemon=True)
        worker.start()
        used, ending = watch(worker, seed)
        if not ending:
            break
        report(name, seed.value, ending)
        seconds, seed.value, faults.value = seconds - used, seed.value + 1, faults.value + 1
    print(f"{name}: {seed.value - first:,} cases, {faults.value} faults", flush=True)
    return faults.value


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=float, help="shared among the properties; 0 tries one case of each")
    parser.add_argument("properties", nargs="*", default=list(PROPERTIES), help=", ".join(PROPERTIES))
    parser.add_argument("--seed", type=int, default=1000, help="of the first case")
    options = parser.parse_args()
    share = options.seconds / len(options.properties)
    return bool(sum(fuzz(name, share, options.seed) for name in options.properties))


if __name__ == "__main__":
    sys.exit(main())
