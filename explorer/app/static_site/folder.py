"""The folder that a site is written to. A site replaces or removes only the files that an earlier one wrote."""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath

from explorer.app.output import check_target, save, writing
from explorer.stats.checks import InputError

# It lists the site's files with their digests, in the format of sha256sum.
MANIFEST = "fda-explorer-site.sha256"


def check_folder(folder: Path, names: Iterable[str], subfolders: Iterable[str] = ()) -> None:
    """Refuses a folder that cannot take these files and subfolders, or only at the cost of someone else's."""
    with writing(folder):
        if not os.path.lexists(folder):
            nearest = next(parent for parent in folder.absolute().parents if os.path.lexists(parent))
            if not nearest.is_dir():
                raise InputError(f"Cannot write {folder}: {nearest} is not a folder.")
            return check_target(nearest / folder.absolute().relative_to(nearest).parts[0])
        if not folder.is_dir():
            raise InputError(f"Cannot write the site to {folder}: it is not a folder.")
        # Hidden files, such as .git, do not make it someone else's folder.
        others = sorted(name for name in os.listdir(folder) if not name.startswith("."))
        if others and MANIFEST not in others:
            raise InputError(
                f"{folder} holds {others[0]} and is not an earlier site: name a new or empty folder."
            )
        check_target(folder / MANIFEST)
        own = _own_files(folder)
        for name in names:
            _check_place(folder, name, own)
        for name in subfolders:
            _check_subfolder(folder, PurePosixPath(name))


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    check_folder(folder, files)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        old, new = _own_files(folder), {name: sha256(content).hexdigest() for name, content in files.items()}
        # Both are listed meanwhile, so that the next run can take up one that was interrupted.
        _save_manifest(folder, {*old.items(), *new.items()})
        # The pages go last, so that none that is online lacks its pictures.
        for name in sorted(files, key=lambda name: name.endswith(".html")):
            if old.get(name) != new[name]:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                save(folder / name, files[name])
        for name in old.keys() - new.keys():
            _remove(folder, name)
        _save_manifest(folder, new.items())


def _check_subfolder(folder: Path, subfolder: PurePosixPath) -> None:
    for path in (folder / part for part in [subfolder, *subfolder.parents][:-1]):
        if path.is_symlink() or path.is_file():
            raise InputError(f"{path} stands where the site needs a folder: move it, or name another folder.")


def _check_place(folder: Path, name: str, own: Collection[str]) -> None:
    _check_subfolder(folder, PurePosixPath(name).parent)
    if name not in own and os.path.lexists(folder / name):
        raise InputError(
            f"{folder / name} was added or edited since the site was written, and would be lost: "
            "move it, or name another folder."
        )


def _own_files(folder: Path) -> dict[str, str]:
    """The digests of the files that an earlier site wrote, and that are still as it left them."""
    if not (folder / MANIFEST).is_file():
        return {}
    lines = (folder / MANIFEST).read_text(encoding="utf-8", errors="replace").splitlines()
    inside, own = folder.resolve(), {}
    for digest, _, name in (line.partition("  ") for line in lines):
        path = inside / name
        is_plain_file = path.is_file() and path.resolve() == path and path.is_relative_to(inside)
        if is_plain_file and sha256(path.read_bytes()).hexdigest() == digest:
            own[name] = digest
    return own


def _save_manifest(folder: Path, digests: Iterable[tuple[str, str]]) -> None:
    save(folder / MANIFEST, "".join(f"{digest}  {name}\n" for name, digest in sorted(digests)).encode())


def _remove(folder: Path, name: str) -> None:
    """With the folders that this leaves empty."""
    (folder / name).unlink()
    with suppress(OSError):
        for parent in PurePosixPath(name).parents[:-1]:
            (folder / parent).rmdir()
