"""Finds the folders that ship with the package."""

from pathlib import Path


def bundled(folder: str) -> Path:
    """`assets`, `docs` or `sample_data`: inside the package when installed, beside it in a clone."""
    package = Path(__file__).parents[1]
    installed = package / "_bundled" / folder
    return installed if installed.is_dir() else package.parent / folder
