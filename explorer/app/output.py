"""What the command writes. A file is replaced only by a whole one, and a failure is one sentence."""

import errno
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from explorer.stats.checks import InputError


def show(*lines: object) -> None:
    """Prints to standard output. A BrokenPipeError, from a reader that has seen enough, is the caller's."""
    try:
        print(*lines, sep="\n", flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write to standard output: {error.strerror}.") from None


def drop_unwritten() -> None:
    """Or Python would try the streams again as it exits, and complain."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def check_target(path: Path, inputs: Iterable[str] = ()) -> None:
    """Refuses a path that `save` could not write, or that is one of the files that `inputs` may name."""
    with writing(path):
        target = Path(os.path.realpath(path))
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {target.parent}.")
        if (mode := _mode(target)) is not None:
            if stat.S_ISDIR(mode):
                raise InputError(f"Cannot write {path}: it is a folder.")
            if any(os.path.isfile(text) and target.samefile(text) for text in inputs):
                raise InputError(f"--out would overwrite the data in {path}: choose another name.")
            if not os.access(target, os.W_OK):
                raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        if mode is None or stat.S_ISREG(mode):
            with _draft_beside(target):
                pass


def save(path: Path, content: bytes) -> None:
    """Writes through a link, and keeps the permissions of a file that it replaces."""
    with writing(path):
        target = Path(os.path.realpath(path))
        mode = _mode(target)
        if mode is not None and not stat.S_ISREG(mode):  # a pipe or a device must stay what it is
            target.write_bytes(content)
            return
        with _draft_beside(target) as draft:
            with draft.open("wb") as file:
                if mode is not None:
                    _copy_permissions(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # some file systems say only now that they are full
            draft.replace(target)


def _mode(path: Path) -> int | None:
    try:
        return path.stat().st_mode
    except FileNotFoundError:
        return None


def _copy_permissions(old: Path, new: Path) -> None:
    if hasattr(os, "chown"):
        with suppress(OSError):  # only an administrator may give a file away
            os.chown(new, -1, old.stat().st_gid)
            os.chown(new, old.stat().st_uid, -1)
    with suppress(OSError):  # a memory stick may know no permissions
        shutil.copymode(old, new)


@contextmanager
def _draft_beside(target: Path) -> Iterator[Path]:
    draft = target.with_name(f".fda-explorer-{secrets.token_hex(8)}.tmp")
    draft.touch(exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
