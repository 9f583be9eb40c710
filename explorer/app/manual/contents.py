"""The files that belong to the manual, and the address of each."""

from functools import cache
from pathlib import Path, PurePosixPath

from explorer.data.bundled import bundled

INDEX = "manual/index.html"
# What the manual may link to outside docs/. pyproject.toml puts the same files into the wheel.
BESIDE_THE_DOCS = (
    "README.md",
    "CHANGELOG.md",
    "LICENSE",
    "CITATION.cff",
    "sample_data/*",
    "assets/fonts/LICENSE",
    "assets/gallery/*",
    "assets/workshop/**/*",
)
# A web host would offer these as downloads, if at all, unless their names said that they are text.
TEXT_SUFFIXES = ("", ".cff", ".conf")


def project_root() -> Path:
    return bundled("docs").parent


@cache
def manual_files() -> dict[str, PurePosixPath]:
    """Their paths in the project, by their addresses from the gallery."""
    root = project_root()
    found = [path for pattern in ("docs/**/*", *BESIDE_THE_DOCS) for path in sorted(root.glob(pattern))]
    paths = [PurePosixPath(path.relative_to(root).as_posix()) for path in found if path.is_file()]
    return {address_of(path): path for path in paths if not any(part.startswith(".") for part in path.parts)}


def address_of(path: PurePosixPath) -> str:
    """docs/guides/fpca.md is at manual/guides/fpca.html, and README.md at manual/project/index.html."""
    inside = path.relative_to("docs") if path.parts[:1] == ("docs",) else "project" / path
    if path.name == "README.md":
        inside = inside.with_name("index.html")
    elif path.suffix == ".md":
        inside = inside.with_suffix(".html")
    elif path.suffix in TEXT_SUFFIXES:
        inside = inside.with_name(f"{path.name}.txt")
    return f"manual/{inside}"
