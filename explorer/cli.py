"""The `fda-explorer` command."""

import argparse
import io
import json
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from explorer.app.catalogue import all_pages, find_page
from explorer.app.export import PICTURES, check_form, export
from explorer.app.export.json_report import report
from explorer.app.export.remaking import remade_report
from explorer.app.lessons import check_lessons
from explorer.app.opening import opening_settings
from explorer.app.output import check_target, drop_unwritten, save, show
from explorer.app.workshop import copy_workshop
from explorer.data.bundled import bundled
from explorer.data.files import is_document
from explorer.data.options import READING_OPTIONS
from explorer.data.samples import CURVE_SAMPLES, TABLE_SAMPLES, load_curves
from explorer.plots.paper import parse_size
from explorer.sources.axis_names import NAMING_OPTIONS
from explorer.sources.bringing import reading_options
from explorer.sources.contents import Contents
from explorer.sources.data_sets import CURVES, FORMS, JOIN_OPTIONS, TABLE, DataSet
from explorer.sources.loading import load
from explorer.sources.project import is_project, open_project
from explorer.sources.source import SAMPLES
from explorer.sources.workspace import Workspace
from explorer.stats.checks import InputError, whole_number
from explorer.stats.progress import show_progress
from explorer.stats.studies.cluster import on_cluster
from explorer.stats.words import listing
from explorer.version import __version__

CODE_VARIABLE = "FDA_EXPLORER_CODE"
FILE_OPTIONS = READING_OPTIONS | JOIN_OPTIONS | NAMING_OPTIONS


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)

    def print_help(self, file: Any = None) -> None:
        show(self.format_help().rstrip())


class ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        show(f"{parser.prog} {__version__}")
        parser.exit()


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):  # a Windows console or a redirected file may lack α and λ
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    if sys.stderr is None:  # it is closed, and `print` would use standard output instead
        sys.stderr = io.StringIO()
    try:
        if sys.stdout is None:
            raise InputError("Cannot write to standard output: it is closed.")
        options = _parser().parse_args((sys.argv[1:] if arguments is None else arguments) or ["serve"])
        options.command(options)
    except InputError as error:
        with suppress(OSError):
            print("fda-explorer:", *str(error).split(), file=sys.stderr)
        return 2
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        pass
    except KeyboardInterrupt:
        return 130
    finally:
        drop_unwritten()
    return 0


def _parser() -> Parser:
    parser = Parser(prog="fda-explorer", description="Functional data analysis and kernel methods, live.")
    parser.add_argument("--version", action=ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    serve = commands.add_parser("serve", help="serve the pages on this computer (the default)")
    serve.add_argument("--port", type=int, help="by default, the first free one from 5006")
    serve.add_argument("--no-browser", action="store_true", help="do not open the gallery")
    serve.add_argument(
        "--data", metavar="FILE", help="a file, a folder or a project for the pages to open on"
    )
    serve.add_argument("--lessons", type=Path, metavar="FOLDER", help="your own lessons, named PAGE.md")
    serve.add_argument("--share", action="store_true", help="listen for the room, behind an access code")
    serve.add_argument("--address", help="with --share: the one address to listen on, instead of all")
    serve.add_argument("--prefix", default="", metavar="/PATH", help="serve under this path, behind a proxy")
    serve.add_argument("--memory", type=int, metavar="MB", help="the budget for all visitors' data sets")
    serve.set_defaults(command=_serve)

    run = commands.add_parser("run", help="print a page's results as JSON")
    run.add_argument("page", help="a page; or `report`, to remake the report of the project in --data")
    run.add_argument("--data", metavar="FILE|SAMPLE")
    run.add_argument("--set", metavar="NAME=VALUE", nargs="+", action="extend", default=[], dest="settings")
    run.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="also save a report (.html), .csv, .py, .ipynb, .svg, .png or .pdf",
    )
    run.add_argument(
        "--size", default="", metavar="WxH", help="a figure's width and height in cm, as in 8.5x6"
    )
    run.add_argument(
        "--part", default="", help="the figure for a picture, the table for .csv, or handout for .html"
    )
    run.add_argument(
        "--scheduler", metavar="ADDRESS", help="run the replicates of `studies` on this Dask cluster"
    )
    run.set_defaults(command=_run)

    workshop = commands.add_parser("workshop", help="copy the notebooks and the instructor's guide")
    workshop.add_argument("folder", type=Path, nargs="?", default=Path("fda-workshop"))
    workshop.set_defaults(command=lambda options: show(*copy_workshop(options.folder)))

    site = commands.add_parser("site", help="write the lessons and the manual as a site that needs no server")
    site.add_argument("folder", type=Path, help="a new or empty folder, or an earlier site")
    site.add_argument("--lessons", type=Path, metavar="FOLDER", help="your own lessons, named PAGE.md")
    site.set_defaults(command=_site)

    for command in (serve, run):
        reading = command.add_argument_group("how the file is read")
        for name, meaning in FILE_OPTIONS.items():
            reading.add_argument(
                f"--{name.replace('_', '-')}", dest=f"read_{name}", metavar=name.upper(), help=meaning
            )

    commands.add_parser("list", help="list the pages, their settings and the samples").set_defaults(
        command=_list
    )
    return parser


def _load(
    workspace: Workspace, options: argparse.Namespace, forms: Sequence[str], reading: dict[str, str]
) -> DataSet | None:
    """Loads `--data`, and gives its data set unless it is a project. The flags add to the `reading` options."""
    if not (path := Path(options.data)).exists():
        samples = ", ".join([*CURVE_SAMPLES, *TABLE_SAMPLES])
        raise InputError(f"{options.data} is neither a file nor a sample ({samples}).")
    flags = {name: text for name in FILE_OPTIONS if (text := getattr(options, f"read_{name}"))}
    if path.is_file() and is_project(path):
        if flags:
            raise InputError(
                f"A project has its own reading options: leave out --{min(flags).replace('_', '-')}."
            )
        open_project(workspace, path, path.name)
        return None
    if "join" in flags:
        flags["join"] = str(load(workspace, flags["join"], [TABLE]))
    return load(workspace, options.data, forms, reading | flags)


def _common_workspace(options: argparse.Namespace) -> Workspace:
    workspace = Workspace()
    data_set = _load(workspace, options, list(FORMS), {})
    if data_set is not None and data_set.form != CURVES:
        with suppress(InputError):
            if Contents.fetch(data_set, workspace).unprepared().n > 1:
                workspace.keep(replace(workspace.listing()[data_set.digest], opens_as_curves=True))
    return workspace


def _serve(options: argparse.Namespace) -> None:
    if options.port is not None:
        whole_number("--port", options.port, 1, 65535)
    if options.data in (*CURVE_SAMPLES, *TABLE_SAMPLES):
        options.data = bundled("sample_data") / f"{options.data}.csv"
    if options.memory is not None:
        whole_number("--memory", options.memory, 10, 10**7)
    common = _common_workspace(options) if options.data else None

    if options.address and not options.share:
        raise InputError("--address needs --share, which guards the pages with an access code.")
    if not re.fullmatch(r"(/[\w-]+)*", prefix := f"/{options.prefix.strip('/')}".rstrip("/"), re.ASCII):
        raise InputError("--prefix must be a path such as /fda.")
    code = os.environ.get(CODE_VARIABLE, "").lower()
    if options.share and code and not re.fullmatch(r"[a-z0-9-]{10,}", code):
        raise InputError(f"{CODE_VARIABLE} must have ten or more letters, digits or hyphens.")
    if options.lessons:
        check_lessons(options.lessons)

    from explorer.app.gate import new_code
    from explorer.app.server import Serving, serve

    address = options.address or ("0.0.0.0" if options.share else "127.0.0.1")
    access = (code or new_code()) if options.share else None
    memory = options.memory and options.memory * 10**6
    serve(
        Serving(address, options.port, prefix, access, options.lessons, common, memory),
        not options.no_browser,
    )


def _run_report(options: argparse.Namespace) -> None:
    """`run project.zip` is short for `run report --data project.zip`."""
    project = options.data if options.page == "report" else options.page
    if not (project and is_project(project)):
        raise InputError("A report is remade from a saved project, as in: run report --data fda-project.zip.")
    if (
        options.settings
        or options.part
        or options.size
        or options.scheduler
        or options.data not in (None, project)
    ):
        raise InputError("A report has its own data and settings, and takes only --out.")
    options.data, workspace = project, Workspace()
    _check_out(options, [])
    _load(workspace, options, (), {})
    with show_progress():
        remade = remade_report(workspace, options.out.suffix[1:].lower() if options.out else "py")
        remade.require_whole()
        printed = json.dumps(remade.results(), allow_nan=False)
    if options.out:
        save(options.out, remade.file().content)
    show(printed)


def _run(options: argparse.Namespace) -> None:
    if options.page == "report" or options.page.lower().endswith(".zip"):
        return _run_report(options)
    page = find_page(options.page)
    if options.data is not None and "data" not in page.settings():
        raise InputError(f"The page {options.page} takes no data.")
    if options.scheduler is not None and options.page != "studies":
        raise InputError("--scheduler is for the page studies.")
    if options.size and not (options.out and options.out.suffix[1:].lower() in PICTURES):
        raise InputError("--size is for a figure: give --out a name that ends in .svg, .png or .pdf.")
    parse_size(options.size)
    settings = {name: text for name in NAMING_OPTIONS if (text := getattr(options, f"read_{name}"))}
    for assignment in options.settings:
        name, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {assignment!r}.")
        settings[name.strip()] = text
    _check_out(options, list(settings.values()))
    model = page()
    if options.data in (*page.source.built_in(), *CURVE_SAMPLES, *TABLE_SAMPLES):
        settings = {"data": options.data} | settings
    elif options.data is not None:
        data_set = _load(model.workspace, options, page.source.forms, reading_options(model, settings))
        saved = {"data": str(data_set)} if data_set else opening_settings(page, model.workspace, {})
        settings = saved | settings
    model.configure(settings)
    idle: list[str] = []
    with show_progress(), on_cluster(options.scheduler):
        printed = json.dumps(report(model, idle.extend), allow_nan=False)
        if model.tab.shortfall:
            raise InputError(model.tab.shortfall)
    if options.out:
        file = export(model, options.out.suffix[1:].lower(), options.part, options.size)
        save(options.out, file.content)
        if file.notice:
            print("fda-explorer:", file.notice, file=sys.stderr)
    elif idle:  # an export may show more than the results
        _tell(f"fda-explorer: With these settings, the results do not depend on {listing(idle)}.")
    show(printed)


def _check_out(options: argparse.Namespace, settings: list[str]) -> None:
    """Before the work, which may take long. Any of the `settings` may name a file that is read."""
    if options.out is None:
        if options.part:
            raise InputError("--part needs --out, which names the file to write.")
        return
    inputs = [options.data or "", options.read_join or "", *settings]
    if (
        os.path.isdir(options.data or "")
        and options.data not in SAMPLES
        and not is_document(options.out.name)
    ):
        inputs += map(str, Path(options.data).rglob("*"))
    check_target(options.out, inputs)
    check_form(options.out.suffix[1:].lower(), options.part)


def _site(options: argparse.Namespace) -> None:
    from explorer.app.static_site import write_site

    files = write_site(options.folder, options.lessons, _tell)
    size = sum(map(len, files.values())) / 1e6
    show(f"Wrote {len(files):,} files ({size:.0f} MB). Open {options.folder / 'index.html'}")


def _tell(line: str) -> None:
    with suppress(OSError):  # a full log must not end the work
        print(line, file=sys.stderr, flush=True)


def _list(options: argparse.Namespace) -> None:
    for page_name, page in all_pages().items():
        show(f"{page_name}: {page.question}")
        model = page()
        for name, setting in model.settings().items():
            try:
                value = setting.value(model)
                default = "" if value in (None, []) else f" By default {setting.format(value)}."
                show(f"  {name:<18} {setting.label}: {setting.allowed(model)}.{default}")
            except InputError:  # its values depend on data that the page does not open on
                show(f"  {name:<18} {setting.label}.")
        show()
    show("samples (the limits above are for simulated curves)")
    for name, sample in CURVE_SAMPLES.items():
        curves = load_curves(name)
        show(f"  {name:<22} {sample.title}: {curves.n} × {curves.m}; {', '.join(curves.classes)}")
    for name, table in TABLE_SAMPLES.items():
        show(f"  {name:<22} {table.title}: a table")
