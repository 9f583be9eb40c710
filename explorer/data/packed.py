"""What lies inside a bundle of files, a zip or a compressed file. Sizes are checked before anything is inflated."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from explorer.data.files import (
    DataFile,
    below_shared_folder,
    is_document,
    is_litter,
    name_order,
    naming_file,
    require_count,
)
from explorer.data.names import some_of
from explorer.data.room import require_room
from explorer.stats.checks import InputError

ZIP = b"PK\x03\x04"
BLOCK_BYTES = 1_000_000
MOST_UNPACKED_BYTES = 400_000_000
# What the standard library raises for a zip or a compressed stream that is damaged or locked.
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)
_COMPRESSIONS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}


class Contents(NamedTuple):
    """The files that may hold data, named by their paths below the folder that they share."""

    files: Sequence[DataFile]
    left_out: Sequence[str]


@contextmanager
def unpacking() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"It is damaged or locked ({error}).") from None


def require_unpacked(size: int, *, held: int | None = None) -> None:
    """`held` is the part that will be in memory, if that is not all."""
    if size > MOST_UNPACKED_BYTES:
        raise InputError(f"Unpacked, it is larger than the limit of {MOST_UNPACKED_BYTES // 10**6} MB.")
    require_room(size if held is None else held)


def require_small_stream(blocks: Iterable[bytes]) -> None:
    """A stream does not state its size, so it is inflated once just to be counted."""
    size = 0
    for block in blocks:
        require_unpacked(size := size + len(block))


def decompressed(content: bytes) -> bytes:
    """Undoes gzip, bzip2 or xz; any other content is returned as it is."""
    for mark, opened in _COMPRESSIONS.items():
        if re.match(mark, content):
            with unpacking(), opened(io.BytesIO(content)) as stream:
                require_small_stream(iter(lambda: stream.read(BLOCK_BYTES), b""))
                stream.seek(0)
                return stream.read()
    return content


def contents(file: DataFile) -> Contents | None:
    """None for a file that holds no others."""
    if not file.parts and not _zipped_files(file):
        return None
    loose, zips = [], []
    for part in _leaves(file):
        with naming_file(part.name if file.parts else ""):
            if members := _zipped_files(part):
                zips.append((part, members))
            else:
                loose.append(part)
    require_count(len(loose) + sum(len(members) for _, members in zips))
    zipped = sum(
        member.file_size for _, members in zips for member in members if not is_document(member.filename)
    )
    require_unpacked(zipped + sum(part.size for part in loose))
    for part, members in zips:
        with naming_file(part.name if file.parts else ""):
            loose += _unzipped(part, members)
    files = sorted(_with_short_names(loose), key=lambda part: name_order(part.name))
    files = [part for part in files if not is_litter(part.name)]
    documents = [part.name for part in files if is_document(part.name)]
    files = _with_short_names([part for part in files if not is_document(part.name)])
    if not files:
        raise InputError(f"It holds no data files{f', only {some_of(documents)}' if documents else ''}.")
    if twice := [name for name, count in Counter(part.name for part in files).items() if count > 1]:
        raise InputError(f"There is more than one file called {some_of(twice)}: rename or remove the copies.")
    return Contents(files, [f"Left out for holding no data: {some_of(documents)}."] if documents else [])


def is_one_document(names: Sequence[str]) -> bool:
    """Workbooks and .npz files are zips too."""
    marks = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}
    return bool(marks & set(names)) or all(name.endswith(".npy") for name in names)


def _leaves(file: DataFile) -> list[DataFile]:
    return [leaf for part in file.parts for leaf in _leaves(part)] if file.parts else [file]


def _zipped_files(file: DataFile) -> list[zipfile.ZipInfo]:
    if not file.content.startswith(ZIP):
        return []
    with unpacking(), zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        if is_one_document(archive.namelist()):
            return []
        return [
            one for one in archive.infolist() if not (one.filename.endswith("/") or is_litter(one.filename))
        ]


def _unzipped(file: DataFile, members: Sequence[zipfile.ZipInfo]) -> list[DataFile]:
    """The zip counts as a folder, unless it holds one of its own name."""
    folder = re.sub(r"(?i)\.zip$", "", file.name)
    own = f"{_steps(folder)[-1]}/"
    files = []
    with unpacking(), zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        for member in members:
            with archive.open(member) as stream:  # no more is inflated than the zip declares
                content = b"" if is_document(member.filename) else stream.read(member.file_size + 1)
            files.append(DataFile(f"{folder}/{member.filename.removeprefix(own)}", content))
    return files


def _steps(name: str) -> list[str]:
    return re.split(r"[/\\]+", name)


def _with_short_names(files: Sequence[DataFile]) -> list[DataFile]:
    paths = [[step for step in _steps(file.name) if step not in ("", ".", "..")] for file in files]
    return list(map(DataFile, below_shared_folder(paths), (file.content for file in files)))
