"""The pages that come with the product, in the gallery's order."""

import pkgutil
from functools import cache
from importlib import import_module

from explorer import pages
from explorer.pages import PageModel
from explorer.stats.checks import InputError

CHAPTERS = (
    "Analyse your curves",
    "RKHS methods",
    "Covariance",
    "Regularisation",
    "High dimensions",
    "Experiments",
)


def page_names() -> list[str]:
    return [folder.name.replace("_", "-") for folder in pkgutil.iter_modules(pages.__path__) if folder.ispkg]


@cache
def find_page(name: str) -> type[PageModel]:
    """Importing a folder's modules gives its model the tabs that they define."""
    if name not in page_names():
        raise InputError(f"There is no page {name!r}; the pages are {', '.join(all_pages())}.")
    folder = import_module(f"{pages.__name__}.{name.replace('-', '_')}")
    for module in pkgutil.iter_modules(folder.__path__):
        import_module(f"{folder.__name__}.{module.name}")
    return next(page for page in PageModel.__subclasses__() if page.__module__ == f"{folder.__name__}.model")


@cache
def all_pages() -> dict[str, type[PageModel]]:
    found = sorted(
        map(find_page, page_names()), key=lambda page: (CHAPTERS.index(page.chapter), page.position)
    )
    return {page.page_name(): page for page in found}
