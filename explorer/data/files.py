"""A user's files, held in memory, whether they were uploaded or named by a path."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import takewhile
from os import PathLike, fspath, fstat
from pathlib import PurePath

from explorer.data.options import Unclear
from explorer.stats.checks import InputError

MOST_BYTES = 100_000_000
MOST_FILES = 10_000
_LITTER = re.compile(r"(^|[/\\])(\.(?!\.?[/\\])|~\$|__MACOSX|(thumbs\.db|desktop\.ini)$)", re.IGNORECASE)
_DOCUMENT = re.compile(
    r"(^|[/\\])(read.?me|licen[cs]e)(\.\w+)?$|\.(md|pdf|docx?|pptx?|html?|png|jpe?g|gif|bmp|tiff?|svg|py|r|m|ipynb)$",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class DataFile:
    """`name` is the path as the user gave it; a script reads the file by that name.

    Several files that are read as one are its `parts`. If they are a whole folder, its name ends with a slash.
    """

    name: str
    content: bytes = field(default=b"", repr=False)
    parts: tuple["DataFile", ...] = field(default=(), repr=False)

    @property
    def title(self) -> str:
        """Its name without the folders."""
        return _legible(PurePath(self.name).name)

    @property
    def size(self) -> int:
        return len(self.content) + sum(part.size for part in self.parts)


OneSource = DataFile | str | PathLike[str]
Source = OneSource | Sequence[OneSource]


def bundle(files: Sequence[DataFile], folder: str = "") -> DataFile:
    """The files as one, in the order of their names."""
    if len(files) == 1 and not folder:
        return files[0]
    require_total(len(files), sum(file.size for file in files))
    parts = tuple(sorted(files, key=lambda file: name_order(file.name)))
    largest = max(part.size for part in parts)
    main = next(part for part in parts if 3 * part.size >= largest)  # and not a small table that describes it
    name = f"{folder.rstrip('/')}/" if folder else f"{main.title} and {len(parts) - 1} more"
    return DataFile(name, parts=parts)


def name_order(name: str) -> list[str | int]:
    """Puts scan 2 before scan 10."""
    pieces = re.split(r"([0-9]{1,18})", name)
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]


def below_shared_folder(paths: Sequence[Sequence[str]]) -> list[str]:
    """Each path, given as its steps, from the deepest folder that holds them all."""
    levels = zip(*(path[:-1] for path in paths), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return [_legible("/".join(path[shared:])) for path in paths]


def _legible(name: str) -> str:
    """A name on a disk may hold bytes that are no text, which neither a page nor a zip can take."""
    return name.encode(errors="replace").decode()


def is_litter(name: str) -> bool:
    """Hidden files, and those that a system or an office program leaves in a folder."""
    return bool(_LITTER.search(name))


def is_document(name: str) -> bool:
    """A README, a picture or a script."""
    return bool(_DOCUMENT.search(name))


def require_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{name} is larger than the limit of {MOST_BYTES // 10**6} MB.")


def require_count(count: int) -> None:
    if count > MOST_FILES:
        raise InputError(f"There are more files than the limit of {MOST_FILES:,}.")


def require_total(count: int, size: int) -> None:
    if not count:
        raise InputError("There are no files to read.")
    require_count(count)
    if size > MOST_BYTES:
        raise InputError(
            f"Together the {count:,} files are larger than the limit of {MOST_BYTES // 10**6} MB."
        )


def open_file(source: Source) -> DataFile:
    """A file, or else a list of files or a folder as one with `parts`."""
    if isinstance(source, DataFile):
        return source
    if isinstance(source, str | PathLike):
        if not os.path.isdir(name := fspath(source)):
            return _read(name)
        parts = [DataFile(os.path.relpath(file.name, name), file.content) for file in _read_all([name])]
        return bundle(parts, name)
    if not isinstance(source, list | tuple | Iterator):
        raise InputError(f"Expected the path of a file or a list of paths, not {type(source).__name__}.")
    return bundle(_read_all(list(source)))


def _read_all(sources: Sequence[OneSource]) -> list[DataFile]:
    held, paths, documents = [], list[str](), list[str]()
    for source in sources:
        if isinstance(source, DataFile):
            held.append(source)
        elif not isinstance(source, str | PathLike):
            raise InputError(f"Expected the path of a file, not {type(source).__name__}.")
        elif not os.path.isdir(name := fspath(source)):
            paths.append(name)
        else:
            for path in _files_in(name):
                (documents if is_document(path) else paths).append(path)
                require_count(len(paths) + len(documents))
            if not paths and len(sources) == 1:
                raise InputError(f"The folder {name} holds no data files.")
    size = sum(file.size for file in held)
    for path in paths:
        with _reading(path):
            size += os.path.getsize(path)
    require_total(len(held) + len(paths), size)
    return [*held, *map(_read, paths), *map(DataFile, documents)]  # only a document's name is ever used


def _files_in(folder: str) -> Iterator[str]:
    with _reading(folder), os.scandir(folder) as listing:
        for entry in [entry for entry in listing if not is_litter(entry.name)]:
            if entry.is_dir():
                yield from _files_in(entry.path)
            elif entry.is_file() or entry.is_symlink():
                yield entry.path


def _read(name: str) -> DataFile:
    with _reading(name), open(name, "rb") as file:
        require_size(name, size := fstat(file.fileno()).st_size)
        content = file.read(size or MOST_BYTES + 1)  # a pipe has no size
    require_size(name, len(content))
    return DataFile(name, content)


@contextmanager
def naming_file(name: str) -> Iterator[None]:
    """An error begins with the name of one file among several, on a page too."""
    try:
        yield
    except InputError as error:
        if name:
            error.args = (f"{name}: {error}",)
            if isinstance(error, Unclear):
                error.cause = f"{name}: {error.cause}"
        raise


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
