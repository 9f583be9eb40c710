"""The gallery, the lessons and the manual as files that need no server. docs/site.md describes the result."""

import os
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import as_completed
from contextlib import closing
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import parse_qsl, unquote, urlsplit

from explorer.app import site
from explorer.app.catalogue import all_pages
from explorer.app.lessons import VIEWING, check_lessons, lesson_file
from explorer.app.manual.contents import address_of, manual_files, project_root
from explorer.app.manual.pages import manual_page, read_document
from explorer.app.static_site.folder import check_folder, write_folder
from explorer.app.static_site.page import check_lesson, page_files
from explorer.data.bundled import bundled
from explorer.stats.checks import InputError
from explorer.stats.studies.batches import settle_worker
from explorer.stats.threads import ONE_THREAD_ENVIRONMENT, one_thread

Files = dict[str, bytes]

ASSETS = ("*.css", "*.svg", "gallery/*.png", "page/board.css", "gallery.js", "static_page.js", "theme.js")
MOST_WORKERS = 4  # each takes several hundred MB


def write_site(folder: Path, lessons: Path | None, tell: Callable[[str], None]) -> Files:
    """Nothing is written until every page is drawn. `tell` gets a line about each."""
    pages = all_pages()
    manual, links = _manual()
    files = manual | _assets() | {"index.html": site.render("gallery.html", static=True).encode()}
    addresses = [site.page_address(name, static=True) for name in pages]
    check_folder(folder, [*files, *addresses], [f"figures/{name}" for name in pages])
    if lessons is not None:
        _check_own_lessons(lessons)
    tasks = {
        name: partial(page_files, name, lesson_file(page, lessons), _settings_linked(name, links))
        for name, page in pages.items()
    }
    tell(f"Drawing {len(tasks)} pages, which takes some minutes.")
    with closing(_finished(tasks)) as finished:
        for done, (name, drawn) in enumerate(finished, 1):
            files |= drawn
            tell(f"{done} of {len(tasks)}: {name}")
    write_folder(folder, files)
    return files


def _check_own_lessons(folder: Path) -> None:
    check_lessons(folder)
    for name, page in all_pages().items():
        if (lesson := lesson_file(page, folder)) != lesson_file(page):
            check_lesson(name, lesson)


def _manual() -> tuple[Files, list[str]]:
    """The pages under docs/ and whatever they lead to, with all their links."""
    contents = manual_files()
    waiting = [
        address for address, path in contents.items() if path.parts[0] == "docs" and path.suffix == ".md"
    ]
    waiting.append(address_of(PurePosixPath("README.md")))  # each page links to it, for the full app
    files: Files = {}
    links: list[str] = []
    while waiting:
        if (address := waiting.pop()) in files or address not in contents:
            continue
        if contents[address].suffix == ".md":
            files[address] = manual_page(address, static=True).encode()
            links += (found := read_document(address, True).links)
            waiting += [unquote(urlsplit(link).path) for link in found]
        else:
            files[address] = (project_root() / contents[address]).read_bytes()
    return files, links


def _assets() -> Files:
    folder = bundled("assets")
    paths = [path for pattern in ASSETS for path in folder.glob(pattern)]
    return {f"assets/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in paths}


def _settings_linked(name: str, links: list[str]) -> list[dict[str, str]]:
    address = site.page_address(name, static=True)
    queries = [
        dict(parse_qsl(parts.query)) for parts in map(urlsplit, sorted(set(links))) if parts.path == address
    ]
    return [{key: text for key, text in query.items() if key not in VIEWING} for query in queries]


def _finished(tasks: Mapping[str, Callable[[], Files]]) -> Generator[tuple[str, Files], None, None]:
    """As they finish, with a process for each core."""
    from joblib import cpu_count
    from joblib.externals import loky

    if (workers := min(cpu_count(), len(tasks), MOST_WORKERS)) == 1:
        with one_thread():
            yield from ((name, task()) for name, task in tasks.items())
        return
    # Or the page of studies would start processes of its own.
    environment = ONE_THREAD_ENVIRONMENT | {"LOKY_MAX_CPU_COUNT": "1"}
    pool = loky.ProcessPoolExecutor(
        workers, initializer=settle_worker, initargs=(os.getpid(),), env=environment
    )
    try:
        names = {pool.submit(task): name for name, task in tasks.items()}
        for future in as_completed(names):
            yield names[future], future.result()
    except loky.BrokenProcessPool:
        raise InputError("A process that drew the pages has ended, perhaps for lack of memory.") from None
    finally:
        pool.shutdown(kill_workers=True)
