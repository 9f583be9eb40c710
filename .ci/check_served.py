"""Checks that an installed copy serves a page, its assets, its lesson and the manual."""

import re
import subprocess
import sys
from urllib.request import urlopen

from explorer.app.catalogue import find_page
from explorer.app.lessons import lesson_file, read_lesson

MANUAL = ("manual/", "manual/guides/logistic.html", "manual/project/index.html", "manual/project/LICENSE.txt")

assert read_lesson(lesson_file(find_page("kernels")))
command = [sys.executable, "-m", "explorer", "serve", "--no-browser"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        address = re.search(r"http://\S+/", server.stdout.readline()).group()
        for path in ("", "logistic?data=growth", "assets/gallery/logistic.png", *MANUAL):
            assert urlopen(address + path).read(), path
    finally:
        server.terminate()
