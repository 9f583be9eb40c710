"""A lecture hall on a shared server, on loopback: python -m benchmarks.classroom [--visitors N] [--waves N]"""

import argparse
import asyncio
import itertools
import re
import subprocess
import sys
import time
from urllib.parse import urlencode

import numpy as np
import psutil

from benchmarks.neighbours import UPLOAD_SHAPE
from explorer.app.catalogue import find_page
from explorer.app.lessons import lesson_file, read_lesson
from tests.app.test_room import two_classes
from tests.browser import free_port
from tests.student import Student

PAGES = ["kernels", "mahalanobis", "logistic", "near-perfect", "covariance"]
MCMC = "covariance?prior=series&m=30"
LESSON = "covariance"  # one of its steps runs Markov chains
SECONDS_BETWEEN_MOVES = (0.5, 1, 2)
UNTIL_PAGES_ARE_DROPPED = 25  # seconds


async def keep_sampling(student):
    for seed in itertools.count(1):
        await student.until(lambda: not student.working)
        student.ask({"kind": "set", "name": "seed", "text": str(seed)})
        await student.answered()


async def joined(link, pages):
    students, started = [Student(link, page) for page in pages], time.monotonic()
    await asyncio.gather(*(student.join() for student in students))
    print(f"{len(students)} visitors joined in {time.monotonic() - started:.1f} s.", flush=True)
    return students


def leave(students):
    for student in students:
        student.leave()


def show(label, waits, unanswered=0):
    middle, high = 1000 * np.quantile(waits, [0.5, 0.95])
    print(f"| {label} | {middle:,.0f} ms | {high:,.0f} ms | {unanswered} |", flush=True)


async def slide(students, seconds, pause, label):
    await asyncio.gather(*(student.slide(seconds, pause) for student in students))
    waits = [wait for student in students for wait in student.waits]
    show(f"A move each {pause} s{label}", waits, sum(len(student.sent) for student in students))
    for student in students:
        student.waits.clear()


async def sliders(link, options):
    students = await joined(link, itertools.islice(itertools.cycle(PAGES), options.visitors))
    print("| Load | Median reply | 95th percentile | Unanswered |")
    for pause in SECONDS_BETWEEN_MOVES:
        await slide(students, options.seconds, pause, "")
    sampler, uploader = await joined(link, [MCMC, "fpca"])
    sampling = asyncio.create_task(keep_sampling(sampler))
    for seed, pause in enumerate(SECONDS_BETWEEN_MOVES):
        uploader.upload("large.csv", two_classes(*UPLOAD_SHAPE, seed))
        await slide(students, options.seconds, pause, ", beside MCMC and an upload")
        assert not (await uploader.answered())["problems"]
    sampling.cancel()
    leave([*students, sampler, uploader])


async def lesson(link, options):
    """Everyone takes each step at the same moment, and the wait lasts until its work has finished."""

    async def take(student, scene):
        started = time.monotonic()
        student.ask({"kind": "restore", "query": urlencode(scene.settings)})
        await student.until(lambda: not (student.sent or student.working))
        return time.monotonic() - started

    students = await joined(link, [LESSON] * options.visitors)
    for scene in read_lesson(lesson_file(find_page(LESSON))):
        waits = await asyncio.gather(*(take(student, scene) for student in students))
        show(f"Step {scene.step}{', revealed' * scene.reveals}", waits)
    leave(students)


async def memory(link, options, server):
    for wave in range(options.waves):
        students = await joined(link, itertools.islice(itertools.cycle(PAGES), options.visitors))
        await asyncio.gather(*(student.slide(options.seconds, 1) for student in students))
        held = [process.memory_info().rss / 1e6 for process in (server, *server.children())]
        print(f"Wave {wave + 1}: {sum(held):,.0f} MB, of which the server has {held[0]:,.0f}.", flush=True)
        leave(students)
        await asyncio.sleep(UNTIL_PAGES_ARE_DROPPED)


async def run(link, server, options):
    leave(await joined(link, PAGES))  # the server loads what is imported on first use
    parts = {"sliders": sliders, "lesson": lesson, "memory": lambda *given: memory(*given, server)}
    for index, name in enumerate(options.parts):
        await asyncio.sleep(UNTIL_PAGES_ARE_DROPPED if index else 3)
        await parts[name](link, options)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["sliders", "lesson", "memory"])
    parser.add_argument("--visitors", type=int, default=100)
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--waves", type=int, default=10)
    options = parser.parse_args()
    command = f"-m explorer serve --share --address 127.0.0.1 --no-browser --port {free_port()}"
    with subprocess.Popen([sys.executable, *command.split()], stdout=subprocess.PIPE, text=True) as process:
        try:
            link = re.search(r"http://\S+", process.stdout.readline()).group()
            asyncio.run(run(link, psutil.Process(process.pid), options))
        finally:
            process.terminate()


if __name__ == "__main__":
    main()
